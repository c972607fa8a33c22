import { basename, dirname, join } from "node:path";
import { OWNER_ID_PATTERN } from "./owner-id.js";
import { shortHash } from "./short-hash.js";

const TEMPORARY_NAME = new RegExp(`^\\.rowfuse-(${OWNER_ID_PATTERN})\\.(?:\\d+\\.(?:tmp|lock)|commit|doubt|tree)$`);

/** Leaves the target's name out, since that may already be as long as a name can be. */
export function stagedPath(folder: string, id: string, index: number): string {
  return join(folder, `.rowfuse-${id}.${index}.tmp`);
}

export function recordPath(folder: string, id: string): string {
  return join(folder, `.rowfuse-${id}.commit`);
}

/** Says that the databases which go with a record may not have committed. */
export function doubtPath(folder: string, id: string): string {
  return join(folder, `.rowfuse-${id}.doubt`);
}

/** An empty file which says that its owner also stages files in the folders below. */
export function treeMarkPath(folder: string, id: string): string {
  return join(folder, `.rowfuse-${id}.tree`);
}

/** An empty file which says that its owner is between checking this target and replacing it. */
export function lockPath(target: string, id: string): string {
  return join(dirname(target), `.rowfuse-${id}.${shortHash(basename(target))}.lock`);
}

/** Whether a name is, or on some file system could stand for, one that commits keep for themselves. */
export function isReservedName(name: string): boolean {
  return /^\.rowfuse-/iu.test(name);
}

/** The owner id in the name of a staged file, an intent record, a lock or a mark. */
export function ownerOf(name: string): string | undefined {
  return TEMPORARY_NAME.exec(name)?.[1];
}
