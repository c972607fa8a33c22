import type { Columns, RowOf } from "../columns/columns.js";
import { misuse } from "../errors.js";
import { columnsAndOptions, Endpoint } from "./endpoint.js";
import { Holder } from "./holder.js";

/**
 * Rows in the program's memory, which can be written and read.
 * @example const late: Recordset<typeof columns> = recordset(columns);
 */
export interface Recordset<C> extends Endpoint<C, "source" | "destination"> {
  /** The rows that the last successful flow put there, frozen. It throws if none has. */
  readonly rows: readonly Readonly<RowOf<C>>[];
}

/**
 * A variable that a flow fills with `.to()`. The program then reads its `rows`, or a later flow reads it as a source.
 * @example
 * const late = recordset({ id: t.int(), order_date: t.date() });
 * await run(dataFlow("find", [flow.select("id", "order_date").to(late)]));
 * console.log(late.rows.length);
 */
export function recordset<const C extends Columns>(columns: C): Recordset<C> {
  if (columnsAndOptions(columns, undefined).columns === undefined)
    throw misuse(recordset, "A recordset needs its columns.", "Write recordset({ id: t.int() }).");
  const holder = new Holder<readonly object[]>();
  const get = () => holder.read(get);
  return Object.defineProperty(new Endpoint({ kind: "recordset", columns, holder }), "rows", { get }) as never;
}
