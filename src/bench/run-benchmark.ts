import type { Graph } from "../../compiler/graph/graph.js";
import { type RowfuseError, RunError } from "../../dsl/errors.js";
import type { Task } from "../../dsl/workflow/task.js";
import { invalidOption } from "../../runtime/values/invalid-option.js";
import { countOf } from "../../runtime/workflow/limits.js";
import { dryFlowOf } from "../dry/dry-flow.js";
import { skippedIn } from "../dry/harmless.js";
import { callListener } from "../run/call-listener.js";
import { refuseUnknownOptions, tuningOf } from "../run/options.js";
import { type FlowResult, rounded } from "../run/report.js";
import { baselineWriter, holdTo, readBaseline, refuseOtherRows } from "./baseline.js";
import type { BenchmarkReport, PlanTiming } from "./benchmark-report.js";
import { measure, medianOf } from "./measure.js";
import { type BenchmarkOptions, OPTIONS } from "./options.js";
import { type Alternative, alternativesFor } from "./plans.js";
import { Trials } from "./trials.js";

type Timed = Awaited<ReturnType<typeof timed>>;

export async function runBenchmark(task: Task, options: BenchmarkOptions): Promise<BenchmarkReport> {
  refuseUnknownOptions(options, OPTIONS);
  const { task: name, allow, runs = 5, plans: wanted, baseline: file, threshold, save, onRun, ...runOptions } = options;
  countOf("runs", runs, 1);
  if (threshold !== undefined && !(file !== undefined && Number.isFinite(threshold) && threshold >= 0))
    throw invalidOption("threshold", threshold, "Give a percentage, such as 20, and a baseline.");
  if (onRun !== undefined && typeof onRun !== "function") throw invalidOption("onRun", onRun, "Give a function.");
  const { threads } = tuningOf(runOptions);
  const flow = await dryFlowOf(task, { task: name, allow }, runOptions);
  const { folder } = flow.surroundings;
  const plans = alternativesFor(flow.graph, threads, wanted);
  const baseline = file === undefined ? undefined : await readBaseline(file, folder, flow.path);
  const write = save === undefined ? undefined : await baselineWriter(save, folder);
  const trials = new Trials(flow, runOptions);
  await trials.refuseOneShots();

  let failure: RowfuseError | undefined;
  function announce(plan: string, run: number): void {
    callListener(
      "onRun",
      () => onRun?.({ plan, run }),
      (error) => (failure ??= error),
    );
    if (failure !== undefined) throw failure;
  }
  const unchecked = await checkAgreement(trials, plans, (plan) => announce(plan, 0));
  const timings = plans.map((): Timed[] => []);
  // Plans take turns, so that a machine which gets busier slows them alike.
  for (let run = 1; run <= runs; run++) {
    for (const [index, plan] of plans.entries()) {
      announce(plan.name, run);
      timings[index].push(await timed(trials, plan));
      if (baseline !== undefined) refuseOtherRows(baseline, timings[0][0].rows);
    }
  }
  const [[{ rows, skipped }]] = timings;
  const measured = {
    name: flow.path,
    rows,
    plans: plans.map((plan, index) => timingOf(plan, timings[index], rows)),
    unchecked,
    skipped,
    assumptions: flow.assumptions,
  };
  const report = baseline === undefined ? measured : holdTo(baseline, measured, threshold ?? 20);
  await write?.(report);
  return report;
}

/** These runs are not timed, and so warm the caches too. Gives the steps that cannot be checked. */
async function checkAgreement(
  trials: Trials,
  [usual, ...others]: Alternative[],
  onPlan: (name: string) => void,
): Promise<string[]> {
  const outputsOf = (plan: Alternative) => {
    onPlan(plan.name);
    return trials.outputsOf(plan);
  };
  const expected = await outputsOf(usual);
  const differing = (outputs: Map<string, string>) =>
    [...expected.keys()].filter((step) => outputs.get(step) !== expected.get(step));
  const unchecked = new Set<string>();
  for (const plan of others) {
    const suspects = differing(await outputsOf(plan)).filter((step) => !unchecked.has(step));
    if (suspects.length === 0) continue;
    const again = differing(await outputsOf(usual));
    // Once the flow is known not to repeat itself, a step that seems to may only have done so by chance.
    if (again.length > 0 || unchecked.size > 0) for (const step of [...again, ...suspects]) unchecked.add(step);
    else throw disagreement(plan, suspects[0]);
  }
  return [...expected.keys()].filter((step) => unchecked.has(step));
}

function disagreement({ name }: Alternative, step: string): RunError {
  return new RunError({
    code: "plans_disagree",
    reason: `Its rows under the plan ${JSON.stringify(name)} are not those of the default plan.`,
    hint: "Look for a callback or a lookup's query that does not always give the same result for the same row. If there is none, this is a fault in rowfuse.",
    step,
  });
}

async function timed(trials: Trials, plan: Alternative) {
  const { result: ran, ...measurement } = await measure(() => trials.run(plan));
  const { graph } = ran.compiled;
  const { result } = ran;
  const caches = Object.fromEntries(graph.steps.flatMap(({ name, cache }) => (cache ? [[name, cache.mode]] : [])));
  const skipped = skippedIn(graph);
  return { ...measurement, threads: result.threads, caches, skipped, rows: rowsOf(graph, result) };
}

/** How much of a reference is read depends on its cache, so lookups' references do not count. */
function rowsOf({ steps }: Graph, result: FlowResult): number {
  const flowing = new Set(steps.filter(({ kind }) => kind === "destination" || kind === "discard"));
  for (const { declared, inputs, behavior } of flowing) {
    for (const { step } of inputs) flowing.add(steps[step]);
    if (behavior.table && ["join", "mergeJoin"].includes(declared.kind)) flowing.add(steps[behavior.table.step]);
  }
  const sources = [...flowing].flatMap(({ name, role, inputs }) => (!role && inputs.length === 0 ? name : []));
  const given = result.steps.filter(({ name }) => sources.includes(name));
  return given.reduce((sum, { rowsOut, rejected }) => sum + rowsOut + rejected, 0);
}

function timingOf({ name }: Alternative, runs: readonly Timed[], rows: number): PlanTiming {
  const times = runs.map(({ milliseconds }) => milliseconds);
  const median = medianOf(times);
  return {
    plan: name,
    medianMilliseconds: rounded(median),
    milliseconds: times.map(rounded),
    spread: Math.round((1000 * (Math.max(...times) - Math.min(...times))) / median) / 1000,
    rowsPerSecond: Math.round((1000 * rows) / median),
    peakBytes: Math.round(medianOf(runs.map(({ peakBytes }) => peakBytes))),
    threads: Math.max(...runs.map(({ threads }) => threads)),
    caches: runs[0].caches,
  };
}
