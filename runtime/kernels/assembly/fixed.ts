import { byteAt, matching } from "./bytes";
import {
  CELL_START,
  CR,
  CURSOR_AT,
  CURSOR_END,
  CURSOR_LINE,
  FIXED_CELL,
  FIXED_END_PAD,
  FIXED_GAP,
  FIXED_SIZE,
  FIXED_START_PAD,
  FIXED_WIDTH,
  LF,
  ROW_END,
  ROW_FLAGS,
  ROW_LINE,
  ROW_START,
} from "./layout";

const EACH_BYTE: u64 = 0x0101010101010101;

function isLineEnd(byte: i32): bool {
  return byte === LF || byte === CR;
}

function lineEndsAt(at: i32): v128 {
  const bytes = v128.load(at);
  return v128.or(matching(bytes, LF), matching(bytes, CR));
}

/** Every chunk ends with a line end, so there is one. */
function nextLineEnd(start: i32): i32 {
  let at = start;
  while (!v128.any_true(lineEndsAt(at))) at += 16;
  return at + ctz(i8x16.bitmask(lineEndsAt(at)));
}

/** Whether a span is all ASCII, with no byte up to CR in it. */
function isPlain(start: i32, end: i32): bool {
  const lanes = i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  const inSpan = i8x16.lt_s(lanes, i8x16.splat(i8(min(end - start, 16))));
  let least = v128.load(max(start, end - 16));
  for (let at = start; at < end - 16; at += 16) least = i8x16.min_s(least, v128.load(at));
  return !v128.any_true(v128.and(inSpan, i8x16.le_s(least, i8x16.splat(i8(CR)))));
}

/** The first byte from `start` on that is not ASCII, or `end`. */
function nextWide(start: i32, end: i32): i32 {
  let at = start;
  while (at < end && !v128.any_true(i8x16.shr_s(v128.load(at), 7))) at += 16;
  return at < end ? min(at + ctz(i8x16.bitmask(v128.load(at))), end) : end;
}

/** The address `count` characters after `start`, which is past `end` if there are not that many. */
function afterCharacters(start: i32, count: i32, end: i32): i32 {
  let at = start;
  // A character is a byte and those that continue it, so each such byte that is passed is owed one more.
  for (let left = count; left > 0 && at <= end; ) {
    const step = min(left, 8);
    const word = load<u64>(at, 1);
    const continuing = word & ~(word << 1) & (EACH_BYTE << 7) & firstMask(min(step, max(end - at - 1, 0)));
    at += step;
    left += i32(popcnt(continuing)) - step;
  }
  return at;
}

function afterPad(start: i32, end: i32, pads: u64): i32 {
  let at = start;
  let other = load<u64>(at) ^ pads;
  while (other === 0 && at < end) {
    at += 8;
    other = load<u64>(at) ^ pads;
  }
  return min(at + (i32(ctz(other)) >> 3), end);
}

/** How many of the 16 bytes before `end` are pads with nothing but pads after them. */
function padsBefore(end: i32, pads: u64): i32 {
  const last = i32(clz(load<u64>(end - 16, 8) ^ pads)) >> 3;
  return last + ((i32(clz(load<u64>(end - 16) ^ pads)) >> 3) & -(last >> 3));
}

/** The lengths of texts are hard to predict, so up to 32 bytes only the field's width decides a branch. */
function beforePad(start: i32, end: i32, pads: u64): i32 {
  let count = padsBefore(end, pads);
  if (end - start > 16) {
    count += padsBefore(end - 16, pads) & -(count >> 4);
    for (let seen = 32; seen < end - start && count === seen; seen += 16) count += padsBefore(end - seen, pads);
  }
  const kept = end - start - count;
  return start + (kept & ~(kept >> 31));
}

function fillCell(cell: i32, start: i32, end: i32, startPad: i32, endPad: i32): void {
  const last = endPad < 0 ? end : beforePad(start, end, u64(endPad) * EACH_BYTE);
  const first = startPad < 0 ? start : afterPad(start, last, u64(startPad) * EACH_BYTE);
  store<u64>(cell, u64(u32(first)) | (u64(last) << 32), CELL_START);
}

/** Fills a row's cells from a line of any characters, and returns where its last field ends. */
function fillByCharacters(row: i32, fields: i32, fieldsEnd: i32, start: i32, end: i32): i32 {
  let at = start;
  let wide = nextWide(start, end);
  for (let field = fields; field < fieldsEnd && at <= end; field += FIXED_SIZE) {
    const endPad = load<i32>(field, FIXED_END_PAD);
    const width = load<i32>(field, FIXED_WIDTH);
    const gap = load<i32>(field, FIXED_GAP);
    // Most fields of such a line are plain even so.
    const isPlainField = width >= 0 && at + gap + width <= wide;
    const first = isPlainField ? at + gap : afterCharacters(at, gap, end);
    at = isPlainField ? first + width : width < 0 ? max(first, end) : afterCharacters(first, width, end);
    if (!isPlainField) wide = nextWide(at, end);
    fillCell(row + load<i32>(field, FIXED_CELL), first, min(at, end), load<i32>(field, FIXED_START_PAD), endPad);
  }
  return at;
}

/**
 * Like scanRows, for lines of fields that are so many characters wide. It stops at a line that is not exactly as wide
 * as they and the filler after them, and unless `takesWide` is set at one with other characters than plain ASCII in them.
 */
export function scanFixed(
  cursor: i32,
  firstRow: i32,
  rowsEnd: i32,
  rowSize: i32,
  fields: i32,
  fieldCount: i32,
  rowWidth: i32,
  filler: i32,
  maxRowSize: i32,
  takesWide: bool,
): i32 {
  const end = load<i32>(cursor, CURSOR_END);
  const fieldsEnd = fields + FIXED_SIZE * fieldCount;
  let rowStart = load<i32>(cursor, CURSOR_AT);
  let line = load<f64>(cursor, CURSOR_LINE);
  const isRagged = load<i32>(fieldsEnd - FIXED_SIZE, FIXED_WIDTH) < 0;
  let row = firstRow;
  for (; row < rowsEnd && rowStart < end; row += rowSize) {
    const full = rowStart + rowWidth;
    const isNarrow = full < end && isPlain(rowStart, full);
    const rowEnd = isNarrow && isLineEnd(byteAt(full)) ? full : nextLineEnd(rowStart);
    if (rowEnd === rowStart || rowEnd - rowStart > maxRowSize) break;
    if (isNarrow && (isRagged || rowEnd === full)) {
      for (let field = fields, at = rowStart; field < fieldsEnd; field += FIXED_SIZE) {
        // Reading the furthest word first lets the engine drop the other bounds checks.
        const endPad = load<i32>(field, FIXED_END_PAD);
        const startPad = load<i32>(field, FIXED_START_PAD);
        const cell = row + load<i32>(field, FIXED_CELL);
        const width = load<i32>(field, FIXED_WIDTH);
        const first = at + load<i32>(field, FIXED_GAP);
        at = width < 0 ? rowEnd : first + width;
        fillCell(cell, first, at, startPad, endPad);
      }
    } else if (
      !takesWide ||
      afterCharacters(fillByCharacters(row, fields, fieldsEnd, rowStart, rowEnd), filler, rowEnd) !== rowEnd
    ) {
      break;
    }
    store<f64>(row, line++, ROW_LINE);
    store<i32>(row, rowStart, ROW_START);
    store<i32>(row, rowEnd, ROW_END);
    store<i32>(row, 0, ROW_FLAGS);
    rowStart = rowEnd + (byteAt(rowEnd) === CR && rowEnd + 1 < end && byteAt(rowEnd + 1) === LF ? 2 : 1);
  }
  store<i32>(cursor, rowStart, CURSOR_AT);
  store<f64>(cursor, line, CURSOR_LINE);
  return row;
}

/** Keeps the first `count` (0 to 8) bytes of a word. */
function firstMask(count: i32): u64 {
  return select<u64>(u64(-1), (u64(1) << u64(8 * count)) - 1, count >= 8);
}
