import {
  CancelledError,
  CompileError,
  collect,
  csv,
  dataFlow,
  explain,
  param,
  path,
  RunError,
  rows,
  run,
  source,
  sqlite,
  t,
  workflow,
} from "rowfuse";
import { expect, onTestFinished, test } from "vitest";
import { shell } from "../src/command.js";
import { folderWith } from "../support/folder.js";
import { ORDER_FILES, ORDERS } from "./orders.js";
import { jsonFrom, programText, projectWith } from "./project.js";

const one = source(rows([{ id: 1 }], { id: t.int() }));
const flow = dataFlow("one", [one.to(csv("out.csv"))]);

test("however a run ends, it prints nothing, and leaves nothing open or listening", async () => {
  const { cwd, read } = projectWith({ ...ORDER_FILES, "main.mjs": programText("endings.js") });
  expect(await shell(cwd, "TMPDIR=$PWD node --expose-gc main.mjs")).toEqual({ status: 0, stdout: "", stderr: "" });
  const { endings, databases, before, after } = JSON.parse(read("result.json"));
  const both = (outcome) => Array(2).fill({ outcome, left: [] });
  expect(endings).toEqual({
    success: both("done"),
    failure: both("RunError callback_error"),
    cancellation: both("CancelledError cancelled"),
    compileError: both("CompileError unknown_column"),
    throwingListener: both("RunError callback_error"),
    rejectingListener: both("RunError callback_error"),
  });
  expect(databases).toEqual([]);
  expect(after).toEqual(before);
});

test("a listener that throws is the error's cause, and nothing is written", async () => {
  const { cwd, list } = folderWith();
  const cause = new Error("No terminal");
  const error = await run(flow, { cwd, onProgress: () => Promise.reject(cause) }).catch((error) => error);
  expect([error.reason, error.cause, list()]).toEqual(["onProgress threw: No terminal", cause, []]);
});

test("a cancelled run gives the signal's reason as its cause", async () => {
  const error = await collect(one, { signal: AbortSignal.abort("enough") }).catch((error) => error);
  expect([error instanceof CancelledError, error.cause]).toEqual([true, "enough"]);
});

test("a timeout that nothing else holds still cancels", async () => {
  const program = `import { collect, rows, source, t } from "rowfuse";
    const stuck = source(rows((async function* () { await new Promise(() => {}); })(), { id: t.int() }));
    const collecting = setInterval(gc, 20);
    console.log(await collect(stuck, { signal: AbortSignal.timeout(200) }).catch(({ cause }) => cause.name));
    clearInterval(collecting);`;
  const { cwd } = projectWith({ "main.mjs": program });
  expect(await shell(cwd, "exec node --expose-gc main.mjs")).toEqual({
    status: 0,
    stdout: "TimeoutError\n",
    stderr: "",
  });
});

test("options of any wrong type are a CompileError", async () => {
  const names = "params cwd mapPaths threads memoryLimit optimize fsync chunkSize fastPath signal onProgress";
  const wrong = [Symbol("odd"), 1n, Number.NaN, [Object.create(null)]];
  const optionsOf = (names) => names.split(" ").flatMap((name) => wrong.map((value) => ({ [name]: value })));
  const all = workflow("all", [flow]);
  for (const options of [null, 2, "fast", ...optionsOf(names)]) {
    for (const call of [run(flow, options), run(all, options), collect(one, options), explain(flow, options)].map(
      (call) => call.catch((error) => error),
    )) {
      expect(await call).toMatchObject({ constructor: CompileError, code: "invalid_option" });
    }
  }
  for (const options of optionsOf("checkpoint resume fixed concurrency onEvent")) {
    await expect(run(all, options)).rejects.toMatchObject({ constructor: CompileError, code: "invalid_option" });
  }
});

test("an error from nowhere that rowfuse knows is still a RunError", async () => {
  const cause = new TypeError("Not now");
  const params = {
    get limit() {
      throw cause;
    },
  };
  await expect(collect(one, { params })).rejects.toMatchObject({
    constructor: RunError,
    code: "unexpected_error",
    cause,
  });
});

test("twenty runs at once, with one signal, keep apart and raise no warning", async () => {
  const warnings = [];
  const warn = (warning) => warnings.push(warning.message);
  process.on("warning", warn);
  onTestFinished(() => void process.off("warning", warn));
  const { cwd, read } = folderWith(ORDER_FILES);
  const orders = source(csv("orders.csv", { id: t.int() }));
  const step = param("step", t.int());
  const multiples = orders.using({ step }).filter(({ id }, { step }) => id % step === 0);
  const shared = dataFlow("shared", [multiples.to(csv(path`${step}.csv`))]);
  const own = (step) =>
    dataFlow("own", [
      orders
        .filter(({ id }) => id % step === 0)
        .sort("id")
        .to(csv(`${step}.csv`)),
    ]);
  const loaded = (step) => {
    const table = sqlite(`${step}.db`).table("ids", { create: true });
    const kept = orders.filter(({ id }) => id % step === 0);
    return workflow(`own ${step}`, [dataFlow("load", [kept.to(table), kept.to(csv(`${step}.csv`))])]);
  };

  const options = { cwd, threads: 2, chunkSize: 2048, fsync: false, signal: new AbortController().signal };
  const steps = Array.from({ length: 20 }, (_, at) => at + 1);
  await Promise.all(
    steps.map((step) =>
      step <= 12 ? run(shared, { ...options, params: { step } }) : run((step % 2 ? own : loaded)(step), options),
    ),
  );
  const expected = (step) => `id\n${ORDERS.flatMap(({ id }) => (id % step ? [] : `${id}\n`)).join("")}`;
  expect(steps.map((step) => read(`${step}.csv`))).toEqual(steps.map(expected));
  expect(warnings).toEqual([]);
});

test("300 runs in a row fit in the address space of a few, though their reports and errors are kept", async () => {
  const { cwd } = projectWith({ "main.mjs": programText("many-runs.js") });
  // 60 GB. Each run reserves from 2 to 10 GB, depending on the processor.
  const { codes, megabytes } = jsonFrom(await shell(cwd, `ulimit -v ${60 * 2 ** 20}; exec node main.mjs`));
  expect(codes).toEqual({ done: 180, callback_error: 120 });
  expect(megabytes).toBeLessThan(400);
});
