// Checks of the paths that tasks are given, and what is said when they fail.

import type { Stats } from "node:fs";
import { lstat } from "node:fs/promises";
import { sep } from "node:path";
import { RowfuseError, RunError } from "../../../../dsl/errors.js";
import { ignoreMissing } from "../../../commit/file-system.js";
import { hasScheme } from "../../../connectors/input-files.js";
import { invalidOption } from "../../../values/invalid-option.js";
import { hasWildcard } from "../wildcards.js";

export const endsWithSlash = (path: string): boolean => path.endsWith("/") || path.endsWith(sep);

/** What is at a path, which may be a symbolic link. */
export const entryAt = (path: string): Promise<Stats | undefined> => lstat(path).catch(ignoreMissing);

export function checkPath(option: string, given: unknown): string {
  if (typeof given === "string" && hasScheme(given))
    throw invalidOption(option, `${given.split("//")[0]}//…`, "Give a local path, not a URL.");
  if (typeof given === "string" && given.trim() !== "" && !given.includes("\0")) return given;
  throw invalidOption(option, given, "Give a path.");
}

export function missing(file: string, folder: string): RunError {
  const hint = hasWildcard(file)
    ? "This task takes no wildcards. Put it in forEach(files(pattern), (file) => ...)."
    : `Check the path. Relative paths start at ${folder}.`;
  return new RunError({ code: "missing_file", reason: "There is no such file or folder.", file, hint });
}

export function wrongKind(file: string, found: Stats, hint: string): RunError {
  const kinds = { folder: found.isDirectory(), file: found.isFile(), "symbolic link": found.isSymbolicLink() };
  const kind = Object.entries(kinds).find(([, is]) => is)?.[0] ?? "device, pipe or socket";
  return new RunError({ code: "wrong_kind", reason: `This is a ${kind}.`, file, hint });
}

/** @param verb What was to be done, as in "moved". */
export function fileFailure(cause: unknown, file: string, verb: string): RowfuseError {
  if (cause instanceof RowfuseError) return cause;
  const reason = `It cannot be ${verb}: ${(cause as Error).message}`;
  const hint = "Check the path, its permissions and the free space.";
  return new RunError({ code: "write_failed", reason, file, hint }, { cause });
}
