import { chmodSync, rmSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import Sqlite from "libsql";
import { run } from "rowfuse";
import { describe, expect, it, onTestFinished } from "vitest";
import { startCluster } from "../../scripts/redis-cluster.js";
import { ROOT, start } from "../src/command.js";
import { folderWith } from "../support/folder.js";
import { holdUpAtNextConnection } from "../support/held-up.ts";
import { appending, program } from "./workers/scenes.ts";

const SCENES = "test/services/workers/scenes.ts";
const COUNT = 3000;
const ROWS = Array.from({ length: COUNT }, (_, n) => `${n + 1}\n`).join("");
/** Stall timeouts in seconds. Only a worker that is to be lost has a short one, as a busy machine can outlast it. */
const [SHORT, LONG] = [1, 10];

/** Has a worker for each stall timeout. Each is held in its first job of a flow until it is released. */
async function scene(...stallTimeouts) {
  const cluster = await startCluster();
  onTestFinished(() => cluster.close());
  const holds = folderWith();
  async function startWorker(seconds, index) {
    const HOLD_WHILE = `${holds.cwd}/${index}`;
    const NODE_OPTIONS = `${process.env.NODE_OPTIONS} --require ${ROOT}/test/services/workers/hold.cjs`;
    holds.write(String(index), "");
    const flags = ["--threads", "1", "--stall-timeout", String(seconds)];
    const worker = await cluster.startWorker(ROOT, SCENES, flags, { HOLD_WHILE, NODE_OPTIONS });
    return Object.assign(worker, { release: () => rmSync(HOLD_WHILE) });
  }
  const workers = await Promise.all(stallTimeouts.map(startWorker));
  const folder = folderWith({ "in.csv": `n\n${ROWS}`, "out/all.csv": "n\n0\n" });
  const common = { cwd: folder.cwd, redis: cluster.url, queue: "scenes" };
  const load = (options = {}) => run(appending, { ...common, jobSize: 3500, chunkSize: 200, ...options });
  const untilHeld = () => Promise.all(workers.map((worker) => worker.until(/^held$/m, 0)));

  /** Starts a load, and waits until every worker is in the middle of a job. `ending` gives its report or its error. */
  async function caughtAtWork(options = {}) {
    const ending = load(options).catch((error) => error);
    await Promise.race([untilHeld(), ending.then((early) => Promise.reject(early))]);
    return { ending };
  }

  /** Both destinations only add rows, so one that was lost or doubled would show. */
  function expectLoadedOnce(report) {
    expect(report).not.toBeInstanceOf(Error);
    expect(report.steps[0].rowsOut).toBe(COUNT);
    const loaded = new Sqlite(`${folder.cwd}/dw.db`)
      .prepare("select count(*), count(distinct n) from loaded")
      .raw()
      .all();
    expect([loaded, folder.read("out/all.csv")]).toEqual([[[COUNT, COUNT]], `n\n0\n${ROWS}`]);
    expect(folder.list()).toEqual(["dw.db", "in.csv", "out", "out/all.csv"]);
  }
  const expectUntouched = () =>
    expect([folder.list(), folder.read("out/all.csv")]).toEqual([["in.csv", "out", "out/all.csv"], "n\n0\n"]);
  const controls = { cluster, workers, worker: workers[0], startWorker, common, load, untilHeld, caughtAtWork };
  return { ...folder, ...controls, expectLoadedOnce, expectUntouched };
}

const startsOf = ({ output }) => output.match(/started .* leg job \d+/g) ?? [];

describe("no row is lost or doubled", () => {
  it("if a worker is killed in a job", async () => {
    const { workers, caughtAtWork, expectLoadedOnce } = await scene(SHORT, LONG);
    const [killed, other] = workers;
    const { ending } = await caughtAtWork();
    await killed.stop();
    other.release();
    expectLoadedOnce(await ending);
    expect(startsOf(other)).toContain(startsOf(killed).at(-1));
  });

  it.each(["before the run ends", "after it"])("if a worker is frozen in a job, and wakes %s", async (when) => {
    const { workers, caughtAtWork, expectLoadedOnce } = await scene(SHORT, LONG);
    const [frozen, other] = workers;
    const { ending } = await caughtAtWork();
    frozen.child.kill("SIGSTOP");
    for (const worker of workers) worker.release();
    const job = startsOf(frozen).at(-1);
    await (when === "after it" ? ending : other.until(new RegExp(`${job}\n`), 0));
    frozen.child.kill("SIGCONT");
    const report = await ending;
    expect(await frozen.stop("SIGTERM")).toEqual([0, null]);
    expectLoadedOnce(report);
    expect(startsOf(other)).toContain(job);
  });

  it.each(["SIGTERM", "SIGKILL"])("if Redis is ended by %s, and started again", async (signal) => {
    const { cluster, workers, caughtAtWork, expectLoadedOnce } = await scene(SHORT, LONG);
    const { ending } = await caughtAtWork();
    await cluster.redis.stop(signal);
    for (const worker of workers) worker.release();
    // One worker's lock runs out meanwhile.
    await setTimeout(1000 * SHORT);
    await cluster.startRedis();
    expectLoadedOnce(await ending);
  });

  it("if Redis has lost the jobs", async () => {
    const { cluster, worker, caughtAtWork, expectLoadedOnce } = await scene(LONG);
    const { ending } = await caughtAtWork();
    await cluster.ask("flushall");
    worker.release();
    expectLoadedOnce(await ending);
  });
});

describe("a worker", () => {
  it("keeps a job that holds its main thread past the stall timeout", async () => {
    const { cluster, worker, write, read, caughtAtWork } = await scene(4);
    write("in.csv", "n\n1\n");
    const { ending } = await caughtAtWork();
    const [lock] = await cluster.ask("keys", "*:lock");
    await setTimeout((await cluster.ask("pttl", lock)) + 50);
    expect(await cluster.ask("exists", lock)).toBe(1);
    worker.release();
    expect(await ending).not.toBeInstanceOf(Error);
    expect([read("out/all.csv"), startsOf(worker)]).toEqual(["n\n0\n1\n", ["started scenes/appending: leg job 1"]]);
  });

  it("says that it has lost Redis, and can still be stopped", async () => {
    const { cluster, worker } = await scene(LONG);
    await cluster.redis.stop();
    await worker.until(/lost Redis at 127/, 0);
    expect(await worker.stop("SIGTERM")).toEqual([0, null]);
  });
});

describe("a run on a busy machine", () => {
  it("does not blame Redis for being held up itself as it connects", async () => {
    const { worker, load, expectLoadedOnce } = await scene(LONG);
    worker.release();
    holdUpAtNextConnection(3100);
    expectLoadedOnce(await load());
  });

  it("leaves nothing in a Redis that is held up as the run ends", async () => {
    const { cluster, common } = await scene(LONG);
    let waking: Promise<unknown> | undefined;
    function onEvent({ type, task }) {
      if (type !== "end" || task !== "program") return;
      cluster.redis.child.kill("SIGSTOP");
      waking = setTimeout(1500).then(() => cluster.redis.child.kill("SIGCONT"));
    }
    await run(program, { ...common, onEvent });
    expect([await waking, await cluster.ask("keys", "*run-*")]).toEqual([true, []]);
  });
});

describe("a run that does not end well", () => {
  it("can be cancelled, which stops its jobs", async () => {
    const { cluster, worker, caughtAtWork, expectUntouched } = await scene(LONG);
    const cancellation = new AbortController();
    const { ending } = await caughtAtWork({ signal: cancellation.signal });
    cancellation.abort();
    expect(await ending).toMatchObject({ name: "CancelledError" });
    expectUntouched();
    worker.release();
    await worker.stop("SIGTERM");
    expectUntouched();
    expect([startsOf(worker).length, await cluster.ask("keys", "*-*-*")]).toEqual([1, []]);
  });

  it("commits nothing if its own process is killed, and the next run clears up after it", async () => {
    const { cwd, cluster, worker, load, write, read, untilHeld, expectLoadedOnce } = await scene(LONG);
    write("main.ts", `export { appending as default } from ${JSON.stringify(`${ROOT}/${SCENES}`)};`);
    const { child, ended } = start(
      cwd,
      `exec "$ROWFUSE" run main.ts --redis ${cluster.url} --queue scenes --job-size 3500B`,
    );
    await untilHeld();
    child.kill("SIGKILL");
    await ended;
    rmSync(`${cwd}/main.ts`);
    worker.release();
    await worker.until(/finished .* leg job/, 0);
    expect(read("out/all.csv")).toBe("n\n0\n");
    expectLoadedOnce(await load());
    expect(await cluster.ask("keys", "*run-*")).toEqual([]);
  });

  it("fails if an input changes under its jobs", async () => {
    const { worker, write, caughtAtWork, expectUntouched } = await scene(LONG);
    const { ending } = await caughtAtWork();
    write("in.csv", `n\n${ROWS.replaceAll("1", "2")}`);
    worker.release();
    expect(await ending).toMatchObject({ code: expect.stringMatching(/source_differs|file_changed/), file: "in.csv" });
    expectUntouched();
  });

  it("fails if an input changes in a way that leaves its size and modification time", async () => {
    const { worker, cwd, caughtAtWork, expectUntouched } = await scene(LONG);
    const { ending } = await caughtAtWork();
    chmodSync(`${cwd}/in.csv`, 0o600);
    worker.release();
    expect(await ending).toMatchObject({ code: "file_changed", file: "in.csv" });
    expectUntouched();
  });

  it("does not start a program again whose worker died", async () => {
    const { worker, startWorker, common, write, read } = await scene(SHORT);
    write("started", "");
    const running = run(program, { ...common, params: { seconds: 100 } }).catch((error) => error);
    await expect.poll(() => read("started")).toMatch(/\n/);
    await startWorker(LONG, 1);
    await worker.stop();
    expect(await running).toMatchObject({ code: "in_doubt" });
    expect(read("started")).toBe(`${worker.child.pid}\n`);
  });
});
