// Writes a table of 100 columns, with a tenth of the rows asked for, so that it is about as large as the others:
// node readings.js DIR ROWS
import { createWriteStream } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { readingKinds } from "../workloads/shapes/reading-kinds.js";
import { linesOf, seededRandom } from "./random.js";

const [folder, rows] = process.argv.slice(2);
const { upTo } = seededRandom(100);
const STATES = ["idle", "running", "warming up", "stopped", "fault", "in service"];

let id = 0;
const makers = {
  id: () => ++id,
  count: () => upTo(100_000),
  level: () => (upTo(20) === 0 ? "" : (upTo(1_000_000) / 100).toFixed(2)),
  state: () => STATES[upTo(STATES.length)],
  day: () => `202${upTo(5)}-0${1 + upTo(9)}-${10 + upTo(19)}`,
  tag: () =>
    upTo(36 ** 6)
      .toString(36)
      .padStart(7, "t"),
};
const fields = Object.fromEntries(Object.entries(readingKinds).map(([name, kind]) => [name, makers[kind]]));

await pipeline(linesOf(fields, Math.ceil(rows / 10)), createWriteStream(join(folder, "readings.csv")));
