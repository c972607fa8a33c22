// The thread on which a worker's BullMQ runs. It does none of the work, so BullMQ can renew a job's lock even while one
// SQLite statement or a slow callback holds the main thread.
import { createRequire } from "node:module";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import type * as Bullmq from "bullmq";
import type { Redis } from "ioredis";
import type { JobData } from "./orders.js";
import type { FromTaker, TakenJob, TakerSetup, ToTaker, Verdict } from "./taker.js";

const { home, url, queue, reconnectingMilliseconds, options } = workerData as TakerSetup;
const port = parentPort as MessagePort;
const load = createRequire(home);
const [bullmq, Client] = [load("bullmq") as typeof Bullmq, load("ioredis") as typeof Redis];
const tell = (message: FromTaker) => port.postMessage(message);
const takenOf = ({ name, data }: Bullmq.Job<JobData>): TakenJob => ({ name, data });

const connection = new Client(url, { maxRetriesPerRequest: null, retryStrategy: () => reconnectingMilliseconds });
let current: { job: Bullmq.Job<JobData>; settle(verdict: Verdict): void } | undefined;

async function handOver(job: Bullmq.Job<JobData>): Promise<unknown> {
  const verdict = await new Promise<Verdict>((settle) => {
    current = { job, settle };
    tell({ kind: "started", job: takenOf(job) });
  });
  if ("result" in verdict) return verdict.result;
  throw verdict.isFinal ? new bullmq.UnrecoverableError(verdict.refusal) : new Error(verdict.refusal);
}

const worker = new bullmq.Worker<JobData>(queue, handOver, { ...options, connection });
// It tries again after each of these. What is wrong shows as the connection's state.
for (const emitter of [connection, worker] as NodeJS.EventEmitter[]) emitter.on("error", () => {});
connection.on("close", () => tell({ kind: "connection", isUp: false }));
// A run counts a worker only once BullMQ's second connection is made too.
const tellState = () => tell({ kind: "connection", isUp: connection.status === "ready" });
connection.on("ready", () => worker.waitUntilReady().then(tellState, () => {}));
worker.on("completed", (job) => tell({ kind: "finished", job: takenOf(job) }));
worker.on("failed", (job, { message }) => job && tell({ kind: "failed", job: takenOf(job), refusal: message }));

port.on("message", (message: ToTaker) => {
  if (message.kind === "verdict") current?.settle(message.verdict);
  else if (message.kind === "progress") current?.job.updateProgress(message.progress).catch(() => {});
  else void worker.close().finally(() => tell({ kind: "closed" }));
});
