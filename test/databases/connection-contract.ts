// What a connection() does on every database. `open` gives a new one's URL, having run a script in its own words.
import {
  collect,
  connection,
  dataFlow,
  PlainDateTime,
  recordset,
  run,
  sequence,
  slowlyChangingDimension,
  source,
  sql,
  t,
  variable,
  watermark,
} from "rowfuse";
import { describe, expect, it } from "vitest";
import { folderWith } from "../support/folder.ts";
import { outcomeOf } from "../workflow/tasks.ts";
import { failureOf, flowOf, listsOf, loadWithRejects, range, runAll } from "./contract/fixture.ts";

const SAVED = "Data Source=.;Initial Catalog=dw;Provider=SQLNCLI11.1;Integrated Security=SSPI;Auto Translate=False;";
const TEXT = t.string().nullable();

/** The connection, the options that point it at a new database, and a way to read a query's first column as text. */
async function repointed(open, script, options = {}) {
  const params = { dw: await open(script) };
  const db = connection("dw", SAVED, options);
  const texts = async (text, values = []) => {
    const found = recordset({ "#0": TEXT });
    const { error } = await outcomeOf([db.execute(sql.marked(text, values), { into: found })], { params });
    if (error) throw error;
    return found.rows.map((row) => row["#0"]);
  };
  return { db, at: { params }, texts };
}

export function sessionTests(open) {
  const TABLE = "create table notes (id int primary key)";
  const insert = (db, id) => db.execute(sql`insert into notes (id) values (${id})`);
  const load = (db, name, ids, table = "notes", options = {}) =>
    dataFlow(name, [
      flowOf(
        { id: t.int(32) },
        ids.map((id) => [id]),
      ).to(db.table(table, options)),
    ]);
  const IDS = "select id from notes order by id";

  describe("a script", () => {
    const twice = sql.raw("insert into notes values (1)\nGO\ninsert into notes values (1)");

    it("commits each statement as it runs", async () => {
      const { db, at, texts } = await repointed(open, TABLE);
      expect((await outcomeOf([db.execute(twice)], at)).error.code).toBe("database_refused");
      expect(await texts(IDS)).toEqual(["1"]);
    });

    it("is undone in a transaction", async () => {
      const { db, at, texts } = await repointed(open, TABLE);
      expect((await outcomeOf([db.execute(twice).inTransaction()], at)).error.code).toBe("database_refused");
      expect(await texts(IDS)).toEqual([]);
    });
  });

  describe("retain", () => {
    it.each([
      ["commit", ["1", "2", "3", "4"]],
      ["rollback", []],
    ])("keeps a transaction open over tasks and loads, until its %s", async (ending, ids) => {
      const { db, at, texts } = await repointed(open, TABLE, { retain: true });
      const upsert = (name, id) => load(db, name, [id], "notes", { mode: "upsert", key: "id" });
      const tasks = [db.execute(sql`BEGIN TRAN`), insert(db, 1), load(db, "a", [2]), upsert("b", 3), upsert("c", 4)];
      const { error } = await outcomeOf(sequence("job", [...tasks, db.execute(sql.raw(`${ending} transaction`))]), at);
      expect([error, await texts(IDS)]).toEqual([undefined, ids]);
    });

    it("fails a run that would end well with its transaction open", async () => {
      const { db, at, texts } = await repointed(open, TABLE, { retain: true });
      const error = await failureOf(
        run(sequence("job", [db.execute(sql`BEGIN TRAN`), insert(db, 1)]), { ...at, checkpoint: false }),
      );
      expect([error.code, await texts(IDS)]).toEqual(["database_error", []]);
      expect(error.reason).toContain("transaction open");
    });

    it.each([
      ["within", true],
      ["outside", false],
    ])("undoes only a failed load %s a transaction", async (_, isWithin) => {
      const { db, at, texts } = await repointed(open, TABLE, { retain: true });
      const [begin, commit] = [sql`begin transaction`, sql`commit`].map((text) => db.execute(text).when(isWithin));
      const first = insert(db, 1);
      const failing = load(db, "load", [2, 1]).mayFail();
      const last = insert(db, 3).named("last").after(failing, { on: "completion" });
      await outcomeOf([begin, first.after(begin), failing.after(first), last, commit.after(last)], at);
      expect(await texts(IDS)).toEqual(["1", "3"]);
    });

    it("outlasts a flow that fails in mid-load, and works with a checkpoint", async () => {
      const { db, at, texts } = await repointed(open, TABLE, { retain: true });
      const broken = flowOf({ id: t.int(32) }, [...range(30_000, (id) => [id + 10]), ["bad"]]);
      const opening = sequence("open", [db.execute(sql`begin transaction`), load(db, "good", [1])]);
      const failing = dataFlow("bad", [broken.to(db.table("notes"))]).mayFail();
      const ending = db.execute(sql`commit transaction`).after(failing, { on: "failure" });
      const options = { ...at, cwd: folderWith({}).cwd, checkpoint: "kept" };
      const { error } = await outcomeOf([opening, failing.after(opening), ending], options);
      expect([error, await texts(IDS)]).toEqual([undefined, ["1"]]);
    });

    it("keeps a temporary table for later tasks to load, read and look up in", async () => {
      const { db, at, texts } = await repointed(open, TABLE, { retain: true });
      const staged = db.table("#staged", { id: t.int(32) });
      const copy = source(staged).lookup(
        db.query(sql`select id, id as twin from #staged`, { id: t.int(32), twin: t.int() }),
        { on: "id", add: "twin", cache: "none" },
      );
      const job = sequence("job", [
        db.execute(sql`create table #staged (id int)`),
        load(db, "stage", [5, 6], "#staged"),
        dataFlow("copy", [copy.select("id").to(db.table("notes"))]),
      ]);
      expect([(await outcomeOf(job, at)).error, await texts(IDS)]).toEqual([undefined, ["5", "6"]]);
      expect((await failureOf(texts("select id from #staged"))).code).toBe("database_error");
    });
  });

  describe("a load", () => {
    const AS_SSIS = {
      keepIdentity: false,
      keepNulls: false,
      tableLock: true,
      checkConstraints: false,
      fireTriggers: false,
    };

    it("keeps its key and its nulls with SSIS's settings, in a table that has no identity", async () => {
      const script =
        "create table notes (id integer primary key, plain int null, usual int default 9, needed int not null)";
      const { db, at, texts } = await repointed(open, script);
      const number = t.int(32).nullable();
      const rows = flowOf({ ID: t.int(32), plain: number, usual: number, needed: number }, [
        [7, null, null, 1],
        [8, 1, 1, null],
      ]);
      const { rejects } = await loadWithRejects(rows, db.table("[dbo].[Notes]", AS_SSIS), ["ID", "error_code"], at);
      expect(rejects).toEqual([[8, "database_refused"]]);
      expect(await texts("select id from notes where plain is null and usual = 9")).toEqual(["7"]);
    });

    it("rounds numbers and times to fit, and still refuses what is too large", async () => {
      const { db, at } = await repointed(
        open,
        "create table fitted (id int, price decimal(3,2), rate decimal(5,2), day date)",
      );
      const given = { id: t.decimal(5, 1), price: t.decimal(4, 3), rate: t.float(), day: t.timestamp() };
      const rows = flowOf(given, [
        ["1.5", "-1.005", 0.1 + 0.2, "2024-03-10T23:59:59.9"],
        ["3.0", "9.995", 0, "2024-03-10T00:00:00"],
      ]);
      const { rejects } = await loadWithRejects(
        rows,
        db.table("fitted", { rounds: true }),
        ["error_column", "error_code"],
        at,
      );
      const stored = await collect(
        source(db.table("fitted", { id: t.int(), price: t.decimal(3, 2), rate: t.float(), day: t.timestamp() })),
        at,
      );
      expect(listsOf(stored).map(String)).toEqual(["2,-1.01,0.3,2024-03-10 00:00:00"]);
      expect(rejects).toEqual([["price", "out_of_range"]]);
    });
  });
}

/** @param types The database's words for a numbered key and a timestamp, and the name of a table in a schema. */
export function translationTests(open, { numbered, stamp, inSchema }) {
  const SHOP = `
    create table "DimItem" ("ItemKey" int, "Name" varchar(20), note varchar(20), "Order" int, "Day" date, "a]b" int);
    insert into "DimItem" values (1, 'tea', '10', 5, '2024-03-10', 8), (2, 'jam  ', null, 6, '2024-03-11', 9);
    create table runs (id ${numbered}, "Label" text, total int, ended ${stamp});
    create table other (itemkey int, "NAME" text);
    insert into other values (1, 'pot');
    ${inSchema} (id int);`;

  describe("T-SQL", () => {
    it.each([
      ["select [NAME] from Shop.DBO.dimitem where itemkey = 1", ["tea"]],
      ['SELECT "order" FROM [dbo].[DimItem] AS [I] WITH (NOLOCK) WHERE i.[A]]B] = 9 ORDER BY [Order]', ["6"]],
      [
        "select dbo.DimItem.name + OTHER.name from dbo.DimItem (nolock), Other where Other.ItemKey = DimItem.itemkey",
        ["teapot"],
      ],
      ["select name from Other where itemkey in (select itemkey from DimItem where name = N'tea')", ["pot"]],
      ["select count(Lines.ID) from Sales.Lines", ["0"]],
      ["with [dimitem] as (select 7 as N) select [n] from DimItem", ["7"]],
      ["select '[x] N''a'' + getdate() ; go' /* ' /* ] */ */ -- '", ["[x] N'a' + getdate() ; go"]],
      ["SET NOCOUNT ON\nSELECT TOP (1) LEN(name) FROM DimItem ORDER BY ItemKey DESC", ["3"]],
      ["select * from (select distinct top 1 itemkey from DimItem order by 1) [Ref]", ["1"]],
      ["select ISNULL(note, N'-') + note + '!' from DimItem order by itemkey", ["1010!", null]],
      ["select a + b from (select note as a, upper(note) b from DimItem where itemkey = 1) x", ["1010"]],
      [
        "select case when itemkey = 1 then note end + cast(itemkey + 1 as nvarchar(max)) from DimItem where itemkey = 1",
        ["102"],
      ],
      ["select note + 2 * -itemkey from DimItem where itemkey = 1", ["8"]],
      ["select name=upper(name)from DimItem where itemkey = 1", ["TEA"]],
      ["select max(itemkey) + 1 from DimItem", ["3"]],
      ["select cast('2024-03-10 02:30:00' as date)", ["2024-03-10"]],
      ["select cast([day] as datetime) from DimItem where itemkey = 1", ["2024-03-10 00:00:00"]],
      [
        "DELETE DimItem WHERE itemkey = 1 INSERT DimItem (ITEMKEY) SELECT itemkey + 5 FROM other SELECT sum(itemkey) FROM DimItem",
        ["8"],
      ],
      [
        "insert runs (label) values ('a'); TRUNCATE TABLE [dbo].[Runs]\nGO\ninsert runs (label) output INSERTED.ID as x values ('b')",
        ["1"],
      ],
      ["update DimItem set [order] = 0 output inserted.name where itemkey = 1", ["tea"]],
      ["delete from DimItem output deleted.[Order] where itemkey = 2", ["6"]],
      ["insert runs (total) values (1); insert runs (total) values (2)\nGO 2\nselect sum(total) from runs", ["6"]],
    ])("%s", async (text, expected) => {
      expect(await (await repointed(open, SHOP)).texts(text)).toEqual(expected);
    });

    it("gives parameters their types", async () => {
      const { texts } = await repointed(open, SHOP);
      const midnight = PlainDateTime.from("2024-03-11T00:00:00");
      expect(await texts("select ? + ?", [1, 2])).toEqual(["3"]);
      expect(await texts("select ? + ? where ? is not null", ["1", "2", "3"])).toEqual(["12"]);
      expect(await texts("select top (?) itemkey from DimItem where day >= ?", [5, midnight])).toEqual(["2"]);
    });

    it("tells the time", async () => {
      const { texts } = await repointed(open, SHOP);
      for (const clock of ["GETUTCDATE", "SYSUTCDATETIME", "getdate", "SYSDATETIME"]) {
        const [now] = await texts(`select ${clock}()`);
        const hours = Math.abs(Date.parse(`${now}Z`) - Date.now()) / 3_600_000;
        expect(hours).toBeLessThan(clock.includes("UTC") ? 0.01 : 14.1);
      }
    });

    it.each([
      "select name + 1 from DimItem",
      "select getdate() - 1",
      "select cast(name as date) from DimItem",
      "select [missing] from DimItem",
      "select top 1 itemkey from DimItem union select 9",
      "exec dbo.refresh",
      "select @itemkey from DimItem",
      "update DimItem set note = null from DimItem d join other o on o.itemkey = d.itemkey",
    ])("refuses %s", async (text) => {
      const error = await failureOf((await repointed(open, SHOP)).texts(text));
      expect(error.message).toMatch(/T-SQL|invalid input syntax/);
    });

    it.each(["full", "partial", "none", "query"])(
      "serves a source, a lookup with %s, a command and a load",
      async (cache) => {
        const { db, at, texts } = await repointed(open, SHOP);
        const reference = db.query(
          sql`select * from (select * from [dbo].[DimItem]) as refTable where [refTable].[Order] > 0`,
          { Day: t.timestamp(), name: t.string() },
        );
        const query = (keys) =>
          sql`select * from (select * from dbo.DimItem) [refTable] where [refTable].[DAY] in (${keys.Day})`;
        const days = source(
          db.query(sql.marked("SELECT itemkey AS Total, [day] FROM DimItem WHERE ItemKey = ?", [1]), {
            total: t.int(32),
            day: t.timestamp(),
          }),
        );
        const flow = days
          .lookup(reference, {
            on: { day: "Day" },
            add: { label: "name" },
            ...(cache === "query" ? { query } : { cache }),
          })
          .sqlCommand(db, (row) => sql.marked("INSERT Sales.Lines VALUES (? + ?)", [row.total, row.total]));
        await runAll(flow.select("total", "label").to(db.table("[dbo].[RUNS]", { keepIdentity: false })), at);
        expect(await texts("select label from runs, sales.lines l where l.id = 2 * total")).toEqual(["tea"]);
      },
    );

    it("keeps an audit row in variables", async () => {
      const { db, at, texts } = await repointed(open, SHOP);
      const id = variable("id", t.int(32), { initial: 0 });
      const opening = "insert into Runs (label)\n\noutput inserted.id as run_id\n\nvalues (? -- 0 label?\n)";
      const closing = "update RUNS set [Total] = ? + ?, -- 0 + 1\nended = getdate() where id = ? -- 2";
      const tasks = [
        db.execute(sql.marked(opening, ["a"]), { sets: { run_id: id } }),
        db.execute(sql.marked(closing, [2, 3, id])),
      ];
      expect((await outcomeOf(sequence("job", tasks, { variables: [id] }), at)).error).toBeUndefined();
      expect(await texts("select total from runs where ended is not null")).toEqual(["5"]);
    });

    it("loads a dimension", async () => {
      const { db, at, texts } = await repointed(open, SHOP);
      const table = db.table("[dbo].[OTHER]", { checkConstraints: false });
      const rows = flowOf({ ItemKey: t.int(32), Name: t.string() }, [
        [1, "pan"],
        [2, "cup"],
      ]);
      await runAll(rows.to(slowlyChangingDimension(table, { key: "ItemKey", type1: "Name" })), at);
      expect(await texts("select name from other order by itemkey")).toEqual(["pan", "cup"]);
    });

    it("creates a table that is found again, and keeps a watermark", async () => {
      const { db, at, texts } = await repointed(open, SHOP);
      const fresh = watermark("items", db.table("dbo.dimitem", { itemkey: t.int() }), {
        column: "itemkey",
        key: "itemkey",
        state: db,
      });
      for (const name of ["[dbo].[Copies]", "COPIES"])
        await runAll(source(fresh).to(db.table(name, { create: true })), at);
      expect(await texts("select count(*) from copies")).toEqual(["2"]);
    });
  });
}
