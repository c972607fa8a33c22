// Rows and columns are found as the file means them, or not at all.
import { collect, csv, dataFlow, run, source, t, xml } from "rowfuse";
import { expect, test } from "vitest";
import { folderWith } from "../support/folder.ts";
import { sifted } from "./sifted.ts";

const STOCK = { part: t.string(), held: t.int() };

test("mixed line ends leave nothing in the last field", async () => {
  const { rows } = await sifted("held,part\r\n1,nut\n2,bolt\r\n3,pin\n", STOCK);
  expect(rows.map(([part]) => part)).toEqual(["nut", "bolt", "pin"]);
});

test("a quote that is left open is blamed on the line where it opens", async () => {
  const { cwd } = folderWith({ "in.csv": 'held,part\n1,nut\n2,"bolt\n3,pin\n4,cog\n' });
  const reading = collect(source(csv("in.csv", STOCK)), { cwd });
  await expect(reading).rejects.toMatchObject({ code: "unclosed_quote", line: 3 });
});

test("a byte order mark is no part of the first name or the first value", async () => {
  expect((await sifted("\uFEFFpart,held\nnut,1\n", STOCK)).rows).toEqual([["nut", "1"]]);
  expect((await sifted("\uFEFFnut,1\n", STOCK, { header: false })).rows).toEqual([["nut", "1"]]);
});

test("columns that change places give the same rows, and one that goes missing stops the run", async () => {
  const { cwd, write, read } = folderWith({ "in.csv": "bin,held\n4,70\n" });
  const copy = dataFlow("copy", [source(csv("in.csv", { held: t.int(), bin: t.int() })).to(csv("out.csv"))]);
  await run(copy, { cwd });
  expect(read("out.csv")).toBe("held,bin\n70,4\n");
  write("in.csv", "bin,note\n5,80\n");
  await expect(run(copy, { cwd })).rejects.toMatchObject({ code: "missing_column", column: "held" });
  expect(read("out.csv")).toBe("held,bin\n70,4\n");
});

test("an element with one child gives rows like one with several", async () => {
  const text = '<r><van id="1"><stop at="Ayr"/><stop at="Oban"/></van><van id="2"><stop at="Wick"/></van></r>';
  const stops = xml({ text }, { van: t.int(), at: t.string() }, { row: "stop", paths: { van: "../@id" } });
  expect(await collect(source(stops))).toEqual([
    { van: 1, at: "Ayr" },
    { van: 1, at: "Oban" },
    { van: 2, at: "Wick" },
  ]);
});

test("a column's old name is a compile error wherever it is still used", async () => {
  const renamed = source(csv("absent.csv", STOCK)).rename({ held: "onHand" });
  const uses = [
    renamed.sort("held"),
    renamed.select("held"),
    renamed.filter((row) => row.held > 0),
    renamed.aggregate("part", (group) => ({ all: group.sum("held") })),
  ];
  for (const use of uses) {
    await expect(collect(use)).rejects.toMatchObject({ name: "CompileError", code: "unknown_column" });
  }
});
