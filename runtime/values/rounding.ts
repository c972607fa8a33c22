// Makes a number or a time fit a database's column, for a load with `rounds`.
import { type Kind, scaleOf, type ValueType } from "../../dsl/columns/column-type.js";
import { MAX_EPOCH_DAY, TICKS_PER_DAY, TICKS_PER_MILLISECOND, TICKS_PER_SECOND } from "../../dsl/values/calendar.js";
import { carryDays } from "../../dsl/values/clock.js";
import { formatUnits, parseDecimal } from "../../dsl/values/decimal-text.js";
import { OffsetDateTime } from "../../dsl/values/offset-date-time.js";
import { PlainDate } from "../../dsl/values/plain-date.js";
import { PlainDateTime } from "../../dsl/values/plain-date-time.js";
import { PlainTime } from "../../dsl/values/plain-time.js";
import { rescaleUnits } from "../../dsl/values/units.js";
import type { DatabaseColumn, Limits } from "../plan/database-column.js";
import { EXACT_NUMBERS, NUMBERS } from "./codecs.js";

const THIRDS_PER_SECOND = 300;
const STAMPS: readonly Kind[] = ["timestamp", "timestampOffset"];

/** Whether the column rounds, and some values of the type need it. */
export function isRounded(from: ValueType, { type, takes, limits = {}, rounds }: DatabaseColumn): boolean {
  if (!rounds || takes !== undefined) return false;
  const isText = from.kind === "string";
  if (type.kind === "float")
    return isText || (NUMBERS.includes(from.kind) && !(from.kind === "float" && from.bits <= type.bits));
  if (EXACT_NUMBERS.includes(type.kind)) {
    const hasMoreDigits = from.kind === "decimal" && from.scale > scaleOf(type);
    return (
      isText || from.kind === "float" || hasMoreDigits || (limits.step !== undefined && NUMBERS.includes(from.kind))
    );
  }
  if (from.kind === type.kind) return Boolean(limits.step || limits.countsThirds || limits.isUtcOnly);
  if (type.kind === "timestampOffset") return isText;
  return ["date", "time", "timestamp"].includes(type.kind) && (isText || STAMPS.includes(from.kind));
}

/** The text of the nearest value that the column holds. Any text that is no such value is left for the column to refuse. */
export function roundedText(text: string, { type, limits = {} }: DatabaseColumn): string {
  if (type.kind === "float") return text;
  const trimmed = text.trim();
  if (EXACT_NUMBERS.includes(type.kind)) {
    const parts = parseDecimal(trimmed);
    const scale = scaleOf(type);
    const kept = scale - Math.log10(limits.step ?? 1);
    return parts ? formatUnits(rescaleUnits(rescaleUnits(parts.units, parts.scale, kept), kept, scale), scale) : text;
  }
  const zoned = OffsetDateTime.parse(trimmed);
  const given = zoned && limits.isUtcOnly ? zoned.withOffset(0) : (zoned ?? PlainDateTime.parse(trimmed));
  if (type.kind === "time") {
    const time = given ?? PlainTime.parse(trimmed);
    return time ? String(new PlainTime(roundedTicks(time.ticks, limits, false))) : text;
  }
  if (given === undefined) return text;
  if (type.kind === "date") return String(new PlainDate(given.epochDay));
  const { epochDay, ticks } = carryDays(
    given.epochDay,
    roundedTicks(given.ticks, limits, given.epochDay < MAX_EPOCH_DAY),
  );
  const keepsOffset = type.kind === "timestampOffset" && given instanceof OffsetDateTime;
  return String(
    keepsOffset ? new OffsetDateTime(epochDay, ticks, given.offsetMinutes) : new PlainDateTime(epochDay, ticks),
  );
}

/** @param hasNextDay If not, the end of the day is cut, and not rounded up. */
function roundedTicks(ticks: number, { step = 1, countsThirds }: Limits, hasNextDay: boolean): number {
  function by(round: (count: number) => number): number {
    if (!countsThirds) return round(ticks / step) * step;
    const thirds = round((ticks * THIRDS_PER_SECOND) / TICKS_PER_SECOND);
    return Math.round((thirds * 1000) / THIRDS_PER_SECOND) * TICKS_PER_MILLISECOND;
  }
  const nearest = by(Math.round);
  return nearest < TICKS_PER_DAY || hasNextDay ? nearest : by(Math.floor);
}
