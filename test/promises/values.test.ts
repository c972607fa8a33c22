// A value arrives unchanged, is converted as declared, or is rejected with a reason.
import { collect, csv, dataFlow, excel, run, source, t } from "rowfuse";
import { expect, onTestFinished, test, vi } from "vitest";
import { shown, workbookOf } from "../runtime/excel/workbooks.ts";
import { briefly, listsOf } from "../runtime/reading.ts";
import { folderWith } from "../support/folder.ts";
import { sifted } from "./sifted.ts";

function inZone(zone) {
  vi.stubEnv("TZ", zone);
  onTestFinished(() => void vi.unstubAllEnvs());
}

test("text that looks like a number or a truth value stays text", async () => {
  const { rows } = await sifted("code\n0081\n5E2\nfalse\n", { code: t.string() });
  expect(rows).toEqual([["0081"], ["5E2"], ["false"]]);
});

test("words and dates that often stand for nothing are values until they are listed", async () => {
  const text = "region,day\nNULL,1900-01-01\nN/A,0001-01-01\n";
  const columns = { region: t.string().nullable(), day: t.date().nullable() };
  expect((await sifted(text, columns)).rows.flat()).toEqual(["NULL", "1900-01-01", "N/A", "0001-01-01"]);
  const listed = await sifted(text, columns, { nulls: ["N/A", "1900-01-01"] });
  expect(listed.rows.flat()).toEqual(["NULL", null, null, "0001-01-01"]);
});

test("an integer that no double holds is kept as a bigint, and rejected as an int", async () => {
  const text = "n\n18014398509481985\n";
  expect((await sifted(text, { n: t.bigint() })).rows).toEqual([["18014398509481985"]]);
  expect((await sifted(text, { n: t.int() })).rejects).toEqual([[2, "out_of_range", "n", "18014398509481985"]]);
});

test("decimals add exactly, and survive a scale of twenty", async () => {
  const { cwd } = folderWith({ "in.csv": "a,b\n1.10,2.20\n90071992547409.93,0.01\n" });
  const sums = source(csv("in.csv", { a: t.decimal(18, 2), b: t.decimal(18, 2) }))
    .derive("sum", t.decimal(38, 20), ({ a, b }) => a.plus(b))
    .convert("sum", t.decimal(18, 2));
  expect(listsOf(await collect(sums.select("sum"), { cwd }))).toEqual([["3.30"], ["90071992547409.94"]]);
});

test("a decimal with too many whole digits is rejected", async () => {
  expect(await sifted("d\n99.9\n100.0\n", { d: t.decimal(3, 1) })).toEqual({
    rows: [["99.9"]],
    rejects: [[3, "out_of_range", "d", "100.0"]],
  });
});

test("a time that the machine's clocks skipped is kept", async () => {
  inZone("Europe/Berlin");
  expect(new Date("2025-03-30T02:15:00").getHours()).toBe(3);
  expect((await sifted("at\n2025-03-30 02:15:00\n", { at: t.timestamp() })).rows).toEqual([["2025-03-30 02:15:00"]]);
});

test("a day that never was is rejected, and so is one that could be two until it has a format", async () => {
  const { rejects } = await sifted("day\n2023-04-31\n05/06/2023\n", { day: t.date() });
  expect(rejects.map(([line, code]) => `${line} ${code}`)).toEqual(["2 invalid_value", "3 invalid_value"]);
  const formatted = await sifted("day\n05/06/2023\n", { day: t.date() }, { formats: { day: "dd/MM/yyyy" } });
  expect(formatted.rows).toEqual([["2023-06-05"]]);
});

test("a sheet's column is not typed by its first rows", async () => {
  const filler = Array.from({ length: 1200 }, (_, id) => [id]);
  const { cwd } = folderWith({ "in.xlsx": workbookOf({ S: [["id", "bay"], ...filler, [1, 4], [2, "4C"]] }) });
  const read = (bay) => source(excel("in.xlsx", { id: t.int(), bay: bay.nullable() }), { onError: "redirect" });
  const bays = async (flow) => listsOf(await collect(flow.notNull("bay").select("bay"), { cwd })).flat();
  expect(await bays(read(t.string()))).toEqual(["4", "4C"]);
  expect(await bays(read(t.int()))).toEqual(["4"]);
  expect(briefly(await collect(read(t.int()).errors, { cwd }))).toEqual([[1203, "invalid_value", "bay", "2,4C"]]);
});

test.each(["Pacific/Kiritimati", "America/Anchorage"])("a day's number goes by its workbook, in %s", async (zone) => {
  inZone(zone);
  const days = [];
  for (const date1904 of [false, true]) {
    const book = workbookOf({ S: [["day"], [shown(40_000, "yyyy-mm-dd")]] }, { WBProps: { date1904 } });
    days.push(...(await collect(source(excel("in.xlsx", { day: t.date() })), folderOf(book))));
  }
  expect(listsOf(days)).toEqual([["2009-07-06"], ["2013-07-07"]]);
});

const folderOf = (book) => ({ cwd: folderWith({ "in.xlsx": book }).cwd });

test("an empty cell does not shift the cells after it", async () => {
  const book = workbookOf({
    S: [
      ["x", "y", "z"],
      ["left", undefined, "right"],
    ],
  });
  const text = t.string().nullable();
  expect(await collect(source(excel("in.xlsx", { x: text, y: text, z: text })), folderOf(book))).toEqual([
    { x: "left", y: null, z: "right" },
  ]);
});

test("bytes are read in the declared encoding, and never replaced", async () => {
  const bytes = Buffer.from("town\nMalm\xF6\n", "latin1");
  expect((await sifted(bytes, { town: t.string() }, { encoding: "windows-1252" })).rows).toEqual([["Malmö"]]);
  expect(await sifted(bytes, { town: t.string() })).toEqual({
    rows: [],
    rejects: [[2, "invalid_utf8", "town", "Malm\\xF6"]],
  });
});

test("a letter that the output's code page lacks fails its row", async () => {
  const { cwd, list } = folderWith({ "in.csv": "town\nPlzeň\n" });
  const written = source(csv("in.csv", { town: t.string() })).to(csv("out.csv", { encoding: "windows-1252" }));
  await expect(run(dataFlow("copy", [written]), { cwd })).rejects.toMatchObject({ code: "invalid_encoding", line: 2 });
  expect(list()).toEqual(["in.csv"]);
});

test("a bad value fails the run unless it is to be redirected or made null", async () => {
  const { cwd } = folderWith({ "in.csv": "id,size\n1,3\n2,big\n" });
  const read = (options) => source(csv("in.csv", { id: t.int(), size: t.string() })).convert("size", t.int(), options);
  const failure = { code: "invalid_value", file: "in.csv", line: 3, column: "size", hint: expect.any(String) };
  await expect(collect(read(), { cwd })).rejects.toMatchObject(failure);
  expect(await collect(read({ onError: "null" }).select("size"), { cwd })).toEqual([{ size: 3 }, { size: null }]);
  expect(await collect(read({ onError: "redirect" }).errors, { cwd })).toMatchObject([
    { id: 2, size: "big", error_column: "size", error_code: "invalid_value" },
  ]);
});
