// Work that stands even if its task, or the transaction around that, never finishes.
import type { Conditions } from "../conditions.js";
import type { TaskPlan } from "../plan.js";
import type { Scope } from "../values/scope.js";
import type { Checkpoint } from "./checkpoint.js";
import { EFFECTS, type Effect } from "./effects.js";

/** As much of a running task as says whether its work would stand, and whom to tell. */
export interface TaskAtWork {
  readonly plan: TaskPlan;
  readonly scope: Scope;
  readonly conditions: Conditions;
  readonly job: { readonly checkpoint: Checkpoint | undefined };
  lineage(): Iterable<{ readonly ownTransaction: object | undefined }>;
}

export function commitsAsItRuns({ plan: { action, controls, statements }, conditions }: TaskAtWork): boolean {
  if (conditions.transaction !== undefined) return false;
  if (action.kind !== "execute") return statements.length > 0;
  return action.database.dialect === "connection" || controls.transaction === "outside";
}

const isWithinTransaction = (task: TaskAtWork) => [...task.lineage()].some(({ ownTransaction }) => ownTransaction);

/** Those of a finished task's effects that the checkpoint would not hear of after a rollback. */
export function outlastingRollback(task: TaskAtWork, effects: readonly Effect[]): readonly Effect[] {
  if (!isWithinTransaction(task)) return [];
  return effects.filter(({ database }) => database === undefined || task.conditions.transaction === undefined);
}

export async function noteLooseWork(task: TaskAtWork, list: readonly Effect[]): Promise<void> {
  const { key, isKept } = task.scope.place.progress;
  const isHeard = isKept && (task.conditions.records === "all" || isWithinTransaction(task));
  if (!isHeard || !list.some(({ does }) => does === "adds" || does === "acts")) return;
  await task.job.checkpoint?.add({ task: key, values: [[key, EFFECTS.id, EFFECTS.encode({ list }) ?? null]] });
}
