import { sizeOf } from "../batch/block.js";
import type { FileCommit } from "../commit/file-commit.js";
import type { Demand, Operator, OperatorServices } from "../operators/operator.js";
import type { Delivery, DestinationWriter } from "../plan/connectors.js";
import type { Phase, Plan, StepId, StepInfo } from "../plan/plan.js";
import { fromPortable } from "../values/portable.js";
import type { Bindings } from "./bindings.js";
import { type Chunk, channelUsesOf, passesOn } from "./chunk.js";
import type { ExecutionContext } from "./context.js";
import type { Station } from "./journey.js";
import { type Attachments, operatorOf } from "./operators.js";
import { type ChunkNumbering, type Filler, PhaseRun } from "./phase-run.js";
import { Spool } from "./spool.js";
import { asStep } from "./step-errors.js";
import { Tallies } from "./tallies.js";

export type Fillers = (demand: Demand) => AsyncIterable<Filler>;

/** A phase, or what one process does of it. */
export interface Pass extends Phase {
  /** Its chunks, if they come neither from its origin nor from what the last pass of that left. */
  readonly fillers?: Fillers;
  /** The sequence of its first chunk, if that does not follow the last pass's. */
  readonly firstSequence?: number;
  /** Is given whatever its stages leave unread. */
  readonly last?: Operator;
}

/** A plan's stages at work: their operators, and the phases that send rows through them. */
export class Stages {
  readonly tallies = new Tallies();
  readonly operators: Operator[] = [];
  readonly #context: ExecutionContext;
  readonly #plan: Plan;
  readonly #bindings: Bindings;
  readonly #numbering: ChunkNumbering;
  #bytesMoved = 0;
  #closed = 0;

  constructor(context: ExecutionContext, plan: Plan, bindings: Bindings) {
    this.#context = context;
    this.#plan = plan;
    this.#bindings = bindings;
    this.#numbering = { uses: channelUsesOf(plan), next: 0 };
  }

  async open(writers: ReadonlyMap<StepId, DestinationWriter>, files: FileCommit): Promise<void> {
    const [context, plan] = [this.#context, this.#plan];
    const { sources, commands, watchers, usings, closures, folder, startTime, reusesCode } = this.#bindings;
    const attachments: Attachments = { sources, writers, commands, watchers, tables: new Map() };
    for (const [index, stage] of plan.stages.entries()) {
      const [step] = stage.steps;
      const services: OperatorServices = {
        context,
        plan,
        tallies: this.tallies,
        folder,
        files,
        isDry: this.#bindings.isDry,
        callbacks: closures[step],
        get using() {
          return fromPortable(usings[step]) as OperatorServices["using"];
        },
      };
      const usual = () => operatorOf(stage, services, attachments);
      this.operators.push(
        await asStep(plan.steps[step], () => this.#bindings.operatorFor?.(index, services, usual) ?? usual()),
      );
    }
    const tables = Object.fromEntries(Array.from(attachments.tables, ([step, { handle }]) => [step, handle]));
    const { fastPath, threads } = context.tuning;
    context.pool.load(
      { plan, usings, tables, fastPath, startTime, reusesCode, threads, memoryLimit: context.memoryLimit },
      closures,
    );
  }

  /** The sequence that the next chunk will have. */
  get nextSequence(): number {
    return this.#numbering.next;
  }

  async runPhases(phases: readonly Pass[] = this.#plan.phases): Promise<void> {
    /** By origin: what its last phase left for the next. */
    const spools = new Map<number, Spool>();
    for (const [index, { origin, stages, fillers: given, firstSequence, last }] of phases.entries()) {
      const later = phases.slice(index + 1);
      const earlier = spools.get(origin);
      const next = later.find((phase) => phase.origin === origin);
      const spool = next && !next.fillers ? new Spool(this.#context) : undefined;
      if (spool !== undefined) spools.set(origin, spool);
      const fillers: Fillers = (demand) => earlier?.replay() ?? this.produce(origin, demand);
      this.#numbering.next = firstSequence ?? this.#numbering.next;
      await this.#send(origin, given ?? fillers, stages, spool ? { process: (chunk) => spool.keep(chunk) } : last);
      for (const stage of stages) if (!later.some((phase) => phase.stages.includes(stage))) await this.#finish(stage);
    }
  }

  /** Sends an origin's chunks through some stages. `last` is given whatever they leave unread. */
  async #send(origin: number, fillers: Fillers, stages: readonly number[], last?: Operator): Promise<void> {
    const step = this.#stepOf(origin);
    const stations = stages.map((index): Station => {
      const { kind, inputs } = this.#plan.stages[index];
      return { operator: this.operators[index], inputs, passesOn: passesOn(kind), step: this.#stepOf(index) ?? step };
    });
    if (last !== undefined) stations.push({ operator: last, inputs: undefined, passesOn: true, step });
    try {
      await new PhaseRun(this.#context, this.#plan, this.#numbering, step, stations).run(fillers);
    } catch (error) {
      // A file that changes under its reader often shows first as a bad row, or as damage.
      await asStep(step, () => this.operators[origin].requireSameFile?.());
      throw error;
    }
  }

  #finish(stage: number): Promise<void> {
    return asStep(this.#stepOf(stage), () => this.operators[stage].finish?.());
  }

  async *produce(origin: number, demand: Demand): AsyncGenerator<Filler> {
    const { outputs } = this.#plan.stages[origin];
    const operator = this.operators[origin];
    const progress = { step: this.#stepOf(origin).name, rows: 0, bytes: 0, totalBytes: operator.totalBytes };
    const fill = (chunk: Chunk, { blocks, file, failure, bytes = 0 }: Delivery) => {
      for (const [index, channel] of outputs.entries()) chunk.put(channel, blocks[index]);
      chunk.file = file;
      chunk.failure = failure;
      progress.rows += blocks[0]?.count ?? 0;
      progress.bytes += bytes;
      this.#bytesMoved += blocks[0] ? sizeOf(blocks[0]) : 0;
      this.#context.expectBytes(this.#bytesMoved);
      this.#context.onProgress?.({ ...progress });
    };
    for await (const delivery of operator.produce?.(demand) ?? []) {
      yield async (chunk) => fill(chunk, "pending" in delivery ? await delivery.pending : delivery);
    }
  }

  /** Closes each operator once, even if another's closing fails. */
  async close(): Promise<void> {
    const errors: unknown[] = [];
    while (this.#closed < this.operators.length) {
      const stage = this.#closed++;
      await asStep(this.#stepOf(stage), () => this.operators[stage].close?.()).catch((error) => errors.push(error));
    }
    if (errors.length > 0) throw errors[0];
  }

  #stepOf(stage: number): StepInfo {
    return this.#plan.steps[this.#plan.stages[stage].steps[0]];
  }
}
