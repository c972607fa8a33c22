// All that one attempt at a job makes: a file of chunks as they lay in the heap, with an index at its end, and a shuffle
// file if it has any lanes.
import { deserialize, serialize } from "node:v8";
import type { Diagnostic } from "../../dsl/errors.js";
import { type Block, sizeOf } from "../batch/block.js";
import type { Heap } from "../memory/heap.js";
import type { Failure } from "../plan/failure.js";
import type { Channel, StepId } from "../plan/plan.js";
import type { SpilledBlock } from "../spill/spill-file.js";
import { Appender, failStaging, SharedInput } from "./shared-files.js";
import { checkShuffled, type ShuffledBlock, ShuffleWriter } from "./shuffle-file.js";

interface StagedChunk {
  readonly file: string | undefined;
  readonly openRow: number | undefined;
  readonly failure: Failure | undefined;
  readonly blocks: readonly (readonly [Channel, SpilledBlock])[];
}

export interface Outcome {
  readonly tallies: readonly (readonly [StepId, string, number])[];
  /** By stage. */
  readonly figures: readonly { readonly milliseconds?: number; readonly peakBytes?: number }[];
  /** What stopped it, after the rows that it has. */
  readonly error?: Diagnostic;
}

interface StagingIndex extends Outcome {
  readonly chunks: readonly StagedChunk[];
  /** Lists of blocks, by name. */
  readonly lanes: ReadonlyMap<string, readonly ShuffledBlock[]>;
}

/** Where an attempt has left its work. */
export interface StagedJob {
  readonly path: string;
  readonly indexAt: number;
  readonly shuffledBytes: number;
}

const shuffleFileOf = (path: string) => `${path}.raw`;

/** A block's place is known as soon as it is given, so that the index is in the order of the calls. */
export class StagingWriter {
  readonly chunks: StagedChunk[] = [];
  readonly #lanes = new Map<string, ShuffledBlock[]>();
  readonly #heap: Heap;
  readonly #path: string;
  readonly #file: Appender;
  #shuffle: ShuffleWriter | undefined;

  constructor(heap: Heap, path: string) {
    this.#heap = heap;
    this.#path = path;
    this.#file = new Appender(path);
  }

  /** Moves a chunk's block out of the heap. */
  write(block: Block): { place: SpilledBlock; written: Promise<void> } {
    const place = { offset: this.#file.size, size: sizeOf(block), count: block.count };
    const written = this.#file.append(this.#heap.u8.subarray(block.start, block.end));
    return { place, written: written.then(() => this.#heap.free(block.allocation)) };
  }

  /** Moves a batch out of the heap. */
  async addToLane(name: string, block: Block, first?: Uint8Array): Promise<void> {
    this.#shuffle ??= new ShuffleWriter(this.#heap, shuffleFileOf(this.#path));
    const { place, written } = this.#shuffle.add(name, block);
    if (!this.#lanes.has(name)) this.#lanes.set(name, []);
    this.#lanes.get(name)?.push(first ? { ...place, first } : place);
    await written;
    this.#heap.free(block.allocation);
  }

  async finish(outcome: Outcome): Promise<StagedJob> {
    const staged = { path: this.#path, indexAt: this.#file.size, shuffledBytes: this.#shuffle?.size ?? 0 };
    const index = serialize({ ...outcome, chunks: this.chunks, lanes: this.#lanes } satisfies StagingIndex);
    await Promise.all([this.#file.append(index), this.#shuffle?.end()]);
    await Promise.all([this.#file.finish(), this.#shuffle?.finish()]);
    return staged;
  }

  async close(): Promise<void> {
    await Promise.all([this.#file.close(), this.#shuffle?.close()]);
  }
}

export class StagingReader {
  readonly index: StagingIndex;
  /** That of its chunks. */
  readonly file: SharedInput;
  readonly #shuffle: SharedInput;

  private constructor(file: SharedInput, index: StagingIndex) {
    this.index = index;
    this.file = file;
    this.#shuffle = new SharedInput(shuffleFileOf(file.path));
  }

  static async open({ path, indexAt }: StagedJob): Promise<StagingReader> {
    const file = new SharedInput(path);
    file.hold();
    try {
      const tail = Buffer.alloc(Math.max(1, (await file.size()) - indexAt));
      await file.readInto(tail, indexAt);
      return new StagingReader(file, await Promise.resolve(tail).then(deserialize).catch(failStaging));
    } finally {
      file.release();
    }
  }

  lane(name: string): readonly ShuffledBlock[] {
    return this.index.lanes.get(name) ?? [];
  }

  /** The block becomes the caller's to free. */
  async read(heap: Heap, place: SpilledBlock | ShuffledBlock): Promise<Block> {
    const start = heap.allocate(place.size);
    const bytes = heap.u8.subarray(start, start + place.size);
    await ("checksums" in place ? this.#shuffle : this.file).readInto(bytes, place.offset);
    if ("checksums" in place) checkShuffled(this.#shuffle, place, bytes);
    return { allocation: start, start, end: start + place.size, count: place.count };
  }
}

/** Each file's blocks in one lane, one file after another. */
export async function* blocksIn(heap: Heap, files: readonly StagingReader[], lane: string): AsyncGenerator<Block> {
  for (const file of files) for (const place of file.lane(lane)) yield await file.read(heap, place);
}
