// One attempt at one job of a leg. It runs the leg's stages as any run would, but those that keep their input write it
// to the attempt's file, as does the end of each chunk's way.
import { type Diagnostic, diagnosticOf, RunError } from "../../dsl/errors.js";
import type { Block } from "../batch/block.js";
import { FileCommit } from "../commit/file-commit.js";
import type { Bindings } from "../execution/bindings.js";
import { type Fillers, type Pass, Stages } from "../execution/stages.js";
import { untilAborted } from "../execution/step-errors.js";
import type { AggregateOperator } from "../operators/aggregate/aggregate.js";
import type { Operator, OperatorServices } from "../operators/operator.js";
import { sortOperator } from "../operators/sort.js";
import { unmatchedOperator } from "../operators/table/unmatched.js";
import { type OperatorStage, TALLIES } from "../plan/plan.js";
import { isReplay, type Leg } from "../plan/spread.js";
import { Sorter } from "../sorting/sorter.js";
import { bucketing, matchBucket, matchesOf, UNMATCHED } from "./join-buckets.js";
import { addRange, writeRun } from "./sorted-runs.js";
import { chunkKeeper, replayed } from "./staged-chunks.js";
import { laneOf, type StagedWork } from "./staged-work.js";
import type { Outcome, StagingWriter } from "./staging-file.js";

/** Another attempt, perhaps on another machine, may do better. Any other error is the flow's own. */
const WORTH_A_RETRY = [
  "staging_failed",
  "spill_failed",
  "out_of_memory",
  "worker_died",
  "connection_failed",
  "connection_lost",
];

export interface LegPart {
  readonly leg: number;
  /** Its place among the leg's jobs. */
  readonly job: number;
  readonly jobs: number;
  /** How many a repartitioned join has. */
  readonly buckets: number;
}

export class LegJob {
  readonly #work: StagedWork;
  readonly #part: LegPart;
  readonly #leg: Leg;
  readonly #origin: number;
  readonly #staging: StagingWriter;
  readonly #stages: Stages;
  readonly #flushes: (() => Promise<void>)[] = [];
  #merger: Sorter | undefined;

  constructor(work: StagedWork, part: LegPart, bindings: Bindings, staging: StagingWriter) {
    this.#work = work;
    this.#part = part;
    this.#leg = work.spread.legs[part.leg];
    this.#origin = work.plan.phases[this.#leg.phase].origin;
    this.#staging = staging;
    this.#stages = new Stages(work.context, work.plan, {
      ...bindings,
      operatorFor: (...stage) => this.#operatorFor(...stage),
    });
  }

  /** It throws only what is worth a retry. */
  async run(): Promise<Outcome> {
    const stages = this.#stages;
    let error: Diagnostic | undefined;
    try {
      await untilAborted(this.#moveRows(), this.#work.context.signal).finally(() => stages.close());
    } catch (thrown) {
      // Matching has no rows, and so no place in their order to fail at.
      const hasRows = this.#leg.from === "origin" || isReplay(this.#leg.from);
      if (!(thrown instanceof RunError && hasRows) || WORTH_A_RETRY.includes(thrown.code)) throw thrown;
      error = diagnosticOf(thrown);
    }
    for (const flush of this.#flushes) await flush();
    const figures = stages.operators.map(({ milliseconds, peakBytes }) => ({ milliseconds, peakBytes }));
    return { tallies: stages.tallies.entries(), figures, error };
  }

  async #moveRows(): Promise<void> {
    const [work, stages, { from, phase, tables }, { job, jobs }] = [this.#work, this.#stages, this.#leg, this.#part];
    await stages.open(new Map(), new FileCommit({ fsync: false }));
    if (typeof from === "object" && "matches" in from) return this.#match(from.matches, from.keys);
    const loads: Pass[] = [];
    for (const { stage, matchedBy } of tables) {
      const buckets = matchedBy === undefined ? undefined : await work.filesOf(matchedBy);
      loads.push(work.tablePass(stage, buckets && (() => matchesOf(work.context, buckets, job))));
    }
    await stages.runPhases(loads);
    const { first, end } = work.sequencesOf(phase, job, jobs);
    const fillers = await this.#fillers();
    const last = chunkKeeper(this.#staging);
    await stages.runPhases([{ origin: this.#origin, stages: this.#leg.stages, fillers, firstSequence: first, last }]);
    if (stages.nextSequence <= end) return;
    const reason = `A job has more than its ${end - first} chunks.`;
    throw new RunError({ code: "too_many_chunks", reason, hint: "Raise chunkSize." });
  }

  /** Undefined where the origin's operator gives the rows as it is. */
  async #fillers(): Promise<Fillers | undefined> {
    const [work, stages, origin, { from }, { job, jobs }] = [
      this.#work,
      this.#stages,
      this.#origin,
      this.#leg,
      this.#part,
    ];
    const stage = work.plan.stages[origin];
    if (isReplay(from)) {
      const files = await work.filesOf(from.leg, job);
      return () => replayed(work, files, from);
    }
    if (stage.kind !== "sort" && stage.kind !== "aggregate") return undefined;
    const files = await work.filesFeeding(origin);
    if (stage.kind === "sort") {
      await addRange(
        work.context,
        this.#merger as Sorter,
        stage.settings.order,
        { files, lane: laneOf(origin) },
        { index: job, count: jobs },
      );
      return undefined;
    }
    // To count the rows that it merged it needs those that came in, which the jobs before it have reported already.
    const [step] = stage.steps;
    const counted = files
      .flatMap(({ index }) => index.tallies)
      .filter(([id, name]) => id === step && name === TALLIES.in);
    stages.tallies.add(
      step,
      TALLIES.merged,
      counted.reduce((sum, [, , rows]) => sum + rows, 0),
    );
    return (demand) => work.combined(stages, origin, demand);
  }

  async #match(table: number, keys: { leg: number; stage: number }): Promise<void> {
    const work = this.#work;
    const { layout, keepsUnmatched = false } = (work.plan.stages[table] as OperatorStage<"table">).settings;
    const right = { stage: table, layout, files: await work.filesFeeding(table) };
    const tap = work.plan.stages[keys.stage] as OperatorStage<"tap">;
    const left = { stage: keys.stage, layout: tap.settings.layout, files: await work.filesOf(keys.leg) };
    await matchBucket(work.context, this.#staging, { left, right, keepsUnmatched }, this.#part.job);
  }

  #operatorFor(index: number, services: OperatorServices, usual: () => Operator): Operator {
    const [work, staging, { stages, tables, from, needs }] = [this.#work, this.#staging, this.#leg];
    const { context } = work;
    const stage = work.plan.stages[index];
    if (index === this.#origin && from === "origin") {
      if (stage.kind === "sort") {
        this.#merger = new Sorter(context, stage.settings.order);
        return sortOperator(stage, services, this.#merger);
      }
      if (stage.kind !== "unmatched") return usual();
      return unmatchedOperator(stage, services, {
        async *unmatched() {
          yield* matchesOf(context, await work.filesOf(needs[0]), UNMATCHED);
        },
      });
    }
    if (!stages.includes(index)) return tables.some((table) => table.stage === index) ? usual() : {};

    const lane = laneOf(index);
    if (stage.kind === "tap" || (stage.kind === "table" && work.spread.repartitioned.includes(index))) {
      const operator = bucketing(context, staging, [index, stage], this.#part.buckets);
      this.#flushes.push(operator.flush);
      return operator;
    }
    if (stage.kind === "table")
      return { process: (chunk) => staging.addToLane(lane, chunk.take(stage.inputs[0]) as Block) };
    if (stage.kind === "sort") {
      const sorter = new Sorter(context, stage.settings.order);
      return {
        process: sortOperator(stage, services, sorter).process,
        finish: () => writeRun(context, sorter, staging, lane),
      };
    }
    if (stage.kind !== "aggregate") return usual();
    const aggregate = usual() as AggregateOperator;
    return {
      process: (chunk) => aggregate.process(chunk),
      async finish() {
        for await (const batch of aggregate.partials()) await staging.addToLane(lane, batch);
      },
    };
  }
}
