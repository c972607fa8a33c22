import { QUOTE } from "./layout";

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

/** The first `count` (0 to 255) lanes of a vector, with zeros after them. It has no branch for lengths to mislead. */
export function firstLanes(bytes: v128, count: i32): v128 {
  const lanes = i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  return v128.and(bytes, i8x16.lt_u(lanes, i8x16.splat(i8(count))));
}

function differences(left: i32, right: i32): v128 {
  return v128.xor(v128.load(left), v128.load(right));
}

/** A span of over 16 bytes is read as its first 16, its last 16, and whatever lies between. */
export function sameBytes(left: i32, right: i32, length: i32): bool {
  let different = differences(left, right);
  if (length <= 16) return !v128.any_true(firstLanes(different, length));
  const last = length - 16;
  different = v128.or(different, differences(left + last, right + last));
  // The engine checks its stack on entering a loop, even one that makes no turn.
  if (last > 16) {
    for (let done = 16; done < last && !v128.any_true(different); done += 16) {
      different = differences(left + done, right + done);
    }
  }
  return !v128.any_true(different);
}

export function isAscii(start: i32, end: i32): bool {
  let bits = i8x16.splat(0);
  let at = start;
  for (; end - at > 16; at += 16) bits = v128.or(bits, v128.load(at));
  return !v128.any_true(i8x16.shr_u(v128.or(bits, firstLanes(v128.load(at), end - at)), 7));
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
  // A swizzle looks each byte up in a table of 16, and gives 0 for the larger ones. Here LF and CR are set.
  const lineEnds = i8x16.swizzle(i8x16(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, -1, 0, 0, -1, 0, 0), bytes);
  return v128.or(lineEnds, v128.or(matching(bytes, QUOTE), matching(bytes, delimiter)));
}

/** Makes one lane of each two neighbours: it has these `bits` from the first, and the others from the second. */
function mergePairs(low: v128, high: v128, bits: i8): v128 {
  const firsts = i8x16.shuffle(low, high, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
  const seconds = i8x16.shuffle(low, high, 1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31);
  return v128.bitselect(firsts, seconds, i8x16.splat(bits));
}

/** One bit for each of 64 lanes. Arm has no instruction for `bitmask`, and this costs far less than four of them. */
export function maskOf(first: v128, second: v128, third: v128, fourth: v128): u64 {
  const nibbles = mergePairs(mergePairs(first, second, 0x55), mergePairs(third, fourth, 0x55), 0x33);
  return i64x2.extract_lane(mergePairs(nibbles, nibbles, 0x0f), 0);
}

/** Reverses a word's bytes, so that comparing words is comparing bytes in order. */
export function bigEndian(word: u64): u64 {
  const reversed = i8x16.swizzle(i64x2.splat(word), i8x16(7, 6, 5, 4, 3, 2, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0));
  return i64x2.extract_lane(reversed, 0);
}
