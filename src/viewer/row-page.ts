import type { WriteStream } from "node:tty";
import type { Schema } from "../../dsl/columns/column-type.js";
import type { TextRow } from "../../runtime/operators/operator.js";
import type { Secrets } from "../../runtime/values/secrets.js";
import { rowTable } from "./row-table.js";

export const PAGE_ROWS = 20;

/** Some rows as they are shown on a stream, which if it is no terminal has no width to keep to. */
export function pageOf(
  columns: Schema,
  rows: readonly TextRow[],
  first: number,
  output: WriteStream,
  secrets: Secrets,
): string {
  const masked = rows.map((row) => row.map((text) => text && secrets.mask(text)));
  return rowTable(columns, masked, first, output.isTTY ? output.columns || 80 : Infinity);
}
