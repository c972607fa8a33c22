import type { Stats } from "node:fs";
import { stat } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { RunError } from "../../dsl/errors.js";
import { missing, unreadable } from "./read-errors.js";

export interface InputFile {
  /** As the user would write it. */
  readonly name: string;
  readonly path: string;
  /** Undefined for a pipe or a URL, which can be read only once. */
  readonly size: number | undefined;
  /** What tells the contents that were found from any later ones. */
  readonly version?: string;
  /** Set if only some of its rows are to be read. */
  readonly range?: FileRange;
}

/** Whole rows of a file, by their bytes. */
export interface FileRange {
  readonly start: number;
  readonly end: number;
  readonly firstLine: number;
  /** Whether what comes before it is the file's head, whose skipped lines it then counts. */
  readonly isFirst: boolean;
}

export const isUrl = (path: string): boolean => /^https?:\/\//i.test(path);
export const hasScheme = (path: string): boolean => /^\s*[a-z][\w+.-]+:\/\//i.test(path);
export const isGzip = (name: string): boolean => /\.gz$/i.test(name);

/** Where a source's files are. */
export interface InputPlace {
  /** What it adds to the paths that a run names: a URL is not one. */
  readonly paths: readonly string[];
  find(): Promise<InputFile[]>;
}

export function inputPlace(pattern: string, folder: string): InputPlace {
  return { paths: hasScheme(pattern) ? [] : [resolve(folder, pattern)], find: () => findFiles(pattern, folder) };
}

/** The file or URL that a path names, or the files that its `*` and `?` match, in code point order. */
export async function findFiles(pattern: string, folder: string): Promise<InputFile[]> {
  if (hasScheme(pattern)) return [atUrl(pattern)];
  const isGlob = /[*?]/.test(pattern) && !(await stat(resolve(folder, pattern)).catch(() => false));
  const names = isGlob ? await expand(pattern, folder) : [pattern];
  if (names.length === 0) throw missing(pattern, "No file matches this pattern.", folder);
  return Promise.all(
    names.map(async (name) => {
      const path = resolve(folder, name);
      const stats = await stat(path).catch((error) => {
        throw error.code === "ENOENT" ? missing(name, "The file does not exist.", folder) : unreadable(name, error);
      });
      if (stats.isDirectory()) throw missing(name, "This is a folder, not a file.", folder);
      return stats.isFile()
        ? { name, path, size: stats.size, version: versionOf(stats) }
        : { name, path, size: undefined };
    }),
  );
}

/**
 * A program can set a file's modification time back, but not its change time. Files such as those in /proc have no
 * size, and times that mean nothing.
 */
export function versionOf({ size, ino, mtimeMs, ctimeMs }: Stats): string {
  return size === 0 ? "empty" : [size, ino, mtimeMs, ctimeMs].join();
}

/** A version that outlasts a change of a file's name, links or permissions. */
export const identityOf = (version: string): string => version.split(",", 3).join();

/** Whether a file is no longer what was found. If it is gone, only what has it open can go on, and reads it whole. */
export async function hasChanged({ path, version }: InputFile): Promise<boolean> {
  const stats = version === undefined ? undefined : await stat(path).catch(() => undefined);
  return stats !== undefined && versionOf(stats) !== version;
}

/** A login or a query may hold a secret, so neither is part of the name. */
function atUrl(path: string): InputFile {
  if (!isUrl(path) || !URL.canParse(path))
    throw new RunError({ code: "read_failed", reason: "The path is not a valid http or https URL." });
  const { origin, pathname } = new URL(path);
  return { name: origin + pathname, path, size: undefined };
}

export function totalSize(files: readonly InputFile[]): number | undefined {
  return files.some(({ size }) => size === undefined) ? undefined : files.reduce((sum, { size = 0 }) => sum + size, 0);
}

async function expand(pattern: string, folder: string): Promise<string[]> {
  const { glob, convertPathToPattern } = await import("tinyglobby");
  // The search starts below the folders that have no wildcard: given `..`, the library misses the starting folder.
  const wildcard = pattern.search(/[*?]/);
  const root = dirname(pattern.slice(0, wildcard + 1));
  const rest = pattern.slice(wildcard + 1 - basename(pattern.slice(0, wildcard + 1)).length);
  // Brackets and parentheses are common in real names, so they are not wildcards here.
  const escaped = rest.replace(/[^*?]+/g, convertPathToPattern);
  const matches = await glob(escaped, { cwd: resolve(folder, root), expandDirectories: false });
  const names = matches.map((match) => join(root, match));
  return names.sort((one, other) => Buffer.compare(Buffer.from(one), Buffer.from(other)));
}
