// A task from its turn to its end: conditions, handlers, attempts, and what the checkpoint is told.
import { setTimeout } from "node:timers/promises";
import type { Finished, Outcome } from "./checkpoint/progress.js";
import { recordEnd, recordValues, restore } from "./checkpoint/recording.js";
import { ADMITTED, type Admission, type Ending } from "./endings.js";
import { announce, hasEndHandlers, raise, warn } from "./events.js";
import { inTransaction } from "./in-transaction.js";
import { maxErrorsOf, timingOf, withTimeout } from "./limits.js";
import { runForEach, runForLoop } from "./loops.js";
import { isContainer } from "./plan.js";
import { runGroup } from "./precedence.js";
import type { TaskRun } from "./task-run.js";
import { inTurn } from "./task-turns.js";
import { doWork } from "./work.js";

/**
 * It throws only if it is cancelled, or if the checkpoint cannot be written.
 * @param admit Waits for the tasks before it, and says whether it is to run.
 */
export async function runTask(task: TaskRun, admit = async (): Promise<Admission> => ADMITTED): Promise<Ending> {
  const { progress } = task.scope.place;
  const admission = (await guarded(task, admit)) ?? ADMITTED;
  task.stopIfCancelled();
  if (progress.finished !== undefined) return takeUp(task, progress.finished);
  if (!admission.runs) return passOver(task, "skipped", admission);
  if (admission.isProvisional) task.conditions = { ...task.conditions, records: "nothing" };
  if (await guarded(task, async () => isOff(task))) return passOver(task, "disabled", admission);

  const started = performance.now();
  const end = (outcome: Outcome | "cancelled") =>
    task.emit({ type: "end", outcome, milliseconds: Math.round(10 * (performance.now() - started)) / 10 });
  const outcome = () => (task.hasFailed ? "failed" : "succeeded");
  task.emit({ type: "start" });
  try {
    await perform(task);
    const isSettled = task.isTolerated && !admission.isProvisional;
    const finished = { outcome: outcome(), errors: task.escapedErrors } as const;
    const awaitsHandlers = hasEndHandlers(task);
    if (isSettled) await recordEnd(task, { ...finished, awaitsHandlers });
    const wereHandled = !awaitsHandlers || (await handleEnd(task, finished, isSettled));
    end(outcome());
    return { outcome: outcome(), isSettled: isSettled && wereHandled, isProvisional: admission.isProvisional };
  } catch (error) {
    end(task.conditions.signal.aborted ? "cancelled" : "failed");
    throw error;
  } finally {
    // Whether it runs again depends on a failure that may not happen again.
    if (admission.isProvisional) progress.forgetTasks();
  }
}

/** A task that an earlier run or attempt finished has at most its end handlers left to run. */
async function takeUp(task: TaskRun, { awaitsHandlers, ...finished }: Finished): Promise<Ending> {
  restore(task, finished);
  const isSettled = !awaitsHandlers || (await handleEnd(task, finished, true));
  return { outcome: task.hasFailed ? "failed" : finished.outcome, isSettled };
}

/** Gives whether the handlers have no failure that a resumed run should mend. */
async function handleEnd(task: TaskRun, finished: Finished, isRecorded: boolean): Promise<boolean> {
  const { errors } = task;
  await announce(task, "end", finished.outcome);
  const wereHandled = task.errors === errors || task.isTolerated;
  if (isRecorded && wereHandled)
    await recordEnd(task, { ...finished, errors: Math.max(finished.errors ?? 0, task.escapedErrors) });
  return wereHandled;
}

function isOff({ scope, plan: { controls } }: TaskRun): boolean {
  if (scope.resolve(controls.disabled) === true) return true;
  return !scope.place.progress.hasBegun && !controls.when.every((condition) => scope.resolve(condition) === true);
}

/** What a condition decided is kept, as the variables that it read may change. */
async function passOver(task: TaskRun, outcome: Outcome, { isSettled, isProvisional }: Admission): Promise<Ending> {
  const { controls, after } = task.plan;
  const conditions = outcome === "skipped" ? after.flat().map(({ when, orWhen }) => when ?? orWhen) : controls.when;
  const wasDecided = conditions.some((condition) => condition !== undefined);
  if (isSettled && wasDecided) await recordEnd(task, { outcome });
  task.emit({ type: "end", outcome });
  return { outcome, isSettled, isProvisional };
}

async function perform(task: TaskRun): Promise<void> {
  const timing = await guarded(task, async () => {
    if (task.hasFailed) return undefined;
    task.maxErrors = maxErrorsOf(task.plan, task.scope);
    task.scope.enter(task.changes, task.job.parameters.get(task.plan));
    await recordValues(task);
    await announce(task, "start");
    return timingOf(task.plan.controls, task.scope);
  });
  if (timing === undefined || task.hasFailed) return;
  const { errors, firstError } = task;
  for (let retry = 0; ; retry++) {
    task.mayRetry = retry < timing.retries;
    await guarded(task, () => attempt(task, timing.timeout));
    const triesAgain = task.mayRetry && task.hasFailed;
    task.mayRetry = false;
    for (const error of task.heldErrors.splice(0)) if (!triesAgain) await raise(task, error, true);
    if (!triesAgain) return;
    const delay = timing.delayBefore(retry);
    task.emit({ type: "message", message: `Retry ${retry + 1} of ${timing.retries} starts in ${delay / 1000} s.` });
    await setTimeout(delay, undefined, { signal: task.conditions.signal }).catch(() => task.stopIfCancelled());
    task.startAfresh(errors, firstError);
  }
}

/** A task that does its own work is timed from when its turn comes. */
function attempt(task: TaskRun, timeout: number | undefined): Promise<void> {
  const timed = (work: () => Promise<void>) =>
    withTimeout(timeout, task.conditions.signal, (signal, pause) =>
      task.under({ signal, pauseTimeout: isContainer(task.plan) ? undefined : pause }, work),
    );
  const work = () =>
    isContainer(task.plan) ? runContainer(task) : task.job.footprints.follow(task, () => doWork(task));
  const begins = task.plan.controls.transaction === "required" && task.conditions.transaction === undefined;
  if (begins) return inTransaction(task, work, timed);
  return isContainer(task.plan) ? timed(work) : inTurn(task, () => timed(work));
}

function runContainer(task: TaskRun): Promise<void> {
  const { kind } = task.plan.action;
  return kind === "forEach" ? runForEach(task) : kind === "forLoop" ? runForLoop(task) : runGroup(task);
}

/** Makes whatever the work throws an error of the task's, unless the task is being stopped. */
async function guarded<Result>(task: TaskRun, work: () => Promise<Result>): Promise<Result | undefined> {
  const outcome = await work().then(
    (result) => ({ result }),
    (thrown) => ({ thrown }),
  );
  for (const [code, message] of task.warnings.splice(0)) await warn(task, code, message);
  if ("result" in outcome) return outcome.result;
  task.stopIfCancelled();
  task.isBroken = true;
  await raise(task, task.errorOf(outcome.thrown));
  return undefined;
}
