import { explain, run } from "rowfuse";
import { expect, test } from "vitest";
import { inEveryMode, MODES } from "../support/modes.ts";
import { countsOf, expectAgreement } from "../support/oracle/agreement.ts";
import { oraclePipeline, STEP_NAMES } from "../support/oracle/pipeline.ts";

const FIRST_SEED = Number(process.env.ORACLE_FIRST_SEED ?? 1);
const RANGE = Array.from({ length: Number(process.env.ORACLE_SEEDS ?? 25) }, (_, index) => FIRST_SEED + index);
// The first 25 lack an average (29), a cross join (35), a large input (40) and an aggregate of all rows (43).
const SEEDS = [...new Set([...RANGE, 29, 35, 40, 43])];

const JOINS = ["inner", "left", "right", "full"].flatMap((type) => [
  `${type} join`,
  `${type} join of sorted inputs`,
  `${type} mergeJoin`,
]);
const KEYS = ["self join", "matchNulls", "several keys", "mixed key types", "collation", "locale"];
const AGGREGATES = ["count", "countDistinct", "sum", "average", "min", "max", "aggregate of all rows"];
const SOURCES = ["0 rows", "1 rows", "thousands of rows", "sortedBy", "script source"];

async function checkInEveryMode(seed) {
  const pipeline = await oraclePipeline(seed);
  const spilledIn = [];
  await inEveryMode(async (mode) => {
    const report = await expectAgreement(pipeline, (task, cwd) => run(task, { ...mode, cwd }), JSON.stringify(mode));
    if (report.spilledBytes > 0) spilledIn.push(mode);
    return countsOf(report);
  });
  return { features: [...pipeline.features], plan: await explain(pipeline.task), spilledIn };
}

const outcomes = new Map();

/** Each seed runs once, for whichever test first needs it. */
function outcomeOf(seed) {
  if (!outcomes.has(seed)) outcomes.set(seed, checkInEveryMode(seed));
  return outcomes.get(seed);
}

async function overAllSeeds(field) {
  const found = [];
  for (const seed of SEEDS) found.push((await outcomeOf(seed))[field]);
  return found.flat();
}

test.each(SEEDS)("random pipeline %i agrees with DuckDB in every mode", outcomeOf);

test("the seeds use every step, join type and kind of input", async () => {
  const used = await overAllSeeds("features");
  const wanted = [...STEP_NAMES, ...JOINS, "cross join", "rejoin", ...KEYS, ...AGGREGATES, ...SOURCES];
  expect(wanted.filter((feature) => !used.includes(feature))).toEqual([]);
});

test("the seeds get both join strategies, and sorts that are dropped", async () => {
  const plans = (await overAllSeeds("plan")).join();
  for (const choice of ["hash join", "merge join", "in this order already"]) expect(plans).toContain(choice);
});

test("the modes with a memory limit spill, and no others", async () => {
  expect(new Set(await overAllSeeds("spilledIn"))).toEqual(new Set(MODES.filter((mode) => mode.memoryLimit)));
});
