import { readFile, realpath } from "node:fs/promises";
import { createRequire } from "node:module";
import { CompileError, RowfuseError } from "../../dsl/errors.js";
import { Task } from "../../dsl/workflow/task.js";
import { lendLibrary, library } from "../package-entry.js";
import { makeCacheFolder } from "./cache-folder.js";
import { loadError } from "./load-error.js";

export interface Pipeline {
  readonly task: Task;
  /** Its file, and those of the user's own that it imports. */
  readonly modules: readonly string[];
  /** Values that come with it, which those of the command line override. */
  readonly params?: Readonly<Record<string, string>>;
  /** Parameters that only its loading takes. */
  readonly spent?: readonly string[];
  /** Puts a line that its run prints in words that fit it. */
  reword?(line: string): string;
}

/** Loads a TypeScript or JavaScript file, and returns the task that it exports as its default. */
export async function loadPipeline(file: string, { caches = true } = {}): Promise<Pipeline> {
  const refuse = (reason: string, hint?: string) =>
    new CompileError({ code: "invalid_pipeline", reason, hint, location: file });
  const [filename, source] = await Promise.all([realpath(file), readFile(file, "utf8")]).catch((error) => {
    throw refuse(error.code === "ENOENT" ? "The file does not exist." : `The file cannot be read: ${error.message}`);
  });
  // Importing it would have Node scan its whole bundle for exports first.
  const { createJiti } = createRequire(import.meta.url)("jiti") as typeof import("jiti");
  // The pipeline gets this very copy of rowfuse, even where none is installed.
  lendLibrary();
  const jiti = createJiti(import.meta.url, {
    virtualModules: { rowfuse: library },
    // The loader's own default is a temporary folder that other users can read.
    fsCache: caches && makeCacheFolder(),
  });
  const preloaded = new Set(Object.keys(jiti.cache));
  try {
    // Unless forced, the loader lets Node try JavaScript first, and runs it a second time if that throws.
    const exports = Object(await jiti.evalModule(source, { filename, async: true, forceTranspile: true }));
    const task = exports.default ?? exports;
    const imported = Object.keys(jiti.cache).filter(
      (module) => !/[\\/]node_modules[\\/]/.test(module) && !preloaded.has(module),
    );
    if (task instanceof Task) return { task, modules: [filename, ...imported] };
  } catch (error) {
    throw error instanceof RowfuseError ? error : loadError(error, file);
  }
  throw refuse(
    "The file's default export is not a data flow or a workflow.",
    'End it with export default dataFlow("name", [...]) or workflow("name", [...]).',
  );
}
