import { createReadStream } from "node:fs";
import { pipeline, Readable } from "node:stream";
import { crc32, createInflateRaw } from "node:zlib";
import yauzl, { type Entry, type ZipFile } from "yauzl";
import { MOST_SHEET_BYTES } from "./limits.js";
import { damaged, megabytes, tooLarge } from "./workbook-errors.js";

const PIECE_BYTES = 96 * 1024;
const MOST_PARTS = 65_535;

/** The zip file that an .xlsx is. Its parts' names ignore case. */
export class Archive {
  readonly file: string;
  readonly #zip: ZipFile;
  readonly #from: string | Buffer;
  readonly #entries = new Map<string, Entry>();

  private constructor(file: string, zip: ZipFile, from: string | Buffer) {
    this.#from = from;
    this.file = file;
    this.#zip = zip;
  }

  /** @param from A path, or the file's bytes. */
  static async open(file: string, from: string | Buffer): Promise<Archive> {
    let zip: ZipFile | undefined;
    try {
      const options = { autoClose: false };
      zip = await (typeof from === "string" ? yauzl.openPromise(from, options) : yauzl.fromBufferPromise(from));
      if (zip.entryCount > MOST_PARTS) throw tooLarge(file, "The number of parts", String(MOST_PARTS));
      const archive = new Archive(file, zip, from);
      for await (const entry of zip.eachEntry()) {
        if (archive.has(entry.fileName)) throw new Error(`it has ${entry.fileName} twice`);
        if (!entry.fileName.endsWith("/")) archive.#entries.set(entry.fileName.toLowerCase(), entry);
      }
      return archive;
    } catch (error) {
      zip?.close();
      throw damaged(file, error);
    }
  }

  get parts(): string[] {
    return Array.from(this.#entries.values(), ({ fileName }) => fileName);
  }

  has(part: string): boolean {
    return this.#entries.has(part.toLowerCase());
  }

  /** A part's bytes, held to the size and the checksum that the archive states. */
  async *bytes(part: string, most = MOST_SHEET_BYTES): AsyncGenerator<Buffer> {
    try {
      const entry = this.#entries.get(part.toLowerCase());
      if (entry === undefined) throw new Error(`it has no ${part}`);
      if (entry.uncompressedSize > most) throw tooLarge(this.file, `Unzipped, ${part}`, megabytes(most));
      if (!entry.canDecodeFileData()) throw new Error(`${part} is encrypted, or packed in an unknown way`);
      const stored = await this.#stored(entry);
      const isPacked = entry.compressionMethod !== 0;
      const pieces = isPacked ? pipeline(stored, createInflateRaw({ chunkSize: PIECE_BYTES }), () => {}) : stored;
      let [size, checksum] = [0, 0];
      for await (const piece of pieces) {
        size += piece.length;
        if (size > entry.uncompressedSize) throw new Error(`${part} is larger than it says`);
        checksum = crc32(piece, checksum);
        yield piece;
      }
      if (checksum !== entry.crc32) throw new Error(`${part} does not match its checksum`);
    } catch (error) {
      throw damaged(this.file, error);
    }
  }

  /** The library's own streams inflate in small pieces, and can throw outside any call if they are left early. */
  async #stored(entry: Entry): Promise<Readable> {
    const { fileDataStart: start } = await this.#zip.readLocalFileHeaderPromise(entry, { minimal: true });
    const end = start + entry.compressedSize;
    if (typeof this.#from !== "string") return Readable.from([this.#from.subarray(start, end)]);
    return end > start ? createReadStream(this.#from, { start, end: end - 1 }) : Readable.from([]);
  }

  close(): void {
    this.#zip.close();
  }
}
