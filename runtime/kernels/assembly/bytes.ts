import { CR, LF, QUOTE } from "./layout";

export function byteAt(at: i32): i32 {
  return i32(load<u8>(at));
}

/** Copies a span, 16 bytes a step, and returns the end of the copy. It may write up to 16 bytes past that end. */
export function copyBytes(to: i32, start: i32, end: i32): i32 {
  const length = end - start;
  let done = 0;
  do {
    v128.store(to + done, v128.load(start + done));
    done += 16;
  } while (done < length);
  return to + length;
}

/** Copies a span exactly. */
export function moveBytes(to: i32, start: i32, end: i32): void {
  memory.copy(to, start, end - start);
}

/** The first `count` (1 to 8) bytes of a little-endian word, moved to its top. */
export function leadingBytes(word: u64, count: i32): u64 {
  return word << u64(64 - 8 * count);
}

/** Keeps what the first of two words has of `count` bytes, which is 0 to 16. */
export function firstMask(count: i32): u64 {
  return select<u64>(u64(-1), (u64(1) << u64(8 * count)) - 1, count >= 8);
}

export function secondMask(count: i32): u64 {
  return select<u64>(u64(-1) >> u64(128 - 8 * count), 0, count > 8);
}

/** The last 16 bytes are compared without a branch, as the lengths of short keys are hard to predict. */
export function sameBytes(left: i32, right: i32, length: i32): bool {
  let done = 0;
  for (; length - done > 16; done += 16) {
    if (v128.any_true(v128.xor(v128.load(left + done), v128.load(right + done)))) return false;
  }
  const second = (load<u64>(left + done, 8) ^ load<u64>(right + done, 8)) & secondMask(length - done);
  return (((load<u64>(left + done) ^ load<u64>(right + done)) & firstMask(length - done)) | second) === 0;
}

export function isAscii(start: i32, end: i32): bool {
  let bits: u64 = 0;
  let at = start;
  for (; end - at > 16; at += 16) bits |= load<u64>(at) | load<u64>(at, 8);
  bits |= (load<u64>(at) & firstMask(end - at)) | (load<u64>(at, 8) & secondMask(end - at));
  return (bits & 0x8080808080808080) === 0;
}

/** Orders two spans byte by byte, which for UTF-8 is by code point. */
export function compareBytes(left: i32, leftEnd: i32, right: i32, rightEnd: i32): i32 {
  const shared = min(leftEnd - left, rightEnd - right);
  for (let done = 0; done < shared; done++) {
    const difference = byteAt(left + done) - byteAt(right + done);
    if (difference !== 0) return difference;
  }
  return leftEnd - left - (rightEnd - right);
}

export function matching(bytes: v128, byte: i32): v128 {
  return i8x16.eq(bytes, i8x16.splat(i8(byte)));
}

/** The lanes that mean something in delimited text. */
export function special(bytes: v128, delimiter: i32): v128 {
  const lineEnds = v128.or(matching(bytes, LF), matching(bytes, CR));
  return v128.or(lineEnds, v128.or(matching(bytes, QUOTE), matching(bytes, delimiter)));
}

/** Adds neighbouring lanes of two vectors into one. */
function addPairs(low: v128, high: v128): v128 {
  return i8x16.narrow_i16x8_u(i16x8.extadd_pairwise_i8x16_u(low), i16x8.extadd_pairwise_i8x16_u(high));
}

/** One bit for each of 64 lanes. Arm has no instruction for `bitmask`, and this is half the cost of four of them. */
export function maskOf(first: v128, second: v128, third: v128, fourth: v128): u64 {
  const bits = i8x16(1, 2, 4, 8, 16, 32, 64, -128, 1, 2, 4, 8, 16, 32, 64, -128);
  const low = addPairs(v128.and(first, bits), v128.and(second, bits));
  const nibbles = addPairs(low, addPairs(v128.and(third, bits), v128.and(fourth, bits)));
  return i64x2.extract_lane(addPairs(nibbles, nibbles), 0);
}

/** Reverses a word's bytes, so that comparing words is comparing bytes in order. */
export function bigEndian(word: u64): u64 {
  const reversed = i8x16.swizzle(i64x2.splat(word), i8x16(7, 6, 5, 4, 3, 2, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0));
  return i64x2.extract_lane(reversed, 0);
}
