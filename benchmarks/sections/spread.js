import { startCluster } from "../../scripts/redis-cluster.js";
import { dataset } from "../harness/datasets.js";
import { runHeat } from "../harness/heat.js";
import { atMost, count, seconds, section, table, times } from "../harness/markdown.js";
import { inBenchmarks } from "../harness/paths.js";
import { workloads } from "../workloads/catalog.js";

const GROWTH = 10;
const MAX_TIME_RATIO = 1.5;
const MOST_RUNS = 3;
/** So little work that what is timed is the cost of a job. */
const TINY_ROWS = 20_000;
const TINY_JOB_SIZE = "16KB";

/** Two workers of one thread each should take little longer than one process of two threads. */
export async function spread(options) {
  const names = options.chosenWorkloads(["enrich", "rollup", "cleanse", "sort"]);
  if (options.chosenContenders(["rowfuse"]).length === 0 || names.length === 0) return undefined;
  const [rows, runs] = [options.rows * GROWTH, Math.min(options.runs, MOST_RUNS)];

  const figures = [];
  for (const name of names) {
    const [local, onWorkers] = await race(workloads[name], rows, { workers: 2, runs }, (redis) => [
      ["--threads", "2"],
      redis,
    ]);
    const ratio = onWorkers.seconds / local.seconds;
    const verdict = atMost(ratio, MAX_TIME_RATIO, times);
    const submitter = seconds(onWorkers.cpuSeconds);
    figures.push([
      name,
      seconds(local.seconds),
      seconds(onWorkers.seconds),
      times(ratio),
      verdict,
      onWorkers.jobs,
      submitter,
    ]);
  }
  const header = ["", "Two threads", "Two workers", "Ratio", "Limit", "Jobs", "Submitter's CPU time"];
  return section(
    "On workers",
    `${count(rows)} rows; whole processes; median of ${runs}; answers checked against DuckDB's.`,
    table(header, figures),
    table(["Overhead, with one worker", "Time"], await overheads(options.runs)),
  );
}

async function overheads(runs) {
  const [local, few, many] = await race(workloads.cleanse, TINY_ROWS, { workers: 1, runs }, (redis) => [
    [],
    redis,
    [...redis, "--job-size", TINY_JOB_SIZE],
  ]);
  const forEachJob = (figure) => `${((1000 * (many[figure] - few[figure])) / (many.jobs - few.jobs)).toFixed(1)} ms`;
  return [
    ["A run of one job, less a local run", seconds(few.seconds - local.seconds)],
    [`Each further job, of ${many.jobs}`, forEachJob("seconds")],
    ["The submitter's CPU time for each", forEachJob("cpuSeconds")],
  ];
}

/** Workers stay up between runs, as they do in use, so their start is not timed. */
async function race(workload, rows, { workers, runs }, flagsOfEntrants) {
  const [folder, cluster] = [dataset("sales", rows), await startCluster()];
  try {
    for (let worker = 0; worker < workers; worker++) {
      const { child } = await cluster.startWorker(folder, inBenchmarks("workloads", workload.pipeline), [
        "--threads",
        "1",
      ]);
      // Nothing reads its log during a heat, and a full pipe would stop it.
      for (const stream of [child.stdout, child.stderr]) stream.destroy();
    }
    const entrants = flagsOfEntrants(["--redis", cluster.url]).map((flags) => ({
      contender: "rowfuse",
      folder,
      flags: [...flags, "--json"],
    }));
    return runHeat(workload, entrants, { runs }).map((figures) => ({
      ...figures,
      jobs: JSON.parse(figures.stdout).jobs,
    }));
  } finally {
    await cluster.close();
  }
}
