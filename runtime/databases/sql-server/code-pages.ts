// Windows gives each byte that a single-byte code page leaves out the control character of that number. iconv-lite
// gives U+FFFD, which would lose it.
import { isAscii } from "../../values/ascii.js";
import { Problem, showValue } from "../../values/problem.js";
import type { Tedious } from "./tedious.js";

const SINGLE_BYTE = /^cp(125\d|874)$/i;

/** @param raw The bytes, one a character. */
export function decodeText({ iconv }: Tedious, raw: string, encoding: string): string | Problem {
  if (isAscii(raw)) return raw;
  const bytes = Buffer.from(raw, "latin1");
  const text = iconv.decode(bytes, encoding, { stripBOM: false });
  if (SINGLE_BYTE.test(encoding)) return text.replace(/\ufffd/g, (_, at) => raw[at]);
  if (!text.includes("\ufffd") || iconv.encode(text, encoding).equals(bytes)) return text;
  return new Problem("invalid_encoding", `The database's text is not valid in ${encoding}.`, {
    value: `0x${bytes.toString("hex")}`,
  });
}

/** How many bytes the text takes in a code page. The server would store a `?` for a character that it lacks. */
export function sizeInCodePage(tedious: Tedious, text: string, encoding: string, column: string): number {
  if (isAscii(text)) return text.length;
  const bytes = tedious.iconv.encode(text, encoding);
  if (SINGLE_BYTE.test(encoding)) {
    for (const { index } of text.matchAll(/[\x80-\x9f]/g)) bytes[index] = text.charCodeAt(index);
  }
  if (decodeText(tedious, bytes.toString("latin1"), encoding) === text) return bytes.length;
  const value = showValue(text);
  const hint = "Make the column nvarchar, or replace that character.";
  throw new Problem("invalid_encoding", `${value} has a character that the column's code page, ${encoding}, lacks.`, {
    column,
    value,
    hint,
  });
}
