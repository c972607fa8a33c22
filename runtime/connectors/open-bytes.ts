import { constants, open, stat } from "node:fs/promises";
import type { Readable } from "node:stream";
import { promisify } from "node:util";
import { RunError } from "../../dsl/errors.js";
import { ignoreMissing } from "../commit/file-system.js";
import { descriptorNamedBy, resolveTarget } from "../commit/resolve-target.js";
import { type InputFile, isGzip, isUrl, versionOf } from "./input-files.js";
import { changed, unreadable } from "./read-errors.js";

const READ_SIZE = 256 * 1024;

/** The bytes of a file, a pipe or a URL, as they come. A name that ends with .gz is unpacked. */
export async function* openBytes(
  file: InputFile,
  signal: AbortSignal = new AbortController().signal,
): AsyncGenerator<Buffer> {
  const { addAbortSignal } = await import("node:stream");
  try {
    const before = file.size ? await stat(file.path) : undefined;
    const bytes = addAbortSignal(signal, await streamOf(file, signal));
    yield* isGzip(file.name) ? unpacked(bytes) : bytes;
    const after = before && (await stat(file.path).catch(ignoreMissing));
    if (before && after && versionOf(before) !== versionOf(after)) throw changed(file);
  } catch (error) {
    throw error instanceof RunError ? error : unreadable(file.name, error as Error);
  }
}

/** The first of the pieces that `openBytes` gives. */
export async function firstPiece(file: InputFile): Promise<Buffer> {
  for await (const bytes of openBytes(file)) return bytes;
  return Buffer.alloc(0);
}

/** At most `count` bytes from the start of a file on disk, as they lie there. */
export async function firstBytes({ name, path }: InputFile, count: number): Promise<Buffer> {
  try {
    const handle = await open(path);
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(count)).finally(() => handle.close());
    return buffer.subarray(0, bytesRead);
  } catch (error) {
    throw unreadable(name, error as Error);
  }
}

/** zlib takes a zero byte after a member for the file's end, and would drop whatever else follows. */
async function* unpacked(packed: Readable): AsyncGenerator<Buffer> {
  const gunzip = process.getBuiltinModule("node:zlib").createGunzip({ chunkSize: READ_SIZE });
  const ended = process.getBuiltinModule("node:stream/promises").finished(packed, { writable: false });
  ended.catch((error) => gunzip.destroy(error));
  let [size, sizeLessPadding] = [0, 0];
  packed.on("data", (bytes: Buffer) => {
    const last = bytes.findLastIndex((byte) => byte !== 0);
    if (last >= 0) sizeLessPadding = size + last + 1;
    size += bytes.length;
  });
  try {
    yield* packed.pipe(gunzip);
    packed.unpipe().resume();
    await ended;
  } finally {
    packed.destroy();
  }
  if (sizeLessPadding > gunzip.bytesWritten) throw new Error("more data follows the zero bytes after its gzip data");
}

/** A read that waits on a pipe in Node's thread pool cannot be cancelled, and keeps the process alive. A socket's can. */
async function streamOf(file: InputFile, signal: AbortSignal): Promise<Readable> {
  const { path } = file;
  if (isUrl(path)) return (await import("./download.js")).download(file, signal);
  const fs = process.getBuiltinModule("node:fs");
  if (descriptorNamedBy(await resolveTarget(path)) === 0) return process.stdin;
  if (!(await stat(path)).isFIFO()) return fs.createReadStream(path, { highWaterMark: READ_SIZE });
  const fd = await promisify(fs.open)(path, constants.O_RDONLY | constants.O_NONBLOCK);
  return new (await import("node:net")).Socket({ fd, writable: false });
}
