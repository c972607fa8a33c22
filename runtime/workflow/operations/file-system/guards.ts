// Folders are told apart by what they are, since links and letter case give one folder many paths.
import { realpath, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname } from "node:path";
import { RunError } from "../../../../dsl/errors.js";
import { ignoring } from "../../../commit/file-system.js";
import { invalidOption } from "../../../values/invalid-option.js";

const unreachable = ignoring("ENOENT", "ENOTDIR", "EACCES");

export async function areSame(...paths: [string, string]): Promise<boolean> {
  const [one, other] = await Promise.all(paths.map((path) => stat(path, { bigint: true }).catch(unreachable)));
  return one !== undefined && one.dev === other?.dev && one.ino === other.ino;
}

/** Whether a real path is this folder, or is below it. */
export async function holds(folder: string, path: string): Promise<boolean> {
  return (await areSame(folder, path)) || (dirname(path) !== path && holds(folder, dirname(path)));
}

export async function refuseProtected(folder: string, workingFolder: string): Promise<void> {
  const refuse = (what: string): never => {
    const hint = "Check the path, and the parameters that it is made of.";
    throw new RunError({ code: "protected_folder", reason: `This is ${what}.`, file: folder, hint });
  };
  const real = await realpath(folder);
  if (dirname(real) === real) refuse("the root folder");
  for (const [name, path] of Object.entries({ working: workingFolder, home: homedir() })) {
    for (const spelling of [path, (await realpath(path).catch(unreachable)) ?? path])
      if (await holds(folder, spelling)) refuse(`the ${name} folder, or a folder above it`);
  }
}

/** Without its parameter, `out/${day}` would be all of `out`, and `${base}/data` would start at the root. */
export function refuseEmptyName(path: string, parts: readonly unknown[]): void {
  const marked = parts.map((part) => (part === "" || part === null ? "\0" : String(part))).join("");
  if (marked.split(/[/\\]/).some((name) => name !== "" && name.replaceAll("\0", "") === ""))
    throw invalidOption("path", path, "A Ref that stands for a folder's name in this path is empty. Give it a value.");
}
