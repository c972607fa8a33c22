// Random pipelines between all kinds of places, with the steps that the model's own lack.
import { cpSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { dataFlow, run } from "rowfuse";
import { expect } from "vitest";
import { folderWith } from "../folder.ts";
import { errorOf, inEveryMode, MODES } from "../modes.ts";
import { countsOf } from "../oracle/agreement.ts";
import { csvOf, randomPipeline, randomSource } from "../random-pipeline.ts";
import { rowSteps } from "./row-steps.ts";
import { ROWSET_STEPS } from "./rowset-steps.ts";

const CACHES = ["auto", "full", "partial", "none", "partial"];

/** How many of each a pipeline has. It may have more destinations. */
const HAND = { step: 5, from: 3, to: 3 };

export const stepsFor = (scene) =>
  Object.fromEntries([...rowSteps(scene), ...ROWSET_STEPS].map((step) => [step.name, step]));

/**
 * @param deal Its `seed`, and the kinds of `sources` and `destinations` to choose from. With a `turn` it takes the kinds
 *   that come after the last turn's, so that few pipelines use them all. Without, it takes any.
 * @param setting The databases, `input` and `output`, and the `cache` mode of lookups in a table. Steps and places get
 *   this as their scene, with lists of what to do `before` and `after` the run, `load(sink)` to fill something
 *   beforehand, and the run's `swap`. `isAllInFolder` says that nothing is filled but files.
 */
export function mixedPipeline({ seed, turn, sources, destinations }, setting) {
  const [used, places, before] = [[], [], []];
  const load = (sink) => before.push(({ cwd }) => run(dataFlow("fill", [sink]), { cwd, fsync: false }));
  const scene = { ...setting, before, after: [], load, swap: {} };
  const { below } = randomSource(seed + 2 ** 20);
  function choose(kinds, role, index) {
    const all = Object.entries(kinds);
    const [name, kind] = all[turn === undefined ? below(all.length) : (HAND[role] * turn + index) % all.length];
    used.push(`${role} ${name}`);
    return kind;
  }
  const { task, fails } = randomPipeline(seed, {
    extraSteps: Array.from({ length: HAND.step }, (_, index) => choose(stepsFor(scene), "step", index)),
    sourceOf: (objects, index) => choose(sources, "from", index)(`in/${index}`, scene, objects).read(),
    sinkOf(flow, index, list) {
      places.push({ list, ...choose(destinations, "to", index)(`out/${index}`, scene) });
      return places[index].write(flow);
    },
  });
  return { task, fails, used, places, scene };
}

/** What each place has, as CSV. One run reads them all, as that is cheaper. */
async function textsOf(places, cwd) {
  const lists = places.map(() => []);
  const sinks = places.map(({ read }, at) => read().script({ row: (row) => void lists[at].push(row) }));
  await run(dataFlow("read", sinks), { cwd, threads: 1 });
  return lists.map((list) => csvOf(list.map((row) => ({ ...row, d: row.d.times(100).toNumber() }))));
}

/**
 * Checks a pipeline against its model, in the deal's `mode` or else in every one.
 * @param emptySetting Is given the run's folder, and gives a setting whose databases are empty.
 */
export async function checkMixedPipeline(deal, emptySetting) {
  const folder = folderWith();
  const { cwd } = folder;
  let filled: string;
  async function prepared(mode) {
    for (const name of readdirSync(cwd)) rmSync(join(cwd, name), { recursive: true });
    // Closures keep state, so each run gets a pipeline of its own.
    const pipeline = mixedPipeline(deal, { ...(await emptySetting(folder)), cache: CACHES[MODES.indexOf(mode)] });
    const { before, isAllInFolder } = pipeline.scene;
    if (filled) cpSync(filled, cwd, { recursive: true });
    else for (const prepare of before) await prepare(folder);
    // Copying the files is cheaper than filling them again.
    if (isAllInFolder && !filled) {
      filled = folderWith().cwd;
      cpSync(cwd, filled, { recursive: true });
    }
    return { ...pipeline, start: () => run(pipeline.task, { ...mode, cwd, swap: pipeline.scene.swap }) };
  }

  if (mixedPipeline(deal, await emptySetting(folder)).fails) {
    const attempt = async (mode) => (await prepared(mode)).start();
    const error = await (deal.mode ? attempt(deal.mode).catch((thrown) => thrown) : errorOf(attempt));
    expect(error).toMatchObject({ code: "invalid_value", column: "d" });
    expect(folder.list().filter((name) => name.startsWith("out/"))).toEqual([]);
    return;
  }
  async function check(mode) {
    const { start, places, scene, used } = await prepared(mode);
    const report = await start();
    const texts = await textsOf(places, cwd);
    for (const [index, { list, holds = () => list }] of places.entries()) {
      expect(texts[index], `${index} of ${used} ${JSON.stringify(mode)}`).toBe(csvOf(holds(list)));
    }
    for (const verify of scene.after) await verify({ cwd, report });
    // Only a full cache has steps that read its reference.
    return countsOf(report).filter(({ name }) => !name.includes("squares"));
  }
  await (deal.mode ? check(deal.mode) : inEveryMode(check));
}

/** Further seeds to try, from `MIXED_SEEDS` and `MIXED_FIRST_SEED`. */
export const EXTRA_SEEDS = Array.from(
  { length: Number(process.env.MIXED_SEEDS ?? 0) },
  (_, index) => Number(process.env.MIXED_FIRST_SEED ?? 1) + index,
);
