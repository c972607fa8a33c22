import { type Block, BlockWriter, type Span } from "../batch/block.js";
import type { ExecutionContext } from "../execution/context.js";
import { Pacer } from "../execution/pacer.js";
import { RECORD_TEXT_ENDS } from "../kernels/assembly/layout.js";
import type { Address } from "../kernels/kernels.js";
import { align, keyEndOf, nextRecord } from "../memory/record-header.js";
import { Sorter } from "./sorter.js";

const KEY_OFFSET = RECORD_TEXT_ENDS + 4;
/** Each key ends with the envelope's number, so equal keys stay in the order that they were added. */
const SERIAL_SIZE = 8;

/**
 * Sorts any bytes by any key, in bounded memory. It is how hash tables spill: sorted, the records of one key meet again.
 * An envelope is a record of a key and then its contents. No key may be the start of another.
 */
export class EnvelopeSorter {
  readonly #context: ExecutionContext;
  readonly #sorter: Sorter;
  readonly #writer: BlockWriter;
  #serial = 0;

  constructor(context: ExecutionContext) {
    this.#context = context;
    this.#sorter = new Sorter(context, { keyOffset: KEY_OFFSET });
    this.#writer = new BlockWriter(context.heap);
  }

  /** Adds an envelope, and returns where to write its contents before the next call. */
  add(keyBound: number, writeKey: (at: Address) => Address, size: number): Address {
    const { i32, kernels } = this.#context.heap;
    if (this.#writer.size >= this.#context.chunkSize / 4) this.#flush();
    const envelope = this.#writer.reserve(KEY_OFFSET + keyBound + SERIAL_SIZE + size + 16);
    const keyEnd = kernels.keyOfFloat(writeKey(envelope + KEY_OFFSET), this.#serial++);
    i32[(envelope + RECORD_TEXT_ENDS) >> 2] = keyEnd - envelope;
    this.#writer.addRecord(envelope, align(keyEnd) + size);
    return align(keyEnd);
  }

  /** Adds a copy of a keyed record, under its own key. */
  addKeyed(record: Address, keyOffset: number): void {
    this.addUnderText(record, record + keyOffset, keyEndOf(this.#context.heap, record));
  }

  /** Adds a copy of a record, under any bytes. */
  addUnderText(record: Address, start: Address, end: Address): void {
    this.#addCopy(2 * (end - start) + 1, (at) => this.#context.heap.kernels.keyOfText(at, start, end), record);
  }

  /** Adds a copy of a record, under a number. */
  addNumbered(record: Address, number: number): void {
    this.#addCopy(8, (at) => this.#context.heap.kernels.keyOfInteger(at, number), record);
  }

  /** Takes over a batch of another sorter's envelopes. */
  addEnvelopes(batch: Block): void {
    const { heap } = this.#context;
    for (let envelope = batch.start; envelope < batch.end; envelope = nextRecord(heap, envelope))
      heap.kernels.keyOfFloat(this.keyOf(envelope).end, this.#serial++);
    this.#sorter.add(batch);
  }

  /** For a caller that is itself being spilled, and so cannot wait for the budget. */
  async spillIfLarge(): Promise<void> {
    const { heap, memoryLimit } = this.#context;
    if (heap.used > memoryLimit && this.#sorter.heldBytes > memoryLimit / 8) await this.#sorter.spill();
  }

  /** Batches of envelopes in key order. Each becomes the caller's to free. */
  async *batches(batchBytes = () => this.#context.chunkSize): AsyncGenerator<Block> {
    this.#flush();
    const pacer = new Pacer();
    // Other threads make the next batches while the caller reads this one.
    const ahead: Promise<Block>[] = [];
    for await (const { batch } of this.#sorter.batches(batchBytes)) {
      await pacer.breathe();
      this.#context.signal.throwIfAborted();
      if (ahead.push(batch) > this.#context.pool.size) yield await (ahead.shift() as Promise<Block>);
    }
    for (const batch of ahead) yield await batch;
  }

  /** Visits the envelopes in key order. An envelope is valid only until `afterBatch` settles. */
  async visitAll(visit: (envelope: Address) => void, afterBatch: () => Promise<void> | undefined): Promise<void> {
    const { heap } = this.#context;
    for await (const { allocation, start, end } of this.batches()) {
      for (let envelope = start; envelope < end; envelope = nextRecord(heap, envelope)) visit(envelope);
      await afterBatch();
      heap.free(allocation);
    }
  }

  keyOf(envelope: Address): Span {
    const keyEnd = keyEndOf(this.#context.heap, envelope);
    return { start: envelope + KEY_OFFSET, end: keyEnd - SERIAL_SIZE };
  }

  contentsOf(envelope: Address): Address {
    return align(keyEndOf(this.#context.heap, envelope));
  }

  #addCopy(keyBound: number, writeKey: (at: Address) => Address, record: Address): void {
    const { heap } = this.#context;
    const end = nextRecord(heap, record);
    heap.kernels.copyBytes(this.add(keyBound, writeKey, end - record), record, end);
  }

  #flush(): void {
    const batch = this.#writer.take();
    if (batch !== undefined) this.#sorter.add(batch);
  }
}
