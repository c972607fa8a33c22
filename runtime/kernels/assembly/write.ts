import { byteAt, copyBytes, firstLanes, special } from "./bytes";
import { cellEnd, cellStart } from "./cells";
import { CELL_SIZE, QUOTE, ROW_FLAGS, VERBATIM } from "./layout";

function writeQuoted(to: i32, start: i32, end: i32): i32 {
  let at = to;
  store<u8>(at++, QUOTE);
  for (let from = start; from < end; from++) {
    const byte = byteAt(from);
    store<u8>(at, byte);
    store<u8>(at + 1, QUOTE);
    at += 1 + i32(byte === QUOTE);
  }
  store<u8>(at++, QUOTE);
  return at;
}

/** Writes text as one field, in quotes if it is empty or holds a delimiter, a quote or a line end. */
export function writeText(to: i32, start: i32, end: i32, delimiter: i32): i32 {
  const length = end - start;
  if (length === 0) return writeQuoted(to, start, end);
  for (let done = 0; done < length; done += 16) {
    const bytes = v128.load(start + done);
    v128.store(to + done, bytes);
    if (v128.any_true(firstLanes(special(bytes, delimiter), min(length - done, 16))))
      return writeQuoted(to, start, end);
  }
  return to + length;
}

/** Writes the cells from `first` to `last` as fields, one by one. */
export function writeCells(to: i32, first: i32, last: i32, delimiter: i32): i32 {
  let at = to;
  for (let cell = first; cell <= last; cell += CELL_SIZE) {
    const start = cellStart(cell);
    if (start !== cellEnd(cell) || start === 0) at = writeText(at, start, cellEnd(cell), delimiter);
    store<u8>(at++, delimiter);
  }
  return at - 1;
}

/** Like writeCells with the source's own delimiter, which lets a verbatim row's fields go as one span. */
export function copyCells(to: i32, row: i32, first: i32, last: i32, delimiter: i32): i32 {
  if (load<i32>(row, ROW_FLAGS) & VERBATIM) return copyBytes(to, cellStart(row + first), cellEnd(row + last));
  return writeCells(to, row + first, row + last, delimiter);
}

export function writeHex(to: i32, start: i32, end: i32): i32 {
  let at = to;
  for (let from = start; from < end; from++) {
    store<u8>(at++, hexDigit(byteAt(from) >> 4));
    store<u8>(at++, hexDigit(byteAt(from) & 15));
  }
  return at;
}

function hexDigit(value: i32): i32 {
  return value + (value < 10 ? 48 : 55);
}
