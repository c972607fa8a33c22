import { createHash, createHmac, randomBytes } from "node:crypto";
import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { inspect } from "node:util";
import { files, forEach, ftp, path, sftp } from "rowfuse";
import ssh2 from "ssh2";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { rowfuse, start } from "../src/command.js";
import { folderWith } from "../support/folder.js";
import { holdUpAtNextConnection } from "../support/held-up.ts";
import { newKey, startSftpServer } from "../support/sftp-server.js";
import { localWith, testRemoteContract } from "./remote-contract.js";

const password = "open-sesame";
const once = { delay: 0 };
const fingerprintOf = (line) =>
  `SHA256:${createHash("sha256").update(line.split(" ")[1], "base64").digest("base64").slice(0, -1)}`;

async function setUp(remoteFiles = { a: "1" }, localFiles = {}, options = {}) {
  const remote = folderWith(remoteFiles);
  const host = await startSftpServer(remote.cwd, options);
  return { remote, local: localWith(localFiles), host, server: sftp(host.url, { password, hostKey: host.hostKey }) };
}

/** Calls `act` in place of the first such request. What it returns is the answer, if it returns any. */
function onFirst(host, wanted, act, isWanted = () => true) {
  host.intercept = (request, ...rest) => {
    if (request !== wanted || !isWanted(...rest)) return undefined;
    host.intercept = () => {};
    return act(...rest);
  };
}

function disconnect(host) {
  for (const socket of host.sockets) socket.destroy();
  return "hang";
}

describe("SFTP", () =>
  testRemoteContract(async (folder) => {
    const { url, hostKey } = await startSftpServer(folder);
    return sftp(url, { password, hostKey });
  }));

describe("host keys", () => {
  test("refuses an unknown key before it logs in, and gives the fingerprint", async () => {
    const { local, host } = await setUp();
    vi.stubEnv("HOME", local.cwd);
    onTestFinished(() => void vi.unstubAllEnvs());
    const receive = (hostKey) => sftp(host.url, { password, hostKey }).receive("a", ".", { overwrite: true });
    for (const hostKey of [undefined, newKey().public, fingerprintOf(newKey().public)]) {
      const { code, reason } = await local.failure(receive(hostKey));
      expect([code, reason]).toEqual(["unknown_host_key", expect.stringContaining(fingerprintOf(host.hostKey))]);
    }
    expect(host.logins).toBe(0);
    expect(await local.count(receive(fingerprintOf(host.hostKey)))).toBe(1);
    local.write(".ssh/known_hosts", `[127.0.0.1]:${host.port} ${host.hostKey}\n`);
    expect(await local.count(receive(undefined))).toBe(1);
  });

  test("reads known_hosts as OpenSSH does, and asks for the type of key that it lists", async () => {
    const second = newKey({ bits: 384 });
    const { local, host } = await setUp(undefined, {}, { hostKeys: [newKey(), second] });
    const [name, key, salt] = [`[127.0.0.1]:${host.port}`, host.hostKey, randomBytes(20)];
    const hashed = `|1|${salt.toString("base64")}|${createHmac("sha1", salt).update(name).digest("base64")}`;
    const task = sftp(host.url, { password, knownHosts: "hosts" }).createFolder("x");
    for (const text of [`${hashed} ${key}`, `# note\r\nx,[127.*.?]:* ${key} note\r\n`, `${name} ${second.public}`]) {
      local.write("hosts", text);
      await local.run(task);
    }
    for (const text of [
      `127.0.0.1 ${key}`,
      `#,${name} ${key}`,
      `*,!${name} ${key}`,
      `@cert-authority ${name} ${key}`,
      `${name} ${key}\n@revoked * ${key}`,
    ]) {
      local.write("hosts", text);
      expect(await local.failure(task)).toMatchObject({ code: "unknown_host_key" });
    }
  });
});

describe("logins", () => {
  test("takes a private key with a passphrase, and answers a prompt with the password", async () => {
    const key = newKey({ passphrase: "a phrase", cipher: "aes256-ctr", rounds: 1 });
    const { local, host } = await setUp({}, {}, { userKey: key.public, method: "keyboard-interactive" });
    const task = (login) => sftp(host.url, { hostKey: host.hostKey, ...login }).createFolder("x");
    await local.run(task({ privateKey: key.private, passphrase: "a phrase" }));
    await local.run(task({ password }));
    for (const login of [{ privateKey: key.private, passphrase: "other" }, { password: "other" }])
      expect(await local.failure(task(login))).toMatchObject({ code: "login_failed" });
  });

  test("shows no password", async () => {
    const { local, host } = await setUp();
    const server = sftp(host.url.replace("@", ":open%2Dsesame@"), { hostKey: host.hostKey });
    onFirst(host, "OPEN", () => expect.unreachable(`Not with ${password}`));
    const task = server.receive("a", ".");
    const errors = [
      await local.failure(task),
      await local.failure(ftp(`ftp://etl:${password}/@127.0.0.1`).delete("a")),
    ];
    expect(errors.map(({ code }) => code)).toEqual(["remote_failed", "invalid_connection"]);
    expect(inspect([server, task, errors], { depth: null, showHidden: true })).not.toContain("sesame");
  });

  test("refuses settings that cannot work before it connects", async () => {
    const { local, host } = await setUp();
    const plain = `ftp://127.0.0.1:${host.port}`;
    for (const server of [
      sftp(host.url),
      sftp(`${host.url}/folder`, { password }),
      sftp(host.url, { privateKey: "id_rsa" }),
      sftp(host.url, { password, hostKey: "MD5:00" }),
      ftp(host.url),
      ftp(plain, { implicitTls: true }),
      ftp(plain, { user: "etl\r\nDELE a" }),
    ])
      expect(await local.failure(server.delete("a"))).toMatchObject({ code: "invalid_connection" });
    expect(() => sftp(host.url).send("a", "b", { remove: true })).toThrow('send() has no option "remove"');
  });
});

describe("a download", () => {
  test("keeps a listed name within the local folder", async () => {
    const { local, host, server } = await setUp();
    for (const filename of ["x/../../a", "a\r\nb"]) {
      onFirst(host, "READDIR", () => ({ name: [{ filename, attrs: { mode: 0o100644, size: 1 } }] }));
      expect(await local.failure(server.receive("*", "in"))).toMatchObject({ code: "unsafe_name" });
    }
    expect(local.list()).toEqual([]);
  });

  test("is whole when the server gives less than it is asked for", async () => {
    const text = randomBytes(150_000).toString("hex");
    const { local, host, server } = await setUp({ a: text });
    onFirst(
      host,
      "READ",
      (_, at) => ({ data: Buffer.from(text.slice(at, at + 9)) }),
      (_, at) => at > 100_000,
    );
    await local.run(server.receive("a", "."));
    expect(local.read("a") === text).toBe(true);
  });

  test.each([
    ["ends early", "READ", "transfer_incomplete", () => ({ status: ssh2.utils.sftp.STATUS_CODE.EOF })],
    ["loses its connection", "CLOSE", "remote_failed", ({ host }) => disconnect(host)],
    ["is of a file that grows", "CLOSE", "transfer_incomplete", ({ remote }) => remote.write("a", "12")],
  ])("that %s leaves nothing, and removes nothing", async (_, request, code, act) => {
    const { remote, local, host, server } = await setUp();
    onFirst(host, request, () => act({ host, remote }));
    expect(await local.failure(server.receive("a", "in", { remove: true }))).toMatchObject({ code });
    expect([local.list(), remote.list()]).toEqual([[], ["a"]]);
  });

  test("does not replace a file that appears meanwhile", async () => {
    const { local, host, server } = await setUp();
    onFirst(host, "CLOSE", () => local.write("a", "other"));
    expect(await local.failure(server.receive("a", ".").retry(1, once))).toMatchObject({ code: "file_exists" });
    expect([local.list(), local.read("a")]).toEqual([["a"], "other"]);
  });

  test("cannot replace one file on every pass of a loop", async () => {
    const { local, server } = await setUp();
    const loop = forEach(files("*"), (file) => server.receive(path`${file.name}/a`, "in", { overwrite: true }));
    expect(await local.failure(loop)).toMatchObject({ name: "CompileError", code: "loop_overwrites" });
  });
});

describe("an upload", () => {
  test("keeps the old file if the new one cannot take its name", async () => {
    const { remote, local, host, server } = await setUp({ a: "old" }, { a: "new" });
    host.intercept = (request, from) => void (request === "RENAME" && from.endsWith(".tmp") && expect.unreachable());
    expect(await local.failure(server.send("a", ".", { overwrite: true }))).toMatchObject({ code: "remote_failed" });
    expect([remote.list(), remote.read("a")]).toEqual([["a"], "old"]);
  });

  test("fails if the file changes, or the server keeps less than it was sent", async () => {
    const { remote, local, host, server } = await setUp({}, { a: "1" });
    onFirst(host, "CLOSE", () => local.write("a", "12"));
    expect(await local.failure(server.send("a", "."))).toMatchObject({ code: "file_changed" });
    onFirst(host, "WRITE", () => ({ status: 0 }));
    expect(await local.failure(server.send("a", "."))).toMatchObject({ code: "transfer_incomplete" });
    expect(remote.list()).toEqual([]);
  });
});

test.each([
  ["receive", "READ"],
  ["send", "WRITE"],
])("a cancelled %s leaves no file and no connection", async (action, request) => {
  const { remote, local, host, server } = await setUp({ "x/a": "1" }, { "y/a": "1" });
  const stop = new AbortController();
  onFirst(host, request, () => stop.abort() ?? "hang");
  const task = action === "send" ? server.send("y/a", ".") : server.receive("x/a", ".");
  expect(await local.failure(task, { signal: stop.signal })).toMatchObject({ code: "cancelled" });
  expect([...remote.list(), ...local.list()]).toEqual(["x", "x/a", "y", "y/a"]);
  await expect.poll(() => host.sockets.size).toBe(0);
});

test("a cancelled upload is removed, though the run is held up as it connects to do that", async () => {
  const { remote, local, host, server } = await setUp({}, { a: "1" });
  const stop = new AbortController();
  onFirst(host, "WRITE", () => {
    holdUpAtNextConnection(2100);
    stop.abort();
    return "hang";
  });
  expect(await local.failure(server.send("a", "."), { signal: stop.signal })).toMatchObject({ code: "cancelled" });
  expect(remote.list()).toEqual([]);
});

describe("a second try", () => {
  test("counts what the first deleted", async () => {
    const { remote, local, host, server } = await setUp({ a: "", b: "", c: "" });
    onFirst(
      host,
      "REMOVE",
      () => disconnect(host),
      (name) => name === "b",
    );
    expect(await local.count(server.delete("*").retry(1, once))).toBe(3);
    expect(remote.list()).toEqual([]);
  });

  test("loses neither file if the server has a new one under a name that was received", async () => {
    const { remote, local, host, server } = await setUp();
    onFirst(host, "REMOVE", () => remote.write("a", "2") ?? disconnect(host));
    const task = server.receive("a", ".", { remove: true }).retry(1, once);
    expect(await local.failure(task)).toMatchObject({ code: "file_exists" });
    expect([local.read("a"), remote.read("a")]).toEqual(["1", "2"]);
  });

  test("sends nothing twice, though it was collected or the answer was lost", async () => {
    const { remote, local, host, server } = await setUp({}, { a: "1", b: "2", c: "3" });
    const collectAndBreak = (from, to) => {
      rmSync(join(remote.cwd, "a"));
      renameSync(join(remote.cwd, from), join(remote.cwd, to));
      return disconnect(host);
    };
    onFirst(host, "RENAME", collectAndBreak, (_, to) => to === "b");
    expect(await local.count(server.send("*", ".").retry(1, once))).toBe(3);
    expect(remote.list()).toEqual(["b", "c"]);
  });

  test.each([
    ["in a download", "READ", "b", false],
    ["before a file is removed", "REMOVE", "b", false],
    ["after the last file is removed", "REMOVE", "c", true],
  ])("after a kill %s has every file once, and counts them all", async (_, request, name, isDone) => {
    const { remote, local, host } = await setUp({ a: "1", b: "2", c: "3" });
    local.write(
      "job.ts",
      `import { scriptTask, sftp, workflow } from "rowfuse";
      const get = sftp("${host.url}", ${JSON.stringify({ password, hostKey: host.hostKey })}).receive("*", "in", { remove: true });
      const show = scriptTask("show", { using: { count: get.result.count } }, ({ count }) => console.log("count", count));
      export default workflow("job", [get, show.after(get)]);`,
    );
    const { child, ended } = start(local.cwd, 'exec "$ROWFUSE" run job.ts');
    onFirst(
      host,
      request,
      () => child.kill("SIGKILL") && (isDone ? undefined : "hang"),
      (path) => path === name,
    );
    expect(await ended).toMatchObject({ status: null });
    const resumed = await rowfuse(local.cwd, "run job.ts --resume");
    expect(resumed).toMatchObject({ status: 0, stdout: expect.stringContaining("count 3") });
    expect(
      local
        .list()
        .filter((path) => path.startsWith("in/"))
        .map(local.read),
    ).toEqual(["1", "2", "3"]);
    expect(remote.list()).toEqual([]);
  });
});
