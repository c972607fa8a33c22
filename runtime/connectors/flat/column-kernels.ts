import { type ColumnType, scaleOf } from "../../../dsl/columns/column-type.js";
import { CELL_END, CELL_START } from "../../kernels/assembly/layout.js";
import type { Address, Kernels } from "../../kernels/kernels.js";
import type { Heap } from "../../memory/heap.js";
import type { FieldRules } from "../../plan/flat-file.js";
import { storageOf } from "../../values/codec.js";
import { rangeOf } from "../../values/number-codecs.js";
import { hasAt } from "./row-syntax.js";

/** Checks one column from `first` on, and returns the first row that needs the careful path, or `end`. */
export type ColumnKernel = (first: Address, end: Address) => Address;

interface CellPlace {
  readonly rowSize: number;
  readonly offset: number;
  readonly spareBase: number;
  /** Whether a writer takes its text from the cell. */
  readonly isWritten: boolean;
  /** If not, the column is only checked. */
  readonly isUsed: boolean;
}

export const vouchesForNothing: ColumnKernel = (first) => first;

/** A kernel that also stops at each cell whose text has a meaning of its own in this column. */
export function withRules(
  heap: Heap,
  check: ColumnKernel,
  rules: FieldRules,
  { rowSize, offset }: CellPlace,
): ColumnKernel {
  const { u8, i32 } = heap;
  const markers = (rules.nulls ?? []).map((marker) => Buffer.from(marker));
  const stopsAtEmpty = rules.whenEmpty !== undefined || rules.nulls?.includes("");
  if (markers.length === 0 && !stopsAtEmpty) return check;
  function isSpecial(cell: Address): boolean {
    const start = i32[(cell + CELL_START) >> 2];
    const end = i32[(cell + CELL_END) >> 2];
    if (start === end) return stopsAtEmpty === true;
    return markers.some((marker) => marker.length === end - start && hasAt(u8, start, end, marker));
  }
  return (first, end) => {
    let stop = first;
    while (stop < end && !isSpecial(stop + offset)) stop += rowSize;
    return stop > first ? check(first, stop) : first;
  };
}

export function columnKernel(
  kernels: Kernels,
  type: ColumnType,
  { rowSize, offset, spareBase, isWritten, isUsed }: CellPlace,
): ColumnKernel {
  const nullable = type.nullable ? 1 : 0;
  switch (type.kind) {
    case "string": {
      // Any text will do here, and only a writer needs empty text told from null.
      if (type.maxLength === undefined && (type.nullable || !isWritten)) return (_first, end) => end;
      const maxLength = type.maxLength ?? 2 ** 31 - 1;
      return (first, end) => kernels.checkText(first, end, rowSize, offset, nullable, maxLength);
    }
    case "int":
    case "bigint":
    case "decimal": {
      const [least, most] = rangeOf(type).map(within64Bits);
      const scale = scaleOf(type);
      const wide = storageOf(type) === "units" ? 1 : 0;
      const check: ColumnKernel = (first, end) =>
        kernels.checkNumbers(first, end, rowSize, offset, nullable, spareBase, scale, least, most, wide);
      if (isUsed) return check;
      // Any number with this many characters is in range.
      const longest = Math.min(8, String(most + 1n).length - 1 + Math.sign(scale));
      return (first, end) => check(kernels.passShortNumbers(first, end, rowSize, offset, scale, longest), end);
    }
    case "float":
      if (type.bits === 32) return vouchesForNothing;
      return (first, end) => kernels.checkFloats(first, end, rowSize, offset, nullable);
    case "boolean":
      return (first, end) => kernels.checkBooleans(first, end, rowSize, offset, nullable, spareBase);
    case "uuid":
      return (first, end) => kernels.checkUuids(first, end, rowSize, offset, nullable, spareBase);
    case "date": {
      const check: ColumnKernel = (first, end) => kernels.checkDates(first, end, rowSize, offset, nullable);
      return isUsed ? check : (first, end) => check(kernels.passDates(first, end, rowSize, offset), end);
    }
    case "time":
      return (first, end) => kernels.checkTimes(first, end, rowSize, offset, nullable);
    case "timestamp":
    case "timestampOffset": {
      const hasOffset = type.kind === "timestampOffset" ? 1 : 0;
      return (first, end) => kernels.checkTimestamps(first, end, rowSize, offset, nullable, spareBase, hasOffset);
    }
    case "bytes":
      return vouchesForNothing;
  }
}

function within64Bits(bound: number | bigint): bigint {
  const most = 2n ** 63n - 1n;
  return bound > most ? most : bound < -most ? -most : BigInt(bound);
}
