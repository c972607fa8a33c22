// Finds the columns and variables that an expression names.

import type { ColumnType, Schema, ValueType } from "../../dsl/columns/column-type.js";
import { MAX_PRECISION } from "../../dsl/columns/t.js";
import { didYouMean } from "../../dsl/did-you-mean.js";
import { Ref, typeOfRef } from "../../dsl/workflow/ref.js";
import { SYSTEM_VARIABLES } from "../../dsl/workflow/system.js";
import { dataTypeOf } from "../../runtime/expressions/data-types.js";
import { showValue } from "../../runtime/values/problem.js";
import { typeOfValue } from "../../runtime/values/type-of-value.js";
import { ExpressionError, typeError } from "./expression-error.js";
import type { Syntax } from "./parser.js";
import { BOOLEAN, literal, type Term } from "./term.js";

/** A variable in one of these may be given to `.using()` without its namespace. */
const DEFAULT_NAMESPACE = /^(User|\$Package|\$Project)::/;

export function nameTerm(syntax: Syntax & { kind: "name" }, schema: Schema): Term {
  const { text, isBare, component } = syntax;
  if (isBare && /^(true|false)$/i.test(text)) return literal(text.toLowerCase() === "true", BOOLEAN, syntax);
  // A flow has one column of each name, so the component only matters if it is part of that name.
  const named = (name: string) => schema.find((column) => column.name === name);
  const column = (component === undefined ? undefined : named(`${component}.${text}`)) ?? named(text);
  if (column === undefined) {
    const names = schema.map(({ name }) => name);
    let hint = names.length > 0 ? didYouMean(text, names) : "Put text in double quotes, and @ before a variable.";
    if (text.startsWith("#")) hint = "A flow's columns have names, not lineage ids. Write the name.";
    throw new ExpressionError("unknown_column", `There is no column ${JSON.stringify(text)}.`, syntax, hint);
  }
  return {
    kind: "column",
    name: column.name,
    type: dataTypeOf(column.type),
    nullable: column.type.nullable,
    operands: [],
    place: syntax,
  };
}

/** A system variable is added to the others when it is named. */
export function variableTerm(syntax: Syntax, name: string, variables: Record<string, unknown>): Term {
  if (Object.hasOwn(SYSTEM_VARIABLES, name)) variables[name] ??= SYSTEM_VARIABLES[name];
  const key = keyOf(syntax, name, Object.keys(variables));
  const columnType = typeOfVariable(variables[key]);
  if (columnType === undefined) {
    const hint =
      "Give text, a number, a boolean, a rowfuse value of at most 38 digits, or a param(). For a NULL, use a nullable param().";
    typeError(`${showValue(variables[key])} cannot be a variable.`, syntax, hint);
  }
  return {
    kind: "variable",
    key,
    columnType,
    type: dataTypeOf(columnType),
    nullable: columnType.nullable,
    operands: [],
    place: syntax,
  };
}

function keyOf(place: Syntax, name: string, keys: readonly string[]): string {
  const exact = [name, name.replace(DEFAULT_NAMESPACE, "")].find((candidate) => keys.includes(candidate));
  const candidates = exact === undefined ? keys.filter((key) => key.endsWith(`::${name}`)) : [exact];
  if (candidates.length > 1) typeError(`Several variables are called ${name}.`, place, `Write @[${candidates[0]}].`);
  if (candidates.length === 1) return candidates[0];
  const bare = name.replace(DEFAULT_NAMESPACE, "");
  const hint = `Give it a value with .using({ ${JSON.stringify(bare)}: ... }).${keys.length > 0 ? ` ${didYouMean(bare, keys)}` : ""}`;
  throw new ExpressionError("unknown_variable", `There is no variable ${JSON.stringify(name)}.`, place, hint);
}

/** A Ref has the type that it was declared with. A value has the type that its literal would have, or the next wider. */
function typeOfVariable(value: unknown): ColumnType | undefined {
  if (value instanceof Ref) return typeOfRef(value);
  const type = typeOfValue(value);
  return type && fits(value, type) ? { ...type, nullable: false } : undefined;
}

function fits(value: unknown, type: ValueType): boolean {
  if (typeof value === "string") return value.isWellFormed();
  if (typeof value === "bigint") return value >= -(2n ** 63n) && value < 2n ** 64n;
  return type.kind !== "decimal" || type.precision <= MAX_PRECISION;
}
