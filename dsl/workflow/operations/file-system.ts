// The tasks that work on local files and folders.
import { type Builder, checkOptions, checkText } from "../arguments.js";
import { operationTask } from "../operation.js";
import { labelOfRef, Ref, type Setting } from "../ref.js";
import type { Task } from "../task.js";

export interface OverwriteOptions {
  /** Whether a file that is already there may be replaced. By default the task fails instead. */
  readonly overwrite?: Setting<boolean>;
}

interface FolderOptions extends OverwriteOptions {
  /**
   * Whether what is in the source goes directly into the target, whether or not that exists.
   * @example copyFolder("reports", "backup", { contents: true })
   */
  readonly contents?: Setting<boolean>;
}

interface FileAttributes {
  /** True takes away everyone's right to write. False gives the owner's back. */
  readonly readOnly: Setting<boolean>;
}

type TransferVerb = "copyFile" | "moveFile" | "renameFile" | "copyFolder" | "moveFolder";
type PathVerb = "deleteFile" | "createFolder" | "deleteFolder" | "emptyFolder" | "setAttributes";

export interface FileSystemSettings extends FolderOptions, Partial<FileAttributes> {
  readonly verb: TransferVerb | PathVerb;
  readonly path: Setting<string>;
  /** What the path of a folder that is taken away is made of. Only a Ref among them can be empty. */
  readonly parts?: readonly Setting<string>[];
  readonly to?: Setting<string>;
}

/**
 * Copies a file. A `to` that ends with a slash, or is a folder, means into that folder.
 * @example copyFile("out/orders.csv", "backup/", { overwrite: true })
 */
export function copyFile(from: Setting<string>, to: Setting<string>, options: OverwriteOptions = {}): Task {
  return transferTask(copyFile, "copyFile", from, to, options);
}

/**
 * Moves a file, also to another file system. A `to` that ends with a slash, or is a folder, means into that folder.
 * @example forEach(files("in/*.csv"), (file) => moveFile(file.path, "archive/"))
 */
export function moveFile(from: Setting<string>, to: Setting<string>, options: OverwriteOptions = {}): Task {
  return transferTask(moveFile, "moveFile", from, to, options);
}

/**
 * Gives a file another name in its folder.
 * @example renameFile(file.path, text`${file.stem}.done`)
 */
export function renameFile(path: Setting<string>, newName: Setting<string>, options: OverwriteOptions = {}): Task {
  return transferTask(renameFile, "renameFile", path, newName, options);
}

/**
 * Copies a folder and all that is in it. With `overwrite`, it is merged into a folder that is already there.
 * @example copyFolder("reports", "backup/", { overwrite: true })
 */
export function copyFolder(from: Setting<string>, to: Setting<string>, options: FolderOptions = {}): Task {
  return transferTask(copyFolder, "copyFolder", from, to, options);
}

/**
 * Moves a folder and all that is in it. With `overwrite`, it is merged into a folder that is already there.
 * @example moveFolder("in/today", path`archive/${day}`)
 */
export function moveFolder(from: Setting<string>, to: Setting<string>, options: FolderOptions = {}): Task {
  return transferTask(moveFolder, "moveFolder", from, to, options);
}

/**
 * Deletes a file, if it is there.
 * @example deleteFile("in/ready.flag")
 */
export function deleteFile(path: Setting<string>): Task {
  return pathTask(deleteFile, { verb: "deleteFile", path }, true);
}

/**
 * Creates a folder and those above it, unless it is there.
 * @example createFolder("archive/2026")
 */
export function createFolder(path: Setting<string>): Task {
  return pathTask(createFolder, { verb: "createFolder", path }, false);
}

/**
 * Deletes a folder and all that is in it, if it is there. Symbolic links are removed, never followed.
 * @example job.onEnd(deleteFolder("scratch"))
 */
export function deleteFolder(path: Setting<string>): Task {
  return pathTask(deleteFolder, { verb: "deleteFolder", path, parts: partsOf(path) }, true);
}

/**
 * Deletes all that is in a folder, and keeps the folder. Symbolic links are removed, never followed.
 * @example emptyFolder("scratch")
 */
export function emptyFolder(path: Setting<string>): Task {
  return pathTask(emptyFolder, { verb: "emptyFolder", path, parts: partsOf(path) }, true);
}

/**
 * Makes a file or a folder read-only, or writable again.
 * @example setAttributes("archive/orders.csv", { readOnly: true })
 */
export function setAttributes(path: Setting<string>, attributes: FileAttributes): Task {
  checkOptions(setAttributes, attributes, ["readOnly"]);
  return pathTask(setAttributes, { verb: "setAttributes", path, readOnly: attributes.readOnly }, false);
}

function pathTask(builder: Builder, settings: FileSystemSettings, removes: boolean): Task {
  checkText(builder, settings.path, "a path");
  return operationTask(builder, nameOf(settings), { family: "fileSystem", settings: () => settings, removes });
}

function transferTask(
  builder: Builder,
  verb: TransferVerb,
  path: Setting<string>,
  to: Setting<string>,
  options: FolderOptions,
): Task {
  checkText(builder, path, "a path");
  checkText(builder, to, verb === "renameFile" ? "a new name" : "a path to go to");
  const isOfFile = verb.endsWith("File");
  checkOptions(builder, options, isOfFile ? ["overwrite"] : ["overwrite", "contents"]);
  const { overwrite = false, ...others } = options;
  const settings = { verb, path, to, overwrite, parts: verb === "moveFolder" ? partsOf(path) : [], ...others };
  return operationTask(builder, nameOf(settings), {
    family: "fileSystem",
    settings: () => settings,
    reads: () => [path],
    target: to,
    writes: isOfFile && overwrite !== false ? [replacedBy(verb, path, to)] : [],
    removes: !verb.startsWith("copy"),
  });
}

/** A path that differs from pass to pass when the replaced file does. */
function replacedBy(verb: TransferVerb, from: Setting<string>, to: Setting<string>): Setting<string> {
  if (verb === "renameFile") return new Ref({ kind: "path", parts: [from, "/../", to] });
  return /[/\\]$/.test(labelOfRef(to)) ? new Ref({ kind: "path", parts: [to, from] }) : to;
}

function nameOf({ verb, path }: FileSystemSettings): string {
  return `${verb.replace(/[A-Z]/, (capital) => ` ${capital.toLowerCase()}`)} ${labelOfRef(path)}`;
}

function partsOf(path: Setting<unknown>): Setting<string>[] {
  if (path instanceof Ref && "parts" in path.source) return path.source.parts.flatMap(partsOf);
  return path === "" ? [] : [path as Setting<string>];
}
