import { describe, expect, it, vi } from "vitest";
import { analyzeCallback, type CallbackOptions } from "../../compiler/callbacks/analyze-callback.js";
import type { Schema } from "../../dsl/columns/column-type.js";
import { didYouMean } from "../../dsl/did-you-mean.js";
import { shadowedNames } from "../../src/run/probe-scopes.js";

const schema: Schema = [
  { name: "a", type: { kind: "int", nullable: false } },
  { name: "b", type: { kind: "int", nullable: false } },
  { name: "odd name", type: { kind: "string", nullable: false } },
  { name: "price", type: { kind: "decimal", precision: 10, scale: 2, nullable: false } },
  { name: "tax", type: { kind: "decimal", precision: 10, scale: 2, nullable: true } },
  { name: "tip", type: { kind: "decimal", precision: 10, scale: 2, nullable: true } },
  { name: "due", type: { kind: "date", nullable: false } },
  { name: "shipped", type: { kind: "timestamp", nullable: true } },
  { name: "hash", type: { kind: "bytes", nullable: true } },
];
const all = schema.map(({ name }) => name);

const analyze = (source: string, options: Partial<CallbackOptions> = {}) =>
  analyzeCallback(source, { schema, usingNames: ["limit"], allowAsync: false, ...options });

describe("columns read", () => {
  it.each<[string, string[]]>([
    ["() => 1", []],
    ["row => row.b + row.a", ["a", "b"]],
    ['(row) => row["odd name"] + row[`a`] + row?.b', ["a", "b", "odd name"]],
    ['({ a: first, b = 1, due: { year }, "odd name": odd }) => first', ["a", "b", "odd name", "due"]],
    ["(row = {}) => { const { a } = row; var { b } = row; }", ["a", "b"]],
    ["(row) => { const same = row; return same.a; }", ["a"]],
    ["(row) => { let a; ({ a } = row); return a; }", ["a"]],
    ["(row, using, b = row.b) => b", ["b"]],
    ["(row) => [row.a].map((row) => row.other)", ["a"]],
    ["(row) => { try { return row.a; } catch (row) { return row.message; } }", ["a"]],
    ["(row) => { { row.other; let row; } for (const row of []) row.other; return row.b; }", ["b"]],
    ["(row) => { switch (row.a) { case 1: let row = {}; return row.other; } }", ["a"]],
    ["(row) => (() => { row.other; if (1) { var row; } })()", []],
    ["(row) => { row: for (;;) break row; return { row: 1 }.row; }", []],
    ["(row) => { function inner() { return arguments[0]; } return inner(row.a); }", ["a"]],
    ["(row) => helper(row)", all],
    ["(row) => ({ row })", all],
    ["(row) => ({ ...row })", all],
    ["(row) => row[key]", all],
    ['(row) => row.hasOwnProperty("a")', all],
    ["({ a, ...rest }) => rest", all],
    ["({ [key]: value }) => value", all],
    ["(...parameters) => parameters[0].a", all],
    ["function () { return (() => arguments[0].a)(); }", all],
    ["(row) => { row = { other: row.a }; return row.other; }", all],
    ["(row) => { var row; return row.a; }", all],
    ["(row) => { let a; return ({ a } = row).b; }", all],
    ['(row) => eval("row.a")', all],
    ["function depth(node) { return node.other ? 1 : depth({ other: node.a }); }", ["a"]],
    ["function () { [native code] }", all],
    ["not a function", all],
  ])("%s", (source, reads) => {
    expect(analyze(source)).toMatchObject({ reads, problems: [] });
  });
});

describe("self-contained callbacks", () => {
  it.each([
    "(row) => row.a * 2 // a comment",
    "function (row) { return row.a * 2; }",
    "double(row) { return row.a * 2; }",
    '"odd name"(row) { return row.a * 2; }',
    "[outer.key](row) { return row.a * 2; }",
    "#double(row) { return row.a * 2; }",
    "async(row) { return row.a * 2; }",
    "parseInt(row) { return parseInt(row.a) * 2; }",
    "function twice(row, _, again = true) { return again ? twice(row, _, false) * 2 : row.a; }",
    "(row) => { total = row.a; { var total; } return double(total); function double(n) { return n * 2; } }",
    "(row) => { class Box { #n = row.a; get twice() { return this.#n * 2; } } return new Box().twice; }",
    '(row) => ["3"].map(Number).filter(Boolean).map(Math.abs)[0] + Math.max.apply(null, [row.a])',
    "(row) => { const Date = 2; return row.a * Date * Math.sign(Math.PI); }",
  ])("%s", (source) => {
    const { text, closureReason, deterministic } = analyze(source);
    expect({ closureReason, deterministic }).toEqual({ closureReason: undefined, deterministic: true });
    expect(new Function(`"use strict"; return (${text});`)()({ a: 3 })).toBe(6);
  });

  it("names its globals", () => {
    const source = "(row) => Math.max(parseFloat(row.a), Math.E)";
    expect(analyze(source).globals).toEqual(["Math", "parseFloat"]);
  });

  it.each(["() => Math.random()", '() => [1].map(Math["random"])', "async *rows(row) { yield await row.a; }"])(
    "%s is not deterministic",
    (source) => {
      const expected = { text: expect.any(String), deterministic: false, problems: [] };
      expect(analyze(source, { allowAsync: true })).toMatchObject(expected);
    },
  );
});

describe("closures", () => {
  it.each([
    ["(row) => row.a * rate", "captures `rate`"],
    ["() => ({ low, [key]: high })", "captures `low`, `key` and `high`"],
    ["(row, using, n = hidden) => { var hidden; }", "captures `hidden`"],
    ["() => { { let inner; } return inner; }", "captures `inner`"],
    ["() => [function named() {}, class Named {}, named, Named]", "captures `named` and `Named`"],
    ["double(row) { return double(row); }", "captures `double`"],
    ["() => arguments[0]", "captures `arguments`"],
    ["() => (0, _dep.k)(__vi_import_0__.j)", "captures `k` and `j`"],
    ['() => [__name(() => 1, "one"), __name]', "captures `__name`"],
    ["() => Date.now()", "uses `Date`"],
    ["() => this.rate", "uses `this`"],
    ["scale() { return this.rate; }", "uses `this`"],
    ["() => (function () { return this; })()", "uses `this`"],
    ["() => class { [this.key]() {} }", "uses `this`"],
    ["scale() { return super.scale(); }", "uses `super`"],
    ["() => new.target", "uses `new.target`"],
    ["() => import.meta.url", "uses `import.meta`"],
    ['() => import("x")', "uses `import()`"],
    ["(row, using) => using.limit.#secret", "uses `#secret`"],
    ['() => eval("1")', "uses `eval`"],
    ["(row) => { with (row) return a; }", "uses `with`"],
    ["() => { { function isNaN() {} } return isNaN(1); }", "uses `isNaN` outside the block that declares it"],
    ["() => 010", "is not valid in strict mode"],
    ["function () { return arguments.callee; }", "uses `arguments` in a way that strict mode changes"],
    ["function next() { return next.count++; }", "uses itself (`next`) as a value"],
    ["() => { Math.round = null; }", "writes to `Math.round`"],
    ["() => Math.round.calls++", "passes `Math.round` around"],
    ["() => { const { random } = Math; return random(); }", "passes `Math` around"],
    ["() => Object.assign(Number, { n: 1 })", "passes `Number` around"],
    ["() => Math.myHelper(1)", "uses `Math.myHelper`, which is not a known pure built-in"],
    ["() => RegExp.$1", "uses `RegExp.$1`, which is not a known pure built-in"],
    ["() => [].constructor.count++", "uses `.constructor`"],
    [String(analyze.bind(null)), "its text is not available (bound or native function)"],
    ["() => 1); (() => 2", "its text can't be parsed as a function"],
  ])("%s", (source, closureReason) => {
    const analysis = analyze(source);
    expect(analysis).toMatchObject({ closureReason, globals: [], deterministic: false });
    expect(analysis.text).toBeUndefined();
    expect(analyze(source).globals).toEqual([]);
  });
});

describe("problems", () => {
  it.each([
    ["(row) => row.prcie ?? row.prcie", "unknown_column", 'Did you mean "price"?'],
    ["({ oddName }) => oddName", "unknown_column", 'Did you mean "odd name"?'],
    ["(row, { limt }) => limt", "unknown_using_key", 'Did you mean "limit"?'],
    ["(row, using) => using.rate", "unknown_using_key", '"limit"'],
    ["(row) => { row.total = 1; return row.total; }", "row_write", ".derive()"],
    ["(row) => row.a++", "row_write", ".derive()"],
    ["(row) => delete row?.[key]", "row_write", ".derive()"],
    ["(row) => { [row.a = 1] = []; }", "row_write", ".derive()"],
    ["(row) => Object.assign(row, {})", "row_write", ".derive()"],
    ["async (row) => row.a", "async_callback", "script step"],
    ["*rows(row) { yield row.a; }", "generator_callback", "script step"],
    ["(row) => row.price === row.tax", "value_comparison", "`row.price.equals(row.tax)`"],
    ['({ due: day }) => day != "2024-01-01"', "value_comparison", '`!day.equals("2024-01-01")`'],
    ["(row) => 5 < row.price", "value_comparison", "`row.price.gt(5)`"],
    ["(row) => row.price.times(2) > 5", "value_comparison", "`row.price.times(2).gt(5)`"],
    ["(row) => row.shipped?.toPlainDate() <= row.due", "value_comparison", ".lte(row.due)"],
    ["(row) => (row.tax ?? 0) > 5", "value_comparison", "a fallback that is also a decimal"],
    ["(row) => row.hash === row.hash", "value_comparison", "Buffer.compare"],
    ["(row) => { const cost = row.price; return cost * 2; }", "value_arithmetic", "`cost.times(2)`"],
    ["(row) => { let sum = 0; sum += row.price; }", "value_arithmetic", ".plus(sum)"],
    ['(row) => "due " + row.due', "value_arithmetic", "template literal"],
    ["(row) => 1 - row.price", "value_arithmetic", ".minus(row.price)"],
    ["(row) => -row.price", "value_arithmetic", ".negated()"],
    ["(row) => +row.price", "value_arithmetic", ".toNumber()"],
    ["(row) => row.price && row.price.gt(1)", "value_truthiness", "`row.price.isZero()`"],
    ["(row) => { if (row.a && row.price) return 1; }", "value_truthiness", ".isZero()"],
    ["(row) => !row.due", "value_truthiness", ".nullable()"],
    ["(row) => row.tax ? 1 : 0", "value_truthiness", "`row.tax != null`"],
    ["(row) => row.tax ? row.tip : row.tax", "value_truthiness", "!= null"],
    ["(row) => row.tax || row.price", "value_truthiness", "`??`"],
    ["(row) => { if (row.tax) return 1; return row.tax; }", "value_truthiness", "!= null"],
  ])("%s", (source, code, hint) => {
    expect(analyze(source).problems).toMatchObject([{ code, hint: expect.stringContaining(hint) }]);
  });

  it.each([
    "(row) => row.tax === null || undefined != row.shipped || row.tip !== void 0",
    "(row) => { const none = null; return row.tax === none; }",
    "(row) => row.shipped ? 1 : 0",
    "(row) => (row.shipped && row.shipped.year) || !row.shipped?.toPlainDate()",
    "(row) => row.tax ? row.tax.times(2) : null",
    "(row) => !row.tax || row.tax.isZero()",
    "({ tax, tip }) => tax && tip && tax.plus(tip)",
    "({ tax, tip }) => { if (!tax || !tip) return null; return tax.plus(tip); }",
    "(row) => { if (row.a) return 1; else if (!row.tax) { throw 1; } return row.tax; }",
    "(row) => { const twice = row.tax?.times(2); return twice ? twice.abs() : null; }",
    "(row) => row.tax ?? row.price",
    "(row) => row.a > 1 && row.price",
    '(row) => (row.shipped ?? "never") === "never"',
    "(row) => row.due.year + 1 > row.price.toNumber() && row.price.gt(1) === true",
    '(row) => typeof row.price + String(row.due) + row.price.toString() + "!"',
    "(row) => { let cost = row.price; cost = cost.toNumber(); return cost * 2; }",
    "({ price }) => [1].map((price) => price * 2)",
    "(row) => row.hash && row.hash[0] === 1",
    "(row) => { row.hash[0] = 1; const copy = { ...row }; copy.other = 1; }",
    "(row, { limit, optional = 1 }) => limit + optional",
    "() => { const loop = loop; return loop + 1; }",
  ])("accepts %s", (source) => {
    expect(analyze(source).problems).toEqual([]);
  });

  it("says what is wrong and how to fix it", () => {
    expect(analyze("(row, { rate }) => row.price > rate", { usingNames: [] }).problems).toEqual([
      {
        code: "unknown_using_key",
        message: 'The callback reads "rate" from its second argument, but `.using()` did not give it.',
        hint: 'Call `.using({ "rate": ... })` before this step.',
      },
      {
        code: "value_comparison",
        message:
          "`row.price > rate` uses `>` on a decimal (from the column \"price\"), which JavaScript's operators can't work with.",
        hint: "Write `row.price.gt(rate)`.",
      },
    ]);
  });
});

describe("didYouMean", () => {
  it.each<[string, string[], string]>([
    ["OrderID", ["order_ids", "order_id"], 'Did you mean "order_id"?'],
    ["nmae", ["id", "name"], 'Did you mean "name"?'],
    ["x", ["a", 'say "b"'], 'The choices are "a", "say \\"b\\"".'],
    ["x", ["a"], 'The only choice is "a".'],
    ["x", [], "There are none to choose from."],
    [
      "x",
      [..."abcdefghijklmn"],
      'The choices are "a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l", ... (and 2 more).',
    ],
  ])("%s among %j", (name, candidates, hint) => {
    expect(didYouMean(name, candidates)).toBe(hint);
  });
});

describe("shadowedNames", () => {
  const names = ["Math", "parseFloat", "Error", "undefined"];
  const plain = () => Math.abs(1);
  const shadowing = new Function("const parseFloat = () => 1; return () => parseFloat(Math.PI);")();

  it("finds the user's own definitions, for several runs at once, and leaves no trace", async () => {
    const globalsBefore = Reflect.ownKeys(globalThis);
    const answers = await Promise.all(
      [plain, shadowing].map((fn) =>
        shadowedNames([
          { fn, names },
          { fn, names: [] },
        ]),
      ),
    );
    expect(answers).toEqual([
      [[], []],
      [["parseFloat"], []],
    ]);
    expect(Reflect.ownKeys(globalThis)).toEqual(globalsBefore);
  });

  it("finds a replaced built-in", async () => {
    const seeded = vi.spyOn(Math, "random").mockReturnValue(0.5);
    const answer = await shadowedNames([{ fn: plain, names }]).finally(() => seeded.mockRestore());
    expect(answer).toEqual([["Math"]]);
  });

  it("answers with every name when it can't tell", async () => {
    const opaque = [plain.bind(null), Math.abs, new Proxy(plain, {}), new Function("with ({}) return () => Math;")()];
    expect(await shadowedNames(opaque.map((fn) => ({ fn, names })))).toEqual(opaque.map(() => names));
  });

  it("runs no getters", async () => {
    const get = vi.fn();
    const error = Object.defineProperties(new Error(), { stack: { get }, message: { get } });
    const fns = [() => error, Object.assign(() => 1, { error })];
    await shadowedNames(fns.map((fn) => ({ fn, names })));
    expect(get).not.toHaveBeenCalled();
  });
});
