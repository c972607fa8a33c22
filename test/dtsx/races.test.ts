import { expect, test } from "vitest";
import { idOf, packageOf } from "./builder.js";
import {
  assign,
  database,
  eachItem,
  file,
  fileSystem,
  forEach,
  forLoop,
  log,
  runPackage,
  sequence,
  sql,
} from "./parts.js";
import { workspaceWith } from "./workspace.js";

const count = (name, table, more = {}) => sql(name, `INSERT log SELECT '${name}', COUNT(*) FROM ${table}`, more);
const fill = (name, table, more = {}) => sql(name, `INSERT ${table} VALUES (1)`, {}, more);
const copy = (name, from, to) =>
  fileSystem(name, {
    TaskOperationType: "CopyFile",
    TaskSourcePath: idOf(from),
    TaskDestinationPath: idOf(to),
  });
const TABLES = [..."abcdefgh"].map((name) => `create table ${name} (n);`).join("");

const FILES = {
  "data/first.txt": "rows",
  "child.dtsx": packageOf({ connections: [database()], tasks: [count("in child", "c"), fill("fill", "c")] }),
  "p.dtsx": packageOf({
    connections: [
      database(),
      database("Same"),
      ...["first", "second", "third"].map((name) => file(name, `C:\\Data\\${name}.txt`)),
    ],
    variables: { Table: "e", Item: "", Passes: 0, Seen: 0 },
    tasks: [
      count("plain", "a"),
      sequence("deep", { steps: [fill("fill a", "a")] }),
      count("after skipped", "b"),
      log("gate"),
      fill("fill b", "b"),
      runPackage("run child", { inProject: "child.dtsx" }),
      forEach("loop", eachItem([["x"]]), { "User::Item": 0 }, [], {
        tasks: [count("other name", "d", { on: "Same" }), fill("fill d", "d", { ForceExecutionResult: 0 })],
      }),
      count("computed", "e"),
      fill("fill e", "h", { expressions: { SqlStatementSource: '"INSERT " + @Table + " VALUES (1)"' } }),
      fileSystem("tidy", { TaskOperationType: "DeleteFile", TaskSourcePath: idOf("first") }),
      copy("copy again", "second", "third"),
      copy("copy", "first", "second"),
      forLoop("wait", ["@Passes = 0", "@Seen == 0", "@Passes = @Passes + 1"], {
        steps: [
          sql("ask", "SELECT COUNT(*) FROM f", { ResultType: "ResultSetType_SingleRow", results: { 0: "User::Seen" } }),
        ],
      }),
      fill("fill f", "f"),
    ],
    links: [["gate", "fill b", { Value: 1 }]],
  }),
};

test("tasks that would race are linked, whatever becomes of the first, and the import says so", async () => {
  const { command, run, read, list, logged } = workspaceWith(FILES, TABLES);
  const [imported] = await Promise.all([
    command("import p.dtsx --out out --json"),
    run("p.dtsx --connection Same=sqlite:test.db"),
  ]);
  expect(logged().sort()).toEqual(["after skipped=0", "computed=1", "gate", "in child=1", "other name=1", "plain=1"]);
  expect([read("data/third.txt"), list().includes("data/first.txt")]).toEqual(["rows", false]);
  expect(imported.status).toBe(0);
  const notes = JSON.parse(imported.stdout).packages.flatMap(({ notes }) => notes);
  expect(
    notes
      .flatMap(({ where, message }) => /^It waits for (.*)\. The/.exec(message)?.[1].replace(/^/, `${where}: `) ?? [])
      .sort(),
  ).toEqual([
    'after skipped: "fill b" because it reads the table b, which that writes',
    'computed: "fill e" because it reads the table e, which that writes',
    'copy again: "copy" because it reads second.txt, which that writes',
    'in child: "fill" because it reads the table c, which that writes',
    'loop/other name: "fill d" because it reads the table d, which that writes',
    'plain: "deep" because it reads the table a, which that writes',
    'tidy: "copy" because it removes first.txt, which that reads',
  ]);
  expect(read("out/p.ts")).toContain('// It waits for "deep" because it reads the table a');
  expect(read("out/p.ts")).toContain('.after(deep, { on: "completion" })');
});

test("tasks that would undo each other's writes are linked, so that the rows stay", async () => {
  const work = [fill("fill", "a"), sql("empty", "DELETE FROM a"), sql("mend", "UPDATE b SET n = n + 1")];
  const tasks = [
    sequence("work", { tasks: [...work, sql("load", "INSERT b SELECT 1")] }),
    sql("sum", "INSERT log SELECT 'sum', SUM(a.n + b.n) FROM a, b"),
  ];
  const files = { "p.dtsx": packageOf({ connections: [database()], tasks, links: [["work", "sum"]] }) };
  const { run, logged } = workspaceWith(files, TABLES);
  await run("p.dtsx");
  expect(logged()).toEqual(["sum=3"]);
});

test("a race that only the run finds has a way out that needs no code", async () => {
  const late = fill("fill", "h", { expressions: { SqlStatementSource: '"INSERT " + @Table + " VALUES (1)"' } });
  const files = {
    "p.dtsx": packageOf({
      connections: [database()],
      variables: { Table: "h" },
      tasks: [assign("pick", '@Table = "a"'), late, count("count", "a")],
      links: [["pick", "fill"]],
    }),
  };
  const [together, inTurn] = [workspaceWith(files, TABLES), workspaceWith(files, TABLES)];
  const [refused, done] = await Promise.all([
    together.run("p.dtsx --json", 1),
    inTurn.command("dtexec /F p.dtsx /Conn 'DW;sqlite:test.db' /M 1"),
  ]);
  expect(refused).toContain("--concurrency 1");
  expect(refused).not.toContain(".after()");
  expect(refused).toContain('"tasks"');
  expect([done.status, inTurn.logged()]).toEqual([0, ["count=1"]]);
});
