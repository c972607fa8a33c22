import { CallSite } from "./call-site.js";

/** What went wrong, where, and how to fix it. */
export interface Diagnostic {
  /** A stable name for the kind of problem, such as `unknown_column`. */
  readonly code: string;
  readonly reason: string;
  readonly hint?: string;
  /** The way from the workflow to the task. */
  readonly task?: string;
  readonly step?: string;
  /** The line of the program that declared the step or the task, as `file:line:column`. */
  readonly location?: string;
  /** The data file that the row came from. */
  readonly file?: string;
  /** The row's line in `file`, or its number if it did not come from a file. */
  readonly line?: number;
  readonly column?: string;
  readonly value?: string;
}

/**
 * The base of every error that rowfuse throws. Its message spells out all the fields.
 * @example if (error instanceof RowfuseError) console.error(error.code, error.step, error.hint);
 */
export abstract class RowfuseError extends Error implements Diagnostic {
  declare readonly code: string;
  declare readonly reason: string;
  declare readonly hint?: string;
  declare readonly task?: string;
  declare readonly step?: string;
  declare readonly location?: string;
  declare readonly file?: string;
  declare readonly line?: number;
  declare readonly column?: string;
  declare readonly value?: string;

  constructor(diagnostic: Diagnostic, options?: ErrorOptions) {
    super(spellOut(diagnostic), options);
    Object.assign(this, Object.fromEntries(Object.entries(diagnostic).filter(([, value]) => value !== undefined)));
  }
}

/**
 * The pipeline, or the way it was called, is wrong. No row was read.
 * @example if (error instanceof CompileError) console.error(`${error.location}: ${error.reason}`);
 */
export class CompileError extends RowfuseError {
  override readonly name = "CompileError";
}

/**
 * A run failed. Its destinations are as they were, unless the code is `commit_failed` or `report_failed`, whose message
 * says.
 * @example if (error instanceof RunError) console.error(error.file, error.line, error.column);
 */
export class RunError extends RowfuseError {
  override readonly name = "RunError";
}

/**
 * A run was stopped through its `signal`. Its destinations are as they were.
 * @example if (error instanceof CancelledError) console.log("Stopped.");
 */
export class CancelledError extends RowfuseError {
  override readonly name = "CancelledError";
}

/** An error for a builder that was called with arguments it cannot use. */
export function misuse(builder: (...args: never[]) => unknown, reason: string, hint?: string): CompileError {
  return new CompileError({ code: "invalid_argument", reason, hint, location: new CallSite(builder).location });
}

/** An error's fields alone, as plain data. */
export function diagnosticOf({
  code,
  reason,
  hint,
  task,
  step,
  location,
  file,
  line,
  column,
  value,
}: Diagnostic): Diagnostic {
  return { code, reason, hint, task, step, location, file, line, column, value };
}

/** An error of the same class, with some of its fields changed. */
export function amended<Failure extends RowfuseError>(
  error: Failure,
  changes: Partial<Diagnostic> & ErrorOptions,
): Failure {
  const { cause, ...diagnostic } = { ...diagnosticOf(error), cause: error.cause, ...changes };
  const Class = [CompileError, CancelledError].find((Class) => error instanceof Class) ?? RunError;
  return new Class(diagnostic, cause === undefined ? undefined : { cause }) as RowfuseError as Failure;
}

function spellOut({ reason, hint, task, step, location, file, line, column, value }: Diagnostic): string {
  const details = {
    task,
    file,
    [file === undefined ? "row" : "line"]: line,
    column,
    value,
    at: location,
    fix: hint,
  };
  return [
    step === undefined ? reason : `Step ${JSON.stringify(step)}: ${reason}`,
    ...Object.entries(details)
      .filter(([, detail]) => detail !== undefined)
      .map(([label, detail]) => `  ${label}: ${detail}`),
  ].join("\n");
}
