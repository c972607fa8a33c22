// Finds where a flat file can be cut, so that its parts can be read apart and still know their line numbers.

import type { Ranges, ReadContext } from "../../plan/connectors.js";
import { BYTE_ORDER_MARK } from "../file-start.js";
import type { FileRange, InputFile } from "../input-files.js";
import { firstBytes } from "../open-bytes.js";
import { hasRanges, sizeInFile } from "../read-pieces.js";
import { FileHead } from "./file-head.js";
import type { FlatSettings } from "./file-layout.js";
import { findLayout } from "./find-layout.js";
import { keepsOwnBytes, piecesOfFlatFile } from "./flat-pieces.js";
import { Framer } from "./framer.js";

/** Enough to hold nearly any header. */
export const HEAD_SIZE = 8192;

/** What the start of a file says, whichever range of it is to be read. */
export async function headOf({ name, path, size }: InputFile, context: ReadContext, settings: FlatSettings) {
  const { heap, signal } = context;
  const pieces = piecesOfFlatFile({ name, path, size }, { heap, signal, chunkSize: HEAD_SIZE }, settings);
  const head = new FileHead(heap, pieces, settings.maxRowSize);
  let bytes = 0;
  head.onDrop = (text) => {
    bytes += sizeInFile(text, settings.encoding);
  };
  const layout = await findLayout(head, name, settings).finally(() => pieces.return(undefined));
  return { layout, bytes, line: head.line, skipped: head.skipped };
}

export const flatRanges = (settings: FlatSettings): Ranges => ({
  async bodyOf(file, context) {
    if (settings.skipFooter > 0 || keepsOwnBytes(settings) || !(await hasRanges(file, settings.encoding)))
      return undefined;
    const { layout, bytes, line } = await headOf(file, context, settings);
    return layout && { start: (await sizeOfMark(file)) + bytes, firstLine: line };
  },

  async survey(file, context) {
    const { layout } = await headOf(file, context, settings);
    if (layout === undefined) return undefined;
    const framer = new Framer(context.heap, layout, 1, settings.maxRowSize);
    let lines = 0;
    try {
      for await (const piece of piecesOfFlatFile(file, context, settings)) {
        for (const { allocation, count, oversized } of framer.add(piece)) {
          context.heap.free(allocation);
          if (oversized) return undefined;
          lines += count;
        }
      }
      return { end: (file.range as FileRange).end - sizeInFile(framer.carried, settings.encoding), lines };
    } finally {
      framer.discard();
    }
  },
});

async function sizeOfMark(file: InputFile): Promise<number> {
  const { length } = BYTE_ORDER_MARK;
  return BYTE_ORDER_MARK.equals(await firstBytes(file, length)) ? length : 0;
}
