// The outer layer of cache files and raw files: a preamble, then frames, each part followed by a checksum.
// Released versions must stay readable, so a change here needs a new version.
import type { Block } from "../../batch/block.js";
import type { Heap } from "../../memory/heap.js";
import type { StoredBytes } from "./stored-bytes.js";
import { cutShort, damaged, foreign, otherVersion, type StoredFormat } from "./stored-format.js";

const WORD = 4;
/** A frame's length, its number of rows, and a checksum. */
const HEAD = 3 * WORD;

/** Each checksum goes on from the one before, so that a frame that is lost, repeated or moved is noticed too. */
export function checksumOf(bytes: Uint8Array, previous: number): number {
  // Importing "node:zlib" would load it, and streams, on every start.
  return process.getBuiltinModule("node:zlib").crc32(bytes, previous);
}

function words(...values: number[]): Buffer {
  const bytes = Buffer.alloc(WORD * values.length);
  for (const [index, value] of values.entries()) bytes.writeUInt32LE(value, WORD * index);
  return bytes;
}

/** Makes a file's pieces, which must be stored in the order they were made. */
export class FrameWriter {
  /** Of all its bytes so far. */
  checksum = 0;

  preamble({ magic, version }: StoredFormat): Uint8Array {
    return Buffer.concat([this.counted(Buffer.concat([magic, words(version)])), this.seal()]);
  }

  frame(body: Uint8Array, rows: number): Uint8Array {
    return Buffer.concat([this.head(body.length, rows), this.counted(body), this.seal()]);
  }

  endMarker(): Uint8Array {
    return this.head(0, 0);
  }

  /** Starts a frame whose body is not to be copied. Its parts are then `counted`, and followed by a `seal`. */
  head(length: number, rows: number): Uint8Array {
    return Buffer.concat([this.counted(words(length, rows)), this.seal()]);
  }

  counted(part: Uint8Array): Uint8Array {
    this.checksum = checksumOf(part, this.checksum);
    return part;
  }

  seal(): Uint8Array {
    return words(this.checksum);
  }
}

/** Gives a file's frames, each only once its checksums have been found right. */
export class FrameReader {
  /** How many bytes have been checked. */
  offset = 0;
  readonly #format: StoredFormat;
  readonly #bytes: StoredBytes;
  readonly #heap: Heap;
  #checksum = 0;
  #allocation = 0;
  /** Read with the body before it, so that a frame costs one read. */
  #nextHead: Buffer | undefined;

  constructor(format: StoredFormat, bytes: StoredBytes, heap: Heap) {
    this.#format = format;
    this.#bytes = bytes;
    this.#heap = heap;
  }

  async readPreamble(): Promise<void> {
    const [format, { file, size }] = [this.#format, this.#bytes];
    const { magic } = format;
    const preamble = Buffer.alloc(magic.length + 2 * WORD);
    const start = await this.#fill(preamble.subarray(0, size));
    if (size === 0 || !magic.subarray(0, size).equals(start.subarray(0, magic.length)))
      throw foreign(format, file, start);
    if (start.length < preamble.length) throw cutShort(format, file, size);
    this.#verify(preamble);
    const version = preamble.readUInt32LE(magic.length);
    if (version !== format.version) throw otherVersion(format, file, version);
  }

  /** The next frame's body, which is valid until the next call, or undefined at the end marker. */
  async next(): Promise<Block | undefined> {
    const [format, { file, size }] = [this.#format, this.#bytes];
    this.free();
    const head = this.#nextHead ?? (await this.#fill(Buffer.alloc(HEAD)));
    this.#verify(head);
    const [length, count] = [head.readUInt32LE(0), head.readUInt32LE(WORD)];
    if (length === 0) {
      if (count === 0 && this.offset === size) return undefined;
      throw damaged(format, file, `more follows its end marker, at byte ${this.offset}`);
    }
    const sealedSize = length + WORD;
    if (this.offset + sealedSize > size) throw cutShort(format, file, size);
    const ahead = this.offset + sealedSize + HEAD <= size ? HEAD : 0;
    const start = this.#heap.allocate(sealedSize + ahead);
    this.#allocation = start;
    const bytes = await this.#fill(Buffer.from(this.#heap.u8.buffer, start, sealedSize + ahead));
    this.#verify(bytes.subarray(0, sealedSize));
    this.#nextHead = ahead > 0 ? Buffer.from(bytes.subarray(sealedSize)) : undefined;
    return { allocation: start, start, end: start + length, count };
  }

  /** Leaves it to the caller to free the last frame. */
  handOver(): void {
    this.#allocation = 0;
  }

  free(): void {
    if (this.#allocation !== 0) this.#heap.free(this.#allocation);
    this.#allocation = 0;
  }

  async #fill(into: Buffer): Promise<Buffer> {
    for (let done = 0; done < into.length; ) {
      const count = await this.#bytes.read(into.subarray(done));
      if (count === 0) throw cutShort(this.#format, this.#bytes.file, this.offset + done);
      done += count;
    }
    return into;
  }

  /** @param sealed The next bytes: a part and its checksum. */
  #verify(sealed: Buffer): void {
    const start = this.offset;
    this.offset += sealed.length;
    this.#checksum = checksumOf(sealed.subarray(0, -WORD), this.#checksum);
    if (this.#checksum === sealed.readUInt32LE(sealed.length - WORD)) return;
    throw damaged(this.#format, this.#bytes.file, `bytes ${start} to ${this.offset - 1} fail their checksum`);
  }
}
