import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import {
  collect,
  connection,
  copyFile,
  csv,
  dataFlow,
  deleteFile,
  emptyFolder,
  files,
  forEach,
  moveFile,
  param,
  rows,
  sequence,
  source,
  sql,
  sqlite,
  t,
  watermark,
} from "rowfuse";
import { expect, test } from "vitest";
import { folderWith } from "../support/folder.ts";
import { outcomeOf, recorder } from "./tasks.ts";

const N = { n: t.int() };
const FILES = { "in/a.csv": "n\n1\n", "in/b.csv": "n\n2\n", "known.csv": "n\n1\n2\n" };
const dw = sqlite("dw.db");
const table = (options = {}, name = "t") => dw.table(name, N, { create: true, ...options });
const load = (path, to = table()) => dataFlow("load", [source(csv(path, N)).to(to)]);
const execute = (text) => dw.execute(sql.raw(text)).named("sql");
const each = (body) => forEach(files("in/*.csv"), body).named("each");
const archive = (file) => moveFile(file.path, "done/", { overwrite: true });
const create = execute("create table if not exists t (n integer)").named("create");
const all = csv("all.csv", { append: true });

/** A workflow that has done its tasks, and then failed. */
async function unfinished(tasks) {
  const folder = folderWith(FILES);
  const stop = recorder().failing("stop", 1);
  const again = (options = {}, now = tasks) =>
    outcomeOf(sequence("job", [...now, stop]), { cwd: folder.cwd, checkpoint: undefined, ...options });
  expect((await again()).error.reason).toBe("Error: stop broke");
  const loaded = async () => (await collect(source(table()), { cwd: folder.cwd })).map(({ n }) => n);
  return { ...folder, again, loaded };
}

test("a loop that appends is not started again, unless that is asked for", async () => {
  for (const [option, expected] of [
    ["resume", [1, 2]],
    ["restart", [1, 2, 1, 2]],
  ]) {
    const { again, loaded, list } = await unfinished([each((file) => load(file.path))]);
    for (let runs = 0; runs < 2; runs++) {
      expect(await again()).toMatchObject({
        error: { code: "unfinished_run", reason: expect.stringContaining("job/each/load added rows to the table t.") },
        events: [],
      });
    }
    expect([(await again({ [option]: true })).error, await loaded()]).toEqual([undefined, expected]);
    expect(list()).not.toContain(".job.checkpoint");
  }
});

const isFull = param("isFull", t.boolean(), { default: true });

test.each([
  ["appends to a file", [load("in/a.csv", all)], "all.csv."],
  ["builds on the file that it replaces", [load("*.csv", csv("known.csv"))], "known.csv."],
  ["inserts", [create, execute("insert into t values (1)")], "job/sql added rows to the table t."],
  ["counts up", [create, execute("update t set n = n + 1")], "the table t."],
  ["commits a transaction", [sequence("unit", [load("in/a.csv")]).inTransaction()], "job/unit/load added"],
  ["runs a script", [recorder().note("note")], "job/note ran a script."],
  ["clears only some rows", [create, execute("delete from t where n = 5"), load("in/a.csv")], "the table t."],
  ["clears on a condition", [create, execute("delete from t").when(isFull), load("in/a.csv")], "the table t."],
  ["clears another table", [load("in/a.csv", table({ mode: "replace" }, "u")), load("in/a.csv")], "the table t."],
  ["archives only some files", [load("in/*.csv"), moveFile("in/a.csv", "done/")], "the table t."],
  [
    "fetches what it archives",
    [copyFile("known.csv", "in/"), each((file) => [load(file.path), archive(file)])],
    "the table t.",
  ],
  [
    "moves what it has fetched",
    [copyFile("known.csv", "x.csv"), moveFile("x.csv", "y.csv"), load("y.csv"), deleteFile("y.csv")],
    "the table t.",
  ],
])("a run that %s is not started again", async (_, tasks, words) => {
  const { again } = await unfinished(tasks);
  expect((await again()).error).toMatchObject({ code: "unfinished_run", reason: expect.stringContaining(words) });
});

const lookingUp = source(csv("in/*.csv", N)).lookup(csv("known.csv", N), { on: "n" });
const onlyNew = source(watermark("u", table({}, "u"), { column: "n", key: "n", state: dw }));

test.each([
  ["replaces", [load("in/*.csv", table({ mode: "replace" })), load("in/a.csv", csv("out.csv"))]],
  ["upserts", [each((file) => load(file.path, table({ mode: "upsert", key: "n" })))]],
  [
    "clears first",
    [create, execute("delete from t"), each((file) => load(file.path)), execute("update t set n = 2 where n = 2")],
  ],
  [
    "clears in its script",
    [execute("drop table if exists t; create table t (n integer); insert into t values (1), (2)")],
  ],
  ["replaces and then appends", [load("in/a.csv", table({ mode: "replace" })), load("in/b.csv")]],
  [
    "empties the folder that it appends in",
    [
      emptyFolder("out"),
      load("in/*.csv", csv("out/all.csv", { append: true })),
      load("out/all.csv", table({ mode: "replace" })),
    ],
  ],
  ["clears afterwards", [load("in/*.csv", all), load("all.csv", table({ mode: "replace" })), deleteFile("all.csv")]],
  ["archives in each pass", [each((file) => [load(file.path), recorder().note("note"), archive(file)])]],
  [
    "archives what a pattern loaded",
    [dataFlow("load", [lookingUp.to(table())]).when(isFull), each(archive)],
    { params: { isFull: false } },
  ],
  ["loads by a watermark", [load("in/*.csv", table({ mode: "replace" }, "u")), dataFlow("new", [onlyNew.to(table())])]],
])("a run that %s starts again by itself", async (_, tasks, options = {}) => {
  const { again, loaded } = await unfinished(tasks);
  const { error, events } = await again(options);
  expect([error, events[0].code, await loaded()]).toEqual([undefined, "checkpoint_discarded", [1, 2]]);
});

test("a new file may have the name of an archived one", async () => {
  const { again, loaded, write } = await unfinished([each((file) => [load(file.path), archive(file)])]);
  write("in/a.csv", "n\n3\n");
  expect([(await again()).error, await loaded()]).toEqual([undefined, [1, 2, 3]]);
});

test("a table counts as cleared only if the workflow still clears it, or its database is gone", async () => {
  const { again, loaded, cwd } = await unfinished([create, execute("delete from t"), load("in/a.csv")]);
  const edited = [create, execute("select 1"), load("in/a.csv")];
  expect((await again({}, edited)).error.code).toBe("unfinished_run");
  rmSync(join(cwd, "dw.db"));
  expect([(await again({}, edited)).error, await loaded()]).toEqual([undefined, [1]]);
});

test("what a resumed run has taken over still counts", async () => {
  const { again } = await unfinished([load("in/a.csv")]);
  const tasks = [load("in/a.csv"), recorder().failing("next")];
  expect((await again({ resume: true, fixed: true }, tasks)).error.reason).toBe("Error: next broke");
  expect((await again()).error.code).toBe("unfinished_run");
});

test("a transaction that was rolled back, a handler and a failure path do not count", async () => {
  const { note, failing } = recorder();
  const unit = sequence("unit", [
    dataFlow("add", [source(rows([{ n: 1 }], N)).to(table())]),
    failing("no"),
  ]).inTransaction();
  const { again } = await unfinished([create.onEnd(note("log")), unit.mayFail().onError(note("alert"))]);
  expect((await again()).error).toBeUndefined();
});

test.each([
  ["on a connection()", connection("DW", "sqlite:dw.db").execute(sql`insert into t values (1); select * from gone`)],
  [
    "outside a transaction",
    sequence("unit", [load("in/a.csv").outsideTransaction(), execute("select * from gone")]).inTransaction(),
  ],
])("rows that a failed task has committed %s count", async (_, task) => {
  const { again, loaded } = await unfinished([create, task.mayFail()]);
  expect([(await again()).error.code, await loaded()]).toEqual(["unfinished_run", [1]]);
});

test("the checkpoint holds no secret name, and still knows of the append", async () => {
  const secret = param("secret", t.string(), { default: "hunter2-hunter2.csv", sensitive: true });
  const { again, read } = await unfinished([load("in/a.csv", csv(secret, { append: true }))]);
  expect(read(".job.checkpoint")).not.toContain("hunter2");
  expect((await again()).error.code).toBe("unfinished_run");
});

test.each([
  ["notes no effects", readFileSync(new URL("golden-v1.checkpoint", import.meta.url)), "unfinished_run"],
  ["is damaged", '{"format":"rowfuse checkpoint","version":1}\n{\n', "invalid_checkpoint"],
])("a checkpoint that %s is replaced only by a restart", async (_, text, code) => {
  const { cwd, list } = folderWith({ state: text });
  const start = (options) => outcomeOf([], { cwd, checkpoint: "state", ...options });
  expect((await start({})).error.code).toBe(code);
  expect((await start({ restart: true, resume: true })).error.code).toBe("invalid_option");
  expect([(await start({ restart: true })).error, list()]).toEqual([undefined, []]);
});
