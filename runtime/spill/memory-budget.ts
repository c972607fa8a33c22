import type { Heap } from "../memory/heap.js";

/** State that can move to disk at any time while it is watched. */
export interface Holder {
  readonly heldBytes: number;
  /** Takes hold of what it will write before it first waits. It must not wait for the budget. */
  spill(): Promise<void>;
}

/** Tables cannot move once they are probed, so they leave this share of the budget to what can. */
const UNPINNED_SHARE = 1 / 4;

/** Whether a block can be allocated within a limit. One no larger than the rows on their way always can. */
export function hasRoomFor(bytes: number, heap: Heap, limit: number): boolean {
  return bytes <= Math.max(2 ** 20, limit / 64) || heap.used + bytes <= limit;
}

/** One run's memory limit. Past it, whoever holds the most spills, even if that is a step that is only waiting. */
export class MemoryBudget {
  readonly limit: number;
  readonly #heap: Heap;
  readonly #holders = new Set<Holder>();
  #pinnedBytes = 0;
  #spilling: Promise<void> | undefined;

  constructor(heap: Heap, limit: number) {
    this.#heap = heap;
    this.limit = limit;
  }

  watch(holder: Holder): void {
    this.#holders.add(holder);
  }

  /** Settles once no spill can touch the holder any more. */
  async unwatch(holder: Holder): Promise<void> {
    this.#holders.delete(holder);
    await this.#spilling;
  }

  /** Call it after taking memory. Waiting for it is the back-pressure. */
  relieve(): Promise<void> | undefined {
    return this.#heap.used > this.limit ? this.#spillDownTo(this.limit) : this.#spilling;
  }

  /** Call it before taking much memory at once, as a hash table does to grow. The caller may be the one that spills. */
  makeRoom(bytes: number): Promise<void> | undefined {
    if (hasRoomFor(bytes, this.#heap, this.limit)) return undefined;
    return this.#spilling?.then(() => this.makeRoom(bytes)) ?? this.#spillDownTo(this.limit - bytes);
  }

  canPin(bytes: number): boolean {
    return this.#pinnedBytes + bytes <= this.limit * (1 - UNPINNED_SHARE);
  }

  /** Notes memory that will stay in use to the end of the flow. */
  pin(bytes: number): void {
    this.#pinnedBytes += bytes;
  }

  #spillDownTo(most: number): Promise<void> {
    this.#spilling ??= this.#spillLargest(most).finally(() => {
      this.#spilling = undefined;
    });
    return this.#spilling;
  }

  async #spillLargest(most: number): Promise<void> {
    // Spilling a little would gain nothing. All who hold less than this hold at most half the budget together.
    const least = this.limit / Math.max(8, 2 * this.#holders.size);
    for (const holder of [...this.#holders].sort((one, other) => other.heldBytes - one.heldBytes)) {
      if (this.#heap.used > most && holder.heldBytes > least && this.#holders.has(holder)) await holder.spill();
    }
  }
}
