import type { RunOptions } from "../run/options.js";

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

export const OPTIONS: readonly (keyof BenchmarkOptions)[] = [
  "params",
  "cwd",
  "mapPaths",
  "swap",
  "threads",
  "memoryLimit",
  "chunkSize",
  "signal",
  "task",
  "allow",
  "runs",
  "plans",
  "baseline",
  "threshold",
  "save",
  "onRun",
];
