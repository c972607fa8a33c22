import type { Columns } from "../columns/columns.js";
import { DeclaredType } from "../columns/declared-type.js";
import type { Setting } from "../workflow/ref.js";
import type { ArqueroSpec } from "./arquero-spec.js";
import type { QuerySpec, TableSpec } from "./database-spec.js";
import type { ExcelSpec } from "./excel-spec.js";
import type { CsvSpec, FixedWidthSpec } from "./flat-file-spec.js";
import type { ChangesSpec, WatermarkSpec } from "./incremental-spec.js";
import type { JsonLinesSpec } from "./json-lines-spec.js";
import type { ParquetSpec } from "./parquet-spec.js";
import type { RawSpec } from "./raw-spec.js";
import type { RecordsetSpec } from "./recordset-spec.js";
import type { XmlSpec } from "./xml-spec.js";

export type RowIterable<Row = unknown> = Iterable<Row> | AsyncIterable<Row>;

export interface RowsSpec {
  readonly kind: "rows";
  readonly rows: RowIterable | (() => RowIterable);
  /** Set for a generator or a stream, which would give no rows a second time. */
  readonly once?: { wasRead: boolean };
  readonly columns: Columns;
}

/** Rows in place of a source that has several outputs. */
export interface RowTablesSpec {
  readonly kind: "rowTables";
  readonly tables: readonly (readonly [name: string, table: RowsSpec])[];
}

/** Where `collect` or a swapped destination puts a flow's rows. */
interface ArraySpec {
  readonly kind: "array";
  readonly rows: unknown[];
}

/** A destination of a dry run. */
export interface UnwrittenSpec {
  readonly kind: "unwritten";
  /** What it stands in for, if that is an endpoint. */
  readonly real?: EndpointSpec;
  /** Is given the rows as bytes that tuning does not change. */
  digest?(bytes: Uint8Array | string): void;
}

export interface CacheSpec {
  readonly kind: "cache";
  /** Without a file, the rows are kept in `memory`, as the bytes that a file would have. */
  readonly path: Setting<string> | undefined;
  readonly memory: { pieces?: readonly Uint8Array[]; isReserved?: boolean };
  readonly columns: Columns;
}

export type EndpointSpec =
  | CacheSpec
  | CsvSpec
  | FixedWidthSpec
  | JsonLinesSpec
  | RowsSpec
  | RowTablesSpec
  | ArraySpec
  | UnwrittenSpec
  | TableSpec
  | QuerySpec
  | WatermarkSpec
  | ChangesSpec
  | ExcelSpec
  | XmlSpec
  | RawSpec
  | ParquetSpec
  | RecordsetSpec
  | ArqueroSpec;

/** Tells a builder's optional columns from its options. A type that was not called counts as a column too. */
export function columnsAndOptions<Options>(
  second: object | undefined,
  options: object | undefined,
): { columns?: Columns; options: Options } {
  const isType = (value: unknown) => value instanceof DeclaredType || typeof value === "function";
  const hasColumns = options !== undefined || Array.isArray(second) || Object.values(second ?? {}).some(isType);
  return hasColumns
    ? { columns: second as Columns, options: (options ?? {}) as Options }
    : { options: (second ?? {}) as Options };
}

/** Somewhere rows are read from or written to. `C` is its column declarations, if it has any. */
export class Endpoint<C = unknown, Role extends "source" | "destination" = never> {
  /** Exists for the type checker only. */
  declare readonly "~types": { columns: C; role: (role: Role) => void };
  readonly spec: EndpointSpec;

  constructor(spec: EndpointSpec) {
    this.spec = Object.freeze(spec);
  }
}

/** An endpoint that can be read. */
export type Source<C> = Endpoint<C, "source">;

/** An endpoint that can be written. Without columns of its own it takes the flow's. */
export type Destination<C = undefined> = Endpoint<C, "destination">;
