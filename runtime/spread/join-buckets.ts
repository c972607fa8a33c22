// A join across machines. The left rows stay where they are, and so keep their order, lines and fused steps. Their keys
// and the right rows are cut into buckets by key. A job for each bucket then sends each job of left rows the right rows
// that have its keys, and of those it makes a table of its own.
import { type Block, BlockWriter } from "../batch/block.js";
import type { RecordLayout } from "../batch/record-layout.js";
import type { ExecutionContext } from "../execution/context.js";
import type { Address } from "../kernels/kernels.js";
import type { Heap } from "../memory/heap.js";
import { keyEndOf, nextRecord, positionOf, setPosition } from "../memory/record-header.js";
import type { Operator } from "../operators/operator.js";
import type { OperatorStage } from "../plan/plan.js";
import { EnvelopeSorter } from "../sorting/envelope-sorter.js";
import { LaneBuffers } from "./lane-buffers.js";
import { blocksIn, type StagingReader, type StagingWriter } from "./staging-file.js";

/** A right row's position is its number in its job, after this many for each job before. */
const ROWS_OF_A_JOB = 2 ** 36;
/** The size of a left key's envelope's contents, which is less than any record's. */
const JOB_NUMBER_SIZE = 8;
export const UNMATCHED = -1;

const bucketLane = (stage: number, bucket: number) => `${stage} bucket ${bucket}`;
const matchLane = (job: number) => `matches ${job}`;

/** One side of a join: a stage whose input is keyed records, and the jobs that bucketed those. */
export interface Side {
  readonly stage: number;
  readonly layout: RecordLayout;
  readonly files: readonly StagingReader[];
}

/** Takes the place of a table, or of the tap that has a join's keys. Flush it even after a failure, as the rows before that go on. */
export function bucketing(
  { heap }: ExecutionContext,
  staging: StagingWriter,
  [index, { inputs, settings }]: readonly [number, OperatorStage<"table" | "tap">],
  buckets: number,
): Operator & { flush(): Promise<void> } {
  const lanes = new LaneBuffers(heap, staging, (bucket) => bucketLane(index, bucket));
  const keyOffset = settings.layout.fixedSize;
  let count = 0;
  return {
    flush: () => lanes.flush(),
    process(chunk) {
      const { start, end } = chunk.read(inputs[0]) as Block;
      for (let record = start; record < end; record = nextRecord(heap, record))
        setPosition(
          heap,
          lanes.add(hashOf(heap, record + keyOffset, keyEndOf(heap, record)) % buckets, record),
          count++,
        );
      return lanes.relieve();
    },
  };
}

/** FNV-1a, whose high bits are the better. It must be the same on every machine, so it has no seed. */
function hashOf({ u8 }: Heap, start: Address, end: Address): number {
  let hash = 0x811c9dc5;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ u8[at], 0x01000193);
  return Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d) >>> 8;
}

/** Sorted by key, each key's left jobs come first and then its right rows. So memory is bounded, however skewed the keys. */
export async function matchBucket(
  context: ExecutionContext,
  staging: StagingWriter,
  { left, right, keepsUnmatched }: { readonly left: Side; readonly right: Side; readonly keepsUnmatched: boolean },
  bucket: number,
): Promise<void> {
  const { heap, budget } = context;
  const { i32, kernels } = heap;
  const byKey = new EnvelopeSorter(context);

  async function addAll({ stage, files }: Side, add: (record: Address, job: number) => void): Promise<void> {
    for (const [job, file] of files.entries()) {
      for await (const { allocation, start, end } of blocksIn(heap, [file], bucketLane(stage, bucket))) {
        for (let record = start; record < end; record = nextRecord(heap, record)) add(record, job);
        heap.free(allocation);
        await budget.relieve();
        context.signal.throwIfAborted();
      }
    }
  }
  await addAll(left, (record, job) => {
    const [key, keyEnd] = [record + left.layout.fixedSize, keyEndOf(heap, record)];
    i32[byKey.add(2 * (keyEnd - key) + 1, (at) => kernels.keyOfText(at, key, keyEnd), JOB_NUMBER_SIZE) >> 2] = job;
  });
  await addAll(right, (record, job) => {
    setPosition(heap, record, job * ROWS_OF_A_JOB + positionOf(heap, record));
    byKey.addKeyed(record, right.layout.fixedSize);
  });

  const lanes = new LaneBuffers(heap, staging, matchLane);
  const latest = new BlockWriter(heap);
  let jobs: number[] = [];
  function visit(envelope: Address): void {
    const [key, contents] = [byKey.keyOf(envelope), byKey.contentsOf(envelope)];
    if (kernels.compareBytes(key.start, key.end, latest.start, latest.start + latest.size) !== 0) {
      latest.clear();
      latest.addCopy(key.start, key.end);
      jobs = [];
    }
    if (nextRecord(heap, envelope) - contents === JOB_NUMBER_SIZE) {
      if (jobs.at(-1) !== i32[contents >> 2]) jobs.push(i32[contents >> 2]);
      return;
    }
    for (const job of jobs) lanes.add(job, contents);
    if (jobs.length === 0 && keepsUnmatched) lanes.add(UNMATCHED, contents);
  }
  await byKey.visitAll(visit, () => lanes.relieve());
  await lanes.flush();
}

/** The right rows that all the buckets have for one job, in their first order and numbered from 1. */
export async function* matchesOf(
  context: ExecutionContext,
  buckets: readonly StagingReader[],
  job: number,
): AsyncGenerator<Block> {
  const { heap, budget } = context;
  const byPosition = new EnvelopeSorter(context);
  for await (const { allocation, start, end } of blocksIn(heap, buckets, matchLane(job))) {
    for (let record = start; record < end; record = nextRecord(heap, record))
      byPosition.addNumbered(record, positionOf(heap, record));
    heap.free(allocation);
    await budget.relieve();
  }
  const output = new BlockWriter(heap);
  let position = 0;
  for await (const { allocation, start, end } of byPosition.batches()) {
    for (let envelope = start; envelope < end; envelope = nextRecord(heap, envelope)) {
      const record = byPosition.contentsOf(envelope);
      setPosition(heap, output.addCopy(record, nextRecord(heap, record)), ++position);
    }
    heap.free(allocation);
    yield output.take() as Block;
  }
}
