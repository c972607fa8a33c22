// Random pipelines over every step, between every kind of file, memory and SQLite.
import { setFlagsFromString } from "node:v8";
import { sqlite } from "rowfuse";
import { expect, test } from "vitest";
import { FILE_DESTINATIONS, FILE_SOURCES } from "../support/mixed/files.ts";
import { ALL_KINDS, kindsIn } from "../support/mixed/kinds.ts";
import { checkMixedPipeline, EXTRA_SEEDS, mixedPipeline, stepsFor } from "../support/mixed/pipeline.ts";
import { TABLE_DESTINATIONS, TABLE_SOURCES } from "../support/mixed/tables.ts";
import { MODES } from "../support/modes.ts";

// Optimising ONNX Runtime's WebAssembly would cost as much as several pipelines.
setFlagsFromString("--no-wasm-tier-up --no-wasm-dynamic-tiering");

const sources = { ...FILE_SOURCES, ...TABLE_SOURCES };
const destinations = { ...FILE_DESTINATIONS, ...TABLE_DESTINATIONS };
const SETTING = { input: sqlite("in.db"), output: sqlite("out.db"), holdsAnyText: true, isAllInFolder: true };

// Each has three destinations or more, and does not fail. A new kind of step or place may need one more.
const IN_TURN = [128, 238, 243, 445, 52, 50, 112].map((seed, turn) => ({ seed, turn, sources, destinations }));
const FAILING = { seed: 213, sources, destinations, mode: MODES[2] };
const OTHERS = EXTRA_SEEDS.map((seed) => ({ seed, sources, destinations }));

function emptySetting({ write }) {
  write("in.db", "");
  return SETTING;
}

test.each([...IN_TURN, ...OTHERS])("mixed pipeline $seed agrees with the model in every mode", (deal) =>
  checkMixedPipeline(deal, emptySetting),
);

test("a mixed pipeline that fails writes no file", () => checkMixedPipeline(FAILING, emptySetting));

const pipelines = () => IN_TURN.map((deal) => mixedPipeline(deal, SETTING)).filter(({ fails }) => !fails);

test("the seeds use every extra step, source and destination, and one fails", () => {
  const used = pipelines().flatMap(({ used }) => used);
  const wanted = Object.entries({ step: stepsFor({}), from: sources, to: destinations }).flatMap(([role, kinds]) =>
    Object.keys(kinds).map((name) => `${role} ${name}`),
  );
  expect(wanted.filter((kind) => !used.includes(kind))).toEqual([]);
  expect(mixedPipeline(FAILING, SETTING).fails).toBe(true);
});

test("the seeds reach every kind of step and endpoint that the compiler knows", () => {
  const reached = pipelines().flatMap(({ task }) => kindsIn(task));
  // No builder makes these. The places called "swapped" become them as they run.
  const swapped = ["source rowTables", "destination array"];
  const inDryRuns = ["skipped", "destination unwritten"];
  // See test/services/mixed-pipelines.test.ts.
  const onServers = ["source changes"];
  expect(new Set([...reached, ...swapped, ...inDryRuns, ...onServers])).toEqual(new Set(ALL_KINDS));
});
