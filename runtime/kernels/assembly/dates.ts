import { byteAt, copyBytes } from "./bytes";
import { cellEnd, cellStart, markNull, respell, spareOf } from "./cells";
import { eightDigits, hasBadPlace, pairsOf, powerOfTen, valueOfDigits, ZEROS } from "./digits";
import { CELL_VALUE, STAMP_DAY, STAMP_OFFSET, STAMP_TICKS } from "./layout";

const SPACE = 32;
const PLUS = 43;
const HYPHEN = 45;
const POINT = 46;
const ZERO = 48;
const COLON = 58;
const LETTER_T = 84;
const LETTER_Z = 90;
const TICKS_PER_SECOND: i64 = 10_000_000;
const NO_DAY = i32.MIN_VALUE;
/** The calendar arithmetic counts from 0000-03-01, which puts the leap day at a year's end. */
const DAYS_BEFORE_1970: u32 = 719468;

/** The ten bytes `YYYY-MM-DD` as four numbers of two digits, each in 16 bits, or 0 if they are not a date. */
function datePairs(at: i32): u64 {
  const head = load<u64>(at);
  const packed = (head & 0xffffffff) | ((head >> 8) & 0xffff00000000) | (u64(load<u16>(at + 8)) << 48);
  const pairs = pairsOf(packed ^ ZEROS);
  const month = u32(u8(pairs >> 32));
  const day = u32(pairs >> 48);
  if (hasBadPlace(packed ^ ZEROS) || u32(pairs) === 0 || (head & 0xff0000ff00000000) !== 0x2d00002d00000000) return 0;
  // Two bits a month: how many days past 28 it has.
  const length: u32 = 28 + ((u32(0x3bbeecc) >> (2 * month)) & 3);
  if (month - 1 < 12 && day - 1 < length) return pairs;
  const year = yearOf(pairs);
  return month === 2 && day === 29 && year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0) ? pairs : 0;
}

function yearOf(pairs: u64): u32 {
  return u32(u8(pairs)) * 100 + u32(u8(pairs >> 16));
}

/** The day number of the ten bytes `YYYY-MM-DD`, or NO_DAY. */
function readDate(at: i32): i32 {
  const pairs = inline.always(datePairs(at));
  if (pairs === 0) return NO_DAY;
  const month = u32(u8(pairs >> 32));
  const early = u32(month < 3);
  const years = yearOf(pairs) - early;
  const daysInYear = (153 * (month + 12 * early - 3) + 2) / 5 + u32(pairs >> 48) - 1;
  return i32(365 * years + years / 4 - years / 100 + years / 100 / 4 + daysInYear - DAYS_BEFORE_1970);
}

/** The ticks of `HH:MM:SS` with up to seven fraction digits, or -1. */
function readTime(at: i32, end: i32): i64 {
  const text = load<u64>(at);
  const digits = valueOfDigits((text & 0xffff) | ((text >> 8) & 0xffff0000) | ((text >> 16) & 0xffff00000000), 6);
  if (end - at < 8 || digits < 0 || (text & 0x0000ff0000ff0000) !== 0x00003a00003a0000) return -1;
  const hour = u32(digits) / 10000;
  const minute = (u32(digits) / 100) % 100;
  const second = u32(digits) % 100;
  if (hour > 23 || minute > 59 || second > 59) return -1;
  const ticks = i64(hour * 3600 + minute * 60 + second) * TICKS_PER_SECOND;
  if (end - at === 8) return ticks;
  const places = end - at - 9;
  if (byteAt(at + 8) !== POINT || places < 1 || places > 7) return -1;
  const fraction = valueOfDigits(load<u64>(at + 9), places);
  return fraction < 0 ? -1 : ticks + fraction * powerOfTen(7 - places);
}

/** Where a time's text ends without the zeros at the end of its fraction. */
function trimFraction(time: i32, end: i32): i32 {
  let trimmed = end;
  while (trimmed > time + 8 && byteAt(trimmed - 1) === ZERO) trimmed--;
  return trimmed === time + 9 ? time + 8 : trimmed;
}

export function writeDate(to: i32, epochDay: i32): i32 {
  const quarters = 4 * (u32(epochDay) + DAYS_BEFORE_1970) + 3;
  const quartersInCentury = (quarters % 146097) | 3;
  const fifths = 5 * ((quartersInCentury % 1461) / 4) + 2;
  const early = u32(fifths / 153 >= 10);
  const year = 100 * (quarters / 146097) + quartersInCentury / 1461 + early;
  const digits = eightDigits(year * 10000 + (fifths / 153 + 3 - 12 * early) * 100 + (fifths % 153) / 5 + 1);
  store<u64>(to, (digits & 0xffffffff) | ((digits & 0xffff00000000) << 8) | 0x2d00002d00000000);
  store<u16>(to + 8, u16(digits >> 48));
  return to + 10;
}

export function writeTime(to: i32, ticks: f64): i32 {
  const seconds = u32(i64(ticks) / TICKS_PER_SECOND);
  const digits = eightDigits((seconds / 3600) * 10000 + ((seconds / 60) % 60) * 100 + (seconds % 60)) >> 16;
  const spaced = (digits & 0xffff) | ((digits & 0xffff0000) << 8) | ((digits & 0xffff00000000) << 16);
  store<u64>(to, spaced | 0x00003a00003a0000);
  const fraction = u32(i64(ticks) - i64(seconds) * TICKS_PER_SECOND);
  if (fraction === 0) return to + 8;
  store<u64>(to + 8, eightDigits(fraction));
  store<u8>(to + 8, POINT);
  return trimFraction(to, to + 16);
}

export function writeTimestamp(to: i32, epochDay: i32, ticks: f64): i32 {
  store<u8>(writeDate(to, epochDay), SPACE);
  return writeTime(to + 11, ticks);
}

export function writeOffset(to: i32, minutes: i32): i32 {
  const digits = eightDigits(u32(abs(minutes) / 60) * 100 + u32(abs(minutes) % 60));
  store<u8>(to, minutes < 0 ? HYPHEN : PLUS);
  store<u16>(to + 1, u16(digits >> 32));
  store<u8>(to + 3, COLON);
  store<u16>(to + 4, u16(digits >> 48));
  return to + 6;
}

export function checkDates(first: i32, end: i32, rowSize: i32, offset: i32, nullable: bool): i32 {
  for (let row = first; row < end; row += rowSize) {
    const cell = row + offset;
    const length = cellEnd(cell) - cellStart(cell);
    if (nullable && length === 0) {
      markNull(row, cell);
      continue;
    }
    const day = length === 10 ? readDate(cellStart(cell)) : NO_DAY;
    if (day === NO_DAY) return row;
    store<f64>(cell, f64(day), CELL_VALUE);
  }
  return end;
}

/** For a column whose values nothing uses: passes dates without working out their day numbers. */
export function passDates(first: i32, end: i32, rowSize: i32, offset: i32): i32 {
  for (let row = first; row < end; row += rowSize) {
    const span = load<u64>(row + offset);
    if (i32(span >> 32) - i32(span) !== 10 || inline.always(datePairs(i32(span))) === 0) return row;
  }
  return end;
}

export function checkTimes(first: i32, end: i32, rowSize: i32, offset: i32, nullable: bool): i32 {
  for (let row = first; row < end; row += rowSize) {
    const cell = row + offset;
    const start = cellStart(cell);
    if (nullable && start === cellEnd(cell)) {
      markNull(row, cell);
      continue;
    }
    const ticks = readTime(start, cellEnd(cell));
    if (ticks < 0) return row;
    store<f64>(cell, f64(ticks), CELL_VALUE);
    const trimmed = trimFraction(start, cellEnd(cell));
    if (trimmed !== cellEnd(cell)) respell(row, cell, start, trimmed);
  }
  return end;
}

/** The minutes of the six bytes `+HH:MM`, or NO_DAY. */
function readOffset(at: i32): i32 {
  const digits = i32(valueOfDigits(u64(load<u16>(at + 1)) | (u64(load<u16>(at + 4)) << 16), 4));
  const sign = byteAt(at);
  if (digits < 0 || digits > 1400 || digits % 100 > 59 || byteAt(at + 3) !== COLON) return NO_DAY;
  if (sign !== PLUS && (sign !== HYPHEN || digits === 0)) return NO_DAY;
  const minutes = (digits / 100) * 60 + (digits % 100);
  return sign === PLUS ? minutes : -minutes;
}

export function checkTimestamps(
  first: i32,
  end: i32,
  rowSize: i32,
  offset: i32,
  nullable: bool,
  spareBase: i32,
  hasOffset: bool,
): i32 {
  for (let row = first; row < end; row += rowSize) {
    const cell = row + offset;
    const start = cellStart(cell);
    let timeEnd = cellEnd(cell);
    if (nullable && start === timeEnd) {
      markNull(row, cell);
      continue;
    }
    if (timeEnd - start < 19) return row;
    const zulu = hasOffset && byteAt(timeEnd - 1) === LETTER_Z;
    if (hasOffset) timeEnd -= zulu ? 1 : 6;
    const minutes = hasOffset && !zulu ? readOffset(timeEnd) : 0;
    const day = readDate(start);
    const ticks = readTime(start + 11, timeEnd);
    const separator = byteAt(start + 10);
    if (day === NO_DAY || minutes === NO_DAY || ticks < 0 || (separator !== SPACE && separator !== LETTER_T))
      return row;
    store<i32>(cell, day, CELL_VALUE + STAMP_DAY);
    store<i32>(cell, minutes, CELL_VALUE + STAMP_OFFSET);
    store<f64>(cell, f64(ticks), CELL_VALUE + STAMP_TICKS);
    const trimmed = trimFraction(start + 11, timeEnd);
    if (trimmed !== timeEnd || separator !== SPACE || zulu) {
      const spare = spareOf(cell, spareBase);
      const spareEnd = copyBytes(spare, start, trimmed);
      store<u8>(spare + 10, SPACE);
      respell(row, cell, spare, hasOffset ? writeOffset(spareEnd, minutes) : spareEnd);
    }
  }
  return end;
}
