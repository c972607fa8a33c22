// Cuts a plan for workers. It has the same stages as on one machine, and only gains a tap for each repartitioned join.
import type { OperatorStage } from "../../runtime/plan/plan.js";
import type { SpreadPlan } from "../../runtime/plan/spread.js";
import type { Compiled } from "../compile.js";
import type { Graph, Step } from "../graph/graph.js";
import { withTaps } from "../graph/taps.js";
import { estimateRows, USUAL_ROW_BYTES } from "../passes/estimate-rows.js";
import { cutLegs } from "./cut-legs.js";
import { withPinned } from "./pinning.js";
import { type Constraints, phasesOf, placeStages, tableStageOf } from "./place-stages.js";

interface Spreading extends Pick<Constraints, "whyHere"> {
  compile(graph: Graph): Compiled;
  /** A join's right input that should be no larger than this is given whole to every job. */
  readonly broadcastBytes: number;
}

export interface Spread {
  /** As it was given, with the taps that it needs. */
  readonly graph: Graph;
  readonly compiled: Compiled;
  readonly spread: SpreadPlan;
}

/** @param usual The plan that one machine would run. */
export function spreadPlan(written: Graph, usual: Compiled, { compile, whyHere, broadcastBytes }: Spreading): Spread {
  const given = withPinned(
    written,
    written.steps.flatMap((step) => (step.calls.length > 0 && whyHere(step) ? step.id : [])),
  );
  const rows = estimateRows(usual.graph);
  const tableOf = (join: Step) => join.behavior.table?.step as number;
  const keepsUnmatched = (join: Step) =>
    (usual.plan.stages[tableStageOf(usual, tableOf(join))] as OperatorStage<"table">).settings.keepsUnmatched;
  const isSmall = (join: Step) => rows[tableOf(join)] * USUAL_ROW_BYTES <= broadcastBytes;
  let joins = given.steps.filter((step) => step.behavior.emitKey && (keepsUnmatched(step) || !isSmall(step)));

  // A join that cannot be repartitioned after all loses its tap, which may take others with it.
  for (;;) {
    const graph = withTaps(
      given,
      joins.map(({ id, inputs }) => ({ edge: inputs[0], columns: [], keysOf: id })),
    );
    const compiled = compile(graph);
    const stageOf = (kind: string, id: number) =>
      compiled.plan.stages.findIndex((stage) => stage.kind === kind && stage.steps.includes(id));
    const parts = joins.map((join, index) => ({
      table: stageOf("table", tableOf(join)),
      keys: stageOf("tap", given.steps.length + index),
      probe: stageOf("segment", join.id),
    }));
    const keyStages = new Map(parts.map(({ table, keys }) => [table, keys]));
    const placement = placeStages(compiled, { whyHere, keyStages });
    const holds = (join: Step, index: number) => {
      const { keys, probe } = parts[index];
      const phases = phasesOf(compiled, probe);
      const isMatchedFirst = (phase: number) =>
        (placement.away[phase]?.get(keys) ?? Infinity) < (placement.away[phase]?.get(probe) ?? 0);
      return phases.every(isMatchedFirst) && (phases.length === 1 || !keepsUnmatched(join));
    };
    const [first] = joins.filter((join, index) => !holds(join, index));
    if (first === undefined) return { graph, compiled, spread: cutLegs(compiled, placement, keyStages) };
    joins = joins.filter((join) => join !== first);
  }
}
