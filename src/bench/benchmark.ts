import { checkTask, type Task } from "../../dsl/workflow/task.js";
import { asGuest } from "../run/guest.js";
import type { RunOptions } from "../run/options.js";
import type { BenchmarkReport } from "./benchmark-report.js";

/** What to time, and what to hold it to. `threads` is the most that any plan may use. */
export interface BenchmarkOptions
  extends Pick<
    RunOptions,
    "params" | "cwd" | "mapPaths" | "swap" | "threads" | "memoryLimit" | "chunkSize" | "signal"
  > {
  /** Which data flow, in a workflow that has several. */
  readonly task?: string;
  /** Steps that may have side effects, and are to be run all the same. Destinations never are. */
  readonly allow?: readonly string[];
  /** How many times each plan is timed. The default is 5. */
  readonly runs?: number;
  /** The names of the plans to time beside the default, if not all. */
  readonly plans?: readonly string[];
  /** A file that `save` wrote. A plan that is slower than it allows makes a `BenchmarkError`. */
  readonly baseline?: string;
  /** How many percent slower than its baseline a plan's median may be. The default is 20. */
  readonly threshold?: number;
  /** A file to keep the medians in, unless they fail the baseline. */
  readonly save?: string;
  /** Called before each run. Run 0 is the one that checks a plan's outputs. */
  readonly onRun?: (next: { readonly plan: string; readonly run: number }) => void;
}

/**
 * Times a data flow under several plans, and checks that they give the same rows. It writes to no destination.
 * @example const { plans } = await benchmark(load, { runs: 3, baseline: "load.baseline.json" });
 */
export async function benchmark(task: Task, options: BenchmarkOptions = {}): Promise<BenchmarkReport> {
  const checked = checkTask(benchmark, task);
  return asGuest(options, async (options) => (await import("./run-benchmark.js")).runBenchmark(checked, options));
}
