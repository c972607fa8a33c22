// A run's own part of the shared folder. When it goes, workers stop what they are doing for that run.
import { mkdir, readdir, rename, rm, rmdir } from "node:fs/promises";
import { basename, join } from "node:path";
import { isOwnerDead, newOwnerId, OWNER_ID_PATTERN } from "../../runtime/commit/owner-id.js";
import { stagingFailed } from "../../runtime/spread/shared-files.js";

export const DEFAULT_SHARED = ".rowfuse";
const FOLDER_MODE = 0o770;
const RUN_FOLDER = new RegExp(`^run-(${OWNER_ID_PATTERN})(\\.gone)?$`);

export class RunFolder {
  readonly id: string;
  readonly #shared: string;
  readonly #path: string;
  #count = 0;

  private constructor(shared: string, id: string) {
    this.id = id;
    this.#shared = shared;
    this.#path = join(shared, `run-${id}`);
  }

  static async in(shared: string): Promise<RunFolder> {
    return new RunFolder(shared, await newOwnerId());
  }

  /** Gives a task a folder for as long as it works. */
  async use<Result>(work: (folder: string) => Promise<Result>): Promise<Result> {
    const folder = join(this.#path, String(++this.#count));
    try {
      await mkdir(this.#shared, { recursive: true });
      await mkdir(folder, { recursive: true, mode: FOLDER_MODE });
    } catch (cause) {
      throw stagingFailed(cause as Error);
    }
    return work(folder).finally(() => remove(folder));
  }

  /** Removes the folders of this machine's runs that were killed, and gives their ids. */
  async clearAbandoned(): Promise<string[]> {
    const ids: string[] = [];
    for (const name of await readdir(this.#shared).catch(() => [])) {
      const id = RUN_FOLDER.exec(name)?.[1];
      if (id === undefined || !(await isOwnerDead(id))) continue;
      await remove(join(this.#shared, name));
      ids.push(id);
    }
    return ids;
  }

  async remove(): Promise<void> {
    await remove(this.#path);
    // Any other folder is the user's, and may have been made for the workers' users.
    if (basename(this.#shared) === DEFAULT_SHARED) await rmdir(this.#shared).catch(() => {});
  }
}

/** It is renamed first, so that no job can add a file to it meanwhile. */
async function remove(folder: string): Promise<void> {
  const gone = folder.endsWith(".gone") ? folder : `${folder}.gone`;
  await rename(folder, gone).catch(() => {});
  await rm(gone, { recursive: true, force: true, maxRetries: 3 }).catch(() => {});
}
