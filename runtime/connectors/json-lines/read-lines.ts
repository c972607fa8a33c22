import { CR, LF } from "../../kernels/assembly/layout.js";
import type { ReadContext } from "../../plan/connectors.js";
import type { InputFile } from "../input-files.js";
import { readPieces, takeBytes } from "../read-pieces.js";

/**
 * A file's lines without their ends (LF, CRLF or CR), a piece of the file at a time. A line longer than `limit` is
 * cut a little past it, and given as soon as that is known.
 */
export async function* readLines(
  file: InputFile,
  context: ReadContext,
  limit: number,
  encoding?: string,
): AsyncGenerator<{ lines: Buffer[]; bytes: number }> {
  const { heap } = context;
  let parts: Buffer[] = [];
  let length = 0;
  let skipping = false;
  let afterReturn = false;
  const takeLine = () => {
    const line = parts.length === 1 ? parts[0] : Buffer.concat(parts);
    parts = [];
    length = 0;
    return line;
  };

  for await (const bytes of takeBytes(heap, readPieces(file, context, encoding))) {
    const lines: Buffer[] = [];
    const next = (byte: number, from: number) => (bytes.indexOf(byte, from) + 1 || bytes.length + 1) - 1;
    let [feed, carriageReturn] = [-1, -1];
    for (let start = 0; start < bytes.length; ) {
      if (feed < start) feed = next(LF, start);
      if (carriageReturn < start) carriageReturn = next(CR, start);
      const end = Math.min(feed, carriageReturn);
      const isEnded = end < bytes.length;
      const isHalfAnEnd = afterReturn && feed === start;
      afterReturn = isEnded && end === carriageReturn;
      if (!skipping && !isHalfAnEnd) {
        parts.push(bytes.subarray(start, end));
        length += end - start;
        skipping = length > limit;
        if (isEnded || skipping) lines.push(takeLine());
      }
      skipping &&= !isEnded;
      start = end + 1;
    }
    yield { lines, bytes: bytes.length };
  }
  if (length > 0) yield { lines: [takeLine()], bytes: 0 };
}
