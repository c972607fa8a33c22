// Work that stands even if its task, or the transaction around that, never finishes.
import type { TaskRun } from "../task-run.js";
import { EFFECTS, type Effect } from "./effects.js";

export function commitsAsItRuns({ plan: { action, controls, statements }, conditions }: TaskRun): boolean {
  if (conditions.transaction !== undefined) return false;
  if (action.kind !== "execute") return statements.length > 0;
  return action.database.dialect === "connection" || controls.transaction === "outside";
}

const isWithinTransaction = (task: TaskRun) => [...task.lineage()].some(({ ownTransaction }) => ownTransaction);

/** Those of a finished task's effects that the checkpoint would not hear of after a rollback. */
export function outlastingRollback(task: TaskRun, effects: readonly Effect[]): readonly Effect[] {
  if (!isWithinTransaction(task)) return [];
  return effects.filter(({ database }) => database === undefined || task.conditions.transaction === undefined);
}

export async function noteLooseWork(task: TaskRun, list: readonly Effect[]): Promise<void> {
  const { key, isKept } = task.scope.place.progress;
  const isHeard = isKept && (task.conditions.records === "all" || isWithinTransaction(task));
  if (!isHeard || !list.some(({ does }) => does === "adds" || does === "acts")) return;
  await task.job.checkpoint?.add({ task: key, values: [[key, EFFECTS.id, EFFECTS.encode({ list }) ?? null]] });
}
