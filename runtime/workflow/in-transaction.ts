import { Changes } from "./checkpoint/changes.js";
import { intendCommit } from "./checkpoint/recording.js";
import { plansIn } from "./plan.js";
import { SharedTransaction } from "./shared-transaction.js";
import type { TaskRun } from "./task-run.js";
import { needsSoleTurn } from "./task-turns.js";
import { inTurns, Turns } from "./turns.js";

/**
 * The checkpoint hears nothing of the work until it commits, so it is done again as a whole. It keeps its turns from
 * start to end: if it had to wait for one, those who have them could be waiting for its locks.
 * @param timed Applies the task's timeout.
 */
export function inTransaction(
  task: TaskRun,
  work: () => Promise<void>,
  timed: (work: () => Promise<void>) => Promise<void>,
): Promise<void> {
  const { conditions, job, scope } = task;
  const handlers = [...task.lineage()].flatMap(({ plan }) => plan.handlers.filter(({ isNested }) => isNested));
  const mayUse = [task.plan, ...handlers.map(({ body }) => body)].flatMap((plan) => [...plansIn(plan)]);
  const takesSoleTurn = !conditions.hasSoleTurn && mayUse.some((plan) => needsSoleTurn(plan, scope));
  return inTurns([...(takesSoleTurn ? [job.soleTurns] : []), ...conditions.limits], conditions.signal, () => {
    // What an attempt before this one set went with its transaction.
    if (task.isRepeating) task.changes.undo();
    else task.changes = new Changes();
    scope.place.progress.inner.clear();
    const transaction = new SharedTransaction(task.changes);
    const limits = conditions.limits.map(({ size }) => new Turns(size));
    task.ownTransaction = transaction;
    return timed(async () => {
      await task.under(
        { transaction, hasSoleTurn: takesSoleTurn || conditions.hasSoleTurn, limits, records: "nothing" },
        work,
      );
      if (task.hasFailed) return;
      await transaction.commit(task.conditions.signal, async (users) => {
        await intendCommit(task, users);
        task.stopIfCancelled();
      });
    }).finally(() => {
      task.ownTransaction = undefined;
      return transaction.rollBack();
    });
  });
}
