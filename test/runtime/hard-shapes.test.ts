import { execFileSync } from "node:child_process";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { isMainThread } from "node:worker_threads";
import { CancelledError, collect, csv, dataFlow, explain, expr, RunError, rows, run, source, t } from "rowfuse";
import { describe, expect, onTestFinished, test } from "vitest";
import { folderWith } from "../support/folder.ts";
import { errorOf, inEveryMode } from "../support/modes.ts";
import { randomSource } from "../support/random-pipeline.ts";
import { endless, linesOf, numbers, PARALLEL, upTo, withNumbers } from "./numbers.ts";

describe("threads", () => {
  test("keep the order of rows", async () => {
    const { cwd, read } = withNumbers(200_000);
    const doubled = source(numbers).derive("n", t.int(), (row) => 2 * row.n);
    const report = await run(dataFlow("order", [doubled.to(csv("out.csv"))]), { cwd, ...PARALLEL });
    expect(report.threads).toBe(3);
    expect(read("out.csv")).toBe(linesOf(upTo(200_000).map((n) => 2 * n)));
  });

  test("do not start for a small input", async () => {
    const { cwd } = withNumbers(1000);
    expect((await run(dataFlow("small", [source(numbers).discard()]), { cwd, threads: 4 })).threads).toBe(1);
  });

  test("report the first failure, not the first to be found", async () => {
    const { cwd } = withNumbers(30_000);
    const flow = source(numbers)
      .derive("early", t.int(), (row) => (row.n > 25_000 ? 0.5 : 0))
      .derive("late", t.int(), (row) => (row.n >= 24_999 ? 0.25 : 0));
    for (const optimize of [true, false]) {
      const error = await collect(flow, { cwd, ...PARALLEL, optimize }).catch((thrown) => thrown);
      expect(error).toMatchObject({ step: "derive late", file: "numbers.csv", line: 25_000, value: "0.25" });
    }
  });

  test("that die fail the run, and leave the old output", async () => {
    const { cwd, read, list } = withNumbers(300_000, { "out.csv": "old" });
    const killOnFirstReply = (worker) => worker.once("message", () => worker.terminate());
    process.once("worker", killOnFirstReply);
    const task = dataFlow("copy", [source(numbers).to(csv("out.csv"))]);
    const error = await run(task, { cwd, ...PARALLEL, chunkSize: 256 }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(RunError);
    expect(error.code).toBe("worker_died");
    expect([read("out.csv"), list()]).toEqual(["old", ["numbers.csv", "out.csv"]]);
  });

  test.each([1, 3])("leave the event loop turning between chunks: %i", async (threads) => {
    const { cwd } = withNumbers(50_000);
    let [turns, rowsThisTurn, mostRowsInATurn] = [0, 0, 0];
    let ticker = setImmediate(function tick() {
      turns++;
      mostRowsInATurn = Math.max(mostRowsInATurn, rowsThisTurn);
      rowsThisTurn = 0;
      ticker = setImmediate(tick);
    });
    const flow = source(numbers).filter(() => ++rowsThisTurn > 0);
    await run(dataFlow("turns", [flow.sort("n").discard()]), { cwd, ...PARALLEL, threads });
    clearImmediate(ticker);
    // A chunk of 1 KB holds at most 512 of these rows.
    expect(mostRowsInATurn).toBeLessThanOrEqual(512);
    expect(turns).toBeGreaterThan(250);
  });
});

describe("closures", () => {
  test("between parallel parts see each row once, in order, on the calling thread", async () => {
    const { cwd, read } = withNumbers(60_000);
    const seen = [];
    const flow = source(numbers)
      .derive("n", t.int(), (row) => row.n + 1)
      .filter((row) => seen.push(row.n) > 0 && isMainThread)
      .derive("n", t.int(), (row) => row.n - 1);
    const task = dataFlow("closure", [flow.to(csv("out.csv"))]);
    await run(task, { cwd, ...PARALLEL });
    expect(seen).toEqual(upTo(60_000).map((n) => n + 1));
    expect(read("out.csv")).toBe(linesOf(upTo(60_000)));
    expect((await explain(task, { cwd })).match(/on all threads$|on the calling thread/gm)).toEqual([
      "on all threads",
      "on the calling thread",
      "on all threads",
    ]);
  });

  test("take turns row by row, also across other steps and branches", async () => {
    const { cwd } = withNumbers(40);
    const calls = await inEveryMode(async (mode) => {
      const log = [];
      const { odd, otherwise } = source(numbers)
        .filter((row) => log.push(`first ${row.n}`) > 0)
        .derive("half", t.float(), (row) => row.n / 2)
        .conditionalSplit({ odd: (row) => row.n % 2 === 1 });
      const branches = [odd.filter(() => log.push("odd") > 0), otherwise.filter(() => log.push("even") > 0)];
      const sinks = branches.map((branch) => branch.discard());
      await run(dataFlow("turns", sinks), { cwd, ...mode });
      return log;
    });
    expect(calls).toEqual(upTo(40).flatMap((n) => [`first ${n}`, n % 2 === 1 ? "odd" : "even"]));
  });
});

describe("unionAll", () => {
  test.each([true, false])("after a lopsided split holds only a few chunks (optimize: %s)", async (optimize) => {
    const { state, flow } = endless();
    const { rare, otherwise } = flow.conditionalSplit({ rare: (row) => row.n % 150_000 === 0 });
    const cancellation = new AbortController();
    let [arrived, furthestAhead, inOrder] = [0, 0, true];
    const rejoined = rare
      .script({}, async () => {})
      .unionAll(otherwise)
      .filter((row) => {
        inOrder &&= row.n === ++arrived;
        furthestAhead = Math.max(furthestAhead, state.pulled - arrived);
        if (arrived === 200_000) cancellation.abort();
        return true;
      });
    const options = { ...PARALLEL, chunkSize: 4096, optimize, signal: cancellation.signal };
    await expect(run(dataFlow("lopsided", [rejoined.discard()]), options)).rejects.toThrow(CancelledError);
    expect(inOrder).toBe(true);
    expect(furthestAhead).toBeLessThan(5000);
  });

  test("gives sources in the order of its inputs, even if another union wants the opposite", async () => {
    const { cwd, read } = folderWith({ "a.csv": linesOf(upTo(50)), "b.csv": linesOf([0]) });
    const [a, b] = ["a.csv", "b.csv"].map((file) => source(csv(file, { n: t.int() })));
    const task = dataFlow("both ways", [a.unionAll(b).to(csv("ab.csv")), b.unionAll(a).to(csv("ba.csv"))]);
    const written = await inEveryMode(async (mode) => {
      await run(task, { cwd, ...mode });
      return [read("ab.csv"), read("ba.csv")];
    });
    expect(written).toEqual([linesOf([...upTo(50), 0]), linesOf([0, ...upTo(50)])]);
  });
});

describe("steps that widen rows", () => {
  const ones = { "numbers.csv": linesOf(Array(30_000).fill(1)) };
  const widths = {
    derive: (flow) => flow.derive("wide", t.string(), (row) => "x".repeat(100_000 * row.n)),
    lookup: (flow) =>
      flow.lookup(rows([{ n: 1, wide: "x".repeat(100_000) }], { n: t.int(), wide: t.string() }), {
        on: "n",
        add: "wide",
      }),
  };

  // One chunk's output is 3 GB, which is more than a run's whole memory.
  test.each(Object.keys(widths))("do not hold a whole chunk's output: %s", async (step) => {
    const { cwd } = folderWith(ones);
    const widened = widths[step](source(numbers)).unionAll(source(rows([], { n: t.int(), wide: t.string() })));
    const { steps } = await run(dataFlow("wide", [widened.filter(expr('wide != ""')).discard()]), { cwd });
    expect(steps.at(-1).rowsIn).toBe(30_000);
  });

  test("do not hold a whole chunk's groups", async () => {
    const { cwd } = withNumbers(24_000);
    const widened = source(numbers).derive("wide", t.string(), (row) => "x".repeat(100_000 + (row.n % 2)));
    const longest = widened.aggregate("n", (group) => ({ longest: group.max("wide") }));
    const cancellation = new AbortController();
    // It has taken all its input once it gives its first rows.
    const onProgress = ({ step }) => step === "aggregate" && cancellation.abort();
    const options = { cwd, memoryLimit: "256MB", signal: cancellation.signal, onProgress };
    await expect(run(dataFlow("wide", [longest.discard()]), options)).rejects.toThrow(CancelledError);
  });

  test("keep groups in the order of their first rows, and sorts stable", async () => {
    const { cwd, read } = withNumbers(20_000);
    const widened = source(numbers)
      .derive("wide", t.string(), (row) => "x".repeat(row.n % 5000 > 4000 ? 2000 : 1))
      .derive("key", t.int(), (row) => (row.n * row.n) % 4999);
    const task = dataFlow("order", [
      widened.to(csv("/dev/null")),
      widened
        .aggregate("key", () => ({}))
        .rename({ key: "n" })
        .to(csv("groups.csv")),
      widened.sort("wide").select("n").to(csv("sorted.csv")),
    ]);
    await run(task, { cwd, ...PARALLEL, chunkSize: 8192 });
    expect(read("groups.csv")).toBe(linesOf([...new Set(upTo(20_000).map((n) => (n * n) % 4999))]));
    expect(read("sorted.csv")).toBe(linesOf(upTo(20_000).sort((a, b) => (a % 5000 > 4000) - (b % 5000 > 4000))));
  });
});

describe("objects from a program", () => {
  test("are read before a script's next call can change them", async () => {
    const state = { total: 0 };
    const flow = source(
      rows(
        upTo(4).map((n) => ({ n })),
        { n: t.int() },
      ),
    );
    const totals = flow.script({ total: t.int() }, (row) => Object.assign(state, { total: state.total + row.n }), {
      concurrency: 4,
    });
    expect((await collect(totals)).map((row) => row.total)).toEqual([1, 3, 6, 10]);
  });

  test("do not turn a misspelled key into a null", async () => {
    const columns = { name: t.string().nullable() };
    const scripted = source(rows([{ n: 1 }], { n: t.int() })).script(columns, () => ({ Name: "x" }));
    for (const flow of [source(rows([{ Name: "x" }], columns)), scripted]) {
      await expect(collect(flow)).rejects.toMatchObject({ code: "missing_column", value: '"Name"' });
    }
  });
});

describe("stopping", () => {
  test("a slow step holds its source back", async () => {
    const { state, flow } = endless();
    const cancellation = new AbortController();
    const stuck = flow.script({}, () => new Promise(() => setTimeout(() => cancellation.abort(), 200)));
    const task = dataFlow("stuck", [stuck.discard()]);
    await expect(run(task, { ...PARALLEL, signal: cancellation.signal })).rejects.toThrow(CancelledError);
    expect(state.pulled).toBeLessThan(1000);
  });

  test("a cancelled run leaves old outputs, no new folders, and a closed source", async () => {
    const { cwd, read, list } = folderWith({ "old.csv": "old" });
    const { state, flow } = endless();
    const cancellation = new AbortController();
    const onProgress = (progress) => progress.rows > 5000 && cancellation.abort();
    const task = dataFlow("cancel", [flow.to(csv("old.csv")), flow.to(csv("new/folder/new.csv"))]);
    await expect(run(task, { cwd, ...PARALLEL, onProgress, signal: cancellation.signal })).rejects.toThrow(
      CancelledError,
    );
    expect([read("old.csv"), list()]).toEqual(["old", ["old.csv"]]);
    await expect.poll(() => state.closed).toBe(true);
  });

  test("a signal that is already aborted runs nothing", async () => {
    const { state, flow } = endless();
    await expect(collect(flow, { signal: AbortSignal.abort() })).rejects.toThrow(CancelledError);
    expect(state.pulled).toBe(0);
  });

  test("a pipe that stays open does not keep a bad row waiting", async () => {
    const { cwd } = folderWith();
    execFileSync("mkfifo", [join(cwd, "numbers.csv")]);
    const failure = collect(source(numbers), { cwd }).catch((thrown) => thrown);
    const writer = await open(join(cwd, "numbers.csv"), "w");
    onTestFinished(() => writer.close());
    await writer.write("n\n1\n2\nthree\n");
    expect(await failure).toMatchObject({ code: "invalid_value", line: 4 });
  });

  test("a failure does not wait for a source that has stalled", async () => {
    async function* stalling() {
      yield* upTo(2000).map((n) => ({ n }));
      await new Promise(() => {});
    }
    const flow = source(rows(stalling, { n: t.int() })).derive("n", t.int(), (row) => row.n / 1000);
    expect(await errorOf((mode) => collect(flow, mode))).toMatchObject({ line: 1, value: "0.001" });
  });
});

test("float sums are exact, so they depend on neither order nor threads", async () => {
  const { below } = randomSource(3);
  const terms = upTo(3000).map(() => (below(2 ** 30) + 0.1) * 2 ** (below(1900) - 1000));
  const all = [...terms, Number.MAX_VALUE, Number.MAX_VALUE, 0.1, 0.2, 5e-324];
  const signed = [...all, ...all.slice(0, -3).map((term) => -term)]
    .map((x) => [below(1e6), x])
    .sort((a, b) => a[0] - b[0]);
  const { cwd } = folderWith({ "in.csv": `x\n${signed.map(([, x]) => x).join("\n")}\n` });
  const flow = source(csv("in.csv", { x: t.float() })).aggregate([], (group) => ({ total: group.sum("x") }));
  for (const mode of [{}, PARALLEL, { ...PARALLEL, chunkSize: 100, optimize: false }]) {
    expect(await collect(flow, { cwd, ...mode })).toEqual([{ total: 0.1 + 0.2 }]);
  }
});
