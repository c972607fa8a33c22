import { isUtf8 } from "node:buffer";
import { counted } from "../../../dsl/wording.js";
import type { Address } from "../../kernels/kernels.js";
import { Problem, problemOf, showValue } from "../../values/problem.js";
import { invalidUtf8, rawText, rowTooLarge } from "../raw-text.js";
import type { ParsedRow } from "./row-syntax.js";

const SHORT_ROW_HINT =
  "Give the row all its fields, empty ones too. A field that holds a line end needs quotes. If the row is a total at the end, set { skipFooter: 1 }.";
const UNSPLIT_ROW_HINT = `${SHORT_ROW_HINT} If every row is so, set delimiter, and without a header declare every field.`;
const LONG_ROW_HINT =
  "Check the delimiter, and put quotes around fields that hold it. Without a header, declare every field.";

interface RowExpectations {
  readonly fieldCount: number;
  readonly maxRowSize: number;
  /** The declared column that a field holds, if any. */
  columnOf(field: number): string | undefined;
}

/** What is wrong with a row's shape, if anything is. */
export function shapeProblem(
  u8: Uint8Array,
  start: Address,
  row: ParsedRow,
  expected: RowExpectations,
): Problem | undefined {
  if (row.end - start > expected.maxRowSize) return rowTooLarge(expected.maxRowSize);
  if (row.flaw) return problemOf(row.flaw.problem, expected.columnOf(row.flaw.field ?? Number.NaN));
  if (row.fieldCount === expected.fieldCount) return undefined;
  const isShort = row.fieldCount < expected.fieldCount;
  const reason = `The row has ${counted(row.fieldCount, "field")}, not ${expected.fieldCount}.`;
  return new Problem(isShort ? "short_row" : "long_row", reason, {
    column: expected.columnOf(row.fieldCount),
    value: showValue(rawText(u8.subarray(start, Math.min(row.end, start + 300)))),
    hint: isShort ? (row.fieldCount === 1 ? UNSPLIT_ROW_HINT : SHORT_ROW_HINT) : LONG_ROW_HINT,
  });
}

/** What makes a row of UTF-8 text unusable as a whole, if anything does. */
export function rowProblem(
  u8: Uint8Array,
  start: Address,
  row: ParsedRow,
  expected: RowExpectations,
): Problem | undefined {
  const problem = shapeProblem(u8, start, row, expected);
  // Bytes of another encoding also throw a fixed-width row's count off, and are then the better thing to say.
  const isMiscounted = row.flaw !== undefined && !row.flaw.problem.code.endsWith("_quote");
  if ((problem !== undefined && !isMiscounted) || isUtf8(u8.subarray(start, row.end))) return problem;
  const field = row.fields.findIndex((span) => !isUtf8(u8.subarray(span.start, span.end)));
  if (field < 0) return invalidUtf8(u8.subarray(start, row.end));
  return invalidUtf8(u8.subarray(row.fields[field].start, row.fields[field].end), expected.columnOf(field));
}

export function valueAfterLastField(): Problem {
  return new Problem("long_row", "The row has a value after the separator with which the other rows end.", {
    hint: "Put quotes around fields that hold the delimiter.",
  });
}
