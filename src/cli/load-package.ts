// Runs a package by the same route as an import: its modules are written to a private folder, and loaded from there.
import { rmSync, statSync } from "node:fs";
import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { compileWorkflow } from "../../compiler/workflow/compile-workflow.js";
import { didYouMean } from "../../dsl/did-you-mean.js";
import { RowfuseError } from "../../dsl/errors.js";
import { printable } from "../../dsl/wording.js";
import { PathMap } from "../../runtime/windows/path-map.js";
import { variableFor } from "../../runtime/workflow/values/inputs.js";
import { convert } from "../dtsx/convert.js";
import { writeFiles } from "../dtsx/output-folder.js";
import type { Project } from "../dtsx/project.js";
import { configurationPathsOf } from "../dtsx/read/configurations.js";
import { addFile } from "../dtsx/read/find-projects.js";
import { connectionCalled, type Target, targetOf } from "../dtsx/read/property-paths.js";
import type { Xml } from "../dtsx/read/xml.js";
import { hasSecret } from "../dtsx/values/secrets.js";
import { loadPipeline, type Pipeline } from "./load-pipeline.js";
import { unfinishedPackage } from "./unfinished-package.js";
import { usageError } from "./usage.js";

export type PropertySetting = readonly [path: string, value: string, need?: "optional"];

export interface PackageChanges {
  /** One package of the project at the path. */
  readonly only?: string;
  /** By name. */
  readonly connections?: Readonly<Record<string, string>>;
  readonly mapPaths?: Readonly<Record<string, string>>;
  /** Later ones win. */
  readonly settings?: readonly PropertySetting[];
}

/** The properties that say where a connection leads. */
const PLACES = ["ConnectionString", "ExcelFilePath", "SmtpServer", "ServerName", "ServerPort"];

interface Package extends Pipeline {
  readonly root: Xml;
  /** Throws an error of its run, in words that fit a package. */
  rethrow(error: unknown): Promise<never>;
}

export async function loadPackage(path: string, changes: PackageChanges): Promise<Package> {
  if (changes.only === undefined && isProject(path))
    throw usageError(
      `${printable(path)} is not one package.`,
      "Give a .dtsx, or use rowfuse dtexec with /Project and /Package.",
    );
  const repointed = new Map<string, string>();
  const found = new Set<string>();
  let root: Xml | undefined;
  const [moved, givenPasswords] = [new Set<string>(), new Set<string>()];
  function adjust(own: Xml, shared: Project, isChild: boolean, settings = changes.settings ?? []): void {
    if (!isChild) root = own;
    for (const setting of isChild ? [] : settings) {
      const target = applySetting(setting, own, shared);
      if (target === undefined) continue;
      if (PLACES.includes(target.property)) moved.add(target.owner.name);
      if (target.property.endsWith("Password") || hasSecret(setting[1]))
        givenPasswords.add(`${target.owner.name}.password`);
    }
    for (const [name, value] of Object.entries(changes.connections ?? {})) {
      const connection = connectionCalled(name, own, shared);
      if (connection === undefined) continue;
      found.add(name);
      if (!repoint(connection, value)) repointed.set(connection.name.replaceAll("=", "_"), value);
    }
    addNamedFiles(own, shared, new PathMap(changes.mapPaths ?? {}, process.cwd()));
  }
  const { entry, files, packages, secrets, errors, connections } = await convert(path, adjust, changes.only);
  if (entry.module === undefined) throw errors.find(({ file }) => file?.endsWith(entry.package)) ?? errors[0];
  for (const [name, value] of Object.entries(changes.connections ?? {}).filter(([given]) => !found.has(given))) {
    // A package can name one that no file defines.
    if (!connections.includes(name))
      throw usageError(`The package has no connection ${JSON.stringify(name)}.`, didYouMean(name, connections));
    repointed.set(name, value);
  }
  for (const { where, message } of packages.flatMap(({ notes }) => notes).filter(({ isWarning }) => isWarning))
    warn(`${where}: ${message}`);

  const pipeline = await loadModules(files, entry.module);
  // A saved password is for the saved server.
  const isSuperseded = (name: string) =>
    ([repointed, moved].some((names) => names.has(name.replace(/\.password$/, ""))) && !givenPasswords.has(name)) ||
    variableFor(name) in process.env;
  const used = compileWorkflow(pipeline.task).parameters.open.map(({ name }) => name);
  const params = [...[...secrets].filter(([name]) => !isSuperseded(name)), ...repointed].filter(([name]) =>
    used.includes(name),
  );
  async function rethrow(error: unknown): Promise<never> {
    if (!(error instanceof RowfuseError) || error.code !== "unfinished") throw error;
    const saved = changes.settings?.length
      ? (await convert(path, (own, shared, isChild) => adjust(own, shared, isChild, []), changes.only)).packages
      : packages;
    throw unfinishedPackage(
      error,
      packages.flatMap(({ items }) => items),
      saved.flatMap(({ items }) => items),
    );
  }
  return { ...pipeline, params: Object.fromEntries(params), root: root as Xml, rethrow };
}

const isProject = (path: string) =>
  /\.(ispac|dtproj)$/i.test(path) || statSync(path, { throwIfNoEntry: false })?.isDirectory();

const warn = (message: string) => process.stderr.write(`rowfuse: ${printable(message)}\n`);

function applySetting([path, value, need]: PropertySetting, root: Xml, project: Project): Target | undefined {
  const target = targetOf(path, root, project);
  const problem = `The package has nothing at ${printable(path)}.`;
  if (target) target.owner.assigned.set(target.property, value);
  else if (need === "optional") warn(problem);
  else throw usageError(problem, "Write a path such as \\Package.Variables[User::Day].Value.");
  return target;
}

/** Gives whether that is all it takes. A database, a path or a URL is left to the connection's parameter. */
function repoint(connection: Xml, value: string): boolean {
  for (const expression of connection.all("PropertyExpression"))
    if (PLACES.includes(expression.name)) expression.text = "";
  const kind = connection.get("CreationName") ?? "";
  const isInSsisForm = /^(SMTP|FTP|EXCEL)$/.test(kind) && !value.includes("://");
  // A child package is found when its parent is converted.
  if (isInSsisForm || kind === "FILE") connection.assigned.set("ConnectionString", value);
  return isInSsisForm;
}

/** Configuration files and child packages come from where the package says, if they are there, or else from beside it. */
function addNamedFiles(root: Xml, { source }: Project, paths: PathMap): void {
  const children = root
    .all("ConnectionManager")
    .map(({ assigned, data }) => assigned.get("ConnectionString") ?? data.get("ConnectionString") ?? "")
    .filter((path) => /\.dtsx$/i.test(path));
  for (const path of [...configurationPathsOf(root), ...children]) {
    try {
      if (statSync(paths.localOf(path)).isFile()) addFile(source, paths.localOf(path));
    } catch {
      // It is missing or not mapped, and the conversion says so if it is not beside the package either.
    }
  }
}

async function loadModules(files: ReadonlyMap<string, string>, entry: string): Promise<Pipeline> {
  const folder = await mkdtemp(join(tmpdir(), "rowfuse-package-"));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  await writeFiles(folder, files);
  // Without stacks, tasks do not know where they were declared, so no error points into the folder.
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    return await loadPipeline(join(folder, entry), { caches: false });
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}
