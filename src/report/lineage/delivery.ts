import { describeThrown } from "../../../runtime/values/problem.js";
import type { LineageEvent, LineageListener } from "./event.js";

/** Time goes by ticks, so that a step that blocks the thread, as SQLite does, does not use up the listener's. */
const TICK_MILLISECONDS = 100;
const TICKS_FOR_AN_EVENT = 50;
const MILLISECONDS_AFTER_THE_RUN = 30_000;

/** Gives a listener its events one at a time, beside the run, so that it can neither fail a load nor hold one up. */
export class Delivery {
  readonly #listener: LineageListener;
  readonly #waiting: LineageEvent[] = [];
  #sending: Promise<void> | undefined;
  #lost = 0;
  #firstReason: string | undefined;

  constructor(listener: LineageListener) {
    this.#listener = listener;
  }

  /** @param make Is called at once. If it throws, the event is lost like any other. */
  send(make: () => LineageEvent): void {
    try {
      // Events share parts, and a listener may change what it is given.
      this.#waiting.push(JSON.parse(JSON.stringify(make())));
      this.#sending ??= this.#sendAll();
    } catch (thrown) {
      this.#lose(1, describeThrown(thrown));
    }
  }

  /** Waits for the events that are left, and gives a warning if any was lost. */
  async finish(): Promise<string | undefined> {
    const timer = setTimeout(() => this.#dropWaiting(), MILLISECONDS_AFTER_THE_RUN);
    await this.#sending;
    clearTimeout(timer);
    if (this.#lost === 0) return undefined;
    return `${this.#lost} lineage ${this.#lost === 1 ? "event was" : "events were"} not delivered. ${this.#firstReason}`;
  }

  async #sendAll(): Promise<void> {
    for (let event = this.#waiting.shift(); event !== undefined; event = this.#waiting.shift()) {
      // Those behind it would each wait as long, and would pile up meanwhile.
      if (!(await this.#isTakenInTime(event))) this.#dropWaiting(1);
    }
    this.#sending = undefined;
  }

  async #isTakenInTime(event: LineageEvent): Promise<boolean> {
    let ticks = 0;
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<boolean>((resolve) => {
      timer = setInterval(() => {
        if (++ticks === TICKS_FOR_AN_EVENT) resolve(false);
      }, TICK_MILLISECONDS);
    });
    try {
      return await Promise.race([late, Promise.resolve(this.#listener(event)).then(() => true)]);
    } catch (thrown) {
      this.#lose(1, describeThrown(thrown));
      return true;
    } finally {
      clearInterval(timer);
    }
  }

  #dropWaiting(givenUp = 0): void {
    this.#lose(givenUp + this.#waiting.splice(0).length, "The time ran out.");
  }

  #lose(count: number, reason: string): void {
    this.#lost += count;
    this.#firstReason ??= reason;
  }
}
