import type { CallSite } from "../call-site.js";
import type { Columns, Named } from "../columns/columns.js";
import type { DeclaredType } from "../columns/declared-type.js";
import type { DatabaseSpec } from "../endpoints/database-spec.js";
import type { Endpoint, EndpointSpec } from "../endpoints/endpoint.js";
import type { Sql } from "../endpoints/sql-parts.js";
import type { Aggregation } from "./aggregate.js";
import type { Expression } from "./expression.js";

/** One of a step's outputs. `port` is `"main"`, `"errors"`, `"noMatch"`, `"unselected"`, or `"case:"` and a branch's name. */
interface Output {
  readonly node: StepNode;
  readonly port: string;
}

export type RowCallback = (row: never, using: never) => unknown;

/** Options as the user gave them. Loaders don't check types, so the compiler does. */
export type GivenOptions = Readonly<Record<string, unknown>>;

/** What a lookup wants of an endpoint that it was given as its reference. */
export interface ReferenceUse {
  /** Whether a database must give its rows in a fixed order, as the first of several rows with one key counts. */
  readonly needsOrder: boolean;
  /** Whether it may be read whole, and so once for all the lookups that use it. */
  readonly isShared: boolean;
  /** The lookup's own way to fetch the rows of some keys. */
  readonly query?: Sql;
}

/** What each kind of step was called with. */
export interface StepArguments {
  source: { endpoint: Endpoint; reference?: ReferenceUse };
  derive: { name: string; type: DeclaredType; callback: RowCallback | Expression };
  filter: { callback: RowCallback | Expression };
  notNull: { columns: readonly string[] };
  select: { columns: readonly string[] };
  drop: { columns: readonly string[] };
  rename: { names: Readonly<Record<string, string>> };
  /** Its second input is the reference. */
  lookup: object;
  conditionalSplit: { cases: Named<RowCallback | Expression> };
  unionAll: object;
  aggregate: { by: string | readonly string[]; aggregations: Named<Aggregation> };
  sort: { keys: unknown };
  /** With `columns` it adds them to each row. Without an input it is a source. */
  script: { columns?: Columns; definition: unknown };
  copyColumn: { column: string; name: string };
  audit: { values: unknown };
  rowCount: object;
  rowNumber: { name: string };
  percentageSampling: { percentage: unknown };
  rowSampling: { count: unknown };
  distinct: { keys: unknown };
  pivot: { column: string; values: unknown };
  unpivot: { column: string; values: unknown };
  multicast: object;
  merge: object;
  join: object;
  mergeJoin: object;
  cache: object;
  convert: { column: string; type: DeclaredType };
  characterMap: { column: string; operations: string | readonly string[] };
  importColumn: { name: string; type: DeclaredType };
  exportColumn: { column: string };
  arquero: { callback: RowCallback; columns: Columns };
  fuzzyLookup: object;
  fuzzyGrouping: object;
  predict: { model: unknown };
  /** Its second input, if any, is the terms to exclude. */
  termExtraction: { column: string };
  termLookup: object;
  sqlCommand: { database: DatabaseSpec; statement: Sql };
  /** Its second input is the dimension. */
  slowlyChangingDimension: object;
  splitChanges: object;
  /** With `standIn`, rows are made ready for the endpoint as ever, and then go there. */
  destination: { endpoint: Endpoint; standIn?: EndpointSpec };
  viewer: object;
  /** In a dry run, takes the place of a step that has side effects and changes no row. */
  skipped: object;
  discard: object;
}

export type StepKind = keyof StepArguments;

export type NodeOf<Kind extends StepKind> = Readonly<StepArguments[Kind]> & {
  readonly kind: Kind;
  readonly inputs: readonly Link[];
  readonly options: GivenOptions;
  /** The values that `.using()` gave to this step's callbacks. */
  readonly using: Readonly<Record<string, unknown>>;
  /** Destinations that an option such as `noMatch: (rows) => rows.to(...)` hung on this step. */
  readonly attached: readonly Link[];
  readonly site: CallSite;
};

export type StepNode = { [Kind in StepKind]: NodeOf<Kind> }[StepKind];

/** An output, with the name that `.named()` gave its step. */
export interface Link extends Output {
  readonly name?: string;
}

export const DIMENSION_OUTPUTS = ["new", "unchanged", "fixed", "type1", "type2", "inferred"] as const;
export const CHANGE_OUTPUTS = ["inserts", "updates", "deletes"] as const;

export const branchPort = (name: string): string => `case:${name}`;

/** An output as users know it. */
export const branchName = (port: string): string => port.replace(/^case:/, "");
