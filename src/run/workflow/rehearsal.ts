// Checks every task's settings before any starts. Nothing is read, written or connected to.

import { assignmentsOf } from "../../../compiler/workflow/assignments.js";
import type { CompiledWorkflow } from "../../../compiler/workflow/compile-workflow.js";
import { blameTask } from "../../../compiler/workflow/outline.js";
import {
  conditionsOf,
  type Graphs,
  optionsOfFlow,
  settingsOf,
  sourcesIn,
} from "../../../compiler/workflow/settings.js";
import { describeType } from "../../../dsl/columns/column-type.js";
import { CompileError, type RowfuseError } from "../../../dsl/errors.js";
import { Ref } from "../../../dsl/workflow/ref.js";
import { settle, UNSETTLED } from "../../../runtime/databases/managed-connection.js";
import { resolved } from "../../../runtime/databases/statement.js";
import type { Bindings } from "../../../runtime/execution/bindings.js";
import { problemOf } from "../../../runtime/values/problem.js";
import { countOf, maxErrorsOf, timingOf } from "../../../runtime/workflow/limits.js";
import { prepareOperation } from "../../../runtime/workflow/operations/families.js";
import type { TaskPlan } from "../../../runtime/workflow/plan.js";
import { type Inputs, typed } from "../../../runtime/workflow/values/inputs.js";
import { bind } from "../bind.js";
import type { Surroundings } from "../connector-settings.js";
import { Databases } from "../databases.js";
import { refuseSharedTargets } from "../probe.js";
import { graphOfItems } from "./flows.js";
import { checkFit, StandIns } from "./stand-ins.js";

/** What no stand-in can be the cause of. */
const OF_SHAPE = ["unknown_option", "missing_parameter", "missing_driver", "type_mismatch"];

/**
 * Gives the connectors of each data flow that could be bound with what is known.
 * @param isRun If not, parameters and environment variables need not be set.
 */
export async function rehearse(
  { outline, parameters }: CompiledWorkflow,
  inputs: Inputs,
  folder: string,
  isRun: boolean,
) {
  inputs.refuseUnknown(parameters.open.map(({ name }) => name));
  const bound = new Map<TaskPlan, Bindings>();
  for (const plan of outline.plans) {
    const around = outline.lineageOf(plan).map(({ controls }) => controls);
    if (around.some(({ disabled }) => disabled === true)) continue;
    // What only some runs do may need a secret or a package that the others lack.
    const isOptional = around.some(({ when, disabled }) => when.length > 0 || disabled !== false);
    const values = new StandIns(inputs, outline, plan, isRun && !isOptional);
    const bindings = await rehearseTask(plan, outline.graphs, { parameters: values, folder }, isOptional, isRun);
    if (bindings !== undefined) bound.set(plan, bindings);
  }
  return bound;
}

async function rehearseTask(
  plan: TaskPlan,
  graphs: Graphs,
  around: Surroundings & { parameters: StandIns },
  isOptional: boolean,
  isRun: boolean,
) {
  const { action, controls } = plan;
  const values = around.parameters;
  const settings = settingsOf(plan, graphs);
  const databases = new Databases(around);

  /** An error about a value does not count if any of the suspects had a stand-in. */
  async function tentatively<Result>(suspects: unknown, check: () => Result): Promise<Awaited<Result> | undefined> {
    try {
      return await check();
    } catch (error) {
      const { code } = error as RowfuseError;
      if (!OF_SHAPE.includes(code) && values.hasGuessed(optionOf(plan, Object(error)) ?? suspects)) return undefined;
      if (!isRun && UNSETTLED.includes(code)) return undefined;
      if (isOptional && code === "missing_driver") return undefined;
      throw blameTask(error, plan);
    }
  }

  await tentatively([], () => checkInputs([settings, conditionsOf(plan)], values));
  await tentatively([], () => checkConstants(plan));
  await tentatively([], () => values.checkDeclared());
  await tentatively([controls.timeout, controls.retry], () => timingOf(controls, values));
  for (const spec of plan.databases) {
    if (spec.dialect !== "connection") continue;
    // What login it needs does not depend on its server, its database or the task's other settings.
    const { connection, repointedTo, user, password, login } = spec.settings();
    await tentatively([connection, repointedTo, user, password, login], () =>
      settle(spec.settings(), (setting) => values.resolve(setting)),
    );
  }
  await tentatively(settings, () => checkAction(plan, values, databases));
  const items = action.kind === "forEach" ? action.items : undefined;
  const graph = items?.kind === "rows" ? graphOfItems(items.endpoint, []) : graphs.get(action);
  const bindings = graph && (await tentatively(optionsOfFlow(graph), () => bind(graph, around, databases)));
  if (graph && bindings) await tentatively(settings, () => refuseSharedTargets(graph, bindings));
  return bindings;
}

function checkInputs(settings: unknown, values: StandIns): void {
  for (const source of sourcesIn(settings))
    if (source.kind === "param" || source.kind === "env") values.resolve(new Ref(source));
}

/** The one setting of an operation that an error is about, if it says. */
function optionOf({ action }: TaskPlan, { option = "" }: { option?: string }): unknown {
  return action.kind === "operation" ? (action.settings() as Record<string, unknown>)[option] : undefined;
}

async function checkAction(plan: TaskPlan, values: StandIns, databases: Databases): Promise<void> {
  const { action } = plan;
  maxErrorsOf(plan, values);
  if (action.kind === "operation") await prepareOperation(action, values);
  if (action.kind === "script") values.resolveAll(action.using);
  if (action.kind === "execute") resolved(action.statement, (setting) => values.resolve(setting));
  if (action.kind === "execute") await databases.of(action.database);
  const parallel = action.kind === "forEach" && values.resolve(action.parallel);
  if (typeof parallel !== "boolean") countOf("parallel", parallel, 1);
  if ("concurrency" in action && action.concurrency !== undefined)
    countOf("concurrency", values.resolve(action.concurrency), 1);
}

function checkConstants(plan: TaskPlan): void {
  for (const { variable, value } of assignmentsOf(plan)) {
    if (value instanceof Ref) checkFit(`The variable ${JSON.stringify(variable.name)}`, variable.type, value);
    try {
      if (!(value instanceof Ref)) typed(variable.type, value, "source");
    } catch (thrown) {
      const problem = variable.isSensitive ? "Its value is not." : problemOf(thrown).reason;
      throw new CompileError({
        code: "invalid_value",
        reason: `The variable ${JSON.stringify(variable.name)} is ${describeType(variable.type)}. ${problem}`,
      });
    }
  }
}
