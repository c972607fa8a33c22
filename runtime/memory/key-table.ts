import { ADDRESS_SIZE } from "../batch/address-list.js";
import type { Span } from "../batch/block.js";
import { TABLE_KEY_OFFSET, TABLE_MASK, TABLE_SIZE, TABLE_SLOT_SIZE, TABLE_SLOTS } from "../kernels/assembly/layout.js";
import type { Address } from "../kernels/kernels.js";
import type { Heap } from "./heap.js";

const FIRST_CAPACITY = 64;
/** Enough to overlap the waits for memory, and few enough that what was fetched stays at hand. */
const INSERTS_AT_A_TIME = 48;

/** In the processor's caches a collision costs more than an empty slot. Far past them it is the other way round. */
function slotsFor(count: number): number {
  return Math.max(Math.min(3 * count, 2 ** 16), Math.min(2 * count, 2 ** 19), (4 * count) / 3);
}

/** Builds a hash table of keyed records. Any thread can probe it, by giving `address` to the `findRecord` kernel. */
export class KeyTable {
  readonly address: Address;
  readonly #heap: Heap;
  readonly #mayTake: (bytes: number) => boolean;
  #slots = 0;
  #capacity = 0;
  /** Room for the results of `insertRecords`. */
  #results = 0;
  size = 0;

  /**
   * @param keyOffset Where the key starts in each record.
   * @param mayTake Asked before `insert` allocates that many bytes. If it may not, the table forgets its records instead.
   */
  constructor(heap: Heap, keyOffset: number, mayTake: (bytes: number) => boolean = () => true) {
    this.#mayTake = mayTake;
    this.#heap = heap;
    this.address = heap.allocate(TABLE_SIZE);
    heap.i32[(this.address + TABLE_KEY_OFFSET) >> 2] = keyOffset;
    this.#resize(FIRST_CAPACITY);
  }

  get bytes(): number {
    return this.#capacity * TABLE_SLOT_SIZE;
  }

  /** The most that adding this many records would allocate. While it grows, it has its old slots too. */
  growthFor(count: number): number {
    const slots = slotsFor(this.size + count);
    return slots > this.#capacity ? 2 ** Math.ceil(Math.log2(slots)) * TABLE_SLOT_SIZE : 0;
  }

  /** Makes room for this many records, if that takes at most `mostBytes`. */
  expect(count: number, mostBytes: number): void {
    let capacity = this.#capacity;
    while (capacity < slotsFor(count) && 2 * capacity * TABLE_SLOT_SIZE <= mostBytes) capacity *= 2;
    if (capacity > this.#capacity) this.#resize(capacity);
  }

  /** Adds a record and returns 0, or returns the record that already has its key. */
  insert(record: Address): Address {
    if (slotsFor(this.size + 1) > this.#capacity) this.#makeRoom();
    const earlier = this.#heap.kernels.insertRecord(this.address, record);
    if (earlier === 0) this.size++;
    return earlier;
  }

  /**
   * Like `insert` for a list of addresses, and much faster. `visit` gets each record with its result.
   * @param copies Where to copy the new records to, if the table should hold copies. Their end is returned.
   */
  insertAll(
    list: Span,
    visit: ((record: Address, earlier: Address) => void) | undefined,
    copies: Address = 0,
  ): Address {
    const { i32, kernels } = this.#heap;
    this.#results ||= this.#heap.allocate(INSERTS_AT_A_TIME * ADDRESS_SIZE);
    let copiesEnd = copies;
    for (let at = list.start; at < list.end; at += INSERTS_AT_A_TIME * ADDRESS_SIZE) {
      const count = Math.min(INSERTS_AT_A_TIME, (list.end - at) / ADDRESS_SIZE);
      this.expect(this.size + count, Infinity);
      copiesEnd = kernels.insertRecords(this.address, at, count, this.#results, copiesEnd);
      for (let index = 0; index < count; index++) {
        const earlier = i32[(this.#results >> 2) + index];
        if (earlier === 0) this.size++;
        visit?.(i32[(at >> 2) + index], earlier);
      }
    }
    return copiesEnd;
  }

  /** Like `clear`, and gives back its memory. */
  reset(): void {
    this.#heap.free(this.#slots);
    this.#slots = this.#capacity = this.size = 0;
    this.#resize(FIRST_CAPACITY);
  }

  clear(): void {
    this.#heap.u8.fill(0, this.#slots, this.#slots + this.#capacity * TABLE_SLOT_SIZE);
    this.size = 0;
  }

  #makeRoom(): void {
    if (this.#mayTake(2 * this.bytes)) this.#resize(2 * this.#capacity);
    else this.clear();
  }

  #resize(capacity: number): void {
    const { i32, u8, kernels } = this.#heap;
    const oldSlots = this.#slots;
    const oldEnd = oldSlots + this.#capacity * TABLE_SLOT_SIZE;
    this.#slots = this.#heap.allocate(capacity * TABLE_SLOT_SIZE);
    this.#capacity = capacity;
    u8.fill(0, this.#slots, this.#slots + capacity * TABLE_SLOT_SIZE);
    i32[(this.address + TABLE_SLOTS) >> 2] = this.#slots;
    i32[(this.address + TABLE_MASK) >> 2] = capacity - 1;
    kernels.rehash(this.address, oldSlots, oldEnd);
    if (oldSlots !== 0) this.#heap.free(oldSlots);
  }
}
