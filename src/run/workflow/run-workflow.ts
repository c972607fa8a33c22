import { availableParallelism } from "node:os";
import { resolve } from "node:path";
import type { CompiledWorkflow } from "../../../compiler/workflow/compile-workflow.js";
import { RowfuseError, type RunError } from "../../../dsl/errors.js";
import type { Ref } from "../../../dsl/workflow/ref.js";
import type { Task } from "../../../dsl/workflow/task.js";
import { Checkpoint } from "../../../runtime/workflow/checkpoint/checkpoint.js";
import { clearMarks } from "../../../runtime/workflow/checkpoint/doubts.js";
import { Progress } from "../../../runtime/workflow/checkpoint/progress.js";
import { type Beginning, begin } from "../../../runtime/workflow/checkpoint/resuming.js";
import { DestinationTurns } from "../../../runtime/workflow/destination-turns.js";
import { Footprints } from "../../../runtime/workflow/footprints.js";
import { runTask } from "../../../runtime/workflow/lifecycle.js";
import { linkedTo } from "../../../runtime/workflow/limits.js";
import { forget, reserveMemories } from "../../../runtime/workflow/memories.js";
import { Overwrites } from "../../../runtime/workflow/overwrites.js";
import { type RunningJob, TaskRun } from "../../../runtime/workflow/task-run.js";
import { Turns } from "../../../runtime/workflow/turns.js";
import type { Inputs } from "../../../runtime/workflow/values/inputs.js";
import { Scope } from "../../../runtime/workflow/values/scope.js";
import type { WorkflowOptions } from "../options.js";
import { rounded } from "../report.js";
import type { Oversight, Watching } from "../watching.js";
import { checkWorkflow } from "./check-workflow.js";
import { EventStream } from "./event-stream.js";
import { fingerprintOf } from "./fingerprint.js";
import { Flows, type Setup } from "./flows.js";
import { refuseUnready } from "./readiness.js";
import { WorkflowError, type WorkflowReport } from "./workflow-report.js";
import { settingsOf, type WorkflowSettings } from "./workflow-settings.js";

export async function runWorkflow(
  task: Task,
  options: WorkflowOptions,
  watching: Watching,
  oversight: Oversight,
): Promise<WorkflowReport> {
  const started = performance.now();
  const settings = settingsOf(task, options);
  const { workflow, inputs, rewrite } = await checkWorkflow(task, options);
  watching.onSecrets?.(inputs.secrets);
  const unreserve = reserveMemories(workflow.root);
  const { root, totals, resumed } = await perform(task, workflow, settings, inputs, { watching, oversight, rewrite })
    .finally(unreserve)
    .catch((error) => {
      throw error instanceof RowfuseError ? inputs.secrets.maskError(error) : error;
    });
  const milliseconds = rounded(performance.now() - started);
  const value = <Value>(ref: Ref<Value>) => root.scope.resolve(ref) as Value;
  const report = { name: task.name, milliseconds, resumed, ...totals, value };
  // The rest is plain data, which can be copied and compared.
  Object.defineProperty(report, "value", { enumerable: false });
  if (root.hasFailed) throw new WorkflowError(root.firstError as RunError, report);
  return report;
}

async function perform(
  task: Task,
  workflow: CompiledWorkflow,
  settings: WorkflowSettings,
  inputs: Inputs,
  around: Pick<Setup, "watching" | "oversight" | "rewrite">,
) {
  const { folder, fsync, resumes, restarts, isFixed, onEvent } = settings;
  const { root: plan, outline, parameters, order } = workflow;
  await refuseUnready(workflow, inputs, folder);

  const name = settings.checkpoint;
  const checkpoint = name === false ? undefined : await Checkpoint.lock(name, resolve(folder, name), fsync);
  const { controller, release } = linkedTo(settings.flows.signal);
  const events = new EventStream(outline.plans, { secrets: inputs.secrets, onEvent, stop: () => controller.abort() });
  const footprints = new Footprints(folder, order);
  const services = new Flows({ outline, footprints, options: settings.flows, folder, events, ...around });
  const job: RunningJob = {
    services,
    parameters: parameters.bound,
    folder,
    fsync,
    checkpoint,
    defaultTurns: new Turns(availableParallelism() + 2 + (around.oversight.moreAtOnce ?? 0)),
    soleTurns: new Turns(1),
    footprints,
    overwrites: new Overwrites(folder, workflow.watches),
    destinationTurns: new DestinationTurns(folder),
    renewed: workflow.renewed.ofPass,
    runTask,
    emit: (plan, event) => events.emit(plan, event),
  };
  const scope = new Scope(inputs, { plan, progress: new Progress(), path: plan.name });
  const limits = [settings.limit ?? job.defaultTurns];
  const root = new TaskRun(job, scope, {
    signal: controller.signal,
    limits,
    memoryShare: 1,
    records: "all",
  });
  const fingerprint = () => fingerprintOf(task, workflow, inputs, around.watching.modules ?? []);
  forget(workflow.renewed.ofRun);
  try {
    if (checkpoint === undefined) await runTask(root);
    const beginning = { root: scope, services, footprints, order, resumes, restarts, isFixed, fingerprint };
    const resumed = checkpoint !== undefined && (await runKept(root, { ...beginning, checkpoint }, around.watching));
    if (!root.hasFailed && !controller.signal.aborted) services.refuseOpenTransaction();
    return { root, totals: events.totals, resumed };
  } catch (error) {
    throw events.failure?.error ?? error;
  } finally {
    release();
    await services.close();
  }
}

/** Runs a workflow with its checkpoint, and says whether it went on from an earlier run. */
async function runKept(root: TaskRun, beginning: Beginning, watching: Watching): Promise<boolean> {
  const { checkpoint } = beginning;
  let isDone = false;
  try {
    const earlier = await begin(beginning);
    if (earlier === "resumed") root.emit({ type: "message", message: `Resuming from ${checkpoint.name}.` });
    if (earlier === "resumed" && beginning.isFixed) {
      root.warn(
        "resumed_with_fix",
        "Finished tasks are not run again with the fix, and loops that had begun keep their items.",
      );
    }
    if (earlier === "discarded" && !beginning.restarts) {
      root.warn(
        "checkpoint_discarded",
        "An earlier run did not finish. This one starts again, as it was not told to resume, and adds no rows twice.",
      );
    }
    await runTask(root).finally(() => clearMarks(beginning));
    isDone = !root.hasFailed;
    return earlier === "resumed";
  } finally {
    if (await checkpoint.close(isDone)) watching.onCheckpointKept?.(checkpoint.name);
  }
}
