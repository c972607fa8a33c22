import { writeFileSync } from "node:fs";
import { type FileHandle, mkdir, open, readFile, rename } from "node:fs/promises";
import { dirname } from "node:path";
import { RunError } from "../../../dsl/errors.js";
import { ignoreMissing, removeFiles, syncFolders } from "../../commit/file-system.js";
import { newOwnerId } from "../../commit/owner-id.js";
import { recoverFolder } from "../../commit/recovery.js";
import { resolveTarget } from "../../commit/resolve-target.js";
import { lockTarget } from "../../commit/target-lock.js";
import { lockPath, stagedPath } from "../../commit/temporary-names.js";
import type { Scope } from "../values/scope.js";
import { type Entry, type Header, lineOf } from "./format.js";

/** Enough for one of two runs that start together to give way. */
const LOCK_PAUSES = 10;

/** A checkpoint file, which this run alone may read and write until it is closed. */
export class Checkpoint {
  /** As the user would write it. */
  readonly name: string;
  /** The databases that commits were marked in, by title. */
  readonly marked = new Map<string, { readonly scope: Scope; readonly table: readonly string[] | undefined }>();
  /** The commits that it has been told of, and not that they took place. */
  readonly doubts = new Set<string>();
  readonly #path: string;
  readonly #id: string;
  readonly #fsync: boolean;
  #handle: FileHandle | undefined;
  #holdsWork = false;
  /** Whether the disk may not have heard that a commit took place. */
  #isBehind = false;
  #failure: RunError | undefined;

  private constructor(name: string, path: string, id: string, fsync: boolean) {
    this.name = name;
    this.#path = path;
    this.#id = id;
    this.#fsync = fsync;
  }

  static async lock(name: string, given: string, fsync: boolean): Promise<Checkpoint> {
    const checkpoint = new Checkpoint(name, await resolveTarget(given), await newOwnerId(), fsync);
    await checkpoint.#lock().catch(async (cause) => {
      await checkpoint.#unlock();
      if (cause.code !== "ERR_TARGET_CHANGED") throw checkpoint.#unwritable(cause);
      const hint = `Wait for it, or give this run a checkpoint of its own. If there is no such run, remove ${cause.lock}.`;
      throw new RunError({
        code: "checkpoint_in_use",
        reason: "Another run is using the checkpoint.",
        hint,
        file: name,
      });
    });
    return checkpoint;
  }

  /** Undefined if there is none. */
  read(): Promise<string | undefined> {
    return readFile(this.#path, "utf8")
      .catch(ignoreMissing)
      .catch((cause) => Promise.reject(this.#unwritable(cause)));
  }

  /** Replaces the file at one stroke. No commit of the earlier run may still be in doubt. */
  async start(header: Header, entries: readonly Entry[]): Promise<void> {
    const staged = stagedPath(dirname(this.#path), this.#id, 0);
    try {
      // It clears away a killed run's lock. A commit that is still in doubt is for whoever uses its files to refuse.
      await recoverFolder(dirname(this.#path), "leave");
      this.#handle = await open(staged, "ax", 0o600);
      await this.#handle.writeFile([header, ...entries].map(lineOf).join(""));
      if (this.#fsync) await this.#handle.sync();
      await rename(staged, this.#path);
      if (this.#fsync) await syncFolders([dirname(this.#path)]);
      this.#holdsWork = entries.length > 0;
    } catch (cause) {
      await this.#handle?.close();
      this.#handle = undefined;
      await removeFiles([staged]).catch(() => {});
      throw this.#unwritable(cause as Error);
    }
  }

  /** @param sync When it must be on the disk. What a resumed run can work out again may wait for the next entry. */
  async add(entry: Entry, sync: "now" | "later" = "now"): Promise<void> {
    const handle = this.#handle as FileHandle;
    try {
      // No entry may follow one that was cut short.
      if (this.#failure !== undefined) throw this.#failure;
      // At once, so that entries keep their order and never mix.
      writeFileSync(handle.fd, lineOf(entry));
      this.#holdsWork ||= entry.task !== undefined;
      if (entry.commit !== undefined) this.doubts.add(entry.commit.id);
      this.#isBehind ||= this.doubts.delete(entry.confirms as string);
      if (this.#fsync && sync === "now") {
        this.#isBehind = false;
        await handle.datasync();
      }
    } catch (cause) {
      this.#failure ??= this.#unwritable(cause as Error);
      throw this.#failure;
    }
  }

  /** Call before taking away a mark or a file, by which a run after a power cut would know of a commit. */
  async catchUp(): Promise<void> {
    if (!this.#fsync || !this.#isBehind) return;
    this.#isBehind = false;
    await this.#handle?.datasync().catch((cause) => Promise.reject(this.#unwritable(cause)));
  }

  /** The file stays if there is something to resume. Gives whether it does. */
  async close(isDone: boolean): Promise<boolean> {
    try {
      if (this.#handle === undefined) return false;
      const stays = !isDone && this.#holdsWork;
      if (stays && this.#fsync) await this.#handle.sync().catch(() => {});
      await this.#handle.close();
      if (stays) return true;
      await removeFiles([this.#path]);
      if (this.#fsync) await syncFolders([dirname(this.#path)]);
      return false;
    } finally {
      await this.#unlock();
    }
  }

  async #lock(): Promise<void> {
    await mkdir(dirname(this.#path), { recursive: true });
    await lockTarget(this.#path, this.#id, LOCK_PAUSES);
  }

  #unlock(): Promise<void> {
    return removeFiles([lockPath(this.#path, this.#id)]).catch(() => {});
  }

  #unwritable(cause: Error): RunError {
    const hint =
      "Keep it elsewhere with --checkpoint FILE or { checkpoint }, or do without by --no-checkpoint or { checkpoint: false }.";
    return new RunError(
      { code: "write_failed", reason: `The checkpoint cannot be kept: ${cause.message}`, hint, file: this.name },
      { cause },
    );
  }
}
