// The oracle is JavaScript itself: each callback is also called here, on the same rows.
import { collect, dataFlow, explain, expr, jsonLines, rows, source, t } from "rowfuse";
import { expect, test } from "vitest";
import { randomSource } from "../support/random-pipeline.js";

const COLUMNS = { a: t.string(), b: t.string(), n: t.string().nullable() };
const PIECES = ["a", "Z", "az", "AZ", "@[`{", " ", "\t\n\v\f\r", "\x00\x08\x0e\x1f\x7f", "0123456789abcde"];
const BEYOND_ASCII = ["ß", "İ", "Σ", "\u00a0", "\ufeff", "😀"];

function generator(seed) {
  const { below, pick } = randomSource(seed);
  const word = () => Array.from({ length: below(4) }, () => pick(below(8) === 0 ? BEYOND_ASCII : PIECES)).join("");
  const literal = () => JSON.stringify(word());
  const index = () => pick([0, 1, 2, 5, 17, 99, -1, -3, -20]);
  const column = () => pick(["row.a", "row.b", "row.a", 'row["b"]', "row.n"]);
  const text = (depth) =>
    depth === 0
      ? pick([column, column, literal])()
      : pick([
          () => `${text(depth - 1)}.${pick(["toUpperCase", "toLowerCase", "trim", "trimStart", "trimEnd"])}()`,
          () => `${text(depth - 1)}.slice(${pick([index(), [index(), index()]])})`,
          () => `${text(depth - 1)}.substring(${below(3)}, ${2 + below(20)})`,
          () => `(${text(depth - 1)} + ${text(depth - 1)})`,
          () => `\`\${${text(depth - 1)}}-\${${text(0)}}\``,
          () => `(${pick([column(), "row.n?.trim()"])} ?? ${text(depth - 1)})`,
          () => `(${column()} || ${text(depth - 1)})`,
          () => `(${pick([column(), condition(depth - 1)])} ? ${text(depth - 1)} : ${text(0)})`,
        ])();
  const condition = (depth) =>
    pick([
      () => `(${text(depth)} ${pick(["===", "!==", "==", "!="])} ${text(0)})`,
      () => `${text(depth)}.${pick(["startsWith", "endsWith"])}(${text(0)})`,
      () => `${text(depth)}.includes(${JSON.stringify(pick([...PIECES, ...BEYOND_ASCII, ""]))})`,
      () => `(${column()} ${pick(["===", "!="])} null)`,
      () => `!${column()}`,
      () => `(${condition(0)} ${pick(["&&", "||"])} !${condition(0)})`,
    ])();
  const row = () => ({ a: word(), b: word(), n: below(4) === 0 ? null : word() });
  return { text, condition, row, below };
}

/** What a column holds whose errors become nulls. */
function expected(callback, row, type) {
  try {
    const result = callback(row);
    return typeof result === type && (type === "boolean" || result.isWellFormed()) ? result : null;
  } catch {
    return null;
  }
}

const notesOf = async (flow) => explain(dataFlow("notes", [flow.to(jsonLines("/dev/null"))]));

test.each([1, 2, 3, 4, 5, 6])("callbacks on text give what calling them gives, seed %i", async (seed) => {
  const { text, condition, row, below } = generator(seed);
  const input = Array.from({ length: 150 }, row);
  const cases = Array.from({ length: 40 }, (_, index) => {
    const type = index % 3 === 0 ? "boolean" : "string";
    const body = (type === "boolean" ? condition : text)(below(4));
    return { body, type, callback: new Function("row", `return ${body}`) };
  });
  const flow = cases.reduce(
    (flow, { type, callback }, index) => flow.derive(`c${index}`, t[type](), callback, { onError: "null" }),
    source(rows(input, COLUMNS)),
  );
  expect((await notesOf(flow)).match(/worked out on bytes/g)).toHaveLength(cases.length);
  const output = await collect(flow);
  for (const [index, { body, type, callback }] of cases.entries())
    expect(
      output.map((row) => row[`c${index}`]),
      body,
    ).toEqual(input.map((row) => expected(callback, row, type)));
});

test.each([1, 2, 3])("SSIS expressions on text give what their own code gives, seed %i", async (seed) => {
  const { below, pick } = randomSource(seed);
  const column = () => pick(["a", "b", "n"]);
  const text = (depth) =>
    depth === 0
      ? column()
      : pick([
          () => `${pick(["UPPER", "LOWER", "TRIM", "LTRIM", "RTRIM"])}(${text(depth - 1)})`,
          () => pick([`LEFT(${text(depth - 1)}, ${below(20)})`, `RIGHT(${text(depth - 1)}, ${1 + below(20)})`]),
          () => `SUBSTRING(${text(depth - 1)}, ${1 + below(5)}, ${below(20)})`,
          () => `(${text(depth - 1)} + ${pick([text(0), '" é "', '" x"'])})`,
          () => `REPLACENULL(${column()}, ${text(depth - 1)})`,
          () => `(${pick([`ISNULL(${column()})`, `${column()} == "a"`])} ? ${text(depth - 1)} : ${text(0)})`,
        ])();
  const flow = Array.from({ length: 40 }, () => text(1 + below(3))).reduce(
    (flow, formula, index) => flow.derive(`c${index}`, t.string().nullable(), expr(formula), { onError: "null" }),
    source(rows(Array.from({ length: 150 }, generator(seed).row), COLUMNS)),
  );
  expect((await notesOf(flow)).match(/worked out on bytes/g)).toHaveLength(40);
  expect(await collect(flow)).toEqual(await collect(flow, { optimize: false }));
});

test("a result that is too long for its column is still cut or refused", async () => {
  const names = source(rows([{ a: "abc" }, { a: "ééé" }, { a: "abcd" }], { a: t.string() }));
  const flow = names
    .derive("cut", t.string(4, { onTruncate: "cut" }), ({ a }) => `${a}!`)
    .derive("whole", t.string(4), ({ a: name }) => `${name}!`, { onError: "null" });
  expect((await notesOf(flow)).match(/worked out on bytes/g)).toHaveLength(2);
  expect((await collect(flow)).map(({ cut, whole }) => [cut, whole])).toEqual([
    ["abc!", "abc!"],
    ["ééé!", "ééé!"],
    ["abcd", null],
  ]);
});

test.each([
  ["row.a.substring(3, 1)", "bc"],
  ["row.a.slice(1.5)", "bcd"],
  ['row.a.startsWith("b", 1) ? "yes" : "no"', "yes"],
  ["row.a + 1", "abcd1"],
  ['row.a && "x"', "x"],
])("%s is left to JavaScript", async (body, result) => {
  const flow = source(rows([{ a: "abcd" }], { a: t.string() })).derive(
    "c",
    t.string(),
    new Function("row", `return ${body}`),
  );
  expect(await collect(flow)).toEqual([{ a: "abcd", c: result }]);
  expect(await notesOf(flow)).not.toContain("worked out on bytes");
});
