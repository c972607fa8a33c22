import { mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";

/** Where the command keeps what it has compiled. Throws if the user has no home. */
export function cacheFolder(): string {
  // An empty HOME would have the command run code that it found in the working directory.
  const folder = process.env.XDG_CACHE_HOME || join(homedir(), ".cache");
  if (!isAbsolute(folder)) throw new Error(`${folder} is not an absolute path.`);
  return join(folder, "rowfuse");
}

/** Gives the folder, which only its user can read, or false if it cannot be made. */
export function makeCacheFolder(): string | false {
  try {
    mkdirSync(cacheFolder(), { recursive: true, mode: 0o700 });
    return cacheFolder();
  } catch {
    return false;
  }
}
