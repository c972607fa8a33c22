// A throwaway Redis server and its workers, for the service tests and the benchmarks.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Redis } from "ioredis";
import { freePort } from "./free-port.js";

const CLI = fileURLToPath(new URL("../dist/cli.cjs", import.meta.url));

/** A process whose output can be waited for. */
function watched(command, args, options) {
  const child = spawn(command, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
  const ended = once(child, "close");
  const self = { child, ended, output: "", until, stop: (signal = "SIGKILL") => child.kill(signal) && ended };
  const waiters = new Set();
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text) => {
      self.output += text;
      for (const check of waiters) check();
    });
  }
  /** Waits until what it has printed from now on, or since `from`, matches. */
  function until(pattern, from = self.output.length) {
    return new Promise((resolve, reject) => {
      const check = () => pattern.test(self.output.slice(from)) && waiters.delete(check) && resolve(self);
      waiters.add(check);
      check();
      ended.then(() => reject(new Error(`${command} ended before ${pattern}:\n${self.output}`)));
    });
  }
  return self;
}

/** A Redis server on loopback that keeps all that it is told in a file, and workers for it. `close` ends them all. */
export async function startCluster({ password } = {}) {
  const [port, folder] = [await freePort(), mkdtempSync(join(tmpdir(), "rowfuse-redis-"))];
  const url = `redis://${password ? `:${password}@` : ""}127.0.0.1:${port}`;
  const processes = [];
  const started = (process, ready) => processes.push(process) && process.until(ready, 0);
  const settings = {
    port,
    bind: "127.0.0.1",
    dir: folder,
    appendonly: "yes",
    save: "",
    ...(password && { requirepass: password }),
  };
  const cluster = {
    url,
    redis: undefined,
    async startRedis() {
      const args = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]);
      cluster.redis = await started(watched("redis-server", args), /Ready to accept/);
    },
    startWorker: (cwd, file, flags = [], env = {}) =>
      started(
        watched(process.execPath, [CLI, "worker", file, "--redis", url, ...flags], {
          cwd,
          env: { ...process.env, ...env },
        }),
        /ready for jobs/,
      ),
    async ask(...command) {
      const client = new Redis(url);
      return client.call(...command).finally(() => client.disconnect());
    },
    /** Every command that has changed it. */
    history: () => readFileSync(join(folder, "appendonlydir/appendonly.aof.1.incr.aof"), "latin1"),
    async close() {
      await Promise.all(processes.map((process) => process.stop()));
      rmSync(folder, { recursive: true });
    },
  };
  await cluster.startRedis();
  return cluster;
}
