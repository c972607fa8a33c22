// The temporary tables that loads go by way of.
import { type Sql, sql } from "../../dsl/endpoints/sql.js";
import { DELETE_FLAG } from "../plan/database-column.js";
import { type Connection, RowRefused } from "./connection.js";
import type { Batches, BulkColumn, BulkRows, Staging } from "./dialect.js";
import type { LoadPlan, LoadSettings } from "./load-plan.js";

/** Makes a table that goes with the transaction. */
export async function createTemporary(connection: Connection, name: string, definitions: readonly Sql[]): Promise<Sql> {
  const staging = connection.dialect.staging as Staging;
  const table = sql.identifier(staging.nameOf(`rowfuse_${name}`));
  await connection.run(staging.create(table, definitions));
  connection.stagingTables.push(table);
  return table;
}

/** The name in a stage of the column that is sent at an index. */
export const stagedName = (index: number): Sql => sql.identifier(`c${index + 1}`);

/** A load's rows as they were sent, with `deletes` if they have operations, and numbered as `n`. */
export class Stage {
  readonly table: Sql;
  readonly #connection: Connection;
  readonly #plan: LoadPlan;
  readonly #columns: readonly BulkColumn[];

  private constructor(connection: Connection, plan: LoadPlan, table: Sql, columns: readonly BulkColumn[]) {
    this.table = table;
    this.#connection = connection;
    this.#plan = plan;
    this.#columns = columns;
  }

  /** @param number Tells it from the others in the transaction. */
  static async create(connection: Connection, plan: LoadPlan, settings: LoadSettings, number: number): Promise<Stage> {
    const { dialect } = connection;
    const columns: BulkColumn[] = plan.sent.map(({ column, type }, index) => ({
      column: { ...column, name: `c${index + 1}`, type: { ...column.type, nullable: true } },
      type,
    }));
    if (settings.hasOperations)
      columns.push({ column: dialect.columnOf("deletes", "smallint", true), type: DELETE_FLAG });
    const ordinal = sql`n ${sql.raw((dialect.staging as Staging).ordinalType)}`;
    const table = await createTemporary(connection, `stage_${number}`, [...definitionsOf(columns), ordinal]);
    return new Stage(connection, plan, table, columns);
  }

  /** Of all its columns but `n`. */
  get definitions(): Sql[] {
    return definitionsOf(this.#columns);
  }

  /** Numbers the rows from 1, or on from the last where the dialect does that itself. */
  fill(rows: Batches): Promise<void> {
    return this.#connection.dialect.takesCsv ? this.#bulk(this.#columns, rows) : this.fillNumbered(numbered(rows));
  }

  /** Each row ends with its number. */
  fillNumbered(rows: Batches): Promise<void> {
    const column = this.#connection.dialect.columnOf("n", "bigint", true);
    return this.#bulk([...this.#columns, { column, type: column.type }], rows);
  }

  #bulk(columns: readonly BulkColumn[], rows: Batches): Promise<void> {
    return this.#connection.bulk(this.table, { columns }, rows).catch((error) => {
      // The flow knows nothing of the staging table's names.
      const own = this.#plan.sent[columns.findIndex(({ column }) => column.name === error.column)]?.column.name;
      throw own === undefined ? error : new RowRefused({ ...error, column: own });
    });
  }
}

function definitionsOf(columns: readonly BulkColumn[]): Sql[] {
  return columns.map(({ column: { name, collation, stagedAs, native } }) => {
    const collate = sql.raw(collation ? ` collate ${collation}` : "");
    return sql`${sql.identifier(name)} ${sql.raw(stagedAs ?? native)}${collate} null`;
  });
}

async function* numbered(batches: Batches): AsyncGenerator<BulkRows> {
  let number = 0;
  for await (const rows of batches) yield rows instanceof Uint8Array ? rows : rows.map((row) => [...row, ++number]);
}
