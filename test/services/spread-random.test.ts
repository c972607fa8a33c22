import { explain, run } from "rowfuse";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startCluster } from "../../scripts/redis-cluster.js";
import { ROOT } from "../src/command.js";
import { folderWith } from "../support/folder.js";
import { countsOf, expectAgreement } from "../support/oracle/agreement.ts";
import { randomPipeline } from "../support/random-pipeline.ts";
import { MODEL_SEEDS, ORACLE_SEEDS, oracles } from "./workers/random-flows.ts";

let cluster: Awaited<ReturnType<typeof startCluster>>;

beforeAll(async () => {
  cluster = await startCluster();
  const workerWith = (...flags) => cluster.startWorker(ROOT, "test/services/workers/random-flows.ts", flags);
  await Promise.all([workerWith("--threads", "1", "--memory-limit", "16KB"), workerWith("--threads", "2")]);
});
afterAll(() => cluster.close());

/** A few jobs for each input, whatever its size, and joins that are repartitioned or not by the seed. */
function optionsFor(seed, inputs) {
  const bytes = Math.max(40, ...Object.values(inputs).map((text) => text.length));
  const jobSize = seed % 4 === 0 ? 2 * bytes : Math.ceil(bytes / (2 + (seed % 3)));
  const tuning = [{}, { chunkSize: 512 }, { optimize: false, chunkSize: 2000 }][seed % 3];
  return { redis: cluster.url, queue: "random", jobSize, fsync: false, ...tuning };
}

test.each(ORACLE_SEEDS)(
  "random pipeline %i agrees with DuckDB on workers, and counts as a local run does",
  async (seed) => {
    const pipeline = oracles.get(seed);
    const local = await expectAgreement(pipeline, (task, cwd) => run(task, { cwd, fsync: false }));
    const spread = await expectAgreement(pipeline, (task, cwd) =>
      run(task, { cwd, ...optionsFor(seed, pipeline.inputs) }),
    );
    expect(countsOf(spread)).toEqual(countsOf(local));
  },
);

test("the seeds get every kind of stage", async () => {
  const plans = await Promise.all(ORACLE_SEEDS.map((seed) => explain(oracles.get(seed).task, { distributed: true })));
  const kinds = [
    "byte range",
    "range of keys",
    "combines the groups",
    "matches the two sides",
    "nothing matched",
    "reads whole",
    "in one place",
  ];
  expect(kinds.filter((kind) => !plans.join().includes(kind))).toEqual([]);
});

test.each(MODEL_SEEDS)("random pipeline %i, with closures and failures, ends as a local run does", async (seed) => {
  const { inputs } = randomPipeline(seed);
  async function outcomeWith(options) {
    const { cwd, read, list } = folderWith(inputs);
    // Closures keep state, so each run gets a pipeline of its own.
    const ending = await run(randomPipeline(seed).task, { cwd, ...options }).then(countsOf, (error) => ({
      ...error,
      location: undefined,
    }));
    return [ending, list().map((name) => [name, /\.\w+$/.test(name) && read(name)])];
  }
  expect(await outcomeWith(optionsFor(seed, inputs))).toEqual(await outcomeWith({ fsync: false }));
});
