import { homedir } from "node:os";
import { join } from "node:path";

/** Where the command keeps what it has compiled. */
export const cacheFolder = (): string => join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "rowfuse");
