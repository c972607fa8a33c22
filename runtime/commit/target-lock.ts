import { readdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { codedError } from "./file-system.js";
import { isOwnerDead } from "./owner-id.js";
import { lockPath, ownerOf } from "./temporary-names.js";

const PAUSE_MILLISECONDS = 20;
const MOST_PAUSES = 250;

/**
 * Fails unless no other run is about to replace the target. Each run leaves its lock and then looks for others, so of
 * any two at least one sees the other. The lesser id waits for the greater to give way. The caller removes the lock.
 */
export async function lockTarget(target: string, id: string, mostPauses = MOST_PAUSES): Promise<void> {
  await writeFile(lockPath(target, id), "", { flag: "wx" });
  for (let pauses = 0; ; pauses++) {
    const rival = await rivalFor(target, id);
    if (rival === undefined) return;
    if (rival < id || pauses === mostPauses) {
      const lock = lockPath(target, rival);
      const message = `Another run is writing ${target}. No file was replaced. If none is, remove ${lock}.`;
      throw Object.assign(codedError("ERR_TARGET_CHANGED", message), { lock });
    }
    await setTimeout(PAUSE_MILLISECONDS);
  }
}

/** The least id among those of the other runs that have a lock on it. */
async function rivalFor(target: string, id: string): Promise<string | undefined> {
  for (const name of (await readdir(dirname(target))).sort()) {
    const owner = ownerOf(name);
    const isRival = owner !== undefined && owner !== id && join(dirname(target), name) === lockPath(target, owner);
    if (isRival && !(await isOwnerDead(owner))) return owner;
  }
  return undefined;
}
