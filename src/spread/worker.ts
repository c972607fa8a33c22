// A worker: takes one job at a time from a queue, for the tasks of the pipeline that it has loaded.
import { access } from "node:fs/promises";
import type { Job } from "bullmq";
import type { Graph } from "../../compiler/graph/graph.js";
import { planTasks } from "../../compiler/workflow/plan-tasks.js";
import { CompileError, RowfuseError } from "../../dsl/errors.js";
import type { Action, Operation } from "../../dsl/workflow/actions.js";
import type { Task } from "../../dsl/workflow/task.js";
import { plansIn } from "../../runtime/workflow/plan.js";
import { inputsOf } from "../run/inputs.js";
import type { RunOptions } from "../run/options.js";
import { heard } from "./cluster.js";
import { fingerprintOfFlow, fingerprintOfProgram, refsOfFlow, refsOfProgram } from "./fingerprint.js";
import { leaveError, refusalOf } from "./job-errors.js";
import { type JobData, type JobProgress, type Orders, readShared } from "./orders.js";
import { runProgram } from "./programs.js";
import { connect, queueNameOf, WORKER_OPTIONS } from "./redis.js";
import { ShippedValues } from "./shipping.js";
import { WorkerFlows } from "./worker-flows.js";

const CHECKING_MILLISECONDS = 250;

export interface WorkerOptions extends Pick<RunOptions, "redis" | "queue" | "threads" | "memoryLimit" | "params"> {
  /** How long it may go without a word to Redis before its job is given to another. */
  readonly stallMilliseconds: number;
  /** Once this is aborted, it finishes its job and takes no more. */
  readonly signal: AbortSignal;
  log(line: string): void;
}

/** Resolves once it has stopped. */
export async function serve(task: Task, options: WorkerOptions): Promise<void> {
  const { redis, queue = task.name, stallMilliseconds, signal, log, ...own } = options;
  const graphs = new Map<Action, Graph>();
  const plans = [...plansIn(planTasks(task, graphs))];
  const tasks = new Map<string, { path: string; graph?: Graph; program?: Operation }>();
  for (const { action, path } of plans) {
    const graph = graphs.get(action);
    if (graph !== undefined) tasks.set(fingerprintOfFlow(graph), { path, graph });
    if (action.kind === "operation" && action.family === "process")
      tasks.set(fingerprintOfProgram(action), { path, program: action });
  }
  const flows = new WorkerFlows(own);
  const { bullmq, options: connection, address } = await connect(redis);

  async function perform(job: Job<JobData>): Promise<unknown> {
    const { data } = job;
    const found = tasks.get(data.fingerprint);
    if (found === undefined) throw new bullmq.UnrecoverableError(refusalOf("plan_mismatch"));
    const orders = await readShared<Orders>(data.orders).catch(() =>
      Promise.reject(new bullmq.UnrecoverableError(refusalOf("not_shared"))),
    );
    const { graph, program } = found;
    const { folder, mapPaths, values: shipped } = orders.kind === "program" ? orders.setting : orders.flow;
    const inputs = inputsOf(task.name, { params: own.params, cwd: folder, mapPaths });
    const values = new ShippedValues(inputs, graph ? refsOfFlow(graph) : refsOfProgram(program as Operation), shipped);
    const { signal, onProgress, stop } = attend(job);
    const attempt = { ...data, graph: graph as Graph, values, signal, onProgress };
    try {
      if (orders.kind === "program")
        return await runProgram(program as Operation, values, data.orders, { folder, signal });
      return await (orders.kind === "survey" ? flows.survey(orders, attempt) : flows.runLeg(orders, attempt));
    } catch (error) {
      const said = await leaveError(data, error instanceof RowfuseError ? inputs.secrets.maskError(error) : error);
      throw signal.aborted || error instanceof CompileError ? new bullmq.UnrecoverableError(said) : new Error(said);
    } finally {
      stop();
    }
  }

  const worker = heard(
    new bullmq.Worker<JobData>(queueNameOf(queue), perform, {
      ...connection,
      ...WORKER_OPTIONS,
      lockDuration: stallMilliseconds,
    }),
  );
  const titleOf = (job: Job<JobData> | undefined) =>
    `${tasks.get(job?.data.fingerprint ?? "")?.path ?? "unknown task"}: ${job?.name} job ${(job?.data.index ?? 0) + 1}`;
  worker.on("active", (job) => log(`started ${titleOf(job)}`));
  worker.on("completed", (job) => log(`finished ${titleOf(job)}`));
  worker.on("failed", (job, { message }) => log(`gave up ${titleOf(job)} (${message.split(" ")[0]})`));
  await worker.waitUntilReady();
  log(`ready for jobs of ${JSON.stringify(queue)} from ${address}`);
  if (!signal.aborted) await new Promise((resolve) => signal.addEventListener("abort", resolve));
  await worker.close(connection.connection.status !== "ready");
  await flows.close();
  connection.connection.disconnect();
}

/** Passes a job's progress on now and then, and stops the job once its run has taken its orders away. */
function attend(job: Job<JobData>) {
  const cancellation = new AbortController();
  let latest: JobProgress | undefined;
  const timer = setInterval(() => {
    access(job.data.orders).catch(({ code }) => ["ENOENT", "ESTALE"].includes(code) && cancellation.abort());
    if (latest !== undefined) job.updateProgress(latest).catch(() => {});
    latest = undefined;
  }, CHECKING_MILLISECONDS);
  const onProgress = (progress: JobProgress) => {
    latest = progress;
  };
  return { signal: cancellation.signal, onProgress, stop: () => clearInterval(timer) };
}
