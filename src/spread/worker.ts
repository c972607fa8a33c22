// A worker: takes one job at a time from a queue, for the tasks of the pipeline that it has loaded.
import { access } from "node:fs/promises";
import { buildGraph } from "../../compiler/graph/build-graph.js";
import type { Graph } from "../../compiler/graph/graph.js";
import type { Outline } from "../../compiler/workflow/outline.js";
import { planTasks } from "../../compiler/workflow/plan-tasks.js";
import { findSecrets } from "../../compiler/workflow/secrecy.js";
import { readsOf } from "../../compiler/workflow/settings.js";
import { CompileError, RowfuseError } from "../../dsl/errors.js";
import type { Task } from "../../dsl/workflow/task.js";
import type { Secrets } from "../../runtime/values/secrets.js";
import type { TaskPlan } from "../../runtime/workflow/plan.js";
import { inputsOf } from "../run/inputs.js";
import type { RunOptions } from "../run/options.js";
import { ErrandAttempt } from "./errands/do-errand.js";
import { type ErrandPlan, isErrand, refsOfErrand } from "./errands/errand-settings.js";
import { fingerprintOfErrand, fingerprintOfFlow, refsOfFlow } from "./fingerprint.js";
import { leaveError, refusalOf } from "./job-errors.js";
import { type FlowSetting, type JobData, type JobProgress, type Orders, readShared } from "./orders.js";
import { connect, queueNameOf } from "./redis.js";
import { ShippedValues } from "./shipping.js";
import { type TakerEvent, takeJobs, type Verdict } from "./taker.js";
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
  const { outline, secrecy } = outlineOf(task);
  const sensitive = new Set(outline.plans.flatMap((plan) => readsOf(plan, outline.graphs)).filter(secrecy.isSecret));
  const tasks = new Map<string, TaskPlan>();
  for (const plan of outline.plans) {
    const graph = outline.graphs.get(plan.action);
    if (graph !== undefined) tasks.set(fingerprintOfFlow(graph), plan);
    if (isErrand(plan)) tasks.set(fingerprintOfErrand(plan), plan);
  }
  const flows = new WorkerFlows(own);
  // This says at once if Redis or a package is missing. The jobs come by a connection that never gives up.
  const {
    options: { connection },
    address,
  } = await connect(redis);
  connection.disconnect();

  async function perform(data: JobData, report: (progress: JobProgress) => void): Promise<Verdict> {
    const found = tasks.get(data.fingerprint);
    if (found === undefined) return { refusal: refusalOf("plan_mismatch"), isFinal: true };
    const orders = await readShared<Orders>(data.orders).catch(() => undefined);
    if (orders === undefined) return { refusal: refusalOf("not_shared"), isFinal: true };
    const { signal, onProgress, stop } = attend(data.orders, report);
    let secrets: Secrets | undefined;
    try {
      const { folder, mapPaths, values: shipped } = orders.kind === "task" ? orders.setting : orders.flow;
      const inputs = inputsOf(task.name, { params: own.params, cwd: folder, mapPaths }, secrecy);
      secrets = inputs.secrets;
      // A program inherits the environment, and so can print a secret that its task was never given.
      for (const source of sensitive) {
        if (source.kind === "param") inputs.conceal(source);
        if (source.kind === "env") secrets.add(process.env[source.name]);
      }
      if (orders.kind === "task") {
        const values = new ShippedValues(inputs, refsOfErrand(found as ErrandPlan), shipped);
        return { result: await new ErrandAttempt(found as ErrandPlan, values, orders, data.orders, signal).run() };
      }
      const graph = graphOf(found as TaskPlan<"dataFlow">, orders.flow, outline);
      const values = new ShippedValues(inputs, refsOfFlow(graph), shipped);
      const attempt = { ...data, graph, values, signal, onProgress };
      return {
        result: await (orders.kind === "survey" ? flows.survey(orders, attempt) : flows.runLeg(orders, attempt)),
      };
    } catch (error) {
      // What a job makes of its files being taken away is no fault of this machine's.
      if (await isWithdrawn(data.orders)) return { refusal: refusalOf("withdrawn"), isFinal: true };
      const refusal = await leaveError(
        data,
        secrets && error instanceof RowfuseError ? secrets.maskError(error) : error,
      );
      return { refusal, isFinal: error instanceof CompileError };
    } finally {
      stop();
    }
  }

  function lineOf(event: TakerEvent): string {
    if (event.kind === "connection")
      return event.isUp
        ? `ready for jobs of ${JSON.stringify(queue)} from ${address}`
        : `lost Redis at ${address}, and keeps trying to reach it`;
    const { name, data } = event.job;
    const title = `${tasks.get(data.fingerprint)?.path ?? "unknown task"}: ${name} job ${data.index + 1}`;
    return event.kind === "failed" ? `gave up ${title} (${event.refusal.split(" ")[0]})` : `${event.kind} ${title}`;
  }

  const onEvent = (event: TakerEvent) => log(lineOf(event));
  await takeJobs({
    url: redis as string,
    queue: queueNameOf(queue),
    stallMilliseconds,
    signal,
    perform,
    onEvent,
  }).finally(() => flows.close());
}

/** It is not checked as a workflow, since no more than one task of it is run at a time. */
function outlineOf(task: Task) {
  const outline = planTasks(task);
  return { outline, secrecy: findSecrets(outline) };
}

function graphOf({ action }: TaskPlan<"dataFlow">, { fields }: FlowSetting, { graphs }: Outline): Graph {
  return fields && action.shapedBy
    ? buildGraph(action.name, action.shapedBy.sinksFor(fields))
    : (graphs.get(action) as Graph);
}

const isWithdrawn = (orders: string): Promise<boolean> =>
  access(orders).then(
    () => false,
    ({ code }) => ["ENOENT", "ESTALE"].includes(code),
  );

/** Passes a job's progress on now and then, and stops the job once its run has taken its orders away. */
function attend(orders: string, report: (progress: JobProgress) => void) {
  const cancellation = new AbortController();
  let latest: JobProgress | undefined;
  const timer = setInterval(() => {
    void isWithdrawn(orders).then((isGone) => isGone && cancellation.abort());
    if (latest !== undefined) report(latest);
    latest = undefined;
  }, CHECKING_MILLISECONDS);
  const onProgress = (progress: JobProgress) => {
    latest = progress;
  };
  return { signal: cancellation.signal, onProgress, stop: () => clearInterval(timer) };
}
