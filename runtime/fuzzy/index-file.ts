// A saved index. docs/fuzzy.md gives the format.
import { type FileHandle, open } from "node:fs/promises";
import { crc32 } from "node:zlib";
import { RunError } from "../../dsl/errors.js";
import type { FileCommit } from "../commit/file-commit.js";
import { type OutputPlace, writeFailure } from "../connectors/output-file.js";
import type { FuzzyIndex } from "./fuzzy-index.js";
import type { HeldMemory } from "./held-memory.js";

const MAGIC = "rowfuse fuzzy index\n";
const VERSION = 1;
const LONGEST_HEAD = 1024;
const PIECE_BYTES = 4 * 2 ** 20;

/** In the order that they are stored. */
const ARRAYS = {
  text: Uint8Array,
  textStarts: Int32Array,
  asides: Int32Array,
  spellings: Int32Array,
  trigramWeights: Float32Array,
  features: Int32Array,
  listStarts: Int32Array,
  lists: Int32Array,
} as const;
const NAMES = Object.keys(ARRAYS) as (keyof typeof ARRAYS)[];

/** What an index must have been made of to be of use. */
export interface Origin {
  readonly fingerprint: string;
  readonly entryCount: number;
  readonly columnCount: number;
}

interface Header {
  readonly version: number;
  readonly fingerprint: string;
  readonly lengths: readonly number[];
  readonly checksum: number;
}

function* piecesOf(arrays: readonly ArrayBufferView[]): Generator<Uint8Array> {
  for (const { buffer, byteOffset, byteLength } of arrays) {
    for (let done = 0; done < byteLength; done += PIECE_BYTES)
      yield new Uint8Array(buffer, byteOffset + done, Math.min(PIECE_BYTES, byteLength - done));
  }
}

/** The file is replaced when the flow commits. */
export async function saveIndex(index: FuzzyIndex, { fingerprint }: Origin, place: OutputPlace, files: FileCommit) {
  const arrays = NAMES.map((name) => index[name]);
  const pieces = [...piecesOf(arrays)];
  const checksum = pieces.reduce((sofar, piece) => crc32(piece, sofar), 0);
  const header: Header = { version: VERSION, fingerprint, lengths: arrays.map(({ length }) => length), checksum };
  const fail = writeFailure(place.name);
  const file = await files.stage(place.path).catch(fail);
  for (const piece of [Buffer.from(`${MAGIC}${JSON.stringify(header)}\n`), ...pieces])
    await file.write(piece).catch(fail);
}

type Unusable = "missing" | "stale" | "damaged";

export async function loadIndex(
  origin: Origin,
  place: OutputPlace,
  memory: HeldMemory,
): Promise<FuzzyIndex | Unusable> {
  let file: FileHandle | undefined;
  try {
    file = await open(place.path);
    return await readIndex(file, origin, place.name, memory);
  } catch (cause) {
    if (cause instanceof RunError) throw cause;
    const { code, message } = cause as NodeJS.ErrnoException;
    if (code === "ENOENT") return "missing";
    throw new RunError(
      { code: "read_failed", reason: `The index cannot be read: ${message}`, file: place.name },
      { cause },
    );
  } finally {
    await file?.close();
  }
}

async function readIndex(file: FileHandle, origin: Origin, name: string, memory: HeldMemory) {
  const { buffer, bytesRead } = await file.read(Buffer.alloc(LONGEST_HEAD), 0, LONGEST_HEAD, 0);
  if (bytesRead === 0) return "missing";
  if (buffer.toString("latin1", 0, MAGIC.length) !== MAGIC) {
    const hint = "Give the index a path of its own.";
    throw new RunError({
      code: "not_an_index",
      reason: "The file is not a fuzzy index, so it is left alone.",
      file: name,
      hint,
    });
  }
  let position = buffer.indexOf("\n", MAGIC.length) + 1;
  const header = headerOf(buffer.toString("utf8", MAGIC.length, position));
  if (header && header.version > VERSION) {
    const reason = `The index has format ${header.version}, and this release reads up to ${VERSION}.`;
    throw new RunError({ code: "newer_index", reason, file: name, hint: "Upgrade rowfuse, or delete the file." });
  }
  if (header?.version !== VERSION || header.lengths?.length !== NAMES.length) return "damaged";
  if (header.fingerprint !== origin.fingerprint) return "stale";
  const sizes = NAMES.map((array, place) => header.lengths[place] * ARRAYS[array].BYTES_PER_ELEMENT);
  if (sizes.reduce((sum, size) => sum + size, position) !== (await file.stat()).size) return "damaged";
  const arrays = NAMES.map((array, place) => memory.array<ArrayBufferView>(ARRAYS[array], header.lengths[place]));
  let checksum = 0;
  for (const piece of piecesOf(arrays)) {
    position += (await file.read(piece, 0, piece.length, position)).bytesRead;
    checksum = crc32(piece, checksum);
  }
  if (checksum === header.checksum) {
    const { entryCount, columnCount } = origin;
    return {
      entryCount,
      columnCount,
      ...Object.fromEntries(NAMES.map((array, place) => [array, arrays[place]])),
    } as FuzzyIndex;
  }
  for (const array of arrays) memory.free(array);
  return "damaged";
}

function headerOf(line: string): Header | undefined {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}
