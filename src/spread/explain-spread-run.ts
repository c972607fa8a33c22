import { compile } from "../../compiler/compile.js";
import { explainSpread } from "../../compiler/explain/explain-spread.js";
import type { Graph, Step } from "../../compiler/graph/graph.js";
import { explainWorkflow } from "../../compiler/workflow/explain-workflow.js";
import { DataFlow } from "../../dsl/flow/data-flow.js";
import type { Task } from "../../dsl/workflow/task.js";
import { LARGEST_BUDGET } from "../../runtime/execution/context.js";
import type { Format } from "../../runtime/plan/connectors.js";
import type { TaskPlan } from "../../runtime/workflow/plan.js";
import { bind } from "../run/bind.js";
import type { FlowJob, PlannedFlow } from "../run/flow-job.js";
import { planLoneFlow } from "../run/lone-flow.js";
import { flagOf, type RunOptions, tuningOf } from "../run/options.js";
import { findShadowedGlobals } from "../run/probe.js";
import { examine } from "../run/workflow/examine.js";
import { StandIns } from "../run/workflow/stand-ins.js";
import { whyAlwaysHere, whyHereNow } from "./errands/confinement.js";
import { isErrand } from "./errands/errand-settings.js";
import { planSpread } from "./plan-spread.js";

const BATCHES: Format = { kind: "batches" };

export async function explainSpreadRun(task: Task, options: RunOptions): Promise<string> {
  const memoryLimit = Math.min(tuningOf(options).memoryLimit, LARGEST_BUDGET);

  function explainFlow(
    job: Pick<FlowJob, "graph" | "surroundings">,
    planned: Pick<PlannedFlow, "compiled" | "facts" | "bindings">,
  ): string {
    function partsOf({ id }: Step): string {
      const { readsByFile, ranges } = planned.bindings.sources.get(id) ?? {};
      if (!readsByFile) return "one job";
      return ranges
        ? "a job for each byte range of a large file that can be cut, or for some whole files"
        : "a job for each large file, or for some small ones";
    }
    return explainSpread(planSpread(job, planned, memoryLimit, options), partsOf);
  }

  if (task instanceof DataFlow) {
    const { job, secrets, ...planned } = await planLoneFlow(task, options);
    return secrets.mask(explainFlow(job, planned));
  }
  const {
    workflow: { root, outline },
    flows,
    known,
    inputs,
  } = await examine(task, options);

  /** For a flow that `examine` could not bind. Where a database is makes no difference to the stages. */
  async function explainWithoutDatabases(plan: TaskPlan, graph: Graph): Promise<string> {
    const surroundings = { parameters: new StandIns(inputs, outline, plan, false), folder: "" };
    const bindings = await bind(graph, surroundings, undefined).catch(() => undefined);
    if (bindings === undefined) return "Its stages depend on values that are known only when it starts";
    const endpoints = new Map([
      ...graph.steps.filter(({ behavior }) => behavior.database).map(({ id }) => [id, { format: BATCHES }] as const),
      ...[...bindings.sources, ...bindings.destinations].map(([id, { format }]) => [id, { format }] as const),
    ]);
    const facts = { endpoints, shadowedGlobals: await findShadowedGlobals(graph) };
    const compiled = compile(graph, facts, { optimize: flagOf("optimize", options.optimize), memoryLimit });
    return explainFlow({ graph, surroundings }, { compiled, facts, bindings });
  }

  async function placeOf(plan: TaskPlan): Promise<string | undefined> {
    const { action } = plan;
    const parameters = new StandIns(inputs, outline, plan, false);
    const [compiled, planned, graph] = [flows.get(plan), known.get(plan), outline.graphs.get(action)];
    if (compiled && planned && graph)
      return explainFlow({ graph, surroundings: { parameters, folder: "" } }, { compiled, ...planned });
    if (action.kind === "dataFlow" && action.shapedBy) return "Jobs read its file, once its table's columns are known";
    if (graph) return explainWithoutDatabases(plan, graph);
    if (!isErrand(plan)) return undefined;
    const reason = (await whyAlwaysHere(plan, outline)) ?? whyHereNow(plan, parameters);
    return reason === undefined ? "One job, on any worker" : `In the process that submits the run: ${reason}`;
  }

  const places = new Map<TaskPlan, string | undefined>();
  for (const plan of outline.plans) places.set(plan, await placeOf(plan));
  return inputs.secrets.mask(`${explainWorkflow(root, (plan) => places.get(plan)).join("\n")}\n`);
}
