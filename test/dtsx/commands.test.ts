import { once } from "node:events";
import { describe, expect, test } from "vitest";
import { start } from "../src/command.js";
import { conmgrOf, dtsConfigOf, idOf, packageOf, paramsOf } from "./builder.js";
import { database, file, fileSystem, log, program, script, sql } from "./parts.js";
import { workspaceWith } from "./workspace.js";

/** It fails until there is a table `later`. */
const RESTARTABLE = packageOf({
  connections: [database(), file("Made", "C:\\Data\\made")],
  steps: [
    log("first"),
    sql("second", "INSERT log SELECT 'second', count(*) FROM later"),
    fileSystem("third", { TaskOperationType: "CreateDirectory", TaskSourcePath: idOf("Made") }),
  ],
});

test("run refuses an unmapped path before any task, and goes on from a failure with --resume", async () => {
  const { command, run, logged, plain, list } = workspaceWith({ "p.dtsx": RESTARTABLE });
  const { status, stderr } = await command("run p.dtsx --connection DW=test.db");
  expect([status, logged()]).toEqual([2, []]);
  expect(stderr).toMatch(/C:\\+Data\\+made.*--map-path/s);
  const failed = await run("p.dtsx", 1);
  expect([stderr, failed].map((text) => text.includes("add --resume"))).toEqual([false, true]);
  expect(stderr + failed).not.toMatch(/rowfuse-package|\.ts:/);
  plain.exec("create table later (x)");
  await run("p.dtsx --resume");
  expect(logged()).toEqual(["first", "second=0"]);
  expect(list()).toEqual(["data", "data/made", "p.dtsx", "test.db"]);
});

test("a package that cannot run is told what its command can do, and of no file that is not there", async () => {
  const { command, logged } = workspaceWith({
    "script.dtsx": packageOf({ steps: [script("Tidy up", "class ScriptMain {}")] }),
    "p.dtsx": packageOf({ connections: [database()], variables: { C: 0 }, steps: [log("C", "User::C")] }),
  });
  const [unfinished, misset] = await Promise.all([
    command("run script.dtsx"),
    command(String.raw`dtexec /F p.dtsx /Conn 'DW;sqlite:test.db' /Set '\Package.Variables[User::C].Value;many'`),
  ]);
  expect(unfinished.stderr).toMatch(/Tidy up: Port its C# script\.\n {2}fix: .*rowfuse import PATH/);
  expect(misset.stderr).toMatch(
    /cannot use a value that it was given:\n.*The variable C.*\n {2}fix: Correct its \/Set/,
  );
  expect([unfinished.status, misset.status, logged()]).toEqual([2, 1, []]);
});

describe("dtexec", () => {
  const result = (name, status) => ({
    status,
    stdout: `DTExec: The package execution returned DTSER_${name} (${status}).\n`,
  });

  test("applies its options from left to right, abbreviated and quoted as SQL Server Agent does", async () => {
    const names = ["User::A", "User::B", "User::C", "$Package::Day", "$Project::Region"];
    const { command, logged } = workspaceWith({
      "project/p.dtproj": "<Project/>",
      "project/DW.conmgr": conmgrOf(database()),
      "project/Project.params": paramsOf({ Region: "north" }),
      "project/Load.dtsx": packageOf({
        parameters: { Day: 1 },
        variables: { A: "", B: "", C: 0 },
        steps: [...names.map((name) => log(name.split("::")[1], name)), log("off")],
      }),
      "job.dtsConfig": dtsConfigOf({
        "\\Package.Variables[User::A].Properties[Value]": "early",
        "\\Package.Variables[User::B].Properties[Value]": "configured",
        "\\Package.Variables[User::Other].Properties[Value]": "for another package",
      }),
      "more.txt": '/Set "\\Package.Variables[User::C].value;3"\r\n/Set \\Package\\off.Disable;True\r\n',
    });
    const options = String.raw`/Proj project/p.dtproj -PACKAGE '"load.dtsx"' /conf job.dtsConfig /Com more.txt
      /SET '"\Package.Variables[User::A].Properties[Value]";"a;b c"' /CONNECTION '\"DW\";\"sqlite:test.db\"'
      /Par '"$Package::Day(Int32)";7' /Parameter '$Project::Region;south' /Par '"$ServerOption::SYNCHRONIZED(Boolean)";True'
      /M ' -1 ' /X86 /DECRYPT hush /CHECKPOINTING OFF /CALLERINFO SQLAGENT /REPORTING E`;
    const { stderr, ...outcome } = await command(`dtexec ${options.replaceAll("\n", " ")}`);
    expect(outcome).toEqual(result("SUCCESS", 0));
    expect(stderr).toMatch(/^rowfuse: \/Decrypt is passed over.*\nrowfuse: .* nothing at .*User::Other.*\n$/);
    expect(stderr).not.toContain("hush");
    expect(logged()).toEqual(["A=a;b c", "B=configured", "C=3", "Day=7", "Region=south"]);
  });

  test("runs nothing of a folder, lists its options, and does not validate a Windows login", async () => {
    const { command, logged } = workspaceWith({ "project/p.dtsx": RESTARTABLE });
    const [folder, help, login] = await Promise.all(
      ["/F project /Conn 'DW;test.db'", "'/?'", "/F project/p.dtsx /Conn 'Made;made' /Va"].map((args) =>
        command(`dtexec ${args}`),
      ),
    );
    expect([folder.status, logged()]).toEqual([6, []]);
    expect(help).toMatchObject({ status: 0, stdout: expect.stringMatching(/\/ConfigFile +\/Conf\n/) });
    expect(login).toMatchObject({ status: 1, stderr: expect.stringContaining("Windows") });
  });

  test("wins over a configuration file unless that is where the package says", async () => {
    const path = "\\Package.Variables[User::Day].Properties[Value]";
    const { command, logged } = workspaceWith({
      "my.dtsConfig": dtsConfigOf({ [path]: "saved" }),
      "p.dtsx": packageOf({
        connections: [database()],
        variables: { Day: "" },
        configurations: [{ ObjectName: "mine", ConfigurationType: 1, ConfigurationString: "C:\\cfg\\my.dtsConfig" }],
        steps: [log("day", "User::Day")],
      }),
    });
    const set = `/Set '${path};given'`;
    for (const more of ["", set, `${set} --map-path 'C:\\cfg=.'`])
      await command(`dtexec /F p.dtsx /Conn 'DW;test.db' ${more}`);
    expect(logged()).toEqual(["day=saved", "day=given", "day=saved"]);
  });

  test("validates without running, fails with 1, and restarts from a checkpoint", async () => {
    const { command, logged, plain, list } = workspaceWith({ "p.dtsx": RESTARTABLE });
    const dtexec = (more) => command(`dtexec /F p.dtsx /Conn 'DW;test.db' /Conn 'Made;made' ${more}`);
    expect([await dtexec("/Va"), logged()]).toMatchObject([result("SUCCESS", 0), []]);
    const failed = await dtexec("/CheckF saved.chk /Res ifPossible /MaxConcurrent 1");
    expect(failed).toMatchObject({
      ...result("FAILURE", 1),
      stderr: expect.stringContaining("succeeded Package/first"),
    });
    plain.exec("create table later (x)");
    expect(await dtexec("/CheckFile saved.chk /Restart force /Rep N")).toEqual({ ...result("SUCCESS", 0), stderr: "" });
    expect([logged(), list()]).toEqual([
      ["first", "second=0"],
      ["made", "p.dtsx", "test.db"],
    ]);
  });

  test("exits with 3 when it is cancelled", async () => {
    const { cwd } = workspaceWith({
      "p.dtsx": packageOf({ tasks: [program("wait", { Executable: "sleep", Arguments: "60" })] }),
    });
    const { child, ended } = start(cwd, 'exec "$ROWFUSE" dtexec /File p.dtsx');
    await once(child.stderr, "data");
    child.kill("SIGINT");
    expect(await ended).toMatchObject(result("CANCELED", 3));
  });

  test.each([
    ["/File gone.dtsx", 4, "no such file"],
    ["/File p.dtsx/within.dtsx", 5, "cannot be read"],
    ["/File cut.dtsx", 5, "not well-formed"],
    ["/File p.dtsx /Con x", 6, "no option /Con"],
    ["/File p.dtsx /Set '\\Package.Variables[User::Gone].Value;1'", 6, "nothing at"],
  ])("%s exits with %i", async (options, status, reason) => {
    const { command } = workspaceWith({ "p.dtsx": packageOf({}), "cut.dtsx": "<DTS:Executable" });
    expect(await command(`dtexec ${options}`)).toEqual({ status, stdout: "", stderr: expect.stringContaining(reason) });
  });
});
