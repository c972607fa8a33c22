import { writeFileSync } from "node:fs";
import { basename } from "node:path";
import { parse } from "acorn";
import { build } from "esbuild";

/** Every run loads the first two. The others are ES modules alone, which not every Node can `require`. */
const INCLUDED = /^(acorn|immer|hyparquet.*)$/;

/**
 * Builds the command as one script, and dist/cli.js, which starts it: see src/cli/launch.ts.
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
    external: external.filter((name) => !INCLUDED.test(name)),
    plugins: [sharedTables, ...plugins],
    format: "iife",
    globalName: "command",
    banner: { js: '(function (require, importModule, moduleUrl) {"use strict";' },
    footer: { js: "return command})" },
    define: { "import.meta.url": "moduleUrl" },
    write: false,
  });
  writeFileSync("dist/command.cjs", withImportsCalled(command.outputFiles[0].text));
  await build({ ...options, entryPoints: ["src/cli/launch.ts"], outfile: "dist/cli.js", format: "esm" });
  return command;
}

/** A cached script cannot use `import()`, so each becomes a call of `importModule`. */
function withImportsCalled(script) {
  const ends = [];
  const visit = (node) => {
    if (node?.type === "ImportExpression") ends.push(node.start + "import".length);
    if (typeof node === "object") for (const key in node) visit(node[key]);
  };
  visit(parse(script, { ecmaVersion: "latest" }));
  ends.sort((one, other) => one - other);
  return [0, ...ends].map((start, index) => script.slice(start, ends[index])).join("Module");
}
