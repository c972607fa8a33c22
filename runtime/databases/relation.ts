import { type Sql, sql } from "../../dsl/endpoints/sql.js";
import type { DatabaseColumn } from "../plan/database-column.js";
import type { Connection } from "./connection.js";
import type { Table } from "./dialect.js";
import type { Language } from "./language.js";
import { nameOfTable } from "./statement.js";
import { asSubquery } from "./statement-shape.js";
import { missingTable, showTable } from "./table-name.js";

export type Origin = ({ readonly table: readonly string[] } | { readonly statement: Sql }) & {
  readonly language: Language;
};

/** What is known of a table or a statement before it is read. */
export interface Relation {
  /** For messages. */
  readonly title: string;
  /** Undefined if only running it would tell. */
  readonly columns: readonly DatabaseColumn[] | undefined;
  /** What to select from. Undefined for a statement that must run as it is, once. */
  readonly from: Sql | undefined;
  readonly table?: Table;
  /** As the database takes it. */
  readonly statement?: Sql;
}

/** Reads no row, and runs no procedure. */
export async function describeRelation(connection: Connection, origin: Origin): Promise<Relation> {
  const { dialect } = connection;
  const { language } = origin;
  if ("table" in origin) {
    const table = await dialect.findTable(connection, await language.nameOf(connection, origin.table));
    if (table === undefined) throw missingTable(origin.table);
    // It may be a view. Only a table has computed columns, and its others can always be read.
    if (!table.columns.some(({ isComputed }) => isComputed))
      await connection.vetted(sql`select * from ${nameOfTable(table.name)}`);
    return {
      title: `The table ${showTable(table.name)}`,
      columns: table.columns,
      from: nameOfTable(table.name),
      table,
    };
  }
  const translated = await language.translate(connection, origin.statement);
  const statement = await connection.vetted(language.typed(translated, dialect));
  return { ...(await describeStatement(connection, statement)), statement };
}

async function describeStatement(connection: Connection, statement: Sql): Promise<Relation> {
  const title = "The query's result";
  const from = asSubquery(statement, connection.dialect);
  const described = await connection.describe(statement);
  if (from === undefined || (described !== undefined && !haveOwnNames(described)))
    return { title, columns: described, from: undefined };
  // Where the statement cannot be nested after all, running it as it is will say what is wrong with it, if anything.
  const nested = await connection.columnsOf(sql`select * from ${from} where 1 = 0`).catch(() => undefined);
  return nested ? { title, columns: nested, from } : { title, columns: described, from: undefined };
}

export async function primaryKeyOf(
  connection: Connection,
  { table }: Relation,
): Promise<readonly string[] | undefined> {
  const statistics = table && (await connection.dialect.statistics(connection, table));
  return statistics?.indexes.find(({ isPrimary }) => isPrimary)?.columns;
}

function haveOwnNames(columns: readonly DatabaseColumn[]): boolean {
  const names = new Set(columns.map(({ name }) => name.toLowerCase()));
  return names.size === columns.length && !names.has("");
}
