// Why a stage cannot be done by several jobs, each on some of the rows.
import type { OperatorKind, Stage } from "../../runtime/plan/plan.js";
import type { Graph, Step } from "../graph/graph.js";

/** Undefined for those that can be shared out. A script is judged by its hooks. */
const IN_ONE_PLACE: Record<Exclude<OperatorKind, "script">, string | undefined> = {
  source: undefined,
  destination: undefined,
  table: undefined,
  unmatched: undefined,
  union: undefined,
  sort: undefined,
  aggregate: undefined,
  tap: undefined,

  rowNumber: "it numbers all its rows in order",
  percentageSampling: "its sample depends on the order of all its rows",
  rowSampling: "it samples from all its rows",
  orderCheck: "the check of its declared order has to see all its rows, though the steps after it need not",
  pivot: "it brings each set's rows together",
  dimensionRouter: "it judges each key's rows in order",
  fuzzyGrouping: "it compares all its rows with each other",
  termExtraction: "it counts terms over all its rows",
  arquero: "its function takes all its rows at once",
  fetch: "it keeps a cache of what it has asked the database",
};

export interface Confinement {
  readonly step: Step;
  readonly reason: string;
}

export function confinementOf({ steps }: Graph, stage: Stage): Confinement[] {
  return stage.steps.flatMap((id) => {
    const step = steps[id];
    const reason =
      stage.kind === "segment"
        ? closureIn(step)
        : stage.kind === "script"
          ? stateIn(step, stage.settings.hooks)
          : IN_ONE_PLACE[stage.kind];
    return reason === undefined ? [] : { step, reason };
  });
}

function closureIn({ calls }: Step): string | undefined {
  const reason = calls.find(({ closureReason }) => closureReason !== undefined)?.closureReason;
  return reason && `it has a closure, which ${reason}`;
}

function stateIn(step: Step, hooks: readonly string[]): string | undefined {
  if (step.behavior.effects.hasSideEffects) return closureIn(step) ?? "it has side effects";
  if (step.inputs.length === 0) return "it is a script";
  if (step.kind === "fuzzyLookup" && step.using.index !== undefined) return "it keeps an index in a file";
  return (
    closureIn(step) ??
    (hooks.some((hook) => hook !== "row" && hook !== "batch") ? "it keeps state from row to row" : undefined)
  );
}
