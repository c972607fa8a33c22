// A sort across machines. Each job that feeds it leaves one sorted run. Each job that gives its rows merges one range of
// keys from all the runs, and they all choose the same ranges from the runs' indexes.
import { listOf } from "../batch/address-list.js";
import { BlockWriter, leadingWhere, recordsAfter } from "../batch/block.js";
import type { ExecutionContext } from "../execution/context.js";
import { RECORD_POSITION } from "../kernels/assembly/layout.js";
import type { Address } from "../kernels/kernels.js";
import type { Heap } from "../memory/heap.js";
import { haveSameKey, keyEndOf, positionOf } from "../memory/record-header.js";
import { firstWhere } from "../sorting/first-where.js";
import { type KeyOrder, orderingOf } from "../sorting/key-order.js";
import type { Ordering } from "../sorting/ordering.js";
import type { Sorter } from "../sorting/sorter.js";
import type { StagingReader, StagingWriter } from "./staging-file.js";

/** More pages make ranges more even and a merge's memory less, and cost a longer index. */
const PAGES_IN_A_RUN = 512;

export async function writeRun(
  { heap, window }: ExecutionContext,
  sorter: Sorter,
  staging: StagingWriter,
  lane: string,
): Promise<void> {
  const pageBytes = Math.ceil(sorter.totalBytes / PAGES_IN_A_RUN);
  const writes: Promise<void>[] = [];
  /** Settles once the latest page is in the index. */
  let indexed = Promise.resolve();
  for await (const { batch } of sorter.batches(() => pageBytes)) {
    const added = Promise.all([batch, indexed]).then(([page]) => ({
      written: staging.addToLane(lane, page, heap.u8.slice(page.start, keyEndOf(heap, page.start))),
    }));
    indexed = added.then(
      () => {},
      () => {},
    );
    const written = added.then((page) => page.written);
    written.catch(() => {});
    writes.push(written);
    await writes.at(-window);
  }
  await Promise.all(writes);
}

export interface KeyRange {
  readonly index: number;
  readonly count: number;
}

/** Gives a sorter the part of each run that lies in a range, and tells it how many records come before that. */
export async function addRange(
  { heap }: ExecutionContext,
  sorter: Sorter,
  order: KeyOrder,
  runs: { readonly files: readonly StagingReader[]; readonly lane: string },
  range: KeyRange,
): Promise<void> {
  const ordering = orderingOf(heap, order);
  const lanes = runs.files.map((file) => file.lane(runs.lane));
  const { firsts, boundOf } = boundsOf(heap, ordering, lanes, range.count);
  const [low, high] = [boundOf(range.index), boundOf(range.index + 1)];
  // An ordering takes it that no two keys are equal, but a bound is a copy of one.
  const isBefore = (record: Address, bound: Bound) =>
    typeof bound === "boolean"
      ? bound
      : !haveSameKey(heap, record, bound, order.keyOffset) && ordering.isBefore(record, bound);

  for (const [run, pages] of lanes.entries()) {
    const pagesBefore = (bound: Bound) => firstWhere(0, pages.length, (page) => !isBefore(firsts[run][page], bound));
    const [first, end] = [Math.max(0, pagesBefore(low) - 1), pagesBefore(high)];
    const read = async (page: number) => {
      const block = await runs.files[run].read(heap, pages[page]);
      return page === end - 1 ? leadingWhere(heap, block, (record) => isBefore(record, high)) : block;
    };
    for (const { count } of pages.slice(0, first)) sorter.firstPosition += count;
    if (first >= end) continue;
    const opening = await read(first);
    const passed = leadingWhere(heap, opening, (record) => isBefore(record, low));
    sorter.firstPosition += passed.count;
    sorter.totalBytes += pages.slice(first, end).reduce((sum, { size }) => sum + size, 0);

    let [page, ahead] = [first, Promise.resolve(recordsAfter(opening, passed))];
    sorter.addRun(async () => {
      while (page < end) {
        const block = await ahead;
        if (++page < end) ahead = read(page);
        ahead.catch(() => {});
        if (block.count > 0) return block;
        heap.free(block.allocation);
      }
      return undefined;
    });
  }
}

/** A record, or whether all records are before it. */
type Bound = Address | boolean;

/** The first record of each page, and the records among those that cut all the runs into ranges of about one size. */
function boundsOf(heap: Heap, ordering: Ordering, lanes: readonly ReturnType<StagingReader["lane"]>[], count: number) {
  const writer = new BlockWriter(heap);
  let total = 0;
  for (const { first = new Uint8Array(), size } of lanes.flat()) {
    const record = writer.reserve(first.length + 8);
    heap.u8.set(first, record);
    writer.addRecord(record, record + first.length);
    // A key has no use for a position.
    heap.f64[(record + RECORD_POSITION) >> 3] = size;
    total += size;
  }
  const keys = writer.take();
  if (keys === undefined) return { firsts: [], boundOf: (): Bound => true };
  const list = listOf(heap, [keys]);
  const records = heap.i32.subarray(list.start >> 2, list.end >> 2);
  const unsorted = [...records].reverse();
  const firsts = lanes.map((pages) => pages.map(() => unsorted.pop() as Address));
  ordering.sort(list);

  function boundOf(index: number): Bound {
    if (index === 0) return false;
    let before = 0;
    for (const record of index < count ? records : []) {
      if (before >= (total * index) / count) return record;
      before += positionOf(heap, record);
    }
    return true;
  }
  return { firsts, boundOf };
}
