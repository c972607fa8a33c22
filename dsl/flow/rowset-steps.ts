import type { Named } from "../columns/columns.js";
import type { Aggregation } from "../steps/aggregate.js";
import type { AggregatedColumns, Group, GroupingOptions } from "../steps/aggregate-types.js";
import type {
  PivotCheck,
  PivotedRow,
  PivotOptions,
  PivotValues,
  UnpivotCheck,
  UnpivotedRow,
  UnpivotValues,
} from "../steps/pivot-types.js";
import type { SamplingOptions } from "../steps/sampling-types.js";
import type { SortKeys, SortOptions } from "../steps/sort-types.js";
import type { Setting } from "../workflow/ref.js";
import type { Flow } from "./flow.js";
import type { ColumnName, WithColumns } from "./row-types.js";
import type { ErrorOutput, ErrorRow, FailOrRedirect, Route, UnselectedOutput } from "./side-outputs.js";

/** The steps that make a new set of rows. */
export interface RowsetSteps<Row, Using> {
  /**
   * Makes one row for each group: the columns grouped by, then the aggregates. With `[]`, all rows are one group.
   * @example flow.aggregate(["status"], (group) => ({ orders: group.count(), units: group.sum("quantity") }))
   */
  aggregate<const Aggregations extends Named<Aggregation>, By extends ColumnName<Row> = never>(
    by: By | readonly By[],
    aggregations: (group: Group<Row, [By] extends [never] ? null : never>) => Aggregations,
    options?: GroupingOptions,
  ): Flow<WithColumns<Pick<Row, By>, AggregatedColumns<Aggregations>>, Using>;

  /**
   * Sorts by one key or a list of them. Nulls are the least values, and rows that tie keep their order.
   * @example flow.sort(["status", { column: "price", direction: "desc" }])
   */
  sort(keys: SortKeys<ColumnName<Row>>, options?: SortOptions): Flow<Row, Using>;

  /**
   * Keeps the first of the rows that are the same in all columns.
   * @example flow.distinct({ collation: { ignoreCase: true } })
   */
  distinct(options?: GroupingOptions): Flow<Row, Using>;

  /**
   * Keeps the first row with each key, with all its columns.
   * @example flow.distinct(["customer_id", "order_date"])
   */
  distinct(keys: ColumnName<Row> | readonly ColumnName<Row>[], options?: GroupingOptions): Flow<Row, Using>;

  /**
   * Selects exactly so many rows by chance, or all if there are fewer. They keep their order.
   * @example flow.rowSampling(1000, { seed: 7 })
   */
  rowSampling<Unselected extends "discard" | "redirect" | Route<Row, Using> = "discard">(
    count: Setting<number>,
    options?: SamplingOptions<Row, Using, Unselected>,
  ): Flow<Row, Using> & UnselectedOutput<Unselected, Row, Using>;

  /**
   * Makes one row of each set of rows, with a column for each value of `key`. The rows can come in any order.
   * @example sales.pivot("quarter", { amount: ["Q1", "Q2"], units: { q1_units: "Q1" } }, { by: "store" })
   */
  pivot<
    Key extends ColumnName<Row>,
    const Values extends PivotValues<Row>,
    By extends ColumnName<Row> | undefined = undefined,
    Keep extends ColumnName<Row> = never,
    Mode extends FailOrRedirect<ErrorRow<Row>, Using> = "fail",
  >(
    key: Key,
    values: Values & NoInfer<PivotCheck<Row, Key, Values, By, Keep>>,
    options?: PivotOptions<Row, Using, By, Keep, Mode>,
  ): Flow<PivotedRow<Row, Key, Values, By, Keep>, Using> & ErrorOutput<Mode, ErrorRow<Row>, Using>;

  /**
   * Makes a row for each of some columns, with its name in `key`. A null makes none, unless `keepNulls` is set.
   * @example totals.unpivot("quarter", { amount: ["Q1", "Q2"] })
   * @example totals.unpivot("quarter", { amount: { Q1: "q1_amount", Q2: "q2_amount" }, units: { Q1: "q1_units", Q2: "q2_units" } })
   */
  unpivot<Key extends string, const Values extends UnpivotValues<Row>, KeepNulls extends boolean = false>(
    key: Key,
    values: Values & NoInfer<UnpivotCheck<Row, Key, Values>>,
    options?: { readonly keepNulls?: KeepNulls },
  ): Flow<UnpivotedRow<Row, Key, Values, KeepNulls>, Using>;
}
