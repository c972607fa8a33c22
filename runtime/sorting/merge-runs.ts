import { ADDRESS_SIZE } from "../batch/address-list.js";
import { type Block, type Span, sizeOf } from "../batch/block.js";
import type { ExecutionContext } from "../execution/context.js";
import type { Address } from "../kernels/kernels.js";
import type { Heap } from "../memory/heap.js";
import { firstWhere } from "./first-where.js";
import { type KeyOrder, orderingOf } from "./key-order.js";
import type { Ordering } from "./ordering.js";

/** Records in memory, and the list that `sortRun` made of them. It is freed when the last merge that uses it is done. */
export class Page {
  readonly list: Block;
  readonly #heap: Heap;
  readonly #batches: readonly Block[];
  #users = 1;

  constructor(heap: Heap, list: Block, batches: readonly Block[]) {
    this.list = list;
    this.#heap = heap;
    this.#batches = batches;
  }

  /** The size of the records before a place in the list. */
  bytesBefore(at: Address): number {
    return this.#heap.i32[(at + sizeOf(this.list)) >> 2];
  }

  /** The first place that is at least one record, and this many bytes, on from another, or else the list's end. */
  reach(at: Address, bytes: number): Address {
    const wanted = this.bytesBefore(at) + bytes;
    return 4 * firstWhere((at >> 2) + 1, this.list.end >> 2, (word) => this.bytesBefore(4 * word) >= wanted);
  }

  retain(): this {
    this.#users++;
    return this;
  }

  release(): void {
    if (--this.#users === 0) for (const block of [this.list, ...this.#batches]) this.#heap.free(block.allocation);
  }
}

/** A sorted run, as a function that gives its next page. A run in memory is one page. */
export type Run = () => Promise<Page | undefined>;

interface Cursor {
  readonly run: Run;
  readonly page: Page;
  at: Address;
}

/**
 * Merges runs into batches of about `batchBytes`. This thread only chooses where to cut the runs; the pool's
 * threads make the batches, several at a time.
 */
export async function* mergeRuns(
  { heap, pool }: ExecutionContext,
  runs: readonly Run[],
  order: KeyOrder,
  batchBytes: () => number,
  from = 1,
): AsyncGenerator<{ batch: Promise<Block> }> {
  const ordering = orderingOf(heap, order);
  let cursors = (await Promise.all(runs.map(openNextPage))).flat();
  for (let firstPosition = from; cursors.length > 0; ) {
    const wanted = batchBytes();
    const starts = cursors.map(({ at }) => at);
    let size = 0;
    // Where runs hardly overlap, one advance takes from only one of them.
    while (2 * size < wanted && !cursors.some(isAtEnd))
      size += advance(heap, cursors, wanted / cursors.length, ordering);

    const slices: Span[] = [];
    const pages: Page[] = [];
    for (const [index, { at, page }] of cursors.entries()) {
      if (at === starts[index]) continue;
      slices.push({ start: starts[index], end: at });
      pages.push(page.retain());
    }
    const batch = pool.run("mergeSlices", { slices, order, firstPosition, expectedSize: size + 8 });
    batch.then(
      () => {
        for (const page of pages) page.release();
      },
      () => {},
    );
    firstPosition += slices.reduce((count, slice) => count + sizeOf(slice) / ADDRESS_SIZE, 0);
    yield { batch };

    const finished = cursors.filter(isAtEnd);
    if (finished.length === 0) continue;
    for (const { page } of finished) page.release();
    const refilled = await Promise.all(finished.map(({ run }) => openNextPage(run)));
    cursors = [...cursors.filter((cursor) => !isAtEnd(cursor)), ...refilled.flat()];
  }
}

const isAtEnd = ({ at, page }: Cursor) => at === page.list.end;

async function openNextPage(run: Run): Promise<Cursor[]> {
  const page = await run();
  return page === undefined ? [] : [{ run, page, at: page.list.start }];
}

/**
 * Looks `stride` bytes ahead in each run, and moves every cursor past the least key found there. No record left in any
 * run can come before one that was passed. Returns the size of those.
 */
function advance({ i32 }: Heap, cursors: readonly Cursor[], stride: number, ordering: Ordering): number {
  const reaches = cursors.map(({ at, page }) => page.reach(at, stride));
  let bound = 0;
  for (const reach of reaches) {
    const record = i32[(reach - ADDRESS_SIZE) >> 2];
    if (bound === 0 || ordering.isBefore(record, bound)) bound = record;
  }
  let passed = 0;
  for (const [index, cursor] of cursors.entries()) {
    const place = ordering.placeAfter(cursor.at, reaches[index], bound);
    passed += cursor.page.bytesBefore(place) - cursor.page.bytesBefore(cursor.at);
    cursor.at = place;
  }
  return passed;
}
