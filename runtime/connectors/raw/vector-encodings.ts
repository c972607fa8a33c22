// Makes the parts of a frame's body, as docs/raw-files.md specifies.
import type { Units } from "../../../dsl/values/units.js";
import type { Heap } from "../../memory/heap.js";
import { align } from "../../memory/record-header.js";
import { packUuid, UUID_BYTES } from "../../values/uuid-bytes.js";
import { INTEGER_WIDTHS, VECTOR_HEAD } from "./vectors.js";

function newVector(width: number, count: number): Uint8Array<ArrayBuffer> {
  const vector = new Uint8Array(VECTOR_HEAD + align(width * count));
  new Int32Array(vector.buffer).set([width, count]);
  return vector;
}

function widthOf(least: Units, most: Units): number {
  const fits = (width: number) => [least, most].every((end) => BigInt.asIntN(8 * width, BigInt(end)) === BigInt(end));
  return INTEGER_WIDTHS.find(fits) as number;
}

/** For safe integers. */
export function integers(values: Float64Array): Uint8Array {
  let [least, most] = [0, 0];
  for (let row = 0; row < values.length; row++) {
    if (values[row] < least) least = values[row];
    if (values[row] > most) most = values[row];
  }
  const width = widthOf(least, most);
  const vector = newVector(width, values.length);
  if (width === 1) new Int8Array(vector.buffer, VECTOR_HEAD).set(values);
  if (width === 2) new Int16Array(vector.buffer, VECTOR_HEAD).set(values);
  const words = new Int32Array(vector.buffer, VECTOR_HEAD);
  if (width === 4) words.set(values);
  for (let row = 0; width === 8 && row < values.length; row++) {
    words[2 * row] = values[row];
    words[2 * row + 1] = Math.floor(values[row] / 2 ** 32);
  }
  return vector;
}

export function wideIntegers(values: readonly Units[]): Uint8Array {
  if (values.every((value) => typeof value === "number")) return integers(new Float64Array(values));
  let [least, most]: Units[] = [0, 0];
  for (const value of values) {
    if (value < least) least = value;
    if (value > most) most = value;
  }
  const width = widthOf(least, most);
  const vector = newVector(width, values.length);
  const halves = new BigInt64Array(vector.buffer, VECTOR_HEAD);
  for (const [row, value] of values.entries()) {
    halves[(row * width) / 8] = BigInt(value);
    if (width === 16) halves[2 * row + 1] = BigInt(value) >> 64n;
  }
  return vector;
}

export function floats(values: Float64Array, width: number): Uint8Array {
  const vector = newVector(width, values.length);
  const view = new DataView(vector.buffer, VECTOR_HEAD);
  for (let row = 0, at = 0; row < values.length; row++, at += width) {
    // A NaN's sign and payload depend on the processor, so one pattern stands for all.
    if (Number.isNaN(values[row])) view.setUint16(at + width - 2, width === 4 ? 0x7fc0 : 0x7ff8, true);
    else if (width === 4) view.setFloat32(at, values[row], true);
    else view.setFloat64(at, values[row], true);
  }
  return vector;
}

/** Where each row's text is in the heap. A null's is empty. */
export interface TextPlaces {
  readonly starts: Int32Array;
  readonly lengths: Int32Array;
}

export function uuids({ u8 }: Heap, { starts, lengths }: TextPlaces): Uint8Array {
  const vector = newVector(UUID_BYTES, starts.length);
  for (let row = 0; row < starts.length; row++) {
    if (lengths[row] > 0) packUuid(vector, VECTOR_HEAD + row * UUID_BYTES, u8, starts[row]);
  }
  return vector;
}

/** Where values repeat, each is stored once. That leaves far less to read and check. */
export function texts(heap: Heap, places: TextPlaces): Uint8Array[] {
  const count = places.starts.length;
  const slotCount = 2 ** Math.ceil(Math.log2(count));
  const work = heap.allocateZeroed(4 * (4 * count + slotCount));
  const [starts, lengths, indexes, firstRows, slots] = [0, 1, 2, 3, 4].map((list) => work + 4 * count * list);
  const listAt = (list: number, length: number) => heap.i32.subarray(list >> 2, (list >> 2) + length);
  listAt(starts, count).set(places.starts);
  listAt(lengths, count).set(places.lengths);
  const distinct = heap.kernels.indexTexts(
    starts,
    lengths,
    count,
    indexes,
    firstRows,
    count >> 1,
    slots,
    slotCount - 1,
  );
  const first = (values: Int32Array) => listAt(firstRows, distinct).map((row) => values[row]);
  const parts =
    distinct === 0
      ? joined(heap, places)
      : [
          ...joined(heap, { starts: first(places.starts), lengths: first(places.lengths) }),
          integers(new Float64Array(listAt(indexes, count))),
        ];
  heap.free(work);
  return parts;
}

function joined(heap: Heap, { starts, lengths }: TextPlaces): Uint8Array[] {
  const size = align(lengths.reduce((sum, length) => sum + length, 0));
  const start = heap.allocate(size);
  let end = start;
  for (let row = 0; row < starts.length; row++)
    end = heap.kernels.copyBytes(end, starts[row], starts[row] + lengths[row]);
  const bytes = heap.u8.fill(0, end, start + size).slice(start, start + size);
  heap.free(start);
  return [integers(new Float64Array(lengths)), bytes];
}
