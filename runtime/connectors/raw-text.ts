import { isUtf8 } from "node:buffer";
import { Problem } from "../values/problem.js";

/** What `maxRowSize` is unless it is given. */
export const DEFAULT_MAX_ROW_SIZE = 16 * 2 ** 20;
/** How much of an oversized row its reject keeps. */
export const OVERSIZED_PREVIEW = 1000;
const SHOWN_AROUND_FAULT = 30;

/** A row's bytes as text for a reject. Bytes that are not UTF-8 are written as `\xE9`, so none is lost. */
export function rawText(bytes: Uint8Array): string {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  if (isUtf8(bytes)) return buffer.toString();
  let text = "";
  for (let at = 0; at < buffer.length; ) {
    const length = [1, 2, 3, 4].find((count) => isUtf8(buffer.subarray(at, at + count)));
    text += length ? buffer.toString("utf8", at, at + length) : `\\x${buffer[at].toString(16).toUpperCase()}`;
    at += length ?? 1;
  }
  return text;
}

export function invalidUtf8(bytes: Uint8Array, column?: string): Problem {
  const value = `"${aroundFirstFault(bytes)}"`;
  const hint = 'If the file is in a code page, name it, as in { encoding: "windows-1252" }.';
  return new Problem("invalid_utf8", "The text is not valid UTF-8.", { column, value, hint });
}

/** A little of the text on each side of the first byte that is not UTF-8. */
function aroundFirstFault(bytes: Uint8Array): string {
  const isContinuation = (at: number) => bytes[at] >> 6 === 2;
  // Decoding changes nothing before the fault.
  const repaired = Buffer.from(Buffer.from(bytes).toString());
  const differs = bytes.findIndex((byte, at) => byte !== repaired[at]);
  const fault = differs < 0 ? bytes.length : differs;
  let start = Math.max(fault - SHOWN_AROUND_FAULT, 0);
  let end = fault + SHOWN_AROUND_FAULT;
  while (start > 0 && isContinuation(start)) start--;
  for (const limit = end + 3; end < limit && isContinuation(end); ) end++;
  return `${start > 0 ? "..." : ""}${rawText(bytes.subarray(start, end))}${end < bytes.length ? "..." : ""}`;
}

export function rowTooLarge(maxRowSize: number): Problem {
  return new Problem("row_too_large", `The row is longer than ${maxRowSize} bytes.`, {
    hint: "Look for an unclosed quote on this line. If the row really is that long, raise maxRowSize.",
  });
}
