// What a task must have before it can work: its turn, and its databases.

import { dialectOf } from "../databases/managed-connection.js";
import type { TaskPlan } from "./plan.js";
import type { DatabaseSet, FlowRequest } from "./services.js";
import type { TaskRun } from "./task-run.js";
import { inTurns } from "./turns.js";
import type { Resolver } from "./values/resolver.js";

/** Whether it uses a database that serves one task at a time: SQLite, or a retained session. */
export function needsSoleTurn({ databases }: TaskPlan, values: Resolver): boolean {
  return databases.some((spec) => {
    if (spec.dialect !== "connection") return spec.dialect === "sqlite";
    const { retain, repointedTo, connection } = spec.settings();
    try {
      const text = String(values.resolve(repointedTo) || values.resolve(connection) || "");
      return retain || dialectOf(text.trim()) === "sqlite";
    } catch {
      // A container cannot see all the values of its tasks. If the text is at fault, its task will say so.
      return true;
    }
  });
}

export function inTurn<Result>(task: TaskRun, work: () => Promise<Result>): Promise<Result> {
  const { plan, conditions, job } = task;
  const { transaction, hasSoleTurn, limits, signal } = conditions;
  const turns = [
    ...(transaction !== undefined && plan.databases.length > 0 ? [transaction.turns] : []),
    ...(!hasSoleTurn && needsSoleTurn(plan, task.scope) ? [job.soleTurns] : []),
    ...limits,
  ];
  // A transaction waits for no turn outside it, as whoever has that may be waiting for its locks.
  return inTurns(turns, signal, () =>
    transaction === undefined ? job.destinationTurns.take(task.scope, signal, work) : work(),
  );
}

/** Within a transaction, work that fails with a database leaves it in no known state, and so ends the transaction. */
export async function withDatabases<Result>(
  task: TaskRun,
  work: (databases: DatabaseSet) => Promise<Result>,
): Promise<Result> {
  const transaction = task.plan.databases.length > 0 ? task.conditions.transaction : undefined;
  transaction?.requireOpen();
  const databases = task.job.services.databasesOf(task.scope, transaction?.databases);
  try {
    return await work(databases);
  } catch (error) {
    await transaction?.rollBack();
    throw error;
  } finally {
    transaction?.enlist(databases, task.scope);
    await databases.close();
  }
}

export function flowRequestOf(
  { scope, conditions: { signal, pauseTimeout, limits, memoryShare } }: TaskRun,
  databases: DatabaseSet,
): FlowRequest {
  // Whatever the shape of the workflow, no more flows run at once than its outermost limit allows.
  return {
    values: scope,
    databases,
    signal,
    pauseTimeout,
    memoryShare: Math.max(memoryShare, 1 / (limits.at(-1)?.size ?? Infinity)),
  };
}
