import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import {
  cache,
  csv,
  dataFlow,
  excel,
  fixedWidth,
  forEach,
  jsonLines,
  param,
  parquet,
  path,
  raw,
  rows,
  run,
  source,
  sqlite,
  t,
} from "rowfuse";
import { expect, it } from "vitest";
import { folderWith } from "../support/folder.js";

const columns = { id: t.int(), name: t.string() };
const people = source(rows([{ id: 1, name: "Ann" }], columns));
const WRITERS = {
  csv,
  jsonLines,
  excel,
  parquet,
  raw,
  fixedWidth: (name) => fixedWidth(name, columns, { widths: { id: 2, name: 4 } }),
  cache: (file) => cache(columns, { on: "id", file }),
  sqlite: (name) => sqlite(name).table("people", { create: true }),
};

it.each([
  ["csv", "a.xlsx a.XLS a.parquet a.json a.jsonl.gz a.xml a.zip a.sqlite"],
  ["fixedWidth", "a.csv a.xlsx"],
  ["jsonLines", "a.csv a.csv.gz a.xlsm"],
  ["excel", "a.csv a.xls a.xlsx.gz"],
  ["parquet", "a.csv a.parquet.gz"],
  ["raw", "a.parquet a.raw.gz"],
  ["cache", "a.json"],
  ["sqlite", "a.csv"],
])("%s writes nothing under another format's name", async (writer, names) => {
  const { cwd } = folderWith({});
  for (const name of names.split(" ")) {
    const error = await run(dataFlow("write", [people.to(WRITERS[writer](name))]), { cwd }).catch((error) => error);
    expect([name, error.code]).toEqual([name, "invalid_option"]);
    expect(error.message).toContain(`but this is ${writer}()`);
  }
  expect(readdirSync(cwd)).toEqual([]);
});

it("checks a name that is known only at run time, and keeps the old file", async () => {
  const { cwd } = folderWith({ "a.xlsx": "old" });
  const write = (name) => dataFlow("write", [people.to(csv(name))]);
  for (const task of [
    write(param("to", t.string(), { default: "a.xlsx" })),
    forEach(["xlsx"], (end) => write(path`a.${end}`)),
  ])
    await expect(run(task, { cwd })).rejects.toThrow("End it with .csv, or write it with excel().");
  expect(readFileSync(join(cwd, "a.xlsx"), "utf8")).toBe("old");
});

it("takes names that claim nothing, and any text format for bare lines", async () => {
  const { cwd } = folderWith({});
  const names = ["a", "a.txt", "a.dat", "a.tsv", "a.log", "a.raw", "a.xlsx.csv", "a.xlsx.d/a"];
  const lines = source(rows([{ line: "<a/>" }], { line: t.string() })).to(csv("a.xml", { header: false }));
  const others = [people.to(jsonLines("a.json")), people.to(csv("a.csv.gz")), lines];
  await run(dataFlow("write", [...names.map((name) => people.to(csv(name))), ...others]), { cwd, fsync: false });
  for (const name of names) expect(readFileSync(join(cwd, name), "utf8")).toMatch(/^id.name\n1.Ann\n$/);
  expect(readFileSync(join(cwd, "a.xml"), "utf8")).toBe("<a/>\n");
});
