// What earlier jobs have left, as a job or the final one reads it.
import type { Block } from "../batch/block.js";
import type { ExecutionContext } from "../execution/context.js";
import type { Filler } from "../execution/phase-run.js";
import type { Pass, Stages } from "../execution/stages.js";
import type { AggregateOperator } from "../operators/aggregate/aggregate.js";
import type { Demand } from "../operators/operator.js";
import type { Plan } from "../plan/plan.js";
import type { SpreadPlan } from "../plan/spread.js";
import { blocksIn, type StagedJob, StagingReader } from "./staging-file.js";

/** A chunk's sequence is a 32-bit integer. */
const SEQUENCES = 2 ** 31;

export const laneOf = (stage: number): string => String(stage);

export class StagedWork {
  readonly plan: Plan;
  readonly spread: SpreadPlan;
  readonly context: ExecutionContext;
  readonly #done: readonly (readonly StagedJob[] | undefined)[];
  readonly #opened = new Map<StagedJob, StagingReader>();

  /** @param done By leg, its jobs in order. After a failure, only as far as that. */
  constructor(
    context: ExecutionContext,
    plan: Plan,
    spread: SpreadPlan,
    done: readonly (readonly StagedJob[] | undefined)[],
  ) {
    this.context = context;
    this.plan = plan;
    this.spread = spread;
    this.#done = done;
  }

  /** @param job Only this one. */
  async filesOf(leg: number, job?: number): Promise<StagingReader[]> {
    const all = this.#done[leg] ?? [];
    const files: StagingReader[] = [];
    for (const staged of job === undefined ? all : [all[job]]) {
      if (!this.#opened.has(staged)) this.#opened.set(staged, await StagingReader.open(staged));
      files.push(this.#opened.get(staged) as StagingReader);
    }
    return files;
  }

  /** Those of all the jobs that fed a table, a sort or an aggregate, in the order of their rows. */
  async filesFeeding(stage: number): Promise<StagingReader[]> {
    const files: StagingReader[] = [];
    for (const feed of this.spread.feeds) if (feed.stage === stage) files.push(...(await this.filesOf(feed.leg)));
    return files;
  }

  /** Sort keys and groups' places hold their chunks' sequences, so each job of each phase has a span of them to itself. */
  sequencesOf(phase: number, job = 0, jobs = 1): { first: number; end: number } {
    const ofPhase = Math.floor(SEQUENCES / this.plan.phases.length);
    const ofJob = Math.floor(ofPhase / jobs);
    const first = phase * ofPhase + job * ofJob;
    return { first, end: first + ofJob };
  }

  /** A pass that fills a table: with what was fed to it, or with other batches. */
  tablePass(stage: number, batches?: () => AsyncIterable<Block>): Pass {
    const [channel] = this.plan.stages[stage].inputs;
    const work = this;
    async function* fillers(): AsyncGenerator<Filler> {
      const blocks = batches?.() ?? blocksIn(work.context.heap, await work.filesFeeding(stage), laneOf(stage));
      for await (const block of blocks) yield (chunk) => chunk.put(channel, block);
    }
    return { origin: stage, stages: [stage], fillers };
  }

  /** An aggregate's rows, once it has absorbed the groups of all the jobs that fed it. */
  async *combined(stages: Stages, stage: number, demand: Demand): AsyncGenerator<Filler> {
    const aggregate = stages.operators[stage] as AggregateOperator;
    for await (const batch of blocksIn(this.context.heap, await this.filesFeeding(stage), laneOf(stage)))
      await aggregate.absorb(batch);
    yield* stages.produce(stage, demand);
  }
}
