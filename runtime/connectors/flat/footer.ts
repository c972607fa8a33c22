import { rowTooLarge } from "../raw-text.js";
import { fileError } from "../read-errors.js";
import { delimitersOf } from "./delimiters.js";
import { hasBinaryFields, syntaxOf } from "./dialects.js";
import type { FlatSettings } from "./file-layout.js";
import { isFiller } from "./row-syntax.js";

/**
 * Holds back a file's last `skipFooter` lines, not counting blank and bare ones, and at the end says how many lines
 * that was.
 */
export async function* withoutFooter(
  stream: AsyncIterable<Buffer>,
  file: string,
  settings: FlatSettings,
  onSkipped: (count: number) => void,
): AsyncGenerator<Buffer> {
  const { skipFooter, maxRowSize } = settings;
  const [dialect] = settings.dialects;
  const syntax = syntaxOf(dialect);
  const isBinary = hasBinaryFields(dialect);
  const marks = settings.dialects.map((each) =>
    each.kind === "fixed" ? "" : delimitersOf(each).join("") + each.qualifier,
  );
  const separators = new Set(Buffer.from(marks.join("") + (dialect.rowDelimiter ?? "")));
  const isNoValue = (byte: number) => isFiller(byte) || separators.has(byte);
  let held: Buffer = Buffer.alloc(0);
  let lineCount = 0;
  for await (const bytes of stream) {
    held = Buffer.concat([held, bytes]);
    let cut = held.length;
    lineCount = 0;
    for (let left = skipFooter; left > 0 && cut > 0; lineCount++) {
      const end = cut;
      cut = syntax.startOfLine(held, end);
      if (isBinary || !held.subarray(cut, end).every(isNoValue)) left--;
    }
    yield held.subarray(0, cut);
    held = held.subarray(cut);
    if (held.length > (skipFooter + 1) * (maxRowSize + 2)) {
      throw fileError(rowTooLarge(maxRowSize), file);
    }
  }
  onSkipped(lineCount);
}
