import { BlockWriter } from "../../batch/block.js";
import type { Address } from "../../kernels/kernels.js";
import type { Heap } from "../../memory/heap.js";
import { keyEndOf, nextRecord, positionOf } from "../../memory/record-header.js";
import { spillFailed } from "../../spill/spill-file.js";
import { DIRECTORY, FILE_DESCRIPTOR, PAGE_COUNT, PAGE_IS_IN_FILE, PAGE_KEY, PAGE_SIZE } from "./table-layout.js";

/** A cursor is a page's number times this, plus an offset in the page, plus one. */
const PAGE_STRIDE = 2 ** 30;

/**
 * One thread's view of a table in pages. It searches on from the last key that it found, so probing with rising keys
 * is a merge, which reads each page once. Any other probe reads one page. A record is valid until the next call.
 */
export class PageReader {
  readonly #heap: Heap;
  readonly #keyOffset: number;
  readonly #directory: Int32Array;
  readonly #descriptor: number;
  readonly #room: BlockWriter;
  #page = -1;
  #start = 0;
  #end = 0;
  #found = 0;

  constructor(heap: Heap, header: Int32Array, keyOffset: number) {
    this.#heap = heap;
    this.#keyOffset = keyOffset;
    this.#directory = heap.i32.subarray(header[DIRECTORY] >> 2, (header[DIRECTORY] >> 2) + header[PAGE_COUNT]);
    this.#descriptor = header[FILE_DESCRIPTOR];
    this.#room = new BlockWriter(heap);
  }

  /** The first record with this key, or 0. */
  find(start: Address, end: Address): Address {
    const page = this.#pageOf(start, end);
    if (page === this.#directory.length) return 0;
    this.#open(page);
    if (this.#compare(this.#found, this.#keyOffset, start, end) > 0) this.#found = this.#start;
    this.#found = this.#heap.kernels.seekRecord(this.#found, this.#end, this.#keyOffset, start, end);
    return this.#compare(this.#found, this.#keyOffset, start, end) === 0 ? this.#found : 0;
  }

  /** A number for the place after a record, which any thread's reader can go to. */
  cursorAfter(record: Address): number {
    const next = nextRecord(this.#heap, record);
    return 1 + (next < this.#end ? this.#page * PAGE_STRIDE + next - this.#start : (this.#page + 1) * PAGE_STRIDE);
  }

  recordAt(cursor: number): Address {
    this.#open(Math.floor((cursor - 1) / PAGE_STRIDE));
    return this.#start + ((cursor - 1) % PAGE_STRIDE);
  }

  #compare(record: Address, keyOffset: number, start: Address, end: Address): number {
    return this.#heap.kernels.compareBytes(record + keyOffset, keyEndOf(this.#heap, record), start, end);
  }

  #endsBefore(page: number, start: Address, end: Address): boolean {
    return page < 0 || this.#compare(this.#directory[page], PAGE_KEY, start, end) < 0;
  }

  /** The first page that does not end before the key. `firstWhere` is inlined, as this runs for each row. */
  #pageOf(start: Address, end: Address): number {
    if (!this.#endsBefore(this.#page, start, end) && this.#endsBefore(this.#page - 1, start, end)) return this.#page;
    let [low, high] = [0, this.#directory.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.#endsBefore(middle, start, end)) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  #open(page: number): void {
    if (page === this.#page) return;
    const { i32 } = this.#heap;
    const entry = this.#directory[page];
    const [place, size] = [positionOf(this.#heap, entry), i32[(entry + PAGE_SIZE) >> 2]];
    this.#page = page;
    this.#found = this.#start = i32[(entry + PAGE_IS_IN_FILE) >> 2] === 1 ? this.#read(place, size) : place | 0;
    this.#end = this.#start + size;
  }

  #read(place: number, size: number): Address {
    const start = this.#room.reserve(size);
    try {
      const read = process.getBuiltinModule("node:fs").readSync(this.#descriptor, this.#heap.u8, start, size, place);
      if (read < size) throw new Error("it ends too soon");
      return start;
    } catch (cause) {
      throw spillFailed(cause as Error);
    }
  }
}
