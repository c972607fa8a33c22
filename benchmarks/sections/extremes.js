import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { megabytes, seconds, section, table } from "../harness/markdown.js";
import { inBenchmarks } from "../harness/paths.js";
import { runNode } from "../harness/run-node.js";

const STEP = inBenchmarks("workloads/extremes/step.js");

/** Inputs that are too large for a test must still give the right answer. They need 13 GB of disk while they run. */
export function extremes(options) {
  if (options.chosenContenders(["rowfuse"]).length === 0) return undefined;
  const cwd = inBenchmarks(".data", "extremes");
  rmSync(cwd, { recursive: true, force: true });
  mkdirSync(cwd, { recursive: true });

  const cases = JSON.parse(runNode([STEP, "list"]).stdout);
  const rows = Object.entries(cases).map(([name, inputs]) => {
    console.error(`extremes: ${name}`);
    for (const file of readdirSync(cwd)) if (!inputs.includes(file)) rmSync(join(cwd, file));
    runNode([STEP, "write", name], { cwd });
    const sample = runNode([STEP, "run", name], { cwd, measureMemory: true });
    runNode([STEP, "check", name], { cwd });
    return [name, seconds(sample.seconds), megabytes(sample.peakBytes)];
  });
  rmSync(cwd, { recursive: true });
  const conditions = "One run each, at the default memory limit; whole processes; every byte of each answer checked.";
  return section("Extremes", conditions, table(["Input", "Time", "Peak memory"], rows));
}
