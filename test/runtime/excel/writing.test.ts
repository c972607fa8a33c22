import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { collect, csv, dataFlow, excel, rows, run, source, t } from "rowfuse";
import { expect, test } from "vitest";
import { folderWith } from "../../support/folder.js";
import { asText, inEveryMode } from "../../support/modes.js";
import { linksOf, partsOf, sheetJsRead, shown, unzipped, valuesOf, workbookOf, zipOf } from "./workbooks.js";

const flowOf = (type, values) =>
  source(
    rows(
      values.map((a) => ({ a })),
      { a: type },
    ),
  );
const numbers = (...values) => flowOf(t.int(), values);
const bytesOf = ({ cwd }, name = "out.xlsx") => readFileSync(join(cwd, name));

/** Gives the error, if there is one. */
const write = ({ cwd }, ends, mode = {}) =>
  run(dataFlow("write", ends), { cwd, threads: 1, fsync: false, ...mode }).then(
    () => undefined,
    (error) => error,
  );

test("any rows come back the same, and SheetJS reads the same cells", async () => {
  const folder = folderWith();
  const columns = {
    id: t.int(),
    text: t.string().nullable(),
    amount: t.decimal(15, 4),
    ratio: t.float(),
    flag: t.boolean(),
    day: t.date(),
    at: t.timestamp(),
    time: t.time(),
  };
  const tricky = fc.constantFrom(
    "=1+1",
    "007",
    " a ",
    "\r",
    "\n",
    "\t",
    "\0",
    "_x0041_",
    "_x005F",
    "<&>",
    "\uFFFF",
    "😀",
    "]]>",
  );
  const instant = fc.date({ min: new Date("1900-03-01Z"), max: new Date("9999-12-31Z"), noInvalidDate: true });
  const row = fc.record({
    id: fc.integer(),
    text: fc.option(
      fc.array(fc.oneof(tricky, fc.string({ unit: "grapheme" })), { maxLength: 3 }).map((parts) => parts.join("")),
    ),
    amount: fc.integer({ min: -1e15 + 1, max: 1e15 - 1 }).map((units) => `${units}e-4`),
    ratio: fc.double({ noNaN: true, noDefaultInfinity: true }).filter((value) => Math.abs(value) > 1e-307),
    flag: fc.boolean(),
    instant,
  });
  const property = fc.asyncProperty(fc.array(row, { maxLength: 30, size: "max" }), async (made) => {
    const given = made.map(({ instant, ...rest }) => {
      const [day, time] = instant.toISOString().slice(0, -1).split("T");
      return { ...rest, day, time, at: `${day} ${time}` };
    });
    const flow = source(rows(given, columns));
    expect(await write(folder, [flow.to(excel("out.xlsx"))])).toBeUndefined();
    const back = await collect(source(excel("out.xlsx", columns)), { cwd: folder.cwd, threads: 1 });
    expect(asText(back)).toEqual(asText(await collect(flow, { threads: 1 })));

    const sheet = sheetJsRead(folder, "out.xlsx").Sheets.Sheet1;
    for (const [index, { id, text, amount, ratio, flag, day, instant }] of given
      .map((row, at) => ({ ...row, ...made[at] }))
      .entries()) {
      const [A, B, C, D, E, F, G] = [..."ABCDEFG"].map((letter) => sheet[`${letter}${index + 2}`]);
      expect([A.v, C.v, D.v, E.v, F.w]).toEqual([id, Number(amount), ratio, flag, day]);
      expect(Math.round((G.v - 25569) * 864e5)).toBe(instant.getTime() + 0);
      // SheetJS turns CRLF into LF.
      if (!text?.includes("\r\n")) expect(B?.v ?? null).toBe(text);
    }
  });
  await fc.assert(property, { seed: 6, numRuns: 15 });
});

test.each([
  [t.string(), ["", "a", "", "b", ""]],
  [t.string().nullable(), [null, "a", null, "", " ", null, ""]],
  [t.int().nullable(), [null, 1, null, null, 2]],
])("rows that look blank read back: %#", async (type, values) => {
  const folder = folderWith();
  for (const header of [true, false]) {
    await write(folder, [flowOf(type, values).to(excel("out.xlsx", { header }))]);
    const back = await collect(source(excel("out.xlsx", { a: type }, { header })), { cwd: folder.cwd, threads: 1 });
    expect(back.map(({ a }) => a)).toEqual(values);
  }
});

test("rows of nulls at a sheet's end are written, but are not read back", async () => {
  const [folder, type] = [folderWith(), t.int().nullable()];
  await write(folder, [flowOf(type, [null, 1, null, null]).to(excel("out.xlsx"))]);
  expect(sheetJsRead(folder, "out.xlsx").Sheets.Sheet1["!ref"]).toBe("A1:A5");
  const back = await collect(source(excel("out.xlsx", { a: type })), { cwd: folder.cwd, threads: 1 });
  expect(back).toEqual([{ a: null }, { a: 1 }]);
});

test("text stays text, and numbers and dates are typed cells", async () => {
  const folder = folderWith();
  const columns = {
    a: t.string(),
    b: t.string(),
    c: t.decimal(5, 2),
    d: t.date(),
    e: t.bigint(),
    f: t.timestampOffset(),
  };
  const row = { a: "007", b: "=1+1", c: "1.50", d: "1900-02-28", e: 10n ** 14n, f: "2024-03-10 02:30:00+01:00" };
  await write(folder, [source(rows([row], columns)).to(excel("out.xlsx", { header: false }))]);
  const sheet = sheetJsRead(folder, "out.xlsx").Sheets.Sheet1;
  expect([..."ABCDEF"].map((letter) => sheet[`${letter}1`]).map(({ t, v, f }) => [t, v, f])).toEqual(
    [
      ["s", "007"],
      ["s", "=1+1"],
      ["n", 1.5],
      ["n", 59],
      ["n", 1e14],
      ["s", row.f],
    ].map((cell) => [...cell, undefined]),
  );
  expect(sheet.C1.w).toBe("1.50");
});

test.each([
  [t.bigint(), 9007199254740993n, "lost_digits"],
  [t.bigint(), 10n ** 18n, "lost_digits"],
  [t.decimal(20, 2), "-4111111111111110.00", "lost_digits"],
  [t.int(), 1234567890123456, "lost_digits"],
  [t.decimal(20, 4), "123456789012.3456", "lost_digits"],
  [t.float(), Number.NaN, "out_of_range"],
  [t.float(), 5e-324, "out_of_range"],
  [t.date(), "1899-12-31", "out_of_range"],
  [t.timestamp(), "2024-01-01 00:00:00.0001", "lost_digits"],
])("a value that Excel cannot hold fails, or is written as text: %#", async (type, value, code) => {
  const folder = folderWith();
  const flow = flowOf(type, [value]);
  expect(await write(folder, [flow.to(excel("out.xlsx"))])).toMatchObject({ code, column: "a", line: 2 });
  expect(folder.list()).toEqual([]);
  await write(folder, [flow.to(excel("out.xlsx", { inexact: "text" }))]);
  expect(sheetJsRead(folder, "out.xlsx").Sheets.Sheet1.A2.t).toBe("s");
  expect(asText(await collect(source(excel("out.xlsx", { a: type })), { cwd: folder.cwd }))).toEqual(
    asText(await collect(flow)),
  );
});

test("destinations of one flow share a workbook, with the same bytes in every mode", async () => {
  const folder = folderWith();
  const all = numbers(...Array(300).keys());
  const to = (sheet) => excel("out.xlsx", { sheet, keepOtherSheets: false });
  const ends = [
    all.sort("a").to(to("Sorted")),
    all.filter(({ a }) => a < 2).to(to("R&D <1>")),
    numbers().to(to("None")),
  ];
  await inEveryMode(async (mode) => [await write(folder, ends, mode), bytesOf(folder).toString("hex")]);
  const { SheetNames, Sheets } = sheetJsRead(folder, "out.xlsx");
  expect(SheetNames).toEqual(["Sorted", "R&D <1>", "None"]);
  expect(valuesOf(Sheets.Sorted)).toHaveLength(301);
  expect(valuesOf(Sheets["R&D <1>"])).toEqual([["a"], [0], [1]]);
  expect(valuesOf(Sheets.None)).toEqual([["a"]]);
});

test.each([
  [excel("out.xlsx", { sheet: "a" }), excel("./out.xlsx", { sheet: "A" })],
  [excel("out.xlsx", { sheet: "a" }), excel("out.xlsx")],
  [csv("out.dat"), excel("out.dat", { sheet: "a" })],
])("destinations cannot share a sheet: %#", async (one, other) => {
  expect(await write(folderWith(), [numbers(1).to(one), numbers(2).to(other)])).toMatchObject({
    code: "shared_destination",
  });
});

test("a sheet is replaced or added, and the others are left as they were", async () => {
  const before = workbookOf(
    { Data: [["old"], [1], [2], [3]], Summary: [[{ t: "n", v: 6, f: "SUM(Data!A:A)" }, shown(0.5, "0.0%")]] },
    { WBProps: { date1904: true }, Names: [{ Name: "Total", Ref: "Summary!$A$1" }] },
  );
  const folder = folderWith({ "out.xlsx": before });
  const ends = [
    numbers(7).to(excel("out.xlsx", { sheet: "data" })),
    flowOf(t.date(), ["2028-01-02"]).to(excel("out.xlsx", { sheet: "New" })),
  ];
  expect(await write(folder, ends)).toBeUndefined();
  const { SheetNames, Sheets, Workbook } = sheetJsRead(folder, "out.xlsx");
  expect(SheetNames).toEqual(["Data", "Summary", "New"]);
  expect(valuesOf(Sheets.Data)).toEqual([["a"], [7]]);
  expect(Sheets.New.A2).toMatchObject({ v: 45292, w: "2028-01-02" });
  expect(Sheets.Summary).toMatchObject({ A1: { f: "SUM(Data!A:A)" }, B1: { w: "50.0%" } });
  expect(Workbook.Names).toMatchObject([{ Name: "Total" }]);

  const [old, first] = [await unzipped(before), await unzipped(bytesOf(folder))];
  expect(
    Object.keys(old)
      .filter((name) => old[name] !== first[name])
      .sort(),
  ).toEqual([
    "[Content_Types].xml",
    "xl/_rels/workbook.xml.rels",
    "xl/styles.xml",
    "xl/workbook.xml",
    "xl/worksheets/sheet1.xml",
  ]);
  await write(folder, ends);
  expect(await unzipped(bytesOf(folder))).toEqual(first);
  await write(folder, [numbers(1).to(excel("out.xlsx"))]);
  expect(sheetJsRead(folder, "out.xlsx").SheetNames).toEqual(["Sheet1"]);
});

test("a flow may read the workbook that it adds a sheet to", async () => {
  const folder = folderWith({ "out.xlsx": workbookOf({ In: [["a"], [1]] }) });
  await write(folder, [source(excel("out.xlsx", { a: t.int() })).to(excel("out.xlsx", { sheet: "Out" }))]);
  expect(Object.values(sheetJsRead(folder, "out.xlsx").Sheets).map(valuesOf)).toEqual(Array(2).fill([["a"], [1]]));
});

test("a failure names its own step, and leaves the workbook as it was", async () => {
  const before = workbookOf({ Keep: [[1]] });
  const folder = folderWith({ "out.xlsx": before });
  const long = flowOf(t.string(), ["x".repeat(32_767), "x".repeat(32_768)]).to(excel("out.xlsx", { sheet: "B" }));
  const error = await write(folder, [numbers(1).to(excel("out.xlsx", { sheet: "A" })), long.named("long")]);
  expect(error).toMatchObject({ code: "too_long", step: "long", reason: expect.stringContaining("B!A3") });
  expect(bytesOf(folder)).toEqual(before);
  expect(folder.list()).toEqual(["out.xlsx"]);
});

test("what cannot be kept whole is not overwritten", async () => {
  const withTable = await zipOf({ ...partsOf(""), "xl/_rels/data.xml.rels": linksOf({ table: "table1.xml" }) });
  const folder = folderWith({ "table.xlsx": withTable, "text.xlsx": "a,b" });
  expect(await write(folder, [numbers(1).to(excel("table.xlsx", { sheet: "Data" }))])).toMatchObject({
    code: "write_failed",
  });
  expect(await write(folder, [numbers(1).to(excel("text.xlsx", { sheet: "Data" }))])).toMatchObject({
    code: "invalid_workbook",
  });
  expect(folder.read("text.xlsx")).toBe("a,b");
});

test("the header counts towards Excel's last row", async () => {
  const folder = folderWith({ "in.csv": `a\n${"1\n".repeat(1_048_576)}` });
  expect(await write(folder, [source(csv("in.csv", { a: t.int() })).to(excel("out.xlsx"))])).toMatchObject({
    code: "sheet_full",
  });
  expect(folder.list()).toEqual(["in.csv"]);
});

test.each([
  ["out.xls", {}],
  ["out.xlsx", { sheet: "a/b" }],
  ["out.xlsx", { sheet: "x".repeat(32) }],
  ["out.xlsx", { sheet: 1 }],
  ["out.xlsx", { range: "B2:C3" }],
])("%s with %j cannot be written", async (path, options) => {
  expect(await write(folderWith(), [numbers(1).to(excel(path, options))])).toMatchObject({ code: "invalid_option" });
});

test("a row that Excel cannot hold can be a reject", async () => {
  const folder = folderWith();
  const sink = numbers(1, 2 ** 53 - 1, 3).to(excel("out.xlsx"), { onError: "redirect" });
  expect(await write(folder, [sink, sink.errors.select("a", "error_code").to(csv("bad.csv"))])).toBeUndefined();
  expect(folder.read("bad.csv")).toBe("a,error_code\n9007199254740991,lost_digits\n");
  expect(await collect(source(excel("out.xlsx", { a: t.int() })), { cwd: folder.cwd })).toEqual([{ a: 1 }, { a: 3 }]);
});
