// What is to take a name is made in a hidden folder beside it. Each name has its own, so what a killed run left is
// found without listing the folder that may hold thousands of files.
import { mkdir, readdir, rm, rmdir } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { ignoreMissing, ignoring, syncFolders } from "../../../commit/file-system.js";
import { isOwnerDead, newOwnerId } from "../../../commit/owner-id.js";
import { shortHash } from "../../../commit/short-hash.js";
import { lockTarget } from "../../../commit/target-lock.js";
import { lockPath, ownerOf, stagedPath } from "../../../commit/temporary-names.js";

export interface Workspace {
  /** A free path on the target's file system. */
  readonly staged: string;
  /** Keeps other tasks and runs from locking the target, until the work has ended. */
  lock(): Promise<void>;
}

const MOST_TRIES = 5;

const sharedFolderOf = (target: string) => join(dirname(target), `.rowfuse-${shortHash(basename(target))}.work`);

export const isWorkspace = (name: string): boolean => /^\.rowfuse-\d+\.work$/.test(name);

export async function inWorkspace<Result>(
  target: string,
  work: (workspace: Workspace) => Promise<Result>,
): Promise<Result> {
  const [shared, id] = [sharedFolderOf(target), await newOwnerId()];
  const [own, locked] = [stagedPath(shared, id, 0), join(shared, basename(target))];
  await sweep(target);
  await createOwn(own);
  try {
    return await work({ staged: join(own, "staged"), lock: () => lockTarget(locked, id) });
  } finally {
    for (const path of [lockPath(locked, id), own]) await rm(path, { recursive: true, force: true });
    await rmdir(shared).catch(() => {});
  }
}

/** A rival that has ended removes the shared folder if it finds it empty. */
async function createOwn(own: string): Promise<void> {
  for (let tries = 1; ; tries++) {
    await mkdir(dirname(own)).catch(ignoring("EEXIST"));
    try {
      return await mkdir(own, 0o700);
    } catch (error) {
      if (tries === MOST_TRIES) throw error;
      ignoreMissing(error);
    }
  }
}

/** Removes what dead runs were making for this target. */
export const sweep = (target: string): Promise<void> => sweepShared(sharedFolderOf(target));

/** The same for every target in a folder. */
export async function sweepWithin(folder: string): Promise<void> {
  for (const name of (await readdir(folder)).filter(isWorkspace)) await sweepShared(join(folder, name));
}

async function sweepShared(shared: string): Promise<void> {
  const names = await readdir(shared).catch(ignoreMissing);
  if (names === undefined) return;
  for (const name of names) {
    const owner = ownerOf(name);
    if (owner !== undefined && (await isOwnerDead(owner)))
      await rm(join(shared, name), { recursive: true, force: true }).catch(ignoring("EACCES", "EPERM"));
  }
  await rmdir(shared).catch(() => {});
}

export async function createFolders(path: string, fsync: boolean): Promise<void> {
  const topmost = await mkdir(path, { recursive: true });
  if (topmost === undefined || !fsync) return;
  const changed = [dirname(path)];
  while (changed[0].length > dirname(topmost).length) changed.unshift(dirname(changed[0]));
  await syncFolders(changed);
}
