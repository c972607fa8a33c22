import { readdir, rmdir, unlink } from "node:fs/promises";
import { dirname, resolve, sep } from "node:path";
import { ignoreMissing, syncFolders } from "../../../commit/file-system.js";
import { fingerprint } from "../../../commit/intent-record.js";
import type { OperationContext } from "../operation.js";
import { hasWildcard } from "../wildcards.js";
import { refuseProtected } from "./guards.js";
import { entryAt, missing, wrongKind } from "./paths.js";
import { refuseUnread } from "./unread.js";

export async function deleteFile(context: OperationContext, given: string): Promise<void> {
  const { path, found } = await find(context, given);
  if (found === undefined) return;
  if (!found.isFile() && !found.isSymbolicLink()) throw wrongKind(given, found, "This task takes a file.");
  const claim = `deleting ${path} ${await fingerprint(path)}`;
  if (context.hasClaimed(`found ${path}`) && !context.hasClaimed(claim))
    return context.warn(`${path} is not the file that an earlier try set out to delete, so it is left there.`);
  await refuseUnread(context, path, false);
  await Promise.all([context.claim(claim), context.claim(`found ${path}`)]);
  await unlink(path).catch(ignoreMissing);
  if (context.fsync) await syncFolders([dirname(path)]);
}

export async function deleteFolder(context: OperationContext, given: string, keepsFolder: boolean): Promise<void> {
  const { path, found } = await find(context, given);
  if (found === undefined) return;
  const isLink = found.isSymbolicLink() && !keepsFolder;
  if (!isLink && !found.isDirectory()) throw wrongKind(given, found, "Give the path of a folder itself.");
  if (!isLink) await refuseProtected(path, context.folder);
  if (!isLink) await refuseUnread(context, path, true);
  if (hasWildcard(given)) await context.claim(`found ${path}`);
  if (!isLink) await deleteContents(Buffer.from(path), context.signal);
  if (!keepsFolder) await (isLink ? unlink(path) : rmdir(path)).catch(ignoreMissing);
  if (context.fsync) await syncFolders([keepsFolder ? path : dirname(path)]);
}

/** A pattern is never there, and would otherwise pass for deleted. */
async function find(context: OperationContext, given: string) {
  const path = resolve(context.folder, given);
  const found = await entryAt(path);
  if (!found && hasWildcard(given) && !context.hasClaimed(`found ${path}`)) throw missing(given, context.folder);
  return { path, found };
}

/** Not rm(), which cannot be stopped. Paths are bytes, as a name need not be UTF-8. */
async function deleteContents(folder: Buffer, signal: AbortSignal): Promise<void> {
  const entries = await readdir(folder, { withFileTypes: true, encoding: "buffer" as "utf8" }).catch(ignoreMissing);
  for (const entry of entries ?? []) {
    signal.throwIfAborted();
    const path = Buffer.concat([folder, Buffer.from(sep), Buffer.from(entry.name)]);
    if (entry.isDirectory()) await deleteContents(path, signal);
    await (entry.isDirectory() ? rmdir(path) : unlink(path)).catch(ignoreMissing);
  }
}
