import type { Columns, RowOf } from "../columns/columns.js";
import { misuse } from "../errors.js";
import type { ColumnName } from "../flow/row-types.js";
import { describeValue } from "../values/describe-value.js";
import { type BulkInsertOptions, bulkInsertTask } from "../workflow/bulk-insert-task.js";
import { type ExecuteOptions, executeTask } from "../workflow/execute-task.js";
import { Ref, type Setting } from "../workflow/ref.js";
import type { Task } from "../workflow/task.js";
import type { Variable } from "../workflow/variables.js";
import type { LoginOptions, SqlServerOptions, TableName, TableOptions } from "./database-options.js";
import type { DatabaseSpec, DialectName } from "./database-spec.js";
import { columnsAndOptions, type Destination, Endpoint, type Source } from "./endpoint.js";
import type { Recordset } from "./recordset.js";
import { type Placeholders, Sql } from "./sql.js";

/** A database, which nothing connects to until a flow that uses it runs. */
export class Database<Dialect extends DatabaseSpec["dialect"] = DatabaseSpec["dialect"]> {
  readonly spec: DatabaseSpec & { readonly dialect: Dialect };

  constructor(spec: Database<Dialect>["spec"]) {
    this.spec = Object.freeze(spec);
  }

  /**
   * A table or a view. With columns it can be read, looked up in or loaded; without, only loaded.
   * @example db.table("sales.orders", { id: t.int(), total: t.decimal(10, 2) })
   * @example db.table("orders", { mode: "upsert", key: "id", create: true })
   */
  table(name: TableName, options?: TableOptions): Destination;
  table<const C extends Columns>(
    name: TableName,
    columns: C,
    options: TableOptions<ColumnName<RowOf<C>>> & { readonly mode: "delete" | "changes" },
  ): Destination;
  table<const C extends Columns>(
    name: TableName,
    columns: C,
    options?: TableOptions<ColumnName<RowOf<C>>>,
  ): Endpoint<C, "source" | "destination">;
  table(name: TableName, second?: Columns | TableOptions, options?: TableOptions): Endpoint {
    return new Endpoint({ kind: "table", database: this.spec, name, ...columnsAndOptions<never>(second, options) });
  }

  /**
   * The rows of a query, or of a procedure's first result.
   * @example db.query(sql`select id, total from orders where placed >= ${since}`, { id: t.int(), total: t.float() })
   */
  query<const C extends Columns>(statement: Sql, columns: C): Source<C> {
    if (statement instanceof Sql) return new Endpoint({ kind: "query", database: this.spec, statement, columns });
    throw misuse(this.query, "query() takes SQL that is tagged with sql.", "Write db.query(sql`select ...`, columns).");
  }

  /**
   * A task that runs SQL: one statement, several, or batches between lines of `GO`. It can give its only `row`, its
   * `outputs`, or all its rows `into` a recordset. `sets` gives variables the values of its first row, by name or as `#0`.
   * @example db.execute(sql`insert into audit values (${file.name}, ${good.count})`)
   * @example db.execute(sql`select max(id) as last from orders`, { row: { last: t.int() } })
   * @example db.execute(sql`select max(id) as last from orders`, { sets: { last: lastId } })
   * @example db.execute((out) => sql`exec open_batch ${file.name}, ${out.id} output`, { outputs: { id: t.int() } })
   */
  execute<C>(statement: Sql, options?: { readonly into?: Recordset<C> }): Task;
  execute(statement: Sql, options: { readonly sets: Readonly<Record<string, Variable>> }): Task;
  execute<const C extends Columns>(statement: Sql, options: { readonly row: C }): Task<RowOf<C>>;
  execute<const C extends Columns>(
    statement: Sql | ((out: Placeholders<NoInfer<RowOf<C>>>) => Sql),
    options: { readonly outputs: C },
  ): Task<RowOf<C>>;
  execute(statement: unknown, options: ExecuteOptions = {}): Task {
    return executeTask(this.execute, this.spec, statement, options);
  }

  /**
   * A task that appends a delimited file to a table. The file's fields are the columns that the table has when the task
   * starts, by position.
   * @example db.bulkInsert("staging.orders", "in/orders.txt", { delimiter: "|", skipRows: 1 })
   */
  bulkInsert(table: Setting<string>, path: Setting<string>, options: BulkInsertOptions = {}): Task {
    return bulkInsertTask(this.bulkInsert, this.spec, table, path, options);
  }
}

/**
 * SQL Server or Azure SQL, by a URL or an ADO.NET or OLE DB connection string. It needs the `mssql` package.
 * @example sqlServer("Server=db1;Database=dw;User ID=etl", { password: env("DW_PASSWORD") })
 */
export function sqlServer(connection: Setting<string>, options: SqlServerOptions = {}): Database<"sqlServer"> {
  return databaseOf(sqlServer, "sqlServer", connection, options);
}

/**
 * PostgreSQL, by a URL. It needs the `pg` package.
 * @example postgres(env("DATABASE_URL"))
 */
export function postgres(url: Setting<string>, options: LoginOptions = {}): Database<"postgres"> {
  return databaseOf(postgres, "postgres", url, options);
}

/**
 * A SQLite file. A load with `create` makes it if it does not exist.
 * @example sqlite("out/warehouse.db")
 */
export function sqlite(path: Setting<string>): Database<"sqlite"> {
  return databaseOf(sqlite, "sqlite", path, {});
}

/**
 * Any database that has an ODBC driver, by a connection string. It needs the `odbc` package.
 * @example odbc("DSN=ledger", { user: "etl", password: env("LEDGER_PASSWORD") })
 */
export function odbc(connection: Setting<string>, options: LoginOptions = {}): Database<"odbc"> {
  return databaseOf(odbc, "odbc", connection, options);
}

function databaseOf<Dialect extends DialectName>(
  builder: (...args: never[]) => unknown,
  dialect: Dialect,
  connection: Setting<string>,
  options: SqlServerOptions,
): Database<Dialect> {
  if (!(connection instanceof Ref) && (typeof connection !== "string" || connection === "")) {
    const given = connection ? `a value of type ${typeof connection}` : describeValue(connection);
    const hint = 'To take it from the environment when the flow runs, write env("NAME").';
    throw misuse(builder, `${dialect}() takes text that says where the database is, not ${given}.`, hint);
  }
  const settings = { ...options, connection };
  return new Database({ dialect, settings: () => settings });
}
