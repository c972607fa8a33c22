import type { OperationContext } from "./operations/operation.js";
import type { TaskPlan } from "./plan.js";
import type { TaskRun } from "./task-run.js";

export function contextOf(task: TaskRun): OperationContext {
  const { job, scope, conditions } = task;
  const { progress } = scope.place;
  const { secrets } = scope.inputs;
  return {
    folder: job.folder,
    fsync: job.fsync,
    signal: conditions.signal,
    log: (message) => task.emit({ type: "message", message }),
    warn: (message) => task.warn("warning", message),
    willWrite: async (file, exists) =>
      job.overwrites.check(scope, (task.plan as TaskPlan<"operation">).action.target, file, { exists }),
    conceal: (secret) => secrets.add(secret),
    async claim(name) {
      progress.claim(secrets.mask(name));
      if (conditions.records === "all") await job.checkpoint?.add({ task: progress.key, claim: secrets.mask(name) });
    },
    hasClaimed: (name) =>
      [progress.claims, job.footprints.claimsFor(scope)].some((claims) => claims.has(secrets.mask(name))),
  };
}
