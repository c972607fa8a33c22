import { cpSync } from "node:fs";
import { join } from "node:path";
import {
  cache,
  childWorkflow,
  collect,
  csv,
  dataFlow,
  excel,
  expr,
  files,
  forEach,
  forLoop,
  moveFile,
  moveFolder,
  PlainDate,
  parallel,
  param,
  path,
  range,
  recordset,
  rows,
  runProcess,
  scriptTask,
  sequence,
  source,
  sql,
  t,
  text,
  variable,
  workflow,
  xml,
} from "rowfuse";
import { describe, expect, test } from "vitest";
import { sqliteWith } from "../databases/sqlite-file.ts";
import { folderWith } from "../support/folder.ts";
import { expectRefusal, outcomeOf, recorder } from "./tasks.ts";

const N = { n: t.int() };
const copy = (from, to, options) => dataFlow("copy", [source(csv(from, N)).to(csv(to, options))]);

describe("forEach goes through", () => {
  async function seenIn(items, pick = (item) => item, options = {}, before = []) {
    const { ran, note } = recorder();
    const { error, events } = await outcomeOf(
      sequence("s", [...before, forEach(items, (item, index) => note("see", pick(item, index)))]),
      options,
    );
    expect(error).toBeUndefined();
    return Object.assign(ran, events.some(({ type }) => type === "warning") && ["warned"]);
  }

  test("files, in the order of their paths", async () => {
    const { cwd } = folderWith({ "in/b.tar.gz": "", "in/sub/a [1].csv": "", "in/.hidden": "" });
    expect(await seenIn(files("in/**/*"), undefined, { cwd })).toEqual([
      { path: "in/b.tar.gz", folder: "in", name: "b.tar.gz", stem: "b.tar", extension: ".gz" },
      { path: "in/sub/a [1].csv", folder: "in/sub", name: "a [1].csv", stem: "a [1]", extension: ".csv" },
    ]);
    expect(await seenIn(files("in/*.txt"), undefined, { cwd })).toEqual(["warned"]);
  });

  test("lists and ranges", async () => {
    expect(await seenIn(["a", "b"], (item, index) => text`${index}${item}`)).toEqual(["0a", "1b"]);
    expect(
      await seenIn([
        { a: 1, b: null },
        { a: 2.5, b: true },
      ]),
    ).toEqual([
      { a: 1, b: null },
      { a: 2.5, b: true },
    ]);
    expect(await seenIn(range(5, 0, -2))).toEqual([5, 3, 1]);
    expect([await seenIn([], () => 1), await seenIn(range(1, 0))]).toEqual([[], []]);
  });

  test("the rows of a query, of a recordset that an earlier task filled, and XML nodes", async () => {
    const { db, cwd } = sqliteWith("create table a (n integer); insert into a values (1), (2)", {
      "a.xml": '<r><i n="3"/><i n="4"/></r>',
    });
    const [kept, all] = [recordset(N), sql`select n from a order by n`];
    expect(await seenIn(db.query(all, N), ({ n }) => n)).toEqual([1, 2]);
    expect(await seenIn(kept, ({ n }) => n, {}, [db.execute(all, { into: kept })])).toEqual([1, 2]);
    expect(await seenIn(xml("a.xml", N, { row: "i" }), ({ n }) => n, { cwd })).toEqual([3, 4]);
  });

  test("the items of the loop around it", async () => {
    const { ran, note } = recorder();
    await outcomeOf(forEach(range(1, 3), (n) => forEach(range(n, 2), (m) => note("see", text`${n}${m}`))));
    expect(ran).toEqual(["11", "12", "22"]);
  });
});

test("forLoop sets, tests before every pass, and sets again", async () => {
  const { ran, note } = recorder();
  const [day, last] = [variable("day", t.date().nullable()), param("last", t.date())];
  const options = {
    variables: [day],
    init: day.set("2024-02-28"),
    using: { day, last },
    while: ({ day, last }) => day.lte(last),
    next: day.set({ day }, ({ day }) => day.add({ days: 1 })),
  };
  const loop = forLoop(options, (index) => note("see", text`${index} ${day}`));
  await outcomeOf(loop, { params: { last: "2024-03-01" } });
  await outcomeOf(loop, { params: { last: "2024-01-01" } });
  expect(ran).toEqual(["0 2024-02-28", "1 2024-02-29", "2 2024-03-01"]);
});

test("a loop that never waits can still be timed out", async () => {
  expect((await outcomeOf(forLoop({ while: true }, () => []).timeout(20))).error.code).toBe("timeout");
});

describe("a loop that overwrites one file", () => {
  const out = param("out", t.string(), { default: "out.csv" });

  test("is a compile error", async () => {
    const child = workflow("child", [copy("a.csv", out)]);
    const sheet = (name, keepOtherSheets = true) =>
      dataFlow("sheet", [source(csv("a.csv", N)).to(excel("out.xlsx", { sheet: name, keepOtherSheets }))]);
    for (const loop of [
      forEach(files("*.csv"), (file) => copy(file.path, "out.csv")),
      forEach(files("*.csv"), (file) => [copy(file.path, path`x/${out}`)]),
      forEach(["a"], (outer) => forEach(["b"], () => copy("a.csv", path`${outer}.csv`))),
      forEach(["a"], () => childWorkflow(child, { out: "fixed.csv" })),
      forLoop({ while: false }, () => sheet("one")),
      forEach(["a"], (name) => [copy(name, "scratch"), copy("scratch", path`out/${name}`)], { parallel: 2 }),
      forEach(["a"], (name) => sheet(name, false)),
      forEach(["a"], (name) => dataFlow("fill", [source(csv(name, N)).to(recordset(N))]), { parallel: 2 }),
    ]) {
      await expectRefusal([loop], "loop_overwrites");
    }
  });

  test("is not one that appends, reads the file again, or writes its own sheet or path", async () => {
    const { cwd, read } = folderWith({ "a.csv": "n\n1\n", "b.csv": "n\n2\n" });
    const child = workflow("child", [copy("scratch", out)]);
    const body = (file) => [
      copy(file.path, "scratch"),
      copy("scratch", "out/all", { append: true }),
      childWorkflow(child, { out: path`out/${file.stem}` }),
      dataFlow("sheet", [source(csv(file.path, N)).to(excel("out/book.xlsx", { sheet: file.stem }))]),
    ];
    expect((await outcomeOf(forEach(files("*.csv"), body), { cwd })).error).toBeUndefined();
    expect(["all", "a", "b"].map((name) => read(`out/${name}`))).toEqual(["n\n1\n2\n", "n\n1\n", "n\n2\n"]);
  });

  test.each([{}, { sheet: "All" }])("is not one that appends to a workbook, with %o", async (options) => {
    const { cwd } = folderWith({ "a.csv": "n\n1\n", "b.csv": "n\n2\n" });
    const add = (file) =>
      dataFlow("add", [source(csv(file.path, N)).to(excel("all.xlsx", { ...options, append: true }))]);
    expect((await outcomeOf(forEach(files("*.csv"), add), { cwd })).error).toBeUndefined();
    expect(await collect(source(excel("all.xlsx", N, options)), { cwd })).toEqual([{ n: 1 }, { n: 2 }]);
  });

  test("fails the pass whose path turns out to be an earlier one's", async () => {
    const { cwd, read } = folderWith({ "in/x/a.csv": "n\n1\n", "in/y/a.csv": "n\n2\n" });
    const { error } = await outcomeOf(
      forEach(files("in/**/*.csv"), (file) => copy(file.path, path`out/${file.name}`)),
      { cwd },
    );
    expect([error.code, read("out/a.csv")]).toEqual(["loop_overwrites", "n\n1\n"]);
  });
});

describe("a flow that runs again", () => {
  test.each([
    ["on one thread", { threads: 1 }, false],
    ["on workers", { threads: 3, chunkSize: 256 }, false],
    ["in parallel passes", { threads: 2, chunkSize: 256 }, 3],
    ["with too little memory", { threads: 2, chunkSize: 256, memoryLimit: "64KB" }, false],
  ])("has nothing left of its last pass, %s", async (_, options, parallel) => {
    const passes = Array.from({ length: 8 }, (_, pass) => pass);
    const keysOf = (pass) => Array.from({ length: 40 + 300 * (pass % 3) }, (_, row) => (row * (pass + 1)) % 7);
    // Each has another delimiter and order of columns, other names for the same keys, and pass 3 is bad.
    const folder = folderWith(
      Object.fromEntries(
        passes.flatMap((pass) => [
          [
            `in/${pass}`,
            `${pass % 2 ? "key;x" : "x,key"}\n${keysOf(pass)
              .map((key) => (pass % 2 ? `${key};\n` : `,${key}\n`))
              .join("")}${pass === 3 ? "bad;\n" : ""}`,
          ],
          [`names/${pass}`, `key,name\n${[0, 1, 2, 3, 4, 5, 6].map((key) => `${key},k${key * pass}\n`).join("")}`],
        ]),
      ),
    );
    const body = (pass) => {
      const totals = source(csv(path`in/${pass}`, { key: t.int() }))
        .lookup(csv(path`names/${pass}`, { key: t.int(), name: t.string() }), { on: "key", add: "name" })
        .using({ pass })
        .derive("name", t.string(), (row, { pass }) => `${row.name}/${pass}`)
        .aggregate(["name"], (group) => ({ rows: group.count() }))
        .sort("name")
        .rowNumber("place");
      return dataFlow("totals", [totals.to(csv(path`out/${pass}`))]).mayFail();
    };
    const { report } = await outcomeOf(forEach(passes, body, { parallel }), { cwd: folder.cwd, ...options });
    for (const pass of passes.filter((pass) => pass !== 3)) {
      const names = keysOf(pass).map((key) => `k${key * pass}/${pass}`);
      const lines = [...new Set(names)]
        .sort()
        .map((name, at) => `${name},${names.filter((other) => other === name).length},${at + 1}\n`);
      expect(folder.read(`out/${pass}`)).toBe(`name,rows,place\n${lines.join("")}`);
    }
    expect(report.tasks[1]).toMatchObject({ succeeded: 7, failed: 1 });
    expect(report.tasks[1].steps.find(({ kind }) => kind === "lookup").rowsIn).toBe(
      passes.filter((pass) => pass !== 3).flatMap(keysOf).length,
    );
  });

  test("sees the cache, the file and the table that an earlier task has just changed", async () => {
    const { db, cwd, select } = sqliteWith("");
    const names = cache({ n: t.int(), pass: t.int() }, { on: "n" });
    const one = source(rows([{ n: 1 }], N));
    const body = (pass) => [
      dataFlow("fill", [one.derive("pass", t.int(), expr`${pass}`).to(names), one.to(csv("one.csv"))]),
      dataFlow("use", [
        source(csv("one.csv", N))
          .lookup(names, { on: "n", add: "pass" })
          .to(db.table("seen", { create: true })),
      ]),
    ];
    expect((await outcomeOf(forEach(range(1, 3), body), { cwd })).error).toBeUndefined();
    expect(select("select pass from seen").flat()).toEqual([1, 2, 3]);
  });
});

describe("passes whose paths come to one file", () => {
  const twins = { "in/x/a.csv": "n\n1\n", "in/y/a.csv": "n\n2\n" };
  const isAppend = param("isAppend", t.boolean(), { default: false });

  test.each([
    ["a move into a folder", (file) => moveFile(file.path, "out/", { overwrite: true }), {}],
    ["an append that is switched off", (file) => copy(file.path, "out/a.csv", { append: isAppend }), {}],
    ["a write that has a condition", (file) => copy(file.path, "out/a.csv").when(() => true), {}],
    [
      "parallel scratch files",
      (file, index) => [copy(file.path, path`out/${file.name}`), copy(path`out/${file.name}`, path`${index}`)],
      { parallel: 2 },
    ],
  ])("fail, and lose nothing, with %s", async (_, body, options) => {
    const { cwd, read } = folderWith(twins);
    const { error } = await outcomeOf(forEach(files("in/**/*.csv"), body, options), { cwd, concurrency: 1 });
    expect([error.code, read("out/a.csv"), read("in/y/a.csv")]).toEqual(["loop_overwrites", ...Object.values(twins)]);
  });

  test.each([
    [
      "a script",
      (to) =>
        scriptTask("keep", { using: { from: "./stage/a.csv", to } }, ({ from, to }, { cwd }) =>
          cpSync(join(cwd, from), join(cwd, to, "a.csv")),
        ),
    ],
    ["a program", (to) => runProcess("cp", ["-r", "stage", to])],
    [
      "a child workflow",
      (to) =>
        childWorkflow(workflow("child", [copy(param("from", t.string()), path`${to}/a.csv`)]), { from: "stage/a.csv" }),
    ],
    ["a move of its folder", (to) => moveFolder("stage", to)],
    ["an inner loop", (to) => forEach(files("stage/*.csv"), (file) => copy(file.path, path`${to}/${file.name}`))],
  ])("are scratch if %s takes the file", async (_, keep) => {
    const { cwd, read } = folderWith(twins);
    const { error } = await outcomeOf(
      forEach(files("in/**/*.csv"), (file, index) => [copy(file.path, "stage/a.csv"), keep(path`${index}`)]),
      { cwd },
    );
    expect([error, read("0/a.csv"), read("1/a.csv")]).toEqual([undefined, ...Object.values(twins)]);
  });
});

describe("tasks that run at the same time", () => {
  const one = (n) => source(rows([{ n: 0 }], N)).derive("n", t.int(), expr`${n}`);

  test("take turns to append, and to write sheets", async () => {
    const { cwd, read } = folderWith();
    const book = (n) => excel("book.xlsx", N, { sheet: text`s${n}` });
    const body = (n) =>
      parallel("both", [
        dataFlow("add", [one(n).to(csv("all", { append: true }))]),
        dataFlow("sheet", [one(n).to(book(n))]),
      ]);
    expect((await outcomeOf(forEach(range(1, 4), body, { parallel: 4 }), { cwd })).error).toBeUndefined();
    expect(read("all").split("\n").sort()).toEqual(["", "1", "2", "3", "4", "n"]);
    for (const n of [1, 2, 3, 4]) expect(await collect(source(book(n)), { cwd })).toEqual([{ n }]);
  });

  test("cannot replace one file, or share a recordset", async () => {
    await expectRefusal(
      [1, 2].map((n) => dataFlow("write", [one(n).to(csv("out.csv"))])),
      "shared_destination",
      "out.csv",
    );
    const kept = recordset(N);
    const child = workflow("child", [sequence("s", [dataFlow("fill", [one(1).to(kept)]), forEach(kept, () => [])])]);
    await expectRefusal([childWorkflow(child), childWorkflow(child)], "shared_destination", "recordset");
    const outcomes = await Promise.all([outcomeOf(child), outcomeOf(child)]);
    expect(outcomes.map(({ error }) => error?.code)).toEqual([undefined, "shared_destination"]);
  });
});

test("no pass, and no run, reads the recordset that an earlier one filled", async () => {
  const { cwd, read } = folderWith({ "a.csv": "n\n1\n", "b.csv": "n\nx\n" });
  const kept = recordset(N);
  const steps = (name) => [
    dataFlow("read", [source(csv(name, N)).to(kept)]).mayFail(),
    dataFlow("add", [source(kept).to(csv("all", { append: true }))]),
  ];
  expect((await outcomeOf(forEach(["a.csv", "b.csv"], steps), { cwd })).error.reason).toContain("No flow has filled");
  await outcomeOf(sequence("s", steps("a.csv")), { cwd });
  expect((await outcomeOf(sequence("s", steps("b.csv")), { cwd })).error.reason).toContain("No flow has filled");
  expect(read("all")).toBe("n\n1\n1\n");
});

test("a list may be empty or hold nulls, and values that need a type are refused", async () => {
  const { ran, note } = recorder();
  await outcomeOf([forEach([], (job) => copy(job.from, job.to)), forEach(["a", null], (item) => note("see", item))]);
  expect(ran).toEqual(["a", null]);
  expect(() => forEach([PlainDate.from("2024-01-01")], () => [])).toThrow("rows(list, columns)");
});

test("any option of a file can be an item", async () => {
  const { cwd, read } = folderWith({ de: 'price;note\n"1,5";-\n', en: "price;note\n2.5;NULL\n" });
  const columns = { price: t.decimal(3, 1), note: t.string().nullable() };
  const body = ({ name, locale, marker }) =>
    dataFlow("read", [
      source(csv(name, columns, { formats: { price: { locale } }, nulls: [marker] })).to(csv("all", { append: true })),
    ]);
  const list = [
    { name: "de", locale: "de-DE", marker: "-" },
    { name: "en", locale: "en-US", marker: "NULL" },
  ];
  await outcomeOf(forEach(list, body, { parallel: param("isParallel", t.boolean(), { default: false }) }), { cwd });
  expect(read("all")).toBe("price,note\n1.5,\n2.5,\n");
});

describe("overwrites", () => {
  const oneRow = source(rows([{ n: 0 }], { n: t.int() }));
  const write = (n, to) => dataFlow("write", [oneRow.derive("n", t.int(), expr`${n}`).to(csv(to))]);
  const isLifted = { overwrites: true };

  test("lets the last pass win, for all within its loop and nothing else", async () => {
    const { cwd, read } = folderWith();
    const count = variable("count", t.int(), { initial: 0 });
    const counting = { variables: [count], while: expr`${count} < 3`, next: count.set(expr`${count} + 1`) };
    const tasks = [
      forLoop({ ...counting, ...isLifted }, () => forEach(["only"], () => write(count, "outer.csv"))),
      forEach(range(1, 2), () => forEach(range(1, 4), (n) => write(n, "inner.csv"), isLifted)),
      forEach(["same", "same"], (name, index) => write(index, path`${name}.csv`), isLifted),
      forEach(range(1, 4), () => write(7, "raced.csv"), { parallel: true, ...isLifted }),
    ];
    expect((await outcomeOf(tasks, { cwd })).error).toBeUndefined();
    expect(["outer", "inner", "same", "raced"].map((name) => read(`${name}.csv`))).toEqual(
      [2, 4, 1, 7].map((n) => `n\n${n}\n`),
    );
    await expectRefusal([forEach(range(1, 2), (n) => [tasks[2], write(n, "beside.csv")])], "loop_overwrites", "beside");
  });

  test("lets parallel passes fill one recordset", async () => {
    const last = recordset({ n: t.int() });
    const fill = dataFlow("fill", [oneRow.to(last)]);
    expect((await outcomeOf(forEach(range(1, 6), () => fill, { parallel: 3, ...isLifted }))).error).toBeUndefined();
    expect(await collect(source(last))).toEqual([{ n: 0 }]);
  });
});
