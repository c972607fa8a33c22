import { open } from "node:fs/promises";
import { RunError } from "../../dsl/errors.js";
import type { Block } from "../batch/block.js";
import type { Heap } from "../memory/heap.js";
import type { ReadContext } from "../plan/connectors.js";
import { BYTE_ORDER_MARK, SIGNATURE_SIZE, startOfText } from "./file-start.js";
import { type InputFile, isGzip } from "./input-files.js";
import { openBytes } from "./open-bytes.js";
import { newPiece } from "./piece.js";
import { changed, unreadable } from "./read-errors.js";

const READ_AHEAD = 3;
const FIRST_PIECE_SIZE = 256 * 1024;

/**
 * A file's text as blocks of UTF-8 in the heap, without its byte order mark. Each block becomes the caller's to free.
 * @param encoding The file's, if it is not UTF-8.
 * @param dropsUtf8Mark Whether UTF-8's byte order mark is dropped from a file in that encoding, and is not an error.
 */
export async function* readPieces(
  file: InputFile,
  context: ReadContext,
  encoding?: string,
  dropsUtf8Mark = false,
): AsyncGenerator<Block> {
  try {
    const pieces =
      encoding === undefined ? piecesOf(file, context) : await decodedPieces(file, context, encoding, dropsUtf8Mark);
    let isFirst = !file.range?.start;
    for await (const piece of pieces) {
      const skipped = isFirst ? startOfText(context.heap.u8.subarray(piece.start, piece.end), file.name) : 0;
      isFirst = false;
      yield { ...piece, start: piece.start + skipped };
    }
  } catch (error) {
    throw error instanceof RunError ? error : unreadable(file.name, error as Error);
  }
}

/** Whether a file's text can be read from any byte on: it is as it lies on disk, in UTF-8 or a byte to a character. */
export async function hasRanges({ name, size }: InputFile, encoding: string | undefined): Promise<boolean> {
  if (!size || isGzip(name)) return false;
  return encoding === undefined || (await import("./encodings.js")).tableOf(encoding) !== undefined;
}

/** How many bytes of such a file some of its text came from. */
export function sizeInFile(text: Uint8Array, encoding: string | undefined): number {
  return encoding === undefined ? text.length : text.reduce((count, byte) => count + Number((byte & 0xc0) !== 0x80), 0);
}

/** Pipes, and files such as those in /proc, have no size and can only be read in turn. */
function piecesOf(file: InputFile, context: ReadContext): AsyncGenerator<Block> {
  return file.size && !isGzip(file.name)
    ? piecesOfFile(file, context)
    : piecesOfStream(openBytes(file, context.signal), context);
}

async function decodedPieces(
  file: InputFile,
  context: ReadContext,
  encoding: string,
  dropsUtf8Mark: boolean,
): Promise<AsyncGenerator<Block>> {
  const [{ decoded, tableOf }, { widenedPieces }] = await Promise.all([
    import("./encodings.js"),
    import("./widened-pieces.js"),
  ]);
  const table = tableOf(encoding);
  const { heap, signal } = context;
  const start = file.range?.start ?? 0;
  const pieces = () =>
    dropsUtf8Mark && start === 0 ? withoutUtf8Mark(heap, piecesOf(file, context)) : piecesOf(file, context);
  if (table !== undefined) return widenedPieces(heap, pieces(), { file: file.name, encoding, table, start });
  const bytes = dropsUtf8Mark ? takeBytes(heap, pieces()) : openBytes(file, signal);
  return piecesOfStream(decoded(bytes, encoding, file.name), context);
}

async function* withoutUtf8Mark(heap: Heap, pieces: AsyncIterable<Block>): AsyncGenerator<Block> {
  const { length } = BYTE_ORDER_MARK;
  let isFirst = true;
  for await (const piece of pieces) {
    const isMarked = isFirst && BYTE_ORDER_MARK.equals(heap.u8.subarray(piece.start, piece.end).subarray(0, length));
    isFirst = false;
    yield isMarked ? { ...piece, start: piece.start + length } : piece;
  }
}

/** Moves each piece out of the heap. */
export async function* takeBytes(heap: Heap, pieces: AsyncIterable<Block>): AsyncGenerator<Buffer> {
  for await (const piece of pieces) {
    const bytes = Buffer.from(heap.u8.subarray(piece.start, piece.end));
    heap.free(piece.allocation);
    yield bytes;
  }
}

async function* piecesOfFile(file: InputFile, context: ReadContext): AsyncGenerator<Block> {
  const { heap, signal } = context;
  const handle = await open(file.path);
  const reads: Promise<Block | Error>[] = [];

  async function read(position: number, size: number): Promise<Block> {
    const piece = newPiece(heap, size);
    for (let done = 0; done < size; ) {
      const { bytesRead } = await handle.read(heap.u8, piece.start + done, size - done, position + done);
      if (bytesRead === 0) throw changed(file);
      done += bytesRead;
    }
    return piece;
  }

  try {
    const before = await handle.stat();
    const { start, end } = file.range ?? { start: 0, end: before.size };
    for (let position = start; position < end || reads.length > 0; ) {
      signal.throwIfAborted();
      while (reads.length < READ_AHEAD && position < end) {
        // Pieces are smaller near both ends, so that all threads have work soon, and finish together.
        const fromEnd = Math.min(position - start, end - position);
        const wanted = Math.min(context.chunkSize, Math.max(FIRST_PIECE_SIZE, Math.floor(fromEnd / 4)));
        const length = Math.min(Math.max(wanted, SIGNATURE_SIZE - position), end - position);
        reads.push(read(position, length).catch((error) => error));
        position += length;
      }
      const piece = (await reads.shift()) as Block | Error;
      if (piece instanceof Error) throw piece;
      yield piece;
    }
    const after = await handle.stat();
    if (before.size !== after.size || before.mtimeMs !== after.mtimeMs) throw changed(file);
  } finally {
    for (const piece of await Promise.all(reads)) if (!(piece instanceof Error)) heap.free(piece.allocation);
    await handle.close();
  }
}

/** Gives bytes as they come, so that a slow writer's rows do not wait for a full chunk. */
export async function* piecesOfStream(stream: AsyncIterable<Buffer>, context: ReadContext): AsyncGenerator<Block> {
  const { heap } = context;
  let held: Buffer = Buffer.alloc(0);
  let wanted = SIGNATURE_SIZE;
  function* release(): Generator<Block> {
    while (held.length > 0) {
      const piece = newPiece(heap, Math.min(held.length, Math.max(context.chunkSize, wanted)));
      heap.u8.set(held.subarray(0, piece.end - piece.start), piece.start);
      held = held.subarray(piece.end - piece.start);
      wanted = 1;
      yield piece;
    }
  }
  for await (const bytes of stream) {
    held = held.length > 0 ? Buffer.concat([held, bytes]) : bytes;
    if (held.length >= wanted) yield* release();
  }
  yield* release();
}
