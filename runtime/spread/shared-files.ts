// Files in the shared folder, which one machine writes and any may then read.
import { type FileHandle, open, unlink } from "node:fs/promises";
import { RunError } from "../../dsl/errors.js";
import { transfer } from "../spill/spill-file.js";

/** For its user and its group, as the machines of a run may have other users. */
export const SHARED_FILE_MODE = 0o660;

export function stagingFailed(cause: Error): RunError {
  const reason = `A file in the shared folder cannot be used: ${cause.message}`;
  const hint = "Check that it has room, and that every machine can read and write it at the same path.";
  return new RunError({ code: "staging_failed", reason, hint }, { cause });
}

export function failStaging(cause: Error): never {
  throw stagingFailed(cause);
}

/** It makes no folder, so an attempt that outlives its run leaves nothing behind. */
export class Appender {
  /** Counts the bytes that are still on their way. */
  size = 0;
  readonly #handle: Promise<FileHandle>;
  readonly #writes = new Set<Promise<void>>();

  constructor(path: string) {
    this.#handle = open(path, "wx", SHARED_FILE_MODE);
    this.#handle.catch(() => {});
  }

  append(bytes: Uint8Array): Promise<void> {
    const offset = this.size;
    this.size += bytes.length;
    const write = async (done: number) =>
      (await (await this.#handle).write(bytes, done, bytes.length - done, offset + done)).bytesWritten;
    const written = transfer(bytes.length, write).catch(failStaging);
    this.#writes.add(written);
    written.then(
      () => this.#writes.delete(written),
      () => {},
    );
    return written;
  }

  async finish(): Promise<void> {
    await Promise.all(this.#writes);
    // A network file system says only now whether it had room.
    await this.#handle.then((handle) => handle.close()).catch(failStaging);
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.#writes);
    await this.finish().catch(() => this.#handle.then((handle) => handle.close()).catch(() => {}));
  }
}

/** It is open only while it is in use, as a job may read from thousands. */
export class SharedInput {
  readonly path: string;
  #handle: Promise<FileHandle> | undefined;
  #users = 0;
  #isSpent = false;

  constructor(path: string) {
    this.path = path;
  }

  size(): Promise<number> {
    return this.#use(async (handle) => (await handle.stat()).size);
  }

  readInto(bytes: Uint8Array, offset: number): Promise<void> {
    return this.#use((handle) =>
      transfer(
        bytes.length,
        async (done) => (await handle.read(bytes, done, bytes.length - done, offset + done)).bytesRead,
      ),
    );
  }

  /** Keeps the file open between reads, until `release`. */
  hold(): void {
    this.#users++;
  }

  /** @param isSpent No read will start after this, so the file can go once those under way are done. */
  release(isSpent = false): void {
    this.#isSpent ||= isSpent;
    if (--this.#users > 0) return;
    const closed = Promise.resolve(this.#handle).then((handle) => handle?.close());
    this.#handle = undefined;
    // What is left here goes with the run's folder.
    closed.then(() => (this.#isSpent ? unlink(this.path) : undefined)).catch(() => {});
  }

  #use<Result>(work: (handle: FileHandle) => Promise<Result>): Promise<Result> {
    this.hold();
    this.#handle ??= open(this.path);
    return this.#handle
      .then(work)
      .catch(failStaging)
      .finally(() => this.release());
  }
}
