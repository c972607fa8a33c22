import type { Columns } from "../columns/columns.js";
import type { Setting } from "../workflow/ref.js";
import type { ManagedSettings, SqlServerOptions, TableName, TableOptions } from "./database-options.js";
import type { DimensionLoadOptions } from "./dimension-options.js";
import type { Sql } from "./sql-parts.js";

export type DialectName = "sqlServer" | "postgres" | "sqlite" | "odbc";

export type DatabaseSpec = FixedSpec | ManagedSpec;

/** A `connection()`, whose dialect is known only when it runs. */
interface ManagedSpec {
  readonly dialect: "connection";
  settings(): ManagedSettings;
}

interface FixedSpec {
  readonly dialect: DialectName;
  /** A function, so that printing a flow cannot print a password. */
  settings(): SqlServerOptions & { readonly connection: Setting<string> };
}

export interface TableSpec {
  readonly kind: "table";
  readonly database: DatabaseSpec;
  readonly name: TableName;
  readonly columns?: Columns;
  readonly options: TableOptions;
  readonly dimension?: DimensionLoadOptions;
}

export interface QuerySpec {
  readonly kind: "query";
  readonly database: DatabaseSpec;
  readonly statement: Sql;
  readonly columns: Columns;
}
