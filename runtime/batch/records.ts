import { RECORD_POSITION } from "../kernels/assembly/layout.js";
import type { Address } from "../kernels/kernels.js";
import type { Heap } from "../memory/heap.js";
import { byteBound } from "../memory/heap-values.js";
import { nextRecord } from "../memory/record-header.js";
import { type Slot, slotOf } from "../memory/slots.js";
import { type Codec, type Scalar, storageOf } from "../values/codec.js";
import { codecOf } from "../values/codecs.js";
import type { RecordTarget, Span } from "./block.js";
import { type Field, isFirstText, type RecordLayout } from "./record-layout.js";

/** A field's value on its way into or out of a record. Text can stay a span, and so need not be decoded. */
export type Stored = Scalar | Span | null;

const isSpan = (value: Stored): value is Span => typeof value === "object" && value !== null && "start" in value;

/** Reads and writes records of one layout, for operators and connectors. */
export class Records {
  readonly layout: RecordLayout;
  readonly #heap: Heap;
  readonly #codecs: readonly Codec[];
  /** Undefined for a span. */
  readonly #slots: readonly (Slot | undefined)[];
  /** Whether each field is a double, which needs no call to load or store. */
  readonly #isDouble: readonly boolean[];
  /** The indexes of the spans. */
  readonly #spans: readonly number[];

  constructor(heap: Heap, layout: RecordLayout) {
    this.layout = layout;
    this.#heap = heap;
    this.#codecs = layout.fields.map(({ type }) => codecOf(type));
    this.#slots = layout.fields.map(({ type }) => (storageOf(type) === "span" ? undefined : slotOf(heap, type)));
    this.#isDouble = layout.fields.map(({ type }) => storageOf(type) === "number");
    this.#spans = this.#slots.flatMap((slot, index) => (slot === undefined ? [index] : []));
  }

  indexOf(name: string): number {
    return this.layout.fields.findIndex((field) => field.name === name);
  }

  stored(record: Address, index: number): Stored {
    const field = this.layout.fields[index];
    if (field.nullOffset !== undefined && this.#heap.u8[record + field.nullOffset] === 1) return null;
    if (this.#isDouble[index]) return this.#heap.f64[(record + field.offset) >> 3];
    return this.#slots[index]?.load(record + field.offset) ?? this.#spanOf(record, field);
  }

  /** The value as the codecs take it: text and bytes are copied out of the heap. */
  scalar(record: Address, index: number): Scalar | null {
    const stored = this.stored(record, index);
    if (!isSpan(stored)) return stored;
    const { decodeBytes, decodeText } = this.#heap.values;
    return (this.layout.fields[index].type.kind === "bytes" ? decodeBytes : decodeText)(stored.start, stored.end);
  }

  /** The value as a callback sees it. */
  value(record: Address, index: number): unknown {
    const scalar = this.scalar(record, index);
    return scalar === null ? null : this.#codecs[index].box(scalar);
  }

  /** The record as an object, of the given fields or all. */
  row(record: Address, indexes?: readonly number[]): Record<string, unknown> {
    const { fields } = this.layout;
    const row: Record<string, unknown> = {};
    for (let place = 0; place < (indexes ?? fields).length; place++) {
      const index = indexes === undefined ? place : indexes[place];
      const { name } = fields[index];
      const value = this.value(record, index);
      if (name !== "__proto__") row[name] = value;
      else Object.defineProperty(row, name, { value, enumerable: true, writable: true, configurable: true });
    }
    return row;
  }

  /** Each record's values as canonical text. */
  *textsIn({ start, end }: Span): Generator<(string | null)[]> {
    for (let record = start; record < end; record = nextRecord(this.#heap, record)) {
      yield this.#codecs.map((codec, index) => {
        const scalar = this.scalar(record, index);
        return scalar === null ? null : codec.format(scalar);
      });
    }
  }

  /** Whether two records hold the same values, spelled the same. */
  same(left: Address, right: Address): boolean {
    return this.layout.fields.every((_, index) => {
      const one = this.stored(left, index);
      const other = this.stored(right, index);
      if (one === null || other === null) return one === other;
      if (!isSpan(one) || !isSpan(other))
        return typeof one === "object" ? `${one}` === `${other}` : Object.is(one, other);
      return this.#heap.kernels.compareBytes(one.start, one.end, other.start, other.end) === 0;
    });
  }

  /** Adds a record with one value for each field, and returns its address. */
  write(target: RecordTarget, position: number, values: readonly Stored[]): Address {
    const { u8, i32, f64, kernels } = this.#heap;
    const { fields, fixedSize } = this.layout;
    let size = fixedSize + 8;
    for (const index of this.#spans) {
      const value = values[index];
      if (typeof value === "string" || value instanceof Uint8Array) size += byteBound(value);
      else if (isSpan(value)) size += value.end - value.start;
    }
    const record = target.reserve(size);
    let end = record + fixedSize;
    f64[(record + RECORD_POSITION) >> 3] = position;
    for (let index = 0; index < fields.length; index++) {
      const { offset, nullOffset } = fields[index];
      const slot = this.#slots[index];
      const value = values[index];
      if (nullOffset !== undefined) u8[record + nullOffset] = value === null ? 1 : 0;
      if (slot !== undefined) {
        if (value === null) continue;
        if (this.#isDouble[index]) f64[(record + offset) >> 3] = value as number;
        else slot.store(record + offset, value as Scalar);
        continue;
      }
      if (isSpan(value)) end = kernels.copyBytes(end, value.start, value.end);
      else if (value !== null) end = this.#heap.values.writeValue(end, value as string | Uint8Array);
      i32[(record + offset) >> 2] = end - record;
    }
    target.addRecord(record, end);
    return record;
  }

  #spanOf(record: Address, field: Field): Span {
    const { i32 } = this.#heap;
    const word = (record + field.offset) >> 2;
    return { start: record + (isFirstText(field) ? this.layout.fixedSize : i32[word - 1]), end: record + i32[word] };
  }
}
