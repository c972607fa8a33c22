import { type Diagnostic, RunError } from "../../dsl/errors.js";

/** How one plan did, over its timed runs. */
export interface PlanTiming {
  /** `default`, `unfused`, `1 thread`, `2 threads` and so on, `full cache`, `partial cache` or `no cache`. */
  readonly plan: string;
  readonly medianMilliseconds: number;
  /** Each run's time, in the order that they ran. */
  readonly milliseconds: readonly number[];
  /** The slowest run's time less the fastest's, as a share of the median. */
  readonly spread: number;
  readonly rowsPerSecond: number;
  /** The median of each run's highest resident memory, for the whole process. */
  readonly peakBytes: number;
  /** How many it used. A small input gets one. */
  readonly threads: number;
  /** The mode that each lookup in a database got, which is not the one asked for where that could change the result. */
  readonly caches: Readonly<Record<string, string>>;
  /** The median that the baseline has for it. */
  readonly baselineMilliseconds?: number;
}

/** What `benchmark` measured. */
export interface BenchmarkReport {
  /** The names from the workflow down to the data flow. */
  readonly name: string;
  /** The rows that its sources gave, but for lookups' references. */
  readonly rows: number;
  readonly plans: readonly PlanTiming[];
  /** The steps whose rows differ between two runs of the default plan, so that plans could not be compared by them. */
  readonly unchecked: readonly string[];
  /** The steps with side effects that were left out. Their rows passed through. */
  readonly skipped: readonly string[];
  /** For a flow in a workflow: which values it was given. */
  readonly assumptions: readonly string[];
}

/**
 * A plan is slower than its baseline allows.
 * @example if (error instanceof BenchmarkError) console.table(error.report.plans);
 */
export class BenchmarkError extends RunError {
  readonly report: BenchmarkReport;

  constructor(diagnostic: Diagnostic, report: BenchmarkReport) {
    super(diagnostic);
    this.report = report;
  }
}
