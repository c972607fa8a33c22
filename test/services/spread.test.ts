import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { collect, csv, dataFlow, explain, raw, run, source, t } from "rowfuse";
import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { freePort } from "../../scripts/free-port.js";
import { startCluster } from "../../scripts/redis-cluster.js";
import { replaceInFs } from "../compiler/steps/file-column-examples.ts";
import { numbersTo, sqliteWith } from "../databases/sqlite-file.js";
import { ROOT, rowfuse, shell } from "../src/command.js";
import { folderWith } from "../support/folder.js";
import { countsOf } from "../support/oracle/agreement.js";
import { randomSource } from "../support/random-pipeline.js";
import {
  failing,
  lingering,
  mixed,
  nightly,
  program,
  programSaid,
  readers,
  secretive,
  sorted,
} from "./workers/scenes.ts";

const SCENES = "test/services/workers/scenes.ts";
const numbers = (first, last) => `n\n${Array.from({ length: last - first + 1 }, (_, n) => `${first + n}\n`).join("")}`;
const contentsOf = ({ list, read }) => list().map((name) => [name, name.endsWith(".csv") && read(name)]);

let cluster: Awaited<ReturnType<typeof startCluster>>;
let workers: { child: { pid: number }; output: string }[];
const onWorkers = (options) => ({ redis: cluster.url, queue: "scenes", ...options });

beforeAll(async () => {
  cluster = await startCluster({ password: "hunter2" });
  workers = await Promise.all([1, 2].map(() => cluster.startWorker(ROOT, SCENES, ["--threads", "1"])));
});
afterAll(() => cluster.close());

/** Runs a task here and on workers, each in a folder of its own, and checks that both end alike. */
async function expectSame(task, inputs, options) {
  const outcomes = [];
  for (const given of [{}, onWorkers(options)]) {
    const folder = folderWith(inputs);
    const report = await run(task, { cwd: folder.cwd, ...given }).catch((error) => error);
    outcomes.push({ report, same: [report instanceof Error ? report.message : countsOf(report), contentsOf(folder)] });
  }
  expect(outcomes[1].same).toEqual(outcomes[0].same);
  return outcomes[1].report;
}

describe("the reference workloads", () => {
  it.each(["enrich", "rollup", "cleanse", "sort"])("%s gives the local run's files and counts", async (name) => {
    const { cwd, read, list } = folderWith();
    const workloads = join(ROOT, "benchmarks/workloads");
    for (const file of [`${name}.ts`, "tables.ts"]) copyFileSync(join(workloads, file), join(cwd, file));
    execFileSync(process.execPath, [join(workloads, "generate.mjs"), cwd, "30000"]);
    const outputs = () => readdirSync(join(cwd, "out")).map((file) => [file, read(`out/${file}`)]);
    const [local, ...own] = await Promise.all([
      rowfuse(cwd, `run ${name}.ts --json`),
      ...[1, 2].map(() => cluster.startWorker(cwd, `${name}.ts`)),
    ]);
    const [expected, before] = [outputs(), list()];
    await shell(cwd, "rm -r out");

    const spread = await shell(
      cwd,
      `URL=${cluster.url} "$ROWFUSE" run ${name}.ts --json --redis env:URL --job-size 400KB`,
    );
    expect(spread).toMatchObject({ status: 0, stderr: "" });
    expect(countsOf(JSON.parse(spread.stdout))).toEqual(countsOf(JSON.parse(local.stdout)));
    expect([outputs(), list()]).toEqual([expected, before]);
    expect(await Promise.all(own.map((worker) => worker.stop("SIGTERM")))).toEqual([
      [0, null],
      [0, null],
    ]);
    expect(own.flatMap(({ output }) => output.match(/finished .* leg job/g) ?? []).length).toBeGreaterThan(5);
  });
});

describe("byte ranges", () => {
  const NOTES = ["plain", "", '"two\nlines"', '"a\n7,b\n""\n8,""c"', '"\n"', "é€", '5" nail', '"x\r\ny"'];
  function linesOf(seed, count = 150) {
    const { below, pick } = randomSource(seed);
    const odd = ["", "x,bad", "1,2,3", `9,${"long".repeat(120)}`];
    return Array.from({ length: count }, (_, id) => (below(25) === 0 ? pick(odd) : `${id},${pick(NOTES)}`));
  }
  const latin = (text) => Buffer.from(text.replaceAll("€", "\x80"), "latin1");
  const tidy = (seed) => linesOf(seed).filter((line) => line.length < 100);

  it.each([
    ["quoted line ends", "csv", { "in/a.csv": `id,note\n${tidy(1).join("\n")}` }],
    [
      "a mark, CRLF, and files with other headers",
      "csv",
      {
        "in/a.csv": `\ufeffid,note\r\n${tidy(2).join("\r\n")}\r\n`,
        "in/b.csv": "note;id\nx;1\n",
        "in/c.csv": "id,note\n",
        "in/d.csv": `\nid,note\n${tidy(3).join("\n")}\n`,
      },
    ],
    ["rows that are too long", "csv", { "in/a.csv": `id,note\n${[...tidy(4), ...linesOf(4, 400)].join("\n")}\n` }],
    [
      "a quote that never closes",
      "csv",
      { "in/a.csv": `id,note\n${tidy(5).join("\n")}\n1,"open\n${"2,b\n".repeat(200)}` },
    ],
    ["title rows in a code page", "titled", { "in/a.csv": latin(`€ é title\n\nid,note\n${tidy(6).join("\n")}\n`) }],
    [
      "fixed widths",
      "fixed",
      {
        "in/a.csv": Array.from(
          { length: 150 },
          (_, id) => `${id % 40 ? String(id).padEnd(5) : "bad  "}é"note  \n`,
        ).join(""),
      },
    ],
    [
      "JSON Lines",
      "json",
      {
        "in/a.csv": `\ufeff${Array.from({ length: 150 }, (_, id) => (id % 40 ? `{"id":${id},"note":"é"}\r\n` : "{\n\n")).join("")}`,
      },
    ],
  ])("keep rows and line numbers with %s", async (_, reader, inputs) => {
    for (const jobSize of [97, 500]) {
      const report = await expectSame(readers[reader], inputs, { jobSize });
      if (!(report instanceof Error)) expect(report.jobs).toBeGreaterThan(3);
    }
  });

  it("are not cut from a file with a footer", async () => {
    expect(
      (await expectSame(readers.footer, { "in/a.csv": `id,note\n${tidy(7).join("\n")}\ntotal\n` }, { jobSize: 100 }))
        .jobs,
    ).toBe(1);
  });
});

describe("a sort's runs", () => {
  /** Calls `act` with the shuffle files once they are whole: as the orders of the jobs that read them are written. */
  function sortedWith(act) {
    const folder = folderWith({ "in.csv": numbers(1, 2000) });
    let paths: string[] = [];
    replaceInFs("writeFile", (writeFile) => (...given) => {
      if (paths.length > 0) return writeFile(...given);
      paths = folder.list().flatMap((name) => (name.endsWith(".raw") ? join(folder.cwd, name) : []));
      if (paths.length > 0) act(paths);
      return writeFile(...given);
    });
    return { ...folder, running: run(sorted, onWorkers({ cwd: folder.cwd, jobSize: 3000 })) };
  }

  it("pass through raw files, with a row for each batch", async () => {
    const { cwd } = folderWith();
    const copy = (paths) => paths.map((path, index) => copyFileSync(path, join(cwd, `${index}.raw`)));
    await sortedWith(copy).running;
    const batches = await collect(source(raw("*.raw", { lane: t.string(), batch: t.bytes() })), { cwd });
    expect([readdirSync(cwd).length, new Set(batches.map(({ lane }) => lane)).size]).toEqual([3, 1]);
    expect(batches.reduce((sum, { batch }) => sum + batch.length, 0)).toBeGreaterThan(2000 * 8);
  });

  it("are refused if the shared folder has changed a bit of them", async () => {
    const { running, list } = sortedWith(([path]) => {
      const bytes = readFileSync(path);
      bytes[bytes.length - 20] ^= 1;
      writeFileSync(path, bytes);
    });
    await expect(running).rejects.toMatchObject({
      code: "staging_failed",
      reason: expect.stringContaining("checksum"),
    });
    expect(list()).toEqual(["in.csv"]);
  });
});

describe("a run that fails", () => {
  it.each([
    ["the first bad row of a range", numbers(1, 3000), { step: "divide", line: 701 }],
    ["a row after a sort, by its place there", numbers(1, 699), { step: "shrink", line: 56 }],
  ])("names %s, and leaves its destinations and no staging", async (_, text, error) => {
    const inputs = { "in.csv": text, "out/kept.csv": "old" };
    expect(await expectSame(failing, inputs, { jobSize: 600 })).toMatchObject(error);
    const { cwd, list, select } = sqliteWith("create table kept (n integer)", inputs);
    await shell(cwd, "mv test.db dw.db");
    await expect(run(failing, onWorkers({ cwd, jobSize: 600 }))).rejects.toMatchObject(error);
    expect([list(), select("select n from kept")]).toEqual([["dw.db", "in.csv", "out", "out/kept.csv"], []]);
  });

  it("is refused by workers whose pipeline differs", async () => {
    const { cwd, list } = folderWith({ "in/a.csv": "id,note\n1,a\ntotal\n" });
    const read = source(csv("in/*.csv", { id: t.int(), note: t.string().nullable() }, { skipFooter: 1, trim: true }), {
      onError: "redirect",
    });
    const other = dataFlow("footer", [read.to(csv("out/good.csv")), read.errors.to(csv("out/bad.csv"))]);
    await expect(run(other, onWorkers({ cwd }))).rejects.toMatchObject({
      code: "plan_mismatch",
      reason: expect.stringMatching(/^The worker \S+:\d+ has no task/),
    });
    expect(list()).toEqual(["in", "in/a.csv"]);
  });

  it("says that Redis cannot be reached, or that no worker is there, and its process ends", async () => {
    const { cwd, list } = folderWith({
      "in.csv": numbers(1, 3),
      "main.mjs": `import { csv, dataFlow, run, source, t } from ${JSON.stringify(join(ROOT, "dist/index.js"))};
        const copy = dataFlow("not served", [source(csv("in.csv", { n: t.int() })).to(csv("out.csv"))]);
        for (const { reason } of await Promise.allSettled(process.argv.slice(2).map((redis) => run(copy, { redis })))) console.log(reason.code, reason.reason);`,
    });
    const silent = createServer(() => {})
      .listen(0, "127.0.0.1")
      .unref();
    await new Promise((resolve) => silent.on("listening", resolve));
    const urls = [
      `redis://:hunter2@127.0.0.1:${await freePort()}`,
      `redis://127.0.0.1:${silent.address().port}`,
      cluster.url.replace("hunter2", "hunter3"),
      cluster.url,
    ];
    const { status, stdout, stderr } = await shell(cwd, `node main.mjs ${urls.join(" ")}`);
    expect([status, stderr, list()]).toEqual([0, "", ["in.csv", "main.mjs"]]);
    expect(stdout.replace(/:\d+/g, "").trim().split("\n")).toEqual([
      "redis_unreachable Redis at 127.0.0.1 cannot be reached (ECONNREFUSED).",
      "redis_unreachable Redis at 127.0.0.1 does not answer.",
      expect.stringContaining("refused the connection (WRONGPASS"),
      'no_worker No worker has taken a job from the queue "not served" for 4 s.',
    ]);
    const queue = hash("sha256", "not served").slice(0, 24);
    expect(await cluster.ask("keys", `rowfuse:${queue}:*-*-*`)).toEqual([]);
  });
});

describe("a flow that cannot all leave", () => {
  const params = { most: 2, factor: 1000003, key: "a secret key" };
  function project() {
    const folder = sqliteWith(
      `create table shops (n integer, shop text); insert into shops select n, 'shop ' || n from ${numbersTo(5)}`,
      { "in.csv": numbers(1, 400) },
    );
    vi.stubEnv("SHOP_DB", folder.path);
    mixed.reset();
    return folder;
  }

  it("has its closures, secrets and numbering done here, and tells Redis no code, row or secret", async () => {
    const [here, there] = [project(), project()];
    const local = await run(mixed.task, { cwd: here.cwd, params });
    mixed.reset();
    const progress = [];
    const report = await run(
      mixed.task,
      onWorkers({
        cwd: there.cwd,
        params,
        jobSize: 400,
        report: "a.report.json",
        samples: 2,
        onProgress: (now) => progress.push(now),
      }),
    );
    expect([countsOf(report), report.value(mixed.count)]).toEqual([countsOf(local), 400]);
    expect(there.read("out/signed.csv")).toBe(here.read("out/signed.csv"));
    expect(there.read("out/signed.csv")).toContain("\n1,one,shop 1,1,1000003,13,1,1\n");
    expect(there.read("out/runs.csv")).toBe("n\n1\n");
    expect(progress.findLast(({ step }) => step === "source in.csv")).toMatchObject({
      rows: 400,
      totalBytes: numbers(1, 400).length,
    });
    const { steps, segments } = JSON.parse(there.read("a.report.json")).task.flow;
    expect(steps.find(({ name }) => name === "source in.csv").outputs[0].run).toEqual({
      rows: 400,
      sample: { columns: ["n"], rows: [["1"], ["2"]] },
    });
    expect(segments[0].run.peakBytes).toBeGreaterThan(0);
    expect(cluster.history()).toContain("fingerprint");
    expect(cluster.history()).not.toMatch(/marker_of_code|row\.n|shop 1|1000003|secret key|select n/);
  });

  it("is explained, with the steps that stay", async () => {
    const text = await explain(mixed.task, { cwd: project().cwd, params, distributed: true });
    expect(text).toMatch(
      /Stage \d, after 1, 2: "source in.csv", a job for each byte range.*\n {2}runs: source in.csv, lookup, .* rowCount/,
    );
    expect(text.slice(text.indexOf("These have to run")).trim().split("\n").slice(1)).toEqual([
      "  derive signed: it is given a sensitive value",
      "  rowNumber place: it numbers all its rows in order",
      "  derive seen: it has a closure, which captures `seen`",
    ]);
  });
});

describe("a workflow", () => {
  it("has its independent flows and each item of a loop done as jobs", async () => {
    const inputs = Object.fromEntries([1, 2, 3, 4, 5, 6].map((n) => [`in/${n}.csv`, numbers(n, 10)]));
    const [here, there] = [folderWith(inputs), folderWith(inputs)];
    await run(nightly, { cwd: here.cwd });
    const { tasks } = await run(nightly, onWorkers({ cwd: there.cwd }));
    expect(contentsOf(there)).toEqual(contentsOf(here));
    expect(there.read("out/6.csv")).toContain("\n10,copy 6\n");
    expect(tasks.flatMap(({ task, jobs }) => (jobs ? [[task.split("/").at(-1), jobs]] : []))).toEqual([
      ["copy", 6],
      ["total", 2],
    ]);
  });

  it("has its programs started by a worker", async () => {
    const report = await run(program, onWorkers({ cwd: folderWith().cwd }));
    expect(workers.map(({ child }) => child.pid)).toContain(Number(report.value(programSaid)));
    expect(await explain(program, { distributed: true })).toContain("| One job, on any worker");
  });

  it("keeps a program whose output is sensitive here", async () => {
    const { cwd, read } = folderWith();
    await run(secretive, onWorkers({ cwd }));
    expect(read("parent")).toBe(`${process.pid}\n`);
    expect(await explain(secretive, { distributed: true })).toContain("| In the process that submits the run");
  });

  it("waits for a program that it stops to end", async () => {
    const { cwd, read } = folderWith({ log: "" });
    const cancellation = new AbortController();
    const running = run(lingering, onWorkers({ cwd, signal: cancellation.signal })).catch((error) => error);
    await expect.poll(() => read("log")).toBe("begin\n");
    cancellation.abort();
    expect([(await running).name, read("log")]).toEqual(["CancelledError", "begin\nend\n"]);
  });

  it("leaves nothing of its runs in Redis", async () => {
    const keys = () => cluster.ask("keys", "*");
    await expect.poll(async () => (await keys()).filter((key) => /run-|\d-\d/.test(key))).toEqual([]);
  });
});
