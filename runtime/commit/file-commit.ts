import type { Stats } from "node:fs";
import { access, constants, mkdir, rename, rmdir, stat, writeFile } from "node:fs/promises";
import { dirname, toNamespacedPath } from "node:path";
import { listed } from "../../dsl/wording.js";
import { openAside } from "./aside-output.js";
import { descriptorOutput, openDevice } from "./direct-output.js";
import { markDoubt, removeDoubt } from "./doubt-marks.js";
import { codedError, ignoreMissing, removeFiles, syncFolders } from "./file-system.js";
import {
  fingerprint,
  foldersOf,
  type Replacement,
  releaseRecords,
  removeRecords,
  revokeRecords,
  writeRecords,
} from "./intent-record.js";
import { newOwnerId } from "./owner-id.js";
import { type ReopenableFile, ReopenableFiles } from "./reopenable-files.js";
import { descriptorNamedBy, resolveTarget } from "./resolve-target.js";
import { type Output, OutputWriter, type StagedFile } from "./staged-file.js";
import { TargetClaims, type Writer } from "./target-claims.js";
import { lockTarget } from "./target-lock.js";
import { lockPath, stagedPath, treeMarkPath } from "./temporary-names.js";

/** One of any number of files that a step writes in or below one folder. */
interface TreeFile {
  /** The real path of that folder. */
  readonly root: string;
  /** The real path of the file, which no writer has claimed. */
  readonly target: string;
  /** The regular file that is there now. */
  readonly existing: Stats | undefined;
  readonly writer: Writer;
}

/** A staged file that is whole. Its target has this `fingerprint` once it has been renamed. */
export interface PreparedFile extends Replacement {
  readonly identity: string | null;
}

/** A set of output files that are replaced together or not at all. */
export class FileCommit {
  readonly claims = new TargetClaims();
  /** Whether the commit got as far as changing anything, even if it then failed. */
  wasDecided = false;
  readonly #fsync: boolean;
  readonly #cancellation = new AbortController();
  readonly #files: Promise<StagedFile>[] = [];
  readonly #replacements: Replacement[] = [];
  readonly #createdFolders: string[] = [];
  readonly #treeMarks = new Set<string>();
  /** Targets that must be unchanged, and so are locked from their last check until they are replaced. */
  readonly #guarded = new Set<string>();
  readonly #joint = new Map<string, unknown>();
  readonly #reopenable: ReopenableFiles;
  #stagedCount = 0;
  #lastTurn: Promise<unknown> = Promise.resolve();
  #id: Promise<string> | undefined;
  #recordsWritten: Promise<void> | undefined;
  /** Once `decided`, databases may have committed, so the files can only go forward. */
  #phase: "staging" | "preparing" | "decided" | "failed" = "staging";

  constructor(options: { fsync: boolean }) {
    this.#fsync = options.fsync;
    this.#reopenable = new ReopenableFiles(options.fsync, this.#cancellation.signal);
  }

  /** Opens a file that is written aside until commit. `path` is absolute. Devices and pipes are written directly. */
  async stage(path: string): Promise<StagedFile> {
    this.#requireStaging();
    const { signal } = this.#cancellation;
    const file = this.#open(path, this.#stagedCount++, signal).then((output) => new OutputWriter(output, signal));
    this.#files.push(file);
    return file;
  }

  /** What the destinations that each write a part of one file have in common. The first to ask makes it. */
  async jointly<Shared>(path: string, make: () => Shared): Promise<Shared> {
    const target = await resolveTarget(path);
    if (!this.#joint.has(target)) this.#joint.set(target, make());
    return this.#joint.get(target) as Shared;
  }

  /** For a file that is made from the one it replaces: the commit fails if that one changes from now on. */
  async requireUnchanged(path: string): Promise<void> {
    const target = await resolveTarget(path);
    const isDevice =
      descriptorNamedBy(target) !== undefined || (await stat(target).catch(ignoreMissing))?.isFile() === false;
    if (isDevice || this.#guarded.has(target)) return;
    this.#guarded.add(target);
    this.#reopenable.requireTarget(target, await fingerprint(target));
  }

  /** Runs `work` when all earlier work has ended. A commit or an abort waits for it. */
  inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const turn = this.#lastTurn.then(() => {
      this.#requireStaging();
      return work();
    });
    this.#lastTurn = turn.catch(() => {});
    return turn;
  }

  /** Stages an empty file that holds no descriptor of its own. Call this, and use the file, only `inTurn`. */
  async stageInTree({ root, target, existing, writer }: TreeFile): Promise<ReopenableFile> {
    const id = await this.#ownerId();
    const mark = treeMarkPath(root, id);
    if (dirname(target) !== root && !this.#treeMarks.has(mark)) {
      await this.#createFolder(root, writer);
      await writeFile(mark, "", { flag: "wx" });
      this.#treeMarks.add(mark);
    }
    await this.#makeWayFor(target, existing, writer);
    const replacement = { staged: stagedPath(dirname(target), id, this.#stagedCount++), target };
    const file = await this.#reopenable.create(replacement, existing);
    this.#replacements.push(replacement);
    this.claims.addFile(replacement, writer);
    return file;
  }

  /**
   * Prepares every file, records the intent, runs `beforeRename` (where databases commit), then renames.
   * @param onPrepared Called before anything is decided, with the file that will be renamed last.
   * @param awaited In words, whatever `beforeRename` commits that outlasts the process.
   */
  async commit(
    beforeRename?: () => Promise<void>,
    onPrepared?: (last?: PreparedFile) => Promise<void>,
    awaited = "",
  ): Promise<void> {
    this.#requireStaging();
    this.#phase = "preparing";
    const { signal } = this.#cancellation;
    try {
      for (const target of this.#guarded) await lockTarget(target, await this.#ownerId());
      await Promise.all(this.#prepareFiles());
      const last = this.#replacements.at(-1);
      await onPrepared?.(last && { ...last, identity: await fingerprint(last.staged) });
      signal.throwIfAborted();
      // One rename is atomic by itself.
      if (this.#replacements.length > (beforeRename ? 0 : 1)) this.#recordsWritten = this.#writeRecords(awaited);
      await this.#recordsWritten;
      signal.throwIfAborted();
      this.#phase = "decided";
      this.wasDecided = true;
      await beforeRename?.();
    } catch (error) {
      await this.#unlock();
      await this.#fail();
      throw error;
    }
    if (awaited !== "") await removeDoubt(await this.#ownerId(), this.#replacements).catch(() => {});
    await this.#renameAll(beforeRename !== undefined).finally(() => this.#unlock());
  }

  /** Removes everything staged, unless the commit is already decided. Never throws, and is safe at any time. */
  async abort(): Promise<void> {
    if (this.#phase === "decided") return;
    this.#cancellation.abort();
    await Promise.allSettled([...this.#prepareFiles(), this.#recordsWritten]);
    if (this.#recordsWritten) await this.#revokeRecords().catch(() => {});
    await removeFiles(this.#replacements.map((file) => file.staged)).catch(() => {});
    await this.#removeTreeMarks();
    const deepestFirst = this.#createdFolders.toSorted((left, right) => right.length - left.length);
    for (const folder of deepestFirst) await rmdir(folder).catch(() => {});
    // Whoever creates these folders next owns them.
    this.#createdFolders.length = 0;
  }

  async #open(path: string, index: number, signal: AbortSignal): Promise<Output> {
    const [target, id] = await Promise.all([resolveTarget(path), this.#ownerId()]);
    const descriptor = descriptorNamedBy(target);
    if (descriptor !== undefined) return descriptorOutput(descriptor, signal);
    const existing = await stat(path).catch(ignoreMissing);
    // A folder fails here, with EISDIR.
    if (existing && !existing.isFile()) return openDevice(path, existing, signal);
    await this.#makeWayFor(target, existing, undefined);
    const staged = stagedPath(dirname(target), id, index);
    this.#replacements.push({ staged, target });
    this.claims.addFile({ staged, target }, undefined);
    return openAside(staged, existing, this.#fsync);
  }

  async #makeWayFor(target: string, existing: Stats | undefined, writer: Writer): Promise<void> {
    // A rename would ignore the target's own write protection.
    if (existing) await access(target, constants.W_OK);
    else await this.#createFolder(dirname(target), writer);
  }

  async #createFolder(folder: string, writer: Writer): Promise<void> {
    const topmost = await mkdir(folder, { recursive: true });
    if (topmost === undefined) return;
    const isNew = (path: string) => toNamespacedPath(path).length >= toNamespacedPath(topmost).length;
    for (let path = folder; isNew(path); path = dirname(path)) {
      this.#createdFolders.push(path);
      this.claims.addFolder(path, writer);
    }
  }

  /** A record that outlived its marks would pass for committed. */
  async #revokeRecords(): Promise<void> {
    await revokeRecords(await this.#ownerId(), this.#replacements, this.#fsync);
    await removeDoubt(await this.#ownerId(), this.#replacements);
  }

  async #writeRecords(awaited: string): Promise<void> {
    if (awaited !== "") await markDoubt(await this.#ownerId(), this.#replacements, awaited, this.#fsync);
    await writeRecords(await this.#ownerId(), this.#replacements, this.#fsync);
    await this.#syncFolders();
  }

  async #renameAll(othersCommitted: boolean): Promise<void> {
    const replaced: string[] = [];
    try {
      for (const { staged, target } of this.#replacements) {
        await rename(staged, target);
        replaced.push(target);
      }
      await this.#syncFolders();
    } catch (cause) {
      const mustFinish = this.#recordsWritten !== undefined && (othersCommitted || replaced.length > 0);
      if (mustFinish) await releaseRecords(await this.#ownerId(), this.#replacements);
      else await this.#fail();
      const left = mustFinish ? this.#replacements.slice(replaced.length).map((file) => file.target) : [];
      throw renameFailure(cause as NodeJS.ErrnoException, replaced, left);
    }
    // The commit has happened. A record that stays behind is harmless, and a later run removes it.
    if (this.#recordsWritten) await removeRecords(await this.#ownerId(), this.#replacements).catch(() => {});
    await this.#removeTreeMarks();
  }

  async #unlock(): Promise<void> {
    for (const target of this.#guarded) await removeFiles([lockPath(target, await this.#ownerId())]).catch(() => {});
  }

  #removeTreeMarks(): Promise<void> {
    return removeFiles([...this.#treeMarks]).catch(() => {});
  }

  async #syncFolders(): Promise<void> {
    if (this.#fsync) await syncFolders([...foldersOf(this.#replacements), ...this.#createdFolders.map(dirname)]);
  }

  #prepareFiles(): Promise<void>[] {
    const reopenable = this.#lastTurn.then(() => this.#reopenable.prepare());
    return [...this.#files.map(async (file) => (await file).prepare()), reopenable];
  }

  #ownerId(): Promise<string> {
    this.#id ??= newOwnerId();
    return this.#id;
  }

  #fail(): Promise<void> {
    this.#phase = "failed";
    return this.abort();
  }

  #requireStaging(): void {
    this.#cancellation.signal.throwIfAborted();
    if (this.#phase !== "staging") throw codedError("ERR_INVALID_STATE", "The commit has already started.");
  }
}

function renameFailure(cause: NodeJS.ErrnoException, replaced: readonly string[], left: readonly string[]): Error {
  const done = replaced.length > 0 ? `Already replaced: ${listed(replaced)}.` : "No file was replaced.";
  const next = left.length > 0 ? ` The next run will finish: ${listed(left)}.` : "";
  return codedError(cause.code, `${cause.message}. ${done}${next}`, { cause });
}
