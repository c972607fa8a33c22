import { type Sql, sql } from "../../../dsl/endpoints/sql.js";
import type { DatabaseColumn } from "../../plan/database-column.js";
import type { Referrer, SqlRunner, Statistics, Table } from "../dialect.js";
import { indexesOf, referrersOf } from "../standard-sql.js";
import { nameOfTable } from "../statement.js";
import { bracketed } from "../table-name.js";
import { MOST_BYTES } from "./types.js";

const idOf = (name: readonly string[]): Sql => sql`object_id(${name.map(bracketed).join(".")})`;

/** A name of three parts starts with a database, which has a catalogue of its own. */
const catalogOf = (name: readonly string[]): Sql =>
  name.length === 3 ? sql`${sql.identifier(name[0])}.sys` : sql`sys`;

export async function findTable(connection: SqlRunner, name: readonly string[]): Promise<Table | undefined> {
  const sys = catalogOf(name);
  const [[id]] = await connection.rows(sql`select ${idOf(name)}`);
  // A name of four parts is on a linked server, which has no id here.
  if (id === null && name.length < 4) return undefined;
  const found = await connection.columnsOf(sql`select * from ${nameOfTable(name)} where 1 = 0`);
  const rows = await connection.rows(sql`
    select c.name, c.is_nullable, c.is_identity, c.is_computed, columnproperty(c.object_id, c.name, 'GeneratedAlwaysType'),
      c.collation_name, c.default_object_id, d.definition, objectproperty(c.object_id, 'IsTable')
    from ${sys}.columns as c left join ${sys}.default_constraints as d on d.object_id = c.default_object_id
    where c.object_id = ${idOf(name)} order by c.column_id`);
  const columns = found.map((column, index): DatabaseColumn => {
    // A synonym has no rows here.
    const row = rows.find(([own]) => own === column.name) ?? (rows.length === found.length ? rows[index] : undefined);
    if (row === undefined) return { ...column, ...stagingOf(column), default: null };
    const [, isNullable, isIdentity, isDerived, period, collation, defaultId, definition, isTable] = row;
    const isComputed = Boolean(column.isComputed || isDerived || Number(period) > 0);
    return {
      ...column,
      ...stagingOf(column),
      type: { ...column.type, nullable: Boolean(isNullable) },
      identity: isIdentity ? "always" : undefined,
      isComputed,
      isRequired: Boolean(isTable) && !(isNullable || isIdentity || isComputed || defaultId),
      default: defaultId || definition ? (definition as string | null) : undefined,
      collation: /^\w+$/.exec(String(collation ?? ""))?.[0],
    };
  });
  return { name, columns };
}

/**
 * Long text and all CLR values travel as `(max)` types. A bulk load refuses those for a column that is not one, and a
 * temporary table cannot have a CLR type of another database.
 */
function stagingOf({ native, type, limits }: DatabaseColumn): Pick<DatabaseColumn, "stagedAs" | "refusesBulk"> {
  if (type.kind === "bytes" && limits === undefined)
    return { stagedAs: "varbinary(max)", refusesBulk: native === "image" };
  const isLong = type.kind === "string" && (native.endsWith("text") || 2 * (type.maxLength ?? 0) > MOST_BYTES);
  return isLong ? { stagedAs: "nvarchar(max)", refusesBulk: true } : {};
}

export async function referrers(connection: SqlRunner, { name }: Table): Promise<Referrer[]> {
  const sys = catalogOf(name);
  const rows = await connection.rows(sql`
    select s.name, t.name, case when k.parent_object_id = k.referenced_object_id then 1 else 0 end, k.delete_referential_action
    from ${sys}.foreign_keys as k
    join ${sys}.tables as t on t.object_id = k.parent_object_id
    join ${sys}.schemas as s on s.schema_id = t.schema_id
    where k.referenced_object_id = ${idOf(name)}`);
  return referrersOf(rows).map((referrer) => ({ ...referrer, name: [...name.slice(0, -2), ...referrer.name] }));
}

export async function statistics(connection: SqlRunner, { name }: Table): Promise<Statistics> {
  const sys = catalogOf(name);
  const [[rows]] = await connection.rows(sql`
    select sum(p.rows) from ${sys}.partitions as p where p.object_id = ${idOf(name)} and p.index_id < 2`);
  const keys = await connection.rows(sql`
    select i.index_id, i.is_primary_key, i.is_unique, c.name
    from ${sys}.indexes as i
    join ${sys}.index_columns as k on k.object_id = i.object_id and k.index_id = i.index_id
    join ${sys}.columns as c on c.object_id = k.object_id and c.column_id = k.column_id
    where i.object_id = ${idOf(name)} and k.key_ordinal > 0 and i.has_filter = 0 and i.is_disabled = 0
    order by i.index_id, k.key_ordinal`);
  return { rows: rows === null || Number(rows) < 0 ? undefined : Number(rows), indexes: indexesOf(keys) };
}
