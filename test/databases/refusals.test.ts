import { cpSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { inspect } from "node:util";
import { CompileError, dataFlow, env, explain, odbc, postgres, rows, source, sql, sqlite, sqlServer, t } from "rowfuse";
import { expect, it } from "vitest";
import { ROOT, rowfuse, shell } from "../src/command.js";
import { folderWith } from "../support/folder.js";

const COLUMNS = { id: t.int(), name: t.string() };
const flow = source(rows([], COLUMNS));
const db = sqlite("none.db");
const table = db.table("t", COLUMNS);

async function errorOf(build) {
  const planned = async (end) => explain(dataFlow("flow", [end.discard?.() ?? end]));
  return Promise.resolve()
    .then(build)
    .then(planned)
    .then(
      () => expect.unreachable(String(build)),
      (error) => error,
    );
}

async function refusalsOf(...builds) {
  const errors = await Promise.all(builds.map(errorOf));
  for (const error of errors) expect(error).toBeInstanceOf(CompileError);
  return errors.map(({ code, reason }) => `[${code}] ${reason}`);
}

it("refuses SQL whose values would not be bound as they were meant", async () => {
  expect(
    await refusalsOf(
      () => db.query("select 1", COLUMNS),
      () => sql`select ${undefined}`,
      () => sql`select ${new Date(0)}`,
      () => sql`select 1 where id in (${[]})`,
      () => sql`select 1 where name = '${"a"}'`,
      () => sql`select 1 where name like '%${"a"}%'`,
      () => flow.sqlCommand(db, (row) => sql`select ${row.id + 1}`),
      () => flow.sqlCommand(db, (row) => `select ${row.id}`),
      () => flow.sqlCommand(db, (row) => sql`select ${row.nome}`),
      () => flow.sqlCommand(db, (_, out) => sql`select ${out.total}`),
    ),
  ).toMatchInlineSnapshot(`
    [
      "[invalid_argument] query() takes SQL that is tagged with sql.",
      "[invalid_argument] A value in this SQL is undefined.",
      "[invalid_argument] A value in this SQL is a value of type Date.",
      "[invalid_argument] A list in this SQL is empty.",
      "[invalid_argument] A value stands inside quotes, where it would not be bound.",
      "[invalid_argument] A value stands inside quotes, where it would not be bound.",
      "[invalid_argument] A piece of SQL, or a column in one, is not a value, so it cannot be turned into text or computed with.",
      "[invalid_argument] A piece of SQL, or a column in one, is not a value, so it cannot be turned into text or computed with.",
      "[unknown_column] There is no column "nome" in the flow.",
      "[unknown_column] There is no column "total" in its outputs.",
    ]
  `);
  expect(sql`select 'a'${sql`, 'b'`}`.parts.join("")).toBe("select 'a', 'b'");
});

it("refuses loads and lookups whose options do not agree", async () => {
  expect(
    await refusalsOf(
      () => flow.to(db.table("t", { mode: "merge" })),
      () => flow.to(db.table("t", { mode: "upsert" })),
      () => flow.to(db.table("t", { key: "id" })),
      () => flow.to(db.table("t", { mode: "delete", key: "code" })),
      () => flow.to(db.table("t", { creat: true })),
      () => flow.to(db.table("t", { create: "yes" })),
      () => flow.to(db.table("a..b")),
      () => source(db.table("t")),
      () => flow.lookup(rows([], COLUMNS), { on: "id", cache: "partial" }),
      () => flow.lookup(table, { on: "id", cache: "full", cacheSize: "1MB" }),
      () => flow.lookup(table, { on: "id", cacheSize: "lots" }),
      () => flow.lookup(table, { on: "id", query: sql`select 1` }),
      () => flow.lookup(table, { on: "id", query: (keys) => sql`select ${keys.name}` }),
      () => flow.lookup(table, { on: "id", cache: "full", query: (keys) => sql`select ${keys.id}` }),
    ),
  ).toMatchInlineSnapshot(`
    [
      "[invalid_option] The option mode cannot be "merge" here.",
      "[invalid_option] To upsert, a table needs its key.",
      "[invalid_option] To append, a table needs no key.",
      "[unknown_column] There is no column "code" in the destination.",
      "[unknown_option] There is no option "creat".",
      "[invalid_option] The option create cannot be "yes".",
      "[invalid_argument] A table cannot be named "a..b".",
      "[no_columns] A source needs its columns declared.",
      "[invalid_option] Only a database can be asked for some keys' rows.",
      "[invalid_option] The option cacheSize is for a partial cache, not "full".",
      "[invalid_option] The option cacheSize cannot be "lots".",
      "[invalid_option] A lookup's query is a function of the keys that returns SQL.",
      "[invalid_option] A lookup's query must use the keys, and nothing else of them.",
      "[invalid_option] A full cache reads its whole reference, so it has no use for a query.",
    ]
  `);
});

it("refuses connections that cannot be read, and quotes no part of them", async () => {
  const databases = [
    () => postgres(undefined),
    () => postgres(env("ROWFUSE_UNSET")),
    () => postgres("postgres://me:hunter2/x@host/db"),
    () => postgres("postgres://me:1234?hunter2@host/db"),
    () => postgres("postgres://me:hunter2%@host/db"),
    () => postgres("host=h password=hunter2"),
    () => postgres("postgres://host/db", { pasword: "hunter2" }),
    () => sqlServer("Server=h;User ID=me;Password=a;hunter2=b"),
    () => sqlServer("Server=h;User ID=me;Password=a;hunter2"),
    () => sqlServer("Server=h;User ID=me;Password='hunter2"),
    () => odbc("DSN=a;PWD={hunter2"),
    () => sqlite(":memory:"),
    () => sqlite("Data Source=a.db;Password=hunter2"),
  ];
  const builds = databases.map((make) => () => source(make().table("t", COLUMNS)));
  expect(await refusalsOf(...builds)).toMatchInlineSnapshot(`
    [
      "[invalid_argument] postgres() takes text that says where the database is, not undefined.",
      "[missing_parameter] The environment variable ROWFUSE_UNSET is not set.",
      "[invalid_connection] The database's URL cannot be read.",
      "[invalid_connection] The database's URL cannot be read.",
      "[invalid_connection] The database's URL cannot be read.",
      "[invalid_connection] The database's URL cannot be read.",
      "[unknown_option] There is no option "pasword".",
      "[invalid_connection] Part 4 of the connection string is not a setting that rowfuse has.",
      "[invalid_connection] Part 4 of the connection string cannot be read.",
      "[invalid_connection] Part 3 of the connection string cannot be read.",
      "[invalid_connection] Part 2 of the connection string cannot be read.",
      "[invalid_connection] sqlite() takes the path of a file.",
      "[invalid_connection] sqlite() takes the path of a file.",
    ]
  `);
  expect(inspect(await Promise.all(builds.map(errorOf)), { depth: 9 })).not.toContain("hunter2");
});

it("prints no secret with a flow", () => {
  const secret = postgres("postgres://me:hunter2@host/db", { password: "hunter2" });
  const loading = dataFlow("flow", [flow.to(secret.table("t"))]);
  expect(inspect(loading, { depth: null, showHidden: true }) + JSON.stringify(secret)).not.toContain("hunter2");
});

it.each([
  ["sqlServer", "mssql", "Server=127.0.0.1;User ID=me"],
  ["postgres", "pg", "postgres://127.0.0.1/db"],
  ["odbc", "odbc", "DSN=none"],
])("says what to install for %s", async (dialect, name, connection) => {
  const { cwd } = folderWith({ "package.json": '{ "type": "module" }' });
  cpSync(join(ROOT, "dist"), join(cwd, "dist"), { recursive: true, filter: (path) => !path.endsWith("types") });
  mkdirSync(join(cwd, "node_modules"));
  for (const needed of ["ts-morph", "acorn", "immer"])
    symlinkSync(join(ROOT, "node_modules", needed), join(cwd, "node_modules", needed));
  const { status, stderr } = await shell(cwd, `node dist/cli.cjs infer ${dialect} '${connection}' --table t`);
  expect([status, stderr]).toEqual([
    2,
    expect.stringMatching(`needs the package ${name}, which is not installed.\n  fix: Run: npm install ${name}\n$`),
  ]);
});

it.each([
  ["infer", "takes a file, or one of sqlServer, postgres, sqlite, odbc, then a connection"],
  ["infer sqlite a.db", "takes --table or --query"],
  ["infer sqlite a.db --table t --threads 2", "has no option --threads"],
  ["run a.ts --table t", "has no option --table"],
])("refuses rowfuse %s", async (args, complaint) => {
  expect(await rowfuse(folderWith().cwd, args)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(complaint),
  });
});
