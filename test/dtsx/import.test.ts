import { buffer } from "node:stream/consumers";
import { expect, test } from "vitest";
import yazl from "yazl";
import { conmgrOf, element, fileOf, packageOf, paramsOf } from "./builder.js";
import { FLOW, LOOPS, OUTSIDE, STATEMENTS, UNRUN } from "./fixtures.js";
import { ERRORS, LINKS } from "./order-fixtures.js";
import { bulkInsert, database, eachItem, forEach, log, program, runPackage, script, sequence, sql } from "./parts.js";
import { typeErrorsIn, workspaceWith } from "./workspace.js";

const PROJECT = {
  "DW.conmgr": conmgrOf(database()),
  "Project.params": paramsOf({ Region: "north" }),
  "Daily Load.dtsx": packageOf({ steps: [log("region", "$Project::Region")] }),
};

test("a folder becomes modules that pass strict tsc and rowfuse check, with a report", async () => {
  const fixtures = [STATEMENTS, LOOPS, LINKS, ERRORS, OUTSIDE, UNRUN, FLOW];
  const { command, read, list, cwd } = workspaceWith({
    ...Object.fromEntries(fixtures.map((each) => [`in/${each.name}.dtsx`, packageOf(each)])),
    "in/old/Errors.dtsx": packageOf({ ...ERRORS, format: 2 }),
    "in/obj/Copy.dtsx": "Left by a build",
  });
  expect(await command("import in --out out")).toEqual({
    status: 3,
    stdout: "8 packages: 7 converted in full, 1 with 1 item to finish. See out/REPORT.md.\n",
    stderr: "",
  });
  expect(read("out/REPORT.md")).toContain(
    "| Tidy up | script | Port its C\\# script. | unrun.scripts/tidy-up/script-main.cs |",
  );
  expect(
    list()
      .filter((name) => name.endsWith(".cs"))
      .map(read),
  ).toEqual(["// Tidies\nDts.TaskResult = 0;"]);
  expect(read("out/statements.ts")).toMatch(/^\/\/ Counts the stock each night.\n/);
  expect(read("out/old/errors.ts")).toBe(read("out/errors.ts"));
  const unrun = read("out/unrun.ts").replace(/\s+/g, " ");
  for (const code of [
    '"ftp://files.invalid:2121"',
    'user: "etl"',
    "{ using: { host, packageName, status }, result: { status: t.int(32) } }",
    "supplier.receive(remote, inbox, { overwrite: true })",
    'supplier.send(inbox, "/in")',
    'supplier.delete("/out/done.csv")',
    `EXEC \${sql.output(status)} = dbo.OpenBatch \${host}, \${sql.output(batch)} OUTPUT`,
  ])
    expect(unrun).toContain(code);
  const [errors, check] = await Promise.all([typeErrorsIn(cwd, "out/*.ts"), command("check out/unrun.ts")]);
  expect(errors).toBe("");
  expect(check).toMatchObject({ status: 0, stdout: expect.stringContaining("1 task is unfinished") });
});

const projectOf = (names) =>
  `<Project><Packages>${names.map((name) => `<Package Name="${name}"/>`).join("")}</Packages></Project>`;

test("a .dtproj gives the packages that it lists, and says which of them are missing", async () => {
  const { command, write } = workspaceWith({
    "p.dtproj": projectOf(["Listed.dtsx", "Gone.dtsx"]),
    "Listed.dtsx": packageOf({}),
    "Old backup.dtsx": "garbage",
  });
  const { status, stdout } = await command("import p.dtproj --out out --json");
  expect([status, JSON.parse(stdout)]).toMatchObject([
    0,
    { packages: [{ package: "Listed.dtsx" }], notes: [{ where: "Gone.dtsx" }] },
  ]);
  write("p.dtproj", "garbage");
  expect(await command("import p.dtproj --out out")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("p.dtproj"),
  });
});

test("a project and its .ispac give the same modules, and an edited one is not replaced", async () => {
  const zip = new yazl.ZipFile();
  for (const [name, text] of Object.entries(PROJECT)) zip.addBuffer(Buffer.from(text), encodeURIComponent(name));
  zip.end();
  const { command, read, write, logged } = workspaceWith({
    ...PROJECT,
    "p.dtproj": projectOf(Object.keys(PROJECT)),
    "p.ispac": await buffer(zip.outputStream),
  });
  expect(await command("import p.ispac --out out")).toMatchObject({ status: 0 });
  const edited = read("out/daily-load.ts").replace("'region'", "'edited'");
  write("out/daily-load.ts", edited);
  const [refused, ran] = await Promise.all([
    command("import p.dtproj --out out"),
    command("run out/daily-load.ts --connection DW=test.db"),
  ]);
  expect(refused).toMatchObject({ status: 1, stderr: expect.stringMatching(/daily-load.ts.*--overwrite/s) });
  expect([ran.status, logged(), read("out/daily-load.ts")]).toEqual([0, ["edited=north"], edited]);
  expect(await command("import p.dtproj --out out --overwrite")).toMatchObject({ status: 0 });
  expect(read("out/daily-load.ts")).toBe(edited.replace("'edited'", "'region'"));
});

test("a REPORT.md that no import wrote is not replaced", async () => {
  const { command, read, list } = workspaceWith({ "p.dtsx": packageOf({}), "out/REPORT.md": "# Sales\n" });
  expect(await command("import p.dtsx --out out")).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/REPORT.md.*--overwrite/s),
  });
  expect([read("out/REPORT.md"), list().includes("out/p.ts")]).toEqual(["# Sales\n", false]);
});

test("the report says why a package is unreadable, and names each setting that is not mapped", async () => {
  const handler = { steps: [log("heard")] };
  const unmapped = {
    "third-party": { name: "third-party", kind: "Acme.ZipTask, Acme" },
    WmiDataReaderTask: { name: "WmiDataReaderTask", kind: "WmiDataReaderTask", data: element("WMIDRTaskData") },
    Xml: sql("Xml", "SELECT 1", { ResultType: "ResultSetType_Xml", results: { 0: "User::Text" } }),
    Surprise: program("Surprise", { Executable: "x", Surprise: "yes" }),
    ExecutionValue: log("ExecutionValue", undefined, { ExecValueVariable: "User::Text" }),
    Connection: log("Connection", undefined, { expressions: { Connection: "@Text" } }),
    format: bulkInsert("format", { UseFormatFile: true }),
    "Gone.dtsx": runPackage("Gone.dtsx", { inProject: "Gone.dtsx" }),
    passwords: forEach("passwords", eachItem([["Server=x;Password=hunter2"]]), { "User::Text": 0 }, []),
    Propagate: log("Propagate", undefined, {
      handlers: { OnPostExecute: { variables: { "System::Propagate": false } } },
    }),
    OnProgress: log("OnProgress", undefined, { handlers: { OnProgress: handler } }),
    compile: log("compile", undefined, { Disabled: true }),
  };
  const { command } = workspaceWith({
    "a.dtsx": packageOf({
      connections: [database()],
      variables: { Text: "" },
      handlers: { OnPostExecute: handler },
      tasks: Object.values(unmapped),
      links: [["OnProgress", "compile", { EvalOp: 1, Expression: "1 +" }]],
    }),
    "cut.dtsx": packageOf({}).slice(0, -9),
    "encrypted.dtsx": fileOf(element("EncryptedData", { Salt: "x" })),
  });
  const { status, stdout, stderr } = await command("import . --out out --json");
  const { totals, packages } = JSON.parse(stdout);
  expect([status, stderr]).toEqual([1, expect.stringMatching(/cut.dtsx.*encrypted.dtsx.*ProtectionLevel/s)]);
  expect(totals).toMatchObject({ packages: 3, unfinished: 1, unreadable: 2, "third-party": 1, unmapped: 11 });
  expect(packages).toMatchObject([
    {
      items: Object.keys(unmapped).map((name) => ({
        where: expect.stringContaining(name),
        message: expect.stringContaining(name),
      })),
    },
    { status: "unreadable", error: expect.stringContaining("not well-formed") },
    { status: "unreadable", error: expect.stringContaining("wholly encrypted") },
  ]);
});

test("an unfinished task stops the run before any task starts, unless it is disabled", async () => {
  const { run, logged } = workspaceWith({
    "p.dtsx": packageOf({
      connections: [database()],
      parameters: { Skips: false },
      steps: [
        log("first"),
        sequence("off", { Disabled: true, tasks: [script("old", "")] }),
        script("notify", "", {}, { expressions: { Disable: "@[$Package::Skips]" } }),
        log("last"),
      ],
    }),
  });
  expect(await run("p.dtsx", 2)).toMatch(/1 task is unfinished:\s+Package\/notify: Port its C# script/);
  expect(logged()).toEqual([]);
  await run("p.dtsx --param Skips=true");
  expect(logged()).toEqual(["first", "last"]);
});
