import { RowfuseError } from "../../dsl/errors.js";
import { describeValue } from "../../dsl/values/describe-value.js";
import { Ref } from "../../dsl/workflow/ref.js";

export const READING_A_REF = "A callback gets a Ref's value from .using({ day }), as in (row, { day }) => day.";

export interface ProblemDetails {
  readonly hint?: string;
  readonly column?: string;
  /** The offending value, as `showValue` writes it. */
  readonly value?: string;
  readonly cause?: unknown;
}

/** What is wrong with one row. It is thrown, but is not an Error: a stack for each reject would be slow. */
export class Problem {
  readonly code: string;
  readonly reason: string;
  readonly details: ProblemDetails;

  constructor(code: string, reason: string, details: ProblemDetails = {}) {
    this.code = code;
    this.reason = reason;
    this.details = details;
  }
}

/** The problem behind anything that converting a value or calling a callback threw. */
export function problemOf(thrown: unknown, column?: string | null): Problem {
  // Running out of memory is no fault of the row's.
  if (thrown instanceof RowfuseError && thrown.code === "out_of_memory") throw thrown;
  const problem =
    thrown instanceof Problem
      ? thrown
      : new Problem("callback_error", `The callback threw ${describeThrown(thrown)}`, { cause: thrown });
  if (column === undefined || column === null) return problem;
  return new Problem(problem.code, problem.reason, { column, ...problem.details });
}

/** Whether some reading or converting throws no Problem. Anything else that it throws goes on. */
export function succeeds(work: () => unknown): boolean {
  try {
    work();
    return true;
  } catch (thrown) {
    if (thrown instanceof Problem) return false;
    throw thrown;
  }
}

export function withHint({ code, reason, details }: Problem, hint: string | undefined): Problem {
  return new Problem(code, reason, { ...details, hint });
}

export function describeThrown(thrown: unknown): string {
  const { name, message } = Object(thrown);
  return typeof message === "string" ? `${name ?? "Error"}: ${message}`.toWellFormed() : showValue(thrown);
}

/** A short, unambiguous form of a value, for a message. */
export function showValue(value: unknown): string {
  if (value instanceof Uint8Array) return `${value.length} bytes`;
  const printsItself = typeof value === "object" && value !== null && "toJSON" in value && Symbol.toStringTag in value;
  return printsItself || typeof value === "bigint" ? String(value) : describeValue(value);
}

export function showRow(row: object): string {
  return Object.entries(row)
    .map(([name, value]) => `${name} = ${showValue(value)}`)
    .join(", ");
}

/** Throws the problem with one value: `complaint` follows the value in the sentence. */
export function refuse(code: string, value: unknown, complaint: string, hint?: string): never {
  const shown = showValue(value);
  throw new Problem(code, `${shown.replace(/^a value/, "A value")} ${complaint}.`, { value: shown, hint });
}

/** Whether text is one of the usual ways to write that there is no value. */
export const looksLikeNull = (text: string): boolean => /^(null|none|nil|#?n\/?a|\\N|-+)$/i.test(text);

/** Throws for text that is not a value of the column's type. */
export function refuseText(text: string, complaint: string, hint: string): never {
  const markerHint =
    'Only an empty field is null. To read every bad value as null, declare the column .onError("null").';
  refuse("invalid_value", text, complaint, looksLikeNull(text) ? markerHint : hint);
}

export function refuseNull(): never {
  throw new Problem("unexpected_null", "There is no value, and the column is not nullable.", {
    hint: "Declare the column .nullable(), or supply a value.",
  });
}

/** Throws for a value of the wrong JavaScript type. */
export function refuseType(value: unknown, expected: string, hint?: string): never {
  if (value === null || value === undefined) refuseNull();
  if (value instanceof Promise) {
    value.catch(() => {});
    throw new Problem("wrong_type", "The callback returned a promise.", { hint: "Use .script() for async work." });
  }
  if (value instanceof Ref)
    throw new Problem("wrong_type", "This is a Ref, and not its value.", { hint: READING_A_REF });
  refuse("wrong_type", value, `is not ${expected}`, hint ?? "Convert the value, or declare another type.");
}
