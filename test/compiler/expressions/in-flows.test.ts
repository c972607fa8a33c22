import { collect, csv, dataFlow, explain, expr, param, rows, run, source, t } from "rowfuse";
import { expect, test } from "vitest";
import { folderWith } from "../../support/folder.ts";
import { asText, errorOf, rowsOf } from "../../support/modes.ts";

const scores = source(
  rows(
    [
      { name: "Ann", points: 30, tries: 4 },
      { name: "Bartholomew", points: 10, tries: 0 },
      { name: "Cy", points: null, tries: 1 },
      { name: "Di", points: 2147483647, tries: 2 },
    ],
    { name: t.string(), points: t.int(32).nullable(), tries: t.int(32) },
  ),
);
const columnOf = async (flow, name, options = {}) => asText(await rowsOf(flow, options)).map((row) => row[name]);

test("derive, filter and split take expressions", async () => {
  const { high, otherwise } = scores
    .filter(expr("!ISNULL(points)"))
    .derive("grade", t.string(1), expr('points >= 28 ? "C" : "A"'))
    .conditionalSplit({ high: expr('grade == "C"') });
  expect([await columnOf(high, "name"), await columnOf(otherwise, "grade")]).toEqual([["Ann", "Di"], ["A"]]);
});

test("a NULL condition is a row error", async () => {
  const cases = { high: expr("points > 20") };
  const error = await errorOf((mode) => collect(scores.conditionalSplit(cases).high, mode));
  expect(error).toMatchObject({
    code: "unexpected_null",
    reason: "The condition is NULL.",
    line: 3,
    value: "points = null",
  });
  expect(await columnOf(scores.conditionalSplit(cases, { onError: "redirect" }).errors, "name")).toEqual(["Cy"]);
  expect(await columnOf(scores.filter(cases.high, { onError: "redirect" }).errors, "name")).toEqual(["Cy"]);
});

test.each([
  ["overflow", "points + tries", t.int(), "out_of_range", 3],
  ["division by zero", "points / tries", t.int(), "division_by_zero", 1],
  ["truncation by a cast", "(DT_WSTR,3)name", t.string(), "too_long", 1],
  ["truncation by the column", "name", t.string(3), "too_long", 1],
])("%s follows onError", async (_, text, type, code, index) => {
  const derived = (onError) => scores.derive("x", type.nullable(), expr(text), { onError });
  expect(await errorOf((mode) => collect(derived("fail"), mode))).toMatchObject({ code, line: index + 1, column: "x" });
  expect(await columnOf(derived("redirect").errors, "error_code")).toEqual([code]);
  const withNulls = await columnOf(derived("null"), "x");
  expect([withNulls.length, withNulls[index]]).toEqual([4, null]);
});

test("a column that cuts long text makes the casts in its expression cut too", async () => {
  const cut = scores.derive("x", t.string(9, { onTruncate: "cut" }), expr('(DT_WSTR,2)name + "!"'));
  expect(await columnOf(cut, "x")).toEqual(["An!", "Ba!", "Cy!", "Di!"]);
});

test("a branch that is not taken cannot fail", async () => {
  const guarded = scores.derive("x", t.int().nullable(), expr("tries == 0 ? 0 : points / tries"));
  expect(await columnOf(guarded, "x")).toEqual(["7", "0", null, "1073741823"]);
  expect(await columnOf(scores.filter(expr("tries != 0 && 8 / tries > 3")), "name")).toEqual(["Cy", "Di"]);
});

test("every column type goes in and comes out unchanged, null or not", async () => {
  const samples = {
    string: [t.string(), "é😀"],
    int: [t.int(), "-9007199254740991"],
    byte: [t.int(8, { unsigned: true }), "255"],
    bigint: [t.bigint({ unsigned: true }), "18446744073709551615"],
    decimal: [t.decimal(38, 10), "-1234567890123456789012345678.0123456789"],
    float: [t.float(), "0.30000000000000004"],
    single: [t.float(32), "0.1"],
    boolean: [t.boolean(), "true"],
    uuid: [t.uuid(), "0a1b2c3d-1111-2222-3333-444455556666"],
    bytes: [t.bytes(), "00FF"],
    date: [t.date(), "0001-01-01"],
    time: [t.time(), "23:59:59.9999999"],
    timestamp: [t.timestamp(), "0001-01-01 00:00:00.0000001"],
    offset: [t.timestampOffset(), "9999-12-31 23:59:59-14:00"],
  };
  const entries = Object.entries(samples);
  const text = `${Object.keys(samples)}\n${entries.map(([, [, sample]]) => sample)}\n${entries.map(() => "")}\n`;
  const { cwd, read } = folderWith({ "in.csv": text });
  const input = source(csv("in.csv", Object.fromEntries(entries.map(([name, [type]]) => [name, type.nullable()]))));
  const copied = entries.reduce(
    (flow, [name, [type]]) =>
      flow.derive(name, type.nullable(), expr(`${name} == ${name} ? REPLACENULL(${name}, ${name}) : ${name}`)),
    input,
  );
  for (const optimize of [true, false]) {
    await run(dataFlow("copy", [copied.to(csv("out.csv"))]), { cwd, optimize });
    expect(read("out.csv")).toBe(text);
  }
});

test.each([
  ["tries / 8.0", t.decimal(5, 2), ["0.50", "0.00", "0.13", "0.25"]],
  ["tries * 0.1L", t.decimal(5, 2), ["0.40", "0.00", "0.10", "0.20"]],
  ["tries * 0.5", t.float(), ["2", "0", "0.5", "1"]],
  ["tries * 0.5", t.bigint().onError("null"), ["2", "0", null, "1"]],
  [
    "(DT_DBDATE)tries",
    t.timestamp(),
    ["1900-01-03", "1899-12-30", "1899-12-31", "1900-01-01"].map((day) => `${day} 00:00:00`),
  ],
])("%s becomes the declared type as a callback's result would", async (text, type, expected) => {
  expect(await columnOf(scores.derive("x", type, expr(text)), "x")).toEqual(expected);
});

test("variables come from using() and templates, and parameters are not folded", async () => {
  const least = param("least", t.int(32), { default: 1 });
  const flow = scores
    .using({ suffix: "!", least })
    .filter(expr`tries >= @[$Package::least] && name != ${"Di"}`)
    .derive("name", t.string(), expr`name + @suffix + (DT_WSTR,9)${least}`);
  expect(await columnOf(flow, "name")).toEqual(["Ann!1", "Cy!1"]);
  expect(await columnOf(flow, "name", { params: { least: "3" } })).toEqual(["Ann!3"]);
});

test.each([
  [
    (flow) => flow.filter(expr("pionts > 1")),
    "unknown_column",
    'There is no column "pionts".\n    pionts > 1\n    ^^^^^^',
    'Did you mean "points"?',
  ],
  [
    (flow) => flow.filter(expr("points")),
    "expression_type",
    "A condition must be a Boolean, not DT_I4.\n    points\n    ^^^^^^",
    "Compare it with something.",
  ],
  [
    (flow) => flow.filter(expr("points / (1 - 1) > 0")),
    "division_by_zero",
    "The divisor is zero.\n    points / (1 - 1) > 0\n             ^^^^^^^",
    "Divide by another number.",
  ],
  [
    (flow) => flow.derive("x", t.date(), expr("name")),
    "expression_type",
    "The expression is DT_WSTR, but the column is t.date().\n    name\n    ^^^^",
    "Cast it with (DT_DBDATE), or declare another type.",
  ],
  [
    (flow) => flow.filter("points > 1"),
    "invalid_argument",
    'Expected a function of the row, not "points > 1".',
    "For an SSIS expression, write expr(text). For a constant, write () => value.",
  ],
])("a mistake is a compile error that names the step and the line: %#", async (build, code, reason, hint) => {
  const error = await collect(build(scores).named("mine")).catch((thrown) => thrown);
  expect(error).toMatchObject({ name: "CompileError", step: "mine", code, reason, hint });
  expect(error.location).toContain("in-flows.test.ts");
});

test("no name and no string becomes code", async () => {
  const names = ['"); throw 1; ("', "a]b", "`$` + '{x}", "*/ \u2028 //", "__proto__", "term1", "line\nbreak {"];
  const columns = names.map((name) => [name, t.string()]);
  const input = source(rows([Object.fromEntries(names.map((name) => [name, name]))], columns));
  for (const name of names) {
    const [bracketed, quoted] = [`[${name.replaceAll("]", "]]")}]`, `"${name.replace(/["\\]/g, "\\$&")}"`];
    const text = `${bracketed} == ${quoted} ? ${bracketed} + ${quoted} + @${bracketed} : ""`;
    const [row] = await collect(input.using({ [name]: name }).derive("x", t.string(), expr(text)));
    expect(row.x).toBe(name.repeat(3));
  }
});

test("an expression is fused, folded, and decodes only the text that it must", async () => {
  const flow = source(csv("in.csv", { a: t.string(), b: t.string().nullable(), c: t.string(), n: t.int() })).filter(
    expr('a == UPPER("x") + "y" || a == "z" || ISNULL(b) || n > 6 * 7'),
    { onError: "redirect" },
  );
  const plan = await explain(dataFlow("plan", [flow.discard(), flow.errors.discard()]), { code: true });
  expect(plan).toContain("4 steps fused, on all threads");
  expect(plan).toContain("reads a, b, n");
  expect(plan).toMatch(/keepText\("Xy"\)[\s\S]*> \(42\)/);
  expect(plan).not.toMatch(/upper|decodeText\(/);
});

test("all threads run expressions, and see one clock", async () => {
  const count = 100_000;
  const { cwd } = folderWith({ "in.csv": `n\n${Array.from({ length: count }, (_, n) => `${n}\n`).join("")}` });
  const seen = [];
  const totals = source(csv("in.csv", { n: t.int() }))
    .derive("now", t.timestamp(), expr("GETDATE()"))
    .derive("digits", t.int(), expr("LEN((DT_STR,9,1252)n)"))
    .aggregate("now", (group) => ({ digits: group.sum("digits") }))
    .filter((row) => seen.push(row.digits) > 0);
  const report = await run(dataFlow("clock", [totals.discard()]), { cwd, threads: 3, chunkSize: 2048 });
  expect([report.threads, seen]).toEqual([3, [488_890]]);
});
