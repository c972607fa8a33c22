// Intl.Collator compares texts but gives no sort keys, so a key with a locale is taken apart again to be compared.
import { listOf } from "../batch/address-list.js";
import { type Block, BlockWriter } from "../batch/block.js";
import type { Address } from "../kernels/kernels.js";
import type { Heap } from "../memory/heap.js";
import { keyEndOf, positionOf, setPosition } from "../memory/record-header.js";
import { firstWhere } from "./first-where.js";
import { byteOrdering, type Ordering } from "./ordering.js";

/** One part of a key, as ../kernels/assembly/keys.ts encodes it. */
export interface KeyShape {
  readonly encoding: "text" | "integer" | "float" | "stamp";
  readonly marksNull: boolean;
  readonly descending: boolean;
  readonly locale?: string;
}

/** A text, and where in the stand-ins' batch its rank goes. */
interface Ranked {
  readonly text: string;
  readonly places: number[];
}

const RANK_SIZE = 4;

const maskOf = ({ descending }: KeyShape) => (descending ? 255 : 0);

export function localeOrdering(heap: Heap, keyOffset: number, shapes: readonly KeyShape[]): Ordering {
  const { u8, i32, kernels } = heap;
  const byBytes = byteOrdering(heap, keyOffset);
  const buffer = Buffer.from(u8.buffer);
  const collators = shapes.map(({ locale }) => (locale === undefined ? undefined : new Intl.Collator(locale)));

  function valueEnd(encoding: KeyShape["encoding"], start: Address, mask: number): Address {
    if (encoding === "float") return start + 8;
    if (encoding === "text") {
      let end = start;
      while (u8[end] !== mask) end++;
      return end + 1;
    }
    const tag = u8[start] ^ mask;
    const end = start + 1 + (tag >= 128 ? tag - 128 : 127 - tag);
    return encoding === "stamp" ? valueEnd("integer", end, mask) : end;
  }

  const isNull = (shape: KeyShape, part: Address) => shape.marksNull && u8[part] === maskOf(shape);
  const valueStart = (shape: KeyShape, part: Address) => (shape.marksNull ? part + 1 : part);
  const partEnd = (shape: KeyShape, part: Address) =>
    isNull(shape, part) ? part + 1 : valueEnd(shape.encoding, valueStart(shape, part), maskOf(shape));

  /** The escapes of bytes 0 and 1 stay as they are, since a collator ignores control characters. */
  function textOf(shape: KeyShape, part: Address): string {
    const [start, end] = [valueStart(shape, part), partEnd(shape, part) - 1];
    if (!shape.descending) return buffer.toString("utf8", start, end);
    return Buffer.from(u8.slice(start, end).map((byte) => ~byte)).toString();
  }

  /** Texts that the locale cannot tell apart go by their code points, so that equal keys still end up together. */
  function compareTexts(index: number, one: string, other: string): number {
    const order = collators[index]?.compare(one, other) || Buffer.compare(Buffer.from(one), Buffer.from(other));
    return shapes[index].descending ? -order : order;
  }

  function isBefore(record: Address, other: Address): boolean {
    let at = keyOffset;
    for (const [index, shape] of shapes.entries()) {
      const [part, otherPart] = [record + at, other + at];
      const size = partEnd(shape, part) - part;
      at += size;
      if (kernels.sameBytes(part, otherPart, size)) continue;
      if (shape.locale === undefined || isNull(shape, part) || isNull(shape, otherPart)) break;
      return compareTexts(index, textOf(shape, part), textOf(shape, otherPart)) < 0;
    }
    return byBytes.isBefore(record, other);
  }

  /** Writes a record of only a key, with room for a rank in place of each text. Its position is the record's address. */
  function addStandIn(standIns: BlockWriter, record: Address, texts: readonly Map<string, Ranked>[]): void {
    const keyEnd = keyEndOf(heap, record);
    const standIn = standIns.reserve(keyEnd - record + RANK_SIZE * shapes.length + 8);
    let [part, at] = [record + keyOffset, standIn + keyOffset];
    for (const [index, shape] of shapes.entries()) {
      const end = partEnd(shape, part);
      const isRanked = shape.locale !== undefined && !isNull(shape, part);
      at = kernels.copyBytes(at, part, isRanked ? valueStart(shape, part) : end);
      if (isRanked) {
        const bytes = buffer.toString("latin1", part, end);
        const ranked = texts[index].get(bytes) ?? { text: textOf(shape, part), places: [] };
        if (ranked.places.push(at - standIns.start) === 1) texts[index].set(bytes, ranked);
        at += RANK_SIZE;
      }
      part = end;
    }
    setPosition(heap, standIn, record);
    standIns.addRecord(standIn, kernels.copyBytes(at, part, keyEnd));
  }

  return {
    isBefore,

    placeAfter: (list, listEnd, bound) => 4 * firstWhere(list >> 2, listEnd >> 2, (word) => isBefore(bound, i32[word])),

    /** The collator ranks each different text once. Stand-ins with those ranks in their keys are then sorted as bytes. */
    sort({ start, end }) {
      const records = i32.subarray(start >> 2, end >> 2);
      const writer = new BlockWriter(heap);
      const texts = shapes.map(() => new Map<string, Ranked>());
      for (const record of records) addStandIn(writer, record, texts);
      const standIns = writer.take() as Block;
      for (const [index, found] of texts.entries()) {
        const inOrder = [...found.values()].sort((one, other) => compareTexts(index, one.text, other.text));
        for (const [rank, { places }] of inOrder.entries()) {
          for (const place of places) buffer.writeUInt32BE(rank, standIns.start + place);
        }
      }
      const list = listOf(heap, [standIns]);
      byBytes.sort(list);
      for (let index = 0; index < records.length; index++)
        records[index] = positionOf(heap, i32[(list.start >> 2) + index]);
      for (const { allocation } of [list, standIns]) heap.free(allocation);
    },
  };
}
