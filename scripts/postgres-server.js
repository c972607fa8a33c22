// A throwaway PostgreSQL cluster, for the service tests and the benchmarks.
import { execFile, execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { appendFileSync, chownSync, existsSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { freePort } from "./free-port.js";

const DEBIAN_ROOT = "/usr/lib/postgresql";
const USER = "rowfuse";

const output = (command, ...args) => execFileSync(command, args, { encoding: "utf8", stdio: "pipe" }).trim();

function findBin() {
  const versions = existsSync(DEBIAN_ROOT) ? readdirSync(DEBIAN_ROOT).sort((a, b) => b - a) : [];
  const folders = versions.map((version) => join(DEBIAN_ROOT, version, "bin"));
  try {
    folders.unshift(output("pg_config", "--bindir"));
  } catch {
    // Debian's server package does not need pg_config.
  }
  const bin = folders.find((folder) => existsSync(join(folder, "initdb")));
  if (!bin) throw new Error("No PostgreSQL server was found. On Debian: apt-get install postgresql");
  return bin;
}

/** PostgreSQL refuses to run as root. */
function unprivilegedAccount() {
  if (process.getuid?.() !== 0) return undefined;
  return { uid: Number(output("id", "-u", "nobody")), gid: Number(output("id", "-g", "nobody")) };
}

/**
 * Starts a UTF-8 cluster with a password login, in a temporary folder, on a free loopback port. `settings` are server
 * settings, such as `{ fsync: "off" }`. `bin` is the folder of its programs. `stop()` also deletes the folder. If it is
 * not called, the same happens when the process ends.
 */
export async function startPostgres({ settings = {} } = {}) {
  const bin = findBin();
  const account = unprivilegedAccount();
  const folder = mkdtempSync(join(tmpdir(), "rowfuse-postgres-"));
  const [data, log, passwordFile] = ["data", "log", "password"].map((name) => join(folder, name));
  const password = randomBytes(12).toString("hex");
  const options = { ...account, cwd: folder };
  const call = (program, ...args) => promisify(execFile)(join(bin, program), ["-D", data, ...args], options);

  // It waits for its input to close, which also happens if this process is killed.
  const script = 'read _; "$0" -D "$1" -m immediate stop; rm -rf "$2"';
  const cleaner = spawn("sh", ["-c", script, join(bin, "pg_ctl"), data, folder], {
    ...account,
    cwd: tmpdir(),
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const cleaned = once(cleaner, "exit");
  cleaner.unref();
  async function stop() {
    cleaner.ref();
    cleaner.stdin.end();
    await cleaned;
  }

  try {
    writeFileSync(passwordFile, password);
    if (account) for (const path of [folder, passwordFile]) chownSync(path, account.uid, account.gid);
    const login = ["-U", USER, "--pwfile", passwordFile, "-A", "scram-sha-256"];
    await call("initdb", ...login, "-E", "UTF8", "--locale", "C.UTF-8", "--no-sync");

    const port = await freePort();
    const all = { listen_addresses: "127.0.0.1", port, unix_socket_directories: "", ...settings };
    const lines = Object.entries(all).map(([name, value]) => `${name} = '${String(value).replaceAll("'", "''")}'\n`);
    appendFileSync(join(data, "postgresql.conf"), lines.join(""));
    await call("pg_ctl", "-l", log, "-w", "start");
    return { url: `postgres://${USER}:${password}@127.0.0.1:${port}/postgres`, port, bin, stop };
  } catch (error) {
    const said = existsSync(log) ? readFileSync(log, "utf8") : "";
    await stop();
    throw new Error(`PostgreSQL did not start: ${error.message}${said}`, { cause: error });
  }
}
