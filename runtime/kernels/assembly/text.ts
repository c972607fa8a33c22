// What stands in for JavaScript's string methods, where bytes are sure to give the same.
import { byteAt, firstLanes, sameBytes } from "./bytes";

/** Like copyBytes, but flips the case of the 26 letters from `first`. Gives 0 for text that is not all ASCII. */
function copyRecased(to: i32, start: i32, end: i32, first: i8): i32 {
  const length = end - start;
  for (let done = 0; done < length; done += 16) {
    const bytes = v128.load(start + done);
    const isLetter = i8x16.lt_u(i8x16.sub(bytes, i8x16.splat(first)), i8x16.splat(26));
    v128.store(to + done, v128.xor(bytes, v128.and(isLetter, i8x16.splat(32))));
    if (v128.any_true(firstLanes(i8x16.shr_s(bytes, 7), min(length - done, 16)))) return 0;
  }
  return to + length;
}

export function copyUpper(to: i32, start: i32, end: i32): i32 {
  return copyRecased(to, start, end, 97);
}

export function copyLower(to: i32, start: i32, end: i32): i32 {
  return copyRecased(to, start, end, 65);
}

export function hasBytes(start: i32, end: i32, part: i32, partEnd: i32): bool {
  const length = partEnd - part;
  if (length === 0) return true;
  const first = byteAt(part);
  for (let at = start; at <= end - length; at++) {
    if (byteAt(at) === first && sameBytes(at, part, length)) return true;
  }
  return false;
}
