import { readFileSync } from "node:fs";
import { join } from "node:path";
import { csv, dataFlow, explain, files, forEach, run, scriptTask, sequence, source, t, workflow } from "rowfuse";
import { describe, expect, it } from "vitest";
import { numbersTo, sqliteWith } from "../databases/sqlite-file.js";
import { folderWith } from "../support/folder.js";
import { MODES } from "../support/modes.js";
import { expectAgreement } from "../support/oracle/agreement.js";
import { oraclePipeline } from "../support/oracle/pipeline.js";
import { IMPORTS, rowfuse } from "./command.js";

const REPORT = "run.report.json";
const IN = "id,name,unused\n1,private one,a\nx,private two,b\n3,private three,c\n4,private four,d\n";
const columns = { id: t.int(), name: t.string(), unused: t.string() };
const stepOf = ({ steps }, name) => steps.find((step) => step.name === name && !step.role);

async function reported(task, { cwd, read }, options = {}) {
  const outcome = await run(task, { cwd, report: REPORT, ...options }).catch((error) => error);
  return { outcome, text: read(REPORT), ...JSON.parse(read(REPORT)) };
}

describe("a run's description", () => {
  it.each(Array.from({ length: 20 }, (_, seed) => seed + 1))(
    "of random pipeline %i adds up, and sampling changes no row",
    async (seed) => {
      const pipeline = await oraclePipeline(seed);
      let flow: { steps: never[] };
      await expectAgreement(pipeline, async (task, cwd) => {
        const { outcome, task: described } = await reported(
          task,
          { cwd, read: (name) => readFileSync(join(cwd, name), "utf8") },
          { ...MODES[seed % MODES.length], samples: 3 },
        );
        flow = described.flow;
        return outcome;
      });
      const outputOf = ({ step, output }) => flow.steps[step].outputs.find(({ name }) => name === output);
      for (const { id, name, kind, inputs, outputs, stores = [], run: counts } of flow.steps) {
        const flowing = inputs.filter(({ isReference }) => !isReference);
        if (flowing.length > 0 && kind !== "orderCheck")
          expect(counts.rowsIn, `${kind} ${name}`).toBe(
            flowing.reduce((sum, input) => sum + outputOf(input).run.rows, 0),
          );
        for (const { name: port, run } of outputs)
          if (port !== "table") expect(run.sample.rows.length, name).toBe(Math.min(3, run.rows));
        for (const origin of [...outputs.flatMap(({ columns }) => columns), ...stores].flatMap(({ from }) => from)) {
          expect(origin.step).toBeLessThan(id);
          expect(
            outputOf(origin).columns.map(({ name }) => name),
            `${kind} ${name}`,
          ).toContain(origin.column);
        }
      }
    },
  );

  it("has values only when they are asked for, and then the first of each output", async () => {
    const folder = folderWith({ "in.csv": IN });
    const read = source(csv("in.csv", columns), { onError: "redirect" }).named("read");
    const task = dataFlow("load", [
      read.sort({ column: "id", direction: "desc" }).drop("unused").to(csv("out.csv")),
      read.errors.discard(),
    ]);
    expect((await reported(task, folder)).text).not.toContain("private");
    for (const mode of MODES) {
      const { flow } = (await reported(task, folder, { ...mode, samples: 2 })).task;
      const [main, errors] = stepOf(flow, "read").outputs.map(({ run }) => run);
      expect(main).toEqual({
        rows: 3,
        sample: {
          columns: ["id", "name"],
          rows: [
            ["1", "private one"],
            ["3", "private three"],
          ],
        },
      });
      expect(errors.sample.rows).toEqual([expect.arrayContaining(["invalid_value", "x,private two,b"])]);
      expect(stepOf(flow, "sort").outputs[0].run.sample.rows.map(([id]) => id)).toEqual(["4", "3"]);
      expect(flow.segments).toHaveLength(
        JSON.parse(await explain(task, { ...mode, cwd: folder.cwd, format: "json" })).task.flow.segments.length,
      );
    }
  });

  it("is written for a failure too, whose message is among the values", async () => {
    const folder = folderWith({ "in.csv": IN.replace("x,", "private,") });
    const task = dataFlow("load", [source(csv("in.csv", columns)).named("read").to(csv("out.csv"))]);
    const plain = await reported(task, folder);
    expect(plain.outcome).toMatchObject({ name: "RunError", line: 3 });
    expect(plain.run).toMatchObject({
      status: "failed",
      failure: { code: "invalid_value", step: "read", file: "in.csv", line: 3, column: "id" },
    });
    expect(plain.text).not.toContain("private");
    expect((await reported(task, folder, { samples: 1 })).run.failure.message).toMatch(/^[^/]*"private"[^/]*$/);
    expect((await reported(task, folder, { signal: AbortSignal.abort() })).run.status).toBe("cancelled");
    expect(folder.list()).toEqual(["in.csv", REPORT]);
  });

  it("charges memory to the segment whose rows are held", async () => {
    const folder = folderWith({ "in.csv": `text\n${`${"x".repeat(999)}\n`.repeat(4000)}` });
    const read = () => source(csv("in.csv", { text: t.string() }));
    const task = dataFlow("two", [
      read().named("held").sort("text").discard(),
      read().named("streamed").to(csv("out.csv")),
    ]);
    const { flow } = (await reported(task, folder, { threads: 1, chunkSize: "16KB" })).task;
    const peakOf = (name) => flow.segments[stepOf(flow, name).segment - 1].run.peakBytes;
    expect(peakOf("held")).toBeGreaterThan(4_000_000);
    expect(peakOf("streamed")).toBeLessThan(peakOf("held") / 2);
    expect(flow.run.peakBytes).toBeGreaterThanOrEqual(peakOf("held"));
  });

  it("adds up a loop's passes, and still plans a flow that did not run", async () => {
    const folder = folderWith({ "in/a.csv": "n\n1\n", "in/b.csv": "n\n2\n3\n" });
    const copy = (name, from) =>
      dataFlow(name, [
        source(csv(from, { n: t.int() }))
          .named("read")
          .discard(),
      ]);
    const loop = forEach(files("in/*.csv"), (file) => copy("each", file.path)).named("files");
    const rescue = copy("rescue", "missing.csv").after(loop, { on: "failure" });
    const { task } = await reported(workflow("all", [loop, rescue]), folder, { samples: 2 });
    const [each, skipped] = [task.tasks[0].tasks[0], task.tasks[1]];
    expect([each.run.succeeded, each.flow.steps[0].outputs[0].run.rows]).toEqual([2, 3]);
    expect(each.flow.steps[0].outputs[0].run.sample).toEqual({ columns: ["n"], rows: [["1"], ["2"]] });
    expect(skipped).toMatchObject({
      after: [{ task: "all/files", on: "failure" }],
      run: { skipped: 1 },
      flow: { steps: [{ name: "read" }, {}] },
    });
    expect(skipped.flow.run).toBeUndefined();
  });

  it("refuses a place that is no page, or cannot be written, before any row moves", async () => {
    const { cwd, list } = folderWith({ "in.csv": IN });
    const task = sequence("all", [scriptTask("never", () => expect.unreachable())]);
    await expect(run(task, { cwd, report: "in.csv" })).rejects.toMatchObject({ code: "invalid_option" });
    await expect(run(task, { cwd, report: "in.csv/a.html" })).rejects.toMatchObject({ code: "write_failed" });
    const copy = dataFlow("copy", [source(csv("in.csv", { name: t.string() })).to(csv("a.html"))]);
    for (const one of [copy, sequence("all", [copy])])
      await expect(
        run(one, { cwd, report: "a.html", ...(one !== copy && { checkpoint: false }) }),
      ).rejects.toMatchObject({ code: "shared_destination" });
    await expect(run(task, { cwd, samples: 3 })).rejects.toMatchObject({ code: "invalid_option" });
    await expect(run(task, { cwd, report: "a.html", threads: 0 })).rejects.toMatchObject({ code: "invalid_option" });
    expect(list()).toEqual(["in.csv"]);
  });

  it("holds no secret, from a value, a default or a line of the program", async () => {
    const folder = folderWith({
      "in.csv": IN,
      "main.ts": `${IMPORTS} import { postgres, workflow } from "rowfuse";
        const key = param("key", t.string(), { sensitive: true });
        const marked = source(csv("in.csv", { name: t.string() })).using({ key }).derive("mark", t.string(), (row, { key }) => "-".repeat(195) + key + { password: "hunter5", at: "ftp://me:hunter6@here" }.none);
        const other = dataFlow("other", [marked.to(postgres("postgres://me:hunter2@localhost/a", { password: "hunter3" }).table("a"))]);
        const fetched = dataFlow("fetched", [source(csv("https://localhost/a.csv?token=hunter4", { n: t.int() })).discard()]);
        export default workflow("all", [dataFlow("load", [marked.to(csv("out.csv"))]), other.disabled(), fetched.disabled()]);`,
    });
    expect(
      (await rowfuse(folder.cwd, `run main.ts --param key=hunter1-hunter1 --samples 1 --report ${REPORT}`)).status,
    ).toBe(0);
    expect(folder.read(REPORT)).toContain("postgres://me:***@localhost");
    expect(folder.read(REPORT)).not.toContain("hunt");
  });
});

describe("explain as JSON", () => {
  it("gives each step's line, segment, cache and columns", async () => {
    const { cwd } = sqliteWith(
      `create table names (id integer primary key, name text); insert into names select n, n from ${numbersTo(50_000)}; analyze`,
      {
        "in.csv": "id,unused\n1,a\n",
        "main.ts": `import { csv, dataFlow, source, sqlite, t } from "rowfuse";
        const names = sqlite("test.db").table("names", { id: t.int(), name: t.string() });
        const named = source(csv("in.csv", { id: t.int(), unused: t.string() }))
          .lookup(names, { on: "id", add: { who: "name" } })
          .derive("size", t.int(), (row) => row.who.length);
        export default dataFlow("load", [named.select("size").to(csv("out.csv"))]);`,
      },
    );
    const { stdout, stderr } = await rowfuse(cwd, "explain main.ts --json");
    expect(stderr).toBe("");
    const { flow } = JSON.parse(stdout).task;
    const [read, lookup, derive] = ["source in.csv", "lookup names", "derive size"].map((name) => stepOf(flow, name));
    expect(read.outputs[0].columns).toEqual([
      { name: "id", type: "t.int()", isUsed: true, from: [] },
      { name: "unused", type: "t.string()", isUsed: false, from: [] },
    ]);
    expect(lookup.cache).toEqual({
      mode: "partial",
      reasons: [expect.stringContaining("should cost less than reading"), expect.any(String)],
    });
    expect(lookup.inputs.map(({ step, isReference }) => [flow.steps[step].kind, isReference])).toEqual([
      ["source", false],
      ["table", true],
    ]);
    expect(derive.declared).toEqual({
      file: "main.ts",
      line: 5,
      text: '.derive("size", t.int(), (row) => row.who.length);',
    });
    expect(derive.outputs[0].columns.at(-1).from).toEqual([
      { step: lookup.id, output: "main", column: "who", how: "computed" },
    ]);
    expect(flow.segments[derive.segment - 1].code).toContain("row.who.length");
  });
});
