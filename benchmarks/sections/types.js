import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { typedChain } from "../generators/typed-chain.js";
import { median } from "../harness/heat.js";
import { atMost, seconds, section, table } from "../harness/markdown.js";
import { inBenchmarks } from "../harness/paths.js";
import { runNode } from "../harness/run-node.js";

const STEPS = 50;
const COLUMNS = 200;
const MAX_SECONDS = 3;
const COMPILERS = ["peers/node_modules/typescript", "../node_modules/typescript"];
const OPTIONS = {
  strict: true,
  noEmit: true,
  target: "es2023",
  module: "nodenext",
  types: ["node"],
  skipLibCheck: true,
};

/** How long tsc takes over a long chain of wide rows, against the built declarations. */
export function types(options) {
  if (options.chosenContenders(["rowfuse"]).length === 0) return undefined;
  const programs = [STEPS, 0].map(projectOf);
  const rows = COMPILERS.map((folder) => {
    const { version } = JSON.parse(readFileSync(inBenchmarks(folder, "package.json"), "utf8"));
    const [chain, fixed] = programs.map((project) => {
      const check = () => runNode([inBenchmarks(folder, "bin/tsc"), "-p", project]).seconds;
      check();
      return median(Array.from({ length: options.runs }, check));
    });
    return [version, seconds(chain), seconds(fixed), atMost(chain, MAX_SECONDS, seconds)];
  });
  return section(
    "Type checking",
    `${STEPS} steps over ${COLUMNS} columns; the whole tsc process, with strict and skipLibCheck; median of ${options.runs}.`,
    table(["TypeScript", "The chain", "Only the import", "Limit"], rows),
  );
}

/** It is inside this package, so "rowfuse" leads to the built declarations. */
function projectOf(steps) {
  const folder = inBenchmarks(".data", `types-${steps}`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "pipeline.ts"), steps > 0 ? typedChain(steps, COLUMNS) : 'import "rowfuse";\n');
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify({ compilerOptions: OPTIONS }));
  return folder;
}
