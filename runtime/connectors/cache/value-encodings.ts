// How each type's values are stored, as docs/cache-files.md specifies. Text goes from span to span, undecoded.

import type { ValueType } from "../../../dsl/columns/column-type.js";
import { MAX_EPOCH_DAY, MAX_OFFSET_MINUTES, MIN_EPOCH_DAY, TICKS_PER_DAY } from "../../../dsl/values/calendar.js";
import { OffsetDateTime } from "../../../dsl/values/offset-date-time.js";
import { PlainDateTime } from "../../../dsl/values/plain-date-time.js";
import type { Units } from "../../../dsl/values/units.js";
import type { Span } from "../../batch/block.js";
import type { Stored } from "../../batch/records.js";
import type { Heap } from "../../memory/heap.js";
import type { Stamp } from "../../values/codec.js";
import { rangeOf } from "../../values/number-codecs.js";
import { packUuid, UUID_BYTES, UUID_LENGTH, unpackUuid } from "../../values/uuid-bytes.js";
import { type Cursor, malformed } from "../stored/cursor.js";
import { isText } from "../stored/valid-text.js";

/** No value takes more than this, beyond its text. */
export const MOST_VALUE_BYTES = 19;

export interface Encoding {
  write(cursor: Cursor, value: NonNullable<Stored>): void;
  /** Refuses a value that its type does not hold. Text and bytes are valid until the next call. */
  read(cursor: Cursor): NonNullable<Stored>;
}

export function encodingOf(type: ValueType, heap: Heap): Encoding {
  switch (type.kind) {
    case "string":
      return spanEncoding(heap, (span) => isText(heap.u8, span, type.maxLength));
    case "bytes":
      return spanEncoding(heap, () => true);
    case "uuid":
      return uuidEncoding(heap);
    case "float":
      return floatEncoding(heap, type.bits);
    case "int":
    case "bigint":
    case "decimal":
      return integerEncoding(...rangeOf(type));
    case "boolean":
      return integerEncoding(0, 1);
    case "date":
      return integerEncoding(MIN_EPOCH_DAY, MAX_EPOCH_DAY);
    case "time":
      return integerEncoding(0, TICKS_PER_DAY - 1);
    case "timestamp":
    case "timestampOffset":
      return stampEncoding(type.kind === "timestampOffset");
  }
}

function integerEncoding(least: Units, most: Units): Encoding {
  return {
    write: (cursor, value: Units) => cursor.writeInteger(value),
    read: (cursor) => cursor.readInteger(least, most),
  };
}

function stampEncoding(hasOffset: boolean): Encoding {
  return {
    write(cursor, stamp: Stamp) {
      cursor.writeInteger(stamp.epochDay);
      cursor.writeInteger(stamp.ticks);
      if (stamp instanceof OffsetDateTime) cursor.writeInteger(stamp.offsetMinutes);
    },
    read(cursor) {
      const day = cursor.readInteger(MIN_EPOCH_DAY, MAX_EPOCH_DAY) as number;
      const ticks = cursor.readInteger(0, TICKS_PER_DAY - 1) as number;
      if (!hasOffset) return new PlainDateTime(day | 0, ticks);
      const offset = cursor.readInteger(-MAX_OFFSET_MINUTES, MAX_OFFSET_MINUTES) as number;
      return new OffsetDateTime(day | 0, ticks, offset | 0);
    },
  };
}

function floatEncoding({ u8 }: Heap, bits: 32 | 64): Encoding {
  const view = new DataView(u8.buffer);
  return {
    write(cursor, value: number) {
      // A NaN's sign and payload depend on the processor and on how it was computed, so one pattern stands for all.
      if (Number.isNaN(value) && bits === 32) view.setUint32(cursor.at, 0x7fc0_0000, true);
      else if (Number.isNaN(value)) view.setBigUint64(cursor.at, 0x7ff8_0000_0000_0000n, true);
      else if (bits === 32) view.setFloat32(cursor.at, value, true);
      else view.setFloat64(cursor.at, value, true);
      cursor.at += bits / 8;
    },
    read: (cursor) => (bits === 32 ? view.getFloat32(cursor.take(4), true) : view.getFloat64(cursor.take(8), true)),
  };
}

function spanEncoding({ kernels }: Heap, isValid: (span: Span) => boolean): Encoding {
  const span = { start: 0, end: 0 };
  return {
    write(cursor, { start, end }: Span) {
      cursor.writeInteger(end - start);
      cursor.at = kernels.copyBytes(cursor.at, start, end);
    },
    read(cursor) {
      span.start = cursor.take((cursor.readInteger(0, 2 ** 31 - 1) as number) | 0);
      span.end = cursor.at;
      return isValid(span) ? span : malformed();
    },
  };
}

function uuidEncoding({ u8 }: Heap): Encoding {
  const text = Buffer.alloc(UUID_LENGTH);
  return {
    write(cursor, { start }: Span) {
      packUuid(u8, cursor.at, u8, start);
      cursor.at += UUID_BYTES;
    },
    read(cursor) {
      unpackUuid(text, 0, u8, cursor.take(UUID_BYTES));
      return text;
    },
  };
}
