// The tasks that are no containers.
import { setTimeout } from "node:timers/promises";
import type { Columns } from "../../dsl/columns/columns.js";
import { RunError } from "../../dsl/errors.js";
import type { Assignment } from "../../dsl/workflow/actions.js";
import { schemaOf } from "../../dsl/workflow/arguments.js";
import { Ref, WHOLE_NUMBER } from "../../dsl/workflow/ref.js";
import type { ScriptContext } from "../../dsl/workflow/script-task.js";
import type { Database } from "../databases/database.js";
import { execute } from "../databases/execute.js";
import { type Fetched, valueOfFetched } from "../databases/script-variables.js";
import { resolved } from "../databases/statement.js";
import { languageOf } from "../databases/transact/transact.js";
import { untilAborted } from "../execution/step-errors.js";
import { problemOf } from "../values/problem.js";
import { intendCommit } from "./checkpoint/recording.js";
import type { Row } from "./checkpoint/slots.js";
import type { DatabaseSet } from "./job.js";
import { noteSettingAside } from "./loops.js";
import { keepRows } from "./memories.js";
import { contextOf, prepareOperation } from "./operations/operation.js";
import type { TaskPlan } from "./plan.js";
import { pathOfEndpoint, targetOf } from "./targets.js";
import type { TaskRun } from "./task-run.js";
import { flowRequestOf, withDatabases } from "./task-turns.js";
import { typed } from "./values/inputs.js";

/** How long a script that has been told to stop is waited for. */
const GRACE_MILLISECONDS = 1000;

export async function doWork(task: TaskRun): Promise<void> {
  const { action } = task.plan;
  if (action.kind === "script" || action.kind === "operation") await task.job.checkpoint?.catchUp();
  switch (action.kind) {
    case "set":
      return task.scope.assign(action, task.changes);
    case "script":
      return giveResults(task, await runScript(task));
    case "dataFlow":
      return withDatabases(task, (databases) => runFlow(task, databases));
    case "execute":
      return withDatabases(task, async (databases) => runSql(task, await databases.of(action.database)));
    case "operation": {
      if (action.removes) await noteSettingAside(task);
      const perform = await prepareOperation(action, task.scope);
      const elsewhere = task.job.services.delegate(task.plan as TaskPlan<"operation">, task.scope);
      return giveResults(task, await (elsewhere ?? perform)(contextOf(task)));
    }
  }
}

function giveResults({ plan: { action }, scope, changes }: TaskRun, results: unknown): void {
  for (const { name, type } of action.results ?? []) {
    const given = (results as Row | undefined)?.[name];
    const result = { kind: "result", owner: action, name, type } as const;
    if (scope.inputs.secrecy.isSecret(result)) scope.inputs.secrets.add(given);
    try {
      scope.give(result, typed(type, given, "computed"), changes);
    } catch (thrown) {
      const { code, reason } = problemOf(thrown);
      throw new RunError({ code, reason: `The result ${JSON.stringify(name)} does not fit its type. ${reason}` });
    }
  }
}

async function runScript(task: TaskRun): Promise<unknown> {
  const { using, run } = (task.plan as TaskPlan<"script">).action;
  const { signal, folder, log, warn } = contextOf(task);
  const context: ScriptContext = {
    signal,
    cwd: folder,
    log: (message) => log(String(message)),
    warn: (message) => warn(String(message)),
  };
  const running = (async () => run(task.scope.resolveAll(using) as never, context as never))();
  return untilAborted(running, signal).catch(async (error) => {
    const waiting = new AbortController();
    await Promise.race([running, setTimeout(GRACE_MILLISECONDS, undefined, { signal: waiting.signal })]).catch(
      () => {},
    );
    waiting.abort();
    throw error;
  });
}

function runFlow(task: TaskRun, databases: DatabaseSet): Promise<void> {
  const { plan, scope, job } = task;
  for (const spec of plan.destinations) {
    const target = targetOf(spec, (setting) => scope.resolve(setting));
    if (target?.keepsOld === false)
      job.overwrites.check(scope, pathOfEndpoint(spec), String(target.path), { part: target.sheet });
  }
  return job.services.runFlow(plan, flowRequestOf(task, databases), async (countOf, file) => {
    for (const owner of plan.owners.keys()) {
      if (owner !== plan.action)
        scope.give({ kind: "result", owner, name: "count", type: WHOLE_NUMBER }, countOf(owner), task.changes);
    }
    for (const recordset of plan.recordsets) keepRows(task, recordset, recordset.holder.staged ?? []);
    const loaded = [...databases.all.values()].filter(({ loaded }) => loaded.length > 0);
    await intendCommit(task, new Map(loaded.map((database) => [database, scope])), file);
  });
}

async function runSql(task: TaskRun, database: Database): Promise<void> {
  const { scope, plan, conditions } = task;
  const { statement, gives, into, sets = [], database: spec, results = [] } = (plan as TaskPlan<"execute">).action;
  const language = languageOf(spec);
  // As in SSIS, the statements of a `connection()` commit as they run.
  const commitsAsItRuns = language.isTransact && database.shared === undefined;
  const request = {
    statement: resolved(statement, (setting) => scope.resolve(setting)),
    gives: into ? ("rows" as const) : gives,
    columns: into ? schemaOf(runSql, into.columns as Columns) : results,
    sets,
    language,
    isAtomic: plan.controls.transaction !== "outside" && !commitsAsItRuns,
  };
  const { rows, fetched } = await untilAborted(execute(database, request), conditions.signal);
  if (into === undefined) giveResults(task, rows[0]);
  else keepRows(task, into, rows);
  const unset = setVariables(task, fetched);
  try {
    if (database.transaction.hasBegun) await commitScript(task, database);
  } catch (error) {
    unset();
    throw error;
  }
  if (into !== undefined) into.holder.value = rows;
}

/** Sets all or none. Gives the function that puts their old values back. */
function setVariables({ scope, changes }: TaskRun, fetched: readonly Fetched[]): () => void {
  const { secrecy, secrets } = scope.inputs;
  for (const { variable, cell } of fetched) if (secrecy.isSecret(variable)) secrets.add(cell);
  const before = fetched.map(({ variable }) => ({ variable, value: scope.resolve(new Ref(variable)) }));
  const after = fetched.map((found) => ({ variable: found.variable, value: valueOfFetched(found) }));
  const assign = (assignments: readonly Assignment[]) => {
    for (const assignment of assignments) scope.assign(assignment, changes);
  };
  assign(after);
  return () => assign(before);
}

async function commitScript(task: TaskRun, database: Database): Promise<void> {
  await untilAborted(database.transaction.prepare(), task.conditions.signal);
  await intendCommit(task, new Map([[database, task.scope]]));
  await database.transaction.commit().catch(({ reason }: RunError) => {
    throw new RunError({ code: "commit_failed", reason: `The statement cannot be committed. ${reason}` });
  });
}
