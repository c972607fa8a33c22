// How generated code loads, stores, boxes, keys and writes each column type. The conversions that can fail are the
// runtime's codecs, which hand-written code shares.
import { type Kind, scaleOf, type ValueType } from "../../dsl/columns/column-type.js";
import { storageOf } from "../../runtime/values/codec.js";
import { type Code, code, data } from "../codegen/code.js";
import type { SpanCode, Value } from "../codegen/row.js";
import type { SegmentBuilder } from "../codegen/segment-builder.js";

/** No scalar's text or key is longer. */
export const SCALAR_BOUND = 48;

type ScalarKind = Exclude<Kind, "string" | "uuid" | "bytes">;

interface ScalarEmitters {
  /** The value that a callback sees. */
  box(segment: SegmentBuilder, scalar: Code, type: ValueType): Code;
  /** Writes canonical text at `at`, and gives its end. */
  format(segment: SegmentBuilder, at: Code, scalar: Code, type: ValueType): Code;
}

const formatExact: ScalarEmitters["format"] = (segment, at, units, type) =>
  code`${segment.use(storageOf(type) === "units" ? "writeUnits" : "writeNumber")}(${at}, ${units}, ${scaleOf(type)})`;

const formatStamp: ScalarEmitters["format"] = (segment, at, stamp) =>
  code`${segment.use("writeTimestamp")}(${at}, ${stamp}.epochDay, ${stamp}.ticks)`;

const itself: ScalarEmitters["box"] = (_, scalar) => scalar;

const SCALARS: Record<ScalarKind, ScalarEmitters> = {
  int: { box: itself, format: formatExact },
  bigint: { box: (_, units) => code`BigInt(${units})`, format: formatExact },
  decimal: {
    box: (segment, units, type) => code`new ${segment.use("Decimal")}(${units}, ${scaleOf(type)})`,
    format: formatExact,
  },
  float: {
    box: itself,
    format(segment, at, value, type) {
      const general = code`${segment.use("writeString")}(${at}, ${codecMethod(segment, type, "format")}(${value}))`;
      const isDouble = type.kind === "float" && type.bits === 64;
      return isDouble ? code`${segment.use("writeShortFloat")}(${at}, ${value}) || ${general}` : general;
    },
  },
  boolean: {
    box: (_, flag) => code`${flag} === 1`,
    format: (segment, at, flag) => code`${segment.use("writeBoolean")}(${at}, ${flag})`,
  },
  date: {
    box: (segment, day) => code`new ${segment.use("PlainDate")}(${day} | 0)`,
    format: (segment, at, day) => code`${segment.use("writeDate")}(${at}, ${day})`,
  },
  time: {
    box: (segment, ticks) => code`new ${segment.use("PlainTime")}(${ticks})`,
    format: (segment, at, ticks) => code`${segment.use("writeTime")}(${at}, ${ticks})`,
  },
  timestamp: { box: itself, format: formatStamp },
  timestampOffset: {
    box: itself,
    format: (segment, at, stamp, type) =>
      code`${segment.use("writeOffset")}(${formatStamp(segment, at, stamp, type)}, ${stamp}.offsetMinutes)`,
  },
};

export function codecMethod(segment: SegmentBuilder, type: ValueType, method: "accept" | "format"): Code {
  const codec = code`${segment.use("codecOf")}(${data(type)})`;
  return segment.sharedConstant(`${method}_${type.kind}`, code`${codec}[${method}]`);
}

/** The fixed-width value at an offset from an address. */
export function slotValue(
  segment: SegmentBuilder,
  type: ValueType,
  base: Code,
  offset: number,
): Pick<Value, "scalar" | "slot"> {
  return {
    scalar: loadScalar(segment, type, base, offset),
    slot: { address: code`${base} + ${offset}`, storage: storageOf(type) },
  };
}

function loadScalar(segment: SegmentBuilder, type: ValueType, base: Code, offset: number): Code {
  if (storageOf(type) === "number") return segment.double(base, offset);
  const stampLoader = type.kind === "timestamp" ? "loadTimestamp" : "loadTimestampOffset";
  return code`${segment.use(storageOf(type) === "units" ? "loadUnits" : stampLoader)}(${base} + ${offset})`;
}

export function storeScalar(segment: SegmentBuilder, { type, scalar }: Value, base: Code, offset: number): Code {
  if (storageOf(type) === "number") return code`${segment.double(base, offset)} = ${scalar as Code};`;
  return code`${segment.use(storageOf(type) === "units" ? "storeUnits" : "storeStamp")}(${base} + ${offset}, ${scalar as Code});`;
}

export function formatScalar(segment: SegmentBuilder, { type, scalar }: Value, at: Code): Code {
  return SCALARS[type.kind as ScalarKind].format(segment, at, scalar as Code, type);
}

/** Writes a scalar's key at `at`, and gives its end. Exact numbers can be keyed at another column's scale. */
export function keyOfScalar(
  segment: SegmentBuilder,
  { type, scalar }: Value,
  at: Code,
  keyScale = scaleOf(type),
): Code {
  const value = scalar as Code;
  if (keyScale !== scaleOf(type))
    return code`${segment.use("keyAtScale")}(${at}, ${value}, ${scaleOf(type)}, ${keyScale})`;
  const writers = { number: "keyOfInteger", units: "keyOfUnits", stamp: "keyOfStamp", span: "keyOfText" } as const;
  return code`${segment.use(type.kind === "float" ? "keyOfFloat" : writers[storageOf(type)])}(${at}, ${value})`;
}

/** The value as the runtime's codecs take it, if it is not null: text and bytes are decoded. */
export function decoded(segment: SegmentBuilder, { type, scalar, span }: Value): Code {
  if (span === undefined) return scalar as Code;
  return code`${segment.use(type.kind === "bytes" ? "decodeBytes" : "decodeText")}(${span.start}, ${span.end})`;
}

/** The value that a callback sees. `text` stands in for decoding, where there is a cheaper way. */
export function boxed(segment: SegmentBuilder, value: Value, text?: Code): Code {
  const { type, scalar, isNull } = value;
  const present = scalar
    ? SCALARS[type.kind as ScalarKind].box(segment, scalar, type)
    : (text ?? decoded(segment, value));
  return isNull ? code`(${isNull} ? null : ${present})` : present;
}

export const lengthOf = ({ start, end }: SpanCode): Code => code`(${end} - ${start})`;
