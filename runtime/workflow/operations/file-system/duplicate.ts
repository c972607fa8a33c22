import type { Stats } from "node:fs";
import { chmod, lstat, mkdir, open, readdir, readlink, symlink } from "node:fs/promises";
import { join } from "node:path";
import { createAside, writeAt } from "../../../commit/aside-output.js";
import { ignoring, syncFolders } from "../../../commit/file-system.js";
import { fingerprint } from "../../../commit/intent-record.js";
import { changed } from "../../../connectors/read-errors.js";
import type { OperationContext } from "../operation.js";
import { wrongKind } from "./paths.js";
import { isWorkspace } from "./workspace.js";

const READ_SIZE = 1 << 20;

interface Duplication {
  readonly context: OperationContext;
  /** Told of each file and link that has been copied, with its fingerprint. */
  onCopied?(path: string, identity: string | null): Promise<void>;
}

const notPermitted = ignoring("EPERM", "ENOTSUP", "ENOSYS");

/** What is in a folder, but for other tasks' half-made files. */
export async function namesIn(folder: string): Promise<string[]> {
  return (await readdir(folder)).filter((name) => !isWorkspace(name)).sort();
}

/**
 * Copies a file, a symbolic link or a whole folder to a free path.
 * @param replaced The file whose permissions the copy is to have, if not its source's.
 */
export async function duplicate(from: string, to: string, job: Duplication, replaced?: Stats): Promise<void> {
  const { context } = job;
  context.signal.throwIfAborted();
  const identity = await fingerprint(from);
  const source = await lstat(from);
  if (source.isDirectory()) {
    await mkdir(to);
    for (const name of await namesIn(from)) await duplicate(join(from, name), join(to, name), job);
    // Its owner must be able to write to it, to rename it or to clear it away.
    await chmod(to, (source.mode & 0o7777) | 0o700).catch(notPermitted);
    if (context.fsync) await syncFolders([to]);
    return;
  }
  if (source.isSymbolicLink()) await symlink(await readlink(from), to);
  else if (source.isFile()) await copyBytes(from, to, source, replaced ?? source, context);
  else throw wrongKind(from, source, "Only files, folders and symbolic links can be copied.");
  if ((await fingerprint(from)) !== identity) throw changed({ name: from });
  await job.onCopied?.(from, identity);
}

/** Not copyFile(), which cannot be stopped. */
async function copyBytes(from: string, to: string, source: Stats, model: Stats, context: OperationContext) {
  const buffer = Buffer.allocUnsafe(source.size < READ_SIZE ? 1 << 16 : READ_SIZE);
  const input = await open(from);
  try {
    const output = await createAside(to, model);
    try {
      for (let position = 0; ; ) {
        context.signal.throwIfAborted();
        const { bytesRead } = await input.read(buffer);
        if (bytesRead === 0) break;
        await writeAt(output, buffer.subarray(0, bytesRead), position);
        position += bytesRead;
      }
      await output.utimes(source.atime, source.mtime).catch(notPermitted);
      if (context.fsync) await output.sync();
    } finally {
      await output.close();
    }
  } finally {
    await input.close();
  }
}
