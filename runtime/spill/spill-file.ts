import { type FileHandle, open, rm } from "node:fs/promises";
import { RunError } from "../../dsl/errors.js";
import { type Block, sizeOf } from "../batch/block.js";
import type { SpillFolder } from "../commit/spill-folder.js";
import type { Heap } from "../memory/heap.js";

export interface SpilledBlock {
  readonly offset: number;
  readonly size: number;
  readonly count: number;
}

/** Blocks on disk, exactly as they lie in the heap. The file is created by the first write. */
export class SpillFile {
  readonly #heap: Heap;
  readonly #folder: SpillFolder;
  readonly #signal: AbortSignal;
  #opened: Promise<{ path: string; handle: FileHandle }> | undefined;
  #size = 0;

  constructor(heap: Heap, folder: SpillFolder, signal: AbortSignal) {
    this.#heap = heap;
    this.#folder = folder;
    this.#signal = signal;
  }

  /** Bytes written so far. */
  get size(): number {
    return this.#size;
  }

  /** Moves a block out of the heap. */
  async write(block: Block): Promise<SpilledBlock> {
    const spilled = { offset: this.#size, size: sizeOf(block), count: block.count };
    this.#size += spilled.size;
    await this.#transfer(spilled, async (handle, done) => {
      return (await handle.write(this.#heap.u8, block.start + done, spilled.size - done, spilled.offset + done))
        .bytesWritten;
    });
    this.#heap.free(block.allocation);
    return spilled;
  }

  async read(spilled: SpilledBlock): Promise<Block> {
    const start = this.#heap.allocate(spilled.size);
    await this.#transfer(spilled, async (handle, done) => {
      return (await handle.read(this.#heap.u8, start + done, spilled.size - done, spilled.offset + done)).bytesRead;
    });
    return { allocation: start, start, end: start + spilled.size, count: spilled.count };
  }

  /** For threads that read the file themselves. Something must have been written. */
  async descriptor(): Promise<number> {
    return (await this.#opened)?.handle.fd as number;
  }

  async remove(): Promise<void> {
    const file = await this.#opened?.catch(() => undefined);
    if (file === undefined) return;
    await file.handle.close();
    await rm(file.path, { force: true });
  }

  async #transfer({ size }: SpilledBlock, step: (handle: FileHandle, done: number) => Promise<number>): Promise<void> {
    this.#signal.throwIfAborted();
    try {
      this.#opened ??= this.#folder
        .newFilePath()
        .then(async (path) => ({ path, handle: await open(path, "wx+", 0o600) }));
      const { handle } = await this.#opened;
      await transfer(size, (done) => step(handle, done));
    } catch (cause) {
      throw spillFailed(cause as Error);
    }
  }
}

/** Reads or writes until all the bytes have moved. `step` is told how many have, and gives how many more it moved. */
export async function transfer(size: number, step: (done: number) => Promise<number>): Promise<void> {
  for (let done = 0; done < size; ) {
    const moved = await step(done);
    if (moved === 0) throw new Error("it ends too soon");
    done += moved;
  }
}

export function spillFailed(cause: Error): RunError {
  const reason = `A spill file cannot be used: ${cause.message}`;
  const hint = "Free some space in the temporary folder, point TMPDIR at another, or raise the memory limit.";
  return new RunError({ code: "spill_failed", reason, hint }, { cause });
}
