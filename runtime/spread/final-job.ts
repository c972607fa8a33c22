// What is left of a plan once its legs are done. It goes through the phases in order, as any run does, so the first
// failure is the same whichever machine met it.
import type { Bindings } from "../execution/bindings.js";
import type { Fillers, Pass, Stages } from "../execution/stages.js";
import type { Replay } from "../plan/spread.js";
import type { SpilledBlock } from "../spill/spill-file.js";
import { replayed } from "./staged-chunks.js";
import type { StagedWork } from "./staged-work.js";

/** The stages that ran elsewhere need no operator here. */
export function operatorsOfFinalJob({ plan, spread }: StagedWork): NonNullable<Bindings["operatorFor"]> {
  const origins = plan.phases.flatMap(({ origin }, phase) => (spread.rests[phase].from ? [] : origin));
  const used = new Set([...origins, ...spread.rests.flatMap(({ stages, tables }) => [...stages, ...tables])]);
  return (stage, _, usual) => (used.has(stage) ? usual() : {});
}

export async function runFinalJob(work: StagedWork, stages: Stages): Promise<void> {
  const { plan, spread } = work;
  const files = [];
  for (const leg of spread.legs.keys()) files.push(...(await work.filesOf(leg)));
  for (const { index } of files) for (const tally of index.tallies) stages.tallies.add(...tally);

  const passes = plan.phases.flatMap(({ origin }, phase): Pass[] => {
    const { stages: own, from, tables } = spread.rests[phase];
    const isFirst = plan.phases.findIndex((other) => other.origin === origin) === phase;
    const combines = isFirst && plan.stages[origin].kind === "aggregate";
    const fillers: Fillers | undefined = from
      ? () => replayedWithProgress(work, from, plan.steps[plan.stages[origin].steps[0]].name)
      : combines
        ? (demand) => work.combined(stages, origin, demand)
        : undefined;
    const pass = { origin, stages: own, fillers, firstSequence: work.sequencesOf(phase).first };
    return [pass, ...tables.map((table) => work.tablePass(table))];
  });
  try {
    await stages.runPhases(passes);
  } finally {
    for (const { index } of files) {
      for (const [stage, { milliseconds, peakBytes }] of index.figures.entries()) {
        const operator = stages.operators[stage];
        if (milliseconds !== undefined) operator.milliseconds = (operator.milliseconds ?? 0) + milliseconds;
        if (peakBytes !== undefined) operator.peakBytes = Math.max(operator.peakBytes ?? 0, peakBytes);
      }
    }
  }
}

async function* replayedWithProgress(work: StagedWork, from: Replay, origin: string) {
  const files = await work.filesOf(from.leg);
  const channels = new Set(from.readers.map(([channel]) => channel));
  const blocks = files.flatMap(({ index }) => index.chunks).flatMap((chunk) => chunk.blocks);
  const totalBytes = blocks.reduce((sum, [channel, { size }]) => sum + (channels.has(channel) ? size : 0), 0);
  const progress = { step: `gather ${origin}`, rows: 0, bytes: 0, totalBytes };
  const onRead = (read: readonly SpilledBlock[]) => {
    for (const { count, size } of read)
      [progress.rows, progress.bytes] = [progress.rows + count, progress.bytes + size];
    work.context.onProgress?.({ ...progress });
  };
  // A leg is replayed once, but what it fed to a table or an aggregate may be read later.
  yield* replayed(work, files, from, { onRead, isLastUse: !work.spread.feeds.some(({ leg }) => leg === from.leg) });
}
