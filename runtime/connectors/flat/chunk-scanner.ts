// Sets up the kernel that splits one chunk's plain rows into cells.
import { isUtf8 } from "node:buffer";
import { sizeOf } from "../../batch/block.js";
import {
  CELL_SIZE,
  CURSOR_MARKS,
  CURSOR_SPARE,
  CURSOR_START,
  FIXED_SIZE,
  ROW_CELLS,
  VERBATIM,
} from "../../kernels/assembly/layout.js";
import type { Address } from "../../kernels/kernels.js";
import type { Heap } from "../../memory/heap.js";
import type { FixedDialect } from "../../plan/flat-file.js";
import type { DelimitedInput } from "../../plan/plan.js";
import { delimiterByte, holds, isStandard } from "./dialects.js";
import type { FileLayout } from "./file-layout.js";
import type { TextChunk } from "./framer.js";

export const cellOffset = (column: number): number => ROW_CELLS + column * CELL_SIZE;

/** A scanned row has one more cell than there are columns, for fields that no column wants. */
export const scannedRowSize = (columnCount: number): number => cellOffset(columnCount + 1);

export interface ChunkScanner {
  /** To free when the chunk is done. */
  readonly allocation: Address;
  startSlice?(): void;
  /** Fills rows from the cursor on, as far as they are plain, and returns the address after the last. */
  scan(row: Address, end: Address): Address;
}

/** Undefined if the whole chunk needs the careful parser. */
export function scannerOf(
  heap: Heap,
  chunk: TextChunk,
  cursor: Address,
  input: DelimitedInput,
): ChunkScanner | undefined {
  const { dialect } = chunk.layout;
  if (chunk.oversized || dialect.rowDelimiter !== undefined) return undefined;
  if (!isUtf8(heap.u8.subarray(chunk.start, chunk.end))) return undefined;
  if (dialect.kind === "fixed") return fixedScanner(heap, chunk.layout, dialect, cursor, input);
  const delimiter = delimiterByte(dialect);
  const hasOtherQuoting = !isStandard(dialect) && ['"', dialect.qualifier].some((text) => holds(heap.u8, chunk, text));
  return delimiter === undefined || hasOtherQuoting
    ? undefined
    : delimitedScanner(heap, chunk, delimiter, cursor, input);
}

function delimitedScanner(heap: Heap, chunk: TextChunk, delimiter: number, cursor: Address, input: DelimitedInput) {
  const { i32, kernels } = heap;
  const { fieldCount, fieldOfColumn, dialect } = chunk.layout;
  const rowSize = scannedRowSize(fieldOfColumn.length);
  // One allocation holds where each field's cell is, the scanner's marks, and fields that have to be unescaped.
  const marksSize = (sizeOf(chunk) >> 3) + 16;
  const cellOffsets = heap.allocate(4 * fieldCount + marksSize + sizeOf(chunk));
  const marks = cellOffsets + 4 * fieldCount;
  kernels.markSpecials(marks, chunk.start, chunk.end, delimiter);
  i32[(cursor + CURSOR_START) >> 2] = chunk.start;
  i32[(cursor + CURSOR_MARKS) >> 2] = marks;
  i32.fill(cellOffset(fieldOfColumn.length), cellOffsets >> 2, marks >> 2);
  for (const [column, field] of fieldOfColumn.entries())
    if (field >= 0) i32[(cellOffsets >> 2) + field] = cellOffset(column);
  const keepsRunsTogether = input.runs.every(([first, last]) =>
    fieldOfColumn.slice(first, last + 1).every((field, index) => field === fieldOfColumn[first] + index),
  );
  const isAsPlanned = delimiter === input.delimiter && dialect.kind === "delimited" && !dialect.isPadded;
  const flags = keepsRunsTogether && isAsPlanned ? VERBATIM : 0;
  return {
    allocation: cellOffsets,
    startSlice() {
      i32[(cursor + CURSOR_SPARE) >> 2] = marks + marksSize;
    },
    scan: (row: Address, end: Address) =>
      kernels.scanRows(cursor, row, end, rowSize, cellOffsets, fieldCount, delimiter, input.maxRowSize, flags),
  };
}

function fixedScanner(heap: Heap, layout: FileLayout, dialect: FixedDialect, cursor: Address, input: DelimitedInput) {
  const { fields, rowWidth, unit } = dialect;
  const entries: number[] = [];
  let passed = 0;
  for (const [field, { gap, width = -1, pad, strips, align }] of fields.entries()) {
    const column = layout.fieldOfColumn.indexOf(field);
    if (field < fields.length - 1 && isNeverLookedAt(input, column)) {
      passed += gap + width;
      continue;
    }
    // A number is seldom padded at its end, and the careful path then takes those spaces off.
    const sides = strips === "both" && align === "right" ? "start" : strips;
    const padAt = (side: string) => (sides === side || sides === "both" ? pad.charCodeAt(0) : -1);
    entries.push(cellOffset(column), passed + gap, width, padAt("start"), padAt("end"));
    passed = 0;
  }
  const table = heap.allocate(4 * entries.length);
  const count = (4 * entries.length) / FIXED_SIZE;
  heap.i32.set(entries, table >> 2);
  const rowSize = scannedRowSize(layout.fieldOfColumn.length);
  const filler = fields.reduce((left, { gap, width = 0 }) => left - gap - width, rowWidth);
  const takesWide = unit === "assumed" && fields.at(-1)?.width === undefined ? 0 : 1;
  return {
    allocation: table,
    scan: (row: Address, end: Address) =>
      heap.kernels.scanFixed(cursor, row, end, rowSize, table, count, rowWidth, filler, input.maxRowSize, takesWide),
  };
}

/** Whether a column is text that no step uses and no rule applies to, so that its cell need not be filled. */
function isNeverLookedAt({ columns, unused, fields, trims }: DelimitedInput, column: number): boolean {
  const { name, type } = columns[column];
  const hasRules = trims || (fields[column].nulls ?? fields[column].whenEmpty) !== undefined;
  return type.kind === "string" && type.maxLength === undefined && unused.includes(name) && !hasRules;
}
