// Random pipelines between every kind of file and SQLite, with the steps that the other random pipelines lack.
import { join } from "node:path";
import Sqlite from "libsql";
import { collect, run } from "rowfuse";
import { expect, test } from "vitest";
import { sqliteWith } from "../databases/sqlite-file.ts";
import { DESTINATIONS, SOURCES } from "../support/mixed/connectors.ts";
import { moreSteps, REFERENCE } from "../support/mixed/steps.ts";
import { errorOf, inEveryMode, MODES } from "../support/modes.ts";
import { countsOf } from "../support/oracle/agreement.ts";
import { csvOf, randomPipeline } from "../support/random-pipeline.ts";

const FIRST_SEED = Number(process.env.MIXED_FIRST_SEED ?? 1);
const EXTRA_SEEDS = Array.from({ length: Number(process.env.MIXED_SEEDS ?? 0) }, (_, index) => FIRST_SEED + index);
// Few seeds that, between them, use everything.
const SEEDS = [5, 17, 25, 40, 41, 59];
const CACHES = ["auto", "full", "partial", "none", "partial"];

/** The seed deals the connectors and the extra steps, so that few seeds use them all. `sources` are an earlier call's. */
function mixedPipeline(seed, cache = "auto", sources = []) {
  const [used, fills, places] = [[], [], []];
  function deal(kinds, turn, role) {
    const [name, kind] = Object.entries(kinds)[turn % Object.keys(kinds).length];
    used.push(`${role} ${name}`);
    return kind;
  }
  const pipeline = randomPipeline(seed, {
    extraSteps: [0, 1].map((card) => deal(moreSteps(cache), 2 * seed + card, "step")),
    sourceOf(objects, index) {
      sources[index] ??= deal(SOURCES, 3 * seed + index, "from")(`in/${index}`);
      const { read, fill } = sources[index];
      fills.push((cwd) => fill(objects, cwd));
      return read();
    },
    sinkOf(flow, index) {
      places.push(deal(DESTINATIONS, 5 * seed + index, "to")(`out/${index}`));
      return places[index].write(flow);
    },
  });
  return { ...pipeline, used, fills, sources, places };
}

test.each([...new Set([...SEEDS, ...EXTRA_SEEDS])])(
  "mixed pipeline %i agrees with the model in every mode",
  async (seed) => {
    const { outputs, fails, fills, sources } = mixedPipeline(seed);
    const { cwd, list } = sqliteWith(REFERENCE);
    new Sqlite(join(cwd, "in.db")).exec("pragma user_version = 1");
    for (const fill of fills) await fill(cwd);
    async function runIn(mode) {
      // Closures keep state, so each run gets a pipeline of its own.
      const pipeline = mixedPipeline(seed, CACHES[MODES.indexOf(mode)], sources);
      return { ...pipeline, report: await run(pipeline.task, { ...mode, cwd }) };
    }

    if (fails) {
      expect(await errorOf(runIn)).toMatchObject({ code: "invalid_value", column: "d" });
      expect(list().filter((name) => name.startsWith("out/"))).toEqual([]);
      return;
    }
    await inEveryMode(async (mode) => {
      const { places, report } = await runIn(mode);
      for (const [index, { read }] of places.entries()) {
        const written = (await collect(read(), { cwd })).map((row) => ({ ...row, d: row.d.times(100).toNumber() }));
        expect(csvOf(written), `${index} ${JSON.stringify(mode)}`).toBe(outputs[index]);
      }
      // Only a full cache has steps that read its reference.
      return countsOf(report).filter(({ name }) => !name.includes("squares"));
    });
  },
);

test("the seeds use every extra step, source and destination", () => {
  const used = new Set(SEEDS.flatMap((seed) => (mixedPipeline(seed).fails ? [] : mixedPipeline(seed).used)));
  expect(used.size).toBe(moreSteps().length + Object.keys(SOURCES).length + Object.keys(DESTINATIONS).length);
});
