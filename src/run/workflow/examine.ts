// What `check` and `explain` can know of a task without its data.
import { resolve } from "node:path";
import { type Compiled, compile, type Facts } from "../../../compiler/compile.js";
import { explainPlan } from "../../../compiler/explain/explain.js";
import { explainWorkflow } from "../../../compiler/workflow/explain-workflow.js";
import { inTask } from "../../../compiler/workflow/outline.js";
import { RowfuseError } from "../../../dsl/errors.js";
import type { Task } from "../../../dsl/workflow/task.js";
import type { Bindings } from "../../../runtime/execution/bindings.js";
import type { TaskPlan } from "../../../runtime/workflow/plan.js";
import { flagOf, type RunOptions, tuningOf } from "../options.js";
import { findShadowedGlobals } from "../probe.js";
import { checkWorkflow } from "./check-workflow.js";
import { unfinishedNote } from "./readiness.js";
import { rehearse } from "./rehearsal.js";

/** Checks that a task compiles, and plans its data flows for inputs of unknown size. */
export async function examine(task: Task, options: RunOptions) {
  const { memoryLimit } = tuningOf(options);
  const optimize = flagOf("optimize", options.optimize);
  const { workflow, inputs } = await checkWorkflow(task, options);
  try {
    const flows = new Map<TaskPlan, Compiled>();
    const known = new Map<TaskPlan, { facts: Facts; bindings: Bindings }>();
    for (const [plan, bindings] of await rehearse(workflow, inputs, resolve(options.cwd ?? "."), false)) {
      const graph = workflow.outline.graphs.get(plan.action);
      if (graph === undefined || "shapedBy" in plan.action) continue;
      const { sources, destinations } = bindings;
      const endpoints = new Map([...sources, ...destinations].map(([id, { format }]) => [id, { format }]));
      const facts = { endpoints, shadowedGlobals: await findShadowedGlobals(graph) };
      known.set(plan, { facts, bindings });
      flows.set(
        plan,
        inTask(plan, () => compile(graph, facts, { optimize, memoryLimit })),
      );
    }
    return { workflow, flows, known, inputs, secrets: inputs.secrets };
  } catch (error) {
    throw error instanceof RowfuseError ? inputs.secrets.maskError(error) : error;
  }
}

export async function explainTask(task: Task, options: RunOptions, code: boolean): Promise<string> {
  const { workflow, flows, secrets } = await examine(task, options);
  const planOf = (plan: TaskPlan) => (flows.has(plan) ? explainPlan(flows.get(plan) as Compiled, { code }) : undefined);
  return secrets.mask(`${explainWorkflow(workflow.root, planOf).join("\n")}\n${unfinishedNote(workflow.outline)}`);
}
