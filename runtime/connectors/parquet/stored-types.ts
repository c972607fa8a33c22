// What each of Parquet's types is in rowfuse. hyparquet would give doubles and Dates, so it is asked for bare values.

import type { SchemaElement } from "hyparquet";
import { type ExactType, scaleOf, type ValueType } from "../../../dsl/columns/column-type.js";
import { MAX_PRECISION } from "../../../dsl/columns/t.js";
import { MAX_EPOCH_DAY, MIN_EPOCH_DAY } from "../../../dsl/values/calendar.js";
import { formatUnits } from "../../../dsl/values/decimal-text.js";
import { OffsetDateTime } from "../../../dsl/values/offset-date-time.js";
import { PlainDateTime } from "../../../dsl/values/plain-date-time.js";
import { normalizeUnits, type Units } from "../../../dsl/values/units.js";
import type { Scalar } from "../../values/codec.js";
import { rangeOf, refuseRange } from "../../values/number-codecs.js";
import { Problem, refuse } from "../../values/problem.js";
import { UUID_BYTES, UUID_LENGTH, unpackUuid } from "../../values/uuid-bytes.js";
import { invalidUtf8 } from "../raw-text.js";
import { DAY_NANOSECONDS, NANOSECONDS, TICK_NANOSECONDS, type TimeUnit } from "./time-units.js";

/** A value as Parquet stores it. Text is bytes only if it is not UTF-8. */
export type Physical = boolean | number | bigint | string | Uint8Array;

export interface StoredType {
  readonly type: ValueType;
  /** Throws a Problem for a value that the type does not hold. */
  decode(value: Physical): Scalar;
  readonly neverFails?: boolean;
  /** What hyparquet is to know of the column's meaning. */
  readonly annotation?: Pick<SchemaElement, "converted_type" | "logical_type">;
}

const same = (value: Physical) => value as Scalar;

const TEXT: StoredType = {
  type: { kind: "string" },
  annotation: { converted_type: "UTF8" },
  decode(value) {
    if (typeof value === "string") return value;
    const { code, reason } = invalidUtf8(Buffer.from(value as Uint8Array));
    throw new Problem(code, reason, { hint: "Declare the column t.bytes()." });
  },
};

/** @param declared Settles what old files leave open: whether bytes are text, and whether a timestamp is in UTC. */
export function storedTypeOf(element: SchemaElement, declared?: ValueType): StoredType {
  const { type, converted_type: converted = "", logical_type: logical } = element;
  const meaning: string = logical?.type ?? converted.replace(/_(MILLIS|MICROS)$/, "");
  const unit = logical && "unit" in logical ? logical.unit : converted.endsWith("MILLIS") ? "MILLIS" : "MICROS";
  if (type === "INT96") return timestamps("NANOS", declared?.kind === "timestampOffset");
  switch (meaning) {
    case "DECIMAL":
      return decimals(logical?.type === "DECIMAL" ? logical : element);
    case "DATE":
      return { type: { kind: "date" }, decode: (day: number) => inCalendar(day, day) };
    case "TIME":
      return times(unit);
    case "TIMESTAMP":
      return timestamps(unit, logical?.type === "TIMESTAMP" ? logical.isAdjustedToUTC : declared?.kind !== "timestamp");
    case "UUID":
      if (element.type_length === UUID_BYTES) return uuids();
      break;
    case "FLOAT16":
      return { type: { kind: "float", bits: 32 }, decode: same, annotation: { logical_type: logical } };
  }
  switch (type) {
    case "BOOLEAN":
      return { type: { kind: "boolean" }, decode: Number, neverFails: true };
    case "FLOAT":
    case "DOUBLE":
      return { type: { kind: "float", bits: type === "FLOAT" ? 32 : 64 }, decode: same, neverFails: true };
    case "INT32":
    case "INT64":
      return integers(element);
    default: {
      const isText = declared ? declared.kind !== "bytes" : ["STRING", "UTF8", "ENUM", "JSON"].includes(meaning);
      return isText && type === "BYTE_ARRAY" ? TEXT : { type: { kind: "bytes" }, decode: same, neverFails: true };
    }
  }
}

function integers({ type: physical, converted_type: converted, logical_type: logical }: SchemaElement): StoredType {
  const unsigned = logical?.type === "INTEGER" ? !logical.isSigned : converted?.startsWith("UINT") === true;
  if (physical === "INT64") {
    const decode = (value: bigint) => normalizeUnits(unsigned ? BigInt.asUintN(64, value) : value);
    return { type: { kind: "bigint", unsigned }, decode, neverFails: true };
  }
  const width = logical?.type === "INTEGER" ? logical.bitWidth : Number(converted?.split("_")[1]);
  const type = { kind: "int", bits: width === 8 || width === 16 ? width : 32, unsigned } as const;
  const checked = rangeCheck(type);
  return { type, decode: (value: number) => checked(unsigned ? value >>> 0 : value), neverFails: type.bits === 32 };
}

function rangeCheck(type: ExactType): (units: Units) => Units {
  const [least, most] = rangeOf(type);
  const scale = scaleOf(type);
  return (units) => (units >= least && units <= most ? units : refuseRange(formatUnits(units, scale), type));
}

function unitsOf(value: Physical): Units {
  if (!(value instanceof Uint8Array)) return typeof value === "bigint" ? normalizeUnits(value) : (value as number);
  const digits = Buffer.from(value.buffer, value.byteOffset, value.length).toString("hex");
  return normalizeUnits(BigInt.asIntN(8 * value.length, BigInt(`0x0${digits}`)));
}

/** One with more digits than rowfuse's is text, which a declared decimal takes wherever it fits. */
function decimals({ precision = MAX_PRECISION, scale = 0 }: { precision?: number; scale?: number }): StoredType {
  if (!(precision >= 1 && scale >= 0 && scale <= precision && scale <= 1000))
    throw new Error("a decimal type is invalid");
  if (precision > MAX_PRECISION)
    return { type: { kind: "string" }, decode: (value) => formatUnits(unitsOf(value), scale) };
  const type = { kind: "decimal", precision, scale } as const;
  const checked = rangeCheck(type);
  return { type, decode: (value) => checked(unitsOf(value)) };
}

function uuids(): StoredType {
  const text = Buffer.alloc(UUID_LENGTH);
  function decode(bytes: Uint8Array): string {
    unpackUuid(text, 0, bytes, 0);
    return text.toString("latin1");
  }
  return { type: { kind: "uuid" }, decode, neverFails: true };
}

function inCalendar(day: number, stored: Physical): number {
  if (day >= MIN_EPOCH_DAY && day <= MAX_EPOCH_DAY) return day | 0;
  refuse(
    "out_of_range",
    stored,
    "stands for a date outside the years 1 to 9999",
    'To read it as null, use .onError("null").',
  );
}

function ticksOf(nanoseconds: bigint, stored: Physical): number {
  if (nanoseconds % TICK_NANOSECONDS === 0n) return Number(nanoseconds / TICK_NANOSECONDS);
  refuse(
    "lost_digits",
    stored,
    "nanoseconds is not a multiple of 100",
    "Round it in the program that writes the file.",
  );
}

function times(unit: TimeUnit): StoredType {
  function decode(value: number | bigint): number {
    const nanoseconds = BigInt(value) * NANOSECONDS[unit];
    if (nanoseconds < 0n || nanoseconds >= DAY_NANOSECONDS) refuse("out_of_range", value, "is not a time of day");
    return ticksOf(nanoseconds, value);
  }
  return { type: { kind: "time" }, decode };
}

function timestamps(unit: TimeUnit, isUtc: boolean): StoredType {
  function decode(value: bigint): Scalar {
    const nanoseconds = value * NANOSECONDS[unit];
    const ofDay = ((nanoseconds % DAY_NANOSECONDS) + DAY_NANOSECONDS) % DAY_NANOSECONDS;
    const day = inCalendar(Number((nanoseconds - ofDay) / DAY_NANOSECONDS), value);
    return isUtc ? new OffsetDateTime(day, ticksOf(ofDay, value), 0) : new PlainDateTime(day, ticksOf(ofDay, value));
  }
  return { type: { kind: isUtc ? "timestampOffset" : "timestamp" }, decode };
}
