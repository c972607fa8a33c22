import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { serverWith } from "../support/tds/fixture.js";
import { conmgrOf, dtsConfigOf, element, idOf, packageOf, paramsOf } from "./builder.js";
import { assign, database, file, ftp, log, program, runPackage, script, sql } from "./parts.js";
import { workspaceWith } from "./workspace.js";

const password = (tag, Name, text) => element(tag, { "DTS:Name": Name, Sensitive: 1 }, text);
const computed = (expression) => ({ value: "", expression });
const echo = (name, Arguments) => [
  program(name, { Executable: "printf", Arguments: `"%s " ${Arguments}`, StandardOutputVariable: "User::Printed" }),
  log(`${name} got`, "User::Printed"),
];

/** Each variable, and the value that a run must see. Every secret has "hush" in it. */
const VARIABLES = {
  FtpPassword: ["hush1"],
  Settings: ["Server=x;Pwd=hush2;App=y"],
  Url: ["https://me:hush3@example.com/a?sig=hush4&b=1"],
  Joined: [computed('"User=me;Password=" + @Word + ";"'), "User=me;Password=hush5;"],
  Word: [computed("@Inner"), "hush5"],
  Inner: ["hush5"],
  Escaped: [computed(String.raw`"a\\b\tpwd=hush\\6\nnext \"line\""`), 'a\\b\tpwd=hush\\6\nnext "line"'],
  Split: [computed('"pwd=" + "hush7"'), "pwd=hush7"],
  ApiKey: ["saved", "hush8"],
};
const ORDINARY = {
  Passenger: "Pass=3",
  Token: ",",
  PasswordFile: "a.txt",
  Reminder: "Your password is due.\r\nChange it.",
};

const FILES = {
  "Project.params": paramsOf({ ClientSecret: "hush9" }),
  "Shared.conmgr": conmgrOf(database("Shared", { ConnectionString: "Data Source=x;User ID=me;Password=hush10;" })),
  "p.dtsConfig": dtsConfigOf({ "\\Package.Variables[User::ApiKey].Properties[Value]": "hush8" }),
  "child.dtsx": packageOf({
    connections: [database()],
    variables: { FtpPassword: "hush11" },
    steps: [log("child", "User::FtpPassword")],
  }),
  "p.dtsx": packageOf({
    connections: [
      database(),
      database("Late", { expressions: { Password: "@Late" } }),
      database("Own", {
        ConnectionString: "Data Source=x;User ID=me;",
        inner: [password("DTS:Password", "Password", "hush12")],
      }),
    ],
    configurations: [{ ConfigurationType: 1, ConfigurationString: "p.dtsConfig" }],
    annotations: { Package: "Log in as me, password: hush13" },
    parameters: { Pin: { value: "hush14", Sensitive: true } },
    variables: {
      ...Object.fromEntries(Object.entries(VARIABLES).map(([name, [saved]]) => [name, saved])),
      ...ORDINARY,
      Printed: "",
      Late: "",
    },
    steps: [
      ...Object.keys({ ...VARIABLES, ...ORDINARY })
        .reverse()
        .map((name) => log(name, `User::${name}`)),
      assign("set early", '@Late = "hush23"'),
      sql("late", "SELECT 1", { on: "Late" }, { Disabled: true }),
      log("project", "$Project::ClientSecret"),
      log("parameter", "$Package::Pin"),
      runPackage("run child", { inProject: "child.dtsx" }),
      ...echo("sqlcmd", "-U me -Phush15 -P hush16"),
      program("net", { Executable: "true", Arguments: String.raw`use Z: \\host\share hush24 /user:me` }),
      ...echo("bcp", "-w -T /p /q"),
      sql(
        "in SQL",
        "UPDATE users SET password = N'hush''17'; INSERT log SELECT 'SQL', password FROM users WHERE secret = 'Y'",
      ),
      sql("shared", "CREATE LOGIN me WITH PASSWORD = 'hush18'", { on: "Shared" }, { Disabled: true }),
      sql("own", "SELECT 1", { on: "Own" }, { Disabled: true, expressions: { Description: '"pwd=hush19" +' } }),
      log("broken", undefined, { Disabled: true, expressions: { SqlStatementSource: '"pwd=hush20" + + 1' } }),
      script(
        "script",
        'var to = new NetworkCredential("me", "hush21");\nstring password = "hush22";',
        {},
        { Disabled: true },
      ),
    ],
  }),
};

test("no secret is written or shown, and a run still has each, and all ordinary text", async () => {
  const { command, run, list, read, logged } = workspaceWith(
    FILES,
    "create table users (password, secret); insert into users values ('', 'Y')",
  );
  const [imported, printed] = await Promise.all([
    command("import p.dtsx --out out --json"),
    run("p.dtsx --log events.jsonl"),
  ]);
  const written = list().filter((name) => /^out\/.*\.(ts|md|cs)$|jsonl$/.test(name));
  expect([imported.status, written.length]).toEqual([0, 7]);
  expect([imported.stdout, imported.stderr, printed, ...written.map(read)].join("\n").match(/.*hush.*/g)).toBeNull();
  for (const text of ["Pass=3", 'default: ","', "a.txt", "secret = 'Y'", "password is due", "-w -T /p /q"])
    expect(read("out/p.ts")).toContain(text);
  expect(logged().sort()).toEqual(
    [
      ...Object.entries(VARIABLES).map(([name, values]) => `${name}=${values.at(-1)}`),
      ...Object.entries(ORDINARY).map((entry) => entry.join("=")),
      ...["project=hush9", "parameter=hush14", "child=hush11", "SQL=hush'17"],
      ...["sqlcmd got=-U me -Phush15 -P hush16 ", "bcp got=-w -T /p /q "],
    ].sort(),
  );
});

test("a saved password goes only to the saved server", async () => {
  const [saved, other] = [await serverWith(), await serverWith()];
  const ConnectionString = `Data Source=127.0.0.1,${saved.port};Initial Catalog=test;User ID=sa;Password=Test-Passw0rd;Encrypt=False`;
  const { command } = workspaceWith({
    "p.dtsx": packageOf({ connections: [database("DW", { ConnectionString })], steps: [sql("ask", "SELECT 1")] }),
  });
  const moved = `/Par 'CM.DW.ServerName;127.0.0.1,${other.port}'`;
  const statusOf = async (more) => (await command(`dtexec /F p.dtsx ${more}`)).status;
  expect(await Promise.all(["", moved].map(statusOf))).toEqual([0, 1]);
  expect(await statusOf(`${moved} /Par 'CM.DW.Password;Test-Passw0rd'`)).toBe(0);
});

test("packages whose connections share a name each log in with their own password", async () => {
  const { port } = await serverWith();
  const withPassword = (Password, ...steps) =>
    packageOf({
      connections: [
        database("DW", {
          ConnectionString: `Data Source=127.0.0.1,${port};Initial Catalog=test;User ID=sa;Password=${Password};Encrypt=False`,
        }),
      ],
      steps,
    });
  const { command } = workspaceWith({
    "p.dtsx": withPassword(
      "Another-Passw0rd",
      sql("off", "SELECT 1", {}, { Disabled: true }),
      runPackage("child", { inProject: "child.dtsx" }),
    ),
    "child.dtsx": withPassword("Test-Passw0rd", sql("ask", "SELECT 1")),
  });
  expect(await command("run p.dtsx --quiet --no-checkpoint")).toMatchObject({ status: 0, stderr: "" });
});

test("a saved password stays with its server, however another connection of its name comes to differ", async () => {
  const [home, other] = [await serverWith(), await serverWith()];
  const at = ({ port }, secret?) =>
    `Data Source=127.0.0.1,${port};Initial Catalog=test;User ID=sa;${secret ? `Password=${secret};` : ""}Encrypt=False`;
  const ask = (name, more = {}) => sql(name, "SELECT 1", {}, more);
  const saved = (more = {}) =>
    database("DW", {
      ConnectionString: at(home),
      inner: [password("DTS:Password", "Password", "Test-Passw0rd")],
      ...more,
    });
  const child = (name, settings) => ({
    [`${name}.dtsx`]: packageOf({ connections: [saved()], steps: [ask("ask")], ...settings }),
  });
  const configured = (name, property, value) => ({
    ...child(name, { configurations: [{ ConfigurationType: 1, ConfigurationString: `${name}.dtsConfig` }] }),
    [`${name}.dtsConfig`]: dtsConfigOf({ [`\\Package.Connections[DW].Properties[${property}]`]: value }),
  });
  const worked = (name, property, value) =>
    child(name, { connections: [saved({ expressions: { [property]: `"${value}"` } })] });
  const children = {
    ...configured("own", "ConnectionString", at(other, "Wrong-Passw0rd")),
    ...configured("moved", "ServerName", `127.0.0.1,${other.port}`),
    ...configured("stays", "ConnectionString", at(home)),
    ...worked("led", "ConnectionString", at(other)),
    ...worked("kept", "ServerName", `127.0.0.1,${home.port}`),
  };
  const names = ["own", "moved", "stays", "led", "kept", "middle"];
  const { command } = workspaceWith({
    "p.dtsx": packageOf({
      connections: [saved()],
      tasks: [ask("ask"), ...names.map((name) => runPackage(name, { inProject: `${name}.dtsx` }))],
    }),
    ...children,
    "middle.dtsx": packageOf({
      connections: [file("Last", "C:\\Away\\last.dtsx")],
      steps: [runPackage("last", { connection: "Last" })],
    }),
    ...child("away/last", { connections: [database("DW", { ConnectionString: at(other) })] }),
  });
  const { stdout } = await command("run p.dtsx --map-path 'C:\\Away=away' --quiet --no-checkpoint --json");
  const { error, tasks = error.report.tasks } = JSON.parse(stdout);
  const succeeded = tasks.filter(({ succeeded, task }) => succeeded > 0 && task.endsWith("/ask"));
  // Both servers would take the saved password, so the others were not given it.
  expect(succeeded.map(({ task }) => task.split("/")[1]).sort()).toEqual(["ask", "kept", "stays"]);
});

test("a saved FTP password does not follow a connection that is repointed", async () => {
  const heard = [];
  const server = createServer((socket) => {
    socket.on("error", () => {}).write("220 Ready\r\n");
    socket.setEncoding("utf8").on("data", (line: string) => {
      if (line.startsWith("PASS")) heard.push(line.trim());
      socket.write(line.startsWith("USER") ? "331 Go on\r\n" : "530 No\r\n");
    });
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  const supplier = {
    ...{ name: "Supplier", kind: "FTP", tag: "FtpConnection", ServerName: "files.invalid", ServerUserName: "etl" },
    inner: [password("DTS:ServerPassword", "ServerPassword", "hush")],
  };
  const remove = { ConnectionName: idOf("Supplier"), TaskOperationType: "DeleteRemote", TaskRemotePath: "/a" };
  const { command } = workspaceWith({
    "p.dtsx": packageOf({ connections: [supplier], steps: [ftp("remove", remove)] }),
  });
  const moved = `dtexec /F p.dtsx /Conn 'Supplier;127.0.0.1:${server.address().port}'`;
  const [refused] = await Promise.all([command(moved), command(`${moved} /Par 'CM.Supplier.ServerPassword;given'`)]);
  expect(heard).toEqual(["PASS given"]);
  expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining("Supplier.password") });
});
