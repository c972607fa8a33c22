import { constants, lstat, open } from "node:fs/promises";
import { hasCode } from "../../commit/file-system.js";
import { versionOf } from "../../connectors/input-files.js";
import { refuse } from "../../values/problem.js";
import type { OperatorServices, RowTask } from "../operator.js";
import { ConfinedFolder } from "./confined-folder.js";
import { attributed, describeSystemError, isFaultOfPath, requireRegularFile } from "./file-problems.js";
import type { FileColumnOptions } from "./options.js";
import { localPathsOf } from "./row-paths.js";
import type { FileColumnSettings } from "./settings.js";
import { decodeFile } from "./text-files.js";

export function importTask(
  settings: FileColumnSettings,
  options: FileColumnOptions,
  services: OperatorServices,
): RowTask {
  const folder = new ConfinedFolder(options.folder, services.folder, "read");
  const localOf = localPathsOf(options, services);

  async function contentOf(path: string): Promise<string | Uint8Array> {
    const bytes = await folder
      .locate(localOf(path))
      .then((target) => readWhole(target, path, options.maxSize))
      .catch((error) => refuseUnreadable(error, path));
    return settings.holds === "text" ? decodeFile(bytes, path, options.encoding, options.expectBom) : bytes;
  }

  return {
    async row(row) {
      const path = row[settings.path] as string | null;
      if (path === null) return { [settings.column]: null };
      try {
        return { [settings.column]: await contentOf(path) };
      } catch (thrown) {
        throw attributed(thrown, settings.path, path, "read");
      }
    },
  };
}

async function readWhole(target: string, path: string, maxSize: number): Promise<Buffer> {
  // Looked at first, since merely opening a device or a pipe has effects.
  const stats = await lstat(target);
  requireRegularFile(stats, path);
  if (stats.size > maxSize) {
    refuse("file_too_large", path, `has ${stats.size} bytes, and maxSize is ${maxSize}`, "Raise maxSize.");
  }
  // The flags are for a file that has just been swapped for a link or a pipe.
  const handle = await open(target, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    // The spare byte shows whether the file has grown.
    const bytes = Buffer.allocUnsafe(stats.size + 1);
    let size = 0;
    for (let more = true; more; ) {
      const { bytesRead } = await handle.read(bytes, size, bytes.length - size, size);
      size += bytesRead;
      more = bytesRead > 0 && size < stats.size;
    }
    const isSame = size === stats.size && versionOf(await handle.stat()) === versionOf(stats);
    if (!isSame) refuse("unreadable_file", path, "changed while it was read");
    return bytes.subarray(0, size);
  } finally {
    await handle.close();
  }
}

function refuseUnreadable(error: Error, path: string): never {
  if (hasCode(error, "ENOENT", "ENOTDIR")) refuse("missing_file", path, "does not exist");
  if (!isFaultOfPath(error) && !hasCode(error, "EIO")) throw error;
  refuse("unreadable_file", path, `cannot be read: ${describeSystemError(error)}`);
}
