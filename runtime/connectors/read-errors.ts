// Why a file cannot be read.
import { RunError } from "../../dsl/errors.js";
import type { Problem } from "../values/problem.js";

export function missing(file: string, reason: string, folder: string): RunError {
  return new RunError({
    code: "missing_file",
    reason,
    file,
    hint: `Check the path. Relative paths start at ${folder}.`,
  });
}

/** A problem that fails the run, since it is not one row's. */
export function fileError({ code, reason, details }: Problem, file: string | undefined, line?: number): RunError {
  return new RunError({ code, reason, ...details, file, line });
}

export function changed({ name }: { readonly name: string }): RunError {
  const reason = "The file changed while it was being read.";
  return new RunError({ code: "file_changed", reason, file: name, hint: "Run again when nothing is writing to it." });
}

export function unreadable(file: string, cause: Error): RunError {
  return new RunError({ code: "read_failed", reason: `The file cannot be read: ${cause.message}`, file }, { cause });
}

export function emptyFile(file: string | undefined, hint?: string): RunError {
  return new RunError({ code: "empty_file", reason: "The file is empty.", file, hint });
}
