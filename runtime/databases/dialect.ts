// What a kind of database must do. Sources, loads, lookups and commands are written once, on top of this.
import type { ColumnType, ValueType } from "../../dsl/columns/column-type.js";
import type { LoadMode } from "../../dsl/endpoints/database-options.js";
import type { Sql } from "../../dsl/endpoints/sql.js";
import type { ScalarRows } from "../plan/connectors.js";
import type { DatabaseColumn } from "../plan/database-column.js";
import type { Scalar } from "../values/codec.js";
import type { Problem } from "../values/problem.js";

/** A value as a driver reads it. Decimals, dates and times are their text. */
export type Cell = string | number | bigint | boolean | Uint8Array | Problem | null;

export interface Parameter {
  readonly type: ValueType;
  readonly value: Scalar | null;
  /** The column that it is compared with or stored in, if that is known. */
  readonly column?: DatabaseColumn;
  /** Set if the statement gives it its value: the name to report that under. */
  readonly output?: string;
}

export interface Statement {
  readonly text: string;
  readonly parameters: readonly Parameter[];
}

/** Takes a statement's first result. */
export interface RowSink {
  /** Set for a part of a script, whose temporary tables and transaction must outlast it. */
  readonly isOfScript?: boolean;
  columns(columns: readonly DatabaseColumn[]): void;
  /** A promise asks the driver to stop reading until it settles. A few rows may come all the same. */
  row(cells: readonly Cell[]): Promise<void> | undefined;
}

/** The values of a statement's output parameters, where it can have any. */
export type Outputs = ReadonlyMap<string, Cell> | undefined;

/** Rows to load: scalars, or lines of CSV if the dialect takes them. They are valid until the next are asked for. */
export type BulkRows = ScalarRows | Uint8Array;

export type Batches = AsyncIterable<BulkRows> | Iterable<BulkRows>;

export interface BulkColumn {
  readonly column: DatabaseColumn;
  /** The type of the scalars that are sent to it. */
  readonly type: ColumnType;
}

export interface LoadFlags {
  readonly keepNulls: boolean;
  readonly checkConstraints: boolean;
  readonly fireTriggers: boolean;
  readonly tableLock: boolean;
}

export interface BulkTarget {
  /** Quoted. */
  readonly table: string;
  readonly columns: readonly BulkColumn[];
  readonly flags?: LoadFlags;
}

/** One connection. It does one thing at a time, and throws its driver's own errors. */
export interface Session {
  readonly isOpen: boolean;
  run(statement: Statement, sink?: RowSink): Promise<Outputs>;
  /** Refuses a user's statement that would give a wrong answer here, or gives the parameters that make it right. */
  vet?(statement: Statement): Promise<readonly Parameter[]>;
  /** The columns of a statement's result, if they can be known without running it. */
  describe(statement: Statement): Promise<readonly DatabaseColumn[] | undefined>;
  bulk(target: BulkTarget, rows: Batches): Promise<void>;
  /** For a driver that has calls for the catalogue, in place of queries. */
  keys?(kind: "primary" | "referring", table: readonly string[]): Promise<(readonly Cell[])[]>;
  begin(): Promise<unknown>;
  commit(): Promise<unknown>;
  /** Stops whatever it is doing, and rolls back. */
  close(): Promise<void>;
}

/** The way to one database. */
export interface Driver {
  readonly dialect: Dialect;
  /** Equal for two drivers whose connections can stand in for each other. */
  readonly identity: string;
  /** Its host and its name. Two drivers that share either may reach the same tables. */
  readonly place: readonly string[];
  /** Its user and settings, which decide what a name without a schema means. Set if `place` lacks them. */
  readonly role?: string;
  /** What no message may hold. */
  readonly secrets: readonly string[];
  /** Set if all its connections are one session, which outlasts the task. */
  readonly isRetained?: boolean;
  /** @param mayCreate Whether a database that does not exist should be made, where that can be done. */
  connect(mayCreate: boolean): Promise<Session>;
  close?(): Promise<void>;
}

export interface Fault {
  readonly reason: string;
  /** Whether a row's values caused it, so that other rows can still succeed. */
  readonly isRowFault?: boolean;
  readonly column?: string;
}

export interface Statistics {
  readonly rows?: number;
  readonly indexes: readonly Index[];
}

export interface Index {
  readonly columns: readonly string[];
  readonly isUnique: boolean;
  readonly isPrimary: boolean;
}

export interface Table {
  /** The parts of its name. */
  readonly name: readonly string[];
  readonly columns: readonly DatabaseColumn[];
}

/** A table that has a foreign key to another. */
export interface Referrer {
  readonly name: readonly string[];
  /** Whether the two are one table. */
  readonly isSelf: boolean;
  /** Whether deleting the other's rows deletes or changes its own. */
  readonly cascades: boolean;
}

/** How rows get from a temporary table into a real one. The target is `t` and the staging table `s`. */
export interface Staging {
  nameOf(name: string): string;
  create(stage: Sql, columns: readonly Sql[]): Sql;
  /** A staged value, or else the default, in the type of the column and not of the default. */
  orDefault(value: Sql, fallback: Sql, native: Sql): Sql;
  /** The type of the column that numbers its rows. */
  readonly ordinalType: string;
  /** Run once it is filled, for the columns that are joined on. */
  analyze?(stage: Sql, columns: readonly Sql[]): Sql;
  /** The type of a primary key that the database numbers. */
  readonly numberedKey: string;
  /** True if two of a column's values differ at all, whatever its collation. Null is a value. */
  differ(one: Sql, other: Sql, column: DatabaseColumn): Sql;
  /** For a planner that has no hash join, and without statistics takes any index for a good one. */
  readonly planning?: {
    /** A query as a table that is worked out once, and can be given an index. */
    once(query: Sql): Sql;
    unindexed(condition: Sql): Sql;
  };
  /** Readies a table to be compared with a stage, and keeps other writers from it until the transaction ends. */
  beforeComparing?(table: Sql): readonly Sql[];
  update(table: Sql, assignments: readonly Sql[], stage: Sql, match: Sql): Sql;
  delete(table: Sql, keys: readonly Sql[], stage: Sql, stagedKeys: readonly Sql[], match: Sql): Sql;
  insert(table: Sql, columns: readonly Sql[], rows: Sql): Sql;
  /** Lets inserts set an identity column, or no longer. */
  allowIdentity?(table: Sql, isOn: boolean): Sql;
}

/** What a dialect may ask of a connection. */
export interface SqlRunner {
  /** Throws if this database would give a user's statement a wrong answer. */
  vetted(statement: Sql): Promise<Sql>;
  readonly dialect: Dialect;
  run(statement: Sql): Promise<unknown>;
  rows(statement: Sql): Promise<(readonly Cell[])[]>;
  columnsOf(emptyQuery: Sql): Promise<readonly DatabaseColumn[]>;
  keys(kind: "primary" | "referring", table: readonly string[]): Promise<(readonly Cell[])[]>;
}

export interface Savepoint {
  set(connection: SqlRunner): Promise<unknown>;
  rollBack(connection: SqlRunner): Promise<unknown>;
  release?(connection: SqlRunner): Promise<unknown>;
}

export interface Dialect {
  readonly name: string;
  quote(name: string): string;
  /** The text for the parameter with this number, from 1. */
  placeholder(number: number): string;
  readonly hasOutputParameters?: boolean;
  /** Begins a transaction in which not even a function can write. Unset where a query cannot anyway, or that is not known. */
  readonly beginReadOnly?: Sql;
  /** Readers and writers never wait for each other, and a reader sees one moment's rows. */
  readonly hasSnapshots?: boolean;
  /** A query can be put inside another even if it has `with` or `order by`, and keeps its order. */
  readonly nestsAnyQuery?: boolean;
  /** It takes statements one at a time, so a script is cut at its semicolons. */
  readonly takesOneStatement?: boolean;
  /** Only one connection at a time can write to it. */
  readonly hasOneWriter?: boolean;
  /** Its bulk load takes lines of CSV. */
  readonly takesCsv?: boolean;
  /** Its bulk load obeys `LoadFlags`, which nothing else there can, and may not be tried again after it fails. */
  readonly hasBulkFlags?: boolean;

  /** The type to create for a column. */
  nativeOf(type: ValueType, isKey: boolean): string;
  columnOf(name: string, native: string, nullable: boolean): DatabaseColumn;
  /** How to select a column that the driver would not read exactly as it is. */
  selectExactly?(name: Sql, column: DatabaseColumn): Sql | undefined;
  /** Where a column's values of some type would not compare in that type's order: what does, though it may tie more. */
  inOrder?(value: Sql, type: ValueType): Sql | undefined;
  findTable(connection: SqlRunner, name: readonly string[]): Promise<Table | undefined>;
  statistics(connection: SqlRunner, table: Table): Promise<Statistics>;
  referrers(connection: SqlRunner, table: Table): Promise<Referrer[]>;

  /** Without it, rows are upserted and deleted one by one. */
  readonly staging?: Staging;
  readonly savepoint: Savepoint;
  /** Which of the checks can be turned off for a load. */
  readonly canSkip: readonly ("checkConstraints" | "fireTriggers")[];
  /** Readies a table for a load, within its transaction. What it returns is called after the load. */
  beforeLoad?(connection: SqlRunner, table: Table, load: LoadIntent): Promise<() => Promise<void>>;
  /** Called once all loads have succeeded, for what a rollback would not undo. */
  beforeCommit?(connection: SqlRunner, table: Table, filled: readonly DatabaseColumn[]): Promise<void>;
  /** Has the constraints that wait for the commit checked now and from now on, or wait again. */
  defer?(isDeferred: boolean): Sql;
  /** Its commit can fail for more than a lost connection, so it goes before others'. */
  readonly commitsFirst?: boolean;
  /** Where a query can change rows: one that gives a row if its transaction has. */
  readonly ifWritten?: Sql;
  /** Limits how long the transaction waits for a lock. */
  readonly lockTimeout?: Sql;
  faultOf(error: Error): Fault;
}

export interface LoadIntent extends LoadFlags {
  readonly mode: LoadMode;
  /** The columns that get values. */
  readonly filled: readonly DatabaseColumn[];
  /** The columns that rows are matched by. */
  readonly keys: readonly DatabaseColumn[];
}
