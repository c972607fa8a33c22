// The columns that say which version is current, when each held, and which is a placeholder.
import type { ColumnType, ValueType } from "../../../dsl/columns/column-type.js";
import { type Sql, sql } from "../../../dsl/endpoints/sql.js";
import { RunError } from "../../../dsl/errors.js";
import { instantOf } from "../../dimensions/members.js";
import type { DatabaseColumn } from "../../plan/database-column.js";
import type { DimensionLoad } from "../../plan/dimension.js";
import type { Scalar } from "../../values/codec.js";
import { fitterOf, sentType } from "../../values/column-fit.js";
import { parseSetting } from "../../values/parse-setting.js";
import { problemOf, showValue } from "../../values/problem.js";
import { cellReader } from "../cells.js";
import { findColumn } from "../column-matching.js";
import type { Cell, Dialect, Table } from "../dialect.js";
import { bound, joined, parameterOf } from "../statement.js";
import { showTable } from "../table-name.js";

/** A column holds any time that is cut to some length if it holds this one. */
const FINEST_TIME = "2000-01-01T11:11:11.111";
const [DATE_LENGTH, MINUTE_LENGTH] = [10, 16];
const TIME_LENGTHS = [23, 22, 21, 19, MINUTE_LENGTH];

/** A column, and what it holds for yes and for no. */
export interface Flag {
  readonly name: Sql;
  readonly yes: Sql;
  /** Undefined for null. */
  readonly no: Sql | undefined;
}

interface Moment {
  readonly value: Sql;
  readonly instant: bigint;
}

export interface Period {
  readonly start: Sql;
  readonly end: Sql;
  readonly openEnd: Sql | undefined;
  /** True of the end of a current version. */
  isOpen(end: Sql): Sql;
  /** Throws a Problem for a cell that is no time. */
  instantOf(cell: Cell): bigint | undefined;
  /** The present in UTC, as exactly as the columns hold it. */
  now(): Moment;
}

export interface Markers {
  readonly current?: Flag;
  readonly inferred?: Flag;
  readonly period?: Period;
}

export function markersIn(table: Table, dimension: DimensionLoad, dialect: Dialect): Markers {
  const { current, inferred, period } = dimension;
  const find = (name: string) => findColumn(name, table.columns, `The table ${showTable(table.name)}`);
  return {
    current: current && flagOf(find(current.column), current.yes, current.no),
    inferred: inferred?.column === undefined ? undefined : flagOf(find(inferred.column), true, false),
    period: period && periodOf(find(period.start), find(period.end), period.openEnd, dimension.kept[0].type, dialect),
  };
}

function flagOf(column: DatabaseColumn, ...values: unknown[]): Flag {
  if (typeof values[0] === "boolean" && column.type.kind === "string" && column.takes === undefined) {
    const reason = `The flag ${showValue(column.name)} is ${column.native}, not a boolean.`;
    throw new RunError({
      code: "type_mismatch",
      reason,
      hint: "For current, give { column, yes, no }.",
      column: column.name,
    });
  }
  const [yes, no] = values.map((given) => {
    if (given === null) return undefined;
    const { type, value } = parameterOf(given);
    return checked(column, () => boundTo(column, type, value as Scalar));
  });
  return { name: sql.identifier(column.name), yes: yes as Sql, no };
}

/** @param declared The type of the times, where the columns are text. */
function periodOf(
  start: DatabaseColumn,
  end: DatabaseColumn,
  openEnd: string | undefined,
  declared: ColumnType,
  { inOrder }: Dialect,
): Period {
  const type = start.type.kind === "string" ? declared : start.type;
  if (!["date", "timestamp", "timestampOffset"].includes(type.kind) || start.native !== end.native) {
    const reason = `The columns ${showValue(start.name)} and ${showValue(end.name)} are ${start.native} and ${end.native}.`;
    throw new RunError({ code: "type_mismatch", reason, hint: "Give both one type of date or timestamp." });
  }
  if (openEnd === undefined && !end.type.nullable) {
    const reason = `The column ${showValue(end.name)} cannot be null, so a current version needs another end.`;
    throw new RunError({ code: "invalid_option", reason, hint: 'Add openEnd: "9999-12-31".', column: end.name });
  }
  const read = cellReader(start, { ...type, nullable: true });
  const momentOf = (text: string): Moment => {
    const scalar = parseSetting(type, text);
    return { value: boundTo(start, type, scalar), instant: instantOf(scalar) as bigint };
  };
  const cut = (text: string, length: number) => text.slice(0, length) + (length === MINUTE_LENGTH ? ":00" : "");
  function holds(length: number): boolean {
    try {
      return Boolean(momentOf(cut(FINEST_TIME, length)));
    } catch {
      return false;
    }
  }
  const endOf = (text: string) => (text === "infinity" ? sql`${text}` : checked(end, () => momentOf(text).value));
  const open = openEnd === undefined ? undefined : endOf(openEnd);
  return {
    start: sql.identifier(start.name),
    end: sql.identifier(end.name),
    openEnd: open,
    isOpen(value) {
      const [one, other] = open ? [value, open].map((each) => inOrder?.(each, type)) : [];
      const tests = [sql`${value} is null`, open && sql`${value} = ${open}`, one && other && sql`${one} = ${other}`];
      return sql`(${joined(
        tests.filter((test) => test !== undefined),
        " or ",
      )})`;
    },
    instantOf: (cell) => instantOf(read(cell)),
    now: () =>
      momentOf(cut(new Date().toISOString(), (type.kind !== "date" && TIME_LENGTHS.find(holds)) || DATE_LENGTH)),
  };
}

function boundTo(column: DatabaseColumn, type: ValueType, scalar: Scalar): Sql {
  return bound({ type: sentType({ ...type, nullable: false }, column), value: fitterOf(type, column)(scalar), column });
}

function checked(column: DatabaseColumn, make: () => Sql): Sql {
  try {
    return make();
  } catch (thrown) {
    const reason = `The dimension's value for ${showValue(column.name)} cannot be stored. ${problemOf(thrown).reason}`;
    throw new RunError({ code: "invalid_option", reason, column: column.name });
  }
}
