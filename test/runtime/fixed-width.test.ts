import { readFileSync } from "node:fs";
import { join } from "node:path";
import { collect, csv, dataFlow, fixedWidth, rows, run, source, t } from "rowfuse";
import { describe, expect, test } from "vitest";
import { folderWith } from "../support/folder.js";
import { errorOf, inEveryMode, rowsOf } from "../support/modes.js";
import { readersOf } from "./reading.js";

const { read, failure, sift } = readersOf(fixedWidth, "in.txt");
const stock = { code: t.string(), qty: t.int(), note: t.string().nullable() };
const widths = { code: 5, qty: 4, note: 6 };

async function bytesOf(given, columns, options) {
  const { cwd } = folderWith();
  await run(dataFlow("write", [source(rows(given, columns)).to(fixedWidth("out.txt", options))]), {
    cwd,
    fsync: false,
  });
  return readFileSync(join(cwd, "out.txt"));
}

test("fields lose their padding, and a line may have lost or gained spaces at its end", async () => {
  const file = "00410  12 two  \r\nZüri -007      \n\n               \nb    1   x        \n";
  expect(await read(file, stock, { widths })).toEqual([
    ["00410", "12", " two"],
    ["Züri", "-7", null],
    ["b", "1", "x"],
  ]);
});

test("a row that is cut inside a number, or goes on, is rejected", async () => {
  const { rows, rejects } = await sift("a      1\nb      12note  !\nc      ten    \nd       4\n", stock, { widths });
  expect(rows).toEqual([["d", "4", null]]);
  expect(rejects).toEqual([
    [1, "short_row", "qty", "a      1"],
    [2, "long_row", null, "b      12note  !"],
    [3, "invalid_value", "qty", "c      ten    "],
  ]);
});

test("a row that decomposed accents have made too long says so", async () => {
  const error = await failure("café   12note 1\n".normalize("NFD"), stock, { widths, widthsIn: "characters" });
  expect(error).toMatchObject({ code: "long_row", hint: expect.stringContaining("Unicode NFC") });
});

test("no-break spaces are part of text, so that it comes back as it was written", async () => {
  const given = [{ code: "ab\u00a0", qty: 12, note: "\u00a0" }];
  const options = { widths, widthsIn: "characters" };
  expect(await read(await bytesOf(given, stock, options), stock, options)).toEqual([["ab\u00a0", "12", "\u00a0"]]);
  expect(await read("ab   \u00a0\u00a012note\n", stock, options)).toEqual([["ab", "12", "note"]]);
  const error = await failure("ab     12note 1\u00a0\n", stock, options);
  expect(error).toMatchObject({ code: "long_row", hint: expect.stringContaining("no-break spaces") });
});

test("widths that may count bytes are not guessed at", async () => {
  const columns = { city: t.string(), code: t.string() };
  for (const code of [2, 5, "rest"]) {
    const options = { widths: { city: 6, code } };
    expect((await failure("Köln DE\n", columns, options)).code).toBe("ambiguous_width");
    expect(await read("Köln DE\n", columns, { ...options, widthsIn: "bytes" })).toEqual([["Köln", "DE"]]);
  }
});

test("fields that nothing uses do not move the others", async () => {
  const { cwd } = folderWith({ "in.txt": "Züri   12two   \nb       1x     \n" });
  expect(await rowsOf(source(fixedWidth("in.txt", stock, { widths })).select("qty"), { cwd })).toEqual([
    { qty: 12 },
    { qty: 1 },
  ]);
});

test("an empty line is a row of a ragged file of one column", async () => {
  expect(await read("a\n\nb\n", { a: t.string() }, { widths: { a: "rest" } })).toEqual([["a"], [""], ["b"]]);
});

test("widths count the bytes of a double-byte code page when asked", async () => {
  const options = { widths: { city: 6, n: 2 }, widthsIn: "bytes", encoding: "shift_jis" };
  const file = Buffer.from("938c8b9e202020370a", "hex");
  expect(await read(file, { city: t.string(), n: t.int() }, options)).toEqual([["東京", "7"]]);
  expect(await bytesOf([{ city: "東京", n: 7 }], { city: t.string(), n: t.int() }, options)).toEqual(file);
});

test("a header is checked against the widths, and titles and totals can be skipped", async () => {
  const options = { widths, header: true, skipRows: 1, skipFooter: 1 };
  expect(await read("Stock\nCODE  QTYNote\na       1\nTotal 1\n", stock, options)).toEqual([["a", "1", null]]);
  expect(
    (await failure("Stock\ncode qty note\n1\n2\n", stock, { ...options, widths: { ...widths, code: 3 } })).code,
  ).toBe("missing_column");
});

test.each([
  ["utf-8", "größgr bä", "utf8"],
  ["windows-1252", "größe grübär", "latin1"],
])("a header in %s is cut to widths in bytes, and reads back", async (encoding, header, nodeName) => {
  const columns = { größe: t.string(), grün: t.string(), bär: t.string() };
  const options = { widths: { größe: 6, grün: 3, bär: 3 }, widthsIn: "bytes", header: true, encoding };
  const file = await bytesOf([{ größe: "a", grün: "b", bär: "c" }], columns, options);
  expect(file.toString(nodeName)).toBe(`${header}\na     b  c  \n`);
  expect(await read(file, columns, options)).toEqual([["a", "b", "c"]]);
});

test("rows are written padded and aligned", async () => {
  const given = [{ code: "a", qty: -7, note: null }];
  expect(String(await bytesOf(given, stock, { widths, header: true }))).toBe("code  qtynote  \na      -7      \n");
  const ragged = { code: { width: 3, align: "right", pad: "*" }, qty: { width: 4, start: 6 }, note: "rest" };
  expect(String(await bytesOf(given, stock, { widths: ragged, pad: "0" }))).toBe("**a  -007\n");
});

test.each([
  ["toolong", {}, "too_long"],
  ["a\nb", {}, "invalid_value"],
  ["a*", { pad: "*" }, "invalid_value"],
  ["Łódź", { encoding: "windows-1252" }, "invalid_encoding"],
])("%j is not cut or changed to fit", async (code, options, expected) => {
  const folder = folderWith();
  const given = [
    { code: "fine", qty: 1, note: null },
    { code, qty: 1, note: null },
  ];
  const task = dataFlow("write", [source(rows(given, stock)).to(fixedWidth("out.txt", { widths, ...options }))]);
  const error = await errorOf((mode) => run(task, { ...mode, cwd: folder.cwd }));
  expect([error.code, error.column, error.row ?? error.line, folder.list()]).toEqual([expected, "code", 2, []]);
});

test("rows that do not fit can be rejects, and the others are written", async () => {
  const given = ["a", "toolong", "Łódź", "b"].map((code, qty) => ({ code, qty, note: null }));
  const file = fixedWidth("out.txt", stock, { widths, encoding: "windows-1252" });
  const sink = source(rows(given, stock)).to(file, { onError: "redirect" });
  const task = dataFlow("write", [sink, sink.errors.select("qty", "error_column", "error_code").to(csv("bad.csv"))]);
  const written = await inEveryMode(async (mode) => {
    const { cwd, read } = folderWith();
    await run(task, { ...mode, cwd });
    return [read("out.txt"), read("bad.csv")];
  });
  expect(written).toEqual([
    "a       0      \nb       3      \n",
    "qty,error_column,error_code\n1,code,too_long\n2,code,invalid_encoding\n",
  ]);
});

describe("binary fields", () => {
  const columns = {
    name: t.string(),
    sum: t.decimal(7, 2).nullable(),
    small: t.int(16),
    big: t.bigint(),
    ratio: t.float(32),
    tag: t.bytes(),
  };
  const binary = (width, form) => ({ width, binary: form });
  const widths = {
    name: 2,
    sum: binary(4, "packed"),
    small: binary(2, "littleEndian"),
    big: binary(8, "bigEndian"),
    ratio: binary(4, "bigEndian"),
    tag: binary(2, "raw"),
  };
  const records = [
    "e920 0012345d 0a00 0020000000000001 3fc00000 0d0a",
    "6162 20202020 feff ffffffffffffffff c0200000 00ff",
  ];
  const fileOf = (hexes, end) => Buffer.from(hexes.map((hex) => hex.replaceAll(" ", "") + end).join(""), "hex");
  const expected = [
    ["é", "-123.45", "10", "9007199254740993", "1.5", "0d0a"],
    ["ab", null, "-2", "-1", "-2.5", "00ff"],
  ];

  test.each(["", "\n", "\r\n"])("are read and written with %j after each row", async (rowDelimiter) => {
    const options = { widths, rowDelimiter, encoding: "windows-1252" };
    const file = fileOf(records, Buffer.from(rowDelimiter).toString("hex"));
    expect(await read(file, columns, options)).toEqual(expected);
    expect(await read(file, columns, { ...options, skipFooter: 1 })).toEqual(expected.slice(0, 1));
    expect(await read(file, columns, { ...options, skipRows: 1 })).toEqual(expected.slice(1));
    const given = await collect(source(fixedWidth("in.txt", columns, options)), {
      cwd: folderWith({ "in.txt": file }).cwd,
    });
    expect(await bytesOf(given, columns, options)).toEqual(file);
  });

  test("an unsigned bigint has all 64 bits, and no sign when packed", async () => {
    const unsigned = { top: t.bigint({ unsigned: true }), count: t.bigint({ unsigned: true }) };
    const options = { widths: { top: binary(8, "bigEndian"), count: binary(2, "packed") }, rowDelimiter: "" };
    const file = fileOf(["ffffffffffffffff 123f"], "");
    expect(await read(file, unsigned, options)).toEqual([["18446744073709551615", "123"]]);
    expect(await bytesOf([{ top: 2n ** 64n - 1n, count: 123n }], unsigned, options)).toEqual(file);
  });

  test("a bad digit and a cut last row are rejected", async () => {
    const file = fileOf([records[1].replace("20202020", "001a345c"), records[1], "6162"], "");
    const { rows, rejects } = await sift(file, columns, { widths, rowDelimiter: "" });
    expect(rows).toEqual([expected[1]]);
    expect(rejects.map((reject) => reject.slice(0, 2))).toEqual([
      [1, "invalid_value"],
      [3, "short_row"],
    ]);
  });
});

test.each([
  { widths: { code: 5, qty: 4 } },
  { widths: { ...widths, code: "rest" } },
  { widths: { ...widths, qty: { width: 4, start: 3 } } },
  { widths: { ...widths, code: { width: 4, binary: "packed" } }, rowDelimiter: "" },
  { widths: { ...widths, qty: { width: 4, binary: "packed" } } },
  { widths, pad: "7" },
  { widths, rowWidth: 3 },
])("%j is refused", async (options) => {
  await expect(collect(source(fixedWidth("none.txt", stock, options)))).rejects.toMatchObject({
    code: "invalid_option",
  });
});
