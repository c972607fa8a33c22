// All that one attempt at a job makes: blocks as they lay in the heap, then an index of them.
import { type FileHandle, open, unlink } from "node:fs/promises";
import { deserialize, serialize } from "node:v8";
import { type Diagnostic, RunError } from "../../dsl/errors.js";
import { type Block, sizeOf } from "../batch/block.js";
import type { Heap } from "../memory/heap.js";
import type { Failure } from "../plan/failure.js";
import type { Channel, StepId } from "../plan/plan.js";
import { type SpilledBlock, transfer } from "../spill/spill-file.js";

/** For its user and its group, as the machines of a run may have other users. */
export const SHARED_FILE_MODE = 0o660;

export interface StagedBlock extends SpilledBlock {
  /** For a page of a sorted run: its first record, as far as the end of its key. */
  readonly first?: Uint8Array;
}

export interface StagedChunk {
  readonly file: string | undefined;
  readonly openRow: number | undefined;
  readonly failure: Failure | undefined;
  readonly blocks: readonly (readonly [Channel, StagedBlock])[];
}

export interface Outcome {
  readonly tallies: readonly (readonly [StepId, string, number])[];
  /** By stage. */
  readonly figures: readonly { readonly milliseconds?: number; readonly peakBytes?: number }[];
  /** What stopped it, after the rows that it has. */
  readonly error?: Diagnostic;
}

export interface StagingIndex extends Outcome {
  readonly chunks: readonly StagedChunk[];
  /** Lists of blocks, by name. */
  readonly lanes: ReadonlyMap<string, readonly StagedBlock[]>;
}

export function stagingFailed(cause: Error): RunError {
  const reason = `A file in the shared folder cannot be used: ${cause.message}`;
  const hint = "Check that it has room, and that every machine can read and write it at the same path.";
  return new RunError({ code: "staging_failed", reason, hint }, { cause });
}

const fail = (cause: Error): never => {
  throw cause instanceof RunError ? cause : stagingFailed(cause);
};

export class StagingWriter {
  readonly chunks: StagedChunk[] = [];
  readonly #lanes = new Map<string, StagedBlock[]>();
  readonly #heap: Heap;
  readonly #handle: FileHandle;
  readonly #writes = new Set<Promise<void>>();
  #size = 0;

  private constructor(heap: Heap, handle: FileHandle) {
    this.#heap = heap;
    this.#handle = handle;
  }

  /** It makes no folder, so an attempt that outlives its run leaves nothing behind. */
  static async create(heap: Heap, path: string): Promise<StagingWriter> {
    return new StagingWriter(heap, await open(path, "wx", SHARED_FILE_MODE).catch(fail));
  }

  /** Moves a block out of the heap. Its place is known at once, so that the index is in the order of the calls. */
  write(block: Block): { place: StagedBlock; written: Promise<void> } {
    const place = { offset: this.#size, size: sizeOf(block), count: block.count };
    const written = this.#append(this.#heap.u8, block.start, place.size).then(() => this.#heap.free(block.allocation));
    return { place, written };
  }

  addToLane(name: string, block: Block, first?: Uint8Array): Promise<void> {
    const { place, written } = this.write(block);
    if (!this.#lanes.has(name)) this.#lanes.set(name, []);
    this.#lanes.get(name)?.push(first ? { ...place, first } : place);
    return written;
  }

  /** Gives how many bytes of blocks it has. */
  async finish(outcome: Outcome): Promise<number> {
    const bytes = this.#size;
    const index = serialize({ ...outcome, chunks: this.chunks, lanes: this.#lanes } satisfies StagingIndex);
    await Promise.all([...this.#writes, this.#append(index, 0, index.length)]);
    // A network file system says only now whether it had room.
    await this.#handle.close().catch(fail);
    return bytes;
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.#writes);
    await this.#handle.close().catch(() => {});
  }

  #append(bytes: Uint8Array, start: number, size: number): Promise<void> {
    const offset = this.#size;
    this.#size += size;
    const write = async (done: number) =>
      (await this.#handle.write(bytes, start + done, size - done, offset + done)).bytesWritten;
    const written = transfer(size, write).catch(fail);
    this.#writes.add(written);
    written.then(
      () => this.#writes.delete(written),
      () => {},
    );
    return written;
  }
}

/** Its file is open only while it is in use, as a job may read from thousands. */
export class StagingReader {
  index!: StagingIndex;
  readonly #path: string;
  #handle: Promise<FileHandle> | undefined;
  #users = 0;
  #isSpent = false;

  private constructor(path: string) {
    this.#path = path;
  }

  /** @param bytes What `finish` gave, which is where the index starts. */
  static async open(path: string, bytes: number): Promise<StagingReader> {
    const reader = new StagingReader(path);
    await reader.#use(async (handle) => {
      const tail = Buffer.alloc(Math.max(1, (await handle.stat()).size - bytes));
      await readInto(handle, tail, 0, { offset: bytes, size: tail.length });
      reader.index = deserialize(tail);
    });
    return reader;
  }

  lane(name: string): readonly StagedBlock[] {
    return this.index.lanes.get(name) ?? [];
  }

  /** The block becomes the caller's to free. */
  async read(heap: Heap, place: StagedBlock): Promise<Block> {
    const start = heap.allocate(place.size);
    await this.#use((handle) => readInto(handle, heap.u8, start, place));
    return { allocation: start, start, end: start + place.size, count: place.count };
  }

  /** Keeps the file open between reads, until `release`. */
  hold(): void {
    this.#users++;
  }

  /** @param isSpent No read will start after this, so the file can go once those under way are done. */
  release(isSpent = false): void {
    this.#isSpent ||= isSpent;
    if (--this.#users > 0) return;
    const closed = Promise.resolve(this.#handle).then((handle) => handle?.close());
    this.#handle = undefined;
    // What is left here goes with the run's folder.
    closed.then(() => (this.#isSpent ? unlink(this.#path) : undefined)).catch(() => {});
  }

  async #use(work: (handle: FileHandle) => Promise<void>): Promise<void> {
    this.hold();
    this.#handle ??= open(this.#path);
    await this.#handle
      .then(work)
      .catch(fail)
      .finally(() => this.release());
  }
}

function readInto(handle: FileHandle, bytes: Uint8Array, at: number, { offset, size }: Omit<SpilledBlock, "count">) {
  return transfer(size, async (done) => (await handle.read(bytes, at + done, size - done, offset + done)).bytesRead);
}

/** Each file's blocks in one lane, one file after another. */
export async function* blocksIn(heap: Heap, files: readonly StagingReader[], lane: string): AsyncGenerator<Block> {
  for (const file of files) for (const place of file.lane(lane)) yield await file.read(heap, place);
}
