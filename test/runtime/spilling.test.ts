import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { CancelledError, collect, csv, dataFlow, rows, run, source, t } from "rowfuse";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { ROOT } from "../src/command.ts";
import { folderWith } from "../support/folder.ts";
import { randomSource } from "../support/random-pipeline.ts";
import { numbers, PARALLEL, upTo, withNumbers } from "./numbers.ts";

/** Points the temporary folder somewhere that the test can look into. */
function privateTemp(cwd) {
  mkdirSync(join(cwd, "temp"));
  vi.stubEnv("TMPDIR", join(cwd, "temp"));
  onTestFinished(() => void vi.unstubAllEnvs());
  return () => readdirSync(join(cwd, "temp"), { recursive: true });
}

const COLUMNS = { n: t.int(), k: t.int().nullable(), text: t.string(), x: t.float() };

/** Rows whose keys are mostly rare, with one that is very common, and floats that no double can add exactly. */
function skewed(seed, count) {
  const { below } = randomSource(seed);
  return upTo(count).map((n) => ({
    n,
    k: [null, 7][below(400)] ?? (below(50) === 0 ? null : below(count / 2)),
    text: `${["a", "B", "é"][below(3)].repeat(below(40))}${below(9)}`,
    x: (below(2 ** 30) + 0.1) * 2 ** (below(400) - 200),
  }));
}

const csvOf = (list) => `n,k,text,x\n${list.map((row) => `${Object.values(row).join()}\n`).join("")}`;

describe("a step that outgrows memory", () => {
  const [left, right] = ["left.csv", "right.csv"].map((file) => source(csv(file, COLUMNS)));
  const files = { "left.csv": csvOf(skewed(1, 30_000)), "right.csv": csvOf(skewed(2, 30_000)) };
  const add = { other: "n", note: "text" };
  const steps = {
    aggregate: left.aggregate(["k"], (group) => ({
      rows: group.count(),
      texts: group.countDistinct("text"),
      ns: group.countDistinct("n"),
      least: group.min("text"),
      most: group.max("text"),
      total: group.sum("x"),
    })),
    "count of distinct values": left.aggregate([], (group) => ({
      floats: group.countDistinct("x"),
      ks: group.countDistinct("k"),
    })),
    distinct: left.distinct(["k", "text"], { collation: { ignoreCase: true } }),
    lookup: left.lookup(right, { on: "k", add, noMatch: "null", onError: "null" }),
    "lookup of the first": left.lookup(right, { on: "k", add, noMatch: "null", duplicates: "first", matchNulls: true }),
    join: left.join(right, { on: "k", add, type: "full" }),
    mergeJoin: left.mergeJoin(right, { on: "k", add, type: "full", direction: "desc" }),
    merge: left.merge(right.sort("text"), { on: "text" }),
    "sort by locale": left.sort(["text", "k"], { collation: { locale: "fr" } }),
    pivot: left
      .derive("cell", t.int(), (row) => row.n % 3)
      .pivot("cell", { text: ["0", "1"] }, { by: "k", onError: (rejects) => rejects.to(csv("rejects.csv")) }),
    rowSampling: left.rowSampling(20_000, { seed: 1 }),
  };

  test.each(Object.keys(steps))("gives the rows that it gives in memory: %s", async (name) => {
    const { cwd, read, list } = folderWith(files);
    const spillFiles = privateTemp(cwd);
    const outcomes = [];
    // With the second limit, the step is well under way when it first spills.
    for (const memoryLimit of ["1GB", "1MB", "128KB"]) {
      const options = { cwd, ...PARALLEL, chunkSize: "16KB", memoryLimit };
      const report = await run(dataFlow(name, [steps[name].to(csv("out.csv"))]), options);
      expect(report.spilledBytes > 0, memoryLimit).toBe(memoryLimit !== "1GB");
      const counts = report.steps.map(({ milliseconds, ...rest }) => rest);
      outcomes.push({ counts, rows: read("out.csv"), rejects: list().includes("rejects.csv") && read("rejects.csv") });
    }
    expect(outcomes[1]).toEqual(outcomes[0]);
    expect(outcomes[2]).toEqual(outcomes[0]);
    expect(spillFiles()).toEqual([]);
  });

  test("sorts a few very wide rows that end up together in batches of the usual size", async () => {
    const { cwd } = withNumbers(50_000);
    const flow = source(numbers)
      .derive("text", t.string(), (row) => (row.n % 500 === 0 ? "a".repeat(100_000) : "b"))
      .sort("text")
      .named("sort");
    for (const memoryLimit of ["1GB", "2MB"]) {
      const given = [0];
      const onProgress = ({ step, bytes }) => step === "sort" && given.push(bytes);
      await run(dataFlow("wide", [flow.discard()]), { cwd, ...PARALLEL, chunkSize: "256KB", memoryLimit, onProgress });
      expect(Math.max(...given.slice(1).map((bytes, index) => bytes - given[index]))).toBeLessThan(1_000_000);
    }
  });

  test("finds long keys in a table on disk", async () => {
    const { cwd } = withNumbers(600);
    const keyed = source(numbers).derive("key", t.string(), (row) => `${"k".repeat(5000)}${row.n % 200}`);
    const pairs = keyed.join(keyed, { on: "key", add: { other: "n" } }).select("n", "other");
    const expected = upTo(600).flatMap((n) =>
      upTo(600).flatMap((other) => ((n - other) % 200 === 0 ? { n, other } : [])),
    );
    expect(await collect(pairs, { cwd, ...PARALLEL, memoryLimit: "256KB" })).toEqual(expected);
  });

  test("fails on the same group", async () => {
    const { cwd } = withNumbers(30_000);
    const flow = source(numbers)
      .derive("k", t.int(), (row) => row.n % 10_000)
      .derive("big", t.int(), (row) => (row.k % 3000 === 2999 ? 2 ** 52 : 1))
      .aggregate("k", (group) => ({ total: group.sum("big") }));
    for (const memoryLimit of ["1GB", "64KB"]) {
      const error = await collect(flow, { cwd, ...PARALLEL, memoryLimit }).catch((thrown) => thrown);
      expect(error).toMatchObject({ code: "out_of_range", line: 2999, reason: expect.stringContaining("k = 2999") });
    }
  });

  test("lets a flow be looked up in its own totals, reading its source once", async () => {
    const { cwd } = folderWith();
    const spillFiles = privateTemp(cwd);
    const once = source(
      rows(
        upTo(20_000)
          .map((n) => ({ n, kind: n % 3 }))
          .values(),
        { n: t.int(), kind: t.int() },
      ),
    );
    const totals = once.aggregate("kind", (group) => ({ members: group.count() }));
    const seen = [];
    const flow = once
      .lookup(totals, { on: "kind", add: "members" })
      .filter((row) => seen.push([row.n, row.members]) > 0);
    const report = await run(dataFlow("shares", [flow.discard()]), {
      ...PARALLEL,
      chunkSize: "8KB",
      memoryLimit: "64KB",
    });
    expect(seen).toEqual(upTo(20_000).map((n) => [n, n % 3 === 0 ? 6666 : 6667]));
    expect(report.spilledBytes).toBeGreaterThan(0);
    expect(spillFiles()).toEqual([]);
  });

  test.each(["1GB", "2MB", "128KB"])("sorts stably within a limit of %s", async (memoryLimit) => {
    const { below } = randomSource(7);
    const prefix = "a long shared start ".repeat(2);
    const list = upTo(60_000).map((n) => [`${prefix.slice(below(2) * 20)}${below(3000)}`, below(7) - 3, n].join());
    const { cwd, read } = folderWith({ "in.csv": `${list.join("\n")}\n` });
    const spillFiles = privateTemp(cwd);
    const input = csv("in.csv", { text: t.string(), k: t.int(), n: t.int() }, { header: false });
    const sorted = source(input).sort(["text", { column: "k", direction: "desc" }]);
    const task = dataFlow("sort", [sorted.to(csv("out.csv", { header: false }))]);
    const report = await run(task, { cwd, ...PARALLEL, chunkSize: "16KB", memoryLimit });

    const expected = list
      .map((line) => line.split(","))
      .sort((a, b) => (a[0] < b[0] ? -1 : Number(a[0] > b[0])) || b[1] - a[1]);
    expect(read("out.csv")).toBe(`${expected.join("\n")}\n`);
    expect(report.spilledBytes > 0).toBe(memoryLimit !== "1GB");
    expect(spillFiles()).toEqual([]);
  });
});

describe("spill files", () => {
  test("are private, and go when the run is cancelled", async () => {
    const { cwd } = withNumbers(20_000);
    const spillFiles = privateTemp(cwd);
    const cancellation = new AbortController();
    let modes = [];
    const flow = source(numbers)
      .distinct()
      .filter(() => {
        if (!cancellation.signal.aborted)
          modes = spillFiles().map((name) => statSync(join(cwd, "temp", name)).mode & 0o777);
        cancellation.abort();
        return true;
      });
    const options = { cwd, ...PARALLEL, memoryLimit: "64KB", signal: cancellation.signal };
    await expect(collect(flow, options)).rejects.toThrow(CancelledError);
    expect([[...new Set(modes)], spillFiles()]).toEqual([[0o700, 0o600], []]);
  });

  test("of a killed run are cleared by the next, though it does not spill", async () => {
    const { cwd } = withNumbers(20_000);
    const spillFiles = privateTemp(cwd);
    const program = `const { collect, csv, source, t } = await import(process.argv[1]);
      const sorted = source(csv("numbers.csv", { n: t.int() })).sort("n");
      await collect(sorted.filter(() => process.kill(process.pid, "SIGKILL")), { memoryLimit: "64KB" });`;
    const child = spawn(process.execPath, ["--input-type=module", "-e", program, join(ROOT, "dist/index.js")], { cwd });
    expect(await once(child, "exit")).toEqual([null, "SIGKILL"]);
    expect(spillFiles()).toHaveLength(2);
    await collect(source(numbers), { cwd });
    expect(spillFiles()).toEqual([]);
  });

  test("go when the run fails", async () => {
    const { cwd } = withNumbers(20_000);
    const spillFiles = privateTemp(cwd);
    let filesAtFailure = 0;
    const flow = source(numbers)
      .sort("n")
      .filter(() => {
        filesAtFailure = spillFiles().length;
        throw new Error("stop");
      });
    await expect(collect(flow, { cwd, ...PARALLEL, memoryLimit: "256KB" })).rejects.toThrow("stop");
    expect([filesAtFailure, spillFiles()]).toEqual([2, []]);
  });

  test("that cannot be written fail the run", async () => {
    const { cwd } = withNumbers(20_000);
    vi.stubEnv("TMPDIR", join(cwd, "numbers.csv"));
    onTestFinished(() => void vi.unstubAllEnvs());
    const error = await collect(source(numbers).sort("n"), { cwd, ...PARALLEL, memoryLimit: "64KB" }).catch(
      (thrown) => thrown,
    );
    expect(error).toMatchObject({ code: "spill_failed", step: "sort" });
  });
});

// At these limits, a hash table is due to double shortly before its step would spill.
test.each([
  ["aggregate", 12, 300_000, (flow) => flow.aggregate("key", (group) => ({ rows: group.count() }))],
  ["countDistinct", 14, 400_000, (flow) => flow.aggregate([], (group) => ({ rows: group.countDistinct("key") }))],
])("the hash tables of %s grow only within the limit", async (name, megabytes, keys, step) => {
  const { cwd, read } = withNumbers(keys + 1000);
  const keyed = source(numbers)
    .using({ keys })
    .derive("key", t.int(), (row, { keys }) => row.n % keys);
  const total = step(keyed).aggregate([], (group) => ({ groups: group.count(), rows: group.sum("rows") }));
  const options = { cwd, threads: 1, chunkSize: "32KB", memoryLimit: `${megabytes}MB`, report: "run.report.json" };
  await run(dataFlow("keys", [total.to(csv("out.csv"))]), options);
  expect(read("out.csv")).toBe(`groups,rows\n${name === "aggregate" ? [keys, keys + 1000] : [1, keys]}\n`);
  expect(JSON.parse(read("run.report.json")).task.flow.run.peakBytes / 2 ** 20).toBeLessThan(1.23 * megabytes);
});
