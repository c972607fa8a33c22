import {
  connection,
  copyFile,
  csv,
  dataFlow,
  emptyFolder,
  excel,
  explain,
  expr,
  files,
  forEach,
  forLoop,
  ftp,
  param,
  path,
  postgres,
  rows,
  run,
  sequence,
  source,
  sql,
  sqlite,
  sqlServer,
  t,
  variable,
  workflow,
} from "rowfuse";
import { expect, test } from "vitest";
import { folderWith } from "../support/folder.js";
import { outcomeOf, recorder } from "./tasks.ts";

const COLUMNS = { n: t.int() };
const inbox = param("inbox", t.string(), { default: "in" });
const one = source(rows([{ n: 1 }], COLUMNS));
const writing = (endpoint) => dataFlow("write", [one.to(endpoint)]);
const reading = (endpoint) => dataFlow("read", [one.lookup(endpoint, { on: "n" }).to(csv("out.csv"))]);

test.each([
  ["the table staged", () => sqlite("dw.db").table("staged", COLUMNS, { create: true })],
  ["the table staged", () => connection("DW", "sqlite:dw.db").table("dbo.Staged", COLUMNS, { create: true })],
  ["staged.csv", () => csv("staged.csv", COLUMNS)],
  ["/staged.csv", () => csv(path`${inbox}/staged.csv`, COLUMNS)],
  ["staged.xlsx", () => excel("staged.xlsx", COLUMNS, { sheet: "One" })],
])("a task that reads %s must be in order with the one that writes it", async (title, endpoint) => {
  const { cwd, list, read } = folderWith();
  const [write, lookUp] = [writing(endpoint()), reading(endpoint())];
  await expect(run(workflow("job", [write, lookUp]), { cwd })).rejects.toMatchObject({
    code: "unordered_read",
    task: "job/read",
    reason: expect.stringContaining(`${title} while job/write may be writing it.`),
  });
  expect(list()).toEqual([]);
  await run(workflow("job", [lookUp.after(write), write]), { cwd, fsync: false });
  expect(read("out.csv")).toBe("n\n1\n");
});

test("a task that reads a sheet must be in order with one that writes another of its workbook", async () => {
  const sheet = (name) => excel("book.xlsx", COLUMNS, { sheet: name });
  const job = workflow("job", [writing(sheet("B")), reading(sheet("A"))]);
  await expect(run(job, { cwd: folderWith().cwd })).rejects.toMatchObject({ code: "unordered_read" });
});

test("other tables and databases need no order", async () => {
  const table = (db, name) => db.table(name, COLUMNS, { create: true });
  const dw = sqlite("dw.db");
  for (const [old, other] of [
    [table(dw, "a"), table(dw, "b")],
    [table(dw, "a"), table(sqlite("other.db"), "a")],
  ]) {
    const { cwd, read } = folderWith();
    await run(sequence("job", [writing(old), workflow("both", [writing(other), reading(old)])]), { cwd, fsync: false });
    expect(read("out.csv")).toBe("n\n1\n");
  }
});

const verdictOn = (...tasks) =>
  explain(workflow("job", tasks)).then(
    () => "fine",
    ({ code, reason }) => (code === "unordered_read" ? /^It reads (.*) while/.exec(reason)[1] : reason),
  );

const DATABASES = {
  sqlite: sqlite("dw.db"),
  postgres: postgres("postgres://localhost/dw"),
  sqlServer: sqlServer("Server=localhost;Database=dw;User Id=etl;Password=unused"),
};

test.each([
  ["sqlite", "insert into a values (1)", "select count(*) from A", "the table a"],
  ["sqlite", "delete from main.a", "insert into c select * from b x, `a` y", "the table a"],
  ["sqlite", "replace into a select 1", "select 1 from b left join a on a.n = b.n where b.n = 1", "the table a"],
  ["sqlite", "create table a as select 1 n", "delete from b where n in (select n from a)", "the table a"],
  ["postgres", "truncate b, s.a", 'with x as (select * from "s".a) select * from x', "the table s.a"],
  ["postgres", "update a set n = n + 1", "delete from b using public.a where a.n = b.n", "the table a"],
  ["sqlServer", "set nocount on update x set n = 1 from dbo.A as x", "select * from [a] (nolock)", "the table a"],
  ["sqlServer", "merge a using b on 1 = 0 when not matched then insert values (1);", "select * from a", "the table a"],
  ["sqlite", "insert into a values (1)", "select 'from a' from b /* join a */ -- , a", "fine"],
  ["sqlite", "insert into a values (1)", "with a (n) as (select 1) select * from a", "fine"],
  ["sqlite", "insert into a values (1)", "insert into a select max(n) + 1 from a", "fine"],
  ["sqlite", "insert into a values (1)", "create view v as select * from a", "fine"],
  ["sqlite", "create table if not exists a (n references a on delete cascade)", "select * from a", "fine"],
  ["sqlite", "create trigger t after insert on b begin delete from a; end", "select * from a", "fine"],
  ["sqlite", "create temp table a (n); insert into a values (1)", "select * from a", "fine"],
  ["sqlite", "update a set n = 1 where job = 'x'", "select n from a where job = 'y'", "fine"],
  ["postgres", "delete from a", "select extract(year from a), a is distinct from a from b order by b, a", "fine"],
  ["postgres", "delete from s.a", 'select * from t.a, s."A"', "fine"],
  ["sqlServer", "select 1 n into #a", "select * from #a", "fine"],
])("in %s, beside %j, %j reads: %s", async (dialect, write, read, verdict) => {
  expect(await verdictOn(...[read, write].map((text) => DATABASES[dialect].execute(sql.raw(text))))).toBe(verdict);
});

test("a query is in order with a load, unless its branch loads the table too and asks for its own rows", async () => {
  const dw = sqlite("dw.db");
  const load = () => writing(dw.table("facts"));
  const query = (where) => reading(dw.query(sql`select n from facts ${sql.raw(where)}`, COLUMNS));
  const branch = (where) => sequence("branch", [load(), query(where)]);
  const polling = forLoop({ while: expr("false") }, () => dw.execute(sql`select n from facts`));
  expect([
    await verdictOn(load(), query("where n = 1")),
    await verdictOn(load(), branch("")),
    await verdictOn(load(), branch("where n = 1")),
    await verdictOn(load(), polling),
  ]).toEqual(["the table facts", "the table facts", "fine", "fine"]);
});

test.each([
  ["in/*.csv", writing(csv("./in/a.csv")), true],
  ["in/**/?.csv", copyFile("a.csv", "in/x/y/"), true],
  ["in/*.csv", ftp("ftp://localhost").receive("outbox/*", "in"), true],
  ["in/*.csv", emptyFolder("in"), true],
  ["in/*.csv", writing(csv("in/done/a.csv")), false],
  ["in/*.csv", writing(csv("in/.hidden.csv")), false],
  ["in/*.csv", ftp("ftp://localhost").receive("outbox/*.xml", "in"), false],
])("the pattern %s is compared with what is written: %#", async (pattern, write, isRace) => {
  for (const read of [reading(csv(pattern, COLUMNS)), forEach(files(pattern), () => [])])
    expect(await verdictOn(write, read)).toBe(isRace ? pattern : "fine");
});

test("what only the run knows is checked then, whichever task comes first", async () => {
  const name = variable("name", t.string(), { initial: "a" });
  const [dw, managed] = [sqlite("dw.db"), connection("DW", "sqlite:./dw.db")];
  const script = param("script", t.string(), { default: "select * from a" });
  const table = dw.table("a", COLUMNS, { create: true });
  for (const [write, read] of [
    [writing(csv(path`in/${name}.csv`)), forEach(files("in/*.csv"), () => [])],
    [writing(csv("in/a.csv")).when(() => true), reading(csv("in/a.csv", COLUMNS))],
    [writing(table), reading(managed.table("a", COLUMNS))],
    [writing(table), dw.execute(sql.raw(script))],
  ]) {
    const { cwd } = folderWith({ "in/a.csv": "n\n1\n" });
    const outcome = (tasks) => outcomeOf(workflow("job", tasks, { variables: [name], concurrency: 1 }), { cwd });
    expect((await outcome([write, read.after(write)])).error).toBeUndefined();
    const late = (task) => sequence("late", [recorder().note("wait"), task]);
    const reasons = [(await outcome([write, late(read)])).error, (await outcome([read, late(write)])).error];
    expect(reasons).toMatchObject([
      { code: "unordered_read", reason: expect.stringContaining("while job/write may be writing it") },
      { code: "unordered_read", reason: expect.stringContaining("may be reading it") },
    ]);
  }
});

test("a run whose read came too soon is resumed only as a fix", async () => {
  const { cwd } = folderWith({ "a.csv": "n\n1\n" });
  const tasks = [reading(csv("a.csv", COLUMNS)), writing(csv("a.csv")).when(() => true)];
  const codes = [];
  for (const fixed of [false, false, true])
    codes.push((await outcomeOf(tasks, { cwd, checkpoint: "state", concurrency: 1, resume: true, fixed })).error?.code);
  expect(codes).toEqual(["unordered_read", "unordered_read", undefined]);
});
