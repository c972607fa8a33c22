import type { TaskPlan } from "../../runtime/workflow/plan.js";
import type { LinkDescription, TaskDescription } from "../explain/description.js";
import { conditionOf, kindOf, notesOn } from "./explain-workflow.js";

/** What the workflow's text alone does not say of a task. */
export type Details = (plan: TaskPlan) => Pick<TaskDescription, "declared" | "flow" | "run">;

/** @param previous The task before it, in a sequence. */
export function describeTask(plan: TaskPlan, detailsOf: Details, previous?: TaskPlan): TaskDescription {
  const { name, path, action, tasks, handlers } = plan;
  return {
    name,
    path,
    kind: action.kind,
    summary: kindOf(action),
    notes: notesOn(plan),
    after: linksOf(plan, previous),
    tasks: tasks.map((inner, index) =>
      describeTask(inner, detailsOf, action.kind === "sequence" ? tasks[index - 1] : undefined),
    ),
    handlers: handlers.map(({ event, body }) => ({ event, task: describeTask(body, detailsOf) })),
    ...detailsOf(plan),
  };
}

function linksOf({ after }: TaskPlan, previous: TaskPlan | undefined): LinkDescription[] {
  const links = after.flatMap((choices) =>
    choices.map((constraint) => ({
      task: constraint.task.path,
      on: constraint.on,
      orSkipped: constraint.orSkipped,
      condition: conditionOf(constraint),
      isAlternative: choices.length > 1,
    })),
  );
  if (previous === undefined || links.some(({ task }) => task === previous.path)) return links;
  const on = links.length > 0 || previous.controls.mayFail ? "completion" : "success";
  return [{ task: previous.path, on, isAlternative: false }, ...links];
}
