import { BenchmarkError, benchmark, csv, dataFlow, excel, expr, rows, source, sql, t, watermark } from "rowfuse";
import { describe, expect, it } from "vitest";
import { numbersTo, sqliteWith } from "../databases/sqlite-file.js";
import { folderWith } from "../support/folder.js";
import { IMPORTS, rowfuse } from "./command.js";

const IN = `n\n${Array.from({ length: 300 }, (_, n) => `${(n % 10) + 1}\n`).join("")}`;
const read = () => source(csv("in.csv", { n: t.int() }));
const once = { runs: 1, threads: 1 };

describe("benchmark", () => {
  it("runs each plan in turn, and touches no destination, state or side effect", async () => {
    const { db, cwd, list, select } = sqliteWith(
      `create table names (n integer primary key, name text); insert into names select n, 'n' || n from ${numbersTo(10)}`,
      { "in.csv": IN, "kept.csv": "old" },
    );
    const named = read()
      .lookup(db.table("names", { n: t.int(), name: t.string() }), {
        on: "n",
        add: "name",
        cache: "partial",
        cacheSize: "1MB",
      })
      .named("find");
    const fresh = source(watermark("w", db.table("names", { n: t.int() }), { column: "n", state: db }));
    const task = dataFlow("load", [
      named
        .audit("executionInstanceGuid")
        .derive("now", t.timestamp(), expr("GETDATE()"))
        .percentageSampling(50)
        .to(csv("kept.csv")),
      named.sqlCommand(db, (row) => sql`delete from names where n = ${row.n}`).to(excel("out/a.xlsx")),
      named.script({ row: () => expect.unreachable() }),
      fresh.to(db.table("copy", { create: true })),
    ]);
    const turns = [];
    const report = await benchmark(task, {
      cwd,
      runs: 2,
      threads: 2,
      chunkSize: 100,
      onRun: ({ plan, run }) => turns.push(`${plan} ${run}`),
    });

    const names = ["default", "unfused", "1 thread", "full cache", "partial cache", "no cache"];
    expect(turns).toEqual([0, 1, 2].flatMap((run) => names.map((name) => `${name} ${run}`)));
    expect(report).toMatchObject({ name: "load", rows: 310, unchecked: [], skipped: ["sqlCommand"] });
    expect(report.plans.map(({ plan, threads, caches }) => [plan, threads, caches.find])).toEqual(
      names.map((name, index) => [name, index === 2 ? 1 : 2, { 3: "full", 5: "none" }[index] ?? "partial"]),
    );
    for (const { milliseconds, medianMilliseconds, spread, rowsPerSecond, peakBytes } of report.plans) {
      expect(Math.abs(medianMilliseconds - (milliseconds[0] + milliseconds[1]) / 2)).toBeLessThan(0.11);
      expect(spread).toBeCloseTo(Math.abs(milliseconds[0] - milliseconds[1]) / medianMilliseconds, 1);
      expect((rowsPerSecond * medianMilliseconds) / 310_000).toBeCloseTo(1, 1);
      expect(peakBytes).toBeGreaterThan(0);
    }
    expect([list(), select("select count(*) from names"), select("select name from sqlite_master")]).toEqual([
      ["in.csv", "kept.csv", "test.db"],
      [[10]],
      [["names"]],
    ]);
  });

  it.each([csv("out.csv"), excel("out.xlsx")])("fails if one plan gives other values", async (destination) => {
    const { cwd } = folderWith({ "in.csv": IN });
    let current = "";
    const flow = read().derive("m", t.int(), (row) => (current === "unfused" && row.n === 7 ? 1 : 0));
    const options = { ...once, cwd, onRun: ({ plan }) => (current = plan) };
    await expect(benchmark(dataFlow("odd", [flow.to(destination).named("write")]), options)).rejects.toMatchObject({
      code: "plans_disagree",
      step: "write",
      reason: expect.stringContaining('"unfused"'),
    });
  });

  it("says which steps it cannot check, as they never repeat themselves", async () => {
    const { cwd } = folderWith({ "in.csv": IN });
    const task = dataFlow("random", [
      read()
        .derive("r", t.float(), () => Math.random())
        .to(csv("a.csv")),
      read().to(csv("b.csv")),
    ]);
    expect((await benchmark(task, { ...once, cwd })).unchecked).toEqual(["to a.csv"]);
  });

  it("refuses what it cannot run harmlessly, or more than once", async () => {
    const { cwd } = folderWith({ "in.csv": IN });
    let calls = 0;
    const task = dataFlow("calls", [
      read()
        .script({ m: t.int() }, (row) => ({ m: calls++ < 0 ? 0 : row.n }))
        .discard(),
    ]);
    await expect(benchmark(task, { ...once, cwd })).rejects.toMatchObject({ code: "side_effects", step: "script" });
    expect(calls).toBe(0);
    await benchmark(task, { ...once, cwd, allow: ["script"], plans: [] });
    expect(calls).toBe(600);
    const generator = dataFlow("once", [source(rows([{ n: 1 }].values(), { n: t.int() })).discard()]);
    await expect(benchmark(generator, once)).rejects.toMatchObject({ reason: "Its rows can be read only once." });
    for (const options of [
      { runs: 0 },
      { plans: ["fused"] },
      { threshold: 5 },
      { allow: ["scrip"] },
      { optimize: false },
    ])
      await expect(benchmark(task, { cwd, ...options })).rejects.toMatchObject({
        name: "CompileError",
        code: expect.not.stringMatching("side"),
      });
  });
});

describe("a baseline", () => {
  const task = dataFlow("copy", [read().to(csv("out.csv"))]);
  const baselineOf = (median, more = {}) =>
    JSON.stringify({
      format: "rowfuse baseline",
      version: 1,
      name: "copy",
      rows: 300,
      medians: { default: median },
      ...more,
    });

  it("is saved, and holds later runs to its threshold", async () => {
    const { cwd, read: text, write } = folderWith({ "in.csv": IN, "fast.json": baselineOf(1e-6) });
    const { plans } = await benchmark(task, { ...once, cwd, save: "ci/base.json" });
    const medians = { default: plans[0].medianMilliseconds, unfused: plans[1].medianMilliseconds };
    expect(JSON.parse(text("ci/base.json"))).toEqual(JSON.parse(baselineOf(0, { medians })));

    const error = await benchmark(task, { ...once, cwd, baseline: "fast.json", save: "fast.json" }).catch(
      (thrown) => thrown,
    );
    expect(error).toBeInstanceOf(BenchmarkError);
    expect(error).toMatchObject({
      code: "too_slow",
      report: { plans: [{ baselineMilliseconds: 1e-6 }, { baselineMilliseconds: undefined }] },
    });
    expect(text("fast.json")).toBe(baselineOf(1e-6));
    write("fast.json", `\ufeff${baselineOf(1e-6)}\r\n`);
    await benchmark(task, { ...once, cwd, baseline: "fast.json", threshold: 1e15 });
  });

  it.each([
    ["is of 299 rows", baselineOf(1e9, { rows: 299 })],
    ['is of "other"', baselineOf(1e9, { name: "other" })],
    ["later release", baselineOf(1e9, { version: 2 })],
    ["is damaged", baselineOf("slow")],
    ["is damaged", baselineOf(1e9).slice(0, 40)],
  ])("is refused if it %s", async (reason, contents) => {
    const { cwd } = folderWith({ "in.csv": IN, "base.json": contents });
    await expect(benchmark(task, { ...once, cwd, baseline: "base.json" })).rejects.toMatchObject({
      code: "invalid_baseline",
      reason: expect.stringContaining(reason),
    });
  });

  it("makes rowfuse bench a check, and is never saved over another file", async () => {
    const main = `${IMPORTS} export default dataFlow("copy", [source(csv("in.csv", { n: t.int() })).to(csv("out.csv"))]);`;
    const { cwd, read: text } = folderWith({
      "in.csv": IN,
      "main.ts": main,
      "fast.json": baselineOf(1e-6),
      "slow.json": baselineOf(1e9),
    });
    const [slower, faster, slip] = await Promise.all(
      ["--baseline fast.json --threshold 50%", "--baseline slow.json --json", "--save in.csv"].map((flags) =>
        rowfuse(cwd, `bench main.ts --runs 1 --threads 1 ${flags}`),
      ),
    );
    expect(slower).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("more than 50% slower than their baseline: default by"),
    });
    expect(slower.stdout).toMatch(
      /^copy: 300 rows, 1 run of each plan\n\nplan +median +spread +rows\/s +peak memory[\s\S]*\nunfused .* new\n\nAll plans gave the same rows\.\n$/,
    );
    expect([faster.status, JSON.parse(faster.stdout)]).toMatchObject([0, { status: "done", rows: 300 }]);
    expect([slip.status, text("in.csv")]).toEqual([2, IN]);
  });
});
