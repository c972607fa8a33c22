import { chmodSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import Sqlite from "libsql";
import { run } from "rowfuse";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { startCluster } from "../../scripts/redis-cluster.js";
import { ROOT, start } from "../src/command.js";
import { folderWith } from "../support/folder.js";
import { blocking, program, slow } from "./workers/scenes.ts";

const SCENES = "test/services/workers/scenes.ts";
const COUNT = 3000;
const ROWS = Array.from({ length: COUNT }, (_, n) => `${n + 1}\n`).join("");
const AT_WORK = /started .* leg job/;

async function scene(workerCount) {
  const cluster = await startCluster();
  onTestFinished(() => cluster.close());
  const startWorker = () => cluster.startWorker(ROOT, SCENES, ["--threads", "1", "--stall-timeout", "1"]);
  const workers = await Promise.all(Array.from({ length: workerCount }, startWorker));
  const folder = folderWith({ "in.csv": `n\n${ROWS}`, "out/all.csv": "n\n0\n" });
  const options = { cwd: folder.cwd, redis: cluster.url, queue: "scenes", jobSize: 3500, chunkSize: 200 };

  /** Both destinations only add rows, so one that was lost or doubled would show. */
  function expectLoadedOnce() {
    const loaded = new Sqlite(`${folder.cwd}/dw.db`)
      .prepare("select count(*), count(distinct n) from loaded")
      .raw()
      .all();
    expect([loaded, folder.read("out/all.csv")]).toEqual([[[COUNT, COUNT]], `n\n0\n${ROWS}`]);
    expect(folder.list()).toEqual(["dw.db", "in.csv", "out", "out/all.csv"]);
  }
  const expectUntouched = () =>
    expect([folder.list(), folder.read("out/all.csv")]).toEqual([["in.csv", "out", "out/all.csv"], "n\n0\n"]);
  /** An attempt's file is there from when it starts on its rows. */
  const untilStaging = () =>
    vi.waitFor(() => expect(folder.list().join()).toMatch(/-\d+-[\da-f]{8}-/), { timeout: 30_000, interval: 5 });
  return { ...folder, cluster, workers, startWorker, options, expectLoadedOnce, expectUntouched, untilStaging };
}

const startsOf = (workers) => workers.flatMap(({ output }) => output.match(/started .* leg job \d+/g) ?? []);

describe("no row is lost or doubled", () => {
  it("if a worker is killed in a job", async () => {
    const { workers, options, expectLoadedOnce } = await scene(2);
    const running = run(slow, options);
    await workers[0].until(AT_WORK);
    await workers[0].stop();
    expect((await running).steps[0].rowsOut).toBe(COUNT);
    expectLoadedOnce();
    expect(startsOf([workers[1]])).toContain(startsOf([workers[0]]).at(-1));
  });

  it.each(["before the run ends", "after it"])("if a worker is frozen in a job, and wakes %s", async (when) => {
    const {
      workers: [frozen, other],
      options,
      expectLoadedOnce,
    } = await scene(2);
    const running = run(slow, options);
    await frozen.until(AT_WORK);
    frozen.child.kill("SIGSTOP");
    const job = /leg job \d+/.exec(startsOf([frozen]).at(-1))[0];
    await (when === "after it" ? running : other.until(new RegExp(`started .* ${job}\n`), 0));
    frozen.child.kill("SIGCONT");
    expect((await running).steps[0].rowsOut).toBe(COUNT);
    expect(await frozen.stop("SIGTERM")).toEqual([0, null]);
    expectLoadedOnce();
    expect(startsOf([other]).join("\n")).toContain(job);
  });

  it.each(["SIGTERM", "SIGKILL"])("if Redis is ended by %s, and started again", async (signal) => {
    const { cluster, workers, options, expectLoadedOnce } = await scene(2);
    const running = run(slow, options);
    await workers[0].until(AT_WORK);
    await cluster.redis.stop(signal);
    await setTimeout(1200);
    await cluster.startRedis();
    expect((await running).steps[0].rowsOut).toBe(COUNT);
    expectLoadedOnce();
  });

  it("if Redis has lost the jobs", async () => {
    const { cluster, workers, options, expectLoadedOnce } = await scene(1);
    const running = run(slow, options);
    await workers[0].until(AT_WORK);
    await cluster.ask("flushall");
    await running;
    expectLoadedOnce();
  });
});

describe("a worker", () => {
  it("keeps a job that holds its main thread past the stall timeout", async () => {
    const { workers, options, write, read } = await scene(1);
    write("in.csv", "n\n1\n");
    await run(blocking, options);
    expect([read("out/all.csv"), startsOf(workers)]).toEqual(["n\n1\n", ["started scenes/blocking: leg job 1"]]);
  });

  it("says that it has lost Redis, and can still be stopped", async () => {
    const {
      cluster,
      workers: [worker],
    } = await scene(1);
    await cluster.redis.stop();
    await worker.until(/lost Redis at 127/, 0);
    expect(await worker.stop("SIGTERM")).toEqual([0, null]);
  });
});

describe("a run that does not end well", () => {
  it("can be cancelled, which stops its jobs", async () => {
    const {
      cluster,
      workers: [worker],
      options,
      untilStaging,
      expectUntouched,
    } = await scene(1);
    const cancellation = new AbortController();
    const running = run(slow, { ...options, signal: cancellation.signal }).catch((error) => error);
    await untilStaging();
    cancellation.abort();
    expect(await running).toMatchObject({ name: "CancelledError" });
    expectUntouched();
    await worker.stop("SIGTERM");
    expectUntouched();
    expect([startsOf([worker]).length < 4, await cluster.ask("keys", "*-*-*")]).toEqual([true, []]);
  });

  it("commits nothing if its own process is killed, and the next run clears up after it", async () => {
    const {
      cwd,
      cluster,
      workers: [worker],
      options,
      write,
      read,
      untilStaging,
      expectLoadedOnce,
    } = await scene(1);
    write("main.ts", `export { slow as default } from ${JSON.stringify(`${ROOT}/${SCENES}`)};`);
    const { child, ended } = start(
      cwd,
      `exec "$ROWFUSE" run main.ts --redis ${cluster.url} --queue scenes --job-size 3500B`,
    );
    await untilStaging();
    child.kill("SIGKILL");
    await Promise.all([ended, start(cwd, "rm main.ts").ended]);
    await worker.until(/finished .* leg job/, 0);
    expect(read("out/all.csv")).toBe("n\n0\n");
    await run(slow, options);
    expectLoadedOnce();
    expect(await cluster.ask("keys", "*run-*")).toEqual([]);
  });

  it("fails if an input changes under its jobs", async () => {
    const { options, write, untilStaging, expectUntouched } = await scene(1);
    const running = run(slow, options).catch((error) => error);
    await untilStaging();
    write("in.csv", `n\n${ROWS.replaceAll("1", "2")}`);
    expect(await running).toMatchObject({ code: expect.stringMatching(/source_differs|file_changed/), file: "in.csv" });
    expectUntouched();
  });

  it("fails if an input changes in a way that leaves its size and modification time", async () => {
    const { options, cwd, untilStaging, expectUntouched } = await scene(1);
    const running = run(slow, options).catch((error) => error);
    await untilStaging();
    chmodSync(`${cwd}/in.csv`, 0o600);
    expect(await running).toMatchObject({ code: "file_changed", file: "in.csv" });
    expectUntouched();
  });

  it("does not start a program again whose worker died", async () => {
    const {
      workers,
      options: { jobSize, ...options },
      list,
      read,
    } = await scene(2);
    const running = run(program, { ...options, params: { seconds: 3 } }).catch((error) => error);
    await vi.waitFor(() => expect(list().includes("started") && read("started")).toMatch(/\n/), { timeout: 30_000 });
    await workers.find(({ child }) => child.pid === Number(read("started"))).stop();
    expect(await running).toMatchObject({ code: "in_doubt" });
    expect(read("started")).toMatch(/^\d+\n$/);
  });
});
