// One data flow of a task, made ready for runs that change nothing.
import { resolve } from "node:path";
import type { Compiled } from "../../compiler/compile.js";
import { buildGraph, type GraphOptions } from "../../compiler/graph/build-graph.js";
import type { Graph, Step } from "../../compiler/graph/graph.js";
import { didYouMean } from "../../dsl/did-you-mean.js";
import type { Endpoint, UnwrittenSpec } from "../../dsl/endpoints/endpoint.js";
import { CompileError, RowfuseError } from "../../dsl/errors.js";
import type { Link, StepNode } from "../../dsl/steps/nodes.js";
import type { Task } from "../../dsl/workflow/task.js";
import { invalidOption } from "../../runtime/values/invalid-option.js";
import { showValue } from "../../runtime/values/problem.js";
import type { Row } from "../../runtime/workflow/checkpoint/slots.js";
import type { TaskPlan } from "../../runtime/workflow/plan.js";
import type { Surroundings } from "../run/connector-settings.js";
import { Databases } from "../run/databases.js";
import type { RunOptions } from "../run/options.js";
import type { FlowResult } from "../run/report.js";
import { checkWorkflow } from "../run/workflow/check-workflow.js";
import { graphOfItems } from "../run/workflow/flows.js";
import { fieldsOf } from "../run/workflow/table-fields.js";
import { type Choice, chooseFlow, stepNamesOf } from "./choose-flow.js";
import { firstPassOf } from "./first-pass.js";
import { type DryRun, harmless, runDry } from "./harmless.js";

export interface DryOptions extends Choice {
  /** Steps that may have side effects, and are to be run all the same. */
  readonly allow?: readonly string[];
}

export interface Variant extends Pick<GraphOptions, "upTo"> {
  /** Changes a step before it is made harmless. */
  vary?(node: StepNode, name: string): StepNode;
  digestOf?(destination: string): UnwrittenSpec["digest"];
}

export interface DryFlow {
  readonly path: string;
  /** The flow as it is written. */
  readonly graph: Graph;
  readonly surroundings: Surroundings;
  readonly assumptions: readonly string[];
  graphOf(variant: Variant): Graph;
  run(graph: Graph, how: DryRun): Promise<{ compiled: Compiled; result: FlowResult }>;
}

export async function dryFlowOf(
  task: Task,
  { allow = [], ...choice }: DryOptions,
  options: RunOptions,
): Promise<DryFlow> {
  const { workflow, inputs, rewrite } = await checkWorkflow(task, options);
  const folder = resolve(options.cwd ?? ".");
  try {
    for (const parameter of workflow.parameters.open) inputs.conceal(parameter);
    inputs.refuseUnknown(workflow.parameters.open.map(({ name }) => name));
    const plan = chooseFlow(workflow.outline, choice);
    if (!Array.isArray(allow)) throw invalidOption("allow", allow, "Give a list of steps' names.");
    const { values, assumptions } = await firstPassOf(workflow, plan, inputs, (parameters) => ({
      folder,
      readRows: (endpoint) => readRows(endpoint, { parameters, folder }, options, allow),
    }));
    const surroundings = { parameters: values, folder };
    const sinks = await sinksOf(plan, surroundings, options);
    const graph = buildGraph(plan.action.name, sinks, { rewrite });
    refuseUnknown(allow, [...stepNamesOf(graph), ITEMS]);
    const graphOf = ({ upTo, vary = (node) => node, digestOf }: Variant): Graph => {
      const dry: GraphOptions["rewrite"] = (node, name, streams) => {
        const varied = vary(node, name);
        return harmless(rewrite?.(varied, name, streams) ?? varied, stepNamed(graph, name), allow, digestOf?.(name));
      };
      return { ...buildGraph(graph.name, sinks, { rewrite: dry, upTo, discardsLooseEnds: true }), isDry: true };
    };
    return {
      path: plan.path,
      graph,
      surroundings,
      assumptions,
      graphOf,
      run: (dry, how) => runDry(dry, surroundings, how, allow),
    };
  } catch (error) {
    throw error instanceof RowfuseError ? inputs.secrets.maskError(error) : error;
  }
}

export const stepNamed = ({ steps }: Graph, name: string): Step | undefined =>
  steps.find((step) => step.name === name && step.role === undefined);

/** What `allow` calls the statement that gives a loop its items. */
const ITEMS = "items";

function refuseUnknown(allow: readonly string[], names: readonly string[]): void {
  for (const name of allow.filter((given) => !names.includes(given)))
    throw new CompileError({
      code: "unknown_step",
      reason: `There is no step ${showValue(name)} to allow.`,
      hint: didYouMean(String(name), names),
    });
}

async function readRows(
  endpoint: Endpoint,
  surroundings: Surroundings,
  options: RunOptions,
  allow: readonly string[],
): Promise<Row[]> {
  const rows: Row[] = [];
  const graph = graphOfItems(endpoint, rows);
  const steps = graph.steps.map((step) => ({ ...step, name: ITEMS, location: undefined }));
  await runDry({ ...graph, steps, isDry: true }, surroundings, { options }, allow);
  return rows;
}

async function sinksOf(
  { action }: TaskPlan<"dataFlow">,
  surroundings: Surroundings,
  { signal }: RunOptions,
): Promise<readonly Link[]> {
  if (action.shapedBy === undefined) return action.sinks;
  const databases = new Databases(surroundings);
  const request = { values: surroundings.parameters, databases, signal: signal ?? new AbortController().signal };
  return action.shapedBy.sinksFor(await fieldsOf(action.shapedBy.table, request).finally(() => databases.close()));
}
