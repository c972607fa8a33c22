import { type Block, sizeOf } from "../batch/block.js";
import type { ExecutionContext } from "../execution/context.js";
import { BatchStore } from "../spill/batch-store.js";
import type { Holder } from "../spill/memory-budget.js";
import type { SpilledBlock, SpillFile } from "../spill/spill-file.js";
import type { KeyOrder } from "./key-order.js";
import { mergeRuns, Page, type Run } from "./merge-runs.js";
import { sortRun } from "./sort-jobs.js";

/** A run of this size is sorted mostly within the processor's caches. */
const RUN_BYTES = 16 * 2 ** 20;
/** Comparing by locale is so much slower that a run of the usual size could hold its thread for a second. */
const LOCALE_RUN_BYTES = 4 * 2 ** 20;
/** A merge of spilled runs holds a page of each. These bound the page's size, and so how many runs one merge takes. */
const PAGES_IN_BUDGET = 512;
const LEAST_PAGE_BYTES = 16 * 1024;
const MOST_RUNS_IN_A_MERGE = 128;
const LEAST_RUNS_IN_A_MERGE = 8;
const LEAST_ROOM_FOR_PAGES = 32 * 2 ** 20;

/**
 * Sorts keyed records. Batches are gathered into runs, which the pool sorts while input is still arriving. Past the
 * memory limit, the runs in memory are merged into one run in a spill file.
 */
export class Sorter implements Holder {
  totalBytes = 0;
  heldBytes = 0;
  /** The position that the first record gets. */
  firstPosition = 1;
  readonly #context: ExecutionContext;
  readonly #order: KeyOrder;
  readonly #spillFile: SpillFile;
  #gathered: Block[] = [];
  #gatheredBytes = 0;
  readonly #heldRuns: Run[] = [];
  readonly #spilledRuns: { run: Run; largestPage: number }[] = [];
  readonly #storedRuns: Run[] = [];
  readonly #givenRuns = new Map<number, BatchStore>();

  constructor(context: ExecutionContext, order: KeyOrder) {
    this.#context = context;
    this.#order = order;
    this.#spillFile = context.newSpillFile();
  }

  /** Takes the batch over. */
  add(batch: Block): void {
    this.#context.budget.watch(this);
    this.totalBytes += sizeOf(batch);
    this.#gathered.push(batch);
    this.#gatheredBytes += sizeOf(batch);
    this.heldBytes += sizeOf(batch);
    const runBytes = Math.min(this.#order.shapes ? LOCALE_RUN_BYTES : RUN_BYTES, this.#context.memoryLimit / 16);
    if (this.#gatheredBytes >= runBytes) this.#startRun();
  }

  /** Takes over the next batch of a run that is in order already. */
  extendRun(run: number, batch: Block): void {
    this.totalBytes += sizeOf(batch);
    const store = this.#givenRuns.get(run) ?? new BatchStore(this.#context);
    this.#givenRuns.set(run, store);
    store.add(batch);
  }

  /** Adds a run that is in order already, and is read a batch at a time as the merge needs it. */
  addRun(nextBatch: () => Promise<Block | undefined>): void {
    this.#storedRuns.push(this.#runOf(nextBatch));
  }

  async spill(): Promise<void> {
    if (this.heldBytes > 0) await this.#writeRun(this.#takeHeldRuns());
  }

  /** All the records in order, and numbered. Call it once, after the last was added. */
  async *batches(batchBytes: () => number): AsyncGenerator<{ batch: Promise<Block> }> {
    const { budget } = this.#context;
    const spilled = this.#spilledRuns;
    await budget.unwatch(this);
    // What is still held would leave too little room for the merge's pages, or for a blocking step that follows.
    if (spilled.length > 0 && this.heldBytes > budget.limit / 2) await this.spill();
    while (this.#fanIn() < spilled.length) {
      const fanIn = this.#fanIn();
      const merged = spilled.splice(0, Math.min(fanIn, spilled.length - fanIn + 1));
      await this.#writeRun(merged.map(({ run }) => run));
    }
    const given = Array.from(this.#givenRuns.values(), (store) => this.#runOf(() => store.next()));
    yield* mergeRuns(
      this.#context,
      [...spilled.map(({ run }) => run), ...given, ...this.#storedRuns, ...this.#takeHeldRuns()],
      this.#order,
      batchBytes,
      this.firstPosition,
    );
    await this.#spillFile.remove();
  }

  get #pageBytes(): number {
    const { chunkSize, memoryLimit } = this.#context;
    return Math.min(chunkSize, Math.max(LEAST_PAGE_BYTES, memoryLimit / PAGES_IN_BUDGET));
  }

  /** How many of the first spilled runs one merge can take. A page is at least a row, so wide rows make it fewer. */
  #fanIn(): number {
    const share = this.#context.memoryLimit / 4;
    const most = Math.max(LEAST_RUNS_IN_A_MERGE, Math.min(MOST_RUNS_IN_A_MERGE, Math.floor(share / this.#pageBytes)));
    let room = Math.max(2 * share, LEAST_ROOM_FOR_PAGES);
    let count = 0;
    for (const { largestPage } of this.#spilledRuns.slice(0, most)) {
      room -= largestPage;
      if (room >= 0 || count < 2) count++;
    }
    return count;
  }

  #startRun(): void {
    const { heap, pool } = this.#context;
    const batches = this.#gathered;
    const sorted = pool.run("sortRun", { batches, order: this.#order });
    // Whoever reads the run hears of a failure.
    sorted.catch(() => {});
    const unread = [sorted];
    this.#heldRuns.push(async () => {
      const list = await unread.pop();
      return list && new Page(heap, list, batches);
    });
    this.#gathered = [];
    this.#gatheredBytes = 0;
  }

  #takeHeldRuns(): Run[] {
    if (this.#gathered.length > 0) this.#startRun();
    this.heldBytes = 0;
    return this.#heldRuns.splice(0);
  }

  /** Merges runs into one in the spill file. */
  async #writeRun(runs: readonly Run[]): Promise<void> {
    const { window, signal } = this.#context;
    const writes: Promise<SpilledBlock>[] = [];
    for await (const { batch } of mergeRuns(this.#context, runs, this.#order, () => this.#pageBytes)) {
      const written = batch.then((block) => this.#spillFile.write(block));
      written.catch(() => {});
      writes.push(written);
      await writes.at(-window);
      signal.throwIfAborted();
    }
    const places = (await Promise.all(writes)).reverse();
    const nextBatch = async () => (places.length > 0 ? this.#spillFile.read(places.pop() as SpilledBlock) : undefined);
    const largestPage = places.reduce((largest, { size }) => Math.max(largest, size), 0);
    this.#spilledRuns.push({ run: this.#runOf(nextBatch), largestPage });
  }

  #runOf(nextBatch: () => Promise<Block | undefined>): Run {
    const { heap } = this.#context;
    return async () => {
      const batch = await nextBatch();
      return batch && new Page(heap, sortRun(heap, { batches: [batch] }), [batch]);
    };
  }
}
