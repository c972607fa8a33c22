import { hourOf, microsecondOf, millisecondOf, minuteOf, nanosecondOf, secondOf } from "./clock.js";
import { type DifferenceOptions, difference, largestUnitOf } from "./difference.js";
import { type Duration, type DurationLike, shiftTime, TIME_UNITS, type TimeUnit } from "./duration.js";
import { checkFields, TIME_FIELDS, type TimeFields, ticksWith } from "./fields.js";
import { isInstance } from "./is-instance.js";
import { formatTime } from "./iso-format.js";
import { readTime } from "./iso-read.js";
import { refuseText } from "./iso-refusal.js";
import { TemporalValue } from "./temporal-value.js";

export type PlainTimeLike = PlainTime | TimeFields | string;

/**
 * A time of day, exact to 100 ns, with no date and no zone.
 *
 * @example
 * PlainTime.from("23:30").add({ hours: 1 }).toString(); // "00:30:00"
 */
export class PlainTime extends TemporalValue<PlainTimeLike> {
  /** 100 ns ticks since midnight. */
  declare readonly ticks: number;

  /** For generated code: checks nothing. Prefer {@link PlainTime.from}. */
  constructor(ticks: number) {
    super();
    this.ticks = ticks;
  }

  /** Reads exactly `hh:mm[:ss[.fraction]]`. Anything else, such as 24:00 or a leap second, is undefined. */
  static parse(text: string): PlainTime | undefined {
    const ticks = readTime(text, 0, text.length);
    return Number.isNaN(ticks) ? undefined : new PlainTime(ticks);
  }

  /** Converts text or `{ hour, minute, ... }`, or throws the reason why it cannot. Missing fields are zero. */
  static from(value: PlainTimeLike): PlainTime {
    return coerce(value);
  }

  /** -1, 0 or 1, for `Array.prototype.sort`. */
  static compare(a: PlainTimeLike, b: PlainTimeLike): number {
    return Math.sign(coerce(a).order(b));
  }

  get hour(): number {
    return hourOf(this.ticks);
  }

  get minute(): number {
    return minuteOf(this.ticks);
  }

  get second(): number {
    return secondOf(this.ticks);
  }

  get millisecond(): number {
    return millisecondOf(this.ticks);
  }

  get microsecond(): number {
    return microsecondOf(this.ticks);
  }

  get nanosecond(): number {
    return nanosecondOf(this.ticks);
  }

  /** Replaces fields, as in `time.with({ minute: 0 })`. */
  with(fields: TimeFields): PlainTime {
    checkFields(fields, TIME_FIELDS, "PlainTime.with");
    return new PlainTime(ticksWith(this.ticks, fields));
  }

  /** Adds hours and smaller units, wrapping at midnight. */
  add(duration: DurationLike): PlainTime {
    return new PlainTime(shiftTime(this.ticks, duration, 1));
  }

  subtract(duration: DurationLike): PlainTime {
    return new PlainTime(shiftTime(this.ticks, duration, -1));
  }

  /** The duration from this time to `other` on the same day, from hours down unless `largestUnit` says otherwise. */
  until(other: PlainTimeLike, options?: DifferenceOptions<TimeUnit>): Duration {
    return between(this, other, options, 1);
  }

  /** {@link until}, negated. */
  since(other: PlainTimeLike, options?: DifferenceOptions<TimeUnit>): Duration {
    return between(this, other, options, -1);
  }

  override toString(): string {
    return formatTime(this.ticks);
  }

  static override get name(): string {
    return "PlainTime";
  }

  override get [Symbol.toStringTag](): "PlainTime" {
    return "PlainTime";
  }

  protected override order(other: PlainTimeLike): number {
    return this.ticks - coerce(other).ticks;
  }
}

// Outside the class for the reason given on TemporalValue.
function coerce(value: PlainTimeLike): PlainTime {
  return isInstance(value, PlainTime) ? value : convert(value);
}

function convert(value: TimeFields | string): PlainTime {
  if (typeof value === "string") return PlainTime.parse(value) ?? refuseText(value, "PlainTime");
  checkFields(value, TIME_FIELDS, "PlainTime");
  return new PlainTime(ticksWith(0, value));
}

function between(start: PlainTime, end: PlainTimeLike, options: DifferenceOptions | undefined, sign: 1 | -1): Duration {
  const unit = largestUnitOf(options, TIME_UNITS, "hours");
  return difference({ epochDay: 0, ticks: start.ticks }, { epochDay: 0, ticks: coerce(end).ticks }, unit, sign);
}
