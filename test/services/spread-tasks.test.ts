import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import pg from "pg";
import { explain, run } from "rowfuse";
import { afterAll, beforeEach, describe, expect, it, onTestFinished } from "vitest";
import { startPostgres } from "../../scripts/postgres-server.js";
import { startCluster } from "../../scripts/redis-cluster.js";
import { replaceInFs } from "../compiler/steps/file-column-examples.ts";
import { ROOT, shell } from "../src/command.js";
import { folderWith } from "../support/folder.js";
import { startSftpServer } from "../support/sftp-server.ts";
import { startSmtpServer } from "../support/smtp-server.js";
import * as scenes from "./workers/errands.ts";

const [database, cluster] = await Promise.all([startPostgres({ settings: { fsync: "off" } }), startCluster()]);
Object.assign(process.env, { ERRANDS_DB: database.url, ERRANDS_PASSWORD: "open-sesame" });
const client = new pg.Client({ connectionString: database.url });
await client.connect();
await client.query("create table audit (name text, due numeric(9, 2))");
const audited = async () => (await client.query({ text: "table audit order by 1", rowMode: "array" })).rows;
beforeEach(async () => void (await client.query("truncate audit")));
afterAll(() => client.end().then(() => Promise.all([database.stop(), cluster.close()])));

const startWorker = (queue, env = {}, flags = []) =>
  cluster.startWorker(ROOT, "test/services/workers/errands.ts", ["--threads", "1", "--queue", queue, ...flags], env);
/** Only for a worker that is to be lost. A busy machine could outlast it, and have any other's job done twice. */
const SOON_STALLED = ["--stall-timeout", "1"];
const workers = await Promise.all([startWorker("errands"), startWorker("errands")]);

/** Runs a workflow on a queue, and says which of its tasks these workers finished, and what the run logged. */
async function outcomeOn(task, { cwd }, options = {}, staff = workers) {
  const [said, starts] = [[], staff.map(({ output }) => output.length)];
  const onEvent = ({ type, message }) => ["message", "warning"].includes(type) && said.push(message);
  const report = await run(task, { cwd, redis: cluster.url, queue: "errands", onEvent, ...options }).catch(
    (error) => error,
  );
  const lines = staff.map(({ output }, index) => output.slice(starts[index])).join("");
  const jobs = Array.from(lines.matchAll(/started .*\/(.+): (?:task|leg) job/g), ([, name]) => name).sort();
  return { report, said, jobs };
}

describe("tasks that others can run beside are jobs", () => {
  it("for all the work of each item of a parallel loop", async () => {
    const folder = folderWith({ "in/a.csv": "n\n1\n", "in/b.csv": "n\n1\n2\n" });
    const { report, said, jobs } = await outcomeOn(scenes.inbox, folder);
    expect(report).not.toBeInstanceOf(Error);
    expect(jobs).toEqual(["archive", "audit", "load", "price"].flatMap((name) => [name, name]));
    expect(said.sort()).toEqual(["1 rows", "2 rows", "only one"]);
    expect(await audited()).toEqual([
      ["a.csv", "1.25"],
      ["b.csv", "2.25"],
    ]);
    expect(folder.list()).toEqual(["archive", "archive/a.csv", "archive/b.csv", "in", "out", "out/a.csv", "out/b.csv"]);
    expect(cluster.history()).not.toMatch(/insert into|only one|[ab]\.csv/);
  });

  it("which leave a file that has changed since it was loaded", async () => {
    const { cwd, write, read } = folderWith({ "in/a.csv": "n\n1\n" });
    const onEvent = ({ type, task }) => type === "end" && task.endsWith("/load") && write("in/a.csv", "n\n22\n");
    const { report, jobs } = await outcomeOn(scenes.replaced, { cwd }, { onEvent });
    expect([report.code, jobs.includes("archive"), read("in/a.csv")]).toEqual(["file_changed", true, "n\n22\n"]);
  });

  it("which give their results and set their variables exactly", async () => {
    const { report, jobs } = await outcomeOn(scenes.reading, folderWith());
    const { big, day } = scenes.asked.result;
    expect([big, day, scenes.last].map((ref) => String(report.value(ref)))).toEqual([
      "12345678901234567890.5",
      "2024-02-29",
      "z",
    ]);
    expect(jobs).toEqual(["ask", "set"]);
  });

  it("which transfer files and send mail, with logins of the workers' own", async () => {
    const [folder, remote] = [folderWith({ "a.txt": "A" }), folderWith()];
    const [host, mail] = await Promise.all([startSftpServer(remote.cwd), startSmtpServer()]);
    const web = createServer((_, response) => response.end("B")).listen(0, "127.0.0.1");
    onTestFinished(() => Promise.all([mail.stop(), web.close()]));
    await once(web, "listening");
    const params = {
      sftp: host.url,
      hostKey: host.hostKey,
      smtp: `smtp://127.0.0.1:${mail.port}`,
      web: `http://127.0.0.1:${web.address().port}`,
    };
    const orders = [];
    replaceInFs("writeFile", (writeFile) => (path, bytes, ...rest) => {
      if (/\.rowfuse\/run-.*\/\d+\/1$/.test(path)) orders.push(Buffer.from(bytes).toString("latin1"));
      return writeFile(path, bytes, ...rest);
    });
    const { report, said, jobs } = await outcomeOn(scenes.outward, folder, { params });
    expect([said, jobs]).toEqual([["Sent /a.txt"], ["download", "send", "send mail"]]);
    expect([report.value(scenes.sent.result.count), remote.read("a.txt"), folder.read("b.txt")]).toEqual([1, "A", "B"]);
    expect(mail.messages.map(({ attachments }) => String(attachments[0].content))).toEqual(["A"]);
    expect(orders.join()).toContain(host.url);
    expect(orders.join()).not.toContain("open-sesame");
  });

  it("even if another makes their target's folder while they wait", async () => {
    const folder = folderWith({ "a.txt": "A" });
    const { said, jobs } = await outcomeOn(scenes.fanning, folder);
    expect([said, jobs.length, folder.read("new/6.txt")]).toEqual([[], 6, "A"]);
  });

  it("whose timeouts leave out the wait for a worker", async () => {
    const folder = folderWith({ "a.csv": "n\n2\n1\n" });
    const codes = [];
    const onEvent = ({ type, code }) => type === "error" && codes.push(code);
    await outcomeOn(scenes.queued, folder, { queue: "unstaffed", onEvent });
    expect(codes).toEqual(["no_worker", "no_worker"]);
    expect((await outcomeOn(scenes.endless, folder)).report.code).toBe("timeout");
    // A worker that is slow to start on that job would have it counted among the next test's.
    await expect.poll(() => cluster.ask("llen", "rowfuse:errands:active")).toBe(0);
  });

  it("which mask the pipeline's other secrets before they write to the shared folder", async () => {
    // This run knows of no secret, so only the worker can have masked it.
    const { report } = await outcomeOn(scenes.blabbing, folderWith());
    expect(report.message).toMatch(/stderr ends:\s+\*\*\*/);
  });

  it("and so is the reading of a bulk insert's file", async () => {
    const { jobs } = await outcomeOn(scenes.bulk, folderWith({ "audit.csv": "a,1.5\nb,\n" }));
    expect([jobs, await audited()]).toEqual([
      ["insert"],
      [
        ["a", "1.50"],
        ["b", null],
      ],
    ]);
  });

  it.each([
    ["throw", scenes.faulty, "task_failed"],
    ["divide", scenes.refused, "database_refused"],
    ["copy", scenes.colliding, "loop_overwrites"],
  ])("and fail as they would here: %s", async (job, task, code) => {
    const inputs = { "in/1/a.csv": "1", "in/2/a.csv": "2" };
    const here = await run(task, { cwd: folderWith(inputs).cwd }).catch((error) => error);
    const { report, jobs } = await outcomeOn(task, folderWith(inputs));
    expect(jobs).toContain(job);
    expect([report.code, report.hint, report.location]).toEqual([code, here.hint, here.location]);
    // Either pass may be the first to write.
    if (job !== "copy") expect(report.message).toBe(here.message);
    expect(await audited()).toEqual([]);
  });
});

describe("a task stays in the process that submits the run", () => {
  it("for a reason that explain gives", async () => {
    const lines = async (task) =>
      (await explain(task, { cwd: folderWith().cwd, distributed: true })).match(/(?<=the run: ).*|One job/g);
    expect(await lines(scenes.homely)).toEqual([
      "it is a closure, which captures `seen`",
      "it reads or gives a sensitive value",
      ...Array(3).fill("its workflow has a transaction or a retained session"),
      "it may have to report that the workers have failed",
      "One job",
    ]);
    expect(await lines(scenes.chain)).toEqual(["no other task can run beside it"]);
    expect((await outcomeOn(scenes.chain, folderWith())).jobs).toEqual([]);
  });

  it("if it has a file that is not on the shared folder's file system", async () => {
    const own = mkdtempSync("/dev/shm/rowfuse-test-");
    onTestFinished(() => rmSync(own, { recursive: true }));
    const { jobs } = await outcomeOn(scenes.copying, folderWith({ "a.txt": "A" }), { params: { to: `${own}/b.txt` } });
    expect([jobs, readFileSync(`${own}/b.txt`, "utf8")]).toEqual([["idle"], "A"]);
  });

  it("if its login is an argument of a child workflow", async () => {
    const folder = folderWith();
    const { jobs } = await outcomeOn(scenes.parent, folder);
    expect([jobs, folder.read("one.csv")]).toEqual([[], "n,place\n1,1\n"]);
    const plan = await explain(scenes.parent, { cwd: folder.cwd, distributed: true });
    expect(plan.match(/runs: .*/g)).toEqual(["runs: sort", "runs: rowNumber place"]);
  });

  const renamed =
    "data:text/javascript,import os from 'node:os'; import m from 'node:module'; os.hostname = () => 'far'; m.syncBuiltinESMExports()";
  it.each([
    ["another server", { ERRANDS_DB: `${database.url}x` }, /lead to another server/],
    ["other options", { ERRANDS_DB: `${database.url}?options=-csearch_path%3Dother` }, /set of options/],
    ["no login", { ERRANDS_DB: undefined }, /ERRANDS_DB is not set/],
    ["another loopback", { NODE_OPTIONS: `--import "${renamed}"` }, /loopback address is another machine/],
  ])("if its worker has %s", async (queue, env, excuse) => {
    const worker = await startWorker(queue, env);
    onTestFinished(() => worker.stop());
    const { said } = await outcomeOn(scenes.waiting, folderWith(), { queue }, [worker]);
    expect([said, await audited()]).toEqual([[expect.stringMatching(excuse)], [["once", "1.00"]]]);
    const query = run(scenes.querying, { cwd: folderWith().cwd, redis: cluster.url, queue });
    await expect(query).rejects.toMatchObject({ code: queue === "no login" ? "missing_parameter" : "source_differs" });
  });
});

describe("a statement whose worker is lost", () => {
  async function caughtAtWork(task, queue) {
    const lost = await startWorker(queue, {}, SOON_STALLED);
    onTestFinished(() => lost.stop());
    await client.query("select pg_advisory_lock(1)");
    const folder = folderWith();
    const running = outcomeOn(task, folder, { queue });
    const waiters = async () => (await client.query("select from pg_locks where not granted")).rowCount;
    await expect.poll(waiters).toBe(1);
    const relieve = async () => {
      await client.query("select pg_advisory_unlock(1)");
      const other = await startWorker(queue);
      onTestFinished(() => other.stop());
    };
    return { lost, running, relieve, folder };
  }

  it.each(["SIGKILL", "SIGSTOP"])("to %s is done by another, and commits once", async (signal) => {
    const { lost, running, relieve, folder } = await caughtAtWork(scenes.waiting, signal);
    lost.child.kill(signal);
    await relieve();
    expect((await running).report).not.toBeInstanceOf(Error);
    if (signal === "SIGSTOP") {
      lost.child.kill("SIGCONT");
      await lost.stop("SIGTERM");
    }
    expect([await audited(), folder.list()]).toEqual([[["once", "1.00"]], []]);
  });

  it("is done once by a resumed run, if its submitter dies as it is about to commit", async () => {
    const folder = folderWith({
      "job.ts": `export { waiting as default } from "${ROOT}/test/services/workers/errands.ts";`,
    });
    const command = `"$ROWFUSE" run job.ts --redis ${cluster.url} --queue errands`;
    const dying = `DIE_AT=2 DIE_IN='"commit"' node --require ${ROOT}/test/support/die-at.cjs`;
    expect(await shell(folder.cwd, `${dying} ${command}; echo $?`)).toMatchObject({ stdout: "137\n" });
    expect(await shell(folder.cwd, `${command} --resume`)).toMatchObject({ status: 0 });
    expect([await audited(), folder.list()]).toEqual([[["once", "1.00"]], ["job.ts"]]);
  });

  // Its fourth step is to have taken the answer that lets it commit, and its fifth to say that it has.
  it.each([
    ["before", "4", [expect.stringMatching(/lost before it had committed/)]],
    ["after", "5", []],
  ])("just %s its commit takes effect once", async (queue, DIE_AT, messages) => {
    const dying = { DIE_AT, NODE_OPTIONS: `--require ${ROOT}/test/support/die-at.cjs` };
    const lost = await startWorker(queue, dying, SOON_STALLED);
    const running = outcomeOn(scenes.committing, folderWith(), { queue });
    await lost.ended;
    const other = await startWorker(queue);
    onTestFinished(() => other.stop());
    const { report, said } = await running;
    expect([said, await audited(), report.value(scenes.tally)]).toEqual([messages, [["once", "0.00"]], 1]);
  });

  it("is not started again if it takes effect as it runs", async () => {
    const { lost, running, relieve } = await caughtAtWork(scenes.loose, "loose");
    lost.child.kill("SIGSTOP");
    await relieve();
    expect((await running).report.code).toBe("in_doubt");
    // The statement holds the lock until it has committed.
    await client.query("select pg_advisory_xact_lock(1)");
    expect(await audited()).toEqual([["once", "1.00"]]);
  });
});
