// Turns the places of a plan's stages into legs, and what is left for the final job.
import type { Channel } from "../../runtime/plan/plan.js";
import type { Feed, Leg, Replay, Rest, SpreadPlan } from "../../runtime/plan/spread.js";
import type { Compiled } from "../compile.js";
import { phasesOf, type StagePlacement, tablesOf } from "./place-stages.js";

export function cutLegs(
  compiled: Compiled,
  { away, confined }: StagePlacement,
  keyStages: ReadonlyMap<number, number>,
): SpreadPlan {
  const { phases, stages } = compiled.plan;
  const legs: Leg[] = [];
  const feeds: Feed[] = [];
  const rests: Rest[] = [];
  /** By origin: the leg that has its chunks now. */
  const latest = new Map<number, number>();
  /** By table: the leg that last matched its rows. */
  const matchers = new Map<number, number>();
  const feeding = (stage: number) => feeds.flatMap((feed) => (feed.stage === stage ? feed.leg : []));
  const restOf = (phase: number) => phases[phase].stages.filter((stage) => !away[phase]?.has(stage));
  const laterPhases = (phase: number) =>
    [...phases.keys()].filter((other) => other > phase && phases[other].origin === phases[phase].origin);
  const readHere = new Set(
    phases
      .flatMap(({ origin }, phase) => [...restOf(phase), ...(away[phase] ? [] : [origin])])
      .flatMap((stage) => tablesOf(compiled, stage)),
  );

  function replayFor(leg: number, readers: readonly number[]): Replay {
    const counts = new Map<Channel, number>();
    for (const channel of readers.flatMap((stage) => stages[stage].inputs))
      counts.set(channel, (counts.get(channel) ?? 0) + 1);
    return { leg, readers: [...counts] };
  }

  function addMatching(phase: number, table: number, keysLeg: number): number {
    const from = { matches: table, keys: { leg: keysLeg, stage: keyStages.get(table) as number } };
    matchers.set(table, legs.push({ phase, from, stages: [], tables: [], needs: [keysLeg, ...feeding(table)] }) - 1);
    return legs.length - 1;
  }

  function addLegs(phase: number, levels: ReadonlyMap<number, number>): void {
    const { origin, stages: all } = phases[phase];
    const legOf = new Map<number, number>();
    for (let level = 0; level <= Math.max(0, ...levels.values()); level++) {
      const own = all.filter((stage) => levels.get(stage) === level);
      const before = latest.get(origin);
      if (own.length === 0 && before !== undefined) continue;
      const tables = [...new Set(own.flatMap((stage) => tablesOf(compiled, stage)))].map((stage) => ({
        stage,
        matchedBy: keyStages.has(stage)
          ? addMatching(phase, stage, legOf.get(keyStages.get(stage) as number) as number)
          : undefined,
      }));
      const toCome = [
        ...all.filter((stage) => (levels.get(stage) ?? Infinity) >= level),
        ...laterPhases(phase).flatMap((later) => phases[later].stages),
      ];
      const ofOrigin =
        stages[origin].kind === "unmatched"
          ? tablesOf(compiled, origin).map((table) => matchers.get(table) as number)
          : feeding(origin);
      const needs = [
        ...(before === undefined ? ofOrigin : [before]),
        ...tables.flatMap(({ stage, matchedBy }) => matchedBy ?? feeding(stage)),
      ];
      const leg =
        legs.push({
          phase,
          from: before === undefined ? "origin" : replayFor(before, toCome),
          stages: own,
          tables,
          needs,
        }) - 1;
      latest.set(origin, leg);
      for (const stage of own) legOf.set(stage, leg);
      for (const stage of own)
        if (["table", "sort", "aggregate"].includes(stages[stage].kind)) feeds.push({ leg, stage });
    }
  }

  for (const [phase, { origin, stages: all }] of phases.entries()) {
    const levels = away[phase];
    if (levels !== undefined) addLegs(phase, levels);
    // What the later phases on workers need they have taken with them. The others get theirs from a spool.
    const later = laterPhases(phase);
    const spooled = later.some((other) => away[other]) ? [] : later.flatMap((other) => phases[other].stages);
    rests.push({
      stages: restOf(phase),
      from: levels && replayFor(latest.get(origin) as number, [...restOf(phase), ...spooled]),
      tables: all.filter(
        (stage) => levels?.has(stage) && readHere.has(stage) && phasesOf(compiled, stage).at(-1) === phase,
      ),
    });
  }
  return {
    legs,
    rests,
    feeds,
    repartitioned: [...keyStages.keys()],
    confined: confined.map(({ step, reason }) => ({ step: step.id, reason })),
  };
}
