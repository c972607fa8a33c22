// What the workers of spread-random.test.ts load.
import { workflow } from "rowfuse";
import { oraclePipeline } from "../../support/oracle/pipeline.ts";
import { randomPipeline } from "../../support/random-pipeline.ts";

const seedsIn = (text, otherwise) => {
  const [first, last] = text?.split("-").map(Number) ?? [];
  return text ? Array.from({ length: last - first + 1 }, (_, index) => first + index) : otherwise;
};

const upTo = (last) => seedsIn(`1-${last}`);
export const ORACLE_SEEDS = seedsIn(process.env.SPREAD_ORACLE_SEEDS, upTo(25));
export const MODEL_SEEDS = seedsIn(process.env.SPREAD_MODEL_SEEDS, upTo(20));

export const oracles = new Map();
for (const seed of ORACLE_SEEDS) oracles.set(seed, await oraclePipeline(seed));

export default workflow("random", [
  ...Array.from(oracles.values(), ({ task }) => task),
  ...MODEL_SEEDS.map((seed) => randomPipeline(seed).task),
]);
