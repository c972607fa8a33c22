// What `explain` gives in its formats other than text.
import { resolve } from "node:path";
import { planTasks } from "../../compiler/workflow/plan-tasks.js";
import { DataFlow } from "../../dsl/flow/data-flow.js";
import type { Task } from "../../dsl/workflow/task.js";
import { planLoneFlow } from "../run/lone-flow.js";
import type { RunOptions } from "../run/options.js";
import { examine } from "../run/workflow/examine.js";
import { describePlan, jsonOf, type Knowledge } from "./describe-plan.js";

export async function planReport(
  task: Task,
  options: RunOptions,
  format: "json" | "mermaid" | "html",
): Promise<string> {
  const description = describePlan({ ...(await foresee(task, options)), folder: resolve(options.cwd ?? ".") });
  if (format === "json") return jsonOf(description);
  if (format === "mermaid") return (await import("./mermaid.js")).mermaidOf(description);
  return (await import("./page.js")).pageOf(description);
}

async function foresee(task: Task, options: RunOptions): Promise<Omit<Knowledge, "folder">> {
  if (task instanceof DataFlow) {
    const { compiled, secrets } = await planLoneFlow(task, options);
    return { root: planTasks(task).root, secrets, flowOf: () => ({ compiled }) };
  }
  const { workflow, flows, secrets } = await examine(task, options);
  const flowOf: Knowledge["flowOf"] = (plan) => {
    const compiled = flows.get(plan);
    return compiled && { compiled };
  };
  return { root: workflow.root, secrets, flowOf };
}
