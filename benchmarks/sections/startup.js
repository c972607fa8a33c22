import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { contenders } from "../harness/contenders.js";
import { dataset } from "../harness/datasets.js";
import { median, runHeat } from "../harness/heat.js";
import { atMost, seconds, section, table, times } from "../harness/markdown.js";
import { runNode } from "../harness/run-node.js";
import { workloads } from "../workloads/catalog.js";

const ROWS = 10;
const MAX_RATIO = 5;
/** Such short runs are cheap and noisy, so there are more of them. */
const RUNS_FACTOR = 4;

/** The fixed cost of a run: loading the CLI and the pipeline, and compiling it. */
export function startup(options) {
  // The one reference workload that reads no large reference file.
  const [name] = options.chosenWorkloads(["cleanse"]);
  const [contender] = options.chosenContenders(["rowfuse"]);
  if (!contender || !name) return undefined;

  const runs = options.runs * RUNS_FACTOR;
  const workload = workloads[name];
  const entrant = { contender, folder: dataset(workload.dataset, ROWS) };
  const bareNodeTimes = [];
  const firstRunTimes = [];
  function afterTimedRound() {
    bareNodeTimes.push(runNode(["-e", "0"]).seconds);
    firstRunTimes.push(timeWithEmptyCache(contenders[contender].nodeArguments(workload), entrant.folder));
  }
  // The memory preload would be a noticeable part of so short a run.
  const [pipeline] = runHeat(workload, [entrant], { runs, measureMemory: false, afterTimedRound });
  const bareNode = median(bareNodeTimes);

  const ratio = pipeline.seconds / bareNode;
  const row = [name, seconds(pipeline.seconds), seconds(bareNode), times(ratio), atMost(ratio, MAX_RATIO, times)];
  const firstRun = median(firstRunTimes);
  const firstRow = [
    `${name}, with an empty cache`,
    seconds(firstRun),
    seconds(bareNode),
    times(firstRun / bareNode),
    "",
  ];
  return section(
    "Start-up",
    `${ROWS} rows through the CLI; median of ${runs}; answers checked against DuckDB's.`,
    table(["Pipeline", "rowfuse", "`node -e 0`", "Ratio", "Limit"], [row, firstRow]),
  );
}

function timeWithEmptyCache(nodeArguments, cwd) {
  const cache = mkdtempSync(join(tmpdir(), "rowfuse-bench-"));
  try {
    return runNode(nodeArguments, { cwd, env: { ...process.env, XDG_CACHE_HOME: cache } }).seconds;
  } finally {
    rmSync(cache, { recursive: true });
  }
}
