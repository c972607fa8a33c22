import { promises } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import {
  csv,
  dataFlow,
  expr,
  forEach,
  range as numbers,
  parallel,
  recordset,
  scriptTask,
  sequence,
  source,
  sql,
  t,
  variable,
} from "rowfuse";
import { expect, test, vi } from "vitest";
import { ROOT } from "../../src/command.ts";
import { folderWith } from "../../support/folder.ts";
import { endless, outcomeOf, recorder } from "../../workflow/tasks.ts";
import { ITEM, ITEM_TABLE, item, items, open, range } from "./fixture.ts";

const load = (lists, destination) => dataFlow("load", [items(lists).to(destination)]);
const checkpointed = () => ({ cwd: folderWith().cwd, checkpoint: undefined, resume: true });

export function workflowTests(driver) {
  test("execute binds its values, runs batches, and gives a row or a recordset", async () => {
    const { db, table } = await open(driver);
    const target = await table(ITEM_TABLE);
    const name = "it's;\nGO\n--";
    const script = db.execute(sql`insert into ${target.sql} values (1, ${name})
      go
      /* neither this
      GO
      */ insert into ${target.sql} values (2, 'nor;
GO
this')
      GO -- twice
      update ${target.sql} set id = id + 10
      GO 2
    `);
    const one = db.execute(sql`select name, id from ${target.sql} where id = ${21}`, { row: ITEM });
    const kept = recordset(ITEM);
    const all = db.execute(sql`select * from ${target.sql} order by id`, { into: kept });
    const { report, error } = await outcomeOf(sequence("s", [script, one, all]), checkpointed());
    expect(error).toBeUndefined();
    expect(report.value(one.result.name)).toBe(name);
    expect(kept.rows.map(Object.values)).toEqual([
      [21, name],
      [22, "nor;\nGO\nthis"],
    ]);
  });

  test("execute wants exactly one row, and a script that fails changes nothing", async () => {
    const { db, table } = await open(driver);
    const target = await table(ITEM_TABLE, range(2, item));
    for (const least of [0, 9]) {
      const { error } = await outcomeOf(
        db.execute(sql`select * from ${target.sql} where id > ${least}`, { row: ITEM }),
      );
      expect(error.code).toBe("not_one_row");
    }
    const script = db.execute(
      sql`insert into ${target.sql} values (3, 'a')\nGO\ninsert into ${target.sql} values (1, 'b')`,
    );
    expect((await outcomeOf(script)).error.code).toBe("database_refused");
    expect(await target.rows()).toEqual(range(2, item));
    await outcomeOf(script.outsideTransaction());
    expect(await target.rows()).toHaveLength(3);
  });

  if (driver.statements.doublingProcedure) {
    test("execute gives a procedure's output parameter", async () => {
      const { db, table, create } = await open(driver);
      const log = await table({ n: "int" });
      const { callForOutput } = await create("doublingProcedure", log);
      const call = db.execute((out) => callForOutput(21, out.twice), { outputs: { twice: t.int(32) } });
      expect((await outcomeOf(call)).report.value(call.result.twice)).toBe(42);
      expect(await log.rows()).toEqual([[21]]);
    });
  }

  test.each([true, false])(
    "tasks in a transaction see each other's work, and it all stays or goes (%s)",
    async (succeeds) => {
      const { db, table } = await open(driver);
      const [first, second, log] = [
        await table(ITEM_TABLE, [item(9)]),
        await table(ITEM_TABLE),
        await table({ n: "int" }),
      ];
      const { note, failing, ran } = recorder();
      const copy = source(db.table(first.name, ITEM))
        .lookup(db.table(first.name, ITEM), { on: "id", add: { same: "name" }, cache: "partial" })
        .sqlCommand(db, (row) => sql`insert into ${log.sql} values (${row.id})`)
        .drop("same");
      const count = db.execute(sql`select count(*) as n from ${second.sql}`, { row: { n: t.int() } });
      const upsert = (lists) => load(lists, db.table(first.name, { mode: "upsert", key: "id" }));
      const unit = sequence("unit", [
        db.execute(sql`delete from ${first.sql}`),
        parallel("both", [upsert(range(2, item)), upsert([item(3)])]),
        dataFlow("copy", [copy.to(db.table(second.name))]),
        count,
        note("see", count.result.n),
        forEach(db.table(second.name, ITEM), (row) =>
          db.execute(sql`update ${second.sql} set name = null where id = ${row.id}`),
        ),
        failing("last", succeeds ? 0 : 1),
      ]).inTransaction();
      const { error } = await outcomeOf(
        sequence("job", [unit]).onError(db.execute(sql`insert into ${log.sql} values (-1)`)),
        { ...checkpointed(), chunkSize: 16 },
      );
      expect([error?.reason, ran]).toEqual([succeeds ? undefined : "Error: last broke", [3, "last"]]);
      expect([await first.rows(), await second.rows(), await log.rows()]).toEqual(
        succeeds ? [range(3, item), range(3, (id) => [id, null]), [[1], [2], [3]]] : [[item(9)], [], [[-1]]],
      );
    },
  );

  test("a transaction is rolled back by a database's error even if that may fail, and by cancelling", async () => {
    const { db, table } = await open(driver);
    const target = await table(ITEM_TABLE);
    const add = load([item(1)], db.table(target.name));
    const { error } = await outcomeOf(sequence("s", [add, add.mayFail()]).inTransaction());
    expect(error.code).toBe("transaction_failed");
    const controller = new AbortController();
    const stopped = sequence("s", [
      add,
      parallel("p", [endless("wait"), scriptTask("stop", () => controller.abort())]),
    ]).inTransaction();
    expect((await outcomeOf(stopped, { signal: controller.signal })).error.name).toBe("CancelledError");
    expect(await target.rows()).toEqual([]);
  });

  test.each(["retried", "resumed"])(
    "a transaction that is %s runs whole, with its variables as they were",
    async (how) => {
      const { db, table } = await open(driver);
      const target = await table({ n: "int" });
      const total = variable("total", t.int(), { initial: 0 });
      const add = forEach(numbers(1, 2), () => [
        total.set(expr`${total} + 1`),
        db.execute(sql`insert into ${target.sql} values (${total})`),
      ]);
      const unit = sequence("unit", [add, recorder().failing("stop", 1)]).inTransaction();
      const job = sequence("job", [total.set(10), unit.retry(how === "retried" ? 1 : 0, { delay: 0 })], {
        variables: [total],
      });
      const options = checkpointed();
      if (how === "resumed") await outcomeOf(job, options);
      expect((await outcomeOf(job, options)).error).toBeUndefined();
      expect(await target.rows()).toEqual([[11], [12]]);
    },
  );

  test("parallel passes load one table, each once", async () => {
    const { db, table } = await open(driver);
    const target = await table({ n: "int" });
    const loop = forEach(numbers(1, 8), (n) => db.execute(sql`insert into ${target.sql} values (${n})`), {
      parallel: 4,
    });
    expect((await outcomeOf(loop, checkpointed())).report).toMatchObject({ errors: 0, warnings: 0 });
    expect((await target.rows()).flat()).toEqual(range(8));
  });

  test("more transactions than can work at once take their turns at one row, and create one table", async () => {
    const { db, table, absentTable } = await open(driver);
    const [target, made] = [await table({ n: "int" }, [[0]]), absentTable(ITEM_TABLE)];
    const add = db.execute(sql`update ${target.sql} set n = n + 1`);
    const units = forEach(numbers(1, 5), () => sequence("unit", [add, add]).inTransaction(), { parallel: 5 });
    const loads = forEach(numbers(1, 4), () => load([item(1)], db.table(made.name, { create: true })), { parallel: 4 });
    expect((await outcomeOf([units, loads], { ...checkpointed(), concurrency: 3 })).error).toBeUndefined();
    expect([await target.rows(), (await made.rows()).length]).toEqual([[[10]], 4]);
  });

  if (driver.server) {
    test("a resume never leaves out the file of a flow whose commit was not answered", async () => {
      const { table, watched } = await open(driver);
      const target = await table(ITEM_TABLE);
      const watch = await watched();
      const { cwd, read } = folderWith({ "log.csv": "old" });
      const one = items([item(1)]);
      const job = sequence("job", [dataFlow("flow", [one.to(watch.db.table(target.name)), one.to(csv("log.csv"))])]);
      const options = { cwd, checkpoint: undefined, resume: true };
      // The intent record is the last thing to be written before the commit is sent.
      const { open: openFile } = promises;
      const spy = vi.spyOn(promises, "open").mockImplementation((path, ...rest) => {
        if (String(path).endsWith(".commit")) watch.dropAnswers(true);
        return openFile(path, ...rest);
      });
      syncBuiltinESMExports();
      const { error } = await outcomeOf(job, options).finally(() => {
        spy.mockRestore();
        syncBuiltinESMExports();
        watch.dropAnswers(false);
      });
      expect(error).toMatchObject({ code: "commit_failed", reason: expect.stringContaining("not known whether") });
      expect([await target.rows(), read("log.csv")]).toEqual([[item(1)], "old"]);
      expect((await outcomeOf(job, options)).error).toMatchObject({
        code: "commit_in_doubt",
        reason: expect.stringMatching(/ did.* \S+log.csv did not/),
      });
    });
  }

  test("a flow, a statement and a transaction that are killed on either side of their commits are each done once", async () => {
    const { table, project } = await open(driver);
    const target = await table({ n: "int" });
    const { rowfuse, read, list } = project({
      "job.js": `import { sequence } from "rowfuse";
        const one = source(rows([{ n: 1 }], { n: t.int() })).rowCount();
        const add = (n) => db.execute(sql\`insert into \${sql.identifier("${target.name}")} values (\${n})\`);
        const flow = dataFlow("flow", [one.to(db.table("${target.name}")), one.to(csv("log.csv", { append: true }))]);
        export default sequence("job", [flow, add(2), sequence("unit", [add(3), add(one.count)]).inTransaction()]);`,
    });
    const preload = { NODE_OPTIONS: `--require ${join(ROOT, "test/support/die-at.cjs")}` };
    for (let task = 0; task < 3; task++) {
      // First just after it has said that it will commit, and then just before it says that it has.
      for (const variables of [
        { DIE_IN: '"commit":', DIE_AT: "2" },
        { DIE_IN: '"confirms":', DIE_AT: "1" },
      ]) {
        const { status, stderr } = await rowfuse(["run", "job.js", "--resume"], { ...preload, ...variables });
        expect(status, stderr).toBe(null);
      }
    }
    expect(await rowfuse(["run", "job.js", "--resume"])).toMatchObject({ status: 0 });
    expect([(await target.rows()).flat(), read("log.csv"), list()]).toEqual([
      [1, 1, 2, 3],
      "n\n1\n",
      ["job.js", "log.csv"],
    ]);
  });
}
