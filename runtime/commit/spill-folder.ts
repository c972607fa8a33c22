import { lstat, mkdir, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { isOwnedByThisUser } from "./file-system.js";
import { isOwnerDead, newOwnerId, OWNER_ID_PATTERN } from "./owner-id.js";

const FOLDER_NAME = new RegExp(`^rowfuse-spill-(${OWNER_ID_PATTERN})$`);

/** A private folder for spill files. A run that never spills never makes one. */
export class SpillFolder {
  readonly #parent: string;
  #folder: Promise<string> | undefined;
  #fileCount = 0;

  constructor(parent: string) {
    this.#parent = parent;
  }

  /** An unused path. The first call creates the folder. */
  async newFilePath(): Promise<string> {
    this.#folder ??= createFolder(this.#parent);
    return join(await this.#folder, `${this.#fileCount++}.spill`);
  }

  /** Removes the folders of this user's dead runs. Never throws. */
  async clearAbandoned(): Promise<void> {
    const names = (await readdir(this.#parent).catch(() => [])).filter((name) => FOLDER_NAME.test(name));
    await Promise.allSettled(names.map((name) => removeIfAbandoned(this.#parent, name)));
  }

  async remove(): Promise<void> {
    const creation = this.#folder;
    this.#folder = undefined;
    const folder = await creation?.catch(() => undefined);
    if (folder) await rm(folder, { recursive: true, force: true });
  }
}

async function createFolder(parent: string): Promise<string> {
  await mkdir(parent, { recursive: true });
  const folder = join(parent, `rowfuse-spill-${await newOwnerId()}`);
  await mkdir(folder, 0o700);
  return folder;
}

async function removeIfAbandoned(parent: string, name: string): Promise<void> {
  const id = FOLDER_NAME.exec(name)?.[1] as string;
  const folder = join(parent, name);
  const stats = await lstat(folder);
  if (stats.isDirectory() && isOwnedByThisUser(stats) && (await isOwnerDead(id))) await rm(folder, { recursive: true });
}
