import type { Flat, RowOf } from "../columns/columns.js";
import type { Source } from "../endpoints/endpoint.js";
import type { Sql } from "../endpoints/sql.js";
import type { Refuse } from "../flow/refusal.js";
import type { ByColumn, ColumnName, LiteralNames } from "../flow/row-types.js";
import type { ErrorOptions, ErrorRow, Route } from "../flow/side-outputs.js";
import type { Cache, KeyOptions } from "./cache-types.js";

/** The row of a flow, a cache or a readable endpoint. */
export type ReferenceRow<Reference> = Reference extends { readonly "~row": infer Row }
  ? Row
  : Reference extends Cache<infer Row>
    ? Row
    : Reference extends Source<infer C>
      ? RowOf<C>
      : never;

/** A column that both sides have, a list of them, or `{ inputColumn: "otherColumn" }`. */
export type OnOption<Row, Match> =
  (ColumnName<Row> & keyof Match) | readonly (ColumnName<Row> & keyof Match)[] | ByColumn<Row, ColumnName<Match>>;

/** Requires `on` if the flow lacks a column of the cache's key. */
type CacheKeyCheck<Row, Key> = (Row extends unknown
  ? [[LiteralNames<Key>] extends [keyof Row] ? unknown : { readonly on: unknown }]
  : never)[0];

/** A cache has its key already. Any other reference needs one. */
export type KeyOf<Row, Reference> =
  Reference extends Cache<infer Match, infer Key>
    ? {
        /** The flow's columns for the cache's key, if they have other names: `{ inputColumn: "cacheColumn" }`. */
        readonly on?: OnOption<Row, Pick<Match, Key & keyof Match>>;
      } & CacheKeyCheck<Row, Key>
    : KeyOptions & {
        /** The key: a column that both sides have, a list of them, or `{ inputColumn: "referenceColumn" }`. */
        readonly on: OnOption<Row, ReferenceRow<Reference>>;
      } & CachingOptions<ReferenceRow<Reference>>;

export type CacheMode = "auto" | "full" | "partial" | "none";

/** How a lookup in a table or a query gets its rows. Every mode gives the same result. */
interface CachingOptions<Match> {
  /**
   * `"full"` reads them all first. `"partial"` fetches the keys that it meets, and remembers them. `"none"` fetches
   * them each time. With `"auto"`, the default, the compiler picks, and `explain` says why.
   */
  readonly cache?: CacheMode;
  /** How much a partial cache may hold: bytes, or text such as `"25MB"`. The default is 64 MB, or less if memory is short. */
  readonly cacheSize?: number | string;
  /**
   * How a partial cache, or none, fetches rows. Each of `keys` stands for a list of that column's values.
   * @example
   * flow.lookup(db.table("customers", { id: t.int(), name: t.string() }), {
   *   on: { customer_id: "id" },
   *   add: "name",
   *   query: (keys) => sql`select id, name from customers where id in (${keys.id}) and active = 1`,
   * })
   */
  readonly query?: (keys: { readonly [Name in keyof Match]: Sql }) => Sql;
}

export type AddOption<Match> =
  ColumnName<Match> | readonly ColumnName<Match>[] | { readonly [newName: string]: ColumnName<Match> };

export interface LookupOptions<Row, Using, Add, Replace, NoMatch, Mode>
  extends ErrorOptions<Mode, ErrorRow<Row>, Using> {
  /** The reference's columns to add: a name, a list, or `{ newName: "referenceColumn" }`. The default is none. */
  readonly add?: Add;
  /** Lets an added column take the place of one that the flow has. */
  readonly replace?: Replace;
  /**
   * What a row that matches nothing does. `"fail"`, the default, makes it an error, which follows `onError`. `"null"`
   * adds nulls. `"redirect"` sends the row to `.noMatch`. A function is given those rows and says where they go.
   */
  readonly noMatch?: NoMatch | Route<Row, Using>;
}

/** Any form of `add` as `{ newName: "referenceColumn" }`. */
export type AddMap<Add> = [Add] extends [string]
  ? { [Name in Add]: Name }
  : [Add] extends [readonly string[]]
    ? { [Name in Add[number]]: Name }
    : Add;

export type AddedColumns<Match, Add, Missing> = Flat<{
  -readonly [Name in keyof AddMap<Add>]: Match[AddMap<Add>[Name] & keyof Match] | Missing;
}>;

export type ShadowCheck<Row, Add, Replace> = [Replace] extends [true]
  ? unknown
  : (Row extends unknown
      ? [
          Refuse<`The flow already has a column '${LiteralNames<keyof Row> & LiteralNames<keyof AddMap<Add>>}'. Pass replace: true, or add it under another name.`>,
        ]
      : never)[0];
