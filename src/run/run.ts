import type { GraphOptions } from "../../compiler/graph/build-graph.js";
import { Endpoint } from "../../dsl/endpoints/endpoint.js";
import { DataFlow, dataFlow } from "../../dsl/flow/data-flow.js";
import type { Flow, Sink } from "../../dsl/flow/flow.js";
import { FlowBuilder, linkOf } from "../../dsl/flow/flow-builder.js";
import { checkTask, type Task } from "../../dsl/workflow/task.js";
import { Secrets } from "../../runtime/values/secrets.js";
import { linkedTo } from "../../runtime/workflow/limits.js";
import { asGuest } from "./guest.js";
import { jobOf, runLoneFlow } from "./lone-flow.js";
import { type RunOptions, tuningOf, type WorkflowOptions } from "./options.js";
import { oversightOf } from "./oversight.js";
import type { RunReport } from "./report.js";
import type { Watching } from "./watching.js";
import { WorkflowError, type WorkflowReport } from "./workflow/workflow-report.js";

/**
 * Runs a data flow, or a workflow. If a data flow throws before its final renames, every destination is as it was.
 * @example const report = await run(load, { params: { inbox: "in" }, threads: 2 });
 * @example await run(nightly, { resume: true, onEvent: console.log });
 */
export function run(task: DataFlow, options?: RunOptions): Promise<RunReport>;
export function run(task: Task, options?: WorkflowOptions): Promise<WorkflowReport>;
export async function run(task: Task, options: WorkflowOptions = {}): Promise<RunReport | WorkflowReport> {
  return asGuest(options, (options) => runWatched(checkTask(run, task), options, {}));
}

/**
 * Runs a flow and returns its rows. Other outputs that it passes, such as a split's other cases, are discarded.
 * @example const large = await collect(source(orders).filter((row) => row.price.gt(100)));
 */
export async function collect<Row>(flow: Flow<Row>, options: RunOptions = {}): Promise<Row[]> {
  const rows: Row[] = [];
  const sink = new FlowBuilder(linkOf(flow, collect), {}).to(new Endpoint({ kind: "array", rows })).named("collect");
  const task = dataFlow("collect", [sink as unknown as Sink]);
  await asGuest(options, (options) => runWatched(task, options, {}, { discardsLooseEnds: true }));
  return rows;
}

export function runWatched(task: Task, options: WorkflowOptions, watching: Watching, how?: GraphOptions) {
  // A viewer can cancel the run from within.
  const { controller, release } = linkedTo(options.signal);
  const cancel = () => controller.abort();
  return runOverseen(task, { ...options, signal: controller.signal }, watching, cancel, how).finally(release);
}

async function runOverseen(
  task: Task,
  options: WorkflowOptions,
  given: Watching,
  cancel: () => void,
  how?: GraphOptions,
): Promise<RunReport | WorkflowReport> {
  const job = task instanceof DataFlow ? await jobOf(task, options, how) : undefined;
  // A bad option is refused before a report or a queue is started.
  if (job !== undefined) tuningOf(options);
  let secrets = new Secrets();
  const onSecrets = (known: Secrets) => {
    secrets = known;
    given.onSecrets?.(known);
  };
  const watching = { ...given, onSecrets };
  const oversight = await oversightOf(task, options, watching, cancel);
  const { oversee, end } = oversight;
  const running = job
    ? runLoneFlow(job, options, watching, oversee)
    : import("./workflow/run-workflow.js").then(({ runWorkflow }) => runWorkflow(task, options, watching, oversight));
  const report = await running.catch(async (error) => {
    const tasks = error instanceof WorkflowError ? error.report.tasks : undefined;
    // The run's own error matters more than any in telling of it.
    await end({ error, secrets, tasks }).catch(() => {});
    throw error;
  });
  await end({ secrets, tasks: "tasks" in report ? report.tasks : undefined });
  return report;
}
