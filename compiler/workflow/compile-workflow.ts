import type { Task } from "../../dsl/workflow/task.js";
import type { GraphOptions } from "../graph/build-graph.js";
import { checkLoops } from "./check-loops.js";
import { checkOrder } from "./check-order.js";
import { checkReads } from "./check-reads.js";
import { checkSharing } from "./check-sharing.js";
import { planTasks } from "./plan-tasks.js";
import { findRenewed } from "./renewed-memories.js";
import { findSecrets } from "./secrecy.js";

export type CompiledWorkflow = ReturnType<typeof compileWorkflow>;

/** Checks all that follows from a workflow's text alone. Its data flows are compiled when their tasks start. */
export function compileWorkflow(task: Task, options?: GraphOptions) {
  const outline = planTasks(task, options);
  const parameters = checkReads(outline);
  checkSharing(outline);
  const order = checkOrder(outline);
  return {
    root: outline.root,
    outline,
    parameters,
    order,
    watches: checkLoops(outline),
    renewed: findRenewed(outline),
    secrecy: findSecrets(outline),
  };
}
