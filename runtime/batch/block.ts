import type { Address } from "../kernels/kernels.js";
import type { Heap } from "../memory/heap.js";
import { nextRecord, positionOf, sealRecord } from "../memory/record-header.js";

export interface Span {
  readonly start: Address;
  readonly end: Address;
}

/** Bytes in the heap that pass from stage to stage: a batch of records, or text. */
export interface Block extends Span {
  /** What to free. */
  readonly allocation: Address;
  /** How many rows it holds. */
  readonly count: number;
}

export const sizeOf = (span: Span): number => span.end - span.start;

export function copyOfBlock(heap: Heap, block: Block): Block {
  const start = heap.allocate(sizeOf(block));
  heap.kernels.moveBytes(start, block.start, block.end);
  return { allocation: start, start, end: start + sizeOf(block), count: block.count };
}

/** The records at the start of a batch that are wanted. */
export function leadingWhere(heap: Heap, batch: Block, isWanted: (record: Address) => boolean): Block {
  let [end, count] = [batch.start, 0];
  for (; end < batch.end && isWanted(end); count++) end = nextRecord(heap, end);
  return { ...batch, end, count };
}

/** Like `leadingWhere`, by their positions. */
export const leadingRecords = (heap: Heap, batch: Block, isWanted: (position: number) => boolean): Block =>
  leadingWhere(heap, batch, (record) => isWanted(positionOf(heap, record)));

/** The rest of a batch after some of its first records. */
export const recordsAfter = (batch: Block, head: Block): Block => ({
  ...batch,
  start: head.end,
  count: batch.count - head.count,
});

/** Where records are written: reserve room, fill it, then say where the record ended. */
export interface RecordTarget {
  reserve(size: number): Address;
  addRecord(record: Address, end: Address): void;
}

/** Fills one block after another. A block moves when it grows, so only the latest `reserve` is valid. */
export class BlockWriter implements RecordTarget {
  readonly #heap: Heap;
  #start = 0;
  #at = 0;
  #limit = 0;
  #expectedSize: number;
  count = 0;

  constructor(heap: Heap, expectedSize = 0) {
    this.#heap = heap;
    this.#expectedSize = expectedSize;
  }

  get size(): number {
    return this.#at - this.#start;
  }

  reserve(size: number): Address {
    return this.#at + size < this.#limit ? this.#at : this.#grow(size);
  }

  /** About how much it would allocate to take this many more bytes. */
  growthFor(size: number): number {
    return this.#at + size < this.#limit ? 0 : 2 * (this.size + size);
  }

  addRecord(record: Address, end: Address): void {
    this.addRow(sealRecord(this.#heap.i32, record, end));
  }

  /** Accepts what was written to the reserved room as one row. */
  addRow(end: Address): void {
    this.#at = end;
    this.count++;
  }

  /** Adds a copy of a span as one row, and returns where the copy is. */
  addCopy(start: Address, end: Address): Address {
    const copy = this.reserve(end - start);
    this.addRow(this.#heap.kernels.copyBytes(copy, start, end));
    return copy;
  }

  /** For a block that is a list of records' addresses. */
  addAddress(address: Address): void {
    const entry = this.reserve(4);
    this.#heap.i32[entry >> 2] = address;
    this.addRow(entry + 4);
  }

  /** Where what was written starts, until the block next grows. */
  get start(): Address {
    return this.#start;
  }

  /** Forgets what was written, and keeps the room. */
  clear(): void {
    this.#at = this.#start;
    this.count = 0;
  }

  /** Hands over what was written, if anything, and starts a new block. */
  take(): Block | undefined {
    if (this.count === 0) return undefined;
    const block = { allocation: this.#start, start: this.#start, end: this.#at, count: this.count };
    this.#heap.shrink(block.allocation, this.size);
    this.#expectedSize = this.size + (this.size >> 3);
    this.#start = this.#at = this.#limit = this.count = 0;
    return block;
  }

  #grow(needed: number): Address {
    const { size } = this;
    const capacity = Math.max(size + needed + 1024, 2 * size, this.#expectedSize);
    const start = this.#heap.allocate(capacity);
    if (this.#start !== 0) {
      this.#heap.kernels.moveBytes(start, this.#start, this.#at);
      this.#heap.free(this.#start);
    }
    this.#start = start;
    this.#at = start + size;
    this.#limit = start + capacity;
    return this.#at;
  }
}
