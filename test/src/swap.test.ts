import {
  cache,
  collect,
  csv,
  dataFlow,
  env,
  files,
  forEach,
  param,
  path,
  postgres,
  run,
  script,
  sequence,
  slowlyChangingDimension,
  source,
  t,
  watermark,
  workflow,
  xmlTables,
} from "rowfuse";
import { describe, expect, it } from "vitest";
import { sqliteWith } from "../databases/sqlite-file.js";
import { folderWith } from "../support/folder.js";
import { asText, inEveryMode } from "../support/modes.js";

const nowhere = postgres(env("NOT_SET_ANYWHERE"));
const orders = csv(path`${param("inbox", t.string())}/orders.csv`, {
  id: t.int(),
  sku: t.string(),
  price: t.decimal(6, 2),
});
const products = nowhere.table("products", { sku: t.string(), name: t.string() });
const facts = nowhere.table("facts", { order_id: t.int(), name: t.string(3), price: t.decimal(8, 3) });

function load() {
  const read = source(orders, { onError: "redirect" }).named("read");
  const found = read.lookup(products, { on: "sku", add: "name", cache: "partial", cacheSize: "1MB" });
  const stored = found.drop("sku").to(facts, { map: { order_id: "id" }, onError: "redirect" });
  return dataFlow("load", [stored, stored.errors.to(csv("out/refused.csv")), read.errors.to(csv("out/unread.csv"))]);
}

const ORDERS = [
  { id: 1, sku: "a", price: "1.50" },
  { id: 2, sku: "b", price: 2 },
  { id: "x", sku: "a", price: 1 },
];
const PRODUCTS = [
  { sku: "a", name: "tea" },
  { sku: "b", name: "coffee" },
];

describe("swap", () => {
  it.each(["flow", "workflow"])(
    "keeps a %s's checks and conversions, and needs no file, database or setting",
    async (kind) => {
      const { cwd, list } = folderWith();
      const written = await inEveryMode(async (mode) => {
        const [stored, refused, unread] = [[], [], []];
        const swap = [
          ["read", ORDERS],
          [products, PRODUCTS],
          ["facts", stored],
          ["to out/refused.csv", refused],
          ["out/unread.csv", unread],
        ];
        await run(kind === "flow" ? load() : workflow("all", [load()]), { ...mode, cwd, swap });
        return [
          asText(stored),
          [...refused, ...unread].map(({ id, error_column, error_code }) => [id, error_column, error_code]),
        ];
      });
      expect(written).toEqual([
        [{ order_id: "1", name: "tea", price: "1.500" }],
        [
          [2, "name", "too_long"],
          [undefined, "id", "wrong_type"],
        ],
      ]);
      expect(list()).toEqual([]);
    },
  );

  it("accepts a parameter that only a swapped endpoint reads, and no other", async () => {
    const options = { swap: { read: ORDERS.slice(0, 1) } };
    const flow = source(orders).named("read");
    expect(await collect(flow, { ...options, params: { inbox: "in" } })).toHaveLength(1);
    await expect(collect(flow, { ...options, params: { inbix: "in" } })).rejects.toMatchObject({
      code: "unknown_parameter",
    });
  });

  it("runs nothing if a name is misspelled, or a destination is given no array", async () => {
    const { cwd, list } = folderWith({ "in.csv": "n\n1\n" });
    const copy = dataFlow("copy", [source(csv("in.csv", { n: t.int() })).to(csv("out.csv"))]);
    for (const task of [copy, workflow("all", [copy])]) {
      await expect(run(task, { cwd, swap: { "ou.csv": [] } })).rejects.toMatchObject({
        code: "unknown_step",
        hint: expect.stringContaining('"out.csv"'),
      });
      await expect(run(task, { cwd, swap: [[csv("other.csv"), []]] })).rejects.toMatchObject({ code: "unknown_step" });
      for (const rows of [Object.freeze([]), new Set(), undefined])
        await expect(run(task, { cwd, swap: { "out.csv": rows } })).rejects.toMatchObject({
          code: "invalid_option",
          step: "to out.csv",
        });
    }
    expect(list()).toEqual(["in.csv"]);
  });

  it("adds nothing to an array if the flow fails", async () => {
    const written = [];
    const numbers = Array.from({ length: 500 }, (_, n) => ({ n: n < 499 ? n : "last" }));
    const copy = dataFlow("copy", [source(csv("in.csv", { n: t.int() })).to(csv("out.csv"))]);
    await expect(run(copy, { chunkSize: 64, swap: { "in.csv": numbers, "out.csv": written } })).rejects.toMatchObject({
      line: 500,
    });
    expect(written).toEqual([]);
  });

  it("passes rows between flows and passes through one array, and leaves a real checkpoint alone", async () => {
    const { cwd, read, list } = folderWith({ "in/a.csv": "n\n1\n", "in/b.csv": "n\n2\n", ".all.checkpoint": "kept" });
    const [staged, totals] = [[], []];
    const stage = nowhere.table("stage", { n: t.int() });
    const loop = forEach(files("in/*.csv"), (file) =>
      dataFlow("stage", [source(csv(file.path, { n: t.int() })).to(stage)]),
    );
    const total = source(stage).aggregate([], (group) => ({ sum: group.sum("n") }));
    await run(sequence("all", [loop, dataFlow("total", [total.to(csv("total.csv"))])]), {
      cwd,
      swap: { stage: staged, "total.csv": totals },
    });
    expect([staged, totals]).toEqual([[{ n: 1 }, { n: 2 }], [{ sum: 3 }]]);
    expect([list(), read(".all.checkpoint")]).toEqual([[".all.checkpoint", "in", "in/a.csv", "in/b.csv"], "kept"]);
  });

  it("stands in for scripts, for a source of several tables, and for a cache", async () => {
    const never = () => expect.unreachable();
    const made = script({ columns: { n: t.int() }, rows: never }, { name: "made" });
    const { odd, even } = script(
      { outputs: { odd: { n: t.int() }, even: { n: t.int() } }, rows: never },
      { name: "pair" },
    );
    const tables = xmlTables(
      "a.xml",
      { a: { row: "a", columns: { n: t.int() } }, b: { row: "b", columns: { n: t.int() } } },
      { onError: "redirect" },
    );
    const names = cache({ n: t.int(), name: t.string() }, { on: "n", file: "names.cache" });
    const all = made.unionAll(odd, even, tables.a, tables.b).lookup(names, { add: "name", noMatch: "null" });
    const task = dataFlow("all", [all.script({ row: never }, { name: "sink" }), tables.errors.to(csv("bad.csv"))]);
    const [sunk, bad] = await inEveryMode(async (mode) => {
      const [sink, rejects] = [[], []];
      const sources = {
        made: [{ n: 1 }],
        pair: { even: [{ n: 2 }] },
        "a.xml": { a: [{ n: 3 }, { n: "x" }], b: [{ n: 4 }] },
      };
      await run(task, {
        ...mode,
        swap: { ...sources, "names.cache": [{ n: 4, name: "four" }], sink, "bad.csv": rejects },
      });
      return [sink, rejects];
    });
    expect(sunk.map(({ n, name }) => name ?? n)).toEqual([1, 2, 3, "four"]);
    expect(bad).toMatchObject([{ error_line: 2, error_column: "n" }]);
  });

  it("gives what a dimension or a load of changes would be sent", async () => {
    const read = source(csv("in.csv", { id: t.int(), city: t.string(), change_operation: t.string() }));
    const dimension = slowlyChangingDimension(nowhere.table("customers"), { key: "id", type1: ["city"] });
    const task = dataFlow("load", [
      read.drop("change_operation").to(dimension),
      read.to(nowhere.table("copy", { mode: "changes", key: "id" })),
    ]);
    const [given, customers, copy] = [[{ id: 1, city: "Bern", change_operation: "delete" }], [], []];
    await run(task, { swap: { "in.csv": given, customers, copy } });
    expect([customers, copy]).toEqual([[{ id: 1, city: "Bern" }], given]);
  });

  it("reaches a file or a table however it is spelled, but not its namesake in another database", async () => {
    const [shop, columns] = [postgres(env("NOR_THIS")), { n: t.int() }];
    const task = dataFlow("all", [
      source(watermark("new", shop.table("public.Orders", columns), { column: "n", state: shop })).to(
        nowhere.table("orders"),
      ),
      source(shop.table('"orders"', columns)).to(csv("./out/../copy.csv")),
    ]);
    const [loaded, copied] = [[], []];
    await run(task, {
      swap: [
        [shop.table("orders"), [{ n: 1 }]],
        [nowhere.table("orders"), loaded],
        ["copy.csv", copied],
      ],
    });
    expect([loaded, copied]).toEqual([[{ n: 1 }], [{ n: 1 }]]);
  });

  it("does not move a real watermark past rows that went to an array", async () => {
    const { db, cwd, select } = sqliteWith("create table a (n integer primary key); insert into a values (1), (2)");
    const task = dataFlow("new", [
      source(watermark("a", db.table("a", { n: t.int() }), { column: "n", state: db })).to(
        db.table("b", { create: true }),
      ),
    ]);
    const written = [];
    await run(task, { cwd, swap: { b: written } });
    await run(task, { cwd });
    expect([written.length, select("select n from b")]).toEqual([2, [[1], [2]]]);
  });
});
