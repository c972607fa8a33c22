// The SQL that asks a database for some keys. It may find more than the keys' rows, as a column that ignores case
// does, and the lookup then compares exactly. It must never find fewer.

import type { ColumnType } from "../../dsl/columns/column-type.js";
import { type Sql, sql } from "../../dsl/endpoints/sql.js";
import type { OffsetDateTime } from "../../dsl/values/offset-date-time.js";
import type { ScalarRows } from "../plan/connectors.js";
import type { DatabaseColumn } from "../plan/database-column.js";
import type { GuardedColumn } from "../plan/guarded-column.js";
import type { Scalar } from "../values/codec.js";
import { EXACT_NUMBERS } from "../values/codecs.js";
import { fitterOf, sentType } from "../values/column-fit.js";
import { bound, joined } from "./statement.js";

/** Whether the database's values that are read as one value are all equal there too. */
export function isSearchable({ type, onError }: GuardedColumn, column: DatabaseColumn): boolean {
  if (column.isUnsearchable || column.takes === "anything" || type.kind === "float") return false;
  if (onError === "null" || (type.kind === "string" && type.onTruncate === "cut")) return false;
  return type.kind === column.type.kind || [type, column.type].every(({ kind }) => EXACT_NUMBERS.includes(kind));
}

/** True of the rows that have one of the keys. Undefined if the columns could hold none of them. */
export function keyCondition(
  columns: readonly { readonly type: ColumnType; readonly column: DatabaseColumn }[],
  keys: ScalarRows,
): Sql | undefined {
  const names = columns.map(({ column }) => sql.identifier(column.name));
  const binders = columns.map(({ type, column }) => binderOf(type, column));
  const held = keys
    .map((key) => key.map((value, index) => (value === null ? null : binders[index](value))))
    .filter((key) => !key.includes(undefined));
  if (held.length === 0) return undefined;
  const isListed = (key: (typeof held)[number]) => key.length === 1 && key[0] !== null;
  const listed = held.filter(isListed).flat() as Sql[];
  const others = held
    .filter((key) => !isListed(key))
    .map((key) => key.map((value, index) => (value ? sql`${names[index]} = ${value}` : sql`${names[index]} is null`)))
    .map((tests) => sql`(${joined(tests, " and ")})`);
  return joined(listed.length > 0 ? [sql`${names[0]} in (${listed})`, ...others] : others, " or ");
}

/** A value that the column cannot hold matches nothing, and asking for it could be an error. */
function binderOf(type: ColumnType, column: DatabaseColumn): (value: Scalar) => Sql | undefined {
  const fitted = fitterOf(type, column);
  return (value) => {
    try {
      const scalar = column.limits?.isUtcOnly ? (value as OffsetDateTime).withOffset(0) : value;
      return bound({ type: sentType(type, column), value: fitted(scalar), column });
    } catch {
      return undefined;
    }
  };
}
