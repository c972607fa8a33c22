import { stat } from "node:fs/promises";
import { promisify } from "node:util";
import { RunError } from "../../dsl/errors.js";
import type { FileCommit } from "../commit/file-commit.js";
import { descriptorNamedBy, resolveTarget } from "../commit/resolve-target.js";
import type { StagedFile } from "../commit/staged-file.js";
import { type InputFile, isGzip } from "./input-files.js";
import { openBytes } from "./open-bytes.js";

export interface OutputPlace {
  /** As the user wrote it. */
  readonly name: string;
  readonly path: string;
}

/** Old contents that come first, what they must end with before more can follow, and what to add if they do not. */
export interface Kept {
  readonly file: InputFile;
  readonly accepted: readonly Uint8Array[];
  readonly added: Uint8Array;
}

const LONGEST_ENDING = 64;

/** Stages a file that is written as it is given. What goes wrong is said of the name that the user wrote. */
export async function stageOutput(files: FileCommit, { name, path }: OutputPlace): Promise<StagedFile> {
  const fail = writeFailure(name);
  return failingWith(fail, await files.stage(path).catch(fail));
}

/** Stages a text file. A name that ends with .gz is packed. */
export async function openOutput(files: FileCommit, place: OutputPlace, kept?: Kept): Promise<StagedFile> {
  const fail = writeFailure(place.name);
  const staged = await files.stage(place.path).catch(fail);
  const file = isGzip(place.name) ? await packing(staged) : staged;
  if (kept !== undefined) await copy(kept, file).catch(fail);
  return failingWith(fail, file);
}

function failingWith(fail: (cause: Error) => never, file: StagedFile): StagedFile {
  return { write: (bytes) => file.write(bytes).catch(fail), prepare: () => file.prepare().catch(fail) };
}

/** The file that is there now, unless it is empty, or is a device or a pipe. It must then stay as it is. */
export async function oldContents(files: FileCommit, { name, path }: OutputPlace): Promise<InputFile | undefined> {
  await files.requireUnchanged(path).catch(writeFailure(name));
  const stats = await stat(path).catch((error) => (error.code === "ENOENT" ? undefined : writeFailure(name)(error)));
  if (!stats?.isFile() || stats.size === 0) return undefined;
  return descriptorNamedBy(await resolveTarget(path)) === undefined ? { name, path, size: stats.size } : undefined;
}

async function copy({ file: old, accepted, added }: Kept, file: StagedFile): Promise<void> {
  let tail: Buffer = Buffer.alloc(0);
  for await (const bytes of openBytes(old)) {
    await file.write(bytes);
    tail = Buffer.concat([tail, bytes.subarray(-LONGEST_ENDING)]).subarray(-LONGEST_ENDING);
  }
  const isEnded = tail.length === 0 || accepted.some((end) => tail.subarray(-end.length).equals(end));
  if (!isEnded) await file.write(added);
}

async function packing(file: StagedFile): Promise<StagedFile> {
  const [{ createGzip }, { pipeline }] = await Promise.all([import("node:zlib"), import("node:stream/promises")]);
  const gzip = createGzip({ chunkSize: 256 * 1024 });
  const written = pipeline(gzip, async (packed: AsyncIterable<Buffer>) => {
    for await (const bytes of packed) await file.write(bytes);
  });
  // A write that is cut short by a failure is never called back, so each also waits for that failure.
  const waiting = new Set<(error: unknown) => void>();
  written.catch((error) => {
    for (const reject of waiting) reject(error);
  });
  const pack = promisify<Uint8Array, void>(gzip.write.bind(gzip));
  return {
    write: (bytes) =>
      new Promise((resolve, reject) => {
        waiting.add(reject);
        pack(bytes)
          .then(resolve, () => written.catch(reject))
          .finally(() => waiting.delete(reject));
      }),
    async prepare() {
      gzip.end();
      await written;
      await file.prepare();
    },
  };
}

/** Makes the handler that words the system's refusal to write a file. */
export function writeFailure(file: string): (cause: NodeJS.ErrnoException) => never {
  return (cause) => {
    if (cause instanceof RunError) throw cause;
    const hint = cause.code === "ENOSPC" ? "Free some space on that disk, or write somewhere else." : undefined;
    const reason = `The file cannot be written: ${cause.message}`;
    throw new RunError({ code: "write_failed", reason, file, hint }, { cause });
  };
}
