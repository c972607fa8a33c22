import { compile, type Facts } from "../../compiler/compile.js";
import { RowfuseError } from "../../dsl/errors.js";
import type { Bindings } from "../../runtime/execution/bindings.js";
import { ExecutionContext } from "../../runtime/execution/context.js";
import { untilAborted } from "../../runtime/execution/step-errors.js";
import { bind } from "./bind.js";
import type { FlowJob, PlannedFlow } from "./flow-job.js";
import { flagOf, type RunOptions, tuningOf } from "./options.js";
import { probe } from "./probe.js";

interface PlanUse<Result> {
  /** If not, its inputs need not exist. */
  readonly isRun: boolean;
  /** Called before anything is probed. */
  onBound?(bindings: Bindings): void | Promise<void>;
  /** Gives the facts to plan for, if not those that were found. */
  assume?(facts: Facts): Facts;
  use(planned: Omit<PlannedFlow, "finish">): Promise<Result>;
}

/** Binds, probes and compiles a checked graph, and uses the plan inside an execution context of its own. */
export async function withPlan<Result>(
  { graph, surroundings }: Pick<FlowJob, "graph" | "surroundings">,
  options: RunOptions,
  { isRun, onBound, assume = (facts) => facts, use }: PlanUse<Result>,
): Promise<Result> {
  const tuning = tuningOf(options);
  const optimize = flagOf("optimize", options.optimize);
  const usesDatabases = graph.steps.some(({ behavior }) => behavior.database !== undefined);
  const databases = usesDatabases ? new (await import("./databases.js")).Databases(surroundings) : undefined;
  let context: ExecutionContext | undefined;
  try {
    const bindings = await bind(graph, surroundings, databases);
    await onBound?.(bindings);
    context = new ExecutionContext(tuning, options.signal, options.onProgress);
    const facts = assume(await untilAborted(probe(graph, bindings, context, isRun), context.signal));
    const compiled = compile(graph, facts, { optimize, memoryLimit: context.memoryLimit });
    return await use({ compiled, facts, bindings, context });
  } catch (error) {
    throw error instanceof RowfuseError ? surroundings.parameters.inputs.secrets.maskError(error) : error;
  } finally {
    await Promise.all([databases?.close(), context?.close()]);
  }
}
