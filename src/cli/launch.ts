#!/usr/bin/env node
// Starts the command. Parsing it would be a third of a small run, so V8's compiled form of it is kept. Node 20 can do
// that only for scripts, so the build makes each of the command's modules into one.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { ScriptCache } from "./script-cache.js";

/** What scripts/module-as-script.js makes of a module. */
type ModuleScript = (load: (name: string) => unknown, moduleUrl: string) => Promise<unknown>;

const scripts = new ScriptCache(join(__dirname, "command"));
const modules = new Map<string, Promise<unknown>>();

function load(name: string): unknown {
  if (!/^\.\/.*\.cjs$/.test(name)) return process.getBuiltinModule(name) ?? import(name);
  if (!modules.has(name)) {
    const evaluate: ModuleScript = scripts.compile(name).runInThisContext();
    modules.set(name, evaluate(load, pathToFileURL(__filename).href));
  }
  return modules.get(name);
}

// By the end of a run, V8 has compiled the functions that runs call.
void (load("./main.cjs") as Promise<typeof import("./main.js")>).then(({ main }) =>
  main(process.argv.slice(2), () => scripts.keep()),
);
