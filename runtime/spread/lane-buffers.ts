import { BlockWriter } from "../batch/block.js";
import type { Address } from "../kernels/kernels.js";
import type { Heap } from "../memory/heap.js";
import { nextRecord } from "../memory/record-header.js";
import type { StagingWriter } from "./staging-file.js";

const MOST_BYTES_HELD = 16 * 2 ** 20;

/** Deals records out to the numbered lanes of a staging file. */
export class LaneBuffers {
  readonly #heap: Heap;
  readonly #staging: StagingWriter;
  readonly #nameOf: (lane: number) => string;
  readonly #writers = new Map<number, BlockWriter>();
  #heldBytes = 0;

  constructor(heap: Heap, staging: StagingWriter, nameOf: (lane: number) => string) {
    this.#heap = heap;
    this.#staging = staging;
    this.#nameOf = nameOf;
  }

  /** Gives the copy, which is valid until the next call. */
  add(lane: number, record: Address): Address {
    const writer = this.#writers.get(lane) ?? new BlockWriter(this.#heap);
    if (writer.count === 0) this.#writers.set(lane, writer);
    const end = nextRecord(this.#heap, record);
    this.#heldBytes += end - record;
    return writer.addCopy(record, end);
  }

  relieve(): Promise<void> | undefined {
    return this.#heldBytes > MOST_BYTES_HELD ? this.flush() : undefined;
  }

  async flush(): Promise<void> {
    const blocks = Array.from(this.#writers, ([lane, writer]) => [lane, writer.take()] as const);
    this.#writers.clear();
    this.#heldBytes = 0;
    await Promise.all(blocks.map(([lane, block]) => block && this.#staging.addToLane(this.#nameOf(lane), block)));
  }
}
