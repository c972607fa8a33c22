import { type Diagnostic, RunError } from "../../../dsl/errors.js";
import type { Ref } from "../../../dsl/workflow/ref.js";
import type { StepReport } from "../report.js";

/** What became of one task, in all the passes of the loops around it together. */
export interface TaskReport {
  /** The names from the workflow down to it. */
  readonly task: string;
  readonly kind: string;
  readonly succeeded: number;
  readonly failed: number;
  /** Its constraints were not met, or it was disabled. */
  readonly skipped: number;
  /** An earlier run had finished it. */
  readonly restored: number;
  /** Of the times that it succeeded, how many `ifChanged` found nothing to do. */
  readonly unchanged?: number;
  readonly milliseconds: number;
  /** For a data flow with `redis`: how many jobs workers were given. */
  readonly jobs?: number;
  /** For a data flow: its steps' counts, over the runs that succeeded. */
  readonly steps?: readonly StepReport[];
}

/** What a run of a workflow did. */
export interface WorkflowReport {
  readonly name: string;
  readonly milliseconds: number;
  /** Whether it went on from a checkpoint. */
  readonly resumed: boolean;
  readonly errors: number;
  readonly warnings: number;
  readonly tasks: readonly TaskReport[];
  /**
   * The value that a Ref had at the end: a variable of the workflow's, or the result of a task outside any loop.
   * @example (await run(nightly)).value(total)
   */
  value<Value>(ref: Ref<Value>): Value;
}

/**
 * A workflow failed. Its fields are those of the first error that counted against it.
 * @example if (error instanceof WorkflowError) console.error(error.task, error.report);
 */
export class WorkflowError extends RunError {
  readonly report: WorkflowReport;

  constructor(
    { code, reason, hint, task, step, location, file, line, column, value, cause }: Diagnostic & ErrorOptions,
    report: WorkflowReport,
  ) {
    super(
      { code, reason, hint, task, step, location, file, line, column, value },
      cause === undefined ? undefined : { cause },
    );
    this.report = report;
  }
}
