// Runs a package by the same route as an import: its modules are written to a private folder, and loaded from there.
import { rmSync } from "node:fs";
import { mkdtemp, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { compileWorkflow } from "../../compiler/workflow/compile-workflow.js";
import { didYouMean } from "../../dsl/did-you-mean.js";
import { RowfuseError } from "../../dsl/errors.js";
import { printable } from "../../dsl/wording.js";
import { variableFor } from "../../runtime/workflow/values/inputs.js";
import { convert } from "../dtsx/convert.js";
import { writeFiles } from "../dtsx/output-folder.js";
import type { Xml } from "../dtsx/read/xml.js";
import { loadPipeline, type Pipeline } from "./load-pipeline.js";
import { Adjuster, type PackageChanges, warn } from "./package-changes.js";
import { unfinishedPackage } from "./unfinished-package.js";
import { usageError } from "./usage.js";

interface Package extends Pipeline {
  readonly root: Xml;
  /** Throws an error of its run, in words that fit a package. */
  rethrow(error: unknown): Promise<never>;
}

export async function loadPackage(path: string, changes: PackageChanges): Promise<Package> {
  if (changes.only === undefined && (await isProject(path)))
    throw usageError(
      `${printable(path)} is not one package.`,
      "Give a .dtsx, or use rowfuse dtexec with /Project and /Package.",
    );
  const adjuster = new Adjuster(changes);
  const { repointed, found } = adjuster;
  const { entry, files, packages, secrets, errors, connections } = await convert(path, adjuster.adjust, changes.only);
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
  const isSuperseded = (name: string) => adjuster.isForAnotherServer(name) || variableFor(name) in process.env;
  const used = compileWorkflow(pipeline.task).parameters.open.map(({ name }) => name);
  const params = [...[...secrets].filter(([name]) => !isSuperseded(name)), ...repointed].filter(([name]) =>
    used.includes(name),
  );
  async function rethrow(error: unknown): Promise<never> {
    if (!(error instanceof RowfuseError) || error.code !== "unfinished") throw error;
    const saved = changes.settings?.length
      ? (await convert(path, new Adjuster({ ...changes, settings: [] }).adjust, changes.only)).packages
      : packages;
    throw unfinishedPackage(
      error,
      packages.flatMap(({ items }) => items),
      saved.flatMap(({ items }) => items),
    );
  }
  return { ...pipeline, params: Object.fromEntries(params), root: adjuster.root as Xml, rethrow };
}

const isProject = async (path: string) =>
  /\.(ispac|dtproj)$/i.test(path) || (await stat(path).catch(() => undefined))?.isDirectory();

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
