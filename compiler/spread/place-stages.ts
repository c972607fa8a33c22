// Decides, phase by phase, which stages run on workers. A stage does if its rows are there, and nothing confines it.
import type { Channel, StepId } from "../../runtime/plan/plan.js";
import type { Compiled } from "../compile.js";
import type { Step } from "../graph/graph.js";
import { type Confinement, confinementOf } from "./confinement.js";
import { PINNED } from "./pinning.js";

export interface Constraints {
  /** Why a step cannot leave the process that submits the run, for reasons that its text does not show. */
  whyHere(step: Step): string | undefined;
  /** For each table that is repartitioned: the stage that has its join's keys. */
  readonly keyStages: ReadonlyMap<number, number>;
}

export interface StagePlacement {
  /** For each phase whose origin's rows are on workers: the stages that run there, each with how many joins come before. */
  readonly away: readonly (ReadonlyMap<number, number> | undefined)[];
  readonly confined: readonly Confinement[];
}

/** The stages of the tables that a stage reads. */
export function tablesOf({ graph, plan }: Compiled, stage: number): number[] {
  const tables = plan.stages[stage].steps.flatMap((id) => graph.steps[id].behavior.table?.step ?? []);
  return [...new Set(tables)].map((table) => tableStageOf({ graph, plan }, table));
}

export const tableStageOf = ({ plan }: Compiled, step: StepId): number =>
  plan.stages.findIndex(({ kind, steps }) => kind === "table" && steps[0] === step);

export const phasesOf = ({ plan }: Compiled, stage: number): number[] =>
  plan.phases.flatMap(({ stages }, phase) => (stages.includes(stage) ? phase : []));

export function placeStages(compiled: Compiled, constraints: Constraints): StagePlacement {
  const { plan } = compiled;
  /** Sorts and tables that get some of their rows in the final job, and so all of them. */
  const kept = new Set<number>();
  for (;;) {
    const placement = place(compiled, constraints, kept);
    const isAwayIn = (stage: number) => (phase: number) => placement.away[phase]?.has(stage) === true;
    const torn = [...plan.stages.keys()].filter((stage) => {
      const phases = ["sort", "table"].includes(plan.stages[stage].kind) ? phasesOf(compiled, stage) : [];
      return phases.some(isAwayIn(stage)) && !phases.every(isAwayIn(stage));
    });
    if (torn.length === 0) return placement;
    for (const stage of torn) kept.add(stage);
  }
}

function place(compiled: Compiled, { whyHere, keyStages }: Constraints, kept: ReadonlySet<number>): StagePlacement {
  const { graph, plan } = compiled;
  const away: (Map<number, number> | undefined)[] = [];
  const confined = new Map<Step, Confinement>();
  const isFedAway = (stage: number) => phasesOf(compiled, stage).every((phase) => away[phase]?.has(stage));
  const keyTaps = new Set(keyStages.values());

  function isFree(index: number): boolean {
    const stage = plan.stages[index];
    const own = stage.kind === "segment" || stage.kind === "source" || stage.kind === "script" ? stage.steps : [];
    const outside = own.flatMap((id) => {
      const reason = whyHere(graph.steps[id]);
      return reason === undefined ? [] : { step: graph.steps[id], reason };
    });
    const found = [...outside, ...confinementOf(graph, stage).filter(({ reason }) => !reason.endsWith(PINNED))];
    for (const confinement of found) confined.set(confinement.step, confinement);
    // Closures take turns row by row, so the steps between them are not free either.
    return found.length === 0 && !(stage.kind === "segment" && stage.onCallingThread);
  }

  function hasTable(table: number): boolean {
    const { settings } = plan.stages[table] as { settings: { keepsUnmatched?: boolean } };
    // Only repartitioning can tell which rows no job matched. Other steps keep them all only to read them all.
    const isOfJoin = graph.steps[plan.stages[table].steps[0]].role === "table for";
    return isFedAway(table) && (keyStages.has(table) || !(isOfJoin && settings.keepsUnmatched));
  }

  function mayBeAway(index: number): boolean {
    const { kind } = plan.stages[index];
    if (kind === "destination" || kind === "tap") return keyTaps.has(index);
    return isFree(index) && !kept.has(index) && tablesOf(compiled, index).every(hasTable);
  }

  function isOriginAway(origin: number, phase: number): boolean {
    const earlier = plan.phases.flatMap((other, index) => (other.origin === origin && index < phase ? index : []));
    // Rows that the final job has made cannot be brought together again with those on workers.
    const isWhollyAway = (index: number) =>
      away[index] !== undefined &&
      plan.phases[index].stages.every((stage) => away[index]?.has(stage) || !passesRows(stage, origin));
    if (earlier.length > 0) return earlier.every(isWhollyAway);
    const { kind } = plan.stages[origin];
    if (kind === "source") return isFree(origin);
    if (kind === "unmatched") return tablesOf(compiled, origin).every((table) => keyStages.has(table));
    if (kind === "script" && phasesOf(compiled, origin).length === 0) isFree(origin);
    return (kind === "sort" || kind === "aggregate") && isFedAway(origin);
  }

  /** Whether anything that a stage makes of an origin's rows goes on with them. */
  function passesRows(stage: number, origin: number): boolean {
    const readers = plan.phases.flatMap((phase) => (phase.origin === origin ? phase.stages : []));
    return readers.some((reader) =>
      plan.stages[reader].inputs.some((channel) => plan.stages[stage].outputs.includes(channel)),
    );
  }

  for (const [phase, { origin, stages }] of plan.phases.entries()) {
    const isAway = isOriginAway(origin, phase);
    const levels = new Map<number, number>();
    /** By channel. Infinity for those that the final job writes. */
    const levelOn = new Map<Channel, number>();
    for (const index of stages) {
      const { inputs, outputs } = plan.stages[index];
      const waitsForMatches = tablesOf(compiled, index).some((table) => keyStages.has(table));
      const arrives = Math.max(0, ...inputs.map((channel) => levelOn.get(channel) ?? 0));
      const level = mayBeAway(index) && isAway ? arrives + Number(waitsForMatches) : Infinity;
      if (level < Infinity) levels.set(index, level);
      for (const channel of outputs) levelOn.set(channel, level);
    }
    // To read a source on a worker, only for the final job to read that again, would gain nothing.
    const isInVain =
      levels.size === 0 &&
      plan.stages[origin].kind === "source" &&
      !plan.phases.some((other, index) => other.origin === origin && index !== phase);
    away[phase] = isAway && !isInVain ? levels : undefined;
  }
  return { away, confined: [...confined.values()].sort((one, other) => one.step.id - other.step.id) };
}
