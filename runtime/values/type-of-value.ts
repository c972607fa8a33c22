import type { ValueType } from "../../dsl/columns/column-type.js";
import { Decimal } from "../../dsl/values/decimal.js";
import { OffsetDateTime } from "../../dsl/values/offset-date-time.js";
import { PlainDate } from "../../dsl/values/plain-date.js";
import { PlainDateTime } from "../../dsl/values/plain-date-time.js";
import { PlainTime } from "../../dsl/values/plain-time.js";

const KINDS_OF_CLASSES = [
  [PlainDate, "date"],
  [PlainTime, "time"],
  [PlainDateTime, "timestamp"],
  [OffsetDateTime, "timestampOffset"],
  [Uint8Array, "bytes"],
] as const;

/** The type of a value that has none declared. It does not check that a bigint or a decimal fits any column. */
export function typeOfValue(value: unknown): ValueType | undefined {
  if (typeof value === "string") return { kind: "string" };
  if (typeof value === "boolean") return { kind: "boolean" };
  if (typeof value === "bigint") return { kind: "bigint", unsigned: value >= 2n ** 63n };
  if (typeof value === "number") {
    if (!Number.isSafeInteger(value)) return { kind: "float", bits: 64 };
    return { kind: "int", bits: (value | 0) === value ? 32 : undefined };
  }
  if (value instanceof Decimal) {
    const { scale } = value;
    return { kind: "decimal", precision: Math.max(String(value.abs().units).length, scale), scale };
  }
  const kind = KINDS_OF_CLASSES.find(([Class]) => value instanceof Class)?.[1];
  return kind && { kind };
}
