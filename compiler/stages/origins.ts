import type { StepId } from "../../runtime/plan/plan.js";
import type { Edge, Graph, Step } from "../graph/graph.js";

/** A source or a blocking step. Its rows have positions of their own. */
export const isOrigin = ({ kind, behavior }: Step): boolean =>
  kind === "source" ||
  (behavior.blocking === "blocking" && Object.keys(behavior.outputs).some((port) => port !== "table"));

interface Origins {
  /** For each step, the origins of the rows that it takes, in order. */
  readonly into: readonly (readonly StepId[])[];
  on(edge: Edge): readonly StepId[];
}

export function originsOf({ steps }: Graph): Origins {
  const into: StepId[][] = [];
  function on({ step }: Edge): readonly StepId[] {
    if (isOrigin(steps[step])) return [step];
    return steps[step].behavior.hasTail ? [...into[step], step] : into[step];
  }
  for (const { id, kind, inputs } of steps) into[id] = kind === "source" ? [id] : [...new Set(inputs.flatMap(on))];
  return { into, on };
}
