// Runs our own packages through the command line. What they must give is written from SSIS's semantics.
import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { ROOT } from "../../src/command.ts";
import { Bench } from "./bench.ts";
import { CASES } from "./cases/index.ts";

const RUN =
  "run package.dtsx --map-path C:\\Data=./data --connection Warehouse=sqlite:dw.db --no-fsync --no-checkpoint --quiet --log events.jsonl";
const BENCHES = [8, 3].map((version) => [version, new Bench("Cases", version, CASES)]);
const [folders, outcomes] = [[], new Map()];

async function outcomeOf(bench) {
  const cwd = mkdtempSync(join(tmpdir(), "rowfuse-test-"));
  folders.push(cwd);
  const database = bench.writeTo(cwd);
  const args = [
    join(ROOT, "dist/cli.cjs"),
    ...RUN.split(" "),
    ...bench.parameters.flatMap((each) => ["--param", each]),
  ];
  const { status, stderr } = await new Promise((resolve) =>
    execFile(process.execPath, args, { cwd }, (error, _, stderr) => resolve({ status: error?.code ?? 0, stderr })),
  );
  // Some flows are meant to fail, but all must start.
  expect(status, stderr).toBeLessThan(2);
  const events = readFileSync(join(cwd, "events.jsonl"), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  return { cwd, database, errors: events.filter(({ type }) => type === "error") };
}

beforeAll(() => Promise.all(BENCHES.map(async ([, bench]) => outcomes.set(bench, await outcomeOf(bench)))), 120_000);

afterAll(() => {
  for (const cwd of folders) rmSync(cwd, { recursive: true, force: true });
});

describe.each(BENCHES)("in format %i", (_, bench) => {
  test.each(bench.cases)("%s", (_, { flows, failures, outputs, queries }) => {
    const { cwd, database, errors } = outcomes.get(bench);
    for (const { name } of flows) {
      const said = errors.filter(({ task }) => task.split("/").includes(name)).map(({ message }) => message);
      expect(said).toEqual(failures.has(name) ? [expect.stringMatching(failures.get(name))] : []);
    }
    for (const [file, expected] of outputs) {
      const written = readFileSync(join(cwd, "data", file));
      if (typeof expected === "function") expected(String(written));
      else expect(typeof expected === "string" ? String(written) : written).toEqual(expected);
    }
    for (const [query, rows] of queries) expect(database.prepare(query).raw().all()).toEqual(rows);
  });
});
