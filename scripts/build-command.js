import { chmodSync, mkdirSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { build } from "esbuild";
import { moduleAsScript } from "./module-as-script.js";
import { oneCore } from "./one-core.js";

/** Every run loads these, so they are compiled with the command. */
const INCLUDED = ["acorn", "immer"];

/**
 * Builds the command as scripts in dist/command, and dist/cli.cjs, which starts them.
 * @param library The library's build, whose large tables the command loads and does not repeat.
 */
export async function buildCommand({ external, plugins, ...options }, library) {
  const chunks = Object.entries(library.metafile.outputs);
  const sharedTables = {
    name: "shared-tables",
    setup(bundler) {
      bundler.onResolve({ filter: /^opencc-js\// }, ({ path }) => {
        const [chunk] = chunks.find(([, { entryPoint }]) => entryPoint === `on-demand:${path}`);
        return { path: `./${basename(chunk)}`, external: true };
      });
    },
  };
  const command = await build({
    ...options,
    entryPoints: ["src/cli/main.ts"],
    external: external.filter((name) => !INCLUDED.includes(name)),
    plugins: [sharedTables, ...plugins, oneCore("./src/cli/main.js")],
    outdir: "dist/command",
    format: "esm",
    splitting: true,
    write: false,
  });
  // Names with hashes would leave new files of compiled code behind at each upgrade.
  const files = command.outputFiles.map(({ path }) => `./${basename(path)}`);
  const names = new Map(files.map((file, index) => [file, file === "./main.js" ? "./main.cjs" : `./${index}.cjs`]));
  mkdirSync("dist/command", { recursive: true });
  const rename = (specifier) => names.get(specifier) ?? specifier;
  for (const [index, { text }] of command.outputFiles.entries())
    writeFileSync(`dist/command/${rename(files[index])}`, moduleAsScript(text, rename));
  await build({ ...options, entryPoints: ["src/cli/launch.ts"], outfile: "dist/cli.cjs", format: "cjs" });
  chmodSync("dist/cli.cjs", 0o755);
  return command;
}
