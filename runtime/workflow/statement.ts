// An `execute` task's work in its database, apart from what its workflow makes of that. So it can be on any machine.
import type { Columns } from "../../dsl/columns/columns.js";
import { RunError } from "../../dsl/errors.js";
import { schemaOf } from "../../dsl/workflow/arguments.js";
import type { Database } from "../databases/database.js";
import { execute, type ScriptResult } from "../databases/execute.js";
import { resolved } from "../databases/statement.js";
import { languageOf } from "../databases/transact/transact.js";
import { untilAborted } from "../execution/step-errors.js";
import { type Mark, markOf } from "./checkpoint/marks.js";
import type { TaskPlan } from "./plan.js";
import type { Resolver } from "./values/resolver.js";

export interface StatementContext {
  readonly signal: AbortSignal;
  /** What to mark its transaction with, if a checkpoint is to know of the commit. */
  readonly commitId: string | undefined;
  /** Called first if its statements take effect as they run. */
  beforeEffects?(): Promise<void>;
  /** Called before any commit, which is not made if this fails. */
  accept(result: ScriptResult, mark: Mark | undefined): Promise<void>;
}

export async function runStatement(
  { action, controls }: TaskPlan<"execute">,
  values: Resolver,
  database: Database,
  { signal, commitId, beforeEffects, accept }: StatementContext,
): Promise<undefined> {
  const { statement, gives, into, sets = [], results = [] } = action;
  const language = languageOf(action.database);
  // As in SSIS, the statements of a `connection()` commit as they run.
  const commitsAsItRuns = language.isTransact && database.shared === undefined;
  const request = {
    statement: resolved(statement, (setting) => values.resolve(setting)),
    gives: into ? ("rows" as const) : gives,
    columns: into ? schemaOf(runStatement, into.columns as Columns) : results,
    sets,
    language,
    isAtomic: controls.transaction !== "outside" && !commitsAsItRuns,
    beforeEffects,
  };
  const result = await untilAborted(execute(database, request), signal);
  const { transaction } = database;
  if (!transaction.hasBegun) return void (await accept(result, undefined));
  await untilAborted(transaction.prepare(), signal);
  await accept(result, commitId === undefined ? undefined : await untilAborted(markOf(database, commitId, 0), signal));
  await transaction.commit().catch(({ reason }: RunError) => {
    throw new RunError({ code: "commit_failed", reason: `The statement cannot be committed. ${reason}` });
  });
}
