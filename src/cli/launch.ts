#!/usr/bin/env node
// Starts the command from V8's compiled form of it, as parsing it would be a third of a small run. Node 20 can do that
// only for a script, so the build makes the command into one: a function that is given what a module would have.
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Script } from "node:vm";
import { crc32 } from "node:zlib";
import { cacheFolder } from "./cache-folder.js";

// Importing it would load its streams too.
const { readFileSync, writeFileSync } = process.getBuiltinModule("node:fs");
const CHECKSUM_BYTES = 4;

const filename = fileURLToPath(new URL("command.cjs", import.meta.url));
const source = readFileSync(filename);
const cacheFile = () => join(cacheFolder(), `command-${process.version}-${crc32(filename)}.v8`);
/** V8 would take damaged code, or that of another source of the same length. */
const checksumOf = (code: Buffer) => crc32(code, crc32(source));

function readCode(): Buffer | undefined {
  try {
    const stored = readFileSync(cacheFile());
    const code = stored.subarray(CHECKSUM_BYTES);
    return stored.readUInt32LE() === checksumOf(code) ? code : undefined;
  } catch {
    return undefined;
  }
}

function keepCode(): void {
  const code = script.createCachedData();
  const stored = Buffer.concat([Buffer.alloc(CHECKSUM_BYTES), code]);
  stored.writeUInt32LE(checksumOf(code));
  try {
    writeFileSync(cacheFile(), stored, { mode: 0o600 });
  } catch {
    // The next start only takes longer.
  }
}

const script = new Script(source.toString(), { filename, cachedData: readCode() });
const { main }: typeof import("./main.js") = script.runInThisContext()(
  createRequire(import.meta.url),
  (name: string) => import(name),
  import.meta.url,
);
// By the end of a run, V8 has compiled the functions that runs call.
await main(process.argv.slice(2), () => script.cachedDataRejected === false || keepCode());
