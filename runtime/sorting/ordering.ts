import type { Block } from "../batch/block.js";
import { SORT_BUCKET_BITS, SORT_ENTRY_SIZE } from "../kernels/assembly/layout.js";
import type { Address } from "../kernels/kernels.js";
import type { Heap } from "../memory/heap.js";

export interface Ordering {
  isBefore(record: Address, other: Address): boolean;
  /** The first place in a sorted list of addresses whose record sorts after `bound`. */
  placeAfter(list: Address, listEnd: Address, bound: Address): Address;
  /** Sorts a list of addresses in place. */
  sort(list: Block): void;
}

export function byteOrdering(heap: Heap, keyOffset: number): Ordering {
  const { keyIsBefore, placeAfter, sortRecords } = heap.kernels;
  return {
    isBefore: (record, other) => keyIsBefore(record, other, keyOffset) === 1,
    placeAfter: (list, listEnd, bound) => placeAfter(list, listEnd, bound, keyOffset),
    sort(list) {
      const work = heap.allocate((4 << SORT_BUCKET_BITS) + 2 * list.count * SORT_ENTRY_SIZE);
      sortRecords(list.start, list.count, keyOffset, work);
      heap.free(work);
    },
  };
}
