// What is the same on every database is in test/databases/contract/workflows.ts.
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import {
  csv,
  dataFlow,
  excel,
  forEach,
  moveFile,
  parallel,
  rows,
  scriptTask,
  sequence,
  source,
  sql,
  sqlite,
  t,
  variable,
  workflow,
} from "rowfuse";
import { expect, test } from "vitest";
import { sqliteWith } from "../databases/sqlite-file.ts";
import { ROOT, shell } from "../src/command.ts";
import { expectRefusal, outcomeOf, recorder } from "./tasks.ts";

test("a script is cut at its semicolons, but not in strings, names, comments or a trigger", async () => {
  const { db, select } = sqliteWith("");
  const script = db.execute(
    sql`create table a ([x;] text, "go" text, "end" text); create table b (y text); -- not; here
      create trigger copy after insert on a begin
        insert into b values (case new.[x;] when ';' then 'end;' else 'other' end); /* nor; here */
        insert into b values ('again' || coalesce(new.end, ''));
      end;;
      insert into a values (${";"}, 'it''s;', null); select count(*) as n from b; -- the end`,
    { row: { n: t.int() } },
  );
  const { report } = await outcomeOf(script);
  expect([report.value(script.result.n), select("select * from a"), select("select * from b")]).toEqual([
    2,
    [[";", "it's;", null]],
    [["end;"], ["again"]],
  ]);
});

test("a script may manage its own transaction or need none, but not end its container's", async () => {
  const { db, select } = sqliteWith("create table a (n integer)");
  const own = db.execute(sql`begin; insert into a values (1); commit`);
  expect(
    (await outcomeOf(sequence("s", [own, db.execute(sql`vacuum`), db.execute(sql`pragma journal_mode = wal`)]))).error,
  ).toBeUndefined();
  const { error } = await outcomeOf(sequence("s", [db.execute(sql`insert into a values (2); commit`)]).inTransaction());
  expect([error.reason, select("select n from a")]).toEqual([
    expect.stringContaining("would end the transaction"),
    [[1]],
  ]);
});

test("a statement's text can come from a variable, and a value that does not fit names its column", async () => {
  const { db } = sqliteWith("");
  const query = variable("query", t.string(), { initial: "select 1 as n" });
  const read = db.execute(sql.raw(query), { row: { n: t.int() } });
  const { error } = await outcomeOf(sequence("s", [query.set("select 1.5 as n"), read], { variables: [query] }));
  expect(error).toMatchObject({ column: "n", task: "s/execute" });
});

test("a task outside the transaction outlasts its rollback, and one within another joins it", async () => {
  const [one, other] = [sqliteWith("create table a (n integer)"), sqliteWith("create table a (n integer)")];
  const add = ({ db }, n) => db.execute(sql`insert into a values (${n})`);
  const tasks = [
    add(one, 1).inTransaction(),
    parallel("out", [add(other, 2)]).outsideTransaction(),
    recorder().failing("stop"),
  ];
  await outcomeOf(sequence("s", tasks).inTransaction());
  expect([one.select("select n from a"), other.select("select n from a")]).toEqual([[], [[2]]]);
});

test("what no rollback could undo is refused within a transaction", async () => {
  for (const file of [csv("a.csv", { append: true }), excel("a.xlsx", { append: true })]) {
    const append = dataFlow("add", [source(rows([], { n: t.int() })).to(file)]);
    await expectRefusal(sequence("s", [append]).inTransaction(), "irreversible_task");
  }
  const count = variable("count", t.int(), { initial: 0 });
  await expectRefusal(
    forEach([1], () => sequence("s", [count.set(1)]).inTransaction(), { parallel: 2, variables: [count] }),
    "shared_variable",
  );
  await expectRefusal(forEach(["a"], (name) => moveFile(name, "archive/")).inTransaction(), "irreversible_task");
});

test("of two databases, one that has committed is named when the other cannot, and no resume repeats it", async () => {
  const one = sqliteWith("create table a (n integer)");
  const other = sqliteWith(
    "create table p (n integer primary key); create table c (n references p deferrable initially deferred)",
  );
  const job = sequence("job", [
    one.db.execute(sql`insert into a values (1)`),
    other.db.execute(sql`insert into c values (1)`),
  ])
    .inTransaction()
    .retry(2, { delay: 0 });
  const options = { cwd: one.cwd, checkpoint: undefined, resume: true };
  expect((await outcomeOf(job, options)).error).toMatchObject({
    code: "commit_failed",
    reason: expect.stringContaining(`Already committed: SQLite ${one.path}.`),
  });
  other.plain.exec("insert into p values (1)");
  for (let resumes = 0; resumes < 2; resumes++) {
    expect((await outcomeOf(job, options)).error).toMatchObject({
      code: "commit_in_doubt",
      reason: expect.stringContaining(`${other.path} did not`),
    });
  }
  one.plain.exec("delete from a");
  expect((await outcomeOf(job, { ...options, fixed: true })).error).toBeUndefined();
  expect([one.select("select n from a"), other.select("select n from c")]).toEqual([[[1]], [[1]]]);
});

test("a database that refuses the marks gives a warning, and takes the work all the same", async () => {
  const { db, cwd, select } = sqliteWith(
    "create table a (n integer); create table rowfuse_commits (id text check (id is null))",
  );
  const { events } = await outcomeOf(
    forEach([1, 2], (n) => db.execute(sql`insert into a values (${n})`)),
    { cwd, checkpoint: undefined },
  );
  expect([events.filter(({ code }) => code === "no_ledger").length, select("select n from a")]).toEqual([
    1,
    [[1], [2]],
  ]);
});

test("an append beside the checkpoint is done once, though the run is killed just before its database commits", async () => {
  const { cwd, read, select, list } = sqliteWith("create table a (n integer)", {
    "main.js": `import { csv, dataFlow, rows, sequence, source, sqlite, t } from "rowfuse";
      const one = source(rows([{ n: 1 }], { n: t.int() }));
      const both = [one.to(sqlite("test.db").table("a")), one.to(csv("all.csv", { append: true }))];
      export default sequence("job", [dataFlow("load", both)]);`,
  });
  const command = `node --require ${join(ROOT, "test/support/die-at.cjs")} "$ROWFUSE" run main.js --resume`;
  expect(await shell(cwd, `DIE_IN=intent DIE_AT=1 exec ${command}`)).toMatchObject({ status: null });
  expect(await shell(cwd, command)).toMatchObject({ status: 0 });
  expect([select("select n from a"), read("all.csv")]).toEqual([[[1]], "n\n1\n"]);
  expect(list()).toEqual(["all.csv", "main.js", "test.db"]);
});

test("a commit is asked about in the database of its own pass, and an append in its file", async () => {
  const { cwd, read } = sqliteWith("", {
    "main.js": `import { csv, dataFlow, forEach, path, rows, source, sqlite, t } from "rowfuse";
      const one = source(rows([{ n: 1 }], { n: t.int() }));
      export default forEach(["a", "b"], (name) => [
        dataFlow("load", [one.to(sqlite(path\`\${name}.db\`).table("a", { create: true }))]),
        dataFlow("append", [one.to(csv("all.csv", { append: true }))]),
      ]);`,
  });
  const command = `DIE_IN=confirms DIE_AT=1 node --require ${join(ROOT, "test/support/die-at.cjs")} "$ROWFUSE" run main.js --resume`;
  const statuses = [];
  for (let runs = 0; runs < 5; runs++) statuses.push((await shell(cwd, command)).status === 0);
  const counts = ["a", "b"].map((name) =>
    sqlite(join(cwd, `${name}.db`)).execute(sql`select count(*) as n from a`, { row: { n: t.int() } }),
  );
  const { report } = await outcomeOf(counts);
  expect([statuses.indexOf(true), counts.map(({ result }) => report.value(result.n)), read("all.csv")]).toEqual([
    4,
    [1, 1],
    "n\n1\n1\n",
  ]);
});

test("a script that would lose its work, or keep half of it, does neither", async () => {
  const { db, select } = sqliteWith("create table a (n integer primary key)");
  expect((await outcomeOf(db.execute(sql`begin; insert into a values (1);`))).error.reason).toContain("never commits");
  await outcomeOf(db.execute(sql`pragma foreign_keys = off; insert into a values (2); insert into a values (2)`));
  expect(select("select n from a")).toEqual([]);
});

test("a handler that logs to SQLite from within a transaction keeps no other task waiting", async () => {
  const { db, select } = sqliteWith("create table log (task text)");
  const nap = (name, milliseconds) => scriptTask(name, () => setTimeout(milliseconds));
  const tasks = [sequence("unit", [nap("first", 1), nap("second", 100)]).inTransaction(), nap("other", 40)];
  const { error } = await outcomeOf(
    workflow("job", tasks).onEnd((event) => db.execute(sql`insert into log values (${event.task})`).timeout("25s"), {
      nested: true,
    }),
  );
  expect([error, select("select task from log order by 1").flat()]).toEqual([
    undefined,
    ["first", "job", "other", "second", "unit"],
  ]);
});
