import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";
import { crc32 } from "node:zlib";
import { cacheFolder, makeCacheFolder } from "./cache-folder.js";

const CHECKSUM_BYTES = 4;

/** Compiles the scripts in one folder, from the code that earlier processes kept where there is any. */
export class ScriptCache {
  readonly #folder: string;
  readonly #uncached: { name: string; source: Buffer; script: Script }[] = [];

  constructor(folder: string) {
    this.#folder = folder;
  }

  compile(name: string): Script {
    const filename = join(this.#folder, name);
    const source = readFileSync(filename);
    const script = new Script(source.toString(), { filename, cachedData: this.#read(name, source) });
    if (script.cachedDataRejected !== false) this.#uncached.push({ name, source, script });
    return script;
  }

  keep(): void {
    if (this.#uncached.length === 0 || !makeCacheFolder()) return;
    try {
      for (const { name, source, script } of this.#uncached) {
        const stored = Buffer.concat([Buffer.alloc(CHECKSUM_BYTES), script.createCachedData()]);
        stored.writeUInt32LE(checksumOf(source, stored));
        writeFileSync(this.#fileFor(name), stored, { mode: 0o600 });
      }
    } catch {
      // The next start only takes longer.
    }
  }

  #read(name: string, source: Buffer): Buffer | undefined {
    try {
      const stored = readFileSync(this.#fileFor(name));
      return stored.readUInt32LE() === checksumOf(source, stored) ? stored.subarray(CHECKSUM_BYTES) : undefined;
    } catch {
      return undefined;
    }
  }

  /** An upgrade writes over the files of the version before. */
  #fileFor(name: string): string {
    return join(cacheFolder(), `command-${process.version}-${crc32(join(this.#folder, name))}.v8`);
  }
}

/** V8 would take damaged code, or that of another source of the same length. */
const checksumOf = (source: Buffer, stored: Buffer) => crc32(stored.subarray(CHECKSUM_BYTES), crc32(source));
