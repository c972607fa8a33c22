// FTP and FTPS, against pyftpdlib on loopback.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { ftp } from "rowfuse";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { folderWith } from "../support/folder.js";
import { startFtpServer } from "../support/ftp-server.js";
import { localWith, testRemoteContract } from "../workflow/remote-contract.js";

const login = { user: "etl", password: "open-sesame" };

function certificateFor(name = "IP:127.0.0.1") {
  const { cwd, read } = folderWith();
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -keyout key -out cert";
  execFileSync("openssl", [...request.split(" "), "-addext", `subjectAltName=${name}`], { cwd, stdio: "pipe" });
  return { certificate: join(cwd, "cert"), key: join(cwd, "key"), ca: read("cert") };
}

async function serve(folder, options = {}) {
  const { port, stop } = await startFtpServer(folder, options);
  onTestFinished(stop);
  const url = `${options.ca ? "ftps" : "ftp"}://127.0.0.1:${port}`;
  return { url, server: ftp(url, { ...login, ca: options.ca }) };
}

async function setUp(options, localFiles = {}) {
  const remote = folderWith({ a: "12345" });
  return { remote, local: localWith(localFiles), ...(await serve(remote.cwd, options)) };
}

async function listen(host, onConnection) {
  const listener = createServer(onConnection).listen(0, host);
  await once(listener, "listening");
  onTestFinished(() => void listener.close());
  return listener.address().port;
}

const without = (...commands) =>
  `Handler.proto_cmds = {name: it for name, it in Handler.proto_cmds.items() if name not in ${JSON.stringify(commands)}}\n`;
/** Leaves a file on the server if anyone gives a user's name. */
const NOTE_LOGINS = `Handler.ftp_USER = lambda self, name: (open(options["folder"] + "/login", "w"), self.respond("530 No."))`;

describe("FTP", () => testRemoteContract(async (folder) => (await serve(folder)).server));
describe("FTPS", () => testRemoteContract(async (folder) => (await serve(folder, certificateFor())).server));

describe("TLS", () => {
  test("refuses a certificate that is not trusted or is for another host, before it logs in", async () => {
    vi.stubEnv("NODE_TLS_REJECT_UNAUTHORIZED", "0");
    onTestFinished(() => void vi.unstubAllEnvs());
    for (const [name, isTrusted] of [
      [undefined, false],
      ["DNS:other.invalid", true],
    ]) {
      const tls = certificateFor(name);
      const { remote, local, url } = await setUp({ ...tls, python: NOTE_LOGINS });
      const server = ftp(url, { ...login, ca: isTrusted ? tls.ca : undefined });
      expect(await local.failure(server.delete("a"))).toMatchObject({ code: "untrusted_certificate" });
      expect(remote.list()).toEqual(["a"]);
    }
  });

  test("never goes on without it, for the login or for the data", async () => {
    const { remote, local, url } = await setUp({ python: NOTE_LOGINS });
    const plain = ftp(url.replace("ftp", "ftps"), login);
    const { server: half } = await serve(remote.cwd, { ...certificateFor(), python: without("PROT") });
    for (const server of [plain, half])
      expect(await local.failure(server.receive("a", "."))).toMatchObject({ code: "tls_refused" });
    expect(remote.list()).toEqual(["a"]);
  });

  test("sends an empty file to a server that starts TLS only after the command, as vsftpd does", async () => {
    const python = `
import time
class Late(handlers.TLS_DTPHandler):
    def readable(self):
        return self.receive
    def _do_ssl_handshake(self):
        time.sleep(0.05)
        super()._do_ssl_handshake()
    def close(self):
        if not self._ssl_established: self._resp = ("426 No handshake.", logging.debug)
        super().close()
Handler.dtp_handler = Late`;
    const { remote, local, server } = await setUp({ ...certificateFor(), python }, { b: "" });
    await local.run(server.send("b", "."));
    expect(remote.list()).toEqual(["a", "b"]);
  });

  test("can be implicit", async () => {
    const tls = certificateFor();
    const python = `
greet = Handler.handle
Handler.handle = lambda self: self.secure_connection(self.ssl_context)
Handler.handle_ssl_established = greet`;
    const { local, url } = await setUp({ ...tls, python });
    const receive = (ca) => ftp(url, { ...login, ca, implicitTls: true }).receive("a", ".");
    expect(await local.failure(receive(undefined))).toMatchObject({ code: "untrusted_certificate" });
    await local.run(receive(tls.ca));
    expect(local.read("a")).toBe("12345");
  });
});

test("says that a login is wrong", async () => {
  const { local, url } = await setUp();
  const task = ftp(url, { user: "etl", password: "not-this-one" }).delete("a");
  expect(await local.failure(task)).toMatchObject({ code: "login_failed" });
});

test("works with a server that has no MLSD, SIZE or EPSV", async () => {
  const { remote, local, server } = await setUp({ python: without("MLSD", "MLST", "SIZE", "EPSV") }, { b: "2" });
  expect(await local.count(server.receive("*", ".", { remove: true }))).toBe(1);
  expect(await local.count(server.send("b", "."))).toBe(1);
  expect(await local.failure(server.send("b", "."))).toMatchObject({ code: "file_exists" });
  expect([local.read("a"), remote.list()]).toEqual(["12345", ["b"]]);
});

test("does not follow PASV to another host", async () => {
  const decoy = vi.fn((socket) => socket.destroy());
  const port = await listen("127.0.0.2", decoy);
  const python = `${without("EPSV")}Handler.masquerade_address, Handler.passive_ports = "127.0.0.2", [${port}]`;
  const { local, server } = await setUp({ python });
  await local.run(server.receive("a", "."));
  expect([local.read("a"), decoy.mock.calls]).toEqual(["12345", []]);
});

test("a download that is cut short leaves nothing, though the server calls it complete", async () => {
  const python = `Handler.ftp_RETR = lambda self, file: self.push_dtp_data(b"12", cmd="RETR")`;
  const { remote, local, server } = await setUp({ python });
  const task = server.receive("a", "in", { remove: true });
  expect(await local.failure(task)).toMatchObject({ code: "transfer_incomplete" });
  expect([local.list(), remote.list()]).toEqual([[], ["a"]]);
});

test("replaces nothing unasked where the account cannot see files", async () => {
  const { remote, local, server } = await setUp({ permissions: "ewfd" }, { a: "new" });
  expect(await local.failure(server.send("a", "."))).toMatchObject({ code: "remote_failed" });
  expect([remote.list(), remote.read("a")]).toEqual([["a"], "12345"]);
  await local.run(server.send("a", ".", { overwrite: true }));
  expect(remote.read("a")).toBe("new");
});

test("a cancelled upload is removed from the server", async () => {
  const python = `Handler.ftp_STOR = lambda self, file: open(file, "w").close()`;
  const { remote, local, server } = await setUp({ python }, { b: "2" });
  const stop = new AbortController();
  const failure = local.failure(server.send("b", "."), { signal: stop.signal });
  await expect.poll(remote.list).toHaveLength(2);
  stop.abort();
  expect(await failure).toMatchObject({ code: "cancelled" });
  expect(remote.list()).toEqual(["a"]);
});
