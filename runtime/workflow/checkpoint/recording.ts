// What tasks tell their checkpoint, and take from it.
import { RunError } from "../../../dsl/errors.js";
import type { PreparedFile } from "../../commit/file-commit.js";
import type { Database } from "../../databases/database.js";
import { LEDGER } from "../../databases/ledger.js";
import { untilAborted } from "../../execution/step-errors.js";
import { climb, hasEndHandlers } from "../events.js";
import { isContainer } from "../plan.js";
import type { TaskRun } from "../task-run.js";
import type { Scope } from "../values/scope.js";
import type { Checkpoint } from "./checkpoint.js";
import type { Commit } from "./format.js";
import { type Mark, markOf } from "./marks.js";
import type { Finished, Progress } from "./progress.js";

/** The checkpoint, if it is to hear of this task at all, and the values that it has yet to hear of. */
function news({ job: { checkpoint }, conditions, changes }: TaskRun) {
  if (checkpoint === undefined || conditions.records === "nothing") return undefined;
  return { checkpoint, values: changes.take() };
}

/** Stores the values that a task has set so far. */
export async function recordValues(task: TaskRun): Promise<void> {
  const { checkpoint, values = [] } = news(task) ?? {};
  if (values.length > 0) await checkpoint?.add({ values }, "later");
}

export async function recordEnd(task: TaskRun, finished: Finished): Promise<void> {
  const { plan, scope, commit } = task;
  const { progress, outer } = scope.place;
  progress.finish(finished);
  if (task.conditions.records === "values") return recordValues(task);
  const { checkpoint, values = [] } = news(task) ?? {};
  if (checkpoint === undefined) return;
  const hasSucceeded = finished.outcome === "succeeded";
  const isLeaf = !isContainer(plan);
  const lacksValues = isLeaf && (plan.fillsMemory || values.some((value) => value.length < 3));
  // A task whose values cannot be restored is done again, unless that would repeat a commit.
  task.isVolatile ||= hasSucceeded && lacksValues;
  if (commit === undefined && task.isVolatile) {
    // Nor is a finished pass entered again for it.
    if (task.outer !== undefined && outer?.place.item === undefined) task.outer.isVolatile = true;
    return values.length > 0 ? checkpoint.add({ values }, "later") : undefined;
  }
  // After a power cut, a commit can be asked about, and a container or a variable worked out again.
  const isUrgent = isLeaf && commit === undefined && plan.action.kind !== "set";
  const confirms = hasSucceeded ? commit : undefined;
  await checkpoint.add({ task: progress.key, ...finished, values, confirms }, isUrgent ? "now" : "later");
}

export async function recordPass(body: TaskRun, pass: Progress, finished: Finished): Promise<void> {
  const isKept = body.conditions.records === "all";
  const { checkpoint, values } = (isKept && news(body)) || {};
  pass.finish(finished);
  await (isKept ? checkpoint?.add({ task: pass.key, ...finished, values }, "later") : recordValues(body));
}

/** Takes a task, or the body of a pass, as an earlier run or attempt left it. */
export function restore(task: TaskRun, { outcome, errors = 0 }: Finished): void {
  task.emit({ type: "end", outcome: outcome === "succeeded" || outcome === "failed" ? "restored" : outcome });
  if (errors === 0 && outcome !== "failed") return;
  const reason = "The task failed earlier. The workflow went on without it, so it is not tried again.";
  task.emit({ type: "warning", code: "earlier_error", message: reason });
  const error = task.errorOf(new RunError({ code: "earlier_error", reason }));
  for (let count = 0; count < errors && task.outer !== undefined; count++) climb(task.outer, error);
}

/** What to call a task's next commit, if its checkpoint is to hear of that. */
export function newCommitId({ job, conditions, scope }: TaskRun): string | undefined {
  if (job.checkpoint === undefined || conditions.records !== "all") return undefined;
  return `${scope.inputs.execution.id} ${crypto.randomUUID()}`;
}

/**
 * Called when all is prepared. It puts a mark in each database's transaction, and tells the checkpoint of the marks
 * and of a file's identity. If the run dies now, the next can see whether the commit took place.
 */
export async function intendCommit(
  task: TaskRun,
  open: ReadonlyMap<Database, Scope>,
  file?: PreparedFile,
): Promise<void> {
  const id = newCommitId(task);
  if (id === undefined) return;
  const marks = new Map<Mark, Scope>();
  for (const [database, user] of open) {
    const mark = await untilAborted(markOf(database, id, marks.size), task.conditions.signal);
    if (mark !== undefined) marks.set(mark, user);
  }
  await recordIntent(task, id, marks, file);
}

/** @param marks Each with the task whose settings lead to its database. */
export async function recordIntent(
  task: TaskRun,
  id: string,
  marks: ReadonlyMap<Mark, Scope>,
  file?: PreparedFile,
): Promise<void> {
  const [checkpoint, scope] = [task.job.checkpoint as Checkpoint, task.scope];
  const { secrets } = scope.inputs;
  const databases: Commit["databases"][number][] = [];
  for (const [{ table, ...mark }, user] of marks) {
    const title = secrets.mask(mark.title);
    if (table === undefined && !checkpoint.marked.has(title)) {
      const consequence = "If the run is killed during a commit, --resume will not know whether that took place.";
      task.warn("no_ledger", `The table ${LEDGER} cannot be made or written in ${title}. ${consequence}`);
    }
    checkpoint.marked.set(title, { scope: user, table });
    databases.push({ task: user.place.progress.key, title, table });
  }
  if (databases.length === 0 && file === undefined) return;
  const { key } = scope.place.progress;
  // A file whose path holds a secret cannot be noted, so if nothing else can be asked, the commit is left in doubt.
  const isSecret = file !== undefined && !scope.canStore(file.target);
  if (isSecret && databases.length === 0) databases.push({ task: key, title: secrets.mask(file.target) });
  task.commit = id;
  await checkpoint.add({
    task: key,
    outcome: "succeeded",
    errors: task.escapedErrors,
    awaitsHandlers: hasEndHandlers(task),
    values: task.changes.take(),
    commit: { id, databases, file: isSecret ? undefined : file },
  });
}
