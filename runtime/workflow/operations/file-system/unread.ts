import { readdir, stat } from "node:fs/promises";
import { join, sep } from "node:path";
import { RunError } from "../../../../dsl/errors.js";
import { ignoreMissing } from "../../../commit/file-system.js";
import { identityOf, versionOf } from "../../../connectors/input-files.js";
import { CHANGED, loadedClaim } from "../../loaded-files.js";
import type { OperationContext } from "../operation.js";

/** Call before taking a file or a folder away. Rows that came after the run loaded a file would be lost with it. */
export async function refuseUnread(context: OperationContext, path: string, isFolder: boolean): Promise<void> {
  if (isFolder && !context.hasClaimed(loadedClaim(path + sep))) return;
  for await (const file of isFolder ? filesIn(path) : [path]) {
    const stats = context.hasClaimed(loadedClaim(file)) ? await stat(file).catch(ignoreMissing) : undefined;
    if (stats && !context.hasClaimed(loadedClaim(file, identityOf(versionOf(stats))))) await refuse(context, file);
  }
}

async function refuse(context: OperationContext, file: string): Promise<never> {
  await context.claim(CHANGED + file);
  throw new RunError({
    code: "file_changed",
    reason: "The file has changed since this run loaded it, so it is left where it is.",
    hint: "To load it as it is now, start again with --restart. To take it away unread, add --resume --fixed.",
    file,
  });
}

async function* filesIn(folder: string): AsyncGenerator<string> {
  for (const entry of (await readdir(folder, { withFileTypes: true }).catch(ignoreMissing)) ?? []) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) yield* filesIn(path);
    else yield path;
  }
}
