import { collect, csv, Decimal, dataFlow, explain, run, source, t } from "rowfuse";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { folderWith } from "../support/folder.js";
import { rowsOf } from "../support/modes.js";
import { failureOf, given } from "./steps/examples.js";

const words = (count = 3) =>
  given(
    { n: t.int(), word: t.string() },
    Array.from({ length: count }, (_, index) => `${index},same`),
  );

const planOf = (flow, options = {}) => explain(dataFlow("plan", [flow.to(csv("out.csv"))]), options);

describe("pruning", () => {
  it("removes a chain of unused steps that cannot fail", async () => {
    const flow = words()
      .derive("a", t.int(), (row) => row.n / 2, { onError: "null" })
      .derive("b", t.int().onError("null"), (row) => row.a + 1)
      .select("word");
    expect((await planOf(flow)).match(/pruned: nothing uses its column, and it cannot fail/g)).toHaveLength(2);
    expect(await planOf(flow, { optimize: false })).not.toContain("pruned");
    expect(await rowsOf(flow)).toHaveLength(3);
  });

  it("keeps a step that can fail", async () => {
    const flow = words()
      .derive("half", t.int(), (row) => row.n / 2)
      .select("word");
    expect(await planOf(flow)).toContain("kept although nothing uses its column: it can fail");
    expect(await failureOf(flow)).toMatchObject({ step: "derive half", line: 2 });
  });

  it("keeps a closure", async () => {
    const seen = [];
    const flow = words()
      .derive("x", t.int(), (row) => seen.push(row.n), { onError: "null" })
      .select("word");
    expect(await planOf(flow)).toContain("kept although nothing uses its column: a closure may have effects");
    await rowsOf(flow);
    expect(seen.join("")).toBe("012".repeat(5));
  });

  it("keeps a column that only rejects use", async () => {
    const flow = words()
      .derive("a", t.int(), (row) => row.n + 10, { onError: "null" })
      .derive("b", t.int(), (row) => row.n / 2, { onError: "redirect" });
    expect(await rowsOf(flow.errors.select("a"))).toEqual([{ a: 11 }]);
  });

  it("still checks a source's unused column, and an unused sum", async () => {
    const read = given({ n: t.int(), day: t.date() }, ["1,2024-02-30"]);
    expect(await failureOf(read.select("n"))).toMatchObject({ step: "read", column: "day" });
    const totals = given({ n: t.int() }, ["9007199254740991", "1"]).aggregate([], (group) => ({
      rows: group.count(),
      total: group.sum("n"),
    }));
    expect(await failureOf(totals.select("rows"))).toMatchObject({ column: "total" });
  });
});

describe("caching", () => {
  it("calls a deterministic, self-contained callback once for each input", async () => {
    const flow = words(100).derive("x", t.string(), (row) => row.word.replace("same", "SAME"));
    expect(await planOf(flow)).toContain("is cached");
    expect(new Set((await rowsOf(flow)).map((row) => row.x))).toEqual(new Set(["SAME"]));
  });

  let calls = 0;
  it.each([
    ["a random callback", (row) => row.word + Math.random()],
    ["a closure", (row) => row.word + calls++],
    ["a clock", (row) => row.word + process.hrtime.bigint()],
  ])("calls %s for each row", async (_, callback) => {
    const flow = words(100).derive("x", t.string(), callback);
    expect(await planOf(flow)).not.toContain("is cached");
    expect(new Set((await collect(flow)).map((row) => row.x)).size).toBeGreaterThan(50);
  });

  it("tells apart values that are equal as keys", async () => {
    const flow = given({ f: t.float(), at: t.timestampOffset(), s: t.string().nullable() }, [
      "0,2024-01-01 00:00:00Z,",
      '-0,2024-01-01 09:00:00+09:00,""',
    ])
      .derive("f", t.string(), (row) => String(1 / row.f))
      .derive("at", t.string(), (row) => String(row.at.hour))
      .derive("s", t.string(), (row) => typeof row.s);
    expect(await rowsOf(flow)).toEqual([
      { f: "Infinity", at: "0", s: "object" },
      { f: "-Infinity", at: "9", s: "string" },
    ]);
  });

  it("gives callbacks the right text once values have stopped repeating", async () => {
    const tails = ["", "é", 'a "quote"', "検索", "x".repeat(40)];
    const texts = Array.from({ length: 40_000 }, (_, n) => `${n}${n % 997 ? tails[n % 5] : "y".repeat(n % 5000)}`);
    const lines = texts.map(
      (text) => `${text.includes('"') ? `"${text.replaceAll('"', '""')}"` : text},${text.length}\n`,
    );
    const { cwd } = folderWith({ "in.csv": `first,last\n${lines.join("")}` });
    const swapped = source(csv("in.csv", { first: t.string(), last: t.string() }))
      .derive("both", t.string(), (row) => [row.last, row.first].join(":"))
      .select("both");
    const got = await collect(swapped, { cwd, threads: 1, chunkSize: "100KB" });
    expect(got.map(({ both }) => both)).toEqual(texts.map((text) => `${text.length}:${text}`));
  });

  it("rejects each row of a repeated bad value", async () => {
    const flow = words().derive("x", t.string(2), (row) => row.word, { onError: "redirect" });
    expect(await rowsOf(flow.errors.select("n"))).toEqual([{ n: 0 }, { n: 1 }, { n: 2 }]);
  });
});

describe("callbacks that only look self-contained", () => {
  it("are closures if they call the program's own parseFloat", async () => {
    // biome-ignore lint/suspicious/noShadowRestrictedNames: The shadowing is what is tested.
    const parseFloat = (text) => text.length;
    const flow = words().derive("x", t.float(), (row) => parseFloat(row.word));
    expect(await planOf(flow)).toContain("is a closure: captures `parseFloat`");
    expect((await rowsOf(flow))[0].x).toBe(4);
  });

  it.each([
    ["String", String, (row) => row.word.myHelper()],
    ["Array", Array, (row) => [row.n].myHelper()],
    ["Object", Object, (row) => row.myHelper()],
    ["Decimal", Decimal, (_, { price }) => price.myHelper()],
  ])("are closures if they call a method added to %s", async (name, { prototype }, callback) => {
    const flow = words()
      .using({ price: Decimal.from(1) })
      .derive("x", t.int(), callback);
    Object.defineProperty(prototype, "myHelper", { value: () => 7, configurable: true });
    onTestFinished(() => void delete prototype.myHelper);
    expect(await planOf(flow)).toContain(`is a closure: captures \`${name}.prototype.myHelper\`\n`);
    expect((await collect(flow))[0].x).toBe(7);
  });

  it("are closures if they call a replaced method, and only then", async () => {
    const replaced = vi.spyOn(String.prototype, "normalize");
    onTestFinished(() => replaced.mockRestore());
    expect(await planOf(words().filter((row) => row.word.normalize() !== ""))).toContain("String.prototype.normalize");
    const untouched = words()
      .using({ price: Decimal.from(1) })
      .filter((row, { price }) => price.plus(new Set(row.word.trim()).size).toString().length > /a/.source.length);
    expect(await planOf(untouched)).not.toContain("closure");
  });
});

describe("explain", () => {
  function example() {
    const { cwd } = folderWith({ "sales.csv": "shop,n,note\na,1,x\n", "shops.csv": "shop,city\na,Oslo\n" });
    const least = 0;
    const { large, otherwise } = source(csv("sales.csv", { shop: t.string(), n: t.int(), note: t.string() }))
      .lookup(csv("shops.csv", { shop: t.string(), city: t.string() }), { on: "shop", add: "city" })
      .derive("city", t.string(), (row) => row.city.toUpperCase())
      .conditionalSplit({ large: (row) => row.n > least });
    const totals = large.aggregate("city", (group) => ({ total: group.sum("n") })).sort("total");
    const notified = otherwise.script({}, async (row) => console.log(row.n));
    return { cwd, task: dataFlow("sales", [totals.to(csv("totals.csv")), notified.discard()]) };
  }

  it("says what runs where, and why", async () => {
    const { cwd, task } = example();
    expect(await explain(task, { cwd })).toMatchInlineSnapshot(`
      "Data flow "sales": 10 steps in 7 segments

      Phase 1: the rows of source shops.csv
        Operator "source shops.csv": reads 1 file, 17 bytes
        Segment 1: 2 steps fused, on all threads
          source shops.csv [non-blocking]
          table for lookup shops.csv [blocking]
        Operator "table for lookup shops.csv": keeps the rows by key in memory (full cache), or in pages on disk past the memory limit

      Phase 2: the rows of source sales.csv
        Operator "source sales.csv": reads 1 file, 18 bytes
        Segment 2: 3 steps fused, on all threads
          source sales.csv [non-blocking]
            checked, then pruned as nothing uses them: note
          lookup shops.csv [partly blocking]
          derive city [non-blocking]
            reads city
            is worked out on bytes, and called only where that might differ
        Segment 3: 1 step, on the calling thread, so that closures see each row in order
          conditionalSplit [non-blocking]
            case "large" reads n
            case "large" is a closure: captures \`least\` (pass data with .using() to run on all threads)
        Segment 4: 1 step, on all threads
          aggregate [blocking]
        Operator "aggregate": combines the threads' groups, and spills past the memory limit
        Operator "script" [partly blocking]: runs on the calling thread; it may wait, so it is not fused
            pruned from its output as nothing uses them: shop, n, note, city
            reads n
        Segment 5: 1 step, on all threads
          discard [non-blocking]

      Phase 3: the rows of aggregate
        Segment 6: 1 step, on all threads
          sort [blocking]
            holds each row as its finished line, since only one file reads the result
        Operator "sort": sorts runs on all threads, and spills past the memory limit

      Phase 4: the rows of sort
        Segment 7: 1 step, on all threads
          to totals.csv [non-blocking]
            copies the lines that were made before the sort
        Operator "to totals.csv": writes, in row order
      "
    `);
  });

  it.each([true, false])("numbers segments as shown, and as the report does (optimize: %s)", async (optimize) => {
    const { cwd, task } = example();
    const text = await explain(task, { cwd, optimize, code: true });
    const [plan, ...listings] = text.split(/^\/\/ ---- Segment \d+ ----$/m);
    const segments = plan.split(/^ {2}(?=\S)/m).filter((part) => part.startsWith("Segment"));
    expect(segments.map((part) => Number(/\d+/.exec(part)))).toEqual(listings.map((_, index) => index + 1));
    for (const { name, kind, segment } of (await run(task, { cwd, optimize })).steps) {
      if (kind === "script") expect(segment).toBeNull();
      else expect(segments[segment - 1]).toContain(`\n    ${name} [`);
    }
    for (const listing of listings) expect(() => new Function("library", listing)).not.toThrow();
  });

  it("needs no input, and writes nothing", async () => {
    const { cwd, list } = folderWith();
    const read = source(csv("absent.csv", { shop: t.string() }));
    const flow = read.lookup(
      read.aggregate("shop", () => ({})),
      { on: "shop" },
    );
    expect(await planOf(flow, { cwd })).toContain("Phase 3: the rows of source absent.csv, held back until now");
    expect(list()).toEqual([]);
  });
});

it("checks a date that nothing uses as strictly as one that is read", async () => {
  const good = ["2024-02-29", "2000-02-29", "0001-01-01", "9999-12-31", "2023-04-30"];
  const bad = [
    "2023-02-29",
    "1900-02-29",
    "0000-01-01",
    "2023-04-31",
    "2023-13-01",
    "2023-00-10",
    "2023-01-00",
    "2023/01/01",
    "2023-01-1x",
  ];
  const days = bad.flatMap((day) => [...good, day]);
  const { cwd } = folderWith({ "in.csv": `n,day\n${days.map((day, n) => `${n},${day}\n`).join("")}` });
  const read = source(csv("in.csv", { n: t.int(), day: t.date() }), { onError: "redirect" });
  const kept = await collect(read.select("n"), { cwd, chunkSize: 64 });
  expect(kept.map(({ n }) => days[n])).toEqual(bad.flatMap(() => good));
});
