// Keys match as declared, and a load happens whole and once, touching only what has changed.
import {
  collect,
  csv,
  dataFlow,
  files,
  forEach,
  rows,
  run,
  slowlyChangingDimension,
  source,
  t,
  watermark,
} from "rowfuse";
import { expect, test } from "vitest";
import { numbersTo, sqliteWith } from "../databases/sqlite-file.ts";

const ID = { id: t.int() };

test.each(["full", "partial", "none"])(
  "case and padding count unless they are ignored, with a %s cache",
  async (cache) => {
    const { db } = sqliteWith(`
    create table bays (code text collate nocase primary key, floor integer);
    insert into bays values ('KX9', 3)`);
    const bays = db.table("bays", { code: t.string(), floor: t.int() });
    const wanted = source(rows([{ code: "kx9  " }, { code: "kx9" }, { code: "KX9" }], { code: t.string() }));
    async function floors(collation) {
      const found = await collect(wanted.lookup(bays, { on: "code", add: "floor", noMatch: "null", cache, collation }));
      return found.map(({ floor }) => floor);
    }
    expect(await floors()).toEqual([null, null, 3]);
    expect(await floors({ ignoreCase: true, ignoreTrailingSpaces: true })).toEqual([3, 3, 3]);
  },
);

test("a replace that the table refuses at its last row leaves the table and the file as they were", async () => {
  const { cwd, db, read, select } = sqliteWith(
    "create table kept (id integer check (id < 3)); insert into kept values (0)",
    {
      "in.csv": "id\n1\n2\n3\n",
      "out.csv": "old\n",
    },
  );
  const ids = source(csv("in.csv", ID));
  const replace = dataFlow("replace", [ids.to(csv("out.csv")), ids.to(db.table("kept", { mode: "replace" }))]);
  await expect(run(replace, { cwd })).rejects.toMatchObject({ code: "database_refused" });
  expect([select("select id from kept"), read("out.csv")]).toEqual([[[0]], "old\n"]);
});

test("a loop that failed at its last file is resumed without loading the others again", async () => {
  const inputs = { "in/a.csv": "id\n1\n", "in/b.csv": "id\n2\n", "in/c.csv": "id\n3\nfour\n" };
  const { cwd, db, write, select } = sqliteWith("create table ids (id integer)", inputs);
  const loop = forEach(files("in/*.csv"), ({ path }) => dataFlow("load", [source(csv(path, ID)).to(db.table("ids"))]));
  await expect(run(loop, { cwd, fsync: false })).rejects.toMatchObject({ file: "in/c.csv" });
  write("in/c.csv", "id\n3\n4\n");
  await run(loop, { cwd, fsync: false, resume: true });
  expect(select("select id from ids order by id").flat()).toEqual([1, 2, 3, 4]);
});

test("a row that ties with the watermark is loaded, and the row that set it is not loaded again", async () => {
  const { db, plain, select } = sqliteWith(`
    create table calls (id integer primary key, at timestamp);
    create table copied (id integer, at timestamp)`);
  const calls = watermark("calls", db.table("calls", { ...ID, at: t.timestamp() }), { column: "at", state: db });
  for (const id of [8, 5]) {
    plain.exec(`insert into calls values (${id}, '2025-06-01 17:45:00')`);
    await run(dataFlow("copy", [source(calls).to(db.table("copied"))]));
  }
  expect(select("select id from copied").flat()).toEqual([8, 5]);
});

test("a dimension writes only the members that have changed", async () => {
  const { db, select } = sqliteWith(`
    create table members (id integer primary key, tier integer);
    insert into members select n, 0 from ${numbersTo(3000)};
    create table touched (id integer);
    create trigger noted after update on members begin insert into touched values (new.id); end`);
  const today = Array.from({ length: 3000 }, (_, index) => ({ id: index + 1, tier: index % 1000 === 6 ? 1 : 0 }));
  const dimension = slowlyChangingDimension(db.table("members"), { key: "id", type1: "tier" });
  await run(dataFlow("members", [source(rows(today, { ...ID, tier: t.int() })).to(dimension)]));
  expect(select("select id from touched order by id").flat()).toEqual([7, 1007, 2007]);
});

test("a name that shares only a word with a reference row is no match", async () => {
  const named = (name) => rows([{ name }], { name: t.string() });
  const lookUp = (options) =>
    source(named("Copper Kettle Tea Rooms")).fuzzyLookup(named("Copper Mining Holdings"), {
      on: "name",
      add: { found: "name" },
      ...options,
    });
  expect(await collect(lookUp({ minSimilarity: 0.01 }))).toMatchObject([{ found: "Copper Mining Holdings" }]);
  expect(await collect(lookUp())).toMatchObject([{ found: null, _similarity: 0 }]);
});
