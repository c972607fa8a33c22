import { DateValue } from "./date-value.js";
import { type DifferenceOptions, difference, largestUnitOf } from "./difference.js";
import { DATE_UNITS, type DateUnit, type Duration, type DurationLike, shiftDate } from "./duration.js";
import { checkFields, DATE_FIELDS, type DateFields, epochDayFrom, epochDayWith } from "./fields.js";
import { isInstance } from "./is-instance.js";
import { formatDate } from "./iso-format.js";
import { DATE_LENGTH, readDate } from "./iso-read.js";
import { refuseText } from "./iso-refusal.js";

export type PlainDateLike = PlainDate | DateFields | string;

/**
 * A calendar date in the years 1 to 9999, with no time and no zone.
 *
 * @example
 * PlainDate.from("2024-01-31").add({ months: 1 }).toString(); // "2024-02-29"
 */
export class PlainDate extends DateValue<PlainDateLike> {
  declare readonly epochDay: number;

  /** For generated code: checks nothing. Prefer {@link PlainDate.from}. */
  constructor(epochDay: number) {
    super();
    this.epochDay = epochDay;
  }

  /** Reads exactly `YYYY-MM-DD`. Anything else, or a day that does not exist, is undefined. */
  static parse(text: string): PlainDate | undefined {
    const epochDay = text.length === DATE_LENGTH ? readDate(text) : Number.NaN;
    return Number.isNaN(epochDay) ? undefined : new PlainDate(epochDay | 0);
  }

  /** Converts text or `{ year, month, day }`, or throws the reason why it cannot. */
  static from(value: PlainDateLike): PlainDate {
    return coerce(value);
  }

  /** -1, 0 or 1, for `Array.prototype.sort`. */
  static compare(a: PlainDateLike, b: PlainDateLike): number {
    return Math.sign(coerce(a).order(b));
  }

  /**
   * Replaces fields. A day that is not given moves back to the end of a shorter month; one that is given must exist.
   *
   * @example
   * date.with({ day: date.daysInMonth }); // the end of the month
   */
  with(fields: Partial<DateFields>): PlainDate {
    checkFields(fields, DATE_FIELDS, "PlainDate.with");
    return new PlainDate(epochDayWith(this.epochDay, fields));
  }

  /** Adds years and months, stopping at the end of a shorter month, and then weeks and days. */
  add(duration: DurationLike): PlainDate {
    return new PlainDate(shiftDate(this.epochDay, duration, 1));
  }

  subtract(duration: DurationLike): PlainDate {
    return new PlainDate(shiftDate(this.epochDay, duration, -1));
  }

  /**
   * The duration from this date to `other`, in days unless `largestUnit` says otherwise.
   *
   * @example
   * PlainDate.from("1990-06-15").until("2024-03-10", { largestUnit: "years" }).years; // 33
   */
  until(other: PlainDateLike, options?: DifferenceOptions<DateUnit>): Duration {
    return between(this, other, options, 1);
  }

  /** {@link until}, negated. */
  since(other: PlainDateLike, options?: DifferenceOptions<DateUnit>): Duration {
    return between(this, other, options, -1);
  }

  override toString(): string {
    return formatDate(this.epochDay);
  }

  static override get name(): string {
    return "PlainDate";
  }

  override get [Symbol.toStringTag](): "PlainDate" {
    return "PlainDate";
  }

  protected override order(other: PlainDateLike): number {
    return this.epochDay - coerce(other).epochDay;
  }
}

// Outside the class for the reason given on TemporalValue.
function coerce(value: PlainDateLike): PlainDate {
  return isInstance(value, PlainDate) ? value : convert(value);
}

function convert(value: DateFields | string): PlainDate {
  if (typeof value === "string") return PlainDate.parse(value) ?? refuseText(value, "PlainDate");
  checkFields(value, DATE_FIELDS, "PlainDate");
  return new PlainDate(epochDayFrom(value));
}

function between(start: PlainDate, end: PlainDateLike, options: DifferenceOptions | undefined, sign: 1 | -1): Duration {
  const unit = largestUnitOf(options, DATE_UNITS, "days");
  return difference({ epochDay: start.epochDay, ticks: 0 }, { epochDay: coerce(end).epochDay, ticks: 0 }, unit, sign);
}
