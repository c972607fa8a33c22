// Checks each stored column of a frame, and says how the kernels are to put its values in records.
import { isAscii, isUtf8 } from "node:buffer";
import type { ValueType } from "../../../dsl/columns/column-type.js";
import { MAX_EPOCH_DAY, MAX_OFFSET_MINUTES, MIN_EPOCH_DAY, TICKS_PER_DAY } from "../../../dsl/values/calendar.js";
import { STAMP_DAY, STAMP_OFFSET, STAMP_TICKS } from "../../kernels/assembly/layout.js";
import { ROW_NUMBERS } from "../../kernels/assembly/vector-layout.js";
import type { Address } from "../../kernels/kernels.js";
import type { Fill } from "../../kernels/vector-kernels.js";
import type { Heap } from "../../memory/heap.js";
import { storageOf } from "../../values/codec.js";
import { rangeOf } from "../../values/number-codecs.js";
import { UUID_BYTES, UUID_LENGTH, unpackUuid } from "../../values/uuid-bytes.js";
import { malformed } from "../stored/cursor.js";
import { isText } from "../stored/valid-text.js";
import type { FrameBody, Vector } from "./vectors.js";

type Values = Pick<Vector, "start" | "width">;

const ZEROS: Values = { start: 0, width: 0 };
const OWN_TEXTS: Values = { start: 0, width: ROW_NUMBERS };

/** A kernel, the vector that it reads, and where in a slot it writes. */
export type SlotPart = readonly [fill: Fill, values: Values, offset: number];

export interface Texts {
  readonly bounds: Address;
  readonly indexes: Values;
  readonly longest: number;
}

/** Its functions are called only for a column that is used. */
export type FrameColumn = { readonly nulls: Values } & (
  | { slotParts(type: ValueType): readonly SlotPart[] }
  | { texts(): Texts }
);

export function readColumn(heap: Heap, body: FrameBody, type: ValueType & { nullable: boolean }): FrameColumn {
  const { fillDoubles, fillFloats, fillUnits, fillWords } = heap.kernels;
  const nulls = type.nullable ? body.integers(0, 1, { widths: [0, 1] }) : ZEROS;
  const days = () => body.integers(MIN_EPOCH_DAY, MAX_EPOCH_DAY);
  const ticks = () => body.integers(0, TICKS_PER_DAY - 1);
  const minutes = () => body.integers(-MAX_OFFSET_MINUTES, MAX_OFFSET_MINUTES);
  const slot = (...parts: SlotPart[]): FrameColumn => ({ nulls, slotParts: () => parts });
  switch (type.kind) {
    case "string":
    case "bytes": {
      const texts = readTexts(heap, body, type, nulls);
      return { nulls, texts: () => texts };
    }
    case "uuid": {
      const uuids = body.vector([UUID_BYTES]);
      return { nulls, texts: () => spellUuids(heap, body, uuids, nulls) };
    }
    case "int":
    case "bigint":
    case "decimal": {
      const units = body.integers(...rangeOf(type));
      return {
        nulls,
        slotParts: (declared) => [[storageOf(declared) === "units" ? fillUnits : fillDoubles, units, 0]],
      };
    }
    case "float":
      return slot([fillFloats, body.vector([type.bits / 8]), 0]);
    case "boolean":
      return slot([fillDoubles, body.integers(0, 1), 0]);
    case "date":
      return slot([fillDoubles, days(), 0]);
    case "time":
      return slot([fillDoubles, ticks(), 0]);
    case "timestamp":
    case "timestampOffset":
      return slot(
        [fillWords, days(), STAMP_DAY],
        [fillDoubles, ticks(), STAMP_TICKS],
        [fillWords, type.kind === "timestamp" ? ZEROS : minutes(), STAMP_OFFSET],
      );
  }
}

/** The same text in every row. */
export function constantColumn({ i32, values }: Heap, body: FrameBody, text: string): FrameColumn {
  const longest = Buffer.byteLength(text);
  const bounds = body.scratch(8 + longest);
  i32.set([bounds + 8, values.writeValue(bounds + 8, Buffer.from(text))], bounds >> 2);
  return { nulls: ZEROS, texts: () => ({ bounds, indexes: ZEROS, longest }) };
}

function readTexts(heap: Heap, body: FrameBody, type: ValueType, nulls: Values): Texts {
  const { kernels } = heap;
  const { start, width, count } = body.integers(0, 2 ** 31, { widths: [0, 1, 2, 4], fewest: 1 });
  const bounds = body.scratch(4 * (count + 1));
  const size = kernels.listBounds(bounds, body.at, start, width, count);
  const first = body.bytes(size);
  const indexes = count === body.rows ? OWN_TEXTS : body.integers(0, count - 1);
  const longest = Number(kernels.greatestInteger(start, width, count));
  if (
    nulls.width > 0 &&
    !kernels.nullsAreEmpty(nulls.start, nulls.width, bounds, indexes.start, indexes.width, body.rows)
  ) {
    malformed();
  }
  if (type.kind === "string") {
    const text = heap.u8.subarray(first, first + size);
    if (!isAscii(text) && !(isUtf8(text) && kernels.startWhole(bounds, count))) malformed();
    const { maxLength = Infinity } = type;
    if (longest > maxLength && !areShort(heap, bounds, count, maxLength)) malformed();
  }
  return { bounds, indexes, longest };
}

function areShort({ u8, i32 }: Heap, bounds: Address, count: number, maxLength: number): boolean {
  for (let word = bounds >> 2; word < (bounds >> 2) + count; word++) {
    const [start, end] = [i32[word], i32[word + 1]];
    if (end - start > maxLength && !isText(u8, { start, end }, maxLength)) return false;
  }
  return true;
}

function spellUuids({ u8, i32 }: Heap, body: FrameBody, { start, count }: Vector, nulls: Values): Texts {
  const bounds = body.scratch(4 * (count + 1));
  let at = body.scratch(UUID_LENGTH * count);
  for (let row = 0; row < count; row++) {
    i32[(bounds >> 2) + row] = at;
    if (nulls.width > 0 && u8[nulls.start + row] === 1) continue;
    unpackUuid(u8, at, u8, start + row * UUID_BYTES);
    at += UUID_LENGTH;
  }
  i32[(bounds >> 2) + count] = at;
  return { bounds, indexes: OWN_TEXTS, longest: UUID_LENGTH };
}
