import type { ValueType } from "../../../../dsl/columns/column-type.js";
import { RunError } from "../../../../dsl/errors.js";
import { showValue } from "../../../values/problem.js";
import { doubleQuoted } from "../../statement.js";
import type { StoredColumn } from "./replica.js";

/** A column, or else a parameter by its index. */
export type Subject = StoredColumn | { readonly index: number; readonly type: ValueType };

const EFFECTS = {
  order: "would compare it as text",
  equate: "would take equal values for different ones",
  compute: "would compute with it inexactly",
  convert: "would lose digits in turning it into a float",
  copy: "would copy it to a column that no longer says what it holds",
};

export function inexact(subject: Subject, fault: keyof typeof EFFECTS, detail = ""): RunError {
  const isColumn = "table" in subject;
  const what = isColumn ? `${subject.table}.${subject.name}` : `the statement's value number ${subject.index + 1}`;
  const holds = subject.type.kind === "timestampOffset" ? "a timestamp with an offset" : "an exact number";
  return new RunError({
    code: "inexact_sql",
    reason: `SQLite has ${what}, ${holds}, as text, and ${EFFECTS[fault]}.${detail}`,
    column: isColumn ? subject.name : undefined,
    hint: hintFor(subject, fault) + (isColumn && detail === "" ? exactWay(subject, fault) : ""),
  });
}

export const misspelled = (column: StoredColumn, value: unknown): RunError =>
  inexact(column, "equate", ` It holds ${showValue(value)}, which is not written as its type would be.`);

export function longLiteral({ table, name }: StoredColumn): RunError {
  const reason = `SQLite would lose digits of a number that the statement stores in ${table}.${name}.`;
  return new RunError({ code: "inexact_sql", reason, column: name, hint: "Put the number in single quotes." });
}

function hintFor(subject: Subject, fault: keyof typeof EFFECTS): string {
  if (fault === "copy" && "table" in subject)
    return `Create the table with that column as ${subject.native}, and fill it with insert … select.`;
  const name = "table" in subject ? (/^\w+$/.test(subject.name) ? subject.name : doubleQuoted(subject.name)) : "…";
  const inFlow = "A flow's filter, sort, derive and aggregate are exact.";
  const { type } = subject;
  if (type.kind === "timestampOffset")
    return `Write julianday(${name}), on both sides of a comparison, which keeps milliseconds. ${inFlow}`;
  if (type.kind === "decimal" && type.scale === 0 && type.precision <= 18)
    return `Write cast(${name} as integer), here or in the view, trigger, check, index or generated column that uses it.`;
  const rounding =
    fault === "compute" && type.kind === "decimal" ? `, and round(…, ${type.scale}) around the result` : "";
  return `If 15 digits are enough, write cast(${name} as real)${rounding}, here or in the view, trigger, check, index or generated column that uses it. ${inFlow}`;
}

/** What keeps every digit in SQL itself, where something does. */
function exactWay({ type, native }: StoredColumn, fault: keyof typeof EFFECTS): string {
  if (type.kind !== "decimal") return "";
  if (fault === "convert") return ` It also stays exact if the other column is declared ${native}.`;
  const zero = type.scale === 0 ? "0" : `0.${"0".repeat(type.scale)}`;
  return fault === "equate"
    ? ` A constant matches exactly if it is quoted at the column's scale, as in '${zero}'.`
    : "";
}
