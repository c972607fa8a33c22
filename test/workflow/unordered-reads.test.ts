import {
  connection,
  csv,
  dataFlow,
  excel,
  param,
  path,
  rows,
  run,
  sequence,
  source,
  sqlite,
  t,
  workflow,
} from "rowfuse";
import { expect, test } from "vitest";
import { folderWith } from "../support/folder.js";

const COLUMNS = { n: t.int() };
const inbox = param("inbox", t.string(), { default: "in" });
const one = source(rows([{ n: 1 }], COLUMNS));
const writing = (endpoint) => dataFlow("write", [one.to(endpoint)]);
const reading = (endpoint) => dataFlow("read", [one.lookup(endpoint, { on: "n" }).to(csv("out.csv"))]);

test.each([
  ["the table staged", () => sqlite("dw.db").table("staged", COLUMNS, { create: true })],
  ["staged.csv", () => csv("staged.csv", COLUMNS)],
  ["/staged.csv", () => csv(path`${inbox}/staged.csv`, COLUMNS)],
  ["staged.xlsx", () => excel("staged.xlsx", COLUMNS, { sheet: "One" })],
])("a task that reads %s must be in order with the one that writes it", async (title, endpoint) => {
  const { cwd, list, read } = folderWith();
  const [write, lookUp] = [writing(endpoint()), reading(endpoint())];
  await expect(run(workflow("job", [write, lookUp]), { cwd })).rejects.toMatchObject({
    code: "unordered_read",
    task: "job/read",
    reason: expect.stringContaining(`${title} while job/write may be writing it.`),
  });
  expect(list()).toEqual([]);
  await run(workflow("job", [lookUp.after(write), write]), { cwd, fsync: false });
  expect(read("out.csv")).toBe("n\n1\n");
});

test("a task that reads a sheet must be in order with one that writes another of its workbook", async () => {
  const sheet = (name) => excel("book.xlsx", COLUMNS, { sheet: name });
  const job = workflow("job", [writing(sheet("B")), reading(sheet("A"))]);
  await expect(run(job, { cwd: folderWith().cwd })).rejects.toMatchObject({ code: "unordered_read" });
});

test("other tables and databases need no order, nor does a connection()", async () => {
  const table = (db, name) => db.table(name, COLUMNS, { create: true });
  const [dw, managed] = [sqlite("dw.db"), connection("DW", "sqlite:dw.db")];
  for (const [old, other] of [
    [table(dw, "a"), table(dw, "b")],
    [table(dw, "a"), table(sqlite("other.db"), "a")],
    [table(managed, "a"), table(managed, "a")],
  ]) {
    const { cwd, read } = folderWith();
    await run(sequence("job", [writing(old), workflow("both", [writing(other), reading(old)])]), { cwd, fsync: false });
    expect(read("out.csv")).toBe("n\n1\n");
  }
});
