import { listOf } from "../../batch/address-list.js";
import { type Block, BlockWriter, sizeOf } from "../../batch/block.js";
import { Records } from "../../batch/records.js";
import type { Chunk } from "../../execution/chunk.js";
import type { ExecutionContext } from "../../execution/context.js";
import { Pacer } from "../../execution/pacer.js";
import type { Address } from "../../kernels/kernels.js";
import { KeyTable } from "../../memory/key-table.js";
import { nextRecord, setPosition } from "../../memory/record-header.js";
import type { OperatorSettings, OperatorStage, TableHandle } from "../../plan/plan.js";
import { EnvelopeSorter } from "../../sorting/envelope-sorter.js";
import { BatchStore } from "../../spill/batch-store.js";
import type { Holder } from "../../spill/memory-budget.js";
import type { Operator } from "../operator.js";
import { PageWriter } from "./page-writer.js";
import { AMBIGUOUS, HEADER_WORDS, LINK_LAST, LINK_NEXT, MATCHED } from "./table-layout.js";
import { headerOf, TableReader } from "./table-reader.js";

/**
 * The rows that a lookup or a join finds by key, for all threads to share. It indexes their batches where they lie,
 * in a hash table. If they outgrow the budget they are sorted into pages on disk. If they come in order, they go
 * straight into pages.
 */
export class TableOperator implements Operator, Holder {
  readonly handle: TableHandle;
  readonly #context: ExecutionContext;
  readonly #settings: OperatorSettings["table"];
  readonly #input: number;
  readonly #records: Records;
  readonly #keys: KeyTable;
  readonly #pages: PageWriter;
  readonly #indexed: Block[] = [];
  /** The rows that are not in `indexed`, in their first order, if the unmatched ones are wanted. */
  readonly #originals: BatchStore;
  #indexedBytes = 0;
  #rowCount = 0;
  #spilled: Promise<EnvelopeSorter> | undefined;

  constructor({ settings, inputs }: OperatorStage<"table">, context: ExecutionContext) {
    const { heap } = context;
    const { layout } = settings;
    this.#context = context;
    this.#settings = settings;
    this.#input = inputs[0];
    this.#records = new Records(heap, layout);
    this.#keys = new KeyTable(heap, layout.fixedSize);
    this.#pages = new PageWriter(context, settings);
    this.#originals = new BatchStore(context);
    const nullRecord = heap.allocateZeroed(layout.fixedSize);
    for (const { nullOffset } of layout.fields) if (nullOffset !== undefined) heap.u8[nullRecord + nullOffset] = 1;
    this.handle = { address: this.#keys.address, header: heap.allocateZeroed(4 * HEADER_WORDS), nullRecord, layout };
    if (!settings.inOrder) context.budget.watch(this);
  }

  get heldBytes(): number {
    return this.#spilled ? 0 : this.#indexedBytes + this.#keys.bytes;
  }

  async process(chunk: Chunk): Promise<void> {
    const { heap, budget } = this.#context;
    const batch = chunk.take(this.#input) as Block;
    if (this.#settings.duplicates === "all") this.#number(batch);
    const room = this.#settings.inOrder || this.#spilled ? undefined : this.#makeRoom(batch.count);
    if (room !== undefined) await room;
    if (this.#settings.inOrder) {
      for (let record = batch.start; record < batch.end; record = nextRecord(heap, record)) this.#pages.add(record);
      this.#release(batch);
      await this.#pages.flush();
    } else if (this.#spilled) {
      this.#addToSorter(await this.#spilled, batch);
    } else {
      this.#index(batch);
      if (!budget.canPin(this.heldBytes)) await this.spill();
    }
    await budget.relieve();
  }

  async spill(): Promise<void> {
    this.#spilled ??= this.#sortIndexed();
    await this.#spilled;
  }

  async finish(): Promise<void> {
    const { heap, budget } = this.#context;
    const header = headerOf(heap, this.handle);
    await budget.unwatch(this);
    if (this.#indexed.length > 0 && !budget.canPin(this.heldBytes)) await this.spill();
    budget.pin(this.heldBytes);
    const sorter = await this.#spilled;
    await sorter?.visitAll(
      (envelope) => this.#pages.add(sorter.contentsOf(envelope)),
      () => this.#pages.flush(),
    );
    await this.#pages.finish(header);
    if (this.#settings.keepsUnmatched) header[MATCHED] = heap.allocateZeroed(Math.ceil(this.#rowCount / 8));
  }

  /** Once the join has seen all its rows: batches of those that none matched, in their first order. */
  async *unmatched(): AsyncGenerator<Block> {
    const { heap } = this.#context;
    const reader = new TableReader(heap, this.handle);
    const output = new BlockWriter(heap);
    let position = 0;
    const batches = this.#spilled || this.#settings.inOrder ? this.#originals.drain() : this.#indexed;
    for await (const { allocation, start, end } of batches) {
      for (let record = start; record < end; record = nextRecord(heap, record)) {
        if (!reader.isMatched(record)) setPosition(heap, output.addCopy(record, nextRecord(heap, record)), ++position);
      }
      heap.free(allocation);
      if (output.count > 0) yield output.take() as Block;
    }
  }

  /** If it would have to spill once its hash table has grown, it spills first. */
  #makeRoom(count: number): Promise<void> | undefined {
    const { budget } = this.#context;
    const growth = this.#keys.growthFor(count);
    return budget.canPin(this.#indexedBytes + growth) ? budget.makeRoom(growth) : this.spill();
  }

  #number({ start, end }: Block): void {
    const { heap } = this.#context;
    const { stateOffset } = this.#settings.layout;
    for (let record = start; record < end; record = nextRecord(heap, record)) {
      setPosition(heap, record, this.#rowCount++);
      heap.i32[(record + stateOffset + LINK_NEXT) >> 2] = 0;
      heap.i32[(record + stateOffset + LINK_LAST) >> 2] = record;
    }
  }

  #index(batch: Block): void {
    const { heap } = this.#context;
    const sizeBefore = this.#keys.size;
    const list = listOf(heap, [batch]);
    this.#keys.insertAll(list, (record, first) => {
      if (first !== 0) this.#noteRepeat(record, first);
    });
    heap.free(list.allocation);
    if (this.#keys.size === sizeBefore && this.#settings.duplicates !== "all") {
      heap.free(batch.allocation);
      return;
    }
    this.#indexed.push(batch);
    this.#indexedBytes += sizeOf(batch);
  }

  #noteRepeat(record: Address, first: Address): void {
    const { heap } = this.#context;
    const { duplicates, layout } = this.#settings;
    if (duplicates === "error" && !this.#records.same(first, record)) setPosition(heap, first, AMBIGUOUS);
    if (duplicates !== "all") return;
    const last = (first + layout.stateOffset + LINK_LAST) >> 2;
    heap.i32[(heap.i32[last] + layout.stateOffset + LINK_NEXT) >> 2] = record;
    heap.i32[last] = record;
  }

  async #sortIndexed(): Promise<EnvelopeSorter> {
    const sorter = new EnvelopeSorter(this.#context);
    const pacer = new Pacer();
    this.#keys.reset();
    for (const batch of this.#indexed.splice(0)) {
      this.#addToSorter(sorter, batch);
      await Promise.all([sorter.spillIfLarge(), this.#originals.spill(), pacer.breathe()]);
    }
    return sorter;
  }

  #addToSorter(sorter: EnvelopeSorter, batch: Block): void {
    const { heap } = this.#context;
    const { fixedSize } = this.#settings.layout;
    for (let record = batch.start; record < batch.end; record = nextRecord(heap, record))
      sorter.addKeyed(record, fixedSize);
    this.#release(batch);
  }

  #release(batch: Block): void {
    if (this.#settings.keepsUnmatched) this.#originals.add(batch);
    else this.#context.heap.free(batch.allocation);
  }
}
