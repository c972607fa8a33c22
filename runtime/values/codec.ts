import type { ValueType } from "../../dsl/columns/column-type.js";
import type { OffsetDateTime } from "../../dsl/values/offset-date-time.js";
import type { PlainDateTime } from "../../dsl/values/plain-date-time.js";
import type { Units } from "../../dsl/values/units.js";

export type Stamp = PlainDateTime | OffsetDateTime;

/**
 * A value as the engine computes with it: a decimal is its units, a date its day number, a time its ticks and a
 * boolean 0 or 1. Text, bytes and timestamps are themselves.
 */
export type Scalar = Units | Stamp | string | Uint8Array;

/** How a value lies in the heap: as a double, a 128-bit integer, a timestamp's slot, or a span of bytes. */
export type Storage = "number" | "units" | "stamp" | "span";

/** A double holds every integer of this many digits. */
export const NUMBER_DIGITS = 15;

export function storageOf(type: ValueType): Storage {
  switch (type.kind) {
    case "string":
    case "uuid":
    case "bytes":
      return "span";
    case "timestamp":
    case "timestampOffset":
      return "stamp";
    case "bigint":
      return "units";
    case "decimal":
      return type.precision > NUMBER_DIGITS ? "units" : "number";
    default:
      return "number";
  }
}

/** The one definition of a column type's conversions. Those that check throw a Problem, for null too. */
export interface Codec<S extends Scalar = Scalar> {
  /** From a file's text, exactly. */
  parse(text: string): S;
  /** From a callback's result. A decimal rounds to the column's scale. */
  accept(value: unknown): S;
  /** From a source's value, where that is stricter than `accept`. */
  receive?(value: unknown): S;
  /** To the value that callbacks see. */
  box(scalar: S): unknown;
  /** To canonical text. */
  format(scalar: S): string;
}
