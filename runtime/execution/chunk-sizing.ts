const SMALLEST_CHUNK = 256;
const GROWTH = 1.1;

/**
 * How much an origin should give at a time. A chunk that a stage has to cut goes on one part at a time, so where steps
 * widen rows, chunks are made small enough to pass whole and keep all threads busy.
 */
export class ChunkSizing {
  size: number;
  readonly #largest: number;

  constructor(largest: number, first = largest) {
    this.size = Math.min(first, largest);
    this.#largest = largest;
  }

  /** Learns from a chunk of `bytes` that went through in `parts`. */
  observe(bytes: number, parts: number): void {
    const wanted = parts > 1 ? Math.min(this.size, bytes / parts / 2) : Math.max(this.size, bytes * GROWTH);
    this.size = Math.ceil(Math.min(this.#largest, Math.max(SMALLEST_CHUNK, wanted)));
  }
}
