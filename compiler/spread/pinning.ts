import type { StepId } from "../../runtime/plan/plan.js";
import type { Graph } from "../graph/graph.js";

export const PINNED = "must stay in the process that submits the run";

/** Keeps steps that must stay in one process out of the segments of those before them, which then need not. */
export function withPinned(graph: Graph, pinned: readonly StepId[]): Graph {
  const steps = graph.steps.map((step) =>
    pinned.includes(step.id)
      ? { ...step, calls: step.calls.map((call) => ({ closureReason: call.closureReason ?? PINNED })) }
      : step,
  );
  return { ...graph, steps, pinned };
}
