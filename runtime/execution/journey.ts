import type { Operator } from "../operators/operator.js";
import type { Channel, StepInfo } from "../plan/plan.js";
import type { Chunk } from "./chunk.js";
import { blame, errorOfFailure } from "./step-errors.js";

/** One stop on each chunk's way. */
export interface Station {
  readonly operator: Operator;
  /** The channels that it reads. Undefined for the spool, which takes whatever is left. */
  readonly inputs: readonly Channel[] | undefined;
  /** Whether anything that it makes goes on within the phase. */
  readonly passesOn: boolean;
  /** Who to name if it throws. */
  readonly step: StepInfo;
}

/** A chunk's place in the queue for one station. */
export interface Ticket {
  readonly station: Station;
  readonly turn: Promise<void>;
  admitNext(): void;
}

interface JourneyHost {
  readonly steps: readonly StepInfo[];
  /** False once the run is cancelled, or an earlier chunk has failed. */
  isWanted(): boolean;
  noteFailure(): void;
}

/** One chunk's way through a phase's stations. Where a station cuts it, its parts go on one after another. */
export class Journey {
  /** What stopped it, if anything has. */
  outcome: { error: unknown } | undefined;
  parts = 1;
  readonly #tickets: readonly Ticket[];
  readonly #host: JourneyHost;

  constructor(tickets: readonly Ticket[], host: JourneyHost) {
    this.#tickets = tickets;
    this.#host = host;
  }

  async attempt(chunk: Chunk, step: StepInfo, work: () => void | Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      this.outcome ??= { error: blame(error, step) };
    }
    if (this.outcome !== undefined || chunk.failure !== undefined) this.#host.noteFailure();
  }

  /** @param isLastPart Only the last part lets the next chunk into a station. */
  async travel(first: Chunk, from = 0, isLastPart = true): Promise<void> {
    let chunk = first;
    const unfinished: Promise<void>[] = [];
    for (let index = from; index < this.#tickets.length; ) {
      const { station, turn, admitNext } = this.#tickets[index];
      await turn;
      // Blocks that are still being written are not left over.
      if (station.inputs === undefined) await Promise.all(unfinished);
      if (this.#needs(chunk, station)) {
        const visit = this.#visit(chunk, station);
        if (station.operator.overlaps && isLastPart) admitNext();
        if (station.operator.overlaps && !station.passesOn) unfinished.push(visit);
        else await visit;
      }
      const { rest } = chunk;
      if (rest === undefined) {
        if (isLastPart) admitNext();
        index++;
        continue;
      }
      this.parts++;
      chunk.rest = undefined;
      await Promise.all(unfinished);
      await this.travel(chunk, index + 1, false);
      chunk = rest;
    }
    await Promise.all(unfinished);
    const { failure, file } = chunk;
    if (failure !== undefined)
      this.outcome ??= { error: errorOfFailure(failure, this.#host.steps[failure.step], file) };
  }

  #visit(chunk: Chunk, { operator, inputs = [], step }: Station): Promise<void> {
    return this.attempt(chunk, step, async () => {
      await operator.process?.(chunk);
      for (const channel of inputs) chunk.release(channel);
    });
  }

  #needs(chunk: Chunk, { operator, inputs, passesOn }: Station): boolean {
    if (this.outcome !== undefined || !this.#host.isWanted() || (chunk.failure !== undefined && !passesOn))
      return false;
    return inputs === undefined || operator.isHolding === true || inputs.some((channel) => chunk.parcels.has(channel));
  }
}
