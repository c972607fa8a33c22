// Refs are read synchronously, so this is too.
import { readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { RunError } from "../../../dsl/errors.js";
import { missing, unreadable } from "../../connectors/read-errors.js";

const MOST_BYTES = 16 * 2 ** 20;
const ENCODING_OF_MARK: Readonly<Record<string, string>> = { fffe: "utf-16le", feff: "utf-16be" };

/** A file's text, without its byte order mark. */
export function readFileText(file: string, folder: string): string {
  const bytes = bytesOf(file, folder);
  const encoding = ENCODING_OF_MARK[bytes.toString("hex", 0, 2)] ?? "utf-8";
  const text = decoded(bytes, encoding);
  // UTF-32, and UTF-16 with no mark, would decode to text that is full of NULs.
  if (text !== undefined && !text.includes("\0")) return text;
  const reason = `The file is not ${encoding.toUpperCase()} text.`;
  const hint = "Save it as UTF-8, or as UTF-16 with a byte order mark.";
  throw new RunError({ code: "invalid_encoding", reason, file, hint });
}

function bytesOf(file: string, folder: string): Buffer {
  const path = resolve(folder, file);
  function reading<Result>(read: () => Result): Result {
    try {
      return read();
    } catch (error) {
      const isMissing = (error as NodeJS.ErrnoException).code === "ENOENT";
      throw isMissing ? missing(file, "The file does not exist.", folder) : unreadable(file, error as Error);
    }
  }
  const stats = reading(() => statSync(path));
  // A pipe could hold up the calling thread for ever.
  if (!stats.isFile()) throw missing(file, "This is not a file.", folder);
  if (stats.size > MOST_BYTES)
    throw new RunError({ code: "too_long", reason: "The file is over the 16 MB that fileText() reads.", file });
  return reading(() => readFileSync(path));
}

function decoded(bytes: Buffer, encoding: string): string | undefined {
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}
