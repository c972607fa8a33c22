import type { Schema } from "../../../dsl/columns/column-type.js";
import type { BlockWriter } from "../../batch/block.js";
import type { Records, Stored } from "../../batch/records.js";
import type { Address } from "../../kernels/kernels.js";
import type { Heap } from "../../memory/heap.js";
import { nextRecord } from "../../memory/record-header.js";
import type { Cursor } from "../stored/cursor.js";
import { type Encoding, encodingOf, MOST_VALUE_BYTES } from "./value-encodings.js";

const NEVER_NULL = -1;

/** A stored row: one bit for each nullable column, then the values that are not null. */
export class RowEncoding {
  readonly #heap: Heap;
  readonly #encodings: readonly Encoding[];
  readonly #nullBits: readonly number[];
  readonly #flagBytes: number;

  constructor(schema: Schema, heap: Heap) {
    let bits = 0;
    this.#heap = heap;
    this.#encodings = schema.map(({ type }) => encodingOf(type, heap));
    this.#nullBits = schema.map(({ type }) => (type.nullable ? bits++ : NEVER_NULL));
    this.#flagBytes = Math.ceil(bits / 8);
  }

  /** Adds a record, whose fields are the schema's columns, to a frame's body. */
  write(cursor: Cursor, body: BlockWriter, records: Records, record: Address): void {
    const { u8 } = this.#heap;
    const encodings = this.#encodings;
    const recordSize = nextRecord(this.#heap, record) - record;
    const flags = body.reserve(this.#flagBytes + recordSize + MOST_VALUE_BYTES * encodings.length);
    for (cursor.at = flags; cursor.at < flags + this.#flagBytes; cursor.at++) u8[cursor.at] = 0;
    for (let index = 0; index < encodings.length; index++) {
      const value = records.stored(record, index);
      const bit = this.#nullBits[index];
      if (value === null) u8[flags + (bit >> 3)] |= 1 << (bit & 7);
      else encodings[index].write(cursor, value);
    }
    body.addRow(cursor.at);
  }

  /** Reads the next row into `values`, which are valid until the row after it is read. */
  read(cursor: Cursor, values: Stored[]): void {
    const { u8 } = this.#heap;
    const encodings = this.#encodings;
    const flags = cursor.take(this.#flagBytes);
    for (let index = 0; index < encodings.length; index++) {
      const bit = this.#nullBits[index];
      const isNull = bit !== NEVER_NULL && (u8[flags + (bit >> 3)] & (1 << (bit & 7))) !== 0;
      values[index] = isNull ? null : encodings[index].read(cursor);
    }
  }
}
