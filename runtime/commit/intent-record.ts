import { link, lstat, open, readFile, utimes } from "node:fs/promises";
import { basename, dirname, isAbsolute } from "node:path";
import { codedError, ignoreMissing, isOwnedByThisUser, removeFiles, syncFolders } from "./file-system.js";
import { ownerOf, recordPath } from "./temporary-names.js";

// Every folder of a commit gets the same record, so any one of them leads to the rest. The commit is decided while
// all of them hold it whole: writing the last copy decides it, and removing any copy calls it off.

export interface Replacement {
  readonly staged: string;
  readonly target: string;
}

export interface RecordedReplacement extends Replacement {
  /** The target's `fingerprint` when the record was written. */
  readonly replaces: string | null;
}

/** `absent` includes a record that a kill cut short. */
export type RecordContents = readonly RecordedReplacement[] | "absent" | "untrusted";

const VERSION = 1;

/** Further copies are hard links where possible: a file in each of n folders would otherwise cost n² bytes. */
const SEPARATE_COPIES = 8;

export function foldersOf(files: readonly Replacement[]): string[] {
  return [...new Set(files.map((file) => dirname(file.target)))];
}

/** Changes when the file is written or replaced. Null if there is no file. */
export async function fingerprint(path: string): Promise<string | null> {
  const stats = await lstat(path, { bigint: true }).catch(ignoreMissing);
  return stats ? `${stats.ino}:${stats.size}:${stats.mtimeNs}` : null;
}

export async function writeRecords(id: string, replacements: readonly Replacement[], fsync: boolean): Promise<void> {
  const files = await Promise.all(
    replacements.map(async (file) => ({ ...file, replaces: await fingerprint(file.target) })),
  );
  const text = `${JSON.stringify({ version: VERSION, files })}\n`;
  let original = "";
  for (const [index, folder] of foldersOf(files).entries()) {
    const path = recordPath(folder, id);
    if (index >= SEPARATE_COPIES && (await tryLink(original, path))) continue;
    await writeRecord(path, text, fsync);
    original = path;
  }
}

function tryLink(original: string, path: string): Promise<boolean> {
  return link(original, path).then(
    () => true,
    () => false,
  );
}

async function writeRecord(path: string, text: string, fsync: boolean): Promise<void> {
  const handle = await open(path, "wx", 0o600);
  try {
    await handle.writeFile(text);
    if (fsync) await handle.sync();
  } finally {
    await handle.close();
  }
}

export function removeRecords(id: string, files: readonly Replacement[]): Promise<void> {
  return removeFiles(foldersOf(files).map((folder) => recordPath(folder, id)));
}

/** Must come before removing staged files: a record that outlived only some of them would commit the rest. */
export async function revokeRecords(id: string, files: readonly Replacement[], fsync: boolean): Promise<void> {
  await removeRecords(id, files);
  if (fsync) await syncFolders(foldersOf(files));
}

/**
 * Lets recovery finish the commit although its process lives on. The mark is a modification time of zero, which
 * can still be set when the disk is full or the folder has become read-only.
 */
export async function releaseRecords(id: string, files: readonly Replacement[]): Promise<void> {
  await Promise.allSettled(foldersOf(files).map((folder) => utimes(recordPath(folder, id), 0, 0)));
}

export async function isReleased(folder: string, id: string): Promise<boolean> {
  return (await lstat(recordPath(folder, id)).catch(ignoreMissing))?.mtimeMs === 0;
}

/** How each folder's copy of a record stands. A folder that has since been moved or deleted has no say. */
export async function judgeCopies(id: string, files: readonly Replacement[]): Promise<Set<"absent" | "untrusted">> {
  const faults = new Set<"absent" | "untrusted">();
  const wholeCopies = new Set<string>();
  for (const folder of foldersOf(files)) {
    const stats = await lstat(recordPath(folder, id), { bigint: true }).catch(ignoreMissing);
    // Links to one file are read once.
    const inode = stats && stats.nlink > 1 ? `${stats.dev}:${stats.ino}` : folder;
    if (wholeCopies.has(inode) || !(await lstat(folder).catch(ignoreMissing))) continue;
    const copy = await readRecord(folder, id);
    if (typeof copy === "string") faults.add(copy);
    else wholeCopies.add(inode);
  }
  return faults;
}

export async function readRecord(folder: string, id: string): Promise<RecordContents> {
  const path = recordPath(folder, id);
  const stats = await lstat(path).catch(ignoreMissing);
  if (!stats) return "absent";
  if (!stats.isFile() || !isOwnedByThisUser(stats)) return "untrusted";
  const record = await readFile(path, "utf8").then(parseRecord, ignoreMissing);
  if (!record) return "absent";
  if (record.version !== VERSION) {
    throw codedError(
      "ERR_COMMIT_RECORD_VERSION",
      `${path} records an interrupted commit in format version ${record.version}, but this rowfuse reads version ${VERSION}. ` +
        "Finish it with the rowfuse that wrote it, or delete the record to keep the files as they are.",
    );
  }
  const { files } = record;
  const isValid = Array.isArray(files) && files.every((file) => isStagedSibling(file, id));
  return isValid && foldersOf(files).includes(folder) ? files : "untrusted";
}

function parseRecord(text: string): { version?: unknown; files?: unknown } | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function isStagedSibling(file: Partial<RecordedReplacement> | null, id: string): file is RecordedReplacement {
  const { staged, target } = file ?? {};
  if (typeof staged !== "string" || typeof target !== "string" || !isAbsolute(target)) return false;
  return dirname(staged) === dirname(target) && staged.endsWith(".tmp") && ownerOf(basename(staged)) === id;
}
