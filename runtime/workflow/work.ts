// The tasks that are no containers.
import { RunError } from "../../dsl/errors.js";
import type { Assignment } from "../../dsl/workflow/actions.js";
import { Ref, WHOLE_NUMBER } from "../../dsl/workflow/ref.js";
import type { Database } from "../databases/database.js";
import { type Fetched, valueOfFetched } from "../databases/script-variables.js";
import { problemOf } from "../values/problem.js";
import { intendCommit, newCommitId, recordIntent } from "./checkpoint/recording.js";
import type { Row } from "./checkpoint/slots.js";
import { noteSettingAside } from "./loops.js";
import { keepRows } from "./memories.js";
import { contextOf } from "./operation-context.js";
import { prepareOperation } from "./operations/families.js";
import type { TaskPlan } from "./plan.js";
import { runScript } from "./script.js";
import type { DatabaseSet, Errand } from "./services.js";
import { runStatement, type StatementContext } from "./statement.js";
import { pathOfEndpoint, targetOf } from "./targets.js";
import type { TaskRun } from "./task-run.js";
import { flowRequestOf, withDatabases } from "./task-turns.js";
import { typed } from "./values/inputs.js";

export async function doWork(task: TaskRun): Promise<void> {
  const { action } = task.plan;
  if (action.kind === "script" || action.kind === "operation") await task.job.checkpoint?.catchUp();
  switch (action.kind) {
    case "set":
      return task.scope.assign(action, task.changes);
    case "script":
      return giveResults(task, await doErrand(task, (context) => runScript(action, task.scope, context)));
    case "dataFlow":
      return withDatabases(task, (databases) => runFlow(task, databases));
    case "execute":
      return withDatabases(task, async (databases) => runSql(task, await databases.of(action.database)));
    case "operation":
      if (action.removes) await noteSettingAside(task);
      return giveResults(task, await doErrand(task, await prepareOperation(action, task.scope)));
  }
}

function doErrand(task: TaskRun, perform: Errand["perform"], statement?: Errand["statement"]): Promise<unknown> {
  const { plan, scope, job } = task;
  const claims = new Set([...scope.place.progress.claims, ...job.footprints.claimsFor(scope)]);
  const [context, { pauseTimeout }] = [contextOf(task), task.conditions];
  return job.services.doErrand({ plan, values: scope, context, claims, statement, pauseTimeout, perform });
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
  const [plan, scope, commitId] = [task.plan as TaskPlan<"execute">, task.scope, newCommitId(task)];
  const { into } = plan.action;
  let accepted: { readonly rows: readonly Row[]; unset(): void } | undefined;
  const context: StatementContext = {
    signal: task.conditions.signal,
    commitId,
    async accept({ rows, fetched }, mark) {
      if (into === undefined) giveResults(task, rows[0]);
      else keepRows(task, into, rows);
      accepted = { rows, unset: setVariables(task, fetched) };
      if (mark !== undefined) await recordIntent(task, commitId as string, new Map([[mark, scope]]));
    },
  };
  const retract = () => accepted?.unset();
  try {
    await doErrand(task, () => runStatement(plan, scope, database, context), { ...context, database, retract });
  } catch (error) {
    retract();
    throw error;
  }
  if (into !== undefined) into.holder.value = accepted?.rows;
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
