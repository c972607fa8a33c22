import { type Block, sizeOf } from "../../batch/block.js";
import { CR } from "../../kernels/assembly/layout.js";
import type { Heap } from "../../memory/heap.js";
import { newPiece } from "../piece.js";
import type { ParsedRow } from "./row-syntax.js";

/** Until it is this long, no more is waited for than the next piece, so that a slow pipe's first rows go on. */
const SMALL = 64 * 1024;

/** The start of a file, of which as much is read as it takes to learn the file's layout. */
export class FileHead {
  text: Buffer = Buffer.alloc(0);
  /** The line on which the text starts. */
  line = 1;
  /** How many rows were dropped that are not the header. */
  skipped = 0;
  /** Is told of the text that is dropped. */
  onDrop: ((text: Buffer) => void) | undefined;
  readonly #heap: Heap;
  readonly #pieces: AsyncGenerator<Block>;
  readonly #maxRowSize: number;
  #hasEnded = false;

  constructor(heap: Heap, pieces: AsyncGenerator<Block>, maxRowSize: number) {
    this.#heap = heap;
    this.#pieces = pieces;
    this.#maxRowSize = maxRowSize;
  }

  /** The row at an offset, or undefined at the end of the file. One that is too long comes back unfinished. */
  async rowAt(start: number, parse: (text: Buffer, start: number, limit: number) => ParsedRow) {
    for (;;) {
      const { text } = this;
      // How much happens to have been read must not change what is made of a row that is too long.
      const limit = Math.min(text.length, start + this.#maxRowSize + 3);
      const row = parse(text, start, limit);
      const mayBeHalfAnEnd = row.next === text.length && text.at(-1) === CR;
      if (this.#hasEnded) return start < text.length ? row : undefined;
      if ((row.isWhole && !mayBeHalfAnEnd) || limit < text.length) return row;
      await this.#readMore();
    }
  }

  /** Forgets the text up to the end of a row. */
  drop({ next, lineCount }: Pick<ParsedRow, "next" | "lineCount">, skipped: number): void {
    this.onDrop?.(this.text.subarray(0, next));
    this.text = this.text.subarray(next);
    this.line += lineCount;
    this.skipped += skipped;
  }

  /** What was not dropped, and then the rest of the file. */
  async *rest(): AsyncGenerator<Block> {
    if (this.text.length > 0) {
      const piece = newPiece(this.#heap, this.text.length);
      this.#heap.u8.set(this.text, piece.start);
      yield piece;
    }
    yield* this.#pieces;
  }

  /** A long text is looked at again only when it has doubled, which keeps the work linear. */
  async #readMore(): Promise<void> {
    const parts: Uint8Array[] = [this.text];
    let wanted = this.text.length < SMALL ? 1 : this.text.length;
    while (wanted > 0) {
      const { done, value: piece } = await this.#pieces.next();
      this.#hasEnded = done === true;
      if (done) break;
      parts.push(this.#heap.u8.slice(piece.start, piece.end));
      this.#heap.free(piece.allocation);
      wanted -= sizeOf(piece);
    }
    this.text = Buffer.concat(parts);
  }
}
