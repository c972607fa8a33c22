import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { hostname } from "node:os";
import { basename, posix } from "node:path";
import { RunError } from "../../../../dsl/errors.js";
import { findFiles, type InputFile } from "../../../connectors/input-files.js";
import { changed, unreadable } from "../../../connectors/read-errors.js";
import { giveUpAfter } from "../../../execution/patience.js";
import type { OperationContext } from "../operation.js";
import { hasWildcard } from "../wildcards.js";
import { checkSize, fileExists, haveSameBytes } from "./copies.js";
import { digestOf } from "./earlier-tries.js";
import { createFolder } from "./folders.js";
import { checkName, warnOfNoMatch } from "./matching.js";
import type { Transfer } from "./receive.js";
import { type Connect, failedTo, type Session, withSession } from "./session.js";

const CHUNK_BYTES = 1 << 20;
const CLEAN_UP_MILLISECONDS = 5000;
const TAKEN = "The server already has a file of this name.";

interface Upload {
  readonly server: string;
  readonly file: InputFile;
  readonly target: string;
  /** The same on each try, so that one that is killed leaves nothing for good. */
  readonly temporary: string;
  readonly overwrite: boolean;
}

export async function send(
  connect: Connect,
  transfer: Transfer & { readonly server: string },
  context: OperationContext,
): Promise<number> {
  const { pattern, folder, overwrite } = transfer;
  const files = await findFiles(pattern, context.folder).catch((error: RunError) => {
    if (error.code !== "missing_file" || error.file !== pattern || !hasWildcard(pattern)) throw error;
    warnOfNoMatch(context, pattern);
    return [];
  });
  if (files.length === 0) return 0;
  for (const { name, path, size } of files) {
    checkName(basename(path));
    if (size === undefined) throw unreadable(name, new Error("It is not a regular file."));
  }
  let unfinished: string | undefined;
  await withSession(connect, context, async (session) => {
    await createFolder(session, folder);
    for (const file of files) {
      const target = posix.join(folder, basename(file.path));
      const temporary = posix.join(folder, `.rowfuse-${digestOf(hostname(), file.path)}.tmp`);
      const onUpload = () => {
        unfinished = temporary;
      };
      const upload = { server: transfer.server, file, target, temporary, overwrite };
      await sendOnce(session, upload, context, onUpload).catch(failedTo("send the file", target));
      unfinished = undefined;
      context.log(`Sent ${target}`);
    }
  }).catch(async (error) => {
    if (unfinished !== undefined) await cleanUp(connect, unfinished, context);
    throw error;
  });
  return files.length;
}

async function sendOnce(session: Session, upload: Upload, context: OperationContext, onUpload: () => void) {
  const { file, target, temporary, overwrite } = upload;
  const version = await versionOf(file);
  const [renaming, sent] = ["renaming", "sent"].map((step) => digestOf(step, target, version));
  // Whoever it is for may have taken it away already.
  if (context.hasClaimed(sent)) return;
  const isTaken = async () => !overwrite && (await session.sizeOf(target)) !== undefined;
  if (await isTaken()) {
    if (context.hasClaimed(renaming) && (await haveSameBytes(session, target, file.path))) return context.claim(sent);
    throw fileExists(target, TAKEN);
  }
  if (overwrite) await context.willWrite(`${upload.server}/${target}`, (await session.sizeOf(target)) !== undefined);
  onUpload();
  const source = createReadStream(file.path, { highWaterMark: CHUNK_BYTES }).on("error", () => {});
  try {
    await session.upload(temporary, source);
  } catch (error) {
    throw source.errored?.message.includes(file.path) ? unreadable(file.name, source.errored) : error;
  } finally {
    source.destroy();
  }
  if ((await versionOf(file)) !== version) throw changed(file);
  const copied = await session.sizeOf(temporary);
  if (copied === undefined && !overwrite) throw hiddenFiles(target);
  checkSize(target, copied ?? source.bytesRead, source.bytesRead);
  await context.claim(renaming);
  if (await isTaken()) throw fileExists(target, TAKEN);
  await (overwrite ? replace(session, upload) : session.rename(temporary, target, false));
  await context.claim(sent);
}

async function versionOf({ name, path }: InputFile): Promise<string> {
  const { size, mtimeMs } = await stat(path).catch((error) => Promise.reject(unreadable(name, error)));
  return `${size}:${mtimeMs}`;
}

/** Many servers rename only to a free name. The old file then waits aside, so that a refusal cannot lose it. */
async function replace(session: Session, { temporary, target }: Upload): Promise<void> {
  const aside = `${temporary}.old`;
  await session.rename(temporary, target, true).catch(async () => {
    if ((await session.sizeOf(target)) === undefined) return session.rename(temporary, target, false);
    await removeIfThere(session, aside);
    await session.rename(target, aside, false);
    return session.rename(temporary, target, false).catch(async (error) => {
      await session.rename(aside, target, false);
      throw error;
    });
  });
  await removeIfThere(session, aside);
}

async function removeIfThere(session: Session, path: string): Promise<void> {
  if ((await session.sizeOf(path)) !== undefined) await session.remove(path);
}

/** On a new connection, as the task's own may be broken or in the middle of a transfer. */
async function cleanUp(connect: Connect, temporary: string, context: OperationContext): Promise<void> {
  const patience = new AbortController();
  const stopTiming = giveUpAfter(CLEAN_UP_MILLISECONDS, () => patience.abort());
  await withSession(connect, { ...context, signal: patience.signal }, (session) =>
    session.remove(temporary).catch(() => removeIfThere(session, temporary)),
  )
    .catch(() => context.warn(`The unfinished upload ${temporary} may still be on the server.`))
    .finally(stopTiming);
}

function hiddenFiles(file: string): RunError {
  return new RunError({
    code: "remote_failed",
    reason: "The server does not show this account its files, so sending could replace one.",
    file,
    hint: "Pass { overwrite: true }, or let the account list the folder.",
  });
}
