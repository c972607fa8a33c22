import { sql } from "../../../dsl/endpoints/sql.js";
import type { DatabaseColumn } from "../../plan/database-column.js";
import type { LoadIntent, Referrer, SqlRunner, Statistics, Table } from "../dialect.js";
import { indexesOf, referrersOf } from "../standard-sql.js";
import { doubleQuoted, nameOfTable } from "../statement.js";
import { refuseOtherSpellings } from "./key-spelling.js";
import { columnOf } from "./types.js";

/** SQLite keeps no count of a table's rows. Past this many they are estimated. */
const MOST_ROWS_COUNTED = 100_000;
const LEAST_ROW_BYTES = 8;

const triggersOn = (name: readonly string[]) =>
  sql`select name, sql from sqlite_master where type = 'trigger' and tbl_name = ${name.at(-1) as string} collate nocase`;

export async function findTable(connection: SqlRunner, name: readonly string[]): Promise<Table | undefined> {
  const [table, schema = null] = name.toReversed();
  const rows = await connection.rows(sql`
    select name, type, "notnull", dflt_value, hidden, pk = 1 and upper(type) = 'INTEGER' and max(pk) over () = 1,
      exists (${triggersOn(name)}),
      exists (select 1 from sqlite_master where name = ${table} collate nocase and sql like '%autoincrement%')
    from pragma_table_xinfo(${table}${schema === null ? sql`` : sql`, ${schema}`}) as c where hidden <> 1 order by cid`);
  if (rows.length === 0) return undefined;
  const columns: DatabaseColumn[] = [];
  for (const [own, native, isNotNull, fallback, hidden, isRowId, hasTriggers, isNumbered] of rows) {
    const column = columnOf(own as string, native as string, !isNotNull && !isRowId);
    columns.push({
      ...column,
      identity: isRowId ? "by default" : undefined,
      isPlainKey: Boolean(isRowId) && !isNumbered,
      isComputed: Boolean(hidden),
      isRequired: Boolean(isNotNull) && fallback === null && !isRowId && !hidden && !hasTriggers,
      default: fallback === null ? undefined : asExpression(fallback as string),
      collation: column.type.kind === "string" ? await collationOf(connection, name, column) : undefined,
    });
  }
  return { name, columns };
}

/** In a default, and nowhere else, a name means its own text. */
function asExpression(fallback: string): string {
  const name =
    /^"(.*)"$/s.exec(fallback)?.[1].replaceAll('""', '"') ??
    /^(?!(null|true|false|current_\w+)$)[a-z_]\w*$/i.exec(fallback)?.[0];
  return name === undefined ? fallback : `'${name.replaceAll("'", "''")}'`;
}

/** No pragma says, but a union compares as its first column does. A collation of the application's own is an error. */
async function collationOf(connection: SqlRunner, table: readonly string[], { name }: DatabaseColumn) {
  const none = sql`select ${sql.identifier(name)} from ${nameOfTable(table)} where 0`;
  const counts = ["A", "a "].map(
    (other) => sql`(select count(*) from (${none} union select 'a' union select ${other}))`,
  );
  const [[byCase, bySpace]] = await connection.rows(sql`select ${counts}`).catch(() => [[]]);
  return byCase === 1n ? "nocase" : bySpace === 1n ? "rtrim" : undefined;
}

export async function referrers(connection: SqlRunner, { name }: Table): Promise<Referrer[]> {
  const table = name.at(-1) as string;
  const rows = await connection.rows(sql`
    select null, own.name, own.name = ${table} collate nocase, on_delete in ('CASCADE', 'SET NULL', 'SET DEFAULT')
    from sqlite_master as own, pragma_foreign_key_list(own.name) as key
    where own.type = 'table' and key."table" = ${table} collate nocase`);
  return referrersOf(rows);
}

export async function statistics(connection: SqlRunner, { name, columns }: Table): Promise<Statistics> {
  const keys = await connection.rows(sql`
    select list.name, origin = 'pk', "unique", key.name
    from pragma_index_list(${name.at(-1) as string}) as list, pragma_index_info(list.name) as key
    where not partial order by list.seq, seqno`);
  const rowId = columns.filter(({ identity }) => identity).map((column) => ["rowid", true, true, column.name]);
  return { rows: await estimateRows(connection, name), indexes: indexesOf([...keys, ...rowId]) };
}

async function estimateRows(connection: SqlRunner, name: readonly string[]): Promise<number> {
  const table = nameOfTable(name);
  const [[counted]] = await connection.rows(
    sql`select count(*) from (select 1 from ${table} limit ${MOST_ROWS_COUNTED})`,
  );
  if (Number(counted) < MOST_ROWS_COUNTED) return Number(counted);
  const [[bytes]] = await connection.rows(sql`select page_count * page_size from pragma_page_count, pragma_page_size`);
  // A view has no rowid, and nor has a table that was made without.
  const [[span]] = await connection
    .rows(sql`select (select max(rowid) from ${table}) - (select min(rowid) from ${table}) + 1`)
    .catch(() => [[null]]);
  return Math.max(MOST_ROWS_COUNTED, Math.min(Number(span ?? Infinity), Math.floor(Number(bytes) / LEAST_ROW_BYTES)));
}

/** SQLite cannot turn a trigger off, but no other connection sees it dropped and made again within the transaction. */
export async function beforeLoad(connection: SqlRunner, { name }: Table, intent: LoadIntent) {
  const { checkConstraints, fireTriggers, keys } = intent;
  for (const key of keys) await refuseOtherSpellings(connection, name, key);
  const triggers = fireTriggers ? [] : await connection.rows(triggersOn(name));
  for (const [trigger] of triggers) await connection.run(sql`drop trigger ${sql.identifier(trigger as string)}`);
  if (!checkConstraints) await connection.run(sql`pragma ignore_check_constraints = on`);
  async function restore(): Promise<void> {
    if (!checkConstraints) await connection.run(sql`pragma ignore_check_constraints = off`);
    for (const [, definition] of triggers) await connection.run(sql.raw(definition as string));
  }
  try {
    await vetRules(connection, name, intent);
  } catch (error) {
    await restore();
    throw error;
  }
  return restore;
}

/** A load sets off the triggers, checks and generated columns that these statements would. They are never run. */
async function vetRules(connection: SqlRunner, name: readonly string[], { mode, filled }: LoadIntent): Promise<void> {
  const rules = await connection.rows(sql`
    select 1 from sqlite_master where tbl_name = ${name.at(-1) as string} collate nocase
      and (type = 'trigger' or sql like '%check%' or sql like '%as%(%' or sql like '%where%')`);
  if (rules.length === 0) return;
  const [table, names] = [nameOfTable(name), filled.map((column) => doubleQuoted(column.name))];
  const list = (each: (name: string) => string) => sql.raw(names.map(each).join());
  if (mode !== "append" && mode !== "upsert") await connection.vetted(sql`delete from ${table}`);
  if (names.length === 0) return;
  await connection.vetted(sql`insert into ${table} (${list(String)}) values (${list(() => "null")})`);
  if (mode === "upsert" || mode === "changes")
    await connection.vetted(sql`update ${table} set ${list((name) => `${name} = null`)}`);
}
