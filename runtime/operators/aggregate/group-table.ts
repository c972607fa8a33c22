import type { BlockWriter, RecordTarget, Span } from "../../batch/block.js";
import type { RecordLayout } from "../../batch/record-layout.js";
import type { Address } from "../../kernels/kernels.js";
import { Arena } from "../../memory/arena.js";
import type { Heap } from "../../memory/heap.js";
import { KeyTable } from "../../memory/key-table.js";
import { hasRoomFor } from "../../spill/memory-budget.js";
import { GROUP_SEQUENCE, twinLink } from "./group-layout.js";

/** What a thread gives up when its aggregate spills. */
export interface HandedOver {
  readonly groupPages: readonly Span[];
  readonly outlyingPages: readonly Span[];
  /** How much less it holds now than it had said. */
  readonly bytes: number;
}

/**
 * One thread's groups: keyed records that hold the group's values and its accumulators. The segment's output is the
 * address of each group that it starts, so the aggregate operator learns of groups in the order of their first rows.
 * The last word of that list is how many bytes the table has grown by.
 */
export class GroupTable implements RecordTarget {
  readonly table: Address;
  readonly keys: KeyTable;
  /** For what accumulators keep outside their records. */
  readonly outlying: Arena;
  readonly #heap: Heap;
  readonly #layout: RecordLayout;
  readonly #newGroups: BlockWriter;
  readonly #chunk: { readonly sequence: number; readonly part: number };
  readonly #records: Arena;
  #reportedBytes = 0;
  /** The hash table's part of that. */
  #reportedKeyBytes = 0;

  constructor(
    heap: Heap,
    layout: RecordLayout,
    newGroups: BlockWriter,
    chunk: { sequence: number; part: number },
    memoryLimit: number,
  ) {
    this.#heap = heap;
    this.#layout = layout;
    this.#newGroups = newGroups;
    this.#chunk = chunk;
    this.#records = new Arena(heap);
    this.outlying = new Arena(heap);
    // With no room to grow it starts again, as in `forget`. The records go on growing by pages, until the step spills.
    this.keys = new KeyTable(heap, layout.fixedSize, (bytes) => hasRoomFor(bytes, heap, memoryLimit));
    this.table = this.keys.address;
  }

  /** Makes every group new again. Its earlier records stay, and are merged at the end like another thread's. */
  forget(): void {
    this.keys.clear();
  }

  reserve(size: number): Address {
    return this.#records.reserve(size);
  }

  addRecord(record: Address, end: Address): void {
    const { i32, f64 } = this.#heap;
    const { stateOffset, fixedSize } = this.#layout;
    for (let at = record + stateOffset; at < record + fixedSize; at += 8) f64[at >> 3] = 0;
    i32[twinLink(record)] = 0;
    i32[(record + GROUP_SEQUENCE) >> 2] = this.#chunk.sequence;
    i32[(record + stateOffset) >> 2] = this.#chunk.part;
    i32[((record + stateOffset) >> 2) + 1] = this.#newGroups.count;
    this.#records.addRecord(record, end);
    this.keys.insert(record);
    this.#newGroups.addAddress(record);
  }

  /** What this chunk has added to its groups. */
  get growth(): number {
    return this.#records.size + this.outlying.size + this.#reportedKeyBytes - this.#reportedBytes;
  }

  /** Ends a chunk's list. */
  reportGrowth(): void {
    const growth = this.growth + this.keys.bytes - this.#reportedKeyBytes;
    if (growth > 0 || this.#newGroups.count > 0) this.#newGroups.addAddress(growth);
    this.#reportedBytes += growth;
    this.#reportedKeyBytes = this.keys.bytes;
  }

  handOver(): HandedOver {
    const bytes = this.#reportedBytes;
    this.#reportedBytes = this.#reportedKeyBytes = 0;
    this.keys.reset();
    return { groupPages: this.#records.handOver(), outlyingPages: this.outlying.handOver(), bytes };
  }
}
