import type { Graph } from "../../compiler/graph/graph.js";
import type { Outline } from "../../compiler/workflow/outline.js";
import { didYouMean } from "../../dsl/did-you-mean.js";
import { CompileError } from "../../dsl/errors.js";
import { listed } from "../../dsl/wording.js";
import { showValue } from "../../runtime/values/problem.js";
import type { TaskPlan } from "../../runtime/workflow/plan.js";

export interface Choice {
  /** A data flow's name, or the end of its path. */
  readonly task?: string;
  readonly step?: string;
}

export const stepNamesOf = ({ steps }: Graph): string[] => steps.flatMap(({ name, role }) => (role ? [] : name));

/** The one data flow of a workflow that has the task's name and the step, as far as those are given. */
export function chooseFlow({ plans, graphs }: Outline, { task, step }: Choice): TaskPlan<"dataFlow"> {
  const refuse = (code: string, reason: string, hint?: string): never => {
    throw new CompileError({ code, reason, hint });
  };
  const all = plans.filter((plan): plan is TaskPlan<"dataFlow"> => plan.action.kind === "dataFlow");
  if (all.length === 0) refuse("unknown_task", "There is no data flow in it.");
  const exact = all.filter(({ path }) => path === task);
  const named = exact.length > 0 ? exact : all.filter(({ path }) => task === undefined || path.endsWith(`/${task}`));
  if (named.length === 0)
    refuse(
      "unknown_task",
      `There is no data flow ${showValue(task)}.`,
      didYouMean(
        String(task),
        all.map(({ name }) => name),
      ),
    );
  const stepsOf = ({ action }: TaskPlan) => stepNamesOf(graphs.get(action) as Graph);
  const found = named.filter((plan) => step === undefined || stepsOf(plan).includes(step));
  if (found.length === 0) {
    const steps = [...new Set(named.flatMap(stepsOf))];
    // A step's own name starts with its kind.
    const ofKind = steps.filter((name) => name.startsWith(`${step} `));
    refuse(
      "unknown_step",
      `There is no step ${showValue(step)}.`,
      didYouMean(String(step), ofKind.length > 0 ? ofKind : steps),
    );
  }
  if (found.length === 1) return found[0];
  const paths = listed(found.map(({ path }) => JSON.stringify(path)));
  return refuse("unknown_task", `It could be any of the data flows ${paths}.`, "Name one with --task, or { task }.");
}
