import type { Columns } from "../columns/columns.js";
import type { Setting } from "../workflow/ref.js";
import type { FileOptions } from "./file-options.js";

/**
 * How a sheet is read or written.
 * @example excel("orders.xlsx", columns, { sheet: "Orders", range: "B4:F", skipFooter: 1 })
 */
export interface ExcelOptions extends Pick<FileOptions, "fileColumn"> {
  /** The sheet's name or, to read, its place among the tabs, from 1. By default, the one whose header fits. */
  readonly sheet?: Setting<string | number>;
  /** Whether a row names the columns. The default is true; without it, columns go by position. */
  readonly header?: Setting<boolean>;
  /** The cells to read, header included: `"B3:F90"`, `"B3:F"`, `"B:F"`, `"Orders!B3:F90"` or a defined name or table. */
  readonly range?: Setting<string>;
  /** How many rows to leave out at the top of the sheet or range, blank ones included. */
  readonly skipRows?: Setting<number>;
  /** How many of the last rows that are not blank to leave out, such as totals. */
  readonly skipFooter?: Setting<number>;
  /** Whether a cell that is merged down several rows is read in each of them, or only in the first. */
  readonly merged?: "repeat" | "once";
  /** What to do with a number or a date that Excel cannot hold exactly: stop, which is the default, or write it as text. */
  readonly inexact?: "fail" | "text";
  /** Whether the other sheets of a workbook that is already there stay. The default is true with `sheet` or `append`. */
  readonly keepOtherSheets?: Setting<boolean>;
  /** Writing: keeps the sheet's rows, and adds the new ones below them, each column under its name. */
  readonly append?: Setting<boolean>;
}

export interface ExcelSpec {
  readonly kind: "excel";
  readonly path: Setting<string>;
  readonly columns?: Columns;
  readonly options: ExcelOptions;
}
