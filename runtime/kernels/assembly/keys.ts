// Key encodings. Comparing two keys byte by byte orders them, and no key is the start of another, so the
// keys of several columns can be joined. Each writer returns the end of what it wrote.
import { bigEndian, byteAt, firstLanes } from "./bytes";

/** A byte that holds the sign and the length, then only the bytes that the integer needs. */
export function keyOfInteger(to: i32, integer: f64): i32 {
  const value = i64(integer);
  const length = (71 - i32(clz(value ^ (value >> 63)))) >> 3;
  const tag = select(127 - length, 128 + length, value < 0);
  // A safe integer needs at most seven bytes, so one store writes it all.
  store<u64>(to, u64(tag) | (bigEndian(u64(value) << u64(64 - 8 * length)) << 8));
  return to + 1 + length;
}

/** Both zeros are one key. NaN is one key, after every number. */
export function keyOfFloat(to: i32, value: f64): i32 {
  const bits = abs(value) <= f64.POSITIVE_INFINITY ? reinterpret<i64>(value + 0) : i64.MAX_VALUE;
  store<u64>(to, bigEndian(bits ^ ((bits >> 63) | i64.MIN_VALUE)));
  return to + 8;
}

/** The text, then a zero. Bytes 0 and 1 in the text are written as 1 1 and 1 2. */
export function keyOfText(to: i32, start: i32, end: i32): i32 {
  const length = end - start;
  let low = i8x16.splat(0);
  let done = 0;
  // As in `sameBytes`, most keys are spared the loop.
  if (length > 16) {
    for (; length - done > 16; done += 16) low = v128.or(low, copyMarkingLow(to + done, start + done));
  }
  low = v128.or(low, firstLanes(copyMarkingLow(to + done, start + done), length - done));
  if (v128.any_true(low)) return keyOfEscapedText(to, start, end);
  store<u8>(to + length, 0);
  return to + length + 1;
}

/** Copies 16 bytes, and gives the lanes that need an escape. */
function copyMarkingLow(to: i32, from: i32): v128 {
  const bytes = v128.load(from);
  v128.store(to, bytes);
  return i8x16.le_u(bytes, i8x16.splat(1));
}

function keyOfEscapedText(to: i32, start: i32, end: i32): i32 {
  let at = to;
  for (let from = start; from < end; from++) {
    const byte = byteAt(from);
    if (byte <= 1) store<u8>(at++, 1);
    store<u8>(at++, byte <= 1 ? byte + 1 : byte);
  }
  store<u8>(at, 0);
  return at + 1;
}

/** Makes a key sort the other way round. */
export function invertKey(start: i32, end: i32): void {
  for (let at = start; at < end; at += 16) v128.store(at, v128.not(v128.load(at)));
}
