// Gives a whole file or folder its name. A claim holds the identity of what is to have the name, so a later try
// cannot take for its own what someone else has put there since.
import type { Stats } from "node:fs";
import { access, constants, link, lstat, rename } from "node:fs/promises";
import { dirname } from "node:path";
import { RunError } from "../../../../dsl/errors.js";
import { hasCode, syncFolders } from "../../../commit/file-system.js";
import { resolveTarget } from "../../../commit/resolve-target.js";
import type { OperationContext } from "../operation.js";
import { entryAt, wrongKind } from "./paths.js";
import { createFolders, inWorkspace, sweep, type Workspace } from "./workspace.js";

/** How a file system says that it has no hard links, or allows none to this file. */
export const NO_LINK = ["EPERM", "ENOTSUP", "ENOSYS", "EMLINK", "EISDIR"];

/** With the time of birth, as inodes are used again and a copy has its source's size and time. */
async function claimOn(target: string, made: string): Promise<string> {
  const { ino, size, mtimeNs, birthtimeNs } = await lstat(made, { bigint: true });
  return `made ${target} ${ino}:${size}:${mtimeNs}:${birthtimeNs}`;
}

export class Target {
  readonly path: string;
  readonly existing: Stats | undefined;
  /** Whether an earlier try of this task made what is there. */
  readonly isOwn: boolean;
  readonly #context: OperationContext;

  private constructor(context: OperationContext, path: string, existing: Stats | undefined, isOwn: boolean) {
    this.#context = context;
    this.path = path;
    this.existing = existing;
    this.isOwn = isOwn;
  }

  /** @param followsLink Whether a symbolic link that is there stands for its file, as it does for a destination. */
  static async at(context: OperationContext, path: string, followsLink: boolean): Promise<Target> {
    const existing = await entryAt(path);
    const isOwn = existing !== undefined && context.hasClaimed(await claimOn(path, path));
    if (existing?.isSymbolicLink() && followsLink && !isOwn)
      return Target.at(context, await resolveTarget(path), false);
    if (existing !== undefined) await sweep(path);
    return new Target(context, path, existing, isOwn);
  }

  /** Fails unless a file, or a folder, may take its place. */
  async check(isFolder: boolean, overwrite: boolean): Promise<void> {
    const { path, existing } = this;
    if (overwrite && !isFolder) await this.#context.willWrite(path, existing !== undefined && !this.isOwn);
    if (existing === undefined || this.isOwn) return;
    const fits = isFolder ? existing.isDirectory() : existing.isFile() || existing.isSymbolicLink();
    if (!fits) throw wrongKind(path, existing, `A ${isFolder ? "folder" : "file"} cannot take its place.`);
    if (!overwrite) throw this.#taken();
    // A rename would ignore its write protection.
    if (existing.isFile()) await access(path, constants.W_OK);
  }

  /** Has `make` fill a hidden path, which then takes the name. */
  async make(replaces: boolean, make: (staged: string) => Promise<void>): Promise<void> {
    await createFolders(dirname(this.path), this.#context.fsync);
    await inWorkspace(this.path, async (workspace) => {
      const { staged } = workspace;
      await make(staged);
      await this.#claim(staged);
      if (replaces) return rename(staged, this.path);
      if (!(await entryAt(staged))?.isFile()) return this.#renameIfFree(staged, workspace);
      await this.#link(staged).catch((error) => {
        if (!hasCode(error, ...NO_LINK)) throw error;
        return this.#renameIfFree(staged, workspace);
      });
    });
    await this.#sync();
  }

  /** Gives the name to what is on the same file system. A file may be left with its old name too. */
  async take(from: string, isFile: boolean, replaces: boolean): Promise<void> {
    await createFolders(dirname(this.path), this.#context.fsync);
    await this.#claim(from);
    if (replaces) await rename(from, this.path);
    else if (isFile) await this.#link(from);
    else await inWorkspace(this.path, (workspace) => this.#renameIfFree(from, workspace));
    await this.#sync();
  }

  async #claim(path: string): Promise<void> {
    await this.#context.claim(await claimOn(this.path, path));
    this.#context.signal.throwIfAborted();
  }

  /** Unlike a rename, a link fails if the name is taken, whoever is racing for it. */
  #link(from: string): Promise<void> {
    return link(from, this.path).catch((error) => Promise.reject(hasCode(error, "EEXIST") ? this.#taken() : error));
  }

  async #renameIfFree(from: string, workspace: Workspace): Promise<void> {
    try {
      await workspace.lock();
      if (await entryAt(this.path)) throw this.#taken();
      await rename(from, this.path);
    } catch (error) {
      throw hasCode(error, "ERR_TARGET_CHANGED", "ENOTEMPTY", "EEXIST") ? this.#taken() : error;
    }
  }

  async #sync(): Promise<void> {
    if (this.#context.fsync) await syncFolders([dirname(this.path)]);
  }

  #taken(): RunError {
    const hint = "Give another path, or { overwrite: true }.";
    return new RunError({ code: "target_exists", reason: "The target already exists.", file: this.path, hint });
  }
}
