import { readlink, realpath } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, sep } from "node:path";
import { codedError, ignoring } from "./file-system.js";

const MOST_LINKS = 40;

/**
 * The real file that writing to `path` would replace. Follows symlinks, also dangling ones and through missing
 * folders. Stops at an open descriptor (`/dev/stdout` gives `/proc/<pid>/fd/1`), whose file is never replaced.
 */
export function resolveTarget(path: string): Promise<string> {
  let linksFollowed = 0;

  async function follow(current: string): Promise<string> {
    const parent = dirname(current);
    if (parent === current) return current;
    const folder = (await realpath(parent).catch(ignoring("ENOENT"))) ?? (await follow(parent));
    const entry = join(folder, basename(current));
    if (descriptorNamedBy(entry) !== undefined) return entry;
    const link = await readlink(entry).catch(ignoring("ENOENT", "EINVAL"));
    if (link === undefined) return entry;
    if (++linksFollowed > MOST_LINKS) throw codedError("ELOOP", `ELOOP: too many symbolic links in '${path}'`);
    // Not `join`: it would fold "link/.." without following the link.
    return follow(isAbsolute(link) ? link : folder + sep + link);
  }

  return follow(path);
}

/** The descriptor of this process that a resolved target stands for, if any. */
export function descriptorNamedBy(target: string): number | undefined {
  const match = new RegExp(`^/(?:dev|proc/${process.pid}(?:/task/\\d+)?)/fd/(\\d+)$`).exec(target);
  return match ? Number(match[1]) : undefined;
}
