import { RunError } from "../../../dsl/errors.js";
import { type Block, BlockWriter, sizeOf } from "../../batch/block.js";
import { CR } from "../../kernels/assembly/layout.js";
import type { Address } from "../../kernels/kernels.js";
import type { Heap } from "../../memory/heap.js";
import type { Dialect } from "../../plan/flat-file.js";
import { HEADROOM } from "../piece.js";
import { OVERSIZED_PREVIEW, rowTooLarge } from "../raw-text.js";
import { fileError } from "../read-errors.js";
import { delimiterByte, holds, isStandard, syntaxOf } from "./dialects.js";
import type { FileLayout } from "./file-layout.js";
import { RowSkipper } from "./row-skipper.js";
import { isLineEnd, type RowSyntax } from "./row-syntax.js";

/** Whole rows of text, ending with a line end if rows are lines. */
interface Frame extends Block {
  readonly firstLine: number;
  /** The block is only the start of one row that is too long to hold. */
  readonly oversized: boolean;
}

/** What a segment gets to parse. */
export interface TextChunk extends Frame {
  readonly layout: FileLayout;
}

/**
 * Cuts a file's pieces at row boundaries. This is the only part of parsing that has to see the file in order, and it
 * looks only at quotes and row ends. After it, any thread can take any frame, and knows its line numbers.
 */
export class Framer {
  readonly #heap: Heap;
  readonly #file: string;
  readonly #dialect: Dialect;
  readonly #syntax: RowSyntax;
  readonly #maxRowSize: number;
  /** The start of a row whose end has not been read yet. */
  readonly #carried: BlockWriter;
  /** A long row is looked at again only when it has doubled, which keeps the work linear. */
  #nextAttempt = 0;
  #line: number;
  #skipper: RowSkipper | undefined;

  constructor(heap: Heap, { name, dialect }: FileLayout, firstLine: number, maxRowSize: number) {
    this.#heap = heap;
    this.#file = name;
    this.#dialect = dialect;
    this.#syntax = syntaxOf(dialect);
    this.#line = firstLine;
    this.#maxRowSize = maxRowSize;
    this.#carried = new BlockWriter(heap);
  }

  /** Takes over a piece, and gives the frames that it completes. */
  *add(piece: Block): Generator<Frame> {
    const rest = this.#skipRow(piece);
    const text = rest && this.#afterCarried(rest);
    if (text !== undefined) yield* this.#cut(text);
  }

  /** Gives what is left at the end of the file. */
  *finish(): Generator<Frame> {
    const text = this.#carried.take();
    if (text !== undefined) yield* this.#cut(text);
    if (this.#skipper?.inQuotes) {
      const hint = 'Close the quote, or double it ("") if it is part of the text.';
      const reason = "A quote opens on this line and never closes.";
      throw new RunError({ code: "unclosed_quote", reason, file: this.#file, line: this.#line, hint });
    }
    const last = this.#carried.take();
    if (last === undefined) return;
    const added = this.#heap.values.writeValue(last.end, this.#missingEnd(last));
    yield { ...last, end: added, firstLine: this.#line, oversized: false };
  }

  /** The text that it has not yet given. */
  get carried(): Uint8Array {
    return this.#heap.u8.subarray(this.#carried.start, this.#carried.start + this.#carried.size);
  }

  /** Frees what is held, if the file is not read to its end. */
  discard(): void {
    const text = this.#carried.take();
    if (text !== undefined) this.#heap.free(text.allocation);
  }

  /** The line end that the file's last row lacks, if its row delimiter is one or ends with one. */
  #missingEnd({ start, end }: Block): string {
    const { u8 } = this.#heap;
    const { rowDelimiter } = this.#dialect;
    if (rowDelimiter === undefined) return isLineEnd(u8[end - 1]) ? "" : "\n";
    const [, before, lineEnd] = /^([^\r\n]+)([\r\n]+)$/.exec(rowDelimiter) ?? [];
    const tail = before && { start: Math.max(start, end - Buffer.byteLength(before)), end };
    return tail && holds(u8, tail, before) ? lineEnd : "";
  }

  /** Where the last whole row of a span ends, and how many lines come before that. */
  #lastRowEnd(start: Address, end: Address): { boundary: Address; count: number } {
    const { u8, i32, kernels } = this.#heap;
    const dialect = this.#dialect;
    const areLines = dialect.rowDelimiter === undefined;
    const hasQuotes = () => dialect.kind === "delimited" && holds(u8, { start, end }, dialect.qualifier);
    if (isStandard(dialect) || (areLines && !hasQuotes())) {
      const lineCountAt = this.#heap.allocate(4);
      const boundary = isStandard(dialect)
        ? kernels.frameRows(start, end, delimiterByte(dialect) as number, lineCountAt)
        : kernels.frameLines(start, end, lineCountAt);
      const count = i32[lineCountAt >> 2];
      this.#heap.free(lineCountAt);
      return { boundary, count };
    }
    let [boundary, count] = [start, 0];
    for (;;) {
      const { isWhole, next, lineCount } = this.#syntax.parse(u8, boundary, end, 0);
      if (!isWhole) return { boundary, count };
      boundary = next;
      count += lineCount;
    }
  }

  *#cut(whole: Block): Generator<Frame> {
    const { u8 } = this.#heap;
    const { start } = whole;
    // A CR at the very end is held back, as the next piece may start with its LF.
    const end = u8[whole.end - 1] === CR ? whole.end - 1 : whole.end;
    const { boundary, count } = this.#lastRowEnd(start, end);
    if (boundary < whole.end) this.#carried.addCopy(boundary, whole.end);
    this.#nextAttempt = Math.min(2 * this.#carried.size, this.#maxRowSize + 3);
    if (boundary > start) yield { ...whole, end: boundary, count, firstLine: this.#line, oversized: false };
    else this.#heap.free(whole.allocation);
    this.#line += count;
    if (this.#carried.size > this.#maxRowSize + 2) yield* this.#startSkipping();
  }

  *#startSkipping(): Generator<Frame> {
    const dialect = this.#dialect;
    const areLines = dialect.rowDelimiter === undefined && (dialect.kind === "fixed" || dialect.qualifier === "");
    if (!areLines && !isStandard(dialect)) throw fileError(rowTooLarge(this.#maxRowSize), this.#file, this.#line);
    const row = this.#carried.take() as Block;
    const preview = new BlockWriter(this.#heap);
    preview.addCopy(row.start, row.start + Math.min(OVERSIZED_PREVIEW, this.#maxRowSize));
    yield { ...(preview.take() as Block), firstLine: this.#line, oversized: true };
    this.#skipper = new RowSkipper(areLines ? undefined : delimiterByte(dialect));
    this.#nextAttempt = 0;
    const rest = this.#skipRow(row);
    if (rest !== undefined) this.#heap.free(rest.allocation);
  }

  /** What is left of a piece after the oversized row that is being skipped, if there is one. */
  #skipRow(piece: Block): Block | undefined {
    if (this.#skipper === undefined) return piece;
    const start = this.#skipper.skip(this.#heap.u8, piece);
    if (start === undefined) {
      this.#heap.free(piece.allocation);
      return undefined;
    }
    this.#line += this.#skipper.lineCount;
    this.#skipper = undefined;
    return { ...piece, start };
  }

  /** The carried text and the piece as one block, unless it is too soon to look at them. */
  #afterCarried(piece: Block): Block | undefined {
    const { size } = this.#carried;
    if (size > HEADROOM || size + sizeOf(piece) < this.#nextAttempt) {
      this.#carried.addCopy(piece.start, piece.end);
      this.#heap.free(piece.allocation);
      return this.#carried.size < this.#nextAttempt ? undefined : this.#carried.take();
    }
    const carried = this.#carried.take();
    if (carried === undefined) return piece;
    this.#heap.kernels.moveBytes(piece.start - size, carried.start, carried.end);
    this.#heap.free(carried.allocation);
    return { ...piece, start: piece.start - size };
  }
}
