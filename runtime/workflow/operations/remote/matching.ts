// Finds the files on a server that a pattern names.

import { posix } from "node:path";
import { RunError } from "../../../../dsl/errors.js";
import { isReservedName } from "../../../commit/temporary-names.js";
import type { OperationContext } from "../operation.js";
import { hasWildcard, matcherOf } from "../wildcards.js";
import { failedTo, type RemoteFile, type Session } from "./session.js";

/** In code point order. Each name is safe to join to a folder, here or there. */
export async function findRemote(session: Session, pattern: string): Promise<RemoteFile[]> {
  const [folder, wanted] = [posix.dirname(pattern), posix.basename(pattern)];
  if (!hasWildcard(wanted)) {
    checkName(wanted);
    const size = await session.sizeOf(pattern).catch(failedTo("find the file", pattern));
    return size === undefined ? [] : [{ name: wanted, size }];
  }
  const listed = await session.list(folder).catch(failedTo("list the folder", folder));
  if (listed === undefined) throw notOnServer("folder", folder);
  const matcher = matcherOf(wanted);
  const isHidden = (name: string) => isReservedName(name) || (name.startsWith(".") && !wanted.startsWith("."));
  const matches = listed.filter(({ name }) => matcher.test(name) && !isHidden(name));
  const files = [...new Map(matches.map((file) => [file.name, file])).values()];
  for (const { name } of files) checkName(name);
  return files.sort((one, other) => Buffer.compare(Buffer.from(one.name), Buffer.from(other.name)));
}

export function checkName(name: string): void {
  const isWindowsHazard = process.platform === "win32" && /:|[. ]$/.test(name);
  if (!/[/\\\p{Cc}]|^\.{0,2}$/u.test(name) && !isWindowsHazard) return;
  throw new RunError({
    code: "unsafe_name",
    reason: `The name ${JSON.stringify(name)} could be read as a path or a command.`,
    hint: "Rename the file, or use a pattern that leaves it out.",
  });
}

export function notOnServer(what: "file" | "folder", file: string): RunError {
  return new RunError({
    code: "missing_file",
    reason: `The server shows no such ${what}.`,
    file,
    hint: "Check the path, and that the account may see it. Relative paths start at the account's own folder.",
  });
}

export function warnOfNoMatch(context: OperationContext, pattern: string): void {
  context.warn(`No file matches ${JSON.stringify(pattern)}.`);
}
