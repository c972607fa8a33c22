import { open } from "node:fs/promises";
import type { InputFile } from "../input-files.js";
import { unreadable } from "../read-errors.js";
import type { StoredFormat } from "./stored-format.js";

/** A file on disk, or the pieces of one that a flow left in memory. */
export type StoredFile = InputFile | { readonly pieces: readonly Uint8Array[]; readonly size: number };

/** Its bytes, read from first to last. */
export interface StoredBytes {
  readonly file: string | undefined;
  readonly size: number;
  /** Reads the next bytes, and says how many: 0 only at the end. */
  read(into: Uint8Array): number | Promise<number>;
  close(): void | Promise<void>;
}

export async function openStoredBytes({ noun }: StoredFormat, stored: StoredFile): Promise<StoredBytes> {
  if ("pieces" in stored) return bytesInMemory(stored.pieces, stored.size);
  const fail = (cause: Error): never => {
    throw unreadable(stored.name, cause);
  };
  // Its header is read once to check it and again with its rows, which a pipe does not allow.
  if (stored.size === undefined) fail(new Error(`a ${noun} must be a regular file, not a pipe or a device.`));
  const handle = await open(stored.path).catch(fail);
  const { size } = await handle.stat().catch((cause) => handle.close().then(() => fail(cause)));
  return {
    file: stored.name,
    size,
    read: (into) => handle.read(into, 0, into.length, null).then(({ bytesRead }) => bytesRead, fail),
    close: () => handle.close(),
  };
}

function bytesInMemory(pieces: readonly Uint8Array[], size: number): StoredBytes {
  let index = 0;
  let rest: Uint8Array = new Uint8Array();
  return {
    file: undefined,
    size,
    read(into) {
      while (rest.length === 0 && index < pieces.length) rest = pieces[index++];
      const part = rest.subarray(0, into.length);
      into.set(part);
      rest = rest.subarray(part.length);
      return part.length;
    },
    close() {},
  };
}
