// SQLite compares decimals, times and UUIDs as text. A stored key that is spelled another way would match no row of a load.
import type { Kind } from "../../../dsl/columns/column-type.js";
import { type Sql, sql } from "../../../dsl/endpoints/sql.js";
import { RunError } from "../../../dsl/errors.js";
import type { DatabaseColumn } from "../../plan/database-column.js";
import { showValue } from "../../values/problem.js";
import type { SqlRunner } from "../dialect.js";
import { doubleQuoted, nameOfTable } from "../statement.js";

const clock = (start: string, end: string) => (key: Sql) =>
  sql`${key} glob ${`${start}??:??:??*${end}`} and ${key} not glob ${`*.*0${end}`}`;

/** True of a value that is spelled as rowfuse writes it. */
const IS_CANONICAL: Partial<Record<Kind, (key: Sql) => Sql>> = {
  time: clock("", ""),
  timestamp: clock("????-??-?? ", ""),
  timestampOffset: clock("????-??-?? ", "[+-]??:??"),
  uuid: (key) => sql`length(${key}) = 36 and ${key} not glob '*[A-F]*'`,
};

/** SQL that is true of a decimal that is spelled as rowfuse writes it at that scale. */
export function decimalSpelling(quotedName: string, scale: number): string {
  const digits = `ltrim(${quotedName}, '-')`;
  const fraction = scale === 0 ? "" : `.${"[0-9]".repeat(scale)}`;
  return `${digits} glob '[0-9]*${fraction}' and ${digits} not glob '0[0-9]*'
    and ${digits} not glob '${scale === 0 ? "*[^0-9]*" : "*[^0-9.]*"}' and rtrim(${quotedName}, '0.') <> '-'`;
}

export async function refuseOtherSpellings(
  connection: SqlRunner,
  table: readonly string[],
  column: DatabaseColumn,
): Promise<void> {
  const key = sql.identifier(column.name);
  const { type, takes, limits } = column;
  const isCanonical =
    type.kind === "decimal" && !takes && !limits?.keepsNumbersInBinary
      ? sql.raw(decimalSpelling(doubleQuoted(column.name), type.scale))
      : IS_CANONICAL[type.kind]?.(key);
  if (isCanonical === undefined) return;
  const [other] = await connection.rows(
    sql`select ${key} from ${nameOfTable(table)} where not (${isCanonical}) limit 1`,
  );
  if (other === undefined) return;
  const reason = `The table has the key ${showValue(other[0])}, which is not spelled as rowfuse would, so no row could match it.`;
  const hint = 'Rewrite the table once: read it, and load it with mode: "replace".';
  throw new RunError({ code: "type_mismatch", reason, hint, column: column.name });
}
