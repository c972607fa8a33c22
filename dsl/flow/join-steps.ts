import type { OnError } from "../columns/column-type.js";
import type { Source } from "../endpoints/endpoint.js";
import type { Cache, CacheOptions } from "../steps/cache-types.js";
import type { Expression } from "../steps/expression.js";
import type { JoinCheck, JoinedRow, JoinOptions, JoinType, MergeJoinOptions } from "../steps/join-types.js";
import type {
  AddedColumns,
  AddOption,
  KeyOf,
  LookupOptions,
  OnOption,
  ReferenceRow,
  ShadowCheck,
} from "../steps/lookup-types.js";
import type { MergeOptions } from "../steps/sort-types.js";
import type { CaseCheck, CaseName, SplitCases, SplitOptions } from "../steps/split-types.js";
import type { FilledUnionRow, MapCheck, MappedRow, UnionCheck, UnionOptions, UnionRow } from "../steps/union-types.js";
import type { Flow } from "./flow.js";
import type { Callback, ColumnName, WithColumns } from "./row-types.js";
import type { ErrorOutput, ErrorRow, FailOrRedirect, NoMatchOutput, NullFor, Route } from "./side-outputs.js";

/** A flow whose columns unite with `Row`. */
// From the methods of a flow that has side outputs, TypeScript 5.9 would infer a row in which every column is nullable.
type Uniting<Row, Other> = { readonly "~row": Other } & NoInfer<Flow<Other>> & UnionCheck<Row, Other>;

type BadCount = "0" | `-${string}` | `${string}.${string}`;

type Copies<Item, Count extends number, Made extends Item[] = []> = number extends Count
  ? Item[]
  : `${Count}` extends `${Made["length"]}` | BadCount
    ? Made
    : Copies<Item, Count, [...Made, Item]>;

/** The steps that split flows, and those that bring them together. */
export interface JoinSteps<Row, Using> {
  /**
   * Finds each row's match in a file, a table, a query, another flow or a cache, and adds columns from it.
   * @example flow.lookup(customers, { on: "customer_id", add: ["segment"], noMatch: "null" })
   * @example flow.lookup(customers, { on: { id: "customer_id" }, add: { buyer: "name" }, noMatch: "redirect" }).noMatch
   */
  lookup<
    Reference extends Source<unknown> | Flow<unknown> | Cache<unknown>,
    const Add extends AddOption<ReferenceRow<Reference>> = never,
    Replace extends boolean = false,
    NoMatch extends OnError | Route<Row, Using> = "fail",
    Mode extends FailOrRedirect<ErrorRow<Row>, Using> | "null" = "fail",
  >(
    reference: Reference,
    options: LookupOptions<Row, Using, Add, Replace, NoMatch, Mode> &
      NoInfer<KeyOf<Row, Reference>> &
      ShadowCheck<Row, Add, Replace>,
  ): Flow<WithColumns<Row, AddedColumns<ReferenceRow<Reference>, Add, NullFor<NoMatch | Mode>>>, Using> &
    NoMatchOutput<NoMatch, Row, Using> &
    ErrorOutput<Mode, ErrorRow<Row>, Using>;

  /**
   * Sends each row to the first case that is true of it, or to `otherwise`. Cases are an object or a list of pairs.
   * @example const { large, otherwise } = flow.conditionalSplit({ large: (row) => row.price.gte(2000) });
   */
  conditionalSplit<
    const Cases extends SplitCases<Callback<Row, Using, boolean> | Expression>,
    Mode extends FailOrRedirect<ErrorRow<Row>, Using> = "fail",
  >(
    cases: Cases & CaseCheck<Cases>,
    options?: SplitOptions<Row, Using, Mode>,
  ): { readonly [Name in CaseName<Cases> | "otherwise"]: Flow<Row, Using> } & ErrorOutput<Mode, ErrorRow<Row>, Using>;

  /**
   * Joins flows that have the same columns into one. A column is nullable if it is in any of them.
   * @example flow.filter((row) => row.quantity > 9).unionAll(flow.filter((row) => row.quantity < 0))
   */
  unionAll<Others extends readonly unknown[]>(
    ...others: { [Index in keyof Others]: Uniting<Row, Others[Index]> }
  ): Flow<UnionRow<Row, Others[number]>, Using>;

  /**
   * Joins this flow and one other into one, where columns may have other names, or be only in one of the two.
   * @example flow.unionAll(legacy, { map: { id: "order_no" }, missing: "null" })
   */
  unionAll<
    Other,
    const Mapping extends Readonly<Record<string, ColumnName<Other>>> = Record<never, never>,
    Missing extends "error" | "null" = "error",
    Third = never,
  >(
    other: Flow<Other>,
    // TypeScript reports only the last overload that fails, so this one also explains a wrong third flow.
    options: (UnionOptions<Mapping, Missing> | Uniting<Row, Third>) &
      MapCheck<Row, Mapping> &
      UnionCheck<Row, MappedRow<Other, Mapping>, Missing>,
  ): Flow<FilledUnionRow<Row, MappedRow<Other, Mapping>, Missing>, Using>;

  /**
   * Sends every row to each of a number of outputs.
   * @example const [archive, summary] = flow.multicast(2);
   */
  multicast<Count extends number>(
    outputs: Count & (`${Count}` extends BadCount ? never : unknown),
  ): Copies<Flow<Row, Using>, Count>;

  /**
   * Sends every row to what each function returns, and on along the chain.
   * @example flow.multicast((rows) => rows.to(csv("out/all.csv"))).filter((row) => row.quantity > 9)
   */
  multicast<Branch extends Route<Row, Using>>(...branches: readonly (Branch | Route<Row, Using>)[]): Flow<Row, Using>;

  /**
   * Brings flows that have the same columns together in one order. An input that is not known to be in it is sorted.
   * @example flow.merge(other, { on: "id" })
   * @example flow.merge([second, third], { on: { column: "id", direction: "desc" } })
   */
  merge<Other = never, Others extends readonly unknown[] = []>(
    others: Uniting<Row, Other> | readonly [...{ [Index in keyof Others]: Uniting<Row, Others[Index]> }],
    options: MergeOptions<ColumnName<Row>>,
  ): Flow<UnionRow<Row, NoInfer<Other> | Others[number]>, Using>;

  /**
   * Pairs each row with each of its matches in a file or another flow. The rows keep this flow's order.
   * @example flow.join(payments, { on: { id: "order_id" }, type: "left" })
   * @example flow.join(sizes, { type: "cross" })
   */
  join<
    Right extends Source<unknown> | Flow<unknown>,
    const On extends OnOption<Row, ReferenceRow<Right>> = never,
    Type extends JoinType | "cross" = "inner",
    const Add extends AddOption<ReferenceRow<Right>> = never,
  >(
    right: Right,
    options: JoinOptions<Type, On, Add> & NoInfer<JoinCheck<Row, ReferenceRow<Right>, Type, On, Add>>,
  ): Flow<JoinedRow<Row, ReferenceRow<Right>, Type, On, Add>, Using>;

  /**
   * Like `join`, with the result in the order of the key. An input that is not known to be in it is sorted.
   * @example flow.mergeJoin(payments, { on: { id: "order_id" }, type: "full" })
   */
  mergeJoin<
    Right extends Source<unknown> | Flow<unknown>,
    const On extends OnOption<Row, ReferenceRow<Right>>,
    Type extends JoinType = "inner",
    const Add extends AddOption<ReferenceRow<Right>> = never,
  >(
    right: Right,
    options: MergeJoinOptions<Type, On, Add> & NoInfer<JoinCheck<Row, ReferenceRow<Right>, Type, On, Add>>,
  ): Flow<JoinedRow<Row, ReferenceRow<Right>, Type, On, Add>, Using>;

  /**
   * Makes the rows into one table, which any number of lookups in this data flow share.
   * @example const known = source(customers).cache({ on: "customer_id" }); flow.lookup(known, { add: "name" });
   */
  cache<Key extends ColumnName<Row>>(options: CacheOptions<Key>): Cache<Row, Key>;
}
