// A `runProcess` task as a job. A program may do anything, so it is started at most once, whatever BullMQ delivers.
import { rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type Diagnostic, diagnosticOf, RowfuseError, RunError } from "../../dsl/errors.js";
import type { Operation } from "../../dsl/workflow/actions.js";
import { stagingFailed } from "../../runtime/spread/staging-file.js";
import { type OperationContext, prepareOperation } from "../../runtime/workflow/operations/operation.js";
import type { Resolver } from "../../runtime/workflow/values/resolver.js";
import type { Cluster } from "./cluster.js";
import { fingerprintOfProgram, refsOfProgram } from "./fingerprint.js";
import { type Orders, readShared, writeShared } from "./orders.js";
import { readsSecret, valuesOf } from "./shipping.js";

interface Ending {
  readonly results?: object;
  readonly error?: Diagnostic;
}

const endingFileOf = (orders: string) => `${orders}.ending`;

export const isForWorkers = (operation: Operation, values: Resolver): boolean =>
  operation.family === "process" && !readsSecret(operation.settings(), values);

export async function runElsewhere(
  program: Operation,
  values: Resolver,
  { folder, signal }: OperationContext,
  venue: { readonly cluster: Cluster; readonly folder: string },
): Promise<object | undefined> {
  const [path, refs] = [join(venue.folder, "1"), refsOfProgram(program)];
  const setting = { folder, mapPaths: {}, values: valuesOf(refs, refs, values) };
  await writeShared(path, { kind: "program", setting, jobs: [null] } satisfies Orders);
  await venue.cluster.run(
    { name: "program", orders: path, fingerprint: fingerprintOfProgram(program), count: 1, signal },
    () => {},
  );
  const { results, error } = await readShared<Ending>(endingFileOf(path)).catch((): Ending => ({ error: IN_DOUBT }));
  if (error !== undefined) throw new RunError(error);
  return results;
}

const IN_DOUBT = {
  code: "in_doubt",
  reason: "A worker started the program, and then died or stopped answering. It was not started again.",
  hint: "Find out what it did. If it can safely run twice, give the task a retry.",
};

/** On a worker. */
export async function runProgram(
  program: Operation,
  values: Resolver,
  orders: string,
  { folder, signal }: Pick<OperationContext, "folder" | "signal">,
): Promise<void> {
  const perform = await prepareOperation(program, values);
  const isFirst = await writeFile(`${orders}.begun`, "", { flag: "wx" }).then(
    () => true,
    (cause) => (cause.code === "EEXIST" ? false : Promise.reject(stagingFailed(cause))),
  );
  if (!isFirst) return;
  const ending: Ending = await perform({ folder, signal } as OperationContext).then(
    (results) => ({ results }),
    (error) => (error instanceof RowfuseError ? { error: diagnosticOf(error) } : Promise.reject(error)),
  );
  await writeShared(`${orders}.aside`, ending);
  await rename(`${orders}.aside`, endingFileOf(orders));
}
