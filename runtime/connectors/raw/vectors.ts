// A frame's body is vectors: values of one width, one after another. See docs/raw-files.md.
import type { Units } from "../../../dsl/values/units.js";
import type { Span } from "../../batch/block.js";
import type { Address } from "../../kernels/kernels.js";
import type { Heap } from "../../memory/heap.js";
import { align } from "../../memory/record-header.js";
import { Cursor, malformed } from "../stored/cursor.js";

export const INTEGER_WIDTHS = [0, 1, 2, 4, 8, 16];
/** Two words: the width, and the number of values. */
export const VECTOR_HEAD = 8;

export interface Vector {
  readonly start: Address;
  readonly width: number;
  readonly count: number;
}

/** Takes the parts of a frame's body in turn. It gives nothing that lies outside the body, or outside its range. */
export class FrameBody {
  readonly rows: number;
  readonly #heap: Heap;
  readonly #cursor: Cursor;
  readonly #allocations: Address[] = [];

  constructor(heap: Heap, { start, end }: Span, rows: number) {
    this.rows = rows;
    this.#heap = heap;
    this.#cursor = new Cursor(heap);
    [this.#cursor.at, this.#cursor.end] = [start, end];
  }

  /** Where the next part starts. */
  get at(): Address {
    return this.#cursor.at;
  }

  bytes(size: number): Address {
    const start = this.#cursor.take(size);
    this.#cursor.take(align(size) - size);
    return start;
  }

  /** @param fewest It has a value for each row, unless this allows fewer. */
  vector(widths: readonly number[], fewest = this.rows): Vector {
    const head = this.bytes(VECTOR_HEAD) >> 2;
    const [width, count] = [this.#heap.i32[head], this.#heap.i32[head + 1]];
    if (!widths.includes(width) || count < fewest || count > this.rows) malformed();
    return { start: this.bytes(width * count), width, count };
  }

  integers(least: Units, most: Units, { widths = INTEGER_WIDTHS, fewest = this.rows } = {}): Vector {
    const vector = this.vector(widths, fewest);
    return isWithin(this.#heap, vector, least, most) ? vector : malformed();
  }

  end(): void {
    if (this.#cursor.at !== this.#cursor.end) malformed();
  }

  /** Memory that lasts until `free`. */
  scratch(size: number): Address {
    this.#allocations.push(this.#heap.allocate(size));
    return this.#allocations.at(-1) as Address;
  }

  free(): void {
    for (const address of this.#allocations.splice(0)) this.#heap.free(address);
  }
}

function isWithin({ kernels, values }: Heap, { start, width, count }: Vector, least: Units, most: Units): boolean {
  if (width === 16) {
    for (let at = start; at < start + width * count; at += width) {
      const units = values.loadUnits(at);
      if (units < least || units > most) return false;
    }
    return true;
  }
  const bound = 2n ** BigInt(8 * width) / 2n;
  return (
    (least <= -bound || kernels.leastInteger(start, width, count) >= least) &&
    (most >= bound || kernels.greatestInteger(start, width, count) <= most)
  );
}
