import { isUtf8 } from "node:buffer";
import type { Span } from "../../batch/block.js";

/** Whether a span is UTF-8 of at most `maxLength` code points. */
export function isText(u8: Uint8Array, { start, end }: Span, maxLength = Infinity): boolean {
  let at = start;
  while (at < end && u8[at] < 0x80) at++;
  if (at < end && !isUtf8(u8.subarray(at, end))) return false;
  let codePoints = end - start;
  for (; at < end && codePoints > maxLength; at++) if ((u8[at] & 0xc0) === 0x80) codePoints--;
  return codePoints <= maxLength;
}
