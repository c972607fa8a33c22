import { DateTimeValue } from "./date-time-value.js";
import { type DifferenceOptions, difference, largestUnitOf } from "./difference.js";
import { type Duration, type DurationLike, shiftDateTime, UNITS } from "./duration.js";
import { checkFields, DATE_TIME_FIELDS, type DateTimeFields, epochDayFrom, epochDayWith, ticksWith } from "./fields.js";
import { isInstance } from "./is-instance.js";
import { DATE_LENGTH, readDate, readTimeAfterDate } from "./iso-read.js";
import { refuseText } from "./iso-refusal.js";
import { PlainDate } from "./plain-date.js";

export type PlainDateTimeLike = PlainDateTime | PlainDate | DateTimeFields | string;

/**
 * A date and a time of day, exact to 100 ns, with no zone. Every day has 24 hours, wherever the machine is.
 *
 * @example
 * PlainDateTime.from("2024-03-10T01:30").add({ hours: 1 }).toString(); // "2024-03-10 02:30:00"
 */
export class PlainDateTime extends DateTimeValue<PlainDateTimeLike> {
  declare readonly epochDay: number;
  declare readonly ticks: number;

  /** For generated code: checks nothing. Prefer {@link PlainDateTime.from}. */
  constructor(epochDay: number, ticks: number) {
    super();
    this.epochDay = epochDay;
    this.ticks = ticks;
  }

  /** Reads a date, `T` or a space, and a time; a bare date is midnight. Anything else is undefined. */
  static parse(text: string): PlainDateTime | undefined {
    const epochDay = readDate(text);
    const ticks = text.length === DATE_LENGTH ? 0 : readTimeAfterDate(text, text.length);
    return Number.isNaN(epochDay + ticks) ? undefined : new PlainDateTime(epochDay | 0, ticks);
  }

  /** Converts text, `{ year, month, day, hour, ... }` or a PlainDate (at midnight), or throws the reason. */
  static from(value: PlainDateTimeLike): PlainDateTime {
    return coerce(value);
  }

  /** -1, 0 or 1, for `Array.prototype.sort`. */
  static compare(a: PlainDateTimeLike, b: PlainDateTimeLike): number {
    return Math.sign(coerce(a).order(b));
  }

  /** Replaces fields, treating the day as {@link PlainDate.with} does. */
  with(fields: Partial<DateTimeFields>): PlainDateTime {
    checkFields(fields, DATE_TIME_FIELDS, "PlainDateTime.with");
    return new PlainDateTime(epochDayWith(this.epochDay, fields), ticksWith(this.ticks, fields));
  }

  /** Adds years and months, stopping at the end of a shorter month, and then the smaller units. */
  add(duration: DurationLike): PlainDateTime {
    const { epochDay, ticks } = shiftDateTime(this.epochDay, this.ticks, duration, 1);
    return new PlainDateTime(epochDay, ticks);
  }

  subtract(duration: DurationLike): PlainDateTime {
    const { epochDay, ticks } = shiftDateTime(this.epochDay, this.ticks, duration, -1);
    return new PlainDateTime(epochDay, ticks);
  }

  /**
   * The duration from this value to `other`, from days down unless `largestUnit` says otherwise.
   *
   * @example
   * PlainDateTime.from("2024-03-10 22:00").until("2024-03-11 00:30", { largestUnit: "minutes" }).minutes; // 150
   */
  until(other: PlainDateTimeLike, options?: DifferenceOptions): Duration {
    return difference(this, coerce(other), largestUnitOf(options, UNITS, "days"), 1);
  }

  /** {@link until}, negated. */
  since(other: PlainDateTimeLike, options?: DifferenceOptions): Duration {
    return difference(this, coerce(other), largestUnitOf(options, UNITS, "days"), -1);
  }

  static override get name(): string {
    return "PlainDateTime";
  }

  override get [Symbol.toStringTag](): "PlainDateTime" {
    return "PlainDateTime";
  }

  protected override order(other: PlainDateTimeLike): number {
    const { epochDay, ticks } = coerce(other);
    return this.epochDay - epochDay || this.ticks - ticks;
  }
}

// Outside the class for the reason given on TemporalValue.
function coerce(value: PlainDateTimeLike): PlainDateTime {
  return isInstance(value, PlainDateTime) ? value : convert(value);
}

function convert(value: PlainDate | DateTimeFields | string): PlainDateTime {
  if (typeof value === "string") return PlainDateTime.parse(value) ?? refuseText(value, "PlainDateTime");
  if (value instanceof PlainDate) return new PlainDateTime(value.epochDay, 0);
  checkFields(value, DATE_TIME_FIELDS, "PlainDateTime");
  return new PlainDateTime(epochDayFrom(value), ticksWith(0, value));
}
