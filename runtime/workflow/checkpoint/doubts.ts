// Finds out whether the commits that a run was making when it died took place, and clears up their marks.
import { basename, dirname } from "node:path";
import { RunError } from "../../../dsl/errors.js";
import { listed } from "../../../dsl/wording.js";
import type { PreparedFile } from "../../commit/file-commit.js";
import { removeFiles, syncFolders } from "../../commit/file-system.js";
import { fingerprint } from "../../commit/intent-record.js";
import { recoverFolder } from "../../commit/recovery.js";
import { doubtPath, ownerOf, recordPath } from "../../commit/temporary-names.js";
import type { Connection } from "../../databases/connection.js";
import { forgetCommits, hasCommitted } from "../../databases/ledger.js";
import { keptItems } from "../loop-items.js";
import type { Services } from "../services.js";
import type { Scope } from "../values/scope.js";
import type { Checkpoint } from "./checkpoint.js";
import type { Commit } from "./format.js";
import type { Key } from "./progress.js";

export interface Inquiry {
  readonly root: Scope;
  readonly services: Services;
  readonly checkpoint: Checkpoint;
  /** If so, a commit that cannot be asked about is taken to have been undone. */
  readonly isFixed: boolean;
}

/** Databases commit before files are renamed, so they decide whether the renames are finished or called off. */
export async function tookPlace(task: Key, { id, databases, file }: Commit, inquiry: Inquiry): Promise<boolean> {
  const answers: (boolean | undefined)[] = [];
  for (const [index, { task: user, title, table }] of databases.entries()) {
    const scope = scopeAt(inquiry.root, user);
    const ask = (connection: Connection) => hasCommitted(connection, table as string[], `${id} ${index}`);
    const asking = scope && table && inDatabase(inquiry.services, scope, title, ask);
    answers.push(
      await asking?.catch((error) =>
        inquiry.isFixed && error.code === "database_error" ? undefined : Promise.reject(error),
      ),
    );
  }
  const titles = databases.map(({ title }) => title);
  if (file !== undefined && answers.every(Boolean)) {
    await settleFiles(file, doubtPath);
    // A run that never heard its database's answer has thrown its files away.
    answers.push((await fingerprint(file.target)) === file.identity);
    titles.push(file.target);
  }
  if (answers.every(Boolean)) return true;
  if (answers.some((answer) => answer !== false) && !inquiry.isFixed) {
    const states = titles.map(
      (title, index) => `${title} ${answers[index] === undefined ? "cannot say" : answers[index] ? "did" : "did not"}`,
    );
    const reason = `The last run ended while this task was committing: ${listed(states)}.`;
    const hint = "Undo whatever it did commit, then add --fixed to run it again.";
    throw new RunError({ code: "commit_in_doubt", reason, hint, task: [inquiry.root.place.path, ...task].join("/") });
  }
  if (file !== undefined && databases.length > 0) await settleFiles(file, recordPath);
  return false;
}

/** Taking away the mark of doubt has recovery finish the renames, and taking away the record calls them off. */
async function settleFiles({ staged }: PreparedFile, pathIn: (folder: string, id: string) => string): Promise<void> {
  const folder = dirname(staged);
  await removeFiles([pathIn(folder, ownerOf(basename(staged)) as string)]);
  await syncFolders([folder]);
  // Another task's commit there may have yet to be asked about.
  await recoverFolder(folder, "leave");
}

/** Has an earlier run's marks cleared with this one's. */
export function adoptMarks({ databases }: Commit, { root, checkpoint }: Inquiry): void {
  for (const { task, title, table } of databases) {
    const scope = checkpoint.marked.has(title) ? undefined : scopeAt(root, task);
    if (scope !== undefined && table !== undefined) checkpoint.marked.set(title, { scope, table });
  }
}

/** Marks that stay behind do no harm, so nothing here can fail the run. */
export async function clearMarks(
  { root, services, checkpoint }: Inquiry,
  execution = root.inputs.execution.id,
): Promise<void> {
  const isSafe =
    checkpoint.doubts.size === 0 &&
    (await checkpoint.catchUp().then(
      () => true,
      () => false,
    ));
  if (!isSafe) return;
  for (const [title, { scope, table }] of checkpoint.marked) {
    const forget = (connection: Connection) => forgetCommits(connection, table as string[], execution);
    if (table !== undefined) await inDatabase(services, scope, title, forget).catch(() => {});
  }
}

/** Undefined if none of a task's databases is that one any more. A SQLite file that is gone holds nothing. */
async function inDatabase(
  services: Services,
  scope: Scope,
  title: string,
  work: (connection: Connection) => Promise<boolean>,
) {
  const databases = services.databasesOf(scope);
  try {
    for (const spec of scope.place.plan.databases) {
      const database = await databases.of(spec).catch(() => undefined);
      if (database === undefined || scope.inputs.secrets.mask(database.title) !== title) continue;
      return await database.use(work).catch((error) => (error.code === "missing_file" ? false : Promise.reject(error)));
    }
    return undefined;
  } finally {
    await databases.close();
  }
}

export function scopeAt(root: Scope, key: Key): Scope | undefined {
  return key.reduce<Scope | undefined>((scope, name) => {
    if (typeof name === "number") return scope?.ofPass(name, keptItems(scope)?.at(name) ?? {});
    const plan = scope?.place.plan.tasks.find((task) => task.name === name);
    return plan && scope?.ofTask(plan);
  }, root);
}
