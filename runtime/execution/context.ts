import { setMaxListeners } from "node:events";
import { tmpdir } from "node:os";
import { SpillFolder } from "../commit/spill-folder.js";
import type { Heap } from "../memory/heap.js";
import { MemoryBudget } from "../spill/memory-budget.js";
import { SpillFile } from "../spill/spill-file.js";
import { Engine } from "./engine.js";
import type { ThreadPool } from "./thread-pool.js";

/** Blocking steps may fill this much of the heap. The rest is for chunks on their way, and for a hash table to double. */
export const LARGEST_BUDGET = 2 ** 30;
/** An input of fewer chunks than this is done before a worker could start. */
const CHUNKS_WORTH_A_WORKER = 4;

export interface Tuning {
  readonly threads: number;
  readonly memoryLimit: number;
  readonly chunkSize: number;
  readonly fastPath: boolean;
  readonly fsync: boolean;
}

/** How far the step that is now giving rows has got. */
export interface Progress {
  readonly step: string;
  readonly rows: number;
  readonly bytes: number;
  /** Undefined if the size is not known. */
  readonly totalBytes: number | undefined;
}

/** What one flow works with: memory, threads, the spill folder, cancellation and the listener for events. */
export class ExecutionContext {
  readonly tuning: Tuning;
  readonly heap: Heap;
  readonly pool: ThreadPool;
  readonly memoryLimit: number;
  readonly budget: MemoryBudget;
  readonly chunkSize: number;
  /** A stage that has made more than this of one chunk passes it on before it makes more. */
  readonly outputLimit: number;
  /** How many chunks may be on their way at once. */
  readonly window: number;
  /** Aborted by the user's signal, and when the context closes. */
  readonly signal: AbortSignal;
  readonly onProgress: ((progress: Progress) => void) | undefined;
  readonly #engine: Engine;
  readonly #closing = new AbortController();
  readonly #userSignal: AbortSignal | undefined;
  readonly #cancel = () => this.#closing.abort();
  readonly #spillFolder = new SpillFolder(tmpdir());
  readonly #spillFiles: SpillFile[] = [];
  #clearing: Promise<void> | undefined;

  constructor(
    tuning: Tuning,
    signal: AbortSignal | undefined,
    onProgress: ExecutionContext["onProgress"],
    engine = new Engine(tuning.threads),
  ) {
    this.tuning = tuning;
    this.memoryLimit = Math.min(tuning.memoryLimit, LARGEST_BUDGET);
    this.chunkSize = tuning.chunkSize;
    this.outputLimit = 2 * tuning.chunkSize;
    this.window = 3 * tuning.threads + 2;
    this.onProgress = onProgress;
    this.signal = this.#closing.signal;
    // Each source and spill file may listen.
    setMaxListeners(0, this.signal);
    this.#userSignal = signal;
    this.#engine = engine;
    this.heap = engine.heap;
    this.budget = new MemoryBudget(this.heap, this.memoryLimit);
    this.pool = engine.pool;
    if (signal?.aborted) this.#cancel();
    signal?.addEventListener("abort", this.#cancel);
  }

  /** For a run: clears what killed runs spilled, beside its own work. */
  clearAbandonedSpills(): void {
    this.#clearing ??= this.#spillFolder.clearAbandoned();
  }

  /** Starts the workers if this much input makes them worth their start-up time. */
  expectBytes(bytes: number): void {
    if (bytes >= CHUNKS_WORTH_A_WORKER * this.chunkSize) this.pool.startWorkers();
  }

  get spilledBytes(): number {
    return this.#spillFiles.reduce((sum, file) => sum + file.size, 0);
  }

  newSpillFile(): SpillFile {
    const file = new SpillFile(this.heap, this.#spillFolder, this.signal);
    this.#spillFiles.push(file);
    return file;
  }

  /**
   * @param reuse Takes the engine of a flow that has succeeded, if that is fit for another. After a failure, threads and
   * reads may still be at work in it.
   */
  async close(reuse?: (engine: Engine) => void): Promise<void> {
    this.#userSignal?.removeEventListener("abort", this.#cancel);
    this.#cancel();
    // Workers read some spill files themselves.
    if (reuse !== undefined && this.#spillFiles.length === 0 && this.pool.isIdle) {
      this.heap.reset();
      reuse(this.#engine);
    } else {
      await this.#engine.close();
    }
    await Promise.all(this.#spillFiles.map((file) => file.remove()));
    await Promise.all([this.#spillFolder.remove(), this.#clearing]);
  }
}
