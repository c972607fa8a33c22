import { statSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { shell } from "../src/command.js";
import { startSmtpServer } from "../support/smtp-server.js";
import { startTdsServer } from "../support/tds/index.js";
import { conmgrOf, dtsConfigOf, element, packageOf, paramsOf } from "./builder.js";
import { LOOPS, OUTSIDE, STATEMENTS } from "./fixtures.js";
import { ERRORS, LINKS } from "./order-fixtures.js";
import { assign, database, file, forLoop, log, runPackage, sql } from "./parts.js";
import { workspaceWith } from "./workspace.js";

/** A parent that runs the package as it is saved in each format, which is quicker than a run for each. */
function inFormats(settings, formats) {
  const steps = formats.map((format) => runPackage(`format ${format}`, { inProject: `${format}.dtsx` }));
  const links = steps.slice(1).map(({ name }, place) => [steps[place].name, name, { Value: 2 }]);
  const children = formats.map((format) => [`${format}.dtsx`, packageOf({ ...settings, format })]);
  return { "p.dtsx": packageOf({ tasks: steps, links }), ...Object.fromEntries(children) };
}

test("Execute SQL binds markers, sets results and takes its text from anywhere, after a bulk insert", async () => {
  const { run, logged } = workspaceWith({
    "p.dtsx": packageOf(STATEMENTS),
    "data/refresh.sql": "INSERT log VALUES ('file', ?)\r\n",
    "data/stock.txt": Buffer.from('sku|held\r\n"jam|40\r\ncafé|\r\n', "latin1"),
  });
  await run("p.dtsx --connection Managed=test.db --connection Bridged=test.db");
  expect(logged()).toEqual([
    ...["why?=GO", "tea=7", "@units tea=14", "bridged=tea", "most=40", 'variable="jam', "file=7", "year=2020"],
    ...['"jam=40', "café=0", "tea=2"],
  ]);
});

test("on SQL Server, the saved login is used, and procedures set variables", async () => {
  const server = await startTdsServer({ logins: { etl: "hush-hush" } });
  onTestFinished(() => server.close());
  const book = ({ name }) => ({ output: { entry: `${name}!` }, status: name.length });
  server.procedure("book", book, { parameters: "@name nvarchar(20), @entry nvarchar(30) output" });
  const login = `Data Source=127.0.0.1,${server.port};Initial Catalog=test;User ID=etl;Encrypt=False`;
  const password = element("DTS:Password", { "DTS:Name": "Password", Sensitive: 1 }, "hush-hush");
  const bind = (status, name, entry) => [
    [status, "User::Status", "ReturnValue"],
    [name, "User::Entry"],
    [entry, "User::Entry", "Output"],
  ];
  const { run, logged } = workspaceWith({
    "p.dtsx": packageOf({
      connections: [
        database(),
        database("Native", { ConnectionString: `${login};Provider=MSOLEDBSQL.1;Password=hush-hush` }),
        database("Managed", {
          kind: "ADO.NET:System.Data.SqlClient.SqlConnection",
          ConnectionString: login,
          inner: [password],
        }),
      ],
      variables: { Entry: "tea", Status: 0 },
      steps: [
        sql("exec", "EXEC ? = book ?, ? OUTPUT", { on: "Native", bind: bind(0, 1, 2) }),
        sql("procedure", "book", { on: "Managed", IsStoredProc: true, bind: bind("@status", "@name", "@entry") }),
        sql("odbc call", "{? = call book(?, ?)}", { on: "Native", bind: bind(1, 2, 3) }),
        sql("named", "SELECT 1; EXEC @s = book @name = @name, @entry = @entry OUTPUT", {
          on: "Managed",
          bind: bind("@s", "@name", "@entry"),
        }),
        log("entry", "User::Entry"),
        log("status", "User::Status"),
      ],
    }),
  });
  await run("p.dtsx");
  expect(logged()).toEqual(["entry=tea!!!!", "status=6"]);
});

test("loops set variables, which keep their values and are hidden by nearer ones", async () => {
  const files = { "data/in/a.csv": "", "data/in/b.txt": "", "data/in/old/c.csv": "" };
  const { run, logged } = workspaceWith({ ...inFormats(LOOPS, [6, 3]), ...files });
  await run("p.dtsx");
  const once = [
    ...["sum=12", "after=4", "inner sum=101", "inner sum=103", "outer sum=12", "last item=b"],
    ...["path=C:\\Data\\in\\a.csv", "path=C:\\Data\\in\\old\\c.csv", "name=a.csv", "name=b.txt", "stem=b"],
    ...["node=x", "node=y", "id=1", "listed item=p", "listed item=q", "package=Loops", "task=task"],
  ];
  expect(logged()).toEqual([...once, ...once]);
});

test("each kind of precedence constraint decides as in SSIS, and a failure path does not rescue the package", async () => {
  const { run, logged } = workspaceWith(inFormats(LINKS, [8, 2]));
  await run("p.dtsx", 1);
  const once = ["good", "forced", ...LINKS.tasks.map(({ name }) => name).filter((name) => name[0] === "+")];
  expect(logged().sort()).toEqual([...once, ...once].sort());
});

test("errors count and climb, handlers hear SSIS's tasks only, and a transaction is rolled back", async () => {
  const { run, logged } = workspaceWith({ "p.dtsx": packageOf(ERRORS) });
  expect(await run("p.dtsx")).not.toContain("rowfuse-package");
  expect(logged()).toEqual([
    ...["strict pass=a", "package heard=first"],
    ...["lenient pass=a", "package heard=second", "lenient pass=b", "package heard=second"],
    ...["own handler=a", "own handler=b", "package heard=silenced"],
    expect.stringMatching(/^why=(?!.*rowfuse-package).*missing/s),
    ...["kept", "before=watched", "before=once", "before=work", "work", "behind=work", "behind=once", "behind=watched"],
  ]);
});

test("files are copied, moved and deleted, programs run, and mail is sent", async () => {
  const { port, messages, stop } = await startSmtpServer();
  onTestFinished(stop);
  const names = ["report.txt", "loose.txt", "junk.txt", "backup/old.txt", "scratch/sub/x.txt", "gone/y.txt"];
  const { run, logged, list, read, cwd } = workspaceWith({
    "p.dtsx": packageOf(OUTSIDE),
    ...Object.fromEntries(names.map((name) => [`data/${name}`, name])),
  });
  await run(`p.dtsx --connection 'Mail=SmtpServer=127.0.0.1:${port};EnableSsl=False;'`);
  expect(list().flatMap((name) => /^data\/(.*)/.exec(name)?.[1] ?? [])).toEqual([
    ...["backup", "backup/old.txt", "moved", "moved/loose.txt", "moved/report.txt"],
    ...["report.txt", "scratch", "scratch/here"],
  ]);
  expect([read("data/backup/old.txt"), statSync(join(cwd, "data/report.txt")).mode & 0o222]).toEqual(["report.txt", 0]);
  expect(logged()).toEqual(["output=QUIET", "problem=oops"]);
  expect(messages).toMatchObject([
    {
      to: ["a@example.com", "b@example.com", "c@example.com"],
      subject: "Outside says QUIET",
      body: "All done.",
      headers: { importance: "high" },
      attachments: [{ name: "report.txt" }],
    },
    { to: ["d@example.com"], body: "report.txt", attachments: [{ name: "report.txt" }, { name: "loose.txt" }] },
  ]);
});

test("values reach child packages by bindings, inheritance and configurations", async () => {
  const configuration = (ConfigurationType, ConfigurationString, ConfigurationVariable?) => ({
    ObjectName: ConfigurationString,
    ConfigurationType,
    ConfigurationString,
    ConfigurationVariable,
  });
  const pathTo = (name) => `\\Package.Variables[User::${name}].Properties[Value]`;
  const { cwd, logged } = workspaceWith({
    "DW.conmgr": conmgrOf(database()),
    "Project.params": paramsOf({ Region: "north", Limit: 5 }),
    "config/old.dtsConfig": dtsConfigOf({
      [pathTo("FromFile")]: "configured",
      "\\Package\\skipped.Properties[Disable]": "-1",
    }),
    "p.dtsx": packageOf({
      connections: [
        file("Old", "C:\\Packages\\OLD.dtsx", { expressions: { ConnectionString: '@Place + "\\\\old.dtsx"' } }),
      ],
      parameters: { Day: 1 },
      variables: { Pass: 0, Shared: "parent's", Place: "test.db" },
      steps: [
        forLoop("twice", ["@Pass = 1", "@Pass <= 2", "@Pass = @Pass + 1"], {
          tasks: [
            runPackage("child", { inProject: "child.dtsx", bind: { Day: "User::Pass", Area: "$Project::Region" } }),
          ],
        }),
        runPackage("old", { connection: "Old" }),
        log("parent's day", "$Package::Day"),
        log("parent's variable", "User::Shared"),
      ],
    }),
    "child.dtsx": packageOf({
      parameters: { Day: 0, Area: "", Unbound: "default" },
      variables: {
        Count: 0,
        Line: {
          value: "",
          expression:
            '@[$Package::Area] + " " + @[$Package::Unbound] + " " + (DT_WSTR,9)(@[$Package::Day] + @[$Project::Limit] + @Count)',
        },
      },
      steps: [
        assign("count", "@Count = @Count + 100"),
        log("child", "User::Line"),
        runPackage("down", { inProject: "grandchild.dtsx" }),
      ],
    }),
    "grandchild.dtsx": packageOf({
      variables: { Seen: { value: "", expression: "@Shared" } },
      steps: [log("inherited", "User::Seen")],
    }),
    "elsewhere/old.dtsx": packageOf({
      format: 3,
      connections: [database("Own")],
      variables: { Copy: "saved", FromFile: "saved", Set: 1, Unset: 2 },
      configurations: [
        configuration(0, "User::Shared", pathTo("Copy")),
        configuration(0, "User::Place", "\\Package.Connections[Own].Properties[ConnectionString]"),
        configuration(1, "C:\\Config\\old.dtsConfig"),
        configuration(2, "ROWFUSE_TEST_SET", pathTo("Set")),
        configuration(2, "ROWFUSE_TEST_UNSET", pathTo("Unset")),
      ],
      steps: [
        assign("change", '@Copy = @Copy + " copy"'),
        ...["Copy", "FromFile", "Set", "Unset"].map((name) => log(name, `User::${name}`)),
        log("skipped"),
        sql("own", "INSERT log VALUES ('own connection', NULL)", { on: "Own" }),
      ],
    }),
  });
  const paths = "--map-path 'C:\\Config=config' --map-path 'C:\\Packages=elsewhere'";
  const command =
    'ROWFUSE_TEST_SET=8 "$ROWFUSE" run p.dtsx --quiet --connection DW=test.db --param Day=30 --param Limit=10';
  expect(await shell(cwd, `${command} ${paths}`)).toMatchObject({ status: 0, stderr: "" });
  expect(logged()).toEqual([
    ...["child=north default 111", "inherited=parent's", "child=north default 112", "inherited=parent's"],
    ...["Copy=parent's copy", "FromFile=configured", "Set=8", "Unset=2", "own connection"],
    ...["parent's day=30", "parent's variable=parent's"],
  ]);
});
