import { type Block, sizeOf } from "../batch/block.js";
import type { Heap } from "../memory/heap.js";
import { FOREIGN_MARK, undecodable } from "./encodings.js";
import { BYTE_ORDER_MARK } from "./file-start.js";
import { newPiece } from "./piece.js";

const MOST_BYTES_IN_A_CHARACTER = 3;

/** Turns pieces in a one-byte encoding into UTF-8 without leaving the heap. The table is that of `tableOf`. */
export async function* widenedPieces(
  heap: Heap,
  pieces: AsyncIterable<Block>,
  { file, encoding, table, start }: { file: string; encoding: string; table: Uint32Array; start: number },
): AsyncGenerator<Block> {
  const tableAt = heap.allocate(table.byteLength);
  heap.i32.set(table, tableAt >> 2);
  let done = start;
  try {
    for await (const piece of pieces) {
      const bytes = heap.u8.subarray(piece.start, piece.end);
      if (done === 0 && BYTE_ORDER_MARK.equals(bytes.subarray(0, 3))) throw undecodable(file, encoding, FOREIGN_MARK);
      const wide = newPiece(heap, MOST_BYTES_IN_A_CHARACTER * bytes.length);
      const end = heap.kernels.widen(wide.start, piece.start, piece.end, tableAt);
      if (end === 0)
        throw undecodable(file, encoding, `at byte ${done + bytes.findIndex((byte) => table[byte - 128] === 0)}`);
      done += sizeOf(piece);
      heap.free(piece.allocation);
      heap.shrink(wide.allocation, end - wide.allocation);
      yield { ...wide, end };
    }
  } finally {
    heap.free(tableAt);
  }
}
