// Loads rows in bulk into a temporary table, and applies them with a few plain statements.

import { isByKey } from "../../dsl/endpoints/database-options.js";
import { type Sql, sql } from "../../dsl/endpoints/sql.js";
import { attempt } from "./attempt.js";
import type { Connection } from "./connection.js";
import type { Batches, Staging } from "./dialect.js";
import type { LoadPlan, LoadSettings } from "./load-plan.js";
import { Stage, stagedName } from "./stage.js";
import { joined, nameOfTable } from "./statement.js";

/** Puts some rows into the table. If it throws, the caller rolls back. */
export type Loader = (rows: Batches) => Promise<void>;

interface Statements {
  readonly first?: readonly Sql[];
  /** For a load of changes. */
  readonly deleting?: Sql;
  readonly rest: readonly Sql[];
}

/**
 * @param number Tells its staging table from the others in the transaction.
 * @param postpone Takes work for when all loads are done. Later loads' is done first.
 */
export async function stagedLoader(
  connection: Connection,
  plan: LoadPlan,
  settings: LoadSettings,
  number: number,
  postpone: (work: () => Promise<unknown>) => unknown,
): Promise<Loader> {
  const staging = connection.dialect.staging as Staging;
  const stage = await Stage.create(connection, plan, settings, number);
  const { first = [], deleting, rest } = applying(plan, settings, stage.table, staging);
  const setsIdentity = settings.mode !== "delete" && plan.sent.some(({ column }) => column.identity === "always");
  const allowIdentity = async (isOn: boolean) =>
    setsIdentity && staging.allowIdentity && connection.run(staging.allowIdentity(nameOfTable(plan.table.name), isOn));

  return async (rows) => {
    await stage.fill(rows);
    for (const statement of first) await connection.run(statement);
    const deleteRows = async () => deleting && connection.run(deleting);
    if (settings.redirects || deleting === undefined) await deleteRows();
    // Rows that refer to these may be about to be changed or deleted.
    else if (await attempt(connection, deleteRows)) postpone(deleteRows);
    await allowIdentity(true);
    try {
      for (const statement of rest) await connection.run(statement);
    } finally {
      // A rollback does not undo it. If this fails, so has the transaction.
      await allowIdentity(false).catch(() => {});
    }
  };
}

function applying(
  { table: { name }, sent }: LoadPlan,
  settings: LoadSettings,
  stage: Sql,
  staging: Staging,
): Statements {
  const { mode, keepNulls, redirects, hasOperations } = settings;
  const table = nameOfTable(name);
  const pairs = sent.map(({ column, isKey }, index) => {
    const [target, staged] = [sql.identifier(column.name), stagedName(index)];
    const fallback = !keepNulls && column.default;
    const value = fallback
      ? staging.orDefault(sql`s.${staged}`, sql.raw(fallback), sql.raw(column.native))
      : sql`s.${staged}`;
    return { column, isKey, target, staged, value };
  });
  const keys = pairs.filter(({ isKey }) => isKey);
  const match = joined(
    keys.map(({ target, staged }) => sql`t.${target} = s.${staged}`),
    " and ",
  );
  const stagedKeys = keys.map(({ staged }) => staged);
  const analyze = staging.analyze && keys.length > 0 ? [staging.analyze(stage, [...stagedKeys, sql`n`])] : [];
  // With rejects, the table is filled again and again.
  const empty = redirects ? [sql`delete from ${stage}`] : [];

  function insert(filter: Sql): Sql {
    const targets = pairs.map(({ target }) => target);
    const rows = sql`select ${pairs.map(({ value }) => value)} from ${stage} as s${filter} order by s.n`;
    return staging.insert(table, targets, rows);
  }

  const targetKeys = keys.map(({ target }) => target);
  if (mode === "delete")
    return { rest: [...analyze, staging.delete(table, targetKeys, stage, stagedKeys, match), ...empty] };
  if (!isByKey(mode)) return { rest: [insert(sql``), ...empty] };
  const ranked = sql`select n, row_number() over (partition by ${stagedKeys} order by n desc) as r from ${stage}`;
  const assignments = pairs
    .filter(({ isKey, column }) => !isKey && column.identity === undefined)
    .map(({ target, value }) => sql`${target} = ${value}`);
  const [deleted, kept] = [sql`1`, sql`0`].map((flag) => sql`(select * from ${stage} where deletes = ${flag})`);
  const isNew = sql`t.${keys[0].target} is null${hasOperations ? sql` and s.deletes = 0` : sql``}`;
  return {
    // Of several rows with one key, the last stands, as if they had been applied in order.
    first: [...analyze, sql`delete from ${stage} where n in (select n from (${ranked}) as ranked where r > 1)`],
    deleting: hasOperations ? staging.delete(table, targetKeys, deleted, stagedKeys, match) : undefined,
    rest: [
      ...(assignments.length > 0 ? [staging.update(table, assignments, hasOperations ? kept : stage, match)] : []),
      insert(sql` left join ${table} as t on ${match} where ${isNew}`),
      ...empty,
    ],
  };
}
