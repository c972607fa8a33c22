import type { AsObject, Flat } from "../columns/columns.js";
import type { ColumnHolding, ColumnName } from "../flow/row-types.js";
import type { Decimal } from "../values/decimal.js";
import type { Aggregation } from "./aggregate.js";
import type { CollationOption } from "./collation.js";

type Numeric = number | bigint | Decimal | null;

type Mean<Value> = Value extends bigint ? Decimal : Value;

/** The `group` argument of `aggregate`. `Empty` is null if the group may have no rows: if nothing is grouped by. */
export interface Group<Row, Empty> {
  /**
   * The number of rows, or of a column's values that are not null.
   * @example flow.aggregate("status", (group) => ({ orders: group.count(), notes: group.count("note") }))
   */
  count(column?: ColumnName<Row>): Aggregation<number>;

  /**
   * The number of a column's different values, not counting null. `expected` is a hint of how many there are, in all
   * groups together.
   * @example flow.aggregate("status", (group) => ({ buyers: group.countDistinct("customer_id") }))
   */
  countDistinct(column: ColumnName<Row>, options?: { readonly expected?: number }): Aggregation<number>;

  /**
   * The sum of a column's values, or null if there are none.
   * @example flow.aggregate("status", (group) => ({ revenue: group.sum("price") }))
   */
  sum<Name extends ColumnHolding<Row, Numeric>>(column: Name): Aggregation<Row[Name] | Empty>;

  /**
   * The mean of a column's values, or null if there are none. That of a decimal or bigint column is a Decimal.
   * @example flow.aggregate("status", (group) => ({ typical: group.average("price") }))
   */
  average<Name extends ColumnHolding<Row, Numeric>>(column: Name): Aggregation<Mean<Row[Name]> | Empty>;

  /**
   * The least of a column's values, or null if there are none.
   * @example flow.aggregate("status", (group) => ({ first: group.min("order_date") }))
   */
  min<Name extends ColumnName<Row>>(column: Name): Aggregation<Row[Name] | Empty>;

  /**
   * The greatest of a column's values, or null if there are none.
   * @example flow.aggregate("status", (group) => ({ last: group.max("order_date") }))
   */
  max<Name extends ColumnName<Row>>(column: Name): Aggregation<Row[Name] | Empty>;
}

export interface GroupingOptions extends CollationOption {
  /** A hint of how many different keys there are. It changes only the speed. */
  readonly expectedKeys?: number;
}

export type AggregatedColumns<Aggregations> = Flat<{
  -readonly [Name in keyof AsObject<Aggregations>]: AsObject<Aggregations>[Name] extends infer Given extends Aggregation
    ? Given["~value"]
    : never;
}>;
