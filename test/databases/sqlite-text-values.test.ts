// SQLite has decimals and timestamps with offsets as text. A user's SQL on them is right, or is refused.
import { collect, connection, Decimal, dataFlow, OffsetDateTime, rows, run, sequence, source, sql, t } from "rowfuse";
import { describe, expect, it } from "vitest";
import { sqliteWith } from "./sqlite-file.js";

const SHOP = `
  create table orders (id integer primary key, total DECIMAL_TEXT(10,2), note text, qty integer,
    wide DECIMAL_TEXT(38,2), big DECIMAL_TEXT(20,0), at TIMESTAMP_OFFSET, image blob default x'ff');
  insert into orders (id, total, note, qty, wide, big, at) values
    (1, '9.00', 'a', 2, '12345678901234567.01', '9', '2024-01-01 10:00:00+05:00'),
    (2, '10.00', 'b', 10, '12345678901234567.02', '18446744073709551615', '2024-01-01 06:00:00+00:00'),
    (3, '-2.50', 'b', 3, '1.00', '10', '2024-01-01 05:00:00+00:00'),
    (4, '10.00', 'c', 1, null, null, null);
  create table bands (low DECIMAL_TEXT(10,2) primary key, name text, fine DECIMAL_TEXT(10,3)) without rowid;
  insert into bands values ('9.00', 'nine', '9.000'), ('10.00', 'ten', '10.000');
  create table notes (id integer, rate real);
  create view plain as select id, total as amount from orders;
  create view ranked as select id from orders order by total limit 2;`;
const INDEXES = "create index by_total on orders (total); create index by_note on orders (note, total);";

const failureOf = (work) => work.then(expect.unreachable, (error) => error);
const valuesOf = async (db, query) =>
  (await collect(source(db.query(query, { v: t.string().nullable() })))).map(({ v }) => v).join(" ");
const dec = (text) => Decimal.from(text);
const instant = OffsetDateTime.from("2024-01-01 06:30:00+01:00");

describe.each([
  ["without indexes", SHOP],
  ["with indexes", SHOP + INDEXES],
])("%s", (_, script) => {
  it("refuses what SQLite would get wrong, and names the column", async () => {
    const { db } = sqliteWith(script);
    const refused = {
      total: [
        "select id v from orders where total > 9.5",
        "select id v from orders where total between '1.00' and '20.00'",
        "select id v from orders where note = 'b' and total < '5.00'",
        "select id v from orders where total = 10",
        "select id v from orders where total in (9, 10, 11)",
        "select id v from orders order by total",
        "select total v from orders order /* c */ by 1 desc limit 1",
        "select total v from orders group by total order by total",
        "select distinct total v from orders order by v",
        "select total v from orders union select total from orders order by 1",
        "select max(total) v from orders",
        "select max(qty, 3, total) v from orders",
        "select round(sum(total), 2) v from orders",
        "select avg(total) v from orders group by note",
        "select total * qty v from orders",
        "select -total v from orders",
        "select id v from orders where coalesce(total, 0) > 5",
        "select id v from orders order by case when qty > 2 then total else null end",
        "select id v from plain where amount >= 10",
        "select id v from ranked",
        "with m as materialized (select * from orders) select min(total) v from m",
        "select sum(x) v from (select total x from orders limit 3)",
        "select sum(x) v from (select qty x from orders union all select total from orders limit 9)",
        "select rank() over (partition by note order by total) v from orders",
        "select sum(total) over (order by id range 1 preceding) v from orders",
        "select x + 1 v from (select lag(total) over (order by id) x from orders)",
        "select group_concat(id order by total) v from orders",
        "select id v from notes where (select total from orders where orders.id = notes.id) > 1",
        "with recursive r (x) as (select total from orders union all select x from r where 0) select max(x) v from r",
      ],
      low: ["select name v from bands order by low", "select name v from bands where low >= '9.50'"],
      fine: ["select name v from bands where fine = '9.00'"],
      wide: ["select id v from orders where wide > qty"],
      big: ["select max(big) v from orders"],
      at: ["select id v from orders order by at", "select count(distinct at) v from orders"],
    };
    for (const [column, queries] of Object.entries(refused)) {
      for (const query of queries) {
        const outcome = await valuesOf(db, sql.raw(query)).catch((error) => error);
        expect([query, outcome.code, outcome.column]).toEqual([query, "inexact_sql", column]);
      }
    }
  });

  it("gives the right answer to the rest", async () => {
    const { db } = sqliteWith(script);
    const answers = [
      [sql`select total v from orders where qty > 1 and image = x'ff' order by qty desc`, "10.00 -2.50 9.00"],
      [sql`select total v from orders order by cast(total as real)`, "-2.50 9.00 10.00 10.00"],
      [sql`select id v from orders where cast(total as real) > ${dec("9.5")} order by id`, "2 4"],
      [sql`select round(sum(cast(total as real)), 2) v from orders`, "26.5"],
      [sql`select id v from orders where total > qty order by id`, "1 4"],
      [sql`select id v from orders where total = ${dec("10")} order by id`, "2 4"],
      [sql`select id v from orders where total = ${9} or total = '-2.50' order by id`, "1 3"],
      [sql`select id v from orders where total in (${[dec("9.0"), dec("-2.5"), dec("10.001")]}) order by id`, "1 3"],
      [sql`select id v from orders where note = 'b' and total = ${dec("10.0")}`, "2"],
      [sql`select id v from orders where big = ${2n ** 64n - 1n} or big = 9 order by id`, "1 2"],
      [sql`select id v from orders where wide = ${dec("12345678901234567.020")}`, "2"],
      [sql`select note v from orders group by note having sum(qty) > ${dec("2.5")}`, "b"],
      [sql`select ${dec("9.00")} < ${dec("10.00")} v`, "1"],
      [sql`select name v from orders join bands on low = total order by id`, "nine ten ten"],
      [sql`select count(distinct total) v from orders where total is not null`, "3"],
      [sql`select total || ':' || count(*) v from orders group by total order by count(*) desc limit 1`, "10.00:2"],
      [sql`select id v, total from orders union select 5, low from bands order by 1`, "1 2 3 4 5 5"],
      [sql`select coalesce(total, '0.00') v from orders where id = max(qty, 3) and qty + 1 > 2`, "-2.50"],
      [sql`select id v from orders where julianday(at) > julianday(${instant})`, "2"],
    ];
    for (const [query, answer] of answers)
      expect([query.parts[0], await valuesOf(db, query).catch(String)]).toEqual([query.parts[0], answer]);
  });
});

it("says how to write it", async () => {
  const { db } = sqliteWith(SHOP);
  const sum = await failureOf(valuesOf(db, sql`select sum(amount) v from plain`));
  expect(sum.message).toMatch(/orders\.total[\s\S]*cast\(total as real\), and round\(…, 2\)/);
  expect((await failureOf(valuesOf(db, sql`select max(at) v from orders`))).message).toContain("julianday(at)");
});

it("refuses a bound value that would be computed with, or compared as text", async () => {
  const { db } = sqliteWith(SHOP);
  for (const query of [
    sql`select qty * ${dec("0.1")} v from orders`,
    sql`select id v from orders where note > ${dec("1.5")}`,
    sql`select id v from orders where qty > ${dec("1.0000000000000000001")}`,
    sql`select id v from orders where julianday(at) > ${instant}`,
  ])
    expect((await failureOf(valuesOf(db, query))).message).toContain("value number 1");
});

it("protects tasks, commands, lookups, views, triggers and copies, and changes nothing", async () => {
  const trigger = "create trigger large after insert on bands when new.low > 100 begin delete from notes; end";
  const { db, select } = sqliteWith(SHOP + trigger);
  const prices = source(rows([{ price: "9.5" }], { price: t.decimal(5, 1) }));
  const ids = source(rows([{ id: 1 }], { id: t.int() }));
  const query = ({ id }) => sql`select id, note from orders where id in (${id}) and total > 5`;
  const reference = db.table("orders", { id: t.int(), note: t.string() });
  for (const work of [
    () => run(db.execute(sql`delete from orders where total < 9.5`)),
    () => run(db.execute(sql`update orders set total = total + 0.1`)),
    () => run(db.execute(sql`insert into notes select id, wide from orders`)),
    () => run(db.execute(sql`insert into bands (low) values ('1.00')`)),
    () => run(db.execute(sql`update orders set wide = 12345678901234567.01`)),
    () => run(db.execute(sql`create table copy as select * from orders`)),
    () => run(db.execute(sql`create temp table own (x DECIMAL_TEXT(5,1)); select max(x) from own`)),
    () => collect(prices.sqlCommand(db, (row) => sql`delete from orders where total < ${row.price}`)),
    () => collect(ids.lookup(reference, { on: "id", add: "note", cache: "partial", query })),
    () => collect(source(db.table("ranked", { id: t.int() }))),
  ])
    expect([String(work), (await work().catch((error) => error)).code]).toEqual([String(work), "inexact_sql"]);
  expect(select("select group_concat(total) from orders")).toEqual([["9.00,10.00,-2.50,10.00"]]);
});

it("stores and matches a row's decimal at the column's scale", async () => {
  const { db, select } = sqliteWith(SHOP);
  const prices = source(rows([{ price: "9" }, { price: "7.5" }], { price: t.decimal(5, 1) }));
  const upsert = (row) =>
    sql`insert into bands (low, name) values (${row.price}, 'new') on conflict (low) do update set name = 'old'`;
  await collect(prices.sqlCommand(db, upsert));
  expect(select("select low, name from bands order by name").join(" ")).toBe("7.50,new 9.00,old 10.00,ten");
});

it("refuses to match a column in which SQL has written a number another way, and still reads it", async () => {
  const { db } = sqliteWith(SHOP);
  const find = sql`select count(*) from bands where low = ${dec("9")}`;
  const error = await failureOf(run(db.execute(sql`${find}; insert into bands (low) values (9); ${find}`)));
  expect(error.message).toContain('It holds "9"');

  await run(db.execute(sql`insert into bands (low) values (7.5)`));
  const bands = source(db.table("bands", { low: t.decimal(10, 2) }));
  expect((await collect(bands.sort("low"))).map(({ low }) => String(low))).toEqual(["7.50", "9.00", "10.00"]);
  const upsert = dataFlow("upsert", [bands.to(db.table("bands", { mode: "upsert", key: "low" }))]);
  expect((await failureOf(run(upsert))).code).toBe("type_mismatch");
});

it("refuses the same on a retained connection", async () => {
  const { cwd } = sqliteWith(SHOP);
  const db = connection("Shop", "sqlite:test.db", { retain: true });
  const script = sequence("tasks", [db.execute(sql`delete from orders where total > 9.5`)]);
  expect(await failureOf(run(script, { cwd }))).toMatchObject({ code: "inexact_sql", column: "total" });
});

it("says how to stay exact in SQL, where there is a way", async () => {
  const { db } = sqliteWith(SHOP);
  const matching = await failureOf(valuesOf(db, sql`select id v from orders where total = 10`));
  expect(matching.message).toContain("quoted at the column's scale, as in '0.00'");
  const storing = await failureOf(run(db.execute(sql`insert into notes select id, wide from orders`)));
  expect(storing.message).toContain("if the other column is declared DECIMAL_TEXT(38,2)");
});

describe("a table's own rules", () => {
  const columns = { id: t.int(), total: t.decimal(10, 2) };
  const MADE = "create table orders (id integer primary key, total DECIMAL_TEXT(10,2)); create table large (id);";
  const checked = (check) => MADE.replace("(10,2)", `(10,2) check (${check})`);
  const trigger = (event, when) =>
    `${MADE} create trigger note after ${event} on orders when ${when} begin insert into large values (1); end`;
  const load = (db, totals, options = {}) => {
    const given = totals.map((total, id) => ({ id, total }));
    return run(dataFlow("load", [source(rows(given, columns)).to(db.table("orders", options))]), { fsync: false });
  };

  it.each([
    [trigger("insert", "new.total > 100"), {}],
    [trigger("insert", "new.total < 0"), {}],
    [trigger("update of total", "new.total > old.total"), { mode: "upsert", key: "id" }],
    [trigger("delete", "old.total > 100"), { mode: "replace" }],
    [checked("total > 0"), {}],
    [checked("total <= 50"), {}],
    [`${MADE} alter table orders add twice as (total * 2)`, { checkConstraints: false }],
  ])("are vetted before a load: %s", async (script, options) => {
    const { db, select } = sqliteWith(script);
    expect(await failureOf(load(db, ["0.00", "100.00"], options))).toMatchObject({
      code: "inexact_sql",
      column: "total",
    });
    expect(select("select count(*) from orders")).toEqual([[0]]);
  });

  it.each([
    [trigger("insert", "new.total > 100"), { fireTriggers: false }, 0],
    [trigger("delete", "old.total > 100"), {}, 0],
    [trigger("insert", "cast(new.total as real) > 9.5"), {}, 1],
    [trigger("insert", "new.total > '0.00'"), {}, 2],
    [checked("total > 0"), { checkConstraints: false }, 0],
  ])("let a load through that they cannot get wrong: %s", async (script, options, large) => {
    const { db, select } = sqliteWith(script);
    await load(db, ["0.00", "9.00", "100.00"], options);
    expect(select("select count(*), (select count(*) from large) from orders")).toEqual([[3, large]]);
  });

  it("can test a sign", async () => {
    const { db } = sqliteWith(checked("total >= 0"));
    await load(db, ["0.00", "0.01", "10.00"]);
    expect((await failureOf(load(db, ["-0.01"], { mode: "replace" }))).code).toBe("database_refused");
    const shop = sqliteWith(`${SHOP} insert into orders (id, total) values (5, '0.00')`).db;
    const idsWhere = (test) =>
      valuesOf(shop, sql`select id v from orders where ${sql.raw(test)}`).catch(({ code }) => code);
    const tests = [
      "total < 0",
      "0 <= total",
      "total > '0.00'",
      "total <= '0.00'",
      "total > 0",
      "0 >= total",
      "+total < 0",
    ];
    expect(await Promise.all(tests.map(idsWhere))).toEqual([
      "3",
      "1 2 4 5",
      "1 2 4",
      "3 5",
      ...Array(3).fill("inexact_sql"),
    ]);
  });

  it("are vetted for SQL and for a read too", async () => {
    const insert = sqliteWith(checked("total <= 50")).db.execute(sql`insert into orders values (1, '100.00')`);
    expect((await failureOf(run(insert))).code).toBe("inexact_sql");
    const { db } = sqliteWith(`${MADE} alter table orders add big as (total > 50)`);
    expect((await failureOf(collect(source(db.table("orders", { big: t.int() }))))).code).toBe("inexact_sql");
  });
});
