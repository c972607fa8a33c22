import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { startCluster } from "../../scripts/redis-cluster.js";
import { checkAnswers, clearOutputs, discardAnswers, recordAnswers } from "../harness/answers.js";
import { contenders } from "../harness/contenders.js";
import { dataset } from "../harness/datasets.js";
import { median } from "../harness/heat.js";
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
    const [local, onWorkers] = await race(workloads[name], dataset("sales", rows), runs);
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

async function race(workload, folder, runs) {
  recordAnswers(workload, folder);
  const check = () => checkAnswers(workload, { contender: "rowfuse", folder, answersFolder: folder });
  const results = await withWorkers(2, workload, folder, (redis) =>
    takeTurns(workload, folder, [["--threads", "2"], redis], runs, check),
  );
  discardAnswers(folder);
  return results;
}

async function overheads(runs) {
  const [workload, folder] = [workloads.cleanse, dataset("sales", TINY_ROWS)];
  const [local, few, many] = await withWorkers(1, workload, folder, (redis) =>
    takeTurns(workload, folder, [[], redis, [...redis, "--job-size", TINY_JOB_SIZE]], runs),
  );
  const forEachJob = (figure) => `${((1000 * (many[figure] - few[figure])) / (many.jobs - few.jobs)).toFixed(1)} ms`;
  return [
    ["A run of one job, less a local run", seconds(few.seconds - local.seconds)],
    [`Each further job, of ${many.jobs}`, forEachJob("seconds")],
    ["The submitter's CPU time for each", forEachJob("cpuSeconds")],
  ];
}

/** Workers stay up between runs, as they do in use, so their start is not timed. */
async function withWorkers(workers, { pipeline }, folder, work) {
  const cluster = await startCluster();
  try {
    for (let worker = 0; worker < workers; worker++)
      await cluster.startWorker(folder, inBenchmarks("workloads", pipeline), ["--threads", "1"]);
    return await work(["--redis", cluster.url]);
  } finally {
    await cluster.close();
  }
}

/** As `runHeat` does, but without blocking: the workers' logs must be read meanwhile. The last outputs are checked. */
async function takeTurns(workload, folder, flagLists, runs, check) {
  const samples = flagLists.map(() => []);
  for (let round = 0; round <= runs; round++) {
    console.error(`spread ${workload.name}: ${round === 0 ? "warm-up" : `run ${round} of ${runs}`}`);
    for (const [index, flags] of flagLists.entries()) {
      clearOutputs(folder);
      const sample = await timed([...contenders.rowfuse.nodeArguments(workload), ...flags], folder);
      if (round > 0) samples[index].push(sample);
      if (round === runs && index === flagLists.length - 1) check?.();
    }
  }
  clearOutputs(folder);
  return samples.map((own) =>
    Object.fromEntries(Object.keys(own[0]).map((figure) => [figure, median(own.map((sample) => sample[figure]))])),
  );
}

async function timed(nodeArguments, cwd) {
  const preload = ["--require", inBenchmarks("harness/cpu-time.cjs")];
  const start = performance.now();
  const { stdout, stderr } = await promisify(execFile)(process.execPath, [...preload, ...nodeArguments, "--json"], {
    cwd,
  });
  const seconds = (performance.now() - start) / 1000;
  return { seconds, cpuSeconds: Number(stderr), jobs: JSON.parse(stdout).jobs };
}
