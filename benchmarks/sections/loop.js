import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BenchmarkError } from "../harness/benchmark-error.js";
import { median } from "../harness/heat.js";
import { count, seconds, section, table, times } from "../harness/markdown.js";
import { inBenchmarks } from "../harness/paths.js";
import { runNode } from "../harness/run-node.js";
import { columns } from "../workloads/sales-columns.js";

const FILES = 1000;
const ROWS_A_FILE = 100;
const MOST_MILLISECONDS = 10;

const cli = (...flags) => [inBenchmarks("../dist/cli.cjs"), "run", inBenchmarks("workloads/loop/files.ts"), ...flags];
const WAYS = [
  { label: "A workflow, as it runs by default", command: cli(), hasCeiling: true },
  { label: "The same with --no-fsync", command: cli("--no-fsync") },
  { label: "One run() for each file, with no checkpoint", command: [inBenchmarks("workloads/loop/separate-runs.js")] },
];

/** Every row of every file differs, so no pass could get by on another's data. */
function rowOf(id) {
  const [quantity, cents, status] = [1 + (id % 9), 100 + (id % 9973), id % 7 === 0 ? "cancelled" : "shipped"];
  const money = (cents) => (cents / 100).toFixed(2);
  return {
    given: `${id},2024-01-31,${id % 977},P-${id % 89},Store ${id % 13},web,${quantity},${money(cents)},0.00,Leeds,${status},\n`,
    expected: status === "cancelled" ? "" : `${id},${money(cents * quantity)}\n`,
  };
}

const rowsOf = (file) => Array.from({ length: ROWS_A_FILE }, (_, row) => rowOf(file * ROWS_A_FILE + row));
const textOf = (header, file, form) =>
  `${header}\n${rowsOf(file)
    .map((row) => row[form])
    .join("")}`;

function timed(command, cwd) {
  rmSync(join(cwd, "out"), { recursive: true, force: true });
  const sample = runNode(command, { cwd });
  const isRight = (name) =>
    readFileSync(join(cwd, "out", name), "utf8") === textOf("order_id,total", Number.parseInt(name, 10), "expected");
  const names = readdirSync(join(cwd, "out"));
  if (names.length !== FILES || !names.every(isRight)) throw new BenchmarkError("A loop wrote the wrong rows.");
  return sample.seconds;
}

/** What a pass of a loop costs. */
export function loop(options) {
  if (options.chosenContenders(["rowfuse"]).length === 0) return undefined;
  const folder = inBenchmarks(".data/loop");
  mkdirSync(join(folder, "in"), { recursive: true });
  try {
    for (let file = 0; file < FILES; file++)
      writeFileSync(join(folder, "in", `${file}.csv`), textOf(Object.keys(columns), file, "given"));
    const rounds = Array.from({ length: options.runs }, () => WAYS.map(({ command }) => timed(command, folder)));
    const medians = WAYS.map((_, way) => median(rounds.map((round) => round[way])));
    const rows = WAYS.map(({ label, hasCeiling }, way) => {
      const each = (1000 * medians[way]) / FILES;
      const verdict = hasCeiling ? `< ${MOST_MILLISECONDS} ms: ${each < MOST_MILLISECONDS ? "met" : "**missed**"}` : "";
      return [label, seconds(medians[way]), `${each.toFixed(1)} ms`, times(medians.at(-1) / medians[way]), verdict];
    });
    return section(
      "A loop over files",
      `${count(FILES)} files of ${ROWS_A_FILE} rows, each to a file of its own; whole process, median of ${options.runs}; every output is checked.`,
      table(["Way", "Time", "A file", "Speed over separate runs", "Ceiling"], rows),
    );
  } finally {
    rmSync(folder, { recursive: true });
  }
}
