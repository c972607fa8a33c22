import { link } from "node:fs/promises";
import { dirname, join, posix, resolve } from "node:path";
import { RunError } from "../../../../dsl/errors.js";
import { FileCommit, type PreparedFile } from "../../../commit/file-commit.js";
import { hasCode, removeFiles, syncFolders } from "../../../commit/file-system.js";
import { fingerprint } from "../../../commit/intent-record.js";
import { recoverInterruptedCommits } from "../../../commit/recovery.js";
import type { OperationContext } from "../operation.js";
import { hasWildcard } from "../wildcards.js";
import { checkSize, fileExists, haveSameBytes } from "./copies.js";
import { digestOf, Tally } from "./earlier-tries.js";
import { findRemote, notOnServer, warnOfNoMatch } from "./matching.js";
import { failedTo, type Session } from "./session.js";

export interface Transfer {
  readonly pattern: string;
  readonly folder: string;
  readonly overwrite: boolean;
  readonly remove: boolean;
}

interface Download extends Transfer {
  readonly source: string;
  readonly target: string;
  readonly listedSize: number;
}

const TAKEN = "The local folder already has a file of this name.";

export async function receive(session: Session, transfer: Transfer, context: OperationContext): Promise<number> {
  const { pattern, remove } = transfer;
  const folder = resolve(context.folder, transfer.folder);
  await recoverInterruptedCommits([join(folder, posix.basename(pattern))]).catch(unwritable(folder));
  const tally = new Tally(context);
  const files = tally.inOrder(await findRemote(session, pattern));
  const received = new Set<string | null>();
  for (const { name, size } of files) {
    const [source, target] = [posix.join(posix.dirname(pattern), name), join(folder, name)];
    const download = { ...transfer, source, target, listedSize: size };
    const existing = await fingerprint(target).catch(unwritable(target));
    if (existing !== null && received.has(existing)) throw sameLocalName(target);
    if (transfer.overwrite) await context.willWrite(target, existing !== null);
    if (existing === null || transfer.overwrite) await fetchFile(session, download, context);
    else await keepOwnCopy(session, download, existing, context);
    received.add(await fingerprint(target));
    if (remove) {
      await tally.add(name);
      await session.remove(source).catch(failedTo("delete the file, which has been received", source));
    }
    context.log(`Received ${source}`);
  }
  const count = remove ? tally.count : files.length;
  if (count === 0 && !hasWildcard(pattern)) throw notOnServer("file", pattern);
  if (count === 0) warnOfNoMatch(context, pattern);
  return count;
}

/** Throws unless the local file is what an earlier try put there. */
async function keepOwnCopy(session: Session, download: Download, existing: string, context: OperationContext) {
  const { source, target } = download;
  if (!context.hasClaimed(digestOf("received", source, existing))) throw fileExists(target, TAKEN);
  // The server may have a new file under the old name.
  const isSame = await haveSameBytes(session, source, target).catch(failedTo("receive the file", source));
  if (!isSame) throw fileExists(target, "The file has changed on the server since an earlier try received it.");
  if (context.fsync) await syncFolders([dirname(target)]).catch(unwritable(target));
}

async function fetchFile(session: Session, download: Download, context: OperationContext): Promise<void> {
  const { source, target, overwrite } = download;
  const failed = failedTo("receive the file", source);
  const commit = new FileCommit({ fsync: context.fsync });
  try {
    const before = (await session.sizeOf(source).catch(failed)) ?? download.listedSize;
    const file = await commit.stage(target).catch(unwritable(target));
    let copied = 0;
    const write = (bytes: Uint8Array) => {
      copied += bytes.length;
      return file.write(bytes).catch(unwritable(target));
    };
    await session.download(source, write).catch(failed);
    checkSize(source, copied, before);
    checkSize(source, copied, (await session.sizeOf(source).catch(failed)) ?? before);
    const leftovers: string[] = [];
    const takeName = async (prepared?: PreparedFile) => {
      if (overwrite || prepared === undefined) return;
      await context.claim(digestOf("received", source, prepared.identity));
      // A rename replaces whatever has come since the check, and a link does not. Some file systems have no links.
      await link(prepared.staged, target).catch(async (error) => {
        if (hasCode(error, "EEXIST") || (await fingerprint(target)) !== null) throw fileExists(target, TAKEN);
      });
      // Renaming one link of a file to another leaves both.
      leftovers.push(prepared.staged);
    };
    await commit.commit(undefined, takeName).catch(unwritable(target));
    await removeFiles(leftovers).catch(unwritable(target));
  } catch (error) {
    await commit.abort();
    throw error;
  }
}

function sameLocalName(file: string): RunError {
  const reason = "Two of the server's files come to this one local file.";
  return new RunError({ code: "file_exists", reason, file, hint: "Receive them into different folders." });
}

function unwritable(file: string): (cause: Error) => never {
  return (cause) => {
    if (cause instanceof RunError) throw cause;
    const reason = `The file cannot be written: ${cause.message}`;
    throw new RunError({ code: "write_failed", reason, file, hint: "Check the local folder and its disk." }, { cause });
  };
}
