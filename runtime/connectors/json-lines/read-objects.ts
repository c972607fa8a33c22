import { isUtf8 } from "node:buffer";
import type { ReadContext } from "../../plan/connectors.js";
import { type Problem, withHint } from "../../values/problem.js";
import type { InputFile } from "../input-files.js";
import { invalidUtf8, OVERSIZED_PREVIEW, rawText, rowTooLarge } from "../raw-text.js";
import { type Member, membersOf } from "./json-object.js";
import { readLines } from "./read-lines.js";

export interface LineSettings {
  readonly maxRowSize: number;
  readonly encoding: string | undefined;
}

interface JsonLine {
  readonly number: number;
  readonly text: string;
  /** Undefined for a blank line. */
  readonly members: readonly Member[] | Problem | undefined;
}

/** A file's lines, a piece of the file at a time. Each is parsed when it is asked for. */
export async function* readObjects(
  file: InputFile,
  context: ReadContext,
  { maxRowSize, encoding }: LineSettings,
): AsyncGenerator<{ lines: Iterable<JsonLine>; bytes: number }> {
  let number = (file.range?.firstLine ?? 1) - 1;
  function* parsed(lines: readonly Buffer[]): Generator<JsonLine> {
    for (const line of lines) {
      yield line.length > maxRowSize ? oversized(++number, line, maxRowSize) : lineOf(++number, line);
    }
  }
  for await (const { lines, bytes } of readLines(file, context, maxRowSize, encoding)) {
    yield { lines: parsed(lines), bytes };
  }
}

function lineOf(number: number, bytes: Buffer): JsonLine {
  if (!isUtf8(bytes)) return { number, text: rawText(bytes), members: invalidUtf8(bytes) };
  const text = bytes.toString();
  // Files that were joined keep their byte order marks.
  const json = text.trim();
  return { number, text, members: json === "" ? undefined : membersOf(json) };
}

function oversized(number: number, bytes: Buffer, maxRowSize: number): JsonLine {
  const text = rawText(bytes.subarray(0, Math.min(OVERSIZED_PREVIEW, maxRowSize)));
  return { number, text, members: withHint(rowTooLarge(maxRowSize), "Raise maxRowSize.") };
}
