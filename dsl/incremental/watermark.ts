import type { RowOf } from "../columns/columns.js";
import type { OneOrMore } from "../endpoints/dimension-options.js";
import { Endpoint, type Source } from "../endpoints/endpoint.js";
import type { SqlValue } from "../endpoints/sql.js";
import { misuse } from "../errors.js";
import type { ColumnName } from "../flow/row-types.js";
import { checkName, checkOptions } from "../workflow/arguments.js";
import type { Setting } from "../workflow/ref.js";
import { type StateOptions, stateOf } from "./state.js";

interface WatermarkOptions<Name = string> extends StateOptions {
  /** The declared column that rises as rows are added or changed: a time, an identity or a rowversion. */
  readonly column: Name;
  /** The columns that tell rows apart. The default is a table's primary key. */
  readonly key?: OneOrMore<string>;
  /** The least mark that the first run reads. Without it, that run reads all. */
  readonly from?: SqlValue;
  /** How many of the newest rows are looked at again, for those that were committed late. The default is 10,000. */
  readonly lookback?: Setting<number>;
  /** Says that a table, a query or a database that has changed since the last run still has the same rows. */
  readonly sameSource?: Setting<boolean>;
}

/**
 * The rows of a table or a query that no earlier run has loaded. The mark moves when the flow commits.
 * @example source(watermark("orders", shop.table("orders", { id: t.int(), updated_at: t.timestamp() }), { column: "updated_at", state: dw }))
 */
export function watermark<C>(
  name: Setting<string>,
  rows: Source<C>,
  options: WatermarkOptions<NoInfer<ColumnName<RowOf<C>>>>,
): Source<C> {
  const origin = rows instanceof Endpoint ? rows.spec : undefined;
  if ((origin?.kind !== "table" && origin?.kind !== "query") || origin.columns === undefined) {
    const example = 'Write watermark("orders", db.table("orders", columns), { column: "updated_at", state: dw }).';
    throw misuse(watermark, "watermark() takes a name, then a table or a query with its columns.", example);
  }
  checkOptions(watermark, options, ["column", "key", "from", "lookback", "sameSource", "state"]);
  const { column, key, from, lookback, sameSource } = options;
  for (const each of [column, key ?? []].flat()) checkName(watermark, each);
  const state = stateOf(watermark, name, options);
  return new Endpoint({
    kind: "watermark",
    database: origin.database,
    state,
    origin,
    columns: origin.columns,
    options: { column, key, from, lookback, sameSource },
  });
}
