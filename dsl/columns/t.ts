import { misuse } from "../errors.js";
import type { Decimal } from "../values/decimal.js";
import type { OffsetDateTime } from "../values/offset-date-time.js";
import type { PlainDate } from "../values/plain-date.js";
import type { PlainDateTime } from "../values/plain-date-time.js";
import type { PlainTime } from "../values/plain-time.js";
import type { ValueType } from "./column-type.js";
import { DeclaredType } from "./declared-type.js";

export const MAX_PRECISION = 38;

type Declared<Value> = DeclaredType<Value, undefined>;

function declare<Value>(type: ValueType): Declared<Value> {
  return new DeclaredType({ ...type, nullable: false });
}

const isBetween = (value: number, least: number, most: number) =>
  Number.isInteger(value) && value >= least && value <= most;

/**
 * Column types. A column is not null unless it is `.nullable()`.
 * @example const columns = { id: t.int(), price: t.decimal(10, 2), note: t.string(200).nullable() };
 */
export const t = Object.freeze({
  /**
   * Text of at most `maxLength` code points. Longer text is an error unless `onTruncate` is `"cut"`.
   * @example t.string(50, { onTruncate: "cut" })
   */
  string(maxLength?: number, options: { onTruncate?: "cut" } = {}): Declared<string> {
    if (maxLength !== undefined && !isBetween(maxLength, 1, 2 ** 31 - 1)) {
      throw misuse(t.string, `A string's length must be a whole number from 1 up, not ${maxLength}.`);
    }
    if (options.onTruncate !== undefined && options.onTruncate !== "cut") {
      throw misuse(t.string, `onTruncate takes "cut", not ${JSON.stringify(options.onTruncate)}.`);
    }
    return declare({ kind: "string", maxLength, onTruncate: options.onTruncate });
  },

  /**
   * A safe integer (within ±(2^53 − 1)), or an integer of 8, 16 or 32 bits.
   * @example t.int(16, { unsigned: true })
   */
  int(bits?: 8 | 16 | 32, options: { unsigned?: boolean } = {}): Declared<number> {
    if ((bits !== undefined || options.unsigned) && ![8, 16, 32].includes(bits as number)) {
      throw misuse(t.int, `An int has 8, 16 or 32 bits, not ${bits}.`, "Use t.bigint() for 64 bits.");
    }
    return declare({ kind: "int", bits, unsigned: options.unsigned });
  },

  /**
   * A 64-bit integer.
   * @example t.bigint({ unsigned: true })
   */
  bigint(options: { unsigned?: boolean } = {}): Declared<bigint> {
    return declare({ kind: "bigint", unsigned: options.unsigned });
  },

  /**
   * A binary floating-point number of 64 bits, or 32.
   * @example t.float(32)
   */
  float(bits: 32 | 64 = 64): Declared<number> {
    if (bits !== 32 && bits !== 64) throw misuse(t.float, `A float has 32 or 64 bits, not ${bits}.`);
    return declare({ kind: "float", bits });
  },

  /**
   * An exact number of `precision` digits (at most 38), `scale` of them after the point.
   * @example t.decimal(10, 2)
   */
  decimal(precision: number, scale: number): Declared<Decimal> {
    if (!isBetween(precision, 1, MAX_PRECISION) || !isBetween(scale, 0, precision)) {
      throw misuse(
        t.decimal,
        `t.decimal(${precision}, ${scale}) is not a decimal type.`,
        `Give a precision from 1 to ${MAX_PRECISION}, then a scale from 0 to the precision.`,
      );
    }
    return declare({ kind: "decimal", precision, scale });
  },

  /**
   * True or false.
   * @example flow.derive("is_large", t.boolean(), (row) => row.quantity > 9)
   */
  boolean: (): Declared<boolean> => declare({ kind: "boolean" }),

  /**
   * A UUID, as lower-case text.
   * @example csv("users.csv", { id: t.uuid() })
   */
  uuid: (): Declared<string> => declare({ kind: "uuid" }),

  /**
   * Binary data, which text files hold as hexadecimal digits.
   * @example db.table("photos", { id: t.int(), image: t.bytes() })
   */
  bytes: (): Declared<Uint8Array> => declare({ kind: "bytes" }),

  /**
   * A calendar date in the years 1 to 9999.
   * @example flow.derive("due", t.date(), (row) => row.order_date.add({ days: 30 }))
   */
  date: (): Declared<PlainDate> => declare({ kind: "date" }),

  /**
   * A time of day, to 100 ns.
   * @example param("cutoff", t.time(), { default: "17:30" })
   */
  time: (): Declared<PlainTime> => declare({ kind: "time" }),

  /**
   * A date and time in no zone, to 100 ns.
   * @example csv("visits.csv", { seen: t.timestamp() })
   */
  timestamp: (): Declared<PlainDateTime> => declare({ kind: "timestamp" }),

  /**
   * A date and time with its offset from UTC, to 100 ns.
   * @example jsonLines("events.jsonl", { sent: t.timestampOffset() })
   */
  timestampOffset: (): Declared<OffsetDateTime> => declare({ kind: "timestampOffset" }),
});
