import type { ColumnType, Kind, ValueType } from "../../dsl/columns/column-type.js";
import { MAX_PRECISION } from "../../dsl/columns/t.js";
import { type Codec, NUMBER_DIGITS, type Scalar, storageOf } from "./codec.js";
import { booleanCodec, decimalCodec, floatCodec, integerCodec } from "./number-codecs.js";
import { Problem, refuseNull, refuseType } from "./problem.js";
import { dateCodec, timeCodec, timestampCodec, timestampOffsetCodec } from "./temporal-codecs.js";
import { bytesCodec, stringCodec, uuidCodec } from "./text-codecs.js";

export function codecOf(type: ValueType): Codec {
  switch (type.kind) {
    case "string":
      return stringCodec(type);
    case "uuid":
      return uuidCodec();
    case "bytes":
      return bytesCodec();
    case "int":
    case "bigint":
      return integerCodec(type);
    case "decimal":
      return decimalCodec(type);
    case "float":
      return floatCodec(type);
    case "boolean":
      return booleanCodec();
    case "date":
      return dateCodec();
    case "time":
      return timeCodec();
    case "timestamp":
      return timestampCodec();
    case "timestampOffset":
      return timestampOffsetCodec();
  }
}

/** Turns what a source or a user hands in into a scalar or null, or throws a Problem. */
export type Converter<Given> = (given: Given) => Scalar | null;

/** Reads text. Only a string keeps its spaces; for other types they are padding, and nothing but padding is null. */
export function parserOf(type: ColumnType): Converter<string | null> {
  const { parse } = codecOf(type);
  const canBeEmpty = type.kind === "string" || type.kind === "bytes";
  return (given) => {
    const text = type.kind === "string" || given === null ? given : given.trim();
    const isNull = text === null || (text === "" && !(given === "" && canBeEmpty));
    if (!isNull) return parse(text);
    return type.nullable ? null : refuseNull();
  };
}

/** Takes JavaScript values. Computed ones may round; a source's may not. */
export function converterOf(type: ColumnType, origin: "computed" | "source"): Converter<unknown> {
  const { accept, receive = accept } = codecOf(type);
  const convert = origin === "source" ? receive : accept;
  return (value) => (type.nullable && (value === null || value === undefined) ? null : convert(value));
}

export const EXACT_NUMBERS: readonly Kind[] = ["int", "bigint", "decimal"];
export const NUMBERS: readonly Kind[] = [...EXACT_NUMBERS, "float"];

/** Whether `castOf` can succeed. */
export function isCastable(from: Kind, to: Kind): boolean {
  const kinds = [from, to];
  const areNumbers = kinds.every((kind) => NUMBERS.includes(kind));
  return from === to || areNumbers || kinds.includes("string") || (from === "date" && to === "timestamp");
}

/** The widest type that is stored alike. */
export function loosened(type: ColumnType): ColumnType {
  if (type.kind === "decimal")
    return { ...type, precision: storageOf(type) === "number" ? NUMBER_DIGITS : MAX_PRECISION };
  return type.kind === "string" || type.kind === "int" ? { kind: type.kind, nullable: true } : type;
}

/** Converts between types by way of canonical text, so a value that would change is refused. */
export function castOf(from: ValueType, to: ColumnType): Converter<Scalar | null> {
  const { format } = codecOf(from);
  const parse = parserOf(to);
  const dropsPoint = from.kind === "decimal" && (to.kind === "int" || to.kind === "bigint");
  const textOf = (scalar: Scalar) => (dropsPoint ? format(scalar).replace(/\.0+$/, "") : format(scalar));
  return (scalar) => parse(scalar === null ? null : textOf(scalar));
}

/** Checks the result of a filter or a split's case. */
export function acceptCondition(result: unknown): boolean {
  return typeof result === "boolean" ? result : refuseCondition(result);
}

function refuseCondition(result: unknown): never {
  const hint = "Return true or false, as in `row.flag === true` or `row.note !== null`.";
  if (result === null || result === undefined) {
    throw new Problem("unexpected_null", `The condition is ${result}.`, { hint });
  }
  refuseType(result, "true or false", hint);
}
