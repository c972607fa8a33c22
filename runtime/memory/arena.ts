import type { Span } from "../batch/block.js";
import type { Address } from "../kernels/kernels.js";
import type { Heap } from "./heap.js";
import { byteBound } from "./heap-values.js";
import { align, sealRecord } from "./record-header.js";

const FIRST_PAGE = 4096;
const LARGEST_PAGE = 1 << 20;

/** One thread's supply of small pieces of the heap, which never move and are all given back together. */
export class Arena {
  readonly #heap: Heap;
  readonly #pages: Address[] = [];
  /** Where the pieces end in each page but the last. */
  readonly #ends: Address[] = [];
  /** The size of all its pages. */
  size = 0;
  #pageSize = 0;
  #at = 0;
  #limit = 0;

  constructor(heap: Heap) {
    this.#heap = heap;
  }

  /** Room for `size` bytes, which the next call reuses unless `keep` claims them. */
  reserve(size: number): Address {
    return this.#at + size < this.#limit ? this.#at : this.#addPage(size);
  }

  /** Claims what was written to the reserved room, up to `end`. */
  keep(end: Address): void {
    this.#at = align(end);
  }

  take(size: number): Address {
    const address = this.reserve(size);
    this.keep(address + size);
    return address;
  }

  addCopy(start: Address, end: Address): Address {
    const copy = this.take(end - start);
    this.#heap.kernels.copyBytes(copy, start, end);
    return copy;
  }

  /** Copies text or bytes in, after their length as one word, and returns that word's address. */
  addCounted(value: string | Uint8Array): Address {
    const counted = this.reserve(4 + byteBound(value));
    const end = this.#heap.values.writeValue(counted + 4, value);
    this.#heap.i32[counted >> 2] = end - counted - 4;
    this.keep(end);
    return counted;
  }

  addRecord(record: Address, end: Address): void {
    this.keep(sealRecord(this.#heap.i32, record, end));
  }

  /** Forgets every piece. The last page is kept for reuse, unless one huge value made it huge. */
  reset(): void {
    const kept = this.#pageSize <= LARGEST_PAGE ? 1 : 0;
    if (this.#pages.length > kept) this.#freePages(this.#pages.length - kept);
    this.#at = this.#pages.length > 0 ? this.#pages[0] : 0;
    if (this.#at === 0) this.#limit = 0;
    this.size = this.#limit - this.#at;
  }

  /** Starts afresh. The pages, each with the span of its pieces, become the caller's to free. */
  handOver(): Span[] {
    const ends = [...this.#ends.splice(0), this.#at];
    this.size = this.#pageSize = this.#at = this.#limit = 0;
    return this.#pages.splice(0).map((start, index) => ({ start, end: ends[index] }));
  }

  #freePages(count: number): void {
    for (const page of this.#pages.splice(0, count)) this.#heap.free(page);
    this.#ends.length = 0;
  }

  #addPage(size: number): Address {
    if (this.#pages.length > 0) this.#ends.push(this.#at);
    this.#pageSize = Math.max(size + 8, FIRST_PAGE, Math.min(2 * this.#pageSize, LARGEST_PAGE));
    this.#at = this.#heap.allocate(this.#pageSize);
    this.#limit = this.#at + this.#pageSize;
    this.#pages.push(this.#at);
    this.size += this.#pageSize;
    return this.#at;
  }
}
