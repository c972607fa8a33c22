// The one place where SQL becomes text. Names are quoted and values are bound.

import type { ValueType } from "../../dsl/columns/column-type.js";
import { MAX_PRECISION } from "../../dsl/columns/t.js";
import { type Placeholder, Sql, type SqlPart, sql } from "../../dsl/endpoints/sql.js";
import { CompileError } from "../../dsl/errors.js";
import { Ref, typeOfRef } from "../../dsl/workflow/ref.js";
import { converterOf } from "../values/codecs.js";
import { problemOf, showValue } from "../values/problem.js";
import { typeOfValue } from "../values/type-of-value.js";
import type { Dialect, Parameter, Statement } from "./dialect.js";
import { withMarkersFilled } from "./markers.js";

/** A parameter whose type is known, as a value for the `sql` tag. */
class Typed {
  readonly parameter: Parameter;

  constructor(parameter: Parameter) {
    this.parameter = parameter;
  }
}

export const bound = (parameter: Parameter): Sql => new Sql([{ kind: "value", value: new Typed(parameter) }]);

export const parameterIn = (part: SqlPart): Parameter | undefined =>
  typeof part === "object" && part.kind === "value" && part.value instanceof Typed ? part.value.parameter : undefined;

export const joined = (pieces: readonly Sql[], separator: string): Sql =>
  new Sql(pieces.flatMap(({ parts }, index) => (index > 0 ? [separator, ...parts] : parts)));

export const nameOfTable = (name: readonly string[]): Sql => joined(name.map(sql.identifier), ".");

export function filled({ parts }: Sql, fill: (placeholder: Placeholder) => Sql): Sql {
  return new Sql(
    parts.flatMap((part) =>
      typeof part !== "string" && (part.kind === "column" || part.kind === "output" || part.kind === "keys")
        ? fill(part).parts
        : part,
    ),
  );
}

/** Gives a user's statement the values that its Refs have in this run. */
export function resolved({ parts }: Sql, resolve: (setting: unknown) => unknown): Sql {
  return new Sql(
    parts.flatMap((part) => {
      if (typeof part === "string") return part;
      if (part.kind === "identifier") return sql.identifier(resolve(part.name) as string).parts;
      if (part.kind === "raw") return sql.raw(resolve(part.text) as string).parts;
      if (part.kind === "marked") {
        const [text] = sql.raw(resolve(part.text) as string).parts;
        return resolved(withMarkersFilled(text as string, part.values), resolve).parts;
      }
      if (part.kind !== "value") return part;
      return bound(parameterOf(resolve(part.value), part.value instanceof Ref ? typeOfRef(part.value) : undefined))
        .parts;
    }),
  );
}

export function render({ parts }: Sql, { quote, placeholder }: Pick<Dialect, "quote" | "placeholder">): Statement {
  const parameters: Parameter[] = [];
  const texts = parts.map((part) => {
    if (typeof part === "string") return part;
    if (part.kind === "identifier") return quote(checkedName(part.name as string));
    if (part.kind === "sets")
      throw new CompileError({
        code: "invalid_argument",
        reason: "Only execute() takes sql.output().",
        hint: "In sqlCommand, declare outputs.",
      });
    if (part.kind !== "value") {
      const reason = `The statement uses ${showValue((part as Placeholder).name)}, which belongs to another step's function.`;
      throw new CompileError({ code: "invalid_argument", reason });
    }
    const parameter = part.value instanceof Typed ? part.value.parameter : parameterOf(part.value);
    // An output that is placed twice is one parameter.
    const earlier = parameter.output === undefined ? -1 : parameters.indexOf(parameter);
    return placeholder(earlier < 0 ? parameters.push(parameter) : earlier + 1);
  });
  return { text: texts.join(""), parameters };
}

export const doubleQuoted = (name: string): string => `"${name.replaceAll('"', '""')}"`;

/** Drivers end a statement's text at a NUL. */
function checkedName(name: string): string {
  if (!name.includes("\0")) return name;
  throw new CompileError({ code: "invalid_argument", reason: `No database takes the name ${showValue(name)}.` });
}

export function parameterOf(value: unknown, type: ValueType = typeOf(value)): Parameter {
  try {
    return { type, value: converterOf({ ...type, nullable: true }, "source")(value) };
  } catch (thrown) {
    const reason = `A value in the SQL cannot be bound. ${problemOf(thrown).reason}`;
    throw new CompileError({ code: "invalid_argument", reason });
  }
}

/** What no type holds gets the nearest, whose converter then refuses it. */
function typeOf(value: unknown): ValueType {
  const type = typeOfValue(value) ?? { kind: "string" };
  if (type.kind !== "decimal") return type;
  return { ...type, precision: Math.min(MAX_PRECISION, type.precision), scale: Math.min(MAX_PRECISION, type.scale) };
}
