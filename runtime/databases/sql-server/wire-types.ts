// Values as TDS has them, for parameters and bulk loads. The driver's own writers pass decimals through a double,
// cut money short, and stamp the machine's offset on a datetimeoffset.

import { scaleOf, type ValueType } from "../../../dsl/columns/column-type.js";
import { MAX_EPOCH_DAY, MIN_EPOCH_DAY, TICKS_PER_MILLISECOND, TICKS_PER_MINUTE } from "../../../dsl/values/calendar.js";
import { carryDays } from "../../../dsl/values/clock.js";
import type { OffsetDateTime } from "../../../dsl/values/offset-date-time.js";
import { rescaleUnits, type Units } from "../../../dsl/values/units.js";
import type { Scalar, Stamp } from "../../values/codec.js";
import { bytesOfGuid } from "../../values/guid-bytes.js";
import { refuse } from "../../values/problem.js";
import type { ByteWriter } from "./byte-writer.js";
import { EPOCH_DAY_OF_1900, MONEY_SCALE } from "./exact-reader.js";
import { MOST_BYTES } from "./types.js";

export interface WireType {
  readonly declaration: string;
  /** The bytes that announce it. */
  readonly info: readonly number[];
  write(to: ByteWriter, value: Scalar | null): void;
}

const IDS = {
  uuid: 0x24,
  int: 0x26,
  date: 0x28,
  time: 0x29,
  datetime2: 0x2a,
  datetimeoffset: 0x2b,
  bit: 0x68,
  decimal: 0x6a,
  numeric: 0x6c,
  float: 0x6d,
  money: 0x6e,
  datetime: 0x6f,
};
const VARIABLE_IDS = { varbinary: 0xa5, varchar: 0xa7, binary: 0xad, nvarchar: 0xe7 };
const SIZES: Readonly<Record<string, number>> = { tinyint: 1, smallint: 2, int: 4, real: 4, smallmoney: 4 };
const UNKNOWN_LENGTH = -2n;

/**
 * @param declaration A type that the value fits. Text is `varchar` only if it is ASCII, and else `nvarchar`.
 * @param from The type of the scalars.
 */
export function wireTypeOf(declaration: string, from: ValueType, collation: Uint8Array): WireType {
  const [name, first, second] = declaration.split(/[(,)]/);
  const size = SIZES[name] ?? 8;
  const unitsOf = (value: Scalar, scale: number) => BigInt(rescaleUnits(value as Units, scaleOf(from), scale));

  /** A byte of length comes first, which is 0 for a null. */
  function sized<Value = number>(
    info: number[],
    length: number,
    write: (to: ByteWriter, value: Value) => unknown,
  ): WireType {
    return {
      declaration,
      info,
      write: (to, value) => (value === null ? to.integer(0, 1) : write(to.integer(length, 1), value as Value)),
    };
  }

  const digits = Number(first);
  const timeSize = digits <= 2 ? 3 : digits <= 4 ? 4 : 5;
  const time = (to: ByteWriter, ticks: number) => to.integer(ticks / 10 ** (7 - digits), timeSize);
  const date = (to: ByteWriter, day: number) => to.integer(day - MIN_EPOCH_DAY, 3);

  switch (name) {
    case "bit":
      return sized([IDS.bit, 1], 1, (to, value) => to.integer(value, 1));
    case "tinyint":
    case "smallint":
    case "int":
      return sized([IDS.int, size], size, (to, value) => to.integer(value, size));
    case "bigint":
      return sized<Units>([IDS.int, size], size, (to, value) => to.bigInteger(BigInt(value), size));
    case "real":
    case "float":
      return sized([IDS.float, size], size, (to, value) =>
        Number.isFinite(value)
          ? to.float(value, size)
          : refuse("invalid_value", value, "is not a number that SQL Server has"),
      );
    case "decimal":
    case "numeric": {
      // TDS allows fewer bytes for fewer digits, but Babelfish would then store another number.
      const length = 17;
      return sized<Units>([IDS[name], length, digits, Number(second)], length, (to, value) => {
        const units = unitsOf(value, Number(second));
        to.integer(units < 0n ? 0 : 1, 1).bigInteger(units < 0n ? -units : units, length - 1);
      });
    }
    case "smallmoney":
    case "money":
      return sized<Units>([IDS.money, size], size, (to, value) => {
        const units = unitsOf(value, MONEY_SCALE);
        (size === 8 ? to.bigInteger(units >> 32n, 4) : to).bigInteger(units, 4);
      });
    case "uniqueidentifier":
      return sized<string>([IDS.uuid, 16], 16, (to, value) => to.add(bytesOfGuid(value)));
    case "date":
      return sized([IDS.date], 3, date);
    case "time":
      return sized([IDS.time, digits], timeSize, time);
    case "datetime2":
      return sized<Stamp>([IDS.datetime2, digits], timeSize + 3, (to, { epochDay, ticks }) =>
        date(time(to, ticks), epochDay),
      );
    case "datetimeoffset":
      return sized<OffsetDateTime>([IDS.datetimeoffset, digits], timeSize + 5, (to, value) => {
        const { epochDay, ticks } = carryDays(value.epochDay, value.ticks - value.offsetMinutes * TICKS_PER_MINUTE);
        if (epochDay < MIN_EPOCH_DAY || epochDay > MAX_EPOCH_DAY)
          refuse("out_of_range", value, "is outside the years 1 to 9999 in UTC, which is how SQL Server keeps it");
        date(time(to, ticks), epochDay).integer(value.offsetMinutes, 2);
      });
    case "datetime":
      return sized<Stamp>([IDS.datetime, 8], 8, (to, { epochDay, ticks }) =>
        to.integer(epochDay - EPOCH_DAY_OF_1900, 4).integer(Math.round((0.3 * ticks) / TICKS_PER_MILLISECOND), 4),
      );
    case "smalldatetime":
      return sized<Stamp>([IDS.datetime, 4], 4, (to, { epochDay, ticks }) =>
        to.integer(epochDay - EPOCH_DAY_OF_1900, 2).integer(ticks / TICKS_PER_MINUTE, 2),
      );
    default:
      return variableType(declaration, name as keyof typeof VARIABLE_IDS, digits, collation);
  }
}

/** @param length NaN for `max`, whose values go in pieces. */
function variableType(
  declaration: string,
  name: keyof typeof VARIABLE_IDS,
  length: number,
  collation: Uint8Array,
): WireType {
  const isText = name.endsWith("char");
  const most = name === "nvarchar" ? 2 * length : length;
  const isLarge = !(most <= MOST_BYTES);
  return {
    declaration,
    info: [VARIABLE_IDS[name], ...(isLarge ? [0xff, 0xff] : [most & 0xff, most >> 8]), ...(isText ? collation : [])],
    write(to, value) {
      if (value === null) return isLarge ? to.bigInteger(-1n, 8) : to.integer(-1, 2);
      const bytes = isText
        ? Buffer.from(value as string, name === "nvarchar" ? "utf16le" : "latin1")
        : (value as Uint8Array);
      if (!isLarge) return to.integer(bytes.length, 2).add(bytes);
      to.bigInteger(UNKNOWN_LENGTH, 8);
      return (bytes.length > 0 ? to.integer(bytes.length, 4).add(bytes) : to).integer(0, 4);
    },
  };
}

/** A type for the driver that writes the bytes it is given as they are. Version 19 generates, and 20 writes. */
export function asDriverType({ declaration, info }: WireType): object {
  type Target = { writeBuffer(bytes: Buffer): void };
  return {
    id: 0,
    name: "Encoded",
    declaration: () => declaration,
    validate: (bytes: Buffer) => bytes,
    generateTypeInfo: () => Buffer.from(info),
    generateParameterLength: ({ value }: { value: Buffer }) => value,
    generateParameterData: () => [],
    writeTypeInfo: (target: Target) => target.writeBuffer(Buffer.from(info)),
    writeValue: (target: Target, { value }: { value: Buffer }) => void target.writeBuffer(value),
  };
}
