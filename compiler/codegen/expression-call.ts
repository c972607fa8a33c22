import { familyOf, valueTypeOf } from "../../runtime/expressions/data-types.js";
import { storageOf } from "../../runtime/values/codec.js";
import { type Emitted, emitTerm } from "../expressions/emit.js";
import type { Term } from "../expressions/term.js";
import { boxed, lengthOf } from "../scalars/scalar-table.js";
import { type Code, code } from "./code.js";
import { columnOf, type Row, type SpanCode } from "./row.js";
import type { SegmentBuilder } from "./segment-builder.js";

interface ExpressionSite {
  readonly row: Row;
  readonly using: Code;
  readonly isCondition: boolean;
  /** A column of text or bytes, decoded. */
  decode(name: string): Code;
}

/** Statements that leave an expression's value in `result`, as a callback would have returned it. */
export function expressionResult(
  segment: SegmentBuilder,
  term: Term,
  { row, using, isCondition, decode }: ExpressionSite,
): Code {
  const emitted = (name: string, value: Code): Emitted => {
    const { isNull } = columnOf(row, name);
    return { value, isNull: isNull && code`(${isNull})` };
  };
  const { statements, value, isNull } = emitTerm(term, {
    library: segment.use("ssis"),
    clock: segment.use("clock"),
    using,
    constant: (hint, made) => segment.sharedConstant(hint, made),

    column(name) {
      const { type, scalar } = columnOf(row, name);
      if (scalar === undefined) return emitted(name, decode(name));
      return emitted(name, type.kind === "boolean" ? code`(${scalar} === 1)` : scalar);
    },

    sameText(name, text) {
      const span = columnOf(row, name).span as SpanCode;
      const size = Buffer.byteLength(text);
      const start = segment.sharedConstant("text", code`${segment.use("keepText")}(${text})`);
      const isSame = code`${segment.use("sameBytes")}(${span.start}, ${start}, ${size}) === 1`;
      return emitted(name, code`(${lengthOf(span)} === ${size} && ${isSame})`);
    },
  });

  const type = { ...valueTypeOf(term.type), nullable: false };
  const needsBox = storageOf(type) !== "span" && familyOf(term.type) !== "boolean" && familyOf(term.type) !== "integer";
  const present = needsBox ? boxed(segment, { type, scalar: value }) : value;
  const absent = isCondition ? code`${segment.use("ssis")}.nullCondition()` : code`null`;
  return code`${statements}\nconst result = ${isNull ? code`${isNull} ? ${absent} : ${present}` : present};`;
}
