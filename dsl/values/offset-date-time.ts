import { checkEpochDay, TICKS_PER_DAY, TICKS_PER_MILLISECOND, TICKS_PER_MINUTE } from "./calendar.js";
import { carryDays, type WallClock } from "./clock.js";
import { DateTimeValue } from "./date-time-value.js";
import { type DifferenceOptions, difference, largestUnitOf } from "./difference.js";
import { type Duration, type DurationLike, shiftDateTime, UNITS } from "./duration.js";
import {
  checkFields,
  DATE_TIME_FIELDS,
  type DateTimeFields,
  epochDayFrom,
  epochDayWith,
  type Offset,
  offsetMinutesFrom,
  ticksWith,
} from "./fields.js";
import { isInstance } from "./is-instance.js";
import { formatOffset } from "./iso-format.js";
import { findOffset, readDate, readOffset, readTimeAfterDate } from "./iso-read.js";
import { refuseText } from "./iso-refusal.js";
import { PlainDateTime } from "./plain-date-time.js";

export interface OffsetDateTimeFields extends DateTimeFields {
  readonly offset: Offset;
}

export type OffsetDateTimeLike = OffsetDateTime | OffsetDateTimeFields | string;

const FIELDS: readonly string[] = [...DATE_TIME_FIELDS, "offset"];

/**
 * A local date and time with its fixed offset from UTC. Fields are local; equality and order are by instant.
 *
 * @example
 * const sent = OffsetDateTime.from("2024-03-10 02:30:00+01:00");
 * sent.hour; // 2
 * sent.equals("2024-03-10T01:30Z"); // true
 */
export class OffsetDateTime extends DateTimeValue<OffsetDateTimeLike> {
  declare readonly epochDay: number;
  declare readonly ticks: number;
  /** Minutes east of UTC, -840 to 840. */
  declare readonly offsetMinutes: number;

  /** For generated code: takes the local day and time, and checks nothing. Prefer {@link OffsetDateTime.from}. */
  constructor(epochDay: number, ticks: number, offsetMinutes: number) {
    super();
    this.epochDay = epochDay;
    this.ticks = ticks;
    this.offsetMinutes = offsetMinutes;
  }

  /** Reads a date, `T` or a space, a time, and `Z`, `+01`, `+0100` or `+01:00`. Anything else is undefined. */
  static parse(text: string): OffsetDateTime | undefined {
    const offsetAt = findOffset(text);
    const epochDay = readDate(text);
    const ticks = readTimeAfterDate(text, offsetAt);
    const minutes = readOffset(text, offsetAt);
    return Number.isNaN(epochDay + ticks + minutes) ? undefined : new OffsetDateTime(epochDay | 0, ticks, minutes | 0);
  }

  /** Converts text or `{ year, month, day, hour, ..., offset }`, or throws the reason why it cannot. */
  static from(value: OffsetDateTimeLike): OffsetDateTime {
    return coerce(value);
  }

  /** -1, 0 or 1 by instant, for `Array.prototype.sort`. */
  static compare(a: OffsetDateTimeLike, b: OffsetDateTimeLike): number {
    return Math.sign(coerce(a).order(b));
  }

  /** The offset as text, such as `+01:00`. */
  get offset(): string {
    return formatOffset(this.offsetMinutes);
  }

  /** Whole milliseconds since 1970-01-01 00:00 UTC, rounded down. */
  get epochMilliseconds(): number {
    const utcTicks = this.ticks - this.offsetMinutes * TICKS_PER_MINUTE;
    return this.epochDay * (TICKS_PER_DAY / TICKS_PER_MILLISECOND) + Math.floor(utcTicks / TICKS_PER_MILLISECOND);
  }

  /** Replaces fields as {@link PlainDateTime.with} does. A new `offset` keeps the local time, so the instant moves. */
  with(fields: Partial<OffsetDateTimeFields>): OffsetDateTime {
    checkFields(fields, FIELDS, "OffsetDateTime.with");
    const minutes = fields.offset === undefined ? this.offsetMinutes : offsetMinutesFrom(fields.offset);
    return new OffsetDateTime(epochDayWith(this.epochDay, fields), ticksWith(this.ticks, fields), minutes);
  }

  /**
   * The same instant at another offset.
   *
   * @example
   * OffsetDateTime.from("2024-03-10 00:30+01:00").withOffset("Z"); // 2024-03-09 23:30:00+00:00
   */
  withOffset(offset: Offset): OffsetDateTime {
    const minutes = offsetMinutesFrom(offset);
    const { epochDay, ticks } = wallClockAt(this, minutes);
    return new OffsetDateTime(checkEpochDay(epochDay), ticks, minutes);
  }

  /** Adds as {@link PlainDateTime.add} does, and keeps the offset. */
  add(duration: DurationLike): OffsetDateTime {
    const { epochDay, ticks } = shiftDateTime(this.epochDay, this.ticks, duration, 1);
    return new OffsetDateTime(epochDay, ticks, this.offsetMinutes);
  }

  subtract(duration: DurationLike): OffsetDateTime {
    const { epochDay, ticks } = shiftDateTime(this.epochDay, this.ticks, duration, -1);
    return new OffsetDateTime(epochDay, ticks, this.offsetMinutes);
  }

  /** The time that passes until `other`, from hours down by default. Days and months are counted at this offset. */
  until(other: OffsetDateTimeLike, options?: DifferenceOptions): Duration {
    return difference(this, wallClockAt(other, this.offsetMinutes), largestUnitOf(options, UNITS, "hours"), 1);
  }

  /** {@link until}, negated. */
  since(other: OffsetDateTimeLike, options?: DifferenceOptions): Duration {
    return difference(this, wallClockAt(other, this.offsetMinutes), largestUnitOf(options, UNITS, "hours"), -1);
  }

  /** The local date and time, without the offset. For UTC, call `withOffset("Z")` first. */
  toPlainDateTime(): PlainDateTime {
    return new PlainDateTime(this.epochDay, this.ticks);
  }

  override toString(): string {
    return super.toString() + this.offset;
  }

  static override get name(): string {
    return "OffsetDateTime";
  }

  override get [Symbol.toStringTag](): "OffsetDateTime" {
    return "OffsetDateTime";
  }

  protected override order(other: OffsetDateTimeLike): number {
    const { epochDay, ticks, offsetMinutes } = coerce(other);
    // The sum is inexact only for values decades apart, and then its sign is not in doubt.
    const localGap = (this.epochDay - epochDay) * TICKS_PER_DAY + (this.ticks - ticks);
    return localGap - (this.offsetMinutes - offsetMinutes) * TICKS_PER_MINUTE;
  }
}

// Outside the class for the reason given on TemporalValue.
function coerce(value: OffsetDateTimeLike): OffsetDateTime {
  return isInstance(value, OffsetDateTime) ? value : convert(value);
}

function convert(value: OffsetDateTimeFields | string): OffsetDateTime {
  if (typeof value === "string") return OffsetDateTime.parse(value) ?? refuseText(value, "OffsetDateTime");
  if (value instanceof PlainDateTime) {
    throw new TypeError(`The PlainDateTime ${value} has no offset. Add one, as in OffsetDateTime.from("${value}Z").`);
  }
  checkFields(value, FIELDS, "OffsetDateTime");
  return new OffsetDateTime(epochDayFrom(value), ticksWith(0, value), offsetMinutesFrom(value.offset));
}

/** What a clock at another offset shows at the same instant. */
function wallClockAt(instant: OffsetDateTimeLike, minutes: number): WallClock {
  const { epochDay, ticks, offsetMinutes } = coerce(instant);
  return carryDays(epochDay, ticks + (minutes - offsetMinutes) * TICKS_PER_MINUTE);
}
