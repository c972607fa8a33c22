import { compile } from "../../compiler/compile.js";
import { spreadPlan } from "../../compiler/spread/spread-plan.js";
import { bytesOf } from "../../runtime/values/sizes.js";
import type { FlowJob, PlannedFlow } from "../run/flow-job.js";
import type { RunOptions } from "../run/options.js";
import { whyHere } from "./shipping.js";

/** Under this, a job's start-up would show. Over the other, the last to finish would, and so would one that is done again. */
const LEAST_JOB_BYTES = 32 * 2 ** 20;
const MOST_JOB_BYTES = 512 * 2 ** 20;
/** Some to spare, so that a slow worker takes fewer. */
const JOBS_FOR_A_WORKER = 3;
const MOST_JOBS = 2048;

const givenSizeOf = ({ jobSize }: RunOptions) =>
  jobSize === undefined ? undefined : bytesOf("jobSize", jobSize, Infinity);

/** About how much of so many bytes each job should take. */
export function jobSizeFor(bytes: number, workers: number, options: RunOptions): number {
  const even = Math.min(MOST_JOB_BYTES, Math.max(LEAST_JOB_BYTES, bytes / (JOBS_FOR_A_WORKER * workers)));
  return Math.ceil(Math.max(givenSizeOf(options) ?? even, bytes / MOST_JOBS));
}

export function planSpread(
  { graph, surroundings }: Pick<FlowJob, "graph" | "surroundings">,
  { compiled, facts, bindings }: Pick<PlannedFlow, "compiled" | "facts" | "bindings">,
  memoryLimit: number,
  options: RunOptions,
) {
  const compiling = { optimize: compiled.graph.fuses, memoryLimit };
  const spread = spreadPlan(graph, compiled, {
    compile: (tapped) => compile(tapped, facts, compiling),
    whyHere: (step) => whyHere(step, graph, bindings.sources.get(step.id), surroundings.parameters),
    broadcastBytes: givenSizeOf(options) ?? LEAST_JOB_BYTES,
  });
  return { ...spread, compiling };
}
