import { resolve } from "node:path";
import type { FileCommit } from "../../commit/file-commit.js";
import { stageOutput } from "../output-file.js";
import type { CachePlace } from "./cache-place.js";

/** Where a cache's new bytes wait until the flow commits. */
interface CacheOutput {
  /** Pieces land in call order, and are not changed afterwards. */
  write(pieces: readonly Uint8Array[]): void | Promise<void>;
  prepare?(): Promise<void>;
  readonly commit?: () => void;
}

export async function openCacheOutput(place: CachePlace, files: FileCommit): Promise<CacheOutput> {
  if ("memory" in place) {
    const written: Uint8Array[] = [];
    return {
      write(pieces) {
        written.push(...pieces);
      },
      commit() {
        place.memory.pieces = written;
      },
    };
  }
  const file = await stageOutput(files, { name: place.name, path: resolve(place.folder, place.name) });
  return {
    async write(pieces) {
      await Promise.all(pieces.map((piece) => file.write(piece)));
    },
    prepare: () => file.prepare(),
  };
}
