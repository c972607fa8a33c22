import type { Demand } from "../operators/operator.js";
import type { Plan, StepInfo } from "../plan/plan.js";
import { type ChannelUse, Chunk } from "./chunk.js";
import { ChunkSizing } from "./chunk-sizing.js";
import type { ExecutionContext } from "./context.js";
import { Journey, type Station, type Ticket } from "./journey.js";
import { Pacer } from "./pacer.js";
import { blame, untilAborted } from "./step-errors.js";

/** Where the first few rows may be all that is wanted, chunks start at this size, and go one at a time. */
const UNHURRIED_CHUNK = 4096;

/** Fills a new chunk with an origin's rows. */
export type Filler = (chunk: Chunk) => void | Promise<void>;

export interface ChunkNumbering {
  readonly uses: readonly ChannelUse[];
  next: number;
}

/**
 * Sends an origin's chunks through the stations, a window of them at a time. Every station admits chunks in order,
 * and errors are taken in chunk order, so neither the rows nor the first failure depend on timing.
 */
export class PhaseRun {
  readonly #context: ExecutionContext;
  readonly #plan: Plan;
  readonly #numbering: ChunkNumbering;
  readonly #origin: StepInfo;
  readonly #stations: readonly Station[];
  /** For each station, settles when the latest chunk has let the next one in. */
  readonly #turns: Promise<void>[];
  readonly #sizing: ChunkSizing;
  readonly #window: number;
  readonly #halt = new AbortController();
  /** Chunks after this one are not wanted. */
  #firstFailed = Infinity;

  constructor(context: ExecutionContext, plan: Plan, numbering: ChunkNumbering, origin: StepInfo, stations: Station[]) {
    this.#context = context;
    this.#plan = plan;
    this.#numbering = numbering;
    this.#origin = origin;
    this.#stations = stations;
    const isInNoHurry = stations.some(({ operator }) => operator.isInNoHurry);
    this.#sizing = new ChunkSizing(context.chunkSize, isInNoHurry ? UNHURRIED_CHUNK : undefined);
    this.#window = isInNoHurry ? 1 : context.window;
    this.#turns = stations.map(() => Promise.resolve());
  }

  async run(fillersOf: (demand: Demand) => AsyncIterable<Filler>): Promise<void> {
    const { signal, heap } = this.#context;
    const halt = () => this.#halt.abort();
    signal.addEventListener("abort", halt);
    const fillers = fillersOf({ signal: this.#halt.signal, chunkSize: () => this.#sizing.size })[
      Symbol.asyncIterator
    ]();
    /** Each settles with the chunk's error, if it had one. */
    const journeys: Promise<{ error: unknown } | undefined>[] = [];
    let ending: { error: unknown } | undefined;
    let isReading = false;
    const pacer = new Pacer();
    try {
      while (!this.#halt.signal.aborted && !signal.aborted) {
        isReading = true;
        const next = await untilAborted(fillers.next(), this.#halt.signal);
        isReading = false;
        if (next.done) break;
        journeys.push(this.#travel(new Chunk(heap, this.#numbering.next++, this.#numbering.uses), next.value));
        if (journeys.length >= this.#window && (await journeys[0]) === undefined) journeys.shift();
        // An origin that never waits, such as an array, would otherwise keep the thread to itself.
        await pacer.breathe();
      }
    } catch (error) {
      ending = { error: blame(error, this.#origin) };
    }
    signal.removeEventListener("abort", halt);
    // An iterable that is stuck waiting cannot be closed until it moves again.
    const closed = fillers.return?.().catch(() => {});
    if (!isReading) await closed;
    ending = (await Promise.all(journeys)).find((outcome) => outcome !== undefined) ?? ending;
    if (ending !== undefined) throw ending.error;
    signal.throwIfAborted();
  }

  async #travel(chunk: Chunk, fill: Filler): Promise<{ error: unknown } | undefined> {
    const tickets = this.#stations.map((station, index) => this.#takeTicket(station, index));
    const journey = new Journey(tickets, {
      steps: this.#plan.steps,
      isWanted: () => !this.#context.signal.aborted && chunk.sequence <= this.#firstFailed,
      noteFailure: () => {
        this.#firstFailed = Math.min(this.#firstFailed, chunk.sequence);
        this.#halt.abort();
      },
    });
    await journey.attempt(chunk, this.#origin, () => fill(chunk));
    const { size } = chunk;
    await journey.travel(chunk);
    this.#sizing.observe(size, journey.parts);
    return journey.outcome;
  }

  #takeTicket(station: Station, index: number): Ticket {
    const turn = this.#turns[index];
    let admitNext = () => {};
    this.#turns[index] = new Promise((resolve) => {
      admitNext = resolve;
    });
    return { station, turn, admitNext };
  }
}
