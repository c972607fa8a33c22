import { RunError } from "../../dsl/errors.js";
import { SLACK } from "../kernels/assembly/layout.js";
import type { Address, Kernels } from "../kernels/kernels.js";
import { type HeapValues, heapValues } from "./heap-values.js";

/** Just under 2 GB, so that every address is a small integer to V8. Pages cost nothing until they are touched. */
export const HEAP_PAGES = 32767;

// The allocator's state, as indexes of 32-bit words. Address 0 stays unused, so it can mean "none".
const LOCK = 16;
const FIRST_FREE = 17;
const TOP = 18;
const USED = 19;
const HIGHEST_TOP = 20;
const MOST_USED = 21;
const FIRST_BLOCK = 1024;
/** A block starts with its size, the next free block while it is free, and its account. A cache line keeps threads apart. */
const HEADER = 64;
const ACCOUNT = 2;

/** Two words: the bytes in use that were allocated on an account, and the most that there have been. */
export const ACCOUNT_SIZE = 8;

/** What a thread needs to open the heap that the others have. */
interface SharedHeap {
  readonly memory: WebAssembly.Memory;
  readonly kernels: WebAssembly.Module;
}

/**
 * One thread's view of the memory that all threads share. It holds every chunk, batch and table, so handing data to
 * another thread is handing over an address. It never grows, so these views stay valid.
 */
export class Heap {
  readonly shared: SharedHeap;
  readonly kernels: Kernels;
  readonly u8: Uint8Array;
  readonly i32: Int32Array;
  readonly f64: Float64Array;
  readonly values: HeapValues;
  /** Set to 1 whenever this thread allocates. A row loop stops at that, to let its runner see how much it has made. */
  readonly allocated = new Int32Array(1);
  /** What this thread's allocations are charged to until they are freed, or 0. */
  account: Address = 0;

  constructor(shared: SharedHeap) {
    const { buffer } = shared.memory;
    this.shared = shared;
    this.kernels = new WebAssembly.Instance(shared.kernels, { env: { memory: shared.memory } }).exports as Kernels;
    this.u8 = new Uint8Array(buffer);
    this.i32 = new Int32Array(buffer);
    this.f64 = new Float64Array(buffer);
    this.values = heapValues(buffer, this.kernels);
    Atomics.compareExchange(this.i32, TOP, 0, FIRST_BLOCK);
  }

  /** Bytes allocated by all threads. */
  get used(): number {
    return Atomics.load(this.i32, USED);
  }

  /** The most that was in use at once: on an account, or in all. */
  mostUsed(account?: Address): number {
    return Atomics.load(this.i32, account === undefined ? MOST_USED : (account >> 2) + 1);
  }

  /**
   * Call when done with the heap. Only the garbage collector can free shared memory, and it does not count it, so
   * one run's pages would pile up on the last's. An ordinary buffer as large, never touched, makes it collect in time.
   */
  abandon(): void {
    new ArrayBuffer(this.i32[HIGHEST_TOP]);
  }

  /** Frees every block. No thread may be at work. */
  reset(): void {
    this.i32[FIRST_FREE] = 0;
    this.i32[USED] = this.i32[MOST_USED] = 0;
    Atomics.store(this.i32, TOP, FIRST_BLOCK);
  }

  /** Takes the lowest free block that fits, which reuses pages that are already resident. Not zeroed. */
  allocate(size: number): Address {
    const { i32 } = this;
    const needed = blockSize(size);
    this.#lock();
    let link = FIRST_FREE;
    while (i32[link] !== 0 && i32[i32[link] >> 2] < needed) link = (i32[link] >> 2) + 1;
    let block = i32[link];
    if (block !== 0) {
      const spare = i32[block >> 2] - needed;
      i32[link] = spare === 0 ? i32[(block >> 2) + 1] : this.#markFree(block + needed, spare, i32[(block >> 2) + 1]);
    } else if (i32[TOP] + needed <= this.u8.length) {
      block = i32[TOP];
      i32[TOP] += needed;
      i32[HIGHEST_TOP] = Math.max(i32[HIGHEST_TOP], i32[TOP]);
    }
    if (block !== 0) this.#charge(this.account, needed);
    this.#unlock();
    if (block === 0) throw outOfMemory();
    i32[block >> 2] = needed;
    i32[(block >> 2) + ACCOUNT] = this.account;
    this.allocated[0] = 1;
    return block + HEADER;
  }

  allocateZeroed(size: number): Address {
    const address = this.allocate(size);
    this.u8.fill(0, address, address + size);
    return address;
  }

  /** Any thread may free a block. */
  free(address: Address): void {
    const block = address - HEADER;
    this.#release(block, this.i32[block >> 2], this.i32[(block >> 2) + ACCOUNT]);
  }

  /** Gives back all of a block but its first `size` bytes. */
  shrink(address: Address, size: number): void {
    const block = address - HEADER;
    const kept = blockSize(size);
    const spare = this.i32[block >> 2] - kept;
    if (spare <= 0) return;
    this.i32[block >> 2] = kept;
    this.#release(block + kept, spare, this.i32[(block >> 2) + ACCOUNT]);
  }

  /** Puts a block in the free list, which is in address order, and joins it to its free neighbours. */
  #release(block: Address, size: number, account: Address): void {
    const { i32 } = this;
    let start = block;
    let end = block + size;
    this.#lock();
    let link = FIRST_FREE;
    while (i32[link] !== 0 && i32[link] + i32[i32[link] >> 2] < start) link = (i32[link] >> 2) + 1;
    let next = i32[link];
    while (next !== 0 && next <= end) {
      start = Math.min(start, next);
      end = Math.max(end, next + i32[next >> 2]);
      next = i32[(next >> 2) + 1];
    }
    if (end === i32[TOP]) {
      i32[TOP] = start;
      i32[link] = 0;
    } else {
      i32[link] = this.#markFree(start, end - start, next);
    }
    this.#charge(account, -size);
    this.#unlock();
  }

  #charge(account: Address, bytes: number): void {
    const { i32 } = this;
    i32[USED] += bytes;
    i32[MOST_USED] = Math.max(i32[MOST_USED], i32[USED]);
    if (account === 0) return;
    i32[account >> 2] += bytes;
    i32[(account >> 2) + 1] = Math.max(i32[(account >> 2) + 1], i32[account >> 2]);
  }

  #markFree(block: Address, size: number, next: Address): Address {
    this.i32[block >> 2] = size;
    this.i32[(block >> 2) + 1] = next;
    return block;
  }

  /** Held for a short walk along a list, so spinning is cheaper than sleeping. It gives up if the holder died. */
  #lock(): void {
    for (let turns = 0; Atomics.compareExchange(this.i32, LOCK, 0, 1) !== 0; turns++) {
      if (turns > 1e9) throw new RunError({ code: "worker_died", reason: "A worker thread stopped while allocating." });
    }
  }

  #unlock(): void {
    Atomics.store(this.i32, LOCK, 0);
  }
}

function blockSize(size: number): number {
  return HEADER + Math.ceil((size + SLACK) / HEADER) * HEADER;
}

function outOfMemory(): RunError {
  return new RunError({
    code: "out_of_memory",
    reason: "The run needs more than its 2 GB of working memory.",
    hint: "Lower memoryLimit, so that steps spill sooner, or threads, so that fewer rows are on their way at once.",
  });
}
