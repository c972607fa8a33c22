import { readFileSync } from "node:fs";
import { readdir, readFile, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import yauzl from "yauzl";
import { RunError } from "../../../dsl/errors.js";
import { readXml, unreadable } from "./xml.js";

/** Packages that share connections and parameters: those of one folder, or of one .ispac. */
export interface ProjectFiles {
  /** The folders from the imported path down to it. */
  readonly place: readonly string[];
  /** Where it is, for messages. */
  readonly origin: string;
  /** By name. */
  readonly files: Map<string, Uint8Array>;
  /** The packages that were asked for. Those that they run are imported too. */
  readonly packages: readonly string[];
  /** Packages that its .dtproj lists, and that are not there. */
  readonly absent: readonly string[];
  /** The files that were found where a package says that they are. */
  readonly atSavedPaths: Set<string>;
}

const PACKAGE = /\.dtsx$/i;
const PROJECT = /\.dtproj$/i;
const WANTED = /\.(dtsx|conmgr|params|dtsconfig|dtproj)$/i;
/** Builds leave copies of the packages in the first two. */
const SKIPPED_FOLDER = /^(bin|obj|node_modules|\..*)$/i;
const MOST_UNPACKED_BYTES = 2 ** 30;

const missing = (file: string, reason: string) => new RunError({ code: "missing_package", reason, file });

export async function findProjects(path: string, only?: string): Promise<ProjectFiles[]> {
  let projects: ProjectFiles[];
  try {
    projects = await projectsAt(path);
  } catch (error) {
    if (error instanceof RunError) throw error;
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === "ENOENT") throw missing(path, "There is no such file or folder.");
    throw unreadable(path, `It cannot be read: ${message}`);
  }
  if (only !== undefined) {
    const file = projects[0] && packageCalled(projects[0], only);
    if (file === undefined) throw missing(path, `The project has no package ${only}.`);
    return [{ ...projects[0], packages: [file] }];
  }
  if (projects.some(({ packages }) => packages.length > 0)) return projects;
  throw unreadable(
    path,
    "There is no package in it.",
    "Give a .dtsx, a .dtproj, an .ispac, or a folder that has packages.",
  );
}

async function projectsAt(path: string): Promise<ProjectFiles[]> {
  if ((await stat(path)).isDirectory()) return projectsUnder(path, []);
  if (/\.ispac$/i.test(path)) return [await unpack(path)];
  const project = await readFolder(dirname(path), []);
  if (PROJECT.test(path)) {
    const listed = listedIn(await readFile(path), path);
    const packages = listed.flatMap((name) => fileCalled(project, name) ?? []).sort();
    return [{ ...project, packages, absent: listed.filter((name) => !fileCalled(project, name)) }];
  }
  const files = new Map(project.files).set(basename(path), await readFile(path));
  return [{ ...project, files, packages: [basename(path)] }];
}

async function projectsUnder(folder: string, place: readonly string[]): Promise<ProjectFiles[]> {
  const own = await readFolder(folder, place);
  const listed = [...own.files].flatMap(([name, bytes]) =>
    PROJECT.test(name) ? listedIn(bytes, join(folder, name)) : [],
  );
  const projects: ProjectFiles[] =
    own.packages.length > 0 ? [{ ...own, absent: listed.filter((name) => !fileCalled(own, name)) }] : [];
  const entries = (await readdir(folder, { withFileTypes: true })).filter((entry) => entry.isDirectory());
  for (const name of entries.map((entry) => entry.name).sort())
    if (!SKIPPED_FOLDER.test(name)) projects.push(...(await projectsUnder(join(folder, name), [...place, name])));
  return projects;
}

/** The project deployment model and the package deployment model each have their own list. */
function listedIn(bytes: Uint8Array, path: string): string[] {
  const project = readXml(bytes, path);
  return [
    ...project.descendants("Package").map(({ name }) => name),
    ...project.descendants("DtsPackage").map((entry) => entry.child("Name")?.text ?? ""),
  ].filter((name) => PACKAGE.test(name));
}

async function readFolder(folder: string, place: readonly string[]): Promise<ProjectFiles> {
  const files = new Map<string, Uint8Array>();
  for (const name of (await readdir(folder)).filter((entry) => WANTED.test(entry)).sort())
    if ((await stat(join(folder, name))).isFile()) files.set(name, await readFile(join(folder, name)));
  return projectOf(files, folder, place);
}

async function unpack(path: string): Promise<ProjectFiles> {
  const zip = await yauzl.fromBufferPromise(await readFile(path));
  const files = new Map<string, Uint8Array>();
  let bytes = 0;
  for await (const entry of zip.eachEntry()) {
    if (!WANTED.test(entry.fileName)) continue;
    bytes += entry.uncompressedSize;
    if (bytes > MOST_UNPACKED_BYTES) throw new Error("it unpacks to more than 1 GB.");
    files.set(decodeURIComponent(entry.fileName), await buffer(await zip.openReadStreamPromise(entry)));
  }
  return projectOf(files, path, []);
}

function projectOf(files: ProjectFiles["files"], origin: string, place: readonly string[]): ProjectFiles {
  return {
    place,
    origin,
    files,
    packages: [...files.keys()].filter((name) => PACKAGE.test(name)).sort(),
    absent: [],
    atSavedPaths: new Set(),
  };
}

/** Takes a file from elsewhere, in place of any of its name. */
export function addFile(project: ProjectFiles, path: string): void {
  const name = fileCalled(project, path) ?? basename(path);
  project.files.set(name, readFileSync(path));
  project.atSavedPaths.add(name);
}

export const packageCalled = (project: ProjectFiles, path: string): string | undefined =>
  fileCalled(project, PACKAGE.test(path) ? path : `${path}.dtsx`);

/** A file of the project, by the last name of a Windows path. */
export function fileCalled({ files }: ProjectFiles, path: string): string | undefined {
  const wanted = (path.split(/[\\/]/).at(-1) as string).toLowerCase();
  return [...files.keys()].find((name) => name.toLowerCase() === wanted);
}
