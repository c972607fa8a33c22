// Text in an encoding other than UTF-8. Only a flow that needs one loads this.
import { isUtf8 } from "node:buffer";
import iconv from "iconv-lite";
import { RunError } from "../../dsl/errors.js";
import { invalidOption } from "../values/invalid-option.js";
import { refuse, showValue } from "../values/problem.js";
import { BYTE_ORDER_MARK } from "./file-start.js";
import { invalidUtf8, rawText } from "./raw-text.js";

const REVERSED_MARK = Buffer.from("\uFFFE");
export const FOREIGN_MARK = "at its start, the byte order mark of another encoding,";
const CHECK_ENCODING = "Check the encoding option.";

export function checkEncoding(encoding: unknown): string {
  const isText = typeof encoding === "string" && !/^(base64|hex)$/i.test(encoding);
  if (isText && iconv.encodingExists(encoding)) return encoding;
  throw invalidOption("encoding", encoding, 'Give a name such as "windows-1252", "utf-16le" or "shift_jis".');
}

export function undecodable(file: string, encoding: string, place: string): RunError {
  const reason = `The file has something ${place} that is not ${encoding} text.`;
  return new RunError({ code: "invalid_encoding", reason, file, hint: CHECK_ENCODING });
}

/** A stream's text as UTF-8. */
export async function* decoded(stream: AsyncIterable<Buffer>, encoding: string, file: string): AsyncGenerator<Buffer> {
  const decoder = iconv.getDecoder(encoding, { fatal: true });
  let done = 0;
  function asUtf8(bytes?: Buffer): Buffer {
    try {
      return Buffer.from(bytes ? decoder.write(bytes) : (decoder.end() ?? ""));
    } catch {
      throw undecodable(file, encoding, bytes ? `between bytes ${done} and ${done + bytes.length}` : "at its end");
    }
  }
  for await (const bytes of stream) {
    const text = asUtf8(bytes);
    const isMarkedOtherwise = bytes.subarray(0, 3).equals(BYTE_ORDER_MARK) || text.subarray(0, 3).equals(REVERSED_MARK);
    if (done === 0 && isMarkedOtherwise) throw undecodable(file, encoding, FOREIGN_MARK);
    yield text;
    done += bytes.length;
  }
  yield asUtf8();
}

/** What the kernel `widen` needs, if each byte is a character and the first 128 are ASCII. */
export function tableOf(encoding: string): Uint32Array | undefined {
  const bytes = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
  const text = iconv.decode(bytes, encoding);
  const upper = [...text.slice(128)].map((character) => (character === "\uFFFD" ? "" : character));
  if (text.length !== 256 || !text.startsWith(bytes.toString("latin1", 0, 128)) || upper.join("") === "")
    return undefined;
  return Uint32Array.from(upper, (character) => {
    const entry = Buffer.alloc(4);
    entry[3] = entry.write(character);
    return entry.readUInt32LE();
  });
}

/** One field's text, or throws a Problem. */
export function decodeField(bytes: Buffer, encoding: string | undefined): string {
  if (encoding === undefined) {
    if (isUtf8(bytes)) return bytes.toString();
    throw invalidUtf8(bytes);
  }
  try {
    return iconv.decode(bytes, encoding, { stripBOM: false, fatal: true });
  } catch {
    refuse("invalid_encoding", rawText(bytes), `is not ${encoding} text`, CHECK_ENCODING);
  }
}

/** Text is refused if it would not come back from the encoding as it went in. */
export function encoderOf(encoding: string) {
  // The library takes these names for the Windows code pages that extend them.
  const outside = /ascii/i.test(encoding) ? /[\x80-\xFF]/ : /8859|latin/i.test(encoding) ? /[\x80-\x9F]/ : undefined;
  function holds(text: string): boolean {
    // A letter in front keeps a byte order mark in the text from being taken for the file's.
    const bytes = iconv.encode(`a${text}`, encoding);
    return iconv.decode(bytes, encoding) === `a${text}` && !outside?.test(bytes.toString("latin1"));
  }
  return {
    mark: iconv.encode("", encoding),
    encode: (text: string): Buffer => iconv.encode(text, encoding, { addBOM: false }),
    check(text: string): void {
      if (/^[\w .,:-]*$/.test(text) || holds(text)) return;
      const character = showValue([...text].find((each) => !holds(each)) ?? text);
      const hint = "Replace the character, or write the file as UTF-8.";
      refuse("invalid_encoding", text, `has ${character}, which ${encoding} cannot hold`, hint);
    },
  };
}
