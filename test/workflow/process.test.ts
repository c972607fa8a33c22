import { once } from "node:events";
import { chmodSync, readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { inspect } from "node:util";
import { param, run, runProcess, t, workflow } from "rowfuse";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { start } from "../src/command.js";
import { folderWith } from "../support/folder.js";

const node = (script, args = [], options = {}) => runProcess(process.execPath, ["-e", script, "--", ...args], options);
const sh = (script, options = {}) => runProcess("sh", ["-c", script], options);
const perform = (task, options = {}) => run(task, { checkpoint: false, ...options });
const resultOf = async (task, name, options = {}) => (await perform(task, options)).value(task.result[name]);
const failureOf = (task, options = {}) =>
  perform(task, options).then(
    () => expect.unreachable(),
    (error) => error,
  );

describe("a program", () => {
  test("gets each argument as it is, and each value as its canonical text", async () => {
    const texts = ["a b", "", "$HOME; `id` | *", "'\"\\\n", "ü"];
    const refs = [param("d", t.decimal(5, 2)), param("day", t.date()), param("b", t.boolean()), param("x", t.bytes())];
    const task = node("console.log(JSON.stringify(process.argv.slice(1)))", [...texts, 7, 8n, ...refs]);
    const params = { d: "1.5", day: "2024-02-29", b: true, x: Uint8Array.of(1, 32) };
    const printed = JSON.parse(await resultOf(task, "stdout", { params }));
    expect(printed).toEqual([...texts, "7", "8", "1.50", "2024-02-29", "true", "0120"]);
  });

  test("is not started with a null, a NUL or a wrong option", async () => {
    const { cwd, list } = folderWith();
    for (const task of [
      runProcess("touch", ["made", param("p", t.string().nullable())]),
      runProcess("touch", ["made", "a\0b"]),
      runProcess("touch", ["made"], { env: { "A=B": "c" } }),
      runProcess("touch", ["made"], { successCodes: [] }),
    ])
      expect(await failureOf(task, { cwd })).toMatchObject({ code: "invalid_option" });
    expect(list()).toEqual([]);
    expect(() => runProcess("touch", { cwd: "made" })).toThrow("as a list");
    expect(() => runProcess("touch", [null])).toThrow("Argument 1 is null");
  });

  test("has its folder and variables, but not the run's parameters", async () => {
    onTestFinished(() => vi.unstubAllEnvs());
    for (const name of ["ROWFUSE_PARAM_KEY", "KEPT", "DROPPED"]) vi.stubEnv(name, "inherited");
    const script = '#!/bin/sh\necho "$(pwd -P),$ROWFUSE_PARAM_KEY,$KEPT,$DROPPED,$ADDED"';
    const { cwd } = folderWith({ "bin/show": script, "work/a": "" });
    chmodSync(join(cwd, "bin/show"), 0o755);
    const task = runProcess("bin/show", [], { cwd: "work", env: { ADDED: 1, DROPPED: null } });
    expect(await resultOf(task, "stdout", { cwd })).toBe(`${realpathSync(cwd)}/work,,inherited,,1\n`);
  });

  test("reads its input, finds it empty, or leaves it unread", async () => {
    const stdin = `\uFEFF${"€\r\n".repeat(200_000)}`;
    expect((await resultOf(runProcess("cat", [], { stdin }), "stdout")) === stdin).toBe(true);
    expect(await resultOf(runProcess("cat"), "stdout")).toBe("");
    expect(await resultOf(runProcess("true", [], { stdin }), "exitCode")).toBe(0);
  });

  test("succeeds by its successCodes alone", async () => {
    const task = sh("echo note >&2; exit 3", { successCodes: [3] });
    const report = await perform(task);
    expect([report.value(task.result.exitCode), report.value(task.result.stderr)]).toEqual([3, "note\n"]);
    expect(await failureOf(sh("exit 0", { successCodes: [3] }))).toMatchObject({ code: "process_failed" });
  });

  test("fails with its code or signal, and the end of its stderr", async () => {
    const { code, reason } = await failureOf(sh("seq 100000 >&2; exit 4", { stderr: "discard" }));
    expect(code).toBe("process_failed");
    expect(reason).toMatch(/^The program sh exited with code 4. Its stderr ends:\n +99981\n.*100000$/s);
    expect((await failureOf(sh("kill -KILL $$"))).reason).toBe("The program sh was ended by SIGKILL.");
  });

  test("shows no part of a secret when its stderr is cut", async () => {
    const key = param("key", t.string(), { sensitive: true });
    const task = node("console.error(process.argv[1].repeat(500) + '\\nbad', process.argv[1]); process.exit(1)", [key]);
    const { reason } = await failureOf(task, { params: { key: "ZZZZZZZZZZQ" } });
    expect(reason).toMatch(/ends:\n +\.\.\.\n +bad \*\*\*$/);
  });

  test.each([
    ["no-such-program", {}, "was not found"],
    ["./plain.txt", {}, "cannot be started (EACCES)"],
    ["true", { cwd: "gone" }, "There is no folder"],
  ])("says why %s %j did not start", async (program, options, why) => {
    const task = runProcess(program, ["hunter2"], options);
    const error = await failureOf(task, { cwd: folderWith({ "plain.txt": "" }).cwd });
    expect(error).toMatchObject({ code: "process_not_started", reason: expect.stringContaining(why) });
    expect(inspect([task, error], { depth: null })).not.toContain("hunter2");
  });
});

describe("output", () => {
  test("is whole up to the limit, and an error past it or if it is not text", async () => {
    expect((await resultOf(sh(`yes | head -c ${2 ** 24}`), "stdout")).length).toBe(2 ** 24);
    expect(await failureOf(sh(`yes | head -c ${2 ** 24 + 1}`))).toMatchObject({ code: "output_too_large" });
    expect(await failureOf(sh("yes >&2"))).toMatchObject({ code: "output_too_large" });
    expect(await failureOf(sh("printf '\\377'"))).toMatchObject({ code: "output_not_text" });
  });

  test("can be anything if it is discarded, and is then no result", async () => {
    const task = sh("head -c 100000000 /dev/zero >&2; printf '\\377' >&2; echo done", { stderr: "discard" });
    expect(await resultOf(task, "stdout")).toBe("done\n");
    expect(Object.keys(task.result)).toEqual(["exitCode", "stdout"]);
  });
});

describe.runIf(process.platform === "linux")("the whole tree is ended", () => {
  /** A process that notes its id once it is ready. It ends by itself if the test fails. */
  const sleeper = (setUp = "") => `sh -c '${setUp} echo $$ >> pids; exec sleep 60'`;
  const isAlive = (pid) => {
    try {
      return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
    } catch {
      return false;
    }
  };
  async function started({ read }, count) {
    const pids = () => read("pids").trim().split("\n");
    await expect.poll(pids, { timeout: 30_000 }).toHaveLength(count);
    return pids();
  }

  test("on cancellation, first by SIGTERM and then by SIGKILL", async () => {
    const folder = folderWith({ pids: "" });
    const cancellation = new AbortController();
    const tree = `trap 'touch told; exit' TERM; (${sleeper()} &); setsid ${sleeper('trap "" TERM;')} & wait`;
    const failure = failureOf(sh(tree), { cwd: folder.cwd, signal: cancellation.signal });
    const pids = await started(folder, 2);
    cancellation.abort();
    expect(await failure).toMatchObject({ name: "CancelledError" });
    expect(pids.filter(isAlive)).toEqual([]);
    expect(folder.list()).toContain("told");
  });

  test("on a timeout, though the program itself has exited", async () => {
    const { cwd, read } = folderWith();
    const job = workflow("w", [sh("sleep 60 & echo $! > pid").timeout("500ms")]);
    expect(await failureOf(job, { cwd })).toMatchObject({ code: "timeout" });
    expect(isAlive(read("pid").trim())).toBe(false);
  });

  test.each([
    ["as the program starts", `echo $$ >> pids; kill -KILL $0; ${sleeper()}`, 1],
    ["later", `${sleeper()} & ${sleeper()} & until [ $(wc -l < pids) = 2 ]; do sleep 0.02; done; kill -KILL $0`, 2],
  ])("when rowfuse is killed %s", async (_, script, count) => {
    const task = `runProcess("sh", ["-c", ${JSON.stringify(script)}, process.pid])`;
    const folder = folderWith({ pids: "", "job.js": `import { runProcess } from "rowfuse"; export default ${task};` });
    await once(start(folder.cwd, 'exec "$ROWFUSE" run job.js').child, "exit");
    const pids = folder.read("pids").trim().split("\n").slice(0, count);
    expect(pids.filter(Number)).toHaveLength(count);
    await expect.poll(() => pids.filter(isAlive), { timeout: 30_000 }).toEqual([]);
  });

  test("when its watcher is killed", async () => {
    const { cwd, read } = folderWith();
    // The program's stdin is closed only once rowfuse has heard that it started.
    const task = sh("cat; sleep 60 & echo $! > pid; kill -KILL $PPID; wait", { stdin: "" });
    const failure = await failureOf(task, { cwd });
    expect(failure).toMatchObject({ code: "process_failed", reason: expect.stringContaining("that watched it") });
    expect(isAlive(read("pid").trim())).toBe(false);
  });
});

describe("a command line", () => {
  const { raw } = String;

  test.each([
    ["", []],
    [' a\t "b c"  $HOME|* ', ["a", "b c", "$HOME|*"]],
    [raw`a\\\b d"e f"g h`, [raw`a\\\b`, "de fg", "h"]],
    [raw`a\\\"b c`, [raw`a\"b`, "c"]],
    [raw`a\\\\"b c" d`, [raw`a\\b c`, "d"]],
    ['"" \'a b\' "open  ', ["", "'a", "b'", "open  "]],
    ['"a""b c """d"""', ['a"b', "c", '"d"']],
  ])("%s is split as Windows would", async (line, args) => {
    const { cwd } = folderWith({ "echo.js": "console.log(JSON.stringify(process.argv.slice(2)))" });
    const task = runProcess(process.execPath, param("line", t.string()));
    expect(JSON.parse(await resultOf(task, "stdout", { cwd, params: { line: `echo.js ${line}` } }))).toEqual(args);
  });

  test("may succeed with any exit code, but not by a signal", async () => {
    expect(await resultOf(runProcess("sh", '-c "exit 42"', { successCodes: "any" }), "exitCode")).toBe(42);
    expect(await failureOf(sh("kill $$", { successCodes: "any" }))).toMatchObject({ code: "process_failed" });
  });
});
