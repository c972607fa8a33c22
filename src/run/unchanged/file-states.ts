// What a flow's files held. Their contents decide, and their times only save reading them again.
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { resolve } from "node:path";
import { descriptorNamedBy, resolveTarget } from "../../../runtime/commit/resolve-target.js";

/** A file that was changed this lately could be changed again without its times showing it. */
const SETTLING_MILLISECONDS = 3000;

export interface FileState {
  /** As the flow has it. */
  readonly name: string;
  readonly hash: string;
  /** Its size, times and inode. */
  readonly signs: string;
  /** Whether any change is sure to change its signs. */
  readonly isSettled: boolean;
}

/** Undefined for what is missing, or is not a plain file. */
export async function signsOf(path: string): Promise<Pick<FileState, "signs" | "isSettled"> | undefined> {
  const now = Date.now();
  const stats = await stat(path, { bigint: true }).catch(() => undefined);
  if (!stats?.isFile() || descriptorNamedBy(await resolveTarget(path)) !== undefined) return undefined;
  const { size, mtimeNs, ctimeNs, ctimeMs, ino, dev } = stats;
  return { signs: [size, mtimeNs, ctimeNs, ino, dev].join(), isSettled: now - Number(ctimeMs) > SETTLING_MILLISECONDS };
}

/** Gives each file's state, or else the name of the first that has none. */
export async function statesOf(
  names: readonly string[],
  folder: string,
  known: readonly FileState[] = [],
): Promise<FileState[] | string> {
  const settled = new Map(known.filter(({ isSettled }) => isSettled).map((state) => [state.name, state]));
  const states: FileState[] = [];
  for (const name of names) {
    const [path, before] = [resolve(folder, name), settled.get(name)];
    const found = await signsOf(path);
    const hash = found && (found.signs === before?.signs ? before.hash : await hashOfFile(path).catch(() => undefined));
    if (found === undefined || hash === undefined) return name;
    states.push({ name, hash, ...found });
  }
  return states;
}

async function hashOfFile(path: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const bytes of createReadStream(path, { highWaterMark: 2 ** 20 })) hash.update(bytes);
  return hash.digest("hex");
}

/** The first file that is new, gone or different. */
export function firstChanged(before: readonly FileState[], now: readonly FileState[]): string | undefined {
  const lacking = (some: readonly FileState[], others: readonly FileState[]) => {
    const hashes = new Map(others.map(({ name, hash }) => [name, hash]));
    return some.find(({ name, hash }) => hashes.get(name) !== hash)?.name;
  };
  return lacking(now, before) ?? lacking(before, now);
}
