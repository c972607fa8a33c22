// The files that SSIS's Foreach File enumerator gives.
import { readdir, stat } from "node:fs/promises";
import { join, parse } from "node:path";
import type { FileItem } from "../../dsl/workflow/loop-items.js";
import { ignoring } from "../commit/file-system.js";
import { isReservedName } from "../commit/temporary-names.js";
import { unreadable } from "../connectors/read-errors.js";
import { foldCase } from "./letter-case.js";
import { hasDriveOrServer } from "./path-map.js";

interface FileSearch {
  readonly subfolders: boolean;
  takes(name: string, localFolder: string): boolean;
}

/**
 * A folder's files come before those of its subfolders. Undefined if there is no such folder.
 * @param given The folder as it was given, from which the items' paths are spelled.
 */
export function enumerateFiles(given: string, local: string, search: FileSearch): Promise<FileItem[] | undefined> {
  const separator = given.includes("\\") || hasDriveOrServer(given) ? "\\" : "/";
  const start = given.replaceAll("/", separator).replace(/[\\/]+$/, "");

  async function filesIn(spelled: string, path: string): Promise<FileItem[] | undefined> {
    const folder = /^([a-z]:)?$/i.test(spelled) ? spelled + separator : spelled;
    const entries = await readdir(path, { withFileTypes: true })
      .catch(ignoring("ENOENT", "ENOTDIR"))
      .catch((error) => Promise.reject(unreadable(folder, error)));
    if (entries === undefined) return undefined;
    const sorted = entries
      .filter(({ name }) => !isReservedName(name))
      .map((entry) => ({ entry, key: `${foldCase(entry.name)}\0${entry.name}` }))
      .sort((one, other) => (one.key < other.key ? -1 : 1));
    const own: FileItem[] = [];
    const below: FileItem[][] = [];
    for (const { entry } of sorted) {
      const { name } = entry;
      if (entry.isDirectory() && search.subfolders)
        below.push((await filesIn(spelled + separator + name, join(path, name))) ?? []);
      if (!search.takes(name, path)) continue;
      const found = entry.isSymbolicLink() ? await stat(join(path, name)).catch(() => undefined) : entry;
      const { name: stem, ext: extension } = parse(name);
      if (found?.isFile()) own.push({ path: spelled + separator + name, folder, name, stem, extension });
    }
    return [own, ...below].flat();
  }
  return filesIn(start, local);
}
