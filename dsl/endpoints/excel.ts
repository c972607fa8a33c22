import type { Columns } from "../columns/columns.js";
import type { Setting, WithRefs } from "../workflow/ref.js";
import { columnsAndOptions, type Destination, Endpoint } from "./endpoint.js";
import type { ExcelOptions } from "./excel-spec.js";

/**
 * A sheet of a workbook. With columns it can be read (.xlsx or .xls; the path may be a glob) or written (.xlsx);
 * without, only written.
 * @example excel("orders.xlsx", { id: t.int(), placed: t.date() }, { sheet: "2024" })
 * @example excel("out/report.xlsx", { sheet: "Large" })
 */
export function excel(path: Setting<string>, options?: WithRefs<ExcelOptions>): Destination;
export function excel<const C extends Columns>(
  path: Setting<string>,
  columns: C,
  options?: WithRefs<ExcelOptions>,
): Endpoint<C, "source" | "destination">;
export function excel(path: Setting<string>, second?: object, options?: object): Endpoint {
  return new Endpoint({ kind: "excel", path, ...columnsAndOptions<never>(second, options) });
}
