import type { StepId } from "../../runtime/plan/plan.js";
import { type Edge, edgeKey, type Graph, type Step } from "../graph/graph.js";
import { closureRegion } from "./closure-region.js";
import type { ScheduledPhase } from "./schedule.js";

/** Steps that share one generated function. It has one input: an edge, or its first step's own text. */
export interface Group {
  readonly input: Edge | undefined;
  readonly steps: StepId[];
  readonly onCallingThread: boolean;
}

/** Each step's group. A step that is only an operator has none. */
export type Placement = readonly (Group | undefined)[];

/** Whether the rows of an edge exist inside its step's generated code, and do not come out of an operator. */
export function isInSegment(graph: Graph, placement: Placement, { step }: Edge): boolean {
  const { kind, behavior } = graph.steps[step];
  const rejectsInCode = kind === "destination" && behavior.blocking !== "blocking";
  const isOnlyBeside = kind === "source" || kind === "viewer";
  return placement[step] !== undefined && (behavior.operator === undefined || isOnlyBeside || rejectsInCode);
}

/** Cuts the graph into segments. Closures and the steps between them stay together in every mode. */
export function placeSteps(graph: Graph, phases: readonly ScheduledPhase[], repeating: ReadonlySet<StepId>): Placement {
  const phasesOf = graph.steps.map(() => "");
  for (const [index, phase] of phases.entries()) for (const id of phase.steps) phasesOf[id] += `${index},`;

  function group(pinned: ReadonlySet<StepId>, fuses: boolean): Placement {
    const placement: (Group | undefined)[] = [];
    const groupsByInput = new Map<string, Group>();

    function sharedGroup({ id, inputs }: Step): Group | undefined {
      const canFuse = (edge: Edge) =>
        isInSegment(graph, placement, edge) &&
        placement[edge.step] === placement[inputs[0].step] &&
        phasesOf[edge.step] === phasesOf[id] &&
        pinned.has(edge.step) === pinned.has(id) &&
        (fuses || pinned.has(id));
      return !repeating.has(id) && inputs.every(canFuse) ? placement[inputs[0].step] : undefined;
    }

    function groupOf(step: Step): Group | undefined {
      const { id, kind, inputs, behavior } = step;
      const fresh = { input: inputs[0], steps: [], onCallingThread: pinned.has(id) };
      if (kind === "source") return behavior.delimited?.(step) && fresh;
      if (behavior.emit === undefined) return undefined;
      // The whole segment takes a turn for each row that it makes.
      if (behavior.expands) return fresh;
      const shared = sharedGroup(step);
      if (shared !== undefined || kind === "unionAll") return shared;
      if (!fuses && !pinned.has(id)) return fresh;
      // Steps that read the same batches can share the reading too.
      const key = `${edgeKey(inputs[0])} ${phasesOf[id]} ${pinned.has(id)}`;
      if (!groupsByInput.has(key)) groupsByInput.set(key, fresh);
      return groupsByInput.get(key);
    }

    for (const step of graph.steps) {
      placement[step.id] = groupOf(step);
      placement[step.id]?.steps.push(step.id);
    }
    return placement;
  }

  const largest = new Set(group(new Set(), true));
  const pinned = [...largest].flatMap((candidate) => (candidate ? closureRegion(graph, candidate.steps) : []));
  return group(new Set(pinned), graph.fuses);
}
