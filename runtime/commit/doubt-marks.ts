// Every folder of a commit has a mark from before its record is written until its databases have committed. While all
// of them have it, only those databases know whether the files should follow.
import { lstat, readFile, writeFile } from "node:fs/promises";
import { RunError } from "../../dsl/errors.js";
import { listed } from "../../dsl/wording.js";
import { ignoreMissing, removeFiles, syncFolders } from "./file-system.js";
import { foldersOf, type Replacement } from "./intent-record.js";
import { doubtPath, recordPath } from "./temporary-names.js";

/** @param awaited What is to commit, in words. */
export async function markDoubt(id: string, files: readonly Replacement[], awaited: string, fsync: boolean) {
  const folders = foldersOf(files);
  for (const folder of folders) await writeFile(doubtPath(folder, id), `${awaited}\n`, { flag: "wx", mode: 0o600 });
  // A record that reached the disk before its mark would pass for committed.
  if (fsync) await syncFolders(folders);
}

export function removeDoubt(id: string, files: readonly Replacement[]): Promise<void> {
  return removeFiles(foldersOf(files).map((folder) => doubtPath(folder, id)));
}

/** A folder that has since been moved or deleted has no say. */
export async function isInDoubt(id: string, files: readonly Replacement[]): Promise<boolean> {
  const exists = (path: string) => lstat(path).catch(ignoreMissing);
  for (const folder of foldersOf(files)) {
    if (!(await exists(doubtPath(folder, id))) && (await exists(folder))) return false;
  }
  return true;
}

export async function doubtIn(folder: string, id: string, files: readonly Replacement[]): Promise<RunError> {
  const [mark, record] = [doubtPath(folder, id), recordPath(folder, id)];
  const awaited = (await readFile(mark, "utf8").catch(() => "")).trim() || "a database";
  const targets = listed(files.map(({ target }) => target));
  return new RunError({
    code: "commit_in_doubt",
    reason: `An earlier run ended while it was committing ${awaited}. Only if that took place should it replace ${targets}.`,
    hint: `Look for that run's rows in the database. If they are there, delete ${mark}. If not, delete ${record}. Then run again.`,
  });
}

/** What to throw if recovery fails. */
export function recoveryFailure(cause: Error): RunError {
  if (cause instanceof RunError) return cause;
  const reason = `An earlier run's commit cannot be finished: ${cause.message}`;
  return new RunError({ code: "commit_failed", reason }, { cause });
}
