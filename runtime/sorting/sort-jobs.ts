// The parts of a sort that run on any thread.
import { ADDRESS_SIZE, listOf } from "../batch/address-list.js";
import { type Block, BlockWriter, type Span, sizeOf } from "../batch/block.js";
import type { Heap } from "../memory/heap.js";
import { type KeyOrder, orderingOf } from "./key-order.js";

/** Scattered records are fetched this many at a time: enough to overlap the waits, few enough to stay at hand. */
const FETCH_SIZE = 64 * ADDRESS_SIZE;

export interface SortRunJob {
  readonly batches: readonly Block[];
  /** Undefined if they are in order already. */
  readonly order?: KeyOrder;
}

export interface MergeJob {
  /** Parts of sorted lists of record addresses. */
  readonly slices: readonly Span[];
  readonly order: KeyOrder;
  readonly firstPosition: number;
  readonly expectedSize: number;
}

/** Lists the records' addresses in key order, and after them their sizes. The records stay where they are. */
export function sortRun(heap: Heap, { batches, order }: SortRunJob): Block {
  const list = listOf(heap, batches, { leavesRoom: true });
  if (order !== undefined) orderingOf(heap, order).sort(list);
  heap.kernels.addUpSizes(list.start, list.end);
  return list;
}

/** One batch of the slices' records, in key order. Brought together they fit the cache, where sorting beats merging. */
export function mergeSlices(heap: Heap, { slices, order, firstPosition, expectedSize }: MergeJob): Block {
  const { gatherRecords, sizeOfRecords } = heap.kernels;
  const writer = new BlockWriter(heap, expectedSize);
  let count = 0;
  for (const slice of slices) {
    for (let at = slice.start; at < slice.end; at += FETCH_SIZE) {
      const end = Math.min(at + FETCH_SIZE, slice.end);
      const size = sizeOfRecords(at, end);
      writer.addRow(gatherRecords(writer.reserve(size), at, end, firstPosition + count));
      count += (end - at) / ADDRESS_SIZE;
    }
  }
  const fetched = { ...(writer.take() as Block), count };
  if (slices.length === 1) return fetched;

  const list = listOf(heap, [fetched]);
  orderingOf(heap, order).sort(list);
  const start = heap.allocate(sizeOf(fetched));
  const end = gatherRecords(start, list.start, list.end, firstPosition);
  heap.free(list.allocation);
  heap.free(fetched.allocation);
  return { allocation: start, start, end, count };
}
