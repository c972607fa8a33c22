import { symlinkSync } from "node:fs";
import { join } from "node:path";
import {
  collect,
  connection,
  copyFile,
  copyFolder,
  csv,
  dataFlow,
  deleteFile,
  download,
  emptyFolder,
  excel,
  explain,
  expr,
  forEach,
  forLoop,
  ftp,
  moveFile,
  param,
  path,
  rows,
  sequence,
  source,
  sql,
  sqlite,
  t,
  variable,
  workflow,
} from "rowfuse";
import { expect, test } from "vitest";
import { folderWith } from "../support/folder.js";
import { outcomeOf, recorder } from "./tasks.ts";

const COLUMNS = { n: t.int() };
const dw = sqlite("dw.db");
const writing = (endpoint, n = 1) => dataFlow(`write ${n}`, [source(rows([{ n }], COLUMNS)).to(endpoint)]);
const load = (options = {}, n = 1) => writing(dw.table("a", COLUMNS, { create: true, ...options }), n);
const keyed = (mode) => writing(dw.table("a", COLUMNS, { mode, key: "n" }));
const running = (text) => dw.execute(sql.raw(text));
const toFile = (options = {}) => writing(csv("out/a.csv", options));
const toSheet = (options) => writing(excel("a.xlsx", options));
const steps = (...tasks) => sequence("steps", tasks);
const purge = () => running("delete from a where n = 1");
const overwrite = { overwrite: true };

const verdictOn = (tasks) =>
  explain(workflow("job", tasks)).then(
    () => "fine",
    ({ code }) => code,
  );

const PAIRS = {
  "two replaces": [load({ mode: "replace" }), load({ mode: "replace" }), true],
  "a replace and an append": [load({ mode: "replace" }), load(), true],
  "a replace and an update": [load({ mode: "replace" }), running("update a set n = 2"), true],
  "a delete by key and an upsert": [keyed("delete"), keyed("upsert"), true],
  "an emptying and an insert": [running("delete from a"), running("insert into a values (1)"), true],
  "a drop and a load": [running("drop table if exists a"), load(), true],
  "a delete and a load": [purge(), load(), true],
  "a delete and a query's rows": [purge(), running("insert into a select n from b where n = 1"), true],
  "a branch's delete and another's load": [steps(purge(), load()), load(), true],
  "an update and a load": [running("update a set n = n + 1"), load(), true],
  "a file's replace and append": [toFile(), toFile({ append: true }), true],
  "a deleted file": [deleteFile("out/a.csv"), toFile(), true],
  "a moved file": [moveFile("out/a.csv", "done/"), toFile({ append: true }), true],
  "an emptied folder": [emptyFolder("out"), copyFolder("in", "out/in"), true],
  "two copies": [copyFile("x/a.csv", "out/", overwrite), copyFile("y/a.csv", "out/", overwrite), true],
  "a download": [download("http://localhost/a", "out/a.csv", overwrite), toFile({ append: true }), true],
  "a received file": [ftp("ftp://localhost").receive("a.csv", "out"), toFile(), true],
  "a sheet and its workbook": [toSheet({ sheet: "A" }), toSheet({}), true],
  "one sheet": [toSheet({ sheet: "sheet1" }), toSheet({ append: true }), true],
  "two appends": [load(), load(), false],
  "two upserts": [keyed("upsert"), keyed("upsert"), false],
  "two deletes": [running("delete from a"), purge(), false],
  "a log": [running("delete from a where n < 0; update a set n = 2"), running("insert into a values (1)"), false],
  "branches that make room": [steps(purge(), load()), steps(purge(), load()), false],
  "a branch that mends its rows": [steps(load(), running("update a set n = 2 where n = 1")), load(), false],
  "a flag that was waited for": [
    steps(
      forLoop({ while: expr("false") }, () => running("select n from a")),
      running("delete from a"),
    ),
    load(),
    false,
  ],
  "two appends to a file": [toFile({ append: true }), toFile({ append: true }), false],
  "an append that a parameter asks for": [
    toFile({ append: param("keep", t.boolean(), { default: true }) }),
    toFile({ append: true }),
    false,
  ],
  "two sheets": [toSheet({ sheet: "A" }), toSheet({ sheet: "B" }), false],
  "two copies that would fail": [copyFile("x/a.csv", "out/"), copyFile("y/a.csv", "out/"), false],
  "a file beside a copied folder": [deleteFile("out/a.csv"), copyFolder("in", "out", overwrite), false],
};

test.each(Object.keys(PAIRS))("unlinked writers are refused only if their order matters: %s", async (name) => {
  const [one, other, isRefused] = PAIRS[name];
  const code = isRefused ? "unordered_write" : "fine";
  expect([await verdictOn([one, other]), await verdictOn([other, one])]).toEqual([code, code]);
  expect(await verdictOn([one, other.after(one)])).toBe("fine");
});

test("what only the run knows is checked then, whichever task comes first", async () => {
  const name = variable("name", t.string(), { initial: "a" });
  for (const [undo, write] of [
    [writing(connection("DW", "sqlite:./dw.db").table("a", COLUMNS, { create: true, mode: "replace" }), 2), load()],
    [writing(csv(path`out/${name}.csv`), 2), toFile({ append: true })],
    [copyFile("a.csv", "out", overwrite), toFile({ append: true })],
    [emptyFolder("out").when(() => true), toFile()],
  ]) {
    const { cwd } = folderWith({ "a.csv": "n\n2\n", "out/b.csv": "" });
    const errorOf = async (tasks) =>
      (await outcomeOf(workflow("job", tasks, { variables: [name], concurrency: 1 }), { cwd })).error;
    const late = (task) => sequence("late", [recorder().note("wait"), task]);
    expect([await errorOf([undo, late(write)]), await errorOf([write, late(undo)])]).toMatchObject([
      { code: "unordered_write", reason: expect.stringMatching(/^It writes .* may be (replac|clear)ing it\.$/) },
      { code: "unordered_write", reason: expect.stringContaining("while job/write 1 may be writing there") },
    ]);
  }
});

test("a symbolic link does not hide one task's file from another", async () => {
  const codeOf = async (other) => {
    const { cwd } = folderWith({ "out/a.csv": "n\n0\n" });
    symlinkSync("out", join(cwd, "link"));
    symlinkSync("out/a.csv", join(cwd, "link.csv"));
    return (await outcomeOf([toFile(), writing(csv("out/new/b.csv"), 3), other], { cwd })).error?.code;
  };
  expect([
    await codeOf(writing(csv("link/a.csv"), 2)),
    await codeOf(writing(csv("link/new/b.csv"), 2)),
    await codeOf(writing(csv("link.csv"), 2)),
    await codeOf(deleteFile("link/a.csv")),
    await codeOf(emptyFolder("link/new")),
    await codeOf(dataFlow("read", [source(csv("link/*.csv", COLUMNS)).discard()])),
    await codeOf(writing(csv("link/other.csv"), 2)),
    await codeOf(deleteFile("link.csv")),
  ]).toEqual([...Array(5).fill("unordered_write"), "unordered_read", undefined, undefined]);
});

test("parallel passes may not replace one table", async () => {
  const replacing = (db, name) => writing(db.table(name, COLUMNS, { create: true, mode: "replace" }));
  const codeOf = (body, options) => verdictOn([forEach(["a", "b"], body, { parallel: true, ...options })]);
  expect([
    await codeOf(() => replacing(dw, "a")),
    await codeOf(() => replacing(dw, "a"), { parallel: false }),
    await codeOf(() => replacing(dw, "a"), { overwrites: true }),
    await codeOf(() => steps(replacing(dw, "a"), running("insert into b select n from a")).inTransaction()),
    await codeOf((name) => replacing(dw, name)),
    await codeOf((name) => replacing(sqlite(path`${name}.db`), "a")),
  ]).toEqual(["loop_overwrites", ...Array(5).fill("fine")]);
});

test("files can be moved into one folder side by side", async () => {
  const { cwd, read } = folderWith({ "a.csv": "a", "b.csv": "b", "done/a.csv": "old" });
  const moves = ["a.csv", "b.csv"].map((file) => moveFile(file, "done", overwrite));
  expect((await outcomeOf(moves, { cwd })).error).toBeUndefined();
  expect([read("done/a.csv"), read("done/b.csv")]).toEqual(["a", "b"]);
});

test("a resumed run does not make the write that was refused", async () => {
  const { cwd, read } = folderWith();
  const tasks = [toFile({ append: true }), writing(csv("out/a.csv"), 2).when(() => true)];
  const resume = () => outcomeOf(tasks, { cwd, checkpoint: "state", concurrency: 1, resume: true });
  expect([(await resume()).error.code, (await resume()).error.code]).toEqual(["unordered_write", "unordered_write"]);
  expect(read("out/a.csv")).toBe("n\n1\n");
});

test("branches that each make room for their rows run, and are resumed halfway", async () => {
  const { cwd } = folderWith();
  const { failing } = recorder();
  const room = (n) => running(`delete from a where n = ${n}`);
  const branches = workflow("both", [
    sequence("one", [room(1), failing("first", 1), load({}, 1)]),
    sequence("two", [failing("second", 1), room(2), load({}, 2)]),
  ]);
  const job = sequence("job", [load({}, 1), branches]);
  const resume = () => outcomeOf(job, { cwd, checkpoint: "state", resume: true });
  expect([(await resume()).error.code, (await resume()).error]).toEqual(["task_failed", undefined]);
  expect(await collect(source(dw.table("a", COLUMNS)).sort("n"), { cwd })).toEqual([{ n: 1 }, { n: 2 }]);
});
