import type { Schema } from "../../../dsl/columns/column-type.js";
import type { Block } from "../../batch/block.js";
import type { RecordLayout } from "../../batch/record-layout.js";
import { TEXTS_BOUNDS, TEXTS_INDEXES, TEXTS_SIZE, TEXTS_WIDTH } from "../../kernels/assembly/vector-layout.js";
import type { Address } from "../../kernels/kernels.js";
import type { Heap } from "../../memory/heap.js";
import { align } from "../../memory/record-header.js";
import { malformed } from "../stored/cursor.js";
import { constantColumn, type FrameColumn, readColumn, type SlotPart, type Texts } from "./column-readers.js";
import { FrameBody } from "./vectors.js";

/** Zeros take no room in a file, so its size does not bound the memory that a frame needs. These do. */
const MOST_ROWS = 65_536;
const MOST_VALUES = 2 ** 22;

/** A frame's columns by name. It is valid until it, or its body, is freed. */
export class Frame {
  readonly #heap: Heap;
  readonly #body: FrameBody;
  readonly #columns = new Map<string, FrameColumn>();

  constructor(heap: Heap, body: Block) {
    this.#heap = heap;
    this.#body = new FrameBody(heap, body, body.count);
  }

  /** Call this first. Throws Malformed unless every value is one that its column's type holds. */
  check(schema: Schema): void {
    const { rows } = this.#body;
    if (rows < 1 || rows > MOST_ROWS || (rows > 1 && rows * schema.length > MOST_VALUES)) malformed();
    for (const { name, type } of schema) this.#columns.set(name, readColumn(this.#heap, this.#body, type));
    this.#body.end();
  }

  addConstant(name: string, text: string): void {
    this.#columns.set(name, constantColumn(this.#heap, this.#body, text));
  }

  mayHaveNulls(name: string): boolean {
    return this.#column(name).nulls.width > 0;
  }

  /**
   * Gives its rows as batches. Each field must hold all the values of the column of its name.
   * @param before How many rows came before the frame.
   */
  *batches(layout: RecordLayout, before: number, demand: { readonly chunkSize: number }): Generator<Block> {
    const heap = this.#heap;
    const { rows } = this.#body;
    const { texts, parts } = this.#contentsOf(layout);
    const largest = align(texts.reduce((size, { longest }) => size + longest, layout.fixedSize));
    const described = this.#describe(texts);
    const describedEnd = described + TEXTS_SIZE * texts.length;
    const list = this.#body.scratch(4 * (rows + 1));

    for (let from = 0; from < rows; ) {
      const wanted = Math.min(demand.chunkSize, (rows - from) * largest);
      const start = heap.allocate(wanted + largest);
      heap.i32[(list >> 2) + from] = start;
      const to = heap.kernels.startRecords(
        list,
        from,
        rows,
        start + wanted,
        layout.fixedSize,
        before,
        described,
        describedEnd,
      );
      for (const [fill, values, offset] of parts) fill(list, from, to, offset, values.start, values.width);
      const end = heap.i32[(list >> 2) + to];
      heap.shrink(start, end - start);
      yield { allocation: start, start, end, count: to - from };
      from = to;
    }
  }

  free(): void {
    this.#body.free();
  }

  #contentsOf({ fields }: RecordLayout) {
    const texts: Texts[] = [];
    const parts: SlotPart[] = [];
    for (const { name, type, offset, nullOffset } of fields) {
      const column = this.#column(name);
      if (nullOffset !== undefined) parts.push([this.#heap.kernels.fillFlags, column.nulls, nullOffset]);
      if ("texts" in column) texts.push(column.texts());
      else for (const [fill, values, within] of column.slotParts(type)) parts.push([fill, values, offset + within]);
    }
    return { texts, parts };
  }

  #describe(texts: readonly Texts[]): Address {
    const { i32 } = this.#heap;
    const described = this.#body.scratch(TEXTS_SIZE * texts.length);
    for (const [index, { bounds, indexes }] of texts.entries()) {
      const at = described + TEXTS_SIZE * index;
      i32[(at + TEXTS_BOUNDS) >> 2] = bounds;
      i32[(at + TEXTS_INDEXES) >> 2] = indexes.start;
      i32[(at + TEXTS_WIDTH) >> 2] = indexes.width;
    }
    return described;
  }

  #column(name: string): FrameColumn {
    return this.#columns.get(name) as FrameColumn;
  }
}
