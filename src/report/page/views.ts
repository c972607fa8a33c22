import type { PlanDescription } from "../../../compiler/explain/description.js";
import { everyTask, isLoneFlow } from "../task-links.js";
import type { ColumnStore } from "./column-store.js";
import { flowView } from "./flow-view.js";
import { stepId, type View } from "./view.js";
import { taskId, workflowView } from "./workflow-view.js";

/** The page's graphs, and the `id` of the step or task at which the run failed. */
export function viewsOf({ task: root, run }: PlanDescription, store: ColumnStore) {
  const tasks = everyTask([root]);
  const failure = run?.failure;
  const failedTask = isLoneFlow(root) ? root : tasks.find(({ path }) => path === failure?.task);
  const namesakes = failedTask?.flow?.steps.filter(({ name }) => name === failure?.step) ?? [];
  const failedStep = (namesakes.find(({ role }) => role === undefined) ?? namesakes.at(0))?.id;

  const flowIds = new Map(tasks.filter(({ flow }) => flow).map((task, index) => [task, `flow${index}`]));
  const flows = [...flowIds].flatMap(([task, id]) => {
    const failed = task === failedTask ? failedStep : undefined;
    return task.flow ? flowView(task.flow, { id, title: task.path, failed, store }) : [];
  });
  const views: View[] = isLoneFlow(root) ? flows : [workflowView(root, flowIds), ...flows];

  if (failedTask && failedStep !== undefined)
    return { views, failedItem: stepId(`${flowIds.get(failedTask)}`, failedStep) };
  return { views, failedItem: failedTask && !isLoneFlow(root) ? taskId(tasks.indexOf(failedTask)) : undefined };
}
