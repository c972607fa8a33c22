import { normalizeUnits, type Units } from "../../../dsl/values/units.js";
import type { Address } from "../../kernels/kernels.js";
import type { Heap } from "../../memory/heap.js";

const MORE = 128;
const DIGITS = 127;
const SIGN = 64;
/** Enough for 38 digits and a sign. */
const MOST_INTEGER_BYTES = 19;
/** Seven bytes hold 49 bits, which a double adds up exactly. */
const WEIGHT_OF_EIGHTH_BYTE = 2 ** 49;

/** Thrown for bytes that no writer of the format makes. */
export class Malformed {}

export function malformed(): never {
  throw new Malformed();
}

/** A place in a frame's body, in the heap. Integers there are signed LEB128. */
export class Cursor {
  at: Address = 0;
  /** Where reading must stop. A writer reserves its room beforehand. */
  end: Address = 0;
  readonly #u8: Uint8Array;

  constructor(heap: Heap) {
    this.#u8 = heap.u8;
  }

  /** Passes over some bytes, and returns where they start. */
  take(size: number): Address {
    const start = this.at;
    if (size > this.end - start) malformed();
    this.at = start + size;
    return start;
  }

  writeInteger(value: Units): void {
    const u8 = this.#u8;
    let { at } = this;
    let wide = value;
    for (; typeof wide === "bigint"; wide = normalizeUnits(wide >> 7n)) u8[at++] = Number(wide & 127n) | MORE;
    let rest = wide;
    for (; rest < -SIGN || rest >= SIGN; rest = Math.floor(rest / MORE)) u8[at++] = (rest & DIGITS) | MORE;
    u8[at] = rest & DIGITS;
    this.at = at + 1;
  }

  readInteger(least: Units, most: Units): Units {
    const u8 = this.#u8;
    let { at } = this;
    let low = 0;
    let weight = 1;
    for (; u8[at] >= MORE && weight < WEIGHT_OF_EIGHTH_BYTE; weight *= MORE) low += (u8[at++] & DIGITS) * weight;
    const isWide = weight === WEIGHT_OF_EIGHTH_BYTE;
    this.at = isWide ? at : at + 1;
    const value = isWide ? normalizeUnits((this.#readHighBytes() << 49n) + BigInt(low)) : low + signed(u8[at]) * weight;
    return this.at <= this.end && value >= least && value <= most ? value : malformed();
  }

  #readHighBytes(): bigint {
    let value = 0n;
    for (let count = 7, shift = 0n; count < MOST_INTEGER_BYTES; count++, shift += 7n) {
      const byte = this.#u8[this.at++];
      if (byte < MORE) return value + (BigInt(signed(byte)) << shift);
      value += BigInt(byte & DIGITS) << shift;
    }
    return malformed();
  }
}

const signed = (lastByte: number): number => (lastByte < SIGN ? lastByte : lastByte - MORE);
