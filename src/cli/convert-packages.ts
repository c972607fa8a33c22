// Converts packages and loads what they become, which shows the tasks that must be linked so as not to race.
import { rmSync } from "node:fs";
import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { RowfuseError } from "../../dsl/errors.js";
import type { Conversion } from "../dtsx/convert.js";
import { writeFiles } from "../dtsx/output-folder.js";
import { AddedLinks } from "../dtsx/races/added-links.js";
import { findLinks } from "../dtsx/races/find-links.js";
import { inputsOf } from "../run/inputs.js";
import type { RunOptions } from "../run/options.js";
import { loadPipeline, type Pipeline } from "./load-pipeline.js";

export type Load = (module: string) => Promise<Pipeline>;

interface Request {
  convert(links: AddedLinks): Promise<Conversion>;
  /** The modules that will be run. */
  wanted(conversion: Conversion): readonly (string | undefined)[];
  /** Asked for after a conversion. */
  values?(): RunOptions;
  readonly isSerial?: boolean;
}

export async function convertInOrder(request: Request): Promise<Conversion & { load: Load }> {
  const links = new AddedLinks();
  const first = await request.convert(links);
  const load = await loaderOf(first.files);
  for (const module of request.wanted(first).filter((each) => each !== undefined)) {
    try {
      const { task } = await load(module);
      const root = first.roots.get(module);
      if (root) findLinks(links, task, root, inputsOf(task.name, request.values?.()), request.isSerial === true);
    } catch (error) {
      // The check or the run that follows meets it again.
      if (!(error instanceof RowfuseError)) throw error;
    }
  }
  if (links.isEmpty) return { ...first, load };
  const second = await request.convert(links);
  return { ...second, load: await loaderOf(second.files) };
}

/** Writes the modules to a private folder, which lasts as long as the process. */
async function loaderOf(files: ReadonlyMap<string, string>): Promise<Load> {
  const folder = await mkdtemp(join(tmpdir(), "rowfuse-package-"));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  await writeFiles(folder, files);
  const loaded = new Map<string, Pipeline>();
  return async (module) => {
    // Without stacks, tasks do not know where they were declared, so no error points into the folder.
    const { stackTraceLimit } = Error;
    Error.stackTraceLimit = 0;
    try {
      const pipeline = loaded.get(module) ?? (await loadPipeline(join(folder, module), { caches: false }));
      loaded.set(module, pipeline);
      return pipeline;
    } finally {
      Error.stackTraceLimit = stackTraceLimit;
    }
  };
}
