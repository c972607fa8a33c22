import { csv, dataFlow, fixedWidth, param, rows, run, source, t } from "rowfuse";
import { describe, expect, test } from "vitest";
import { folderWith } from "../support/folder.js";
import { errorOf, inEveryMode } from "../support/modes.js";
import { readersOf } from "./reading.js";

const { read, sift, failure } = readersOf(csv, "in.csv");
const TEXTS = { a: t.string().nullable(), b: t.string().nullable(), c: t.string().nullable() };
const RAGGED = { header: false, delimiter: "|", ragged: true, trim: false };
const BY_POSITION = { ...RAGGED, skipRows: 1, qualifier: "", retainNulls: false, encoding: "windows-1252" };

const flowOf = (lists, columns = TEXTS) =>
  source(
    rows(
      lists.map((list) => Object.fromEntries(Object.keys(columns).map((name, at) => [name, list[at]]))),
      columns,
    ),
  );

/** What the file `out` holds after a flow has written it, where it held `old` before. */
const written = (flow, endpoint, old?) =>
  inEveryMode(async (mode) => {
    const folder = folderWith(old === undefined ? {} : { out: old });
    await run(dataFlow("write", [flow.to(endpoint)]), { ...mode, cwd: folder.cwd });
    return folder.read("out");
  });

const refusal = (flow, endpoint, old = "") =>
  errorOf((mode) => run(dataFlow("write", [flow.to(endpoint)]), { ...mode, cwd: folderWith({ out: old }).cwd }));

describe("ragged rows", () => {
  test("short rows are filled, and a surplus stays in the last column", async () => {
    const columns = { a: t.string(), b: t.int(), c: t.string() };
    expect(await read('title\nx\r\n y |2\r"q|3|r|"s"||\n||\n\nz|4|end', columns, BY_POSITION)).toEqual([
      ["x", "0", ""],
      [" y ", "2", ""],
      ['"q', "3", 'r|"s"||'],
      ["", "0", ""],
      ["", "0", ""],
      ["z", "4", "end"],
    ]);
  });

  test("nothing is guessed from separators at the end, or from quotes around everything", async () => {
    expect(await read("1|2|3|\n4|5|6|\n", TEXTS, RAGGED)).toEqual([
      ["1", "2", "3|"],
      ["4", "5", "6|"],
    ]);
    expect(await read('"a"|""|"c"\n"d"\n', TEXTS, RAGGED)).toEqual([
      ["a", "", "c"],
      ["d", null, null],
    ]);
  });

  test("a row of only separators is not skipped when it is bad", async () => {
    const { rejects } = await sift("|\n1|2\n", { a: t.int(), b: t.int() }, RAGGED);
    expect(rejects).toEqual([[1, "unexpected_null", "a", "|"]]);
  });

  test("quotes hold delimiters and line ends, and stay in a surplus", async () => {
    const { rows, rejects } = await sift('"a|\nb"|c\n1|2|"x"|"y"z\n"p"q|2|3|4\n', TEXTS, RAGGED);
    expect(rows).toEqual([
      ["a|\nb", "c", null],
      ["1", "2", '"x"|"y"z'],
    ]);
    expect(rejects).toEqual([[4, "stray_quote", "a", '"p"q|2|3|4']]);
  });

  test("an empty field can be null, quoted or not", async () => {
    const columns = { ...TEXTS, b: t.int().nullable() };
    const options = { ...RAGGED, retainNulls: true, nulls: [""], formats: { b: "DT_I8" } };
    expect(await read('""|""|""\n||\n ', columns, options)).toEqual([
      [null, null, null],
      [null, null, null],
      [" ", null, null],
    ]);
  });

  test("a column's own cutting and error mode apply", async () => {
    const columns = {
      a: t.int().onError("null"),
      b: t.int().onError("redirect"),
      c: t.string(3, { onTruncate: "cut" }),
    };
    const { rows, rejects } = await sift("\nx|1|a|b|c\n2|y\n3|4|longer", columns, { ...BY_POSITION, onError: "fail" });
    expect(rows).toEqual([
      [null, "1", "a|b"],
      ["3", "4", "lon"],
    ]);
    expect(rejects).toEqual([[3, "invalid_value", "b", "2|y"]]);
  });

  test("with a header, the last field is the header's", async () => {
    const columns = { c: TEXTS.c, a: TEXTS.a };
    expect(await read("a,b,c\n1\n1,2,3,4\n", columns, { ragged: true })).toEqual([
      [null, "1"],
      ["3,4", "1"],
    ]);
  });

  test.each([
    ["windows-1252", [0xe9, 0x81], "é\x81"],
    ["shift_jis", [0x82, 0xa0], "あ"],
  ])("a UTF-8 byte order mark is dropped from a file in %s", async (encoding, bytes, text) => {
    const contents = Buffer.concat([Buffer.from("\uFEFFa|"), Buffer.from(bytes)]);
    const options = { ...BY_POSITION, skipRows: 0, encoding };
    expect(await read(contents, TEXTS, options)).toEqual([["a", text, ""]]);
    expect(await read("\uFEFF", TEXTS, options)).toEqual([]);
    expect((await failure(contents, TEXTS, { ...options, ragged: false })).code).toBe("invalid_encoding");
  });
});

describe("a delimiter for each gap", () => {
  const options = { delimiter: [";", "::"], header: false };

  test("is read only in its own gap", async () => {
    expect(await read('a::b;c;d::e;f\n"x;";"::"::\n', TEXTS, options)).toEqual([
      ["a::b", "c;d", "e;f"],
      ["x;", "::", null],
    ]);
    expect(await read("a\n1;2::3::4\n", TEXTS, { ...options, ragged: true })).toEqual([
      ["a", null, null],
      ["1", "2", "3::4"],
    ]);
    expect(await read("c;b::a\n1;2::3\n", TEXTS, { ...options, header: true })).toEqual([["3", "2", "1"]]);
  });

  test("is written", async () => {
    const flow = flowOf([["1;", "2", null]]);
    expect(await written(flow, csv("out", { ...options, header: true }))).toBe('a;b::c\n"1;";2::\n');
    expect(await written(flow, csv("out", { ...options, quote: [], unchecked: true }))).toBe("1;;2::\n");
    expect((await refusal(flow, csv("out", { ...options, qualifier: "" }))).column).toBe("a");
  });

  test("needs one for every gap, and none that ends a row", async () => {
    expect((await failure("", TEXTS, { ...options, delimiter: [";"] })).hint).toMatch(/which makes 2/);
    expect((await failure("", TEXTS, { ...options, delimiter: [";", "\n"] })).code).toBe("invalid_option");
    expect(await read("a,b\n", { a: t.string() }, { ...RAGGED, delimiter: [] })).toEqual([["a,b"]]);
  });
});

describe("quote", () => {
  const flow = flowOf([
    ['say "hi"', 'x,"y\nz', null],
    ["", "", "1"],
  ]);

  test.each([
    [{ quote: ["a", "c"] }, '"a",b,"c"\n"say "hi"",x,"y\nz,""\n"",,"1"\n'],
    [{ quote: ["a"], escape: true, header: false }, '"say ""hi""",x,"y\nz,\n"",,1\n'],
    [{ quote: "all", qualifier: "'", rowDelimiter: "\r\n" }, `'a','b','c'\r\n'say "hi"','x,"y\nz',''\r\n'','','1'\r\n`],
    [{ quote: [], qualifier: "", nulls: [""] }, 'a,b,c\nsay "hi",x,"y\nz,\n,,1\n'],
  ])("%j quotes just those columns, and checks nothing, if unchecked", async (options, text) => {
    expect(await written(flow, csv("out", { ...options, unchecked: true }))).toBe(text);
  });

  test.each([
    [["a", "c"], '"a",b,"c"\n"say ""hi""","x,""y\nz",\n"","","1"\n'],
    ["all", '"a","b","c"\n"say ""hi""","x,""y\nz",""\n"","","1"\n'],
  ])("%j writes fields that keep their bounds", async (quote, text) => {
    expect(await written(flow, csv("out", { quote }))).toBe(text);
  });

  test("appends only to a file of the same columns and quoting", async () => {
    const [row, appended] = [flowOf([["x", "y", null]]), csv("out", { quote: "all", append: true })];
    const old = '"a","b","c"\n"u","v",""\n';
    expect(await written(row, appended, old)).toBe(`${old}"x","y",""\n`);
    for (const other of ['"b","a","c"\n', 'a,b,c\nu,v,""\n'])
      await expect(written(row, appended, other)).rejects.toMatchObject({ code: "append_mismatch" });
  });

  test.each([
    [undefined, "a,b,c\n1,2,3\n"],
    ["", "a,b,c\n1,2,3\n"],
    ["\uFEFF", "\uFEFFa,b,c\n1,2,3\n"],
    ['other;"columns\r\n', 'other;"columns\r\n1,2,3\r\n'],
    ["x", "x\n1,2,3\n"],
  ])("appends to %j", async (old, text) => {
    expect(
      await written(flowOf([["1", "2", "3"]]), csv("out", { quote: [], unchecked: true, append: true }), old),
    ).toBe(text);
  });

  test.each([
    [{ quote: ["d"] }, "unknown_column"],
    [{ quote: "a" }, "invalid_option"],
    [{ quote: "all", forExcel: true }, "invalid_option"],
    [{ escape: false }, "invalid_option"],
    [{ unchecked: true }, "invalid_option"],
    [{ quote: [], qualifier: "" }, "invalid_value"],
    [{ preamble: 5 }, "invalid_option"],
    [{ preamble: "→", encoding: "windows-1252" }, "invalid_encoding"],
  ])("%j is refused", async (options, code) => {
    expect((await refusal(flow, csv("out", options))).code).toBe(code);
  });
});

describe("a preamble", () => {
  const flow = flowOf([["1", "2", "3"]]);

  test("comes first, as it is", async () => {
    const preamble = param("title", t.string(), { default: 'A "title"\r\n' });
    expect(await written(flow, csv("out", { preamble }))).toBe('A "title"\r\na,b,c\n1,2,3\n');
    expect(await written(flow, csv("out", { preamble: ">", forExcel: true }))).toBe("\uFEFF>a,b,c\n1,2,3\n");
    expect(await written(flow, fixedWidth("out", { preamble: ">", widths: { a: 2, b: 2, c: 1 } }))).toBe(">1 2 3\n");
  });

  test("is not repeated by an append", async () => {
    const endpoint = csv("out", { preamble: "Tuesday\n", header: false, append: true });
    expect(await written(flow, endpoint)).toBe("Tuesday\n1,2,3\n");
    expect(await written(flow, endpoint, "Monday\n7,8,9\n")).toBe("Monday\n7,8,9\n1,2,3\n");
  });
});

describe("fixed widths", () => {
  const columns = { a: t.string(), b: t.int() };
  const flow = flowOf(
    [
      ["aé😀d", 12345],
      ["x", -7],
    ],
    columns,
  );
  const widths = { a: 3, b: { width: 4, align: "left" } };

  test("a value that is too wide can be cut, between characters", async () => {
    expect(await written(flow, fixedWidth("out", { widths, overflow: "cut" }))).toBe("aé😀1234\nx  -7  \n");
    const inBytes = { widths: { ...widths, a: 5 }, widthsIn: "bytes", overflow: "cut" };
    expect(await written(flow, fixedWidth("out", inBytes))).toBe("aé  1234\nx    -7  \n");
    expect((await refusal(flow, fixedWidth("out", { widths }))).code).toBe("too_long");
    expect((await refusal(flow, fixedWidth("out", { widths, overflow: "wrap" }))).code).toBe("invalid_option");
  });

  test.each(["characters", "bytes"])("text in %s keeps its padding with trim: false", async (widthsIn) => {
    const { read } = readersOf(fixedWidth, "in.txt");
    const given = [" a 12  z \n    -7 \n", { ...columns, c: t.string() }];
    const options = { widths: { ...widths, c: "rest" }, widthsIn };
    expect(await read(...given, { ...options, trim: false })).toEqual([
      [" a ", "12", "z "],
      ["   ", "-7", ""],
    ]);
    expect(await read(...given, options)).toEqual([
      [" a", "12", "z "],
      ["", "-7", ""],
    ]);
  });
});

test("in an unquoted column, a qualifier is plain text", async () => {
  expect(await read('"a|1"|"b|"c"\nd|"e""|"f\n"\n', TEXTS, { ...RAGGED, unquoted: ["b"] })).toEqual([
    ["a|1", '"b', "c"],
    ["d", '"e""', "f\n"],
  ]);
  expect((await failure("a,b,c\n", TEXTS, { unquoted: ["b"] })).code).toBe("invalid_option");
  expect((await failure("", TEXTS, { ...RAGGED, unquoted: ["z"] })).code).toBe("unknown_column");
});
