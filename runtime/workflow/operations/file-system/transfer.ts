// Copies and moves. A move takes a source away only once its target is whole, and only if it is what was copied.
import type { Stats } from "node:fs";
import { lstat, realpath, rmdir, stat, unlink } from "node:fs/promises";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { RunError } from "../../../../dsl/errors.js";
import { hasCode, ignoreMissing, ignoring, syncFolders } from "../../../commit/file-system.js";
import { fingerprint } from "../../../commit/intent-record.js";
import { resolveTarget } from "../../../commit/resolve-target.js";
import type { OperationContext } from "../operation.js";
import { duplicate, namesIn } from "./duplicate.js";
import { areSame, holds, refuseProtected } from "./guards.js";
import { endsWithSlash, entryAt, missing, wrongKind } from "./paths.js";
import { NO_LINK, Target } from "./target.js";
import { refuseUnread } from "./unread.js";
import { sweepWithin } from "./workspace.js";

export interface Transfer {
  readonly context: OperationContext;
  readonly isMove: boolean;
  readonly isFolder: boolean;
  readonly overwrite: boolean;
  /** Whether the target stands for the source folder itself, even if it is there already. */
  readonly contents: boolean;
}

/** The path that a source is to have: `to`, or its own name within `to`. */
export async function targetPathOf(
  { context, isFolder, contents }: Transfer,
  from: string,
  to: string,
): Promise<string> {
  const path = resolve(context.folder, to);
  if (contents) return path;
  const within = join(path, basename(resolve(context.folder, from)));
  if (endsWithSlash(to)) return within;
  // The folder that an earlier try made is not one to go into.
  if (context.hasClaimed(`named ${path}`)) return path;
  if ((await stat(path).catch(ignoreMissing))?.isDirectory()) return within;
  if (isFolder) await context.claim(`named ${path}`);
  return path;
}

/** @param given The source, as the user wrote it. */
export async function transfer(job: Transfer, given: string, to: string): Promise<void> {
  const { context, isMove, isFolder, overwrite, contents } = job;
  const from = resolve(context.folder, given);
  const target = await Target.at(context, to, overwrite || contents);
  if (isMove && isPlaced(job, target)) return finishMove(job, from, target.path);
  const source = await stat(from).catch(ignoreMissing);
  if (source === undefined && target.isOwn) return;
  if (source === undefined) throw missing(given, context.folder);
  if (isFolder ? !source.isDirectory() : !source.isFile())
    throw wrongKind(given, source, `This task takes a ${isFolder ? "folder" : "file"}.`);
  if (isFolder && isMove) await refuseProtected(from, context.folder);
  if (isFolder) await refuseNesting(from, target.path, contents);
  else if (target.existing && (await areSame(from, target.path))) throw ontoItself(from);
  if (isMove) await refuseUnread(context, from, isFolder);
  await transferEntry(job, isMove ? from : await realpath(from), target);
}

const isPlaced = ({ context }: Transfer, { path, isOwn, existing }: Target) =>
  isOwn || (existing !== undefined && context.hasClaimed(`merged ${path}`));

function ontoItself(file: string, reason = "The source and the target are the same file."): RunError {
  return new RunError({ code: "same_path", reason, file, hint: "Give another target." });
}

async function refuseNesting(from: string, to: string, contents: boolean): Promise<void> {
  const [source, target] = [await realpath(from), await resolveTarget(to)];
  // Contents may go up into a folder above, unless one of them would land on the way down to the source.
  const mayGoUp = contents && (await entryAt(join(source, relative(target, source).split(sep)[0]))) === undefined;
  if ((await holds(from, target)) || (!mayGoUp && (await holds(to, source))))
    throw ontoItself(from, "The source and the target are the same folder, or one is inside the other.");
}

async function transferEntry(job: Transfer, from: string, target: Target): Promise<void> {
  const { context, isMove } = job;
  const source = await lstat(from);
  const isFolder = source.isDirectory();
  // Merging changes a folder's identity, so that the folder is this task's own must be noted apart.
  if (isFolder && target.isOwn) await context.claim(`own ${target.path}`);
  const overwrite = job.overwrite || target.isOwn || context.hasClaimed(`own ${target.path}`);
  await target.check(isFolder, overwrite || (isFolder && job.contents));
  if (isFolder && target.existing) return merge({ ...job, overwrite, contents: false }, from, target.path);
  const replaces = overwrite && !isFolder;
  if (!isMove) {
    const replaced = target.existing?.isFile() ? target.existing : undefined;
    return target.make(replaces, (staged) => duplicate(from, staged, { context }, replaced));
  }
  await moveEntry(context, from, source, target, replaces);
  await finishMove(job, from, target.path);
}

async function moveEntry(context: OperationContext, from: string, source: Stats, target: Target, replaces: boolean) {
  try {
    await target.take(from, source.isFile(), replaces);
  } catch (error) {
    const mustCopy = hasCode(error, "EXDEV") || (source.isFile() && !replaces && hasCode(error, ...NO_LINK));
    if (!mustCopy) throw error;
    const onCopied = (path: string, identity: string | null) => context.claim(`copied ${path} ${identity}`);
    await target.make(replaces, (staged) => duplicate(from, staged, { context, onCopied }));
  }
}

async function merge(job: Transfer, from: string, to: string): Promise<void> {
  const { context, isMove } = job;
  await sweepWithin(to);
  for (const name of await namesIn(from)) {
    context.signal.throwIfAborted();
    const target = await Target.at(context, join(to, name), false);
    if (isMove && isPlaced(job, target)) await finishMove(job, join(from, name), target.path);
    else await transferEntry(job, join(from, name), target);
  }
  if (!isMove) return;
  await context.claim(`merged ${to}`);
  await finishMove(job, from, to);
}

async function finishMove({ context }: Transfer, from: string, to: string): Promise<void> {
  if (!(await removeMoved(context, from, to)))
    context.warn(`${from} holds what came or changed after it was moved, which is left there.`);
  if (context.fsync) await syncFolders([dirname(from)]);
}

/** Gives whether nothing is left. */
async function removeMoved(context: OperationContext, from: string, to: string): Promise<boolean> {
  const source = await entryAt(from);
  if (source === undefined) return true;
  if (source.isDirectory()) {
    for (const name of await namesIn(from)) {
      context.signal.throwIfAborted();
      await removeMoved(context, join(from, name), join(to, name));
    }
    await rmdir(from).catch(ignoring("ENOTEMPTY", "EEXIST", "ENOENT"));
    return (await entryAt(from)) === undefined;
  }
  const identity = await fingerprint(from);
  const isLinked = source.nlink > 1 && identity === (await fingerprint(to));
  if (!isLinked && !(context.hasClaimed(`copied ${from} ${identity}`) && (await entryAt(to)))) return false;
  await unlink(from).catch(ignoreMissing);
  return true;
}
