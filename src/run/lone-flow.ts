// A data flow that runs by itself, outside any workflow.
import { resolve } from "node:path";
import { buildGraph, type GraphOptions } from "../../compiler/graph/build-graph.js";
import { RowfuseError } from "../../dsl/errors.js";
import type { DataFlow } from "../../dsl/flow/data-flow.js";
import { carryOut, type FlowJob, type Overseer } from "./flow-job.js";
import { resolverOf, swapsOf } from "./inputs.js";
import type { RunOptions } from "./options.js";
import { pathsOf, recover } from "./recover.js";
import { type FlowResult, type RunReport, reportOf } from "./report.js";
import type { Watching } from "./watching.js";
import { withPlan } from "./with-plan.js";

/** Checks a flow, and gives it its values. */
export async function jobOf(task: DataFlow, options: RunOptions, how?: GraphOptions): Promise<FlowJob> {
  const { name, action } = task;
  const swaps = await swapsOf(options);
  const graph = buildGraph(name, action.sinks, { ...how, rewrite: swaps?.rewrite });
  const parameters = resolverOf(name, options);
  swaps?.settle(parameters.inputs);
  return { task: name, graph, surroundings: { parameters, folder: resolve(options.cwd ?? ".") }, recover };
}

/** Plans a data flow for its inputs as they are now. */
export async function planLoneFlow(task: DataFlow, options: RunOptions) {
  const job = await jobOf(task, options);
  const { inputs } = job.surroundings.parameters;
  const onBound = () => inputs.refuseUnknown();
  const planned = await withPlan(job, options, { isRun: false, onBound, use: async (planned) => planned });
  return { ...planned, job, secrets: inputs.secrets };
}

export async function runLoneFlow(
  job: FlowJob,
  options: RunOptions,
  watching: Watching,
  oversee: Overseer,
): Promise<RunReport> {
  const started = performance.now();
  const { inputs } = job.surroundings.parameters;
  watching.onSecrets?.(inputs.secrets);
  const result = await oversee(job, (given) => perform(given, options, watching)).catch((error) => {
    throw error instanceof RowfuseError ? inputs.secrets.maskError(error) : error;
  });
  if (result.skipped) inputs.refuseUnknown();
  return reportOf(job.graph, result, performance.now() - started);
}

function perform(job: FlowJob, options: RunOptions, { onDestinations }: Watching): Promise<FlowResult> {
  return withPlan(job, options, {
    isRun: true,
    async onBound(bindings) {
      const { sources, destinations } = bindings;
      job.surroundings.parameters.inputs.refuseUnknown();
      job.onBound?.(bindings);
      await onDestinations?.(pathsOf(destinations));
      await job.recover([...pathsOf(sources), ...pathsOf(destinations)]);
    },
    use(planned) {
      planned.context.clearAbandonedSpills();
      return carryOut(job, planned);
    },
  });
}
