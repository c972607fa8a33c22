import type { ValueType } from "../../dsl/columns/column-type.js";
import { describeValueType } from "../../dsl/columns/column-type.js";
import { MAX_EPOCH_DAY, MIN_EPOCH_DAY, TICKS_PER_MINUTE } from "../../dsl/values/calendar.js";
import { carryDays } from "../../dsl/values/clock.js";
import { OffsetDateTime } from "../../dsl/values/offset-date-time.js";
import { PlainDateTime } from "../../dsl/values/plain-date-time.js";
import { PlainTime } from "../../dsl/values/plain-time.js";
import type { Scalar } from "../values/codec.js";
import { codecOf } from "../values/codecs.js";
import { refuse } from "../values/problem.js";
import { type ConversionPlan, refuseIdleOption, refusePair } from "./conversion-plan.js";
import { type DatePattern, parseDatePattern } from "./date-pattern.js";
import { dateReader } from "./date-reader.js";
import { dateWriter } from "./date-writer.js";
import { type Moment, type MomentParts, refuseLostPart, showMoment } from "./moment.js";
import { refuseFormat, refuseSetting } from "./notation.js";
import { CUT } from "./truncation.js";

interface MomentType extends MomentParts {
  momentOf(scalar: Scalar): Moment;
  scalarOf(moment: Moment): Scalar;
}

const MOMENT_TYPES: Partial<Record<ValueType["kind"], MomentType>> = {
  date: {
    hasDate: true,
    hasTime: false,
    hasOffset: false,
    momentOf: (epochDay) => ({ epochDay: epochDay as number }),
    scalarOf: ({ epochDay = 0 }) => epochDay,
  },
  time: {
    hasDate: false,
    hasTime: true,
    hasOffset: false,
    momentOf: (ticks) => ({ ticks: ticks as number }),
    scalarOf: ({ ticks = 0 }) => ticks,
  },
  timestamp: {
    hasDate: true,
    hasTime: true,
    hasOffset: false,
    momentOf: (stamp) => stamp as Moment,
    scalarOf: ({ epochDay = 0, ticks = 0 }) => new PlainDateTime(epochDay | 0, ticks),
  },
  timestampOffset: {
    hasDate: true,
    hasTime: true,
    hasOffset: true,
    momentOf: (stamp) => stamp as Moment,
    scalarOf: ({ epochDay = 0, ticks = 0, offsetMinutes = 0 }) =>
      new OffsetDateTime(epochDay | 0, ticks, offsetMinutes | 0),
  },
};

export const isMoment = ({ kind }: ValueType): boolean => kind in MOMENT_TYPES;

/** Converts between date and time types, and between one of them and text. Writing text needs a format. */
export function momentConversion(plan: ConversionPlan): (scalar: Scalar) => Scalar {
  const [from, to] = [MOMENT_TYPES[plan.from.kind], MOMENT_TYPES[plan.to.kind]];
  const pattern = plan.format === undefined ? undefined : parseDatePattern(plan.format);
  const [source, target] = [from ?? pattern, (to ?? pattern) as MomentParts];
  const read = from?.momentOf ?? (pattern ? dateReader(pattern, plan) : isoReader(plan, target));
  const write = to ? typeWriter(plan, to) : dateWriter(pattern as DatePattern, plan, plan.shortening);
  checkPattern(plan, pattern);
  if (source !== undefined) checkParts(plan, source, target);
  const { offsetMinutes } = plan;
  if (offsetMinutes === undefined) return (scalar) => write(read(scalar as string));
  const shownOffset = target.hasOffset ? offsetMinutes : undefined;
  return (scalar) => write({ ...wallClockAt(read(scalar as string), offsetMinutes), offsetMinutes: shownOffset });
}

/** Reads the canonical text of any of the types, so that a part too many is a truncation and not an error. */
function isoReader({ to, offsetMinutes }: ConversionPlan, target: MomentParts): (text: string) => Moment {
  const { parse } = codecOf(to);
  const needsOffset = target.hasOffset && offsetMinutes === undefined;
  const readStamp = (text: string) =>
    (needsOffset ? undefined : PlainDateTime.parse(text)) ?? OffsetDateTime.parse(text);
  const readTime = (text: string) => PlainTime.parse(text) ?? (text.includes(":") ? readStamp(text) : undefined);
  const read = target.hasDate ? readStamp : readTime;
  // The codec refuses whatever is left, and says why.
  return (text) => read(text) ?? (parse(text) as Moment);
}

function typeWriter({ to, shortening }: ConversionPlan, type: MomentType): (moment: Moment) => Scalar {
  if (shortening) return type.scalarOf;
  const name = describeValueType(to);
  return (moment) => {
    if (!type.hasDate && moment.epochDay !== undefined) refuseLostPart(moment, "date", name);
    if (!type.hasTime && moment.ticks) refuseLostPart(moment, "time of day", name);
    if (!type.hasOffset && moment.offsetMinutes) refuseLostPart(moment, "offset", name);
    return type.scalarOf(moment);
  };
}

/** What a clock at this offset shows. A moment with no offset of its own is taken to be there already. */
function wallClockAt(moment: Moment, wanted: number): Moment {
  const { epochDay, ticks = 0, offsetMinutes = wanted } = moment;
  const moved = carryDays(epochDay ?? 0, ticks + (wanted - offsetMinutes) * TICKS_PER_MINUTE);
  if (moved.epochDay >= MIN_EPOCH_DAY && moved.epochDay <= MAX_EPOCH_DAY) {
    return epochDay === undefined ? { ticks: moved.ticks } : moved;
  }
  refuse("out_of_range", showMoment(moment), "is outside the years 1 to 9999 at that offset", "Keep its own offset.");
}

function checkPattern(plan: ConversionPlan, pattern: DatePattern | undefined): void {
  if (pattern === undefined && plan.locale !== undefined) {
    const hint = 'Give one such as { format: "dd.MM.yyyy" }: rowfuse does not guess the order of day and month.';
    refuseSetting("invalid_option", "A locale for dates or times needs a format.", hint);
  }
  const hasShortYear = pattern?.fields.year === "yy";
  if (plan.twoDigitYearMax !== undefined && !hasShortYear)
    refuseIdleOption(plan, "twoDigitYearMax", "a format with yy");
  if (hasShortYear && plan.twoDigitYearMax === undefined && !plan.shortening) {
    const hint = 'Say which years yy stands for with { twoDigitYearMax: 2049 }, or give { onTruncation: "cut" }.';
    refuseFormat(pattern.format, "would lose every value's century", hint);
  }
}

/** Refuses a conversion that would have to make up a part, or that would truncate every value. */
function checkParts(plan: ConversionPlan, source: MomentParts, target: MomentParts): void {
  const { format, offsetMinutes, shortening } = plan;
  function refuseLack(part: string, hint: string): never {
    if (format === undefined) refusePair(plan, hint);
    const complaint =
      plan.to.kind === "string"
        ? `shows ${part}, which a ${describeValueType(plan.from)} lacks`
        : `lacks ${part}, which a ${describeValueType(plan.to)} needs`;
    refuseFormat(format, complaint, hint);
  }

  if (target.hasDate && !source.hasDate) refuseLack("a date", "There is no date to take. Derive the value instead.");
  if (!target.hasDate && !source.hasTime) refuseLack("a time", "There is no time to take. Derive the value instead.");
  if (target.hasOffset && !source.hasOffset && offsetMinutes === undefined) {
    refuseLack("an offset", 'Say which offset the values have, as in { offset: "+01:00" } or { offset: "Z" }.');
  }
  if (offsetMinutes !== undefined && !source.hasOffset && !target.hasOffset) {
    refuseIdleOption(plan, "offset", "adding or removing an offset from UTC");
  }
  if (source.hasDate && !target.hasDate && !shortening) {
    refuseSetting("invalid_option", "Every value would lose its date.", CUT);
  }
}
