// Builds dist/: the library and CLI as bundles, with the WebAssembly kernels and the worker's code inside them.
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { assembleKernels } from "./assemble-kernels.js";
import { buildCommand } from "./build-command.js";
import { licencesOf, portablePackages } from "./embed-packages.js";
import { hashSource } from "./hash-source.js";
import { oneCore } from "./one-core.js";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
rmSync("dist", { recursive: true, force: true });

const common = { bundle: true, platform: "node", target: "node20.19", metafile: true, logLevel: "warning" };

// A worker is started from text, so it has no folder to find packages from. It includes those that it needs.
const worker = await build({
  ...common,
  entryPoints: ["runtime/execution/worker-entry.ts"],
  // Outside a function its names would be globals, and V8 would then allocate each Decimal in the hot loops.
  banner: { js: `/* This includes fuzzball.\n${readFileSync("node_modules/fuzzball/LICENSE.md", "utf8")}*/(() => {` },
  footer: { js: "})();" },
  minify: true,
  write: false,
});
const taker = await build({ ...common, entryPoints: ["src/spread/taker-entry.ts"], minify: true, write: false });
const [reportScript, reportStyle] = await Promise.all(
  ["main.ts", "styles/main.css"].map(async (file) => {
    const browser = { bundle: true, minify: true, write: false, format: "iife", logLevel: "warning" };
    return (await build({ ...browser, entryPoints: [`src/report/browser/${file}`] })).outputFiles[0].text;
  }),
);
const embedded = {
  "embedded:build": hashSource(),
  "embedded:version": JSON.parse(readFileSync("package.json", "utf8")).version,
  "embedded:report-script": reportScript,
  "embedded:report-style": reportStyle,
  "embedded:worker": worker.outputFiles[0].text,
  "embedded:taker": taker.outputFiles[0].text,
  "embedded:kernels": Buffer.from(await assembleKernels()).toString("base64"),
};

const { dependencies, peerDependencies } = JSON.parse(readFileSync("package.json", "utf8"));
const external = Object.keys({ ...dependencies, ...peerDependencies });
const embed = {
  name: "embed",
  setup(bundler) {
    bundler.onResolve({ filter: /^embedded:/ }, ({ path }) => ({ path, namespace: "embedded" }));
    bundler.onLoad({ filter: /./, namespace: "embedded" }, ({ path }) => ({
      contents: embedded[path],
      loader: "text",
    }));
  },
};
const published = {
  ...common,
  external,
  // Less to parse at each start. Names stay, and lines stay short, so that stack traces can still be read.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  plugins: [portablePackages, embed],
};
const index = { ...common, entryPoints: ["src/index.ts"], packages: "external", format: "esm", write: false };
const [{ exports: names }] = Object.values((await build(index)).metafile.outputs);
const library = await build({
  ...published,
  stdin: {
    contents: `import { library } from "./src/package-entry.js"; export const { ${names} } = library;`,
    resolveDir: ".",
  },
  entryNames: "index",
  outdir: "dist",
  format: "esm",
  splitting: true,
  plugins: [...published.plugins, oneCore("./src/index.js")],
});
const command = await buildCommand(published, library);
writeFileSync("dist/THIRD-PARTY-LICENSES.txt", licencesOf([worker, library, command]));
// Under a loader such as tsx, Node 20 gives a .cts file a require() that cannot load an ES module. This one can.
writeFileSync("dist/index.cjs", 'module.exports = module.require("./index.js");\n');

const tsc = join(dirname(createRequire(import.meta.url).resolve("typescript/package.json")), "bin/tsc");
const declarations = ["--declaration", "--emitDeclarationOnly", "--noCheck", "--outDir", "dist/types"];
execFileSync(process.execPath, [tsc, ...declarations], { stdio: "inherit" });
