import { chmod, stat } from "node:fs/promises";
import { basename, resolve } from "node:path";
import type { FileSystemSettings } from "../../../../dsl/workflow/operations/file-system.js";
import { ignoreMissing } from "../../../commit/file-system.js";
import { checkFlag } from "../../../values/check-flag.js";
import { invalidOption } from "../../../values/invalid-option.js";
import type { OperationContext, Perform, Resolved } from "../operation.js";
import { deleteFile, deleteFolder } from "./deletion.js";
import { refuseEmptyName } from "./guards.js";
import { checkPath, fileFailure, missing } from "./paths.js";
import { targetPathOf, transfer } from "./transfer.js";
import { createFolders } from "./workspace.js";

type Settings = Resolved<FileSystemSettings>;
type Work = readonly [participle: string, work: (context: OperationContext) => Promise<void>];

export async function prepare(settings: Settings): Promise<Perform> {
  const path = checkPath("path", settings.path);
  refuseEmptyName(path, settings.parts ?? []);
  const [participle, work] = workOf(settings, path);
  return async (context) => {
    await work(context).catch((cause) => Promise.reject(fileFailure(cause, path, participle)));
    return undefined;
  };
}

function workOf(settings: Settings, path: string): Work {
  switch (settings.verb) {
    case "createFolder":
      return ["created", ({ folder, fsync }) => createFolders(resolve(folder, path), fsync)];
    case "deleteFile":
      return ["deleted", (context) => deleteFile(context, path)];
    case "deleteFolder":
      return ["deleted", (context) => deleteFolder(context, path, false)];
    case "emptyFolder":
      return ["emptied", (context) => deleteFolder(context, path, true)];
    case "setAttributes": {
      const readOnly = checkFlag("readOnly", settings.readOnly);
      return ["changed", ({ folder }) => setReadOnly(folder, path, readOnly)];
    }
    default:
      return transferOf(settings, path);
  }
}

function transferOf({ verb, ...settings }: Settings, from: string): Work {
  const isRename = verb === "renameFile";
  const to = checkPath(isRename ? "newName" : "to", settings.to);
  if (isRename && (basename(to) !== to || to === "." || to === ".."))
    throw invalidOption("newName", to, "Give a name without a folder, or use moveFile().");
  const overwrite = checkFlag("overwrite", settings.overwrite);
  const contents = checkFlag("contents", settings.contents ?? false);
  const [isMove, isFolder] = [!verb.startsWith("copy"), verb.endsWith("Folder")];
  const work = async (context: OperationContext) => {
    const job = { context, isMove, isFolder, overwrite, contents };
    const target = isRename ? resolve(context.folder, from, "..", to) : await targetPathOf(job, from, to);
    await transfer(job, from, target);
  };
  return [isMove ? "moved" : "copied", work];
}

async function setReadOnly(folder: string, given: string, readOnly: boolean): Promise<void> {
  const path = resolve(folder, given);
  const found = await stat(path).catch(ignoreMissing);
  if (found === undefined) throw missing(given, folder);
  await chmod(path, 0o7777 & (readOnly ? found.mode & ~0o222 : found.mode | 0o200));
}
