import { readsCanonicalText } from "../../conversions/ssis/standard-text.js";
import {
  CELL_END,
  CELL_SIZE,
  CELL_SPARE,
  CELL_START,
  CURSOR_AT,
  CURSOR_END,
  CURSOR_LINE,
  CURSOR_SIZE,
  REJECTED,
  ROW_END,
  ROW_FLAGS,
  ROW_LINE,
  ROW_START,
  VERBATIM,
} from "../../kernels/assembly/layout.js";
import type { Address } from "../../kernels/kernels.js";
import type { Arena } from "../../memory/arena.js";
import type { Heap } from "../../memory/heap.js";
import type { DelimitedInput } from "../../plan/plan.js";
import { Problem, problemOf, withHint } from "../../values/problem.js";
import { graver, type Verdict } from "../../values/row-converter.js";
import { OVERSIZED_PREVIEW, rawText, rowTooLarge } from "../raw-text.js";
import { cellParser, setCell, setEmptyText, setNull, trimCell } from "./cell-parser.js";
import { type ChunkScanner, cellOffset, scannedRowSize, scannerOf } from "./chunk-scanner.js";
import { type ColumnKernel, columnKernel, vouchesForNothing, withRules } from "./column-kernels.js";
import { isBare, syntaxOf, takesRaggedRows } from "./dialects.js";
import { fieldReaderOf, hasNotation } from "./field-values.js";
import { emptyLinesAreRows, type FileLayout, MAX_FIELDS } from "./file-layout.js";
import type { TextChunk } from "./framer.js";
import { rowHint } from "./hints.js";
import { columnsInDoubt, unquotedNull } from "./quoted-nulls.js";
import { evened } from "./ragged-rows.js";
import { rowProblem, valueAfterLastField } from "./row-problems.js";
import type { ParsedField, ParsedRow, RowSyntax } from "./row-syntax.js";

/** A slice of scanned rows should stay in the processor's first cache while the segment works on it. */
const SLICE_BYTES = 32 * 1024;

const PROBLEMS_OF_BARE_ROWS = ["unexpected_null", "short_row", "long_row"];
const EMPTY_LINE = new Problem("short_row", "The line is empty.");

export interface RowConsumer {
  /** Takes at least one row, and returns where it stopped. */
  take(first: Address, end: Address): Address;
  isFull(): boolean;
}

/**
 * Turns a chunk of a flat file into slices of scanned rows, on one thread. The scanner and the column kernels do
 * all they can vouch for; each row or value that they stop at takes the careful path, and then they go on.
 */
export class TextReader {
  /** Blank and bare rows that cannot be data, in the current chunk. */
  skipped = 0;
  /** The current chunk's. */
  #layout!: FileLayout;
  #syntax!: RowSyntax;
  readonly #heap: Heap;
  readonly #scratch: Arena;
  readonly #input: DelimitedInput;
  readonly #fastPath: boolean;
  readonly #cursor: Address;
  readonly #rowSize: number;
  readonly #slice: Address;
  readonly #sliceEnd: Address;
  readonly #kernels: readonly ColumnKernel[];
  readonly #parsers: readonly ((cell: Address) => void)[];
  readonly #columnsInDoubt: readonly number[];
  /** The lines of those among the current slice's rows. */
  readonly #skippedLines: number[] = [];
  /** The current slice's bad rows. Those that are malformed have no cells to check. */
  readonly #verdicts = new Map<Address, Verdict & { malformed?: boolean }>();

  constructor(heap: Heap, scratch: Arena, input: DelimitedInput, fastPath: boolean) {
    this.#heap = heap;
    this.#scratch = scratch;
    this.#input = input;
    this.#fastPath = fastPath;
    this.#cursor = heap.allocate(CURSOR_SIZE);
    const rowSize = scannedRowSize(input.columns.length);
    const sliceSize = rowSize * Math.max(16, Math.floor(SLICE_BYTES / rowSize));
    this.#rowSize = rowSize;
    this.#slice = heap.allocate(sliceSize);
    this.#sliceEnd = this.#slice + sliceSize;
    const spread = CELL_SPARE / CELL_SIZE;
    const spareBase = (heap.allocate(spread * sliceSize) - spread * this.#slice) | 0;
    const unused = new Set(input.unused);
    this.#kernels = input.columns.map(({ name, type }, column) => {
      const isWritten = input.runs.some(([first, last]) => column >= first && column <= last);
      const place = { rowSize, offset: cellOffset(column), spareBase, isWritten, isUsed: !unused.has(name) };
      const rules = input.fields[column];
      return fastPath && (!hasNotation(rules) || readsCanonicalText(rules, type))
        ? withRules(heap, columnKernel(heap.kernels, type, place), rules, place)
        : vouchesForNothing;
    });
    this.#columnsInDoubt = columnsInDoubt(input);
    this.#parsers = input.columns.map(({ name, type }, column) =>
      cellParser(heap, scratch, type, fieldReaderOf(name, type, input.fields[column])),
    );
  }

  /** Returns what is left of the chunk if the consumer fills up. */
  read(chunk: TextChunk, consumer: RowConsumer): TextChunk | undefined {
    const { i32, f64 } = this.#heap;
    this.skipped = 0;
    this.#layout = chunk.layout;
    this.#syntax = syntaxOf(chunk.layout.dialect);
    const scanner = this.#fastPath ? scannerOf(this.#heap, chunk, this.#cursor, this.#input) : undefined;
    f64[(this.#cursor + CURSOR_LINE) >> 3] = chunk.firstLine;
    i32[(this.#cursor + CURSOR_AT) >> 2] = chunk.start;
    i32[(this.#cursor + CURSOR_END) >> 2] = chunk.end;
    try {
      while (this.#at < chunk.end) {
        if (consumer.isFull()) return { ...chunk, start: this.#at, firstLine: f64[(this.#cursor + CURSOR_LINE) >> 3] };
        this.#scratch.reset();
        if (this.#skippedLines.length > 0) this.#skippedLines.length = 0;
        if (this.#verdicts.size > 0) this.#verdicts.clear();
        const filled = this.#fillSlice(chunk, scanner);
        if (chunk.layout.quotesNulls) this.#nullEmptyCells(filled);
        this.#finishCells(filled, scanner !== undefined);
        this.#checkColumns(filled);
        const end =
          this.#verdicts.size > 0 && !takesRaggedRows(chunk.layout.dialect) ? this.#withoutBareRows(filled) : filled;
        const stoppedAt = end > this.#slice ? consumer.take(this.#slice, end) : end;
        if (stoppedAt < end) this.#rewindTo(stoppedAt);
      }
      return undefined;
    } finally {
      if (scanner) this.#heap.free(scanner.allocation);
    }
  }

  /** Why a row of the current slice is flagged REJECTED, and its text. */
  rejectionOf(row: Address): Verdict & { raw: string } {
    const { u8, i32 } = this.#heap;
    const raw = rawText(u8.subarray(i32[(row + ROW_START) >> 2], i32[(row + ROW_END) >> 2]));
    const { problem, onError } = this.#verdicts.get(row) as Verdict;
    // Only a failure shows its hint, so rejects do not pay for one.
    return { problem: onError === "fail" ? this.#withRowHint(problem, raw) : problem, onError, raw };
  }

  #withRowHint(problem: Problem, raw: string): Problem {
    const columns = this.#input.columns.map(({ name }) => name);
    return withHint(problem, rowHint(problem.code, raw, this.#layout, columns) ?? problem.details.hint);
  }

  /** Moves the cursor back to a row of the slice, which will be scanned again. */
  #rewindTo(row: Address): void {
    const { i32, f64 } = this.#heap;
    const line = f64[(row + ROW_LINE) >> 3];
    i32[(this.#cursor + CURSOR_AT) >> 2] = i32[(row + ROW_START) >> 2];
    f64[(this.#cursor + CURSOR_LINE) >> 3] = line;
    this.skipped -= this.#skippedLines.filter((skipped) => skipped > line).length;
  }

  get #at(): Address {
    return this.#heap.i32[(this.#cursor + CURSOR_AT) >> 2];
  }

  #fillSlice(chunk: TextChunk, scanner: ChunkScanner | undefined): Address {
    const end = this.#sliceEnd;
    let row = this.#slice;
    scanner?.startSlice?.();
    while (row < end && this.#at < chunk.end) {
      row = scanner?.scan(row, end) ?? row;
      if (row === end || this.#at === chunk.end) break;
      this.#parseCarefully(chunk, row);
      row += this.#rowSize;
    }
    return row;
  }

  /** Parses the row at the cursor. */
  #parseCarefully(chunk: TextChunk, row: Address): void {
    const { u8, i32, f64 } = this.#heap;
    const { maxRowSize, columns } = this.#input;
    const { fieldCount, fieldOfColumn } = chunk.layout;
    const start = this.#at;
    const parsed = chunk.oversized ? undefined : this.#parse(start, chunk.end);
    f64[(row + ROW_LINE) >> 3] = f64[(this.#cursor + CURSOR_LINE) >> 3];
    f64[(this.#cursor + CURSOR_LINE) >> 3] += parsed?.lineCount ?? 0;
    i32[(this.#cursor + CURSOR_AT) >> 2] = parsed?.next ?? chunk.end;

    const columnOf = (field: number) => columns[fieldOfColumn.indexOf(field)]?.name;
    const isEmptyLine = parsed?.end === start && !emptyLinesAreRows(chunk.layout);
    const problem = isEmptyLine
      ? EMPTY_LINE
      : parsed
        ? rowProblem(u8, start, parsed, { fieldCount, maxRowSize, columnOf })
        : rowTooLarge(maxRowSize);
    const isCut = parsed === undefined || problem?.code === "row_too_large";
    i32[(row + ROW_START) >> 2] = start;
    i32[(row + ROW_END) >> 2] = isCut ? start + Math.min(OVERSIZED_PREVIEW, maxRowSize) : parsed.end;
    i32[(row + ROW_FLAGS) >> 2] = 0;
    if (problem !== undefined) this.#reject(row, problem, this.#input.onError, true);
    const fields = (problem === undefined && parsed?.fields) || [];
    for (const [column, field] of fieldOfColumn.entries()) this.#fillCell(row + cellOffset(column), fields[field]);
    if (chunk.layout.endsWithSeparator) this.#fillCell(row + cellOffset(columns.length), fields.at(-1));
  }

  #parse(start: Address, limit: Address): ParsedRow {
    const { dialect, fieldCount } = this.#layout;
    const row = this.#syntax.parse(this.#heap.u8, start, limit, fieldCount);
    return takesRaggedRows(dialect) ? evened(row, fieldCount, dialect) : row;
  }

  #fillCell(cell: Address, field: ParsedField | undefined): void {
    const { u8, i32 } = this.#heap;
    if (field === undefined) {
      setNull(i32, cell);
    } else if (!field.quoted) {
      setCell(i32, cell, field.start, field.end);
    } else if (field.start === field.end) {
      setEmptyText(i32, cell);
    } else {
      const counted = this.#scratch.addCounted(this.#syntax.textOf(u8, field));
      setCell(i32, cell, counted + 4, counted + 4 + i32[counted >> 2]);
    }
  }

  /** What the kernels leave undone: padding, the file's name, and that nothing follows a row's last separator. */
  #finishCells(end: Address, wasScanned: boolean): void {
    const { u8, i32 } = this.#heap;
    const { name, dialect, fieldOfColumn, endsWithSeparator } = this.#layout;
    const trims = this.#input.trims || (wasScanned && dialect.kind === "delimited" && dialect.isPadded);
    const named = fieldOfColumn.indexOf(-1);
    if (!trims && !endsWithSeparator && named < 0) return;
    const counted = this.#scratch.addCounted(name);
    for (let row = this.#slice; row < end; row += this.#rowSize) {
      const last = row + cellOffset(fieldOfColumn.length);
      if (named >= 0) setNull(i32, row + cellOffset(named));
      if (trims) for (let cell = row + cellOffset(0); cell < last; cell += CELL_SIZE) trimCell(u8, i32, cell);
      if (named >= 0) setCell(i32, row + cellOffset(named), counted + 4, counted + 4 + i32[counted >> 2]);
      if (!endsWithSeparator) continue;
      trimCell(u8, i32, last);
      const isEmpty = i32[(last + CELL_START) >> 2] === i32[(last + CELL_END) >> 2];
      if (!isEmpty) this.#reject(row, valueAfterLastField(), this.#input.onError, true);
    }
  }

  /** A null without quotes shows that those which were taken for nulls may not be, so it fails the run. */
  #nullEmptyCells(end: Address): void {
    const { i32 } = this.#heap;
    for (const column of this.#columnsInDoubt) {
      for (let row = this.#slice; row < end; row += this.#rowSize) {
        const cell = row + cellOffset(column);
        if (i32[(cell + CELL_START) >> 2] !== i32[(cell + CELL_END) >> 2]) continue;
        if (i32[(cell + CELL_END) >> 2] === 0) setNull(i32, cell);
        else if (!this.#verdicts.has(row) && !this.#isBare(row)) {
          this.#reject(row, unquotedNull(this.#input.columns[column].name), "fail", true);
        }
      }
    }
  }

  /** Closes the slice up over the bad rows that hold no values, and returns its new end. */
  #withoutBareRows(end: Address): Address {
    const { f64, kernels } = this.#heap;
    let kept = this.#slice;
    for (let row = this.#slice; row < end; row += this.#rowSize) {
      const verdict = this.#verdicts.get(row);
      if (verdict !== undefined && PROBLEMS_OF_BARE_ROWS.includes(verdict.problem.code) && this.#isBare(row)) {
        this.skipped++;
        this.#skippedLines.push(f64[(row + ROW_LINE) >> 3]);
        continue;
      }
      if (kept < row) kernels.moveBytes(kept, row, row + this.#rowSize);
      if (verdict !== undefined) this.#verdicts.set(kept, verdict);
      kept += this.#rowSize;
    }
    return kept;
  }

  #isBare(row: Address): boolean {
    const { u8, i32 } = this.#heap;
    const [start, end] = [i32[(row + ROW_START) >> 2], i32[(row + ROW_END) >> 2]];
    return isBare(u8, start, this.#syntax.parse(u8, start, end, MAX_FIELDS), this.#layout.dialect);
  }

  #checkColumns(end: Address): void {
    for (let column = 0; column < this.#kernels.length; column++) {
      const check = this.#kernels[column];
      for (let row = check(this.#slice, end); row < end; row = check(row + this.#rowSize, end)) {
        if (!this.#verdicts.get(row)?.malformed) this.#checkCarefully(row, column);
      }
    }
  }

  #checkCarefully(row: Address, column: number): void {
    const { i32 } = this.#heap;
    i32[(row + ROW_FLAGS) >> 2] &= ~VERBATIM;
    try {
      this.#parsers[column](row + cellOffset(column));
    } catch (thrown) {
      const { name, onError } = this.#input.columns[column];
      const problem = problemOf(thrown, name);
      if (onError === "null") setNull(i32, row + cellOffset(column));
      else this.#reject(row, problem, onError, false);
    }
  }

  #reject(row: Address, problem: Problem, onError: Verdict["onError"], malformed: boolean): void {
    this.#heap.i32[(row + ROW_FLAGS) >> 2] = REJECTED;
    this.#verdicts.set(row, { ...graver(this.#verdicts.get(row), { problem, onError }), malformed });
  }
}
