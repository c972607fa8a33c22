import { TICKS_PER_DAY, TICKS_PER_MINUTE } from "../../dsl/values/calendar.js";
import { formatUnits } from "../../dsl/values/decimal-text.js";
import { OffsetDateTime } from "../../dsl/values/offset-date-time.js";
import { PlainDateTime } from "../../dsl/values/plain-date-time.js";
import { normalizeUnits, rescaleUnits, type Units } from "../../dsl/values/units.js";
import { STAMP_DAY, STAMP_OFFSET, STAMP_TICKS } from "../kernels/assembly/layout.js";
import type { Address, Kernels } from "../kernels/kernels.js";
import type { Stamp } from "../values/codec.js";

/** Up to this length a loop beats a call into Node. */
const SHORT_TEXT = 48;

export type HeapValues = ReturnType<typeof heapValues>;

/** Moves scalars in and out of the heap, for the cases that a kernel or one array access cannot do alone. */
export function heapValues(memory: SharedArrayBuffer, { keyOfInteger, writeNumber }: Kernels) {
  const u8 = new Uint8Array(memory);
  const i32 = new Int32Array(memory);
  const i64 = new BigInt64Array(memory);
  const f64 = new Float64Array(memory);
  const buffer = Buffer.from(memory);

  /** Writes well-formed text as UTF-8. There must be room for `byteBound(text)`. */
  function writeString(to: Address, text: string): Address {
    const { length } = text;
    let done = 0;
    if (length <= SHORT_TEXT) {
      for (; done < length; done++) {
        const code = text.charCodeAt(done);
        if (code > 127) break;
        u8[to + done] = code;
      }
    }
    return to + (done === length ? length : buffer.write(text, to));
  }

  function writeValue(to: Address, value: string | Uint8Array): Address {
    if (typeof value === "string") return writeString(to, value);
    u8.set(value, to);
    return to + value.length;
  }

  function loadBigUnits(at: Address): Units {
    return normalizeUnits((i64[(at >> 3) + 1] << 64n) + BigInt.asUintN(64, i64[at >> 3]));
  }

  function storeBigUnits(at: Address, units: bigint): void {
    i64[at >> 3] = units;
    i64[(at >> 3) + 1] = units >> 64n;
  }

  /** The same encoding as the keyOfInteger kernel's, for integers past 2^53. */
  function keyOfBigUnits(to: Address, units: bigint): Address {
    const length = Math.ceil((units < 0n ? ~units : units).toString(16).length / 2);
    u8[to] = units < 0n ? 127 - length : 128 + length;
    for (let index = length, rest = units; index > 0; index--, rest >>= 8n) u8[to + index] = Number(rest & 255n);
    return to + 1 + length;
  }

  function keyOfUnits(to: Address, units: Units): Address {
    return typeof units === "number" ? keyOfInteger(to, units) : keyOfBigUnits(to, units);
  }

  return {
    writeString,
    writeValue,
    decodeText: (start: Address, end: Address): string => buffer.toString("utf8", start, end),
    decodeBytes: (start: Address, end: Address): Uint8Array => u8.slice(start, end),

    loadUnits(at: Address): Units {
      const high = i32[(at >> 2) + 1];
      const sign = high >> 31;
      const isSmall = high >> 20 === sign && i32[(at >> 2) + 2] === sign && i32[(at >> 2) + 3] === sign;
      return isSmall ? high * 2 ** 32 + (i32[at >> 2] >>> 0) : loadBigUnits(at);
    },

    storeUnits(at: Address, units: Units): void {
      if (typeof units === "number") {
        i32[at >> 2] = units;
        i32[(at >> 2) + 1] = Math.floor(units / 2 ** 32);
        i32[(at >> 2) + 2] = i32[(at >> 2) + 3] = units < 0 ? -1 : 0;
      } else {
        storeBigUnits(at, units);
      }
    },

    keyOfUnits,

    /** The key that a number has at another scale. If it has none there, a key that equals no number's. */
    keyAtScale(to: Address, units: Units, scale: number, keyScale: number): Address {
      const rescaled = rescaleUnits(units, scale, keyScale);
      if (rescaleUnits(rescaled, keyScale, scale) === units) return keyOfUnits(to, rescaled);
      u8[to] = 255;
      return to + 1;
    },

    writeUnits: (to: Address, units: Units, scale: number): Address =>
      typeof units === "number" ? writeNumber(to, units, scale) : writeString(to, formatUnits(units, scale)),

    loadTimestamp: (at: Address) => new PlainDateTime(i32[(at + STAMP_DAY) >> 2], f64[(at + STAMP_TICKS) >> 3]),

    loadTimestampOffset: (at: Address) =>
      new OffsetDateTime(i32[(at + STAMP_DAY) >> 2], f64[(at + STAMP_TICKS) >> 3], i32[(at + STAMP_OFFSET) >> 2]),

    storeStamp(at: Address, stamp: Stamp): void {
      i32[(at + STAMP_DAY) >> 2] = stamp.epochDay;
      i32[(at + STAMP_OFFSET) >> 2] = offsetOf(stamp);
      f64[(at + STAMP_TICKS) >> 3] = stamp.ticks;
    },

    /** By instant: one moment written with two offsets is one key. */
    keyOfStamp(to: Address, stamp: Stamp): Address {
      const ticks = stamp.ticks - offsetOf(stamp) * TICKS_PER_MINUTE;
      const carry = Math.floor(ticks / TICKS_PER_DAY);
      return keyOfInteger(keyOfInteger(to, stamp.epochDay + carry), ticks - carry * TICKS_PER_DAY);
    },
  };
}

export function offsetOf(stamp: Stamp): number {
  return stamp instanceof OffsetDateTime ? stamp.offsetMinutes : 0;
}

/** The most bytes that a value can need. Counting them pays only for long text. */
export function byteBound(value: string | Uint8Array): number {
  if (typeof value !== "string") return value.length;
  return value.length < 4096 ? 3 * value.length : Buffer.byteLength(value);
}
