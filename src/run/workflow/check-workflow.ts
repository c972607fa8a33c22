import { compileWorkflow } from "../../../compiler/workflow/compile-workflow.js";
import type { Task } from "../../../dsl/workflow/task.js";
import { inputsOf, swapsOf } from "../inputs.js";
import type { RunOptions } from "../options.js";

/** Checks a task's text, with its swaps made, and takes what the run is given from outside. */
export async function checkWorkflow(task: Task, options: RunOptions) {
  const swaps = await swapsOf(options);
  const rewrite = swaps?.rewrite;
  const workflow = compileWorkflow(task, { rewrite });
  const inputs = inputsOf(task.name, options, workflow.secrecy);
  swaps?.settle(inputs);
  return { workflow, inputs, rewrite };
}
