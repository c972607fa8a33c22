import { RowfuseError, RunError } from "../../dsl/errors.js";
import { listed } from "../../dsl/wording.js";
import { FileCommit, type PreparedFile } from "../commit/file-commit.js";
import { hasCode } from "../commit/file-system.js";
import type { DestinationWriter, Participant } from "../plan/connectors.js";
import { type Plan, type StepId, TALLIES } from "../plan/plan.js";
import { BatchStore } from "../spill/batch-store.js";
import type { Bindings } from "./bindings.js";
import type { ExecutionContext } from "./context.js";
import { Stages } from "./stages.js";
import { allInOrder, asStep, untilAborted } from "./step-errors.js";

export interface RunSteps {
  /** What to do with the stages once they are ready, if not to run every phase here. */
  moveRows?(stages: Stages): Promise<void>;
  /** Called when all is prepared, and nothing is committed. */
  onPrepared?(last?: PreparedFile): Promise<void>;
}

/** One run of a plan: opens its destinations, moves its rows, then commits all destinations or none. */
export class FlowRun {
  readonly stages: Stages;
  readonly #context: ExecutionContext;
  readonly #plan: Plan;
  readonly #bindings: Bindings;
  readonly #files: FileCommit;
  readonly #participants = new Map<StepId, Participant>();

  constructor(context: ExecutionContext, plan: Plan, bindings: Bindings) {
    this.stages = new Stages(context, plan, bindings);
    this.#context = context;
    this.#plan = plan;
    this.#bindings = bindings;
    this.#files = new FileCommit({ fsync: context.tuning.fsync });
  }

  async run({ moveRows = (stages) => stages.runPhases(), onPrepared }: RunSteps = {}): Promise<void> {
    try {
      await untilAborted(
        this.#prepare(() => moveRows(this.stages)),
        this.#context.signal,
      );
    } catch (error) {
      await this.#abort();
      throw error;
    }
    // From here on the run cannot be cancelled.
    const commitsMore = [...this.#participants.values()].some((writer) => writer.commit !== undefined);
    const beforeRename = commitsMore ? () => this.#commitParticipants() : undefined;
    const awaited = new Set([...this.#participants.values()].flatMap(({ transaction }) => transaction?.title ?? []));
    await this.#files.commit(beforeRename, onPrepared, [...awaited].join(", and ")).catch(async (cause) => {
      const isUntouched = !this.#files.wasDecided;
      if (isUntouched) await this.#abort();
      // Such as a lost connection. Nothing has been committed, so its task can be tried again.
      if (isUntouched && cause instanceof RowfuseError) throw cause;
      const reason = `The outputs cannot be committed: ${cause.message}`;
      const isFull = isUntouched && hasCode(cause, "ENOSPC");
      const hint = isFull ? "No destination has changed. Free some space in the outputs' folders." : undefined;
      throw new RunError({ code: "commit_failed", reason, hint }, { cause });
    });
    for (const writer of this.#participants.values()) await writer.afterCommit?.().catch(() => {});
  }

  async #abort(): Promise<void> {
    await Promise.allSettled([
      this.stages.close(),
      this.#files.abort(),
      ...Array.from(this.#participants.values(), (writer) => writer.abort?.()),
    ]);
  }

  async #prepare(moveRows: () => Promise<void>): Promise<void> {
    const { heap } = this.#context;
    const { stages, steps } = this.#plan;
    const newStore = () => new BatchStore(this.#context);
    const writers = new Map<StepId, DestinationWriter>();
    for (const stage of stages) {
      const [step] = stage.steps;
      const connector = this.#bindings.destinations.get(step);
      if (stage.kind !== "destination" || connector === undefined) continue;
      const count = (outcome: string, rows: number) => this.stages.tallies.add(step, TALLIES.outcome + outcome, rows);
      const open = () => connector.open({ heap, layout: stage.settings.layout, files: this.#files, newStore, count });
      const writer = await asStep(steps[step], open);
      writers.set(step, writer);
      this.#participants.set(step, writer);
    }
    for (const [step, source] of this.#bindings.sources) {
      const keeper = await asStep(steps[step], () => source.begin?.({ files: this.#files, execution: this.#context }));
      if (keeper !== undefined) this.#participants.set(step, keeper);
    }
    await this.stages.open(writers, this.#files);
    await moveRows();
    await this.stages.close();
    await allInOrder(Array.from(this.#participants, ([step, writer]) => asStep(steps[step], () => writer.prepare?.())));
  }

  /** Databases go first, as they can still fail. Two cannot commit as one, so the error names what did. */
  async #commitParticipants(): Promise<void> {
    const committed = new Set<object | undefined>();
    try {
      const writers = [...this.#participants.values()].filter(({ transaction }) => transaction !== undefined);
      const rank = ({ transaction }: Participant) => transaction?.commitRank ?? 0;
      for (const writer of writers.sort((one, other) => rank(one) - rank(other))) {
        await writer.commit?.();
        committed.add(writer.transaction);
      }
    } catch (cause) {
      const done = [...this.#participants].filter(([, { transaction }]) => committed.has(transaction));
      const names = listed(done.map(([step]) => JSON.stringify(this.#plan.steps[step].name)));
      const state = done.length > 0 ? `Already committed: ${names}. No other` : "No other";
      throw new Error(`${(cause as RunError).reason.replace(/\.?$/, ".")} ${state} destination has changed.`);
    }
    for (const writer of this.#participants.values()) if (writer.transaction === undefined) await writer.commit?.();
  }
}
