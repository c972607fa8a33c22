import { appendFileSync, renameSync, rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import {
  computed,
  csv,
  dataFlow,
  expr,
  files,
  forEach,
  param,
  path,
  rows,
  run,
  scriptTask,
  sequence,
  source,
  sqlite,
  system,
  t,
} from "rowfuse";
import { describe, expect, it } from "vitest";
import { folderWith } from "../support/folder.js";
import { IMPORTS, rowfuse } from "./command.js";

const least = param("least", t.int(), { default: 2 });
const numbers = () => source(csv("in/*.csv", { n: t.int() }));
const keeping = (flow) => dataFlow("keep", [flow.to(csv("out/kept.csv"))]);
const usual = () =>
  keeping(
    numbers()
      .using({ least })
      .filter((row, { least }) => row.n >= least),
  );

function project() {
  const folder = folderWith({ "in/a.csv": "n\n1\n2\n3\n" });
  /** Why it ran, or else "skipped". */
  const attempt = async (task, options = {}) =>
    (await run(task, { cwd: folder.cwd, ifChanged: true, fsync: false, ...options })).ranBecause ?? "skipped";
  return { ...folder, attempt, at: (name) => join(folder.cwd, name) };
}

describe("ifChanged", () => {
  it("leaves the outputs untouched, and gives the counts of the run that made them", async () => {
    const { cwd, at, attempt } = project();
    const counted = numbers().rowCount();
    const task = keeping(counted);
    expect(await attempt(task)).toBe("it has no record of an earlier run");
    const before = statSync(at("out/kept.csv"), { bigint: true });
    const report = await run(task, { cwd, ifChanged: true, threads: 1, optimize: false });
    expect([report.skipped, report.value(counted.count)]).toEqual([true, 3]);
    expect(statSync(at("out/kept.csv"), { bigint: true })).toMatchObject({ ino: before.ino, ctimeNs: before.ctimeNs });
    await expect(run(task, { cwd, ifChanged: true, params: { lest: 1 } })).rejects.toMatchObject({
      code: "unknown_parameter",
    });
  });

  it("goes by what files hold, and not by their sizes or times", async () => {
    const { at, write, read, attempt } = project();
    await attempt(usual());
    write("in/a.csv", "n\n1\n2\n3\n");
    expect(await attempt(usual())).toBe("skipped");
    const { atime, mtime } = statSync(at("in/a.csv"));
    write("in/a.csv", "n\n1\n2\n4\n");
    utimesSync(at("in/a.csv"), atime, mtime);
    expect([await attempt(usual()), read("out/kept.csv")]).toEqual(["in/a.csv has changed", "n\n2\n4\n"]);
  });

  it.each([
    ["in/b.csv has changed", ({ write }) => write("in/b.csv", "n\n9\n")],
    ["in/z.csv has changed", ({ at }) => renameSync(at("in/a.csv"), at("in/z.csv"))],
    ["out/kept.csv has changed", ({ at }) => appendFileSync(at("out/kept.csv"), "7\n")],
    ["out/kept.csv is missing", ({ at }) => rmSync(at("out"), { recursive: true })],
    ["out/kept.csv has changed", ({ cwd }) => run(usual(), { cwd, params: { least: 3 } })],
    [
      "it has no record of an earlier run",
      ({ list, write }) =>
        write(
          list().find((name) => name.endsWith(".json")),
          '{"vers',
        ),
    ],
  ])("runs once more if %s", async (reason, change) => {
    const folder = project();
    await folder.attempt(usual());
    await change(folder);
    expect([await folder.attempt(usual()), await folder.attempt(usual())]).toEqual([reason, "skipped"]);
  });

  it("tells apart flows that differ in any one way", async () => {
    const { attempt } = project();
    const given = (values) =>
      keeping(
        numbers()
          .using(values)
          .filter((row) => row.n > 0),
      );
    const variants = [
      keeping(numbers()),
      keeping(numbers().named("read")),
      keeping(numbers().filter((row) => row.n > 1)),
      keeping(numbers().filter((row) => row.n > 2)),
      keeping(numbers().filter(expr`n > ${1}`)),
      keeping(numbers().filter(expr`n > ${2}`)),
      keeping(numbers().sort("n")),
      keeping(numbers().sort({ column: "n", direction: "desc" })),
      keeping(numbers().aggregate([], (group) => ({ n: group.min("n") }))),
      keeping(numbers().aggregate([], (group) => ({ n: group.max("n") }))),
      keeping(numbers().convert("n", t.decimal(4, 1))),
      keeping(numbers().convert("n", t.decimal(4, 2))),
      keeping(numbers().script({ m: t.int() }, { row: (row) => ({ m: row.n }) })),
      keeping(numbers().script({ m: t.int() }, { row: (row) => ({ m: -row.n }) })),
      keeping(
        numbers().script({
          columns: { m: t.int() },
          *row(row) {
            yield { m: row.n };
          },
        }),
      ),
      dataFlow("keep", [numbers().to(csv("out/kept.csv", { header: false }))]),
      ...[
        1,
        "1",
        1n,
        0,
        -0,
        null,
        undefined,
        [1],
        new Set([1]),
        new Map([[1, 2]]),
        /a/,
        /a/i,
        Uint8Array.of(1),
        Uint8Array.of(2),
      ].map((rows) => given({ rows })),
    ];
    await attempt(variants.at(-1));
    for (const [index, task] of variants.entries())
      expect([await attempt(task), await attempt(task)], String(index)).toEqual([
        "its code or its parameters have changed",
        "skipped",
      ]);
    await attempt(usual());
    expect(await attempt(usual(), { params: { least: 3 } })).toBe("its code or its parameters have changed");
    expect(await attempt(usual(), { params: { least: "3" } })).toBe("skipped");
  });

  const limit = 1;
  // biome-ignore lint/suspicious/noShadowRestrictedNames: it only looks like the global.
  const Number = (value) => value;
  const withValue = (value) =>
    numbers()
      .using({ value })
      .filter((row) => row.n > 0);
  it.each([
    ["has a closure, which captures `limit`", numbers().filter((row) => row.n > limit)],
    ["has a closure, which captures `Number`", numbers().filter((row) => Number(row.n) > 1)],
    ["has a closure, which uses `Date`", numbers().filter((row) => row.n < Date.now())],
    ["draws random numbers", numbers().filter((row) => row.n > Math.random())],
    ["has a closure, which captures `limit`", numbers().script({}, { start: () => limit, row: () => ({}) })],
    ["reads the clock", numbers().filter(expr("YEAR(GETDATE()) > n"))],
    ["reads the clock", numbers().audit("executionStartTime")],
    ["reads system.startTime", numbers().filter(expr("YEAR(@[System::StartTime]) > n"))],
    ["reads system.taskStartTime", withValue(system.taskStartTime)],
    ["reads a value that a function or the clock gives", withValue(computed(t.int(), expr("YEAR(GETDATE())")))],
    ["reads a sensitive value", withValue(param("key", t.string(), { default: "abcdefghij", sensitive: true }))],
    [
      "draws random numbers",
      numbers().script({ r: t.float() }, { start: () => Math.random(), row: (_, r) => ({ r }) }),
    ],
    ["adds to its file", numbers().multicast((all) => all.to(csv("out/all.csv", { append: true })))],
    ["has no seed", numbers().percentageSampling(100)],
    ["is not a local file", numbers().unionAll(source(rows([{ n: 1 }], { n: t.int() })))],
    ["uses a database", numbers().multicast((all) => all.to(sqlite("a.db").table("a", { create: true })))],
    [
      "uses the files that its rows name",
      numbers()
        .derive("p", t.string(), () => "a.csv")
        .importColumn("text", t.string(), { path: "p", folder: "in" }),
    ],
  ])("never skips a flow with a step that %s", async (reason, flow) => {
    const { attempt } = project();
    await attempt(keeping(flow));
    expect(await attempt(keeping(flow))).toContain(reason);
  });

  it("keeps no record of a run during which an input changed, nor of one that failed", async () => {
    const { write, read, attempt } = project();
    const sorted = keeping(numbers().sort("n"));
    await attempt(sorted, { onProgress: ({ step }) => step === "sort" && write("in/a.csv", "n\n8\n") });
    write("in/a.csv", "n\n1\n2\n3\n");
    expect(await attempt(sorted)).toBe("it has no record of an earlier run");
    write("in/a.csv", "n\nx\n");
    for (const _ of [1, 2]) await expect(attempt(sorted)).rejects.toMatchObject({ code: "invalid_value" });
    expect(read("out/kept.csv")).toBe("n\n1\n2\n3\n");
  });

  it("skips each pass of a loop by itself, and later tasks still get its count", async () => {
    const { cwd, write } = project();
    write("in/b.csv", "n\n4\n");
    const counts = [];
    const loop = forEach(files("in/*.csv"), (file) => {
      const read = source(csv(file.path, { n: t.int() })).rowCount();
      const note = scriptTask("note", { using: { count: read.count } }, ({ count }) => void counts.push(count));
      return sequence("file", [dataFlow("copy", [read.to(csv(path`out/${file.name}`))]), note]);
    });
    await run(loop, { cwd, ifChanged: true });
    write("in/b.csv", "n\n4\n5\n");
    const { tasks } = await run(loop, { cwd, ifChanged: true });
    expect(counts).toEqual([3, 1, 3, 2]);
    expect(tasks.find(({ kind }) => kind === "dataFlow")).toMatchObject({
      succeeded: 2,
      unchanged: 1,
      steps: [{ rowsIn: 2 }, {}, {}],
    });
  });

  it("is --if-changed, which says what it did", async () => {
    const { cwd, write } = project();
    const program = `${IMPORTS} export default dataFlow("copy", [source(csv("in/a.csv", { n: t.int() })).to(csv("out.csv"))]);`;
    write("main.ts", program);
    expect((await rowfuse(cwd, "run main.ts --if-changed")).stdout).toContain("\nIt ran because it has no record");
    write("main.ts", `// A comment changes nothing.\n${program}`);
    expect(await rowfuse(cwd, "run main.ts --if-changed")).toEqual({
      status: 0,
      stdout: "copy: skipped, as nothing has changed\n",
      stderr: "",
    });
  });
});
