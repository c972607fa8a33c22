import { readdir, rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import { doubtIn, isInDoubt, removeDoubt } from "./doubt-marks.js";
import { ignoreMissing, ignoring, removeFiles, syncFolders } from "./file-system.js";
import {
  fingerprint,
  foldersOf,
  isReleased,
  judgeCopies,
  type RecordedReplacement,
  readRecord,
  removeRecords,
  revokeRecords,
} from "./intent-record.js";
import { isOwnerDead } from "./owner-id.js";
import { resolveTarget } from "./resolve-target.js";
import { ownerOf, treeMarkPath } from "./temporary-names.js";

const notPermitted = ignoring("EACCES", "EPERM", "EROFS");

/** Finishes commits that a kill interrupted and removes dead runs' leftovers, in the folders of these absolute paths. */
export async function recoverInterruptedCommits(paths: readonly string[]): Promise<void> {
  // A bad path is for whoever reads or writes it to report.
  const targets = await Promise.all(paths.map((path) => resolveTarget(path).catch(() => path)));
  for (const folder of new Set(targets.map(dirname))) await recoverFolder(folder);
}

/**
 * The same for one folder, given by its real path.
 * @param onDoubt What to do about a commit whose databases may not have committed.
 */
export async function recoverFolder(folder: string, onDoubt: "refuse" | "leave" = "refuse"): Promise<void> {
  const names = await readdir(folder).catch(() => []);
  for (const id of new Set(names.flatMap((name) => ownerOf(name) ?? []))) {
    const leftovers = leftoversOf(id, folder, names);
    const isTree = leftovers.includes(treeMarkPath(folder, id)) && (await isOwnerDead(id));
    await (isTree ? recoverTree(folder, id) : recover(folder, id, leftovers).catch(notPermitted)).catch((error) => {
      if (error.code !== "commit_in_doubt" || onDoubt === "refuse") throw error;
    });
  }
}

/** Deepest first, so that the mark at the top outlasts what it points to. */
async function recoverTree(folder: string, id: string): Promise<void> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  for (const entry of entries) if (entry.isDirectory()) await recoverTree(join(folder, entry.name), id);
  const names = entries.map(({ name }) => name);
  const leftovers = leftoversOf(id, folder, names);
  if (leftovers.length > 0) await recover(folder, id, leftovers).catch(notPermitted);
}

function leftoversOf(id: string, folder: string, names: readonly string[]): string[] {
  return names.filter((name) => ownerOf(name) === id).map((name) => join(folder, name));
}

async function recover(folder: string, id: string, leftovers: readonly string[]): Promise<void> {
  if (!(await isOwnerDead(id)) && !(await isReleased(folder, id))) return;
  // Looked up afresh: the owner may have written its record after the folder was listed.
  const files = await readRecord(folder, id);
  if (files === "untrusted") return;
  if (files !== "absent") {
    const faults = await judgeCopies(id, files);
    if (faults.has("untrusted")) return;
    if (faults.has("absent")) await revokeRecords(id, files, true);
    else if (await isInDoubt(id, files)) throw await doubtIn(folder, id, files);
    else await finishCommit(id, files);
    await removeFiles(files.map((file) => file.staged));
    await removeDoubt(id, files);
  }
  await removeFiles(leftovers);
}

async function finishCommit(id: string, files: readonly RecordedReplacement[]): Promise<void> {
  for (const { staged, target, replaces } of files) {
    // A target that differs was either renamed already or changed later, and the later change wins.
    if ((await fingerprint(target)) === replaces) await rename(staged, target).catch(ignoreMissing);
  }
  await syncFolders(foldersOf(files));
  await removeRecords(id, files);
}
