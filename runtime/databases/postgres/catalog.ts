import { type Sql, sql } from "../../../dsl/endpoints/sql.js";
import { RunError } from "../../../dsl/errors.js";
import type { DatabaseColumn } from "../../plan/database-column.js";
import type { LoadIntent, Referrer, SqlRunner, Statistics, Table } from "../dialect.js";
import { indexesOf, referrersOf } from "../standard-sql.js";
import { doubleQuoted, nameOfTable } from "../statement.js";
import { columnOf } from "./types.js";

const quoted = (name: readonly string[]) => name.map(doubleQuoted).join(".");
export const oidOf = (name: readonly string[]): Sql => sql`to_regclass(${quoted(name)})`;

export async function findTable(connection: SqlRunner, name: readonly string[]): Promise<Table | undefined> {
  // A domain is read as the type that it is over, however many domains lie between.
  const rows = await connection.rows(sql`
    with recursive typed (attnum, type, modifier, is_domain) as (
      select attnum, atttypid, atttypmod, true from pg_attribute where attrelid = ${oidOf(name)}
      union all
      select attnum, coalesce(nullif(typbasetype, 0), oid), greatest(modifier, typtypmod), typbasetype <> 0
      from typed join pg_type on oid = type where is_domain)
    select attname, format_type(type, modifier), attnotnull, attidentity, attgenerated <> '',
      coalesce(pg_get_expr(adbin, adrelid), (select pg_get_expr(typdefaultbin, 0) from pg_type where oid = atttypid),
        case when attidentity <> '' then format('nextval(%L)', pg_get_serial_sequence(attrelid::regclass::text, attname)) end),
      nullif(attcollation, 0)::regcollation, relkind not in ('r', 'p', 'f') or relrowsecurity or relhasrules,
      type <> atttypid or exists (select from pg_trigger where tgrelid = attrelid and not tgisinternal)
    from pg_attribute a
    join typed on typed.attnum = a.attnum and not is_domain
    join pg_class c on c.oid = attrelid
    left join pg_attrdef on adrelid = attrelid and adnum = a.attnum
    where attrelid = ${oidOf(name)} and a.attnum > 0 and not attisdropped
    order by a.attnum`);
  if (rows.length === 0) return undefined;
  const columns = rows.map(
    ([
      column,
      native,
      isNotNull,
      identity,
      isComputed,
      fallback,
      collation,
      refusesBulk,
      mayBeFilled,
    ]): DatabaseColumn => {
      const isSerial = String(fallback).startsWith("nextval(");
      return {
        ...columnOf(column as string, native as string, !isNotNull),
        identity: identity === "a" ? "always" : isSerial ? "by default" : undefined,
        isComputed: isComputed as boolean,
        refusesBulk: refusesBulk as boolean,
        isRequired: isNotNull === true && fallback === null && !mayBeFilled,
        default: (fallback as string | null) ?? undefined,
        collation: (collation as string | null) ?? undefined,
      };
    },
  );
  return { name, columns };
}

export async function statistics(connection: SqlRunner, { name }: Table): Promise<Statistics> {
  // The planner's estimate also covers views, partitions, and tables that were never analysed.
  const [[plan]] = await connection.rows(sql`explain (format json) select from ${nameOfTable(name)}`);
  const keys = await connection.rows(sql`
    select indexrelid, indisprimary, indisunique, attname
    from pg_index
    cross join unnest(indkey[0:indnkeyatts - 1]) with ordinality as key (number, place)
    left join pg_attribute on attrelid = indrelid and attnum = number
    where indrelid = ${oidOf(name)} and indisvalid and indpred is null
    order by indexrelid, place`);
  return { rows: JSON.parse(plan as string)[0].Plan["Plan Rows"], indexes: indexesOf(keys) };
}

export async function referrers(connection: SqlRunner, { name }: Table): Promise<Referrer[]> {
  const rows = await connection.rows(sql`
    select nspname, relname, conrelid = confrelid, confdeltype in ('c', 'n', 'd')
    from pg_constraint join pg_class c on c.oid = conrelid join pg_namespace n on n.oid = relnamespace
    where confrelid = ${oidOf(name)} and conparentid = 0`);
  return referrersOf(rows);
}

export async function beforeLoad(connection: SqlRunner, { name }: Table, { filled, fireTriggers }: LoadIntent) {
  if (filled.some(({ native }) => native === "money")) await readMoneyPlainly(connection);
  const triggers = fireTriggers
    ? []
    : await connection.rows(sql`
        select tgrelid::regclass, tgname, tgenabled from pg_trigger
        where (tgrelid = ${oidOf(name)} or tgrelid in (select relid from pg_partition_tree(${oidOf(name)})))
          and not tgisinternal and tgenabled in ('O', 'A')`);
  async function switchAll(isOn: boolean): Promise<void> {
    for (const [table, trigger, state] of triggers as string[][]) {
      const action = !isOn ? sql`disable` : state === "A" ? sql`enable always` : sql`enable`;
      await connection.run(sql`alter table only ${sql.raw(table)} ${action} trigger ${sql.identifier(trigger)}`);
    }
  }
  await switchAll(false);
  return () => switchAll(true);
}

export async function beforeCommit(connection: SqlRunner, { name }: Table, filled: readonly DatabaseColumn[]) {
  for (const column of filled) if (column.identity !== undefined) await moveSequencePast(connection, name, column.name);
}

/** In some locales the point in "1.13" separates thousands. */
async function readMoneyPlainly(connection: SqlRunner): Promise<void> {
  const [[scale]] = await connection.rows(sql`select scale(0::money::numeric)`);
  if (scale !== 2) {
    const reason = `The server's money type has ${scale} fraction digits, and rowfuse loads only one that has 2.`;
    throw new RunError({ code: "type_mismatch", reason, hint: "Load a numeric column." });
  }
  await connection.run(sql`set local lc_monetary to 'C'`);
}

/** Otherwise the next row that the database numbers itself would collide with a loaded one. */
function moveSequencePast(connection: SqlRunner, name: readonly string[], column: string): Promise<unknown> {
  return connection.run(sql`
    select setval(seqrelid, (select max(${sql.identifier(column)})::bigint from ${nameOfTable(name)}))
    from pg_sequence
    where seqrelid = pg_get_serial_sequence(${quoted(name)}, ${column})::regclass and seqincrement > 0
      and case when has_sequence_privilege(seqrelid, 'update') and has_sequence_privilege(seqrelid, 'select, usage')
        then coalesce(pg_sequence_last_value(seqrelid), seqstart - 1)
          < (select max(${sql.identifier(column)})::bigint from ${nameOfTable(name)}) end`);
}
