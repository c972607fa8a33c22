// Runs a package by the same route as an import: its modules are written to a private folder, and loaded from there.
import { stat } from "node:fs/promises";
import { compileWorkflow } from "../../compiler/workflow/compile-workflow.js";
import { didYouMean } from "../../dsl/did-you-mean.js";
import { amended, RowfuseError } from "../../dsl/errors.js";
import { printable } from "../../dsl/wording.js";
import { RACE_HINT } from "../../runtime/workflow/races.js";
import { variableFor } from "../../runtime/workflow/values/inputs.js";
import { convert } from "../dtsx/convert.js";
import { AddedLinks } from "../dtsx/races/added-links.js";
import type { Xml } from "../dtsx/read/xml.js";
import { WorkflowError } from "../run/workflow/workflow-report.js";
import { ConfigurationTables } from "./configuration-tables.js";
import { convertInOrder } from "./convert-packages.js";
import type { Pipeline } from "./load-pipeline.js";
import { Adjuster, type PackageChanges, warn } from "./package-changes.js";
import { unfinishedPackage } from "./unfinished-package.js";
import { usageError } from "./usage.js";

const PACKAGE_RACE_HINT =
  "The package does not link these tasks. Give them a precedence constraint, or have all tasks take turns with --concurrency 1, or dtexec's /MaxConcurrent 1.";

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
  const tables = new ConfigurationTables({ ...changes.connections, ...changes.params }, () => !changes.isOffline);
  let adjuster = new Adjuster(changes);
  const { entry, load, packages, secrets, errors, connections } = await convertInOrder({
    convert: (links) =>
      tables.around((entries) => {
        adjuster = new Adjuster(changes);
        return convert(path, links, entries, adjuster.adjust, changes.only);
      }),
    wanted: ({ entry }) => [entry.module],
    values: () => ({
      params: { ...changes.connections, ...Object.fromEntries(adjuster.repointed), ...changes.params },
      mapPaths: changes.mapPaths,
    }),
    isSerial: changes.concurrency === 1,
  });
  const { repointed, found } = adjuster;
  for (const message of adjuster.warnings) warn(message);
  if (entry.module === undefined) throw errors.find(({ file }) => file?.endsWith(entry.package)) ?? errors[0];
  for (const [name, value] of Object.entries(changes.connections ?? {}).filter(([given]) => !found.has(given))) {
    // A package can name one that no file defines.
    if (!connections.includes(name))
      throw usageError(`The package has no connection ${JSON.stringify(name)}.`, didYouMean(name, connections));
    repointed.set(name, value);
  }
  for (const { where, message } of packages.flatMap(({ notes }) => notes).filter(({ isWarning }) => isWarning))
    warn(`${where}: ${message}`);

  const pipeline = await load(entry.module);
  const isSuperseded = (name: string) => adjuster.isForAnotherServer(name) || variableFor(name) in process.env;
  const used = compileWorkflow(pipeline.task).parameters.open.map(({ name }) => name);
  const params = [...[...secrets].filter(([name]) => !isSuperseded(name)), ...repointed].filter(([name]) =>
    used.includes(name),
  );
  async function rethrow(error: unknown): Promise<never> {
    if (error instanceof RowfuseError && error.hint === RACE_HINT) {
      const reworded = amended(error, { hint: PACKAGE_RACE_HINT });
      throw error instanceof WorkflowError ? new WorkflowError(reworded, error.report) : reworded;
    }
    if (!(error instanceof RowfuseError) || error.code !== "unfinished") throw error;
    const saved = changes.settings?.length
      ? (
          await convert(
            path,
            new AddedLinks(),
            tables.known,
            new Adjuster({ ...changes, settings: [] }).adjust,
            changes.only,
          )
        ).packages
      : packages;
    throw unfinishedPackage(
      error,
      packages.flatMap(({ items }) => items),
      saved.flatMap(({ items }) => items),
    );
  }
  const reword = (line: string) => line.replace(RACE_HINT, PACKAGE_RACE_HINT);
  const spent = [...tables.parameters].filter((name) => !used.includes(name));
  return { ...pipeline, reword, spent, params: Object.fromEntries(params), root: adjuster.root as Xml, rethrow };
}

const isProject = async (path: string) =>
  /\.(ispac|dtproj)$/i.test(path) || (await stat(path).catch(() => undefined))?.isDirectory();
