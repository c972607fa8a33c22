// A `runProcess` task as a job. A program may do anything, so it is started at most once, whatever BullMQ delivers.
import { access, rename, unlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { type Diagnostic, diagnosticOf, RowfuseError, RunError } from "../../dsl/errors.js";
import type { Operation } from "../../dsl/workflow/actions.js";
import { stagingFailed } from "../../runtime/spread/shared-files.js";
import { type OperationContext, prepareOperation } from "../../runtime/workflow/operations/operation.js";
import type { TaskPlan } from "../../runtime/workflow/plan.js";
import type { Resolver } from "../../runtime/workflow/values/resolver.js";
import type { Cluster } from "./cluster.js";
import { fingerprintOfProgram, refsOfProgram } from "./fingerprint.js";
import { type Orders, readShared, writeShared } from "./orders.js";
import { readsSecret, valuesOf } from "./shipping.js";

/** Enough for a worker to notice, to ask a program to end, and then to make it. */
const STOPPING_MILLISECONDS = 7000;
const POLLING_MILLISECONDS = 50;

interface Ending {
  readonly results?: object;
  readonly error?: Diagnostic;
}

const endingFileOf = (orders: string) => `${orders}.ending`;
const overFileOf = (orders: string) => `${orders}.over`;

/** Neither a secret that a program is given nor one that it prints may pass through the shared folder. */
export function isForWorkers(plan: TaskPlan, values: Resolver): boolean {
  const { action } = plan;
  if (action.kind !== "operation" || action.family !== "process") return false;
  return !readsSecret(action.settings(), values) && !values.inputs.secrecy.hasSecretResults(plan);
}

export async function runElsewhere(
  program: Operation,
  values: Resolver,
  { folder, signal }: OperationContext,
  venue: { readonly cluster: Cluster; readonly folder: string },
): Promise<object | undefined> {
  const [path, refs] = [join(venue.folder, "1"), refsOfProgram(program)];
  const setting = { folder, mapPaths: {}, values: valuesOf(refs, refs, values) };
  await writeShared(path, { kind: "program", setting, jobs: [null] } satisfies Orders);
  await venue.cluster
    .run({ name: "program", orders: path, fingerprint: fingerprintOfProgram(program), count: 1, signal }, () => {})
    .catch(async (error) => {
      await stop(path);
      throw error;
    });
  const { results, error } = await readShared<Ending>(endingFileOf(path)).catch((): Ending => ({ error: IN_DOUBT }));
  if (error !== undefined) throw new RunError(error);
  return results;
}

/** Only the first to ask may start the program. */
const claim = (orders: string): Promise<boolean> =>
  writeFile(`${orders}.begun`, "", { flag: "wx" }).then(
    () => true,
    (cause) => (cause.code === "EEXIST" ? false : Promise.reject(stagingFailed(cause))),
  );

/** Waits for the program to end, as a local run does, so that no retry or later task works beside it. */
async function stop(orders: string): Promise<void> {
  if (await claim(orders).catch(() => true)) return;
  await unlink(orders).catch(() => {});
  const isOver = () =>
    access(overFileOf(orders)).then(
      () => true,
      () => false,
    );
  for (let waited = 0; waited < STOPPING_MILLISECONDS && !(await isOver()); waited += POLLING_MILLISECONDS)
    await setTimeout(POLLING_MILLISECONDS);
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
  if (!(await claim(orders))) return;
  const ending: Ending = await perform({ folder, signal } as OperationContext)
    .then(
      (results) => ({ results }),
      (error) => (error instanceof RowfuseError ? { error: diagnosticOf(error) } : Promise.reject(error)),
    )
    .finally(() => writeFile(overFileOf(orders), "").catch(() => {}));
  await writeShared(`${orders}.aside`, ending);
  await rename(`${orders}.aside`, endingFileOf(orders));
}
