import { explainSpread } from "../../compiler/explain/explain-spread.js";
import type { Step } from "../../compiler/graph/graph.js";
import { explainWorkflow } from "../../compiler/workflow/explain-workflow.js";
import { DataFlow } from "../../dsl/flow/data-flow.js";
import type { Task } from "../../dsl/workflow/task.js";
import { LARGEST_BUDGET } from "../../runtime/execution/context.js";
import type { TaskPlan } from "../../runtime/workflow/plan.js";
import type { FlowJob, PlannedFlow } from "../run/flow-job.js";
import { planLoneFlow } from "../run/lone-flow.js";
import { type RunOptions, tuningOf } from "../run/options.js";
import { examine } from "../run/workflow/examine.js";
import { StandIns } from "../run/workflow/stand-ins.js";
import { whyAlwaysHere, whyHereNow } from "./errands/confinement.js";
import { isErrand } from "./errands/errand-settings.js";
import { planSpread } from "./plan-spread.js";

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
  const confinements = new Map<TaskPlan, string | undefined>();
  for (const plan of outline.plans.filter(isErrand)) confinements.set(plan, await whyAlwaysHere(plan, outline));

  function placeOf(plan: TaskPlan): string | undefined {
    const { action } = plan;
    const parameters = new StandIns(inputs, outline, plan, false);
    const [compiled, planned, graph] = [flows.get(plan), known.get(plan), outline.graphs.get(action)];
    if (compiled && planned && graph)
      return explainFlow({ graph, surroundings: { parameters, folder: "" } }, { compiled, ...planned });
    if (action.kind === "dataFlow" && action.shapedBy) return "Jobs read its file, once its table's columns are known";
    if (!isErrand(plan)) return undefined;
    const reason = confinements.get(plan) ?? whyHereNow(plan, parameters);
    return reason === undefined ? "One job, on any worker" : `In the process that submits the run: ${reason}`;
  }
  return inputs.secrets.mask(`${explainWorkflow(root, placeOf).join("\n")}\n`);
}
