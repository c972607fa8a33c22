import * as fuzzball from "fuzzball";
import { collect, dataFlow, param, rows, run, sqlite, t } from "rowfuse";
import { describe, expect, it } from "vitest";
import { folderWith } from "../../support/folder.js";
import { rowsOf } from "../../support/modes.js";
import { everyType, failureOf, given, linesOf, outcomeOf, planOf, TYPES } from "./examples.js";
import { madeUpNames, tableOf } from "./fuzzy-examples.js";

const BY_NAME = { on: "name", add: { found: "id" } };
const lookUp = (names, reference, options = {}) =>
  tableOf(names).fuzzyLookup(tableOf(reference), { ...BY_NAME, ...options });
const found = async (...args) => (await collect(lookUp(...args))).map((row) => row.found);
const similarity = async (one, other, options = {}) =>
  (await collect(lookUp([one], [other], { minSimilarity: 0, ...options })))[0]._similarity;

describe("what is alike", () => {
  it("prefers GT for G.T., and shows the runner-up", async () => {
    const [best, next] = await rowsOf(
      lookUp(["Orion G.T. Frame"], ["Orion Frame Bag", "Orion GT Frame"], { maxMatches: 2, minSimilarity: 0 }),
    );
    expect(best).toMatchObject({ found: 2, _similarity: 0.99, _similarity_name: 0.99 });
    expect(best._confidence).toBeCloseTo((0.99 - next._similarity) / (1 - next._similarity), 3);
    expect(next).toMatchObject({ found: 1, _confidence: 0 });
    expect(next._similarity).toBeLessThan(0.85);
  });

  it.each([
    ["ACME  Tools ", "acme tools"],
    ["Müller Straße", "MULLER STRASSE"],
    ["cafe\u0301", "café"],
    ["Ærø Łódź", "aero lodz"],
    ["İSTANBUL", "ıstanbul"],
    ["ΟΔΟΣ Αθηνάς", "οδός αθηνας"],
    ["ＡＢＣ ｶﾀｶﾅ", "abc かたかな"],
    ["مُحَمَّد", "محمد"],
    ["+++", "+++"],
  ])("gives 1 for %s and %s", async (one, other) => expect(await similarity(one, other)).toBe(1));

  it.each([
    ["Smith, John", "John Smith", 0.93],
    ["O'Neil Mc Donald", "ONeil McDonald", 0.99],
    ["C++", "C#", 0.99],
    ["Micorsoft", "Microsoft", 0.7],
    ["Smith, Jonh", "John Smith", 0.7],
    ["Jon Smith", "John Smith", 0.8],
    ["Frnace", "France", 0.7],
    ["Cihna", "China", 0.6],
    ["Acme Corp", "Acme Corporation", 0.65],
    ["J. Smith", "John Smith", 0.65],
    ["Александр Петорв", "Петров Александр", 0.7],
  ])("gives less, but much, for %s and %s", async (one, other, least) => {
    const score = await similarity(one, other);
    expect(score).toBeGreaterThanOrEqual(least);
    expect(score).toBeLessThan(1);
  });

  it("finds text in scripts with and without spaces", async () => {
    const reference = [
      "北京大学第一医院",
      "上海交通大学",
      "서울대학교 병원",
      "부산은행",
      "กรุงเทพมหานคร",
      "नई दिल्ली",
      "𠮷野家 東京店",
    ];
    const names = [
      "北京大学一医院",
      "上海交通大",
      "서울대학고 병원",
      "부산은헹",
      "กรุงเทพมหานค",
      "नई दिल्लि",
      "𠮷野家東京",
    ];
    expect(await found(names, reference)).toEqual([1, 2, 3, 4, 5, 6, 7]);
  });

  it("counts a rare word for more than several common ones", async () => {
    const common = madeUpNames(1, 300).names.map((name) => `${name.split(" ")[1]} trading company limited`);
    const reference = ["Zenith", "Zulu Trading Company Limited", ...common];
    const ask = (scorer) => found(["Zenith Trading Company Limited"], reference, { scorer, minSimilarity: 0 });
    expect(await ask("rarity")).toEqual([1]);
    expect(await ask("token_sort_ratio")).not.toEqual([1]);
  });

  it.each(["ratio", "partial_ratio", "token_sort_ratio", "token_set_ratio", "partial_token_sort_ratio", "WRatio"])(
    "gives fuzzball's %s",
    async (scorer) => {
      const [one, other] = ["The Brown Foxes of York", "york: brawn fox"];
      const { [scorer]: oracle } = fuzzball;
      expect(await similarity(one, other, { scorer })).toBe(oracle(one, other) / 100);
    },
  );

  it("parts words at the given delimiters alone", async () => {
    const score = (delimiters) => similarity("blue]red^green", "green^blue]red", { delimiters });
    expect(await score("]^")).toBeGreaterThan(0.93);
    expect(await score(" ")).toBeLessThan(0.8);
  });
});

describe("matches", () => {
  it("gives nulls and zeros to a row that is like none", async () => {
    expect(await linesOf(lookUp(["Acme Tolls", "Zebra Crossing", null, "", "  "], ["Acme Tools", null, ""]))).toEqual([
      expect.stringMatching(/^1,Acme Tolls,1,0\.\d+,0\.\d+,0\.\d+$/),
      "2,Zebra Crossing,,0,0,0",
      "3,,,0,0,0",
      '4,"",,0,0,0',
      "5,  ,,0,0,0",
    ]);
    expect(await found(["Acme"], [])).toEqual([null]);
  });

  it("has no confidence between equal rivals, and takes the first or the very same", async () => {
    const reference = ["Marx Brewer", "Mary Brewer", "Delta", "DELTA", "Omega", "Omega", "Sigma", "Sigmas"];
    const result = await rowsOf(lookUp(["Mark Brewer", "DELTA", "delta", "Omega", "Sigma"], reference));
    expect(result.map((row) => [row.found, row._confidence])).toEqual([
      [1, 0],
      [4, 0],
      [3, 0],
      [5, 0],
      [7, 1],
    ]);
  });

  it("does not take a row's own copy for a rival", async () => {
    const [row] = await collect(lookUp(["Omega"], ["Omega", "Omega"], { add: { found: "name" } }));
    expect(row._confidence).toBe(1);
  });

  it("gives up to maxMatches rows, the best first", async () => {
    const reference = ["Anna Bergs", "Zed", "Anna Berg", "Anna Berg", "Hanna Bergs"];
    const flow = lookUp(["Anna Berg", "Qux", "Zed"], reference, { maxMatches: 3 }).named("find");
    expect(await outcomeOf({ main: flow.select("id", "found") })).toMatchObject({
      main: ["id,found", "1,3", "1,4", "1,1", "2,", "3,2"],
      counts: { find: { in: 3, out: 5, added: 2 } },
    });
  });

  it("redirects, rejects or fails a row that is like none, if asked", async () => {
    const ask = (options) => lookUp(["Acme", "Acne Ltd"], ["Acme"], { minSimilarity: 0.9, ...options });
    const redirected = ask({ noMatch: "redirect" });
    expect(await outcomeOf({ main: redirected.select("found"), rest: redirected.noMatch })).toMatchObject({
      main: ["found", "1"],
      rest: ["id,name", "2,Acne Ltd"],
    });
    const rejected = ask({ noMatch: "fail", onError: "redirect", maxMatches: 2 });
    expect(await outcomeOf({ main: rejected, rest: rejected.errors.select("id", "error_code") })).toMatchObject({
      rest: ["id,error_code", "2,no_match"],
    });
    expect(await failureOf(ask({ noMatch: "fail" }))).toMatchObject({
      code: "no_match",
      line: 2,
      hint: expect.stringContaining("The closest has a similarity of 0."),
    });
  });

  it("takes its threshold from a parameter", async () => {
    const flow = lookUp(["Acme Tolls"], ["Acme Tools"], { minSimilarity: param("least", t.float()) });
    const ask = (least) => collect(flow, { params: { least } });
    expect([(await ask(0.5))[0].found, (await ask(0.99))[0].found]).toEqual([1, null]);
    await expect(ask(80)).rejects.toMatchObject({ hint: "Give a number from 0 to 1." });
  });

  it("adds a value of every type unchanged", async () => {
    const { flow, lines } = everyType();
    const named = (row) => `row ${row.rank}`;
    const input = flow.derive("name", t.string(), named).select("name", "rank");
    const matched = input.fuzzyLookup(flow.derive("name", t.string(), named), { on: "name", add: TYPES });
    expect(await linesOf(matched.select("rank", ...TYPES))).toEqual(lines);
  });

  it("tells long values apart, even by their ends", async () => {
    const words = Array.from({ length: 100_000 }, (_, at) => `w${at}`).join(" ");
    const reference = [`${words} a`, `${words} b`, "x".repeat(2_000_000), "字".repeat(300_000), "( ".repeat(100_000)];
    const result = await collect(lookUp([...reference, `${words} c`, "x".repeat(600)], reference));
    expect(result.map((row) => row.found)).toEqual([1, 2, 3, 4, 5, 1, 3]);
    expect(result.map((row) => row._similarity === 1)).toEqual([true, true, true, true, true, false, false]);
  });
});

describe("several columns", () => {
  const NAMES = ["name", "town"];
  const SHOPS = tableOf(
    [
      ["Harbour Books", "Leeds"],
      ["Harbor Book", "York"],
      ["Corner Cafe", null],
    ],
    NAMES,
  );
  const ask = async (values, on) =>
    (await collect(tableOf([values], NAMES).fuzzyLookup(SHOPS, { ...BY_NAME, on, minSimilarity: 0 })))[0];

  it("takes the weighted mean, so a weight can change the winner", async () => {
    const values = ["Harbour Books", "Yorks"];
    const row = await ask(values, { name: { weight: 2 }, town: {} });
    expect(row.found).toBe(2);
    expect(row._similarity).toBeCloseTo((2 * row._similarity_name + row._similarity_town) / 3, 3);
    expect(await ask(values, { name: { weight: 30 }, town: {} })).toMatchObject({ found: 1, _similarity_name: 1 });
  });

  it("holds a column to its own threshold, or to equality", async () => {
    expect(await ask(["Harbour Books", "York"], { name: { minSimilarity: 0.99 }, town: {} })).toMatchObject({
      found: 1,
    });
    const exact = { name: "name", town: { exact: true } };
    const row = await ask(["Harbour Books", "York"], exact);
    expect(row).toEqual({ ...row, found: 2, _similarity: row._similarity_name, _similarity_town: undefined });
    expect(await ask(["Harbour Books", "york"], exact)).toMatchObject({ found: null });
    expect(await ask(["Corner Cafe", null], exact)).toMatchObject({ found: null });
  });

  it("leaves out a column that both lack, and lightens one that either lacks", async () => {
    expect(await ask(["Corner Cafe", ""], NAMES)).toMatchObject({ found: 3, _similarity: 1 });
    expect(await ask(["Corner Cafe", "Hull"], NAMES)).toMatchObject({ _similarity: 0.625, _similarity_town: 0 });
  });

  it("matches exact numbers of different types by value", async () => {
    const reference = given({ label: t.string(), size: t.decimal(6, 2), id: t.int() }, [
      "Bolt,1,1",
      "Bolt,10,2",
      "Bolt,0,3",
    ]);
    const on = { name: "label", width: { reference: "size", exact: true } };
    const flow = given({ name: t.string(), width: t.int() }, ["Bolts,10", "Bolts,0", "Bolts,100"]);
    expect(await linesOf(flow.fuzzyLookup(reference, { on, add: "id" }).select("id"))).toEqual(["2", "3", ""]);
  });

  it("can insist on the number at either end", async () => {
    const reference = ["12 Mill Lane Flat 3", "120 Mill Lane Flat 4"];
    const at = (numerals) => found(["120 Mill Lane Flat 3"], reference, { on: { name: { numerals } } });
    expect([await at("leading"), await at("trailing"), await at("both")]).toEqual([[2], [1], [null]]);
  });

  it.each([
    ["#12 Mill Lane", "#13 Mill Lane", "leading"],
    ["Mill Lane (12).", "Mill Lane (13).", "trailing"],
    ["Mill Lane ١٢", "Mill Lane ١٣", "trailing"],
  ])("tells %s from %s by the number", async (one, other, numerals) => {
    expect(await found([one], [other])).toEqual([1]);
    expect(await found([one], [other], { on: { name: { numerals } } })).toEqual([null]);
  });
});

describe("the index", () => {
  const { names, slip } = madeUpNames(7, 3000);

  it("finds what scoring every row does, in every mode", async () => {
    const asked = names.slice(0, 150).flatMap((name) => [slip(name), name, name.split(" ").reverse().join(" ")]);
    const ask = (exhaustive) => lookUp(asked, names, { exhaustive }).select("found", "_similarity");
    const indexed = await rowsOf(ask(false));
    expect(indexed).toEqual(await collect(ask(true)));
    expect(indexed.map((row) => row.found)).toEqual(asked.map((_, at) => 1 + Math.floor(at / 3)));
  });

  it("searches only among the rows whose exact columns match", async () => {
    const reference = tableOf(
      ["a", "ab", "b"].flatMap((town) => names.slice(0, 400).map((name) => [name, town])),
      ["name", "town"],
    );
    const flow = tableOf(
      ["a", "ab", "b", "c"].map((town) => [slip(names[4]), town]),
      ["name", "town"],
    );
    const matched = flow.fuzzyLookup(reference, { ...BY_NAME, on: { name: {}, town: { exact: true } } });
    expect((await collect(matched)).map((row) => row.found)).toEqual([5, 405, 805, null]);
  });

  it("is refused once it outgrows the memory limit", async () => {
    const reference = rows(
      (function* () {
        for (let id = 0; id < 60_000; id++) yield { id, name: `${id} ${"pad ".repeat(50)}` };
      })(),
      { id: t.int(), name: t.string() },
    );
    await expect(
      collect(tableOf(["a"]).fuzzyLookup(reference, BY_NAME), { memoryLimit: "16MB" }),
    ).rejects.toMatchObject({
      code: "out_of_memory",
      hint: expect.stringContaining("raise memoryLimit"),
    });
  });
});

describe("references", () => {
  it("can be a table, or the flow itself", async () => {
    const { cwd } = folderWith();
    const [db, shops] = [sqlite("shops.db"), tableOf(["Harbour Books", "Harbor Books"])];
    await run(dataFlow("fill", [shops.to(db.table("shops", { create: true }))]), { cwd });
    const table = db.table("shops", { id: t.int(), name: t.string() });
    expect(await collect(tableOf(["harbor boks"]).fuzzyLookup(table, BY_NAME), { cwd })).toMatchObject([{ found: 2 }]);
    const own = shops.fuzzyLookup(shops, { ...BY_NAME, maxMatches: 2 });
    expect(await linesOf(own.select("id", "found"))).toEqual(["1,1", "1,2", "2,2", "2,1"]);
  });
});

it.each([
  ["only text can be compared fuzzily", { on: "id" }],
  ["No column is compared fuzzily", { on: { name: { exact: true } } }],
  ["An exact column takes no weight", { on: { name: {}, id: { exact: true, weight: 2 } } }],
  ['no column "nome" in the reference', { on: { name: "nome" } }],
  ['no option "wieght"', { on: { name: { wieght: 2 } } }],
  ["weight cannot be 0", { on: { name: { weight: 0 } } }],
  ['two columns "name"', { on: ["name", "name"] }],
  ["minSimilarity cannot be 80", { minSimilarity: 80 }],
  ['scorer cannot be "jaro"', { scorer: "jaro" }],
  ["maxMatches cannot be 1001", { maxMatches: 1001 }],
  ["delimiters cannot be", { delimiters: [","] }],
  ['already has a column "name"', { add: "name" }],
])("it refuses before it reads a row: %s", async (words, options) => {
  await expect(planOf(lookUp([], [], options))).rejects.toMatchObject({
    name: "CompileError",
    reason: expect.stringContaining(words),
  });
});
