// Which of a workflow's tasks are worth a job, as far as its shape can say.
import type { TaskPlan } from "../../runtime/workflow/plan.js";
import { isParallel, type Outline } from "../workflow/outline.js";

/** Why a script, a statement or an operation is done by the process that submits the run, if it is. */
export function whyDependent(plan: TaskPlan, outline: Outline): string | undefined {
  const levels = outline.levelsOf(plan);
  const answersFailure = ({ after }: TaskPlan) => after.flat().some(({ on }) => on !== "success");
  if (levels.some(({ inner, event }) => event !== undefined || answersFailure(inner)))
    return "it may have to report that the workers have failed";
  const hasCompany = levels.some(
    ({ inner, outer }) =>
      isParallel(outer) ||
      (outer.action.kind !== "sequence" && outer.tasks.some((other) => outline.whereConcurrent(inner, other))),
  );
  if (!hasCompany) return "no other task can run beside it";
  // A worker that waited for such a lock could not do the jobs that its holder waits for.
  return plan.databases.length > 0 && outline.plans.some(mayKeepLocks)
    ? "its workflow has a transaction or a retained session"
    : undefined;
}

const mayKeepLocks = ({ controls, databases }: TaskPlan): boolean =>
  controls.transaction === "required" ||
  databases.some((spec) => spec.dialect === "connection" && spec.settings().retain);
