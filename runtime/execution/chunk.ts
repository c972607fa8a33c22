import { type Block, copyOfBlock, leadingRecords, recordsAfter, sizeOf } from "../batch/block.js";
import type { Address } from "../kernels/kernels.js";
import type { Heap } from "../memory/heap.js";
import { positionOf, rowOf } from "../memory/record-header.js";
import { earlier, type Failure } from "../plan/failure.js";
import type { Channel, Plan, Stage } from "../plan/plan.js";

/** Where to go on with a row that was left half done. */
export interface Resumption {
  readonly record: Address;
  readonly cursor: number;
}

interface Parcel<B = Block> {
  readonly block: B;
  /** How many stages have yet to read it. */
  readersLeft: number;
}

export interface ChannelUse {
  readonly readers: number;
  /** Whether it carries batches that go on to other stages, and so must stay in step with each other. */
  readonly goesOn: boolean;
}

/** A chunk is cut between rows once a stage has made enough of it, and within one only after this much more. */
export const WITHIN_ROW_ALLOWANCE = 2 * 2 ** 20;

const PASSING_ON: Record<Stage["kind"], boolean> = {
  segment: true,
  union: true,
  script: true,
  fetch: true,
  rowNumber: true,
  percentageSampling: true,
  orderCheck: true,
  tap: true,
  source: false,
  destination: false,
  table: false,
  unmatched: false,
  sort: false,
  aggregate: false,
  pivot: false,
  dimensionRouter: false,
  rowSampling: false,
  fuzzyGrouping: false,
  termExtraction: false,
  arquero: false,
};

/** Whether a stage passes rows on within its phase, or can fail one. It then sees the rows before a failure too. */
export const passesOn = (kind: Stage["kind"]): boolean => PASSING_ON[kind];

export function channelUsesOf({ stages }: Plan): ChannelUse[] {
  const uses: ChannelUse[] = [];
  for (const { kind, inputs } of stages) {
    for (const channel of inputs) {
      const { readers, goesOn } = uses[channel] ?? { readers: 0, goesOn: false };
      uses[channel] = { readers: readers + 1, goesOn: goesOn || passesOn(kind) };
    }
  }
  return uses;
}

export interface Cut {
  readonly position: number;
  /** Whether some of what comes of that position's row has gone before it. */
  readonly isWithinRow: boolean;
}

export const cutBeforeRow = (heap: Heap, record: Address): Cut => ({
  position: rowOf(heap, record),
  isWithinRow: false,
});

/** A stage that makes several rows of one gives them fractions of its own, so other batches keep that row whole. */
export function cutWithinRow(heap: Heap, record: Address, expands: boolean): Cut {
  return { position: (expands ? rowOf : positionOf)(heap, record), isWithinRow: true };
}

/** A piece of an origin's rows on its way through a phase, with the blocks that stages have made of it so far. */
export class Chunk {
  /** Its place among all the run's chunks. The parts of a chunk that was cut share it. */
  readonly sequence: number;
  readonly parcels = new Map<Channel, Parcel>();
  file: string | undefined;
  failure: Failure | undefined;
  /** What `cutAt` left for the same stage to take next. */
  rest: Chunk | undefined;
  /** Set if its last row is not whole: that row's position. More of what comes of it follows in the next part. */
  openRow: number | undefined;
  /** Set in a rest whose first row that stage has begun on. */
  resumption: Resumption | undefined;
  readonly #heap: Heap;
  readonly #uses: readonly ChannelUse[];
  /** For each stage, how many parts of the chunk it has seen. */
  #visits: number[] = [];

  constructor(heap: Heap, sequence: number, uses: readonly ChannelUse[]) {
    this.sequence = sequence;
    this.#heap = heap;
    this.#uses = uses;
  }

  get size(): number {
    return [...this.parcels.values()].reduce((size, { block }) => size + sizeOf(block), 0);
  }

  /** Numbers the parts of a chunk in the order that they reach a stage, which is the order of their rows. */
  nextPartAt(stage: number): number {
    this.#visits[stage] = (this.#visits[stage] ?? -1) + 1;
    return this.#visits[stage];
  }

  put(channel: Channel, block: Block | undefined): void {
    if (block === undefined) return;
    const use = this.#uses[channel];
    if (use === undefined) this.#heap.free(block.allocation);
    else this.parcels.set(channel, { block, readersLeft: use.readers });
  }

  /** The block is valid until the stage is done with this chunk. */
  read(channel: Channel): Block | undefined {
    return this.parcels.get(channel)?.block;
  }

  /** For a channel's only reader: the block becomes the caller's to free. */
  take(channel: Channel): Block | undefined {
    const block = this.read(channel);
    this.parcels.delete(channel);
    return block;
  }

  /** Like `read`, without the rows after a failure. Those before it go on, as one of them may fail first. */
  rowsBeforeFailure(channel: Channel): Block | undefined {
    const { failure } = this;
    const block = this.read(channel);
    return block && failure ? leadingRecords(this.#heap, block, (position) => position <= failure.position) : block;
  }

  /** Notes that one of a channel's readers is done. */
  release(channel: Channel): void {
    const parcel = this.parcels.get(channel);
    if (parcel === undefined || --parcel.readersLeft > 0) return;
    this.parcels.delete(channel);
    this.#heap.free(parcel.block.allocation);
  }

  fail(failure: Failure): void {
    this.failure = earlier(this.failure, failure);
  }

  /**
   * For a stage that has made as much as it may at once: moves the rows from a position on, in every batch, to `rest`,
   * where they keep their addresses.
   * This is what bounds memory where steps make rows much wider. Call it before putting the stage's outputs.
   */
  cutAt({ position, isWithinRow }: Cut): Chunk {
    const rest = this.#newRest();
    rest.openRow = this.openRow;
    this.openRow = isWithinRow ? Math.floor(position) : undefined;
    if (this.failure !== undefined && this.failure.position >= position)
      [rest.failure, this.failure] = [this.failure, undefined];
    for (const [channel, { block, readersLeft }] of this.parcels) {
      const head = this.#uses[channel].goesOn ? leadingRecords(this.#heap, block, (other) => other < position) : block;
      if (head.end === block.end) continue;
      rest.parcels.set(channel, { block: recordsAfter(block, head), readersLeft });
      if (head.count === 0) this.parcels.delete(channel);
      else this.parcels.set(channel, { block: copyOfBlock(this.#heap, head), readersLeft });
    }
    return rest;
  }

  /** Like `cutAt`, for the stage that parses a chunk of text. */
  cutText(channel: Channel, unread: Block): void {
    this.parcels.delete(channel);
    this.#newRest().put(channel, unread);
  }

  #newRest(): Chunk {
    this.rest = new Chunk(this.#heap, this.sequence, this.#uses);
    this.rest.file = this.file;
    this.rest.#visits = this.#visits;
    return this.rest;
  }
}
