// Tells a run that is waiting for jobs when there is no hope of them: Redis has gone, or nobody is taking them.
import type { Job, Queue } from "bullmq";
import { RunError } from "../../dsl/errors.js";
import type { JobProgress } from "./orders.js";
import { unreachable } from "./redis.js";

/** Time is counted in these, so that a while in which this process was too busy to ask counts as one. */
const TICK_MILLISECONDS = 250;
const SECONDS_FOR_A_FIRST_WORKER = 4;
/** Long enough for Redis, or a worker, to be started again. */
const SECONDS_FOR_A_RESTART = 20;

interface Waiter {
  readonly wave: string;
  /** Called once: when one of the wave's jobs is seen to be under way, or else when the wait ends. */
  onTaken?(): void;
}

export class Watchdog {
  readonly #queue: Queue;
  /** As the user knows it. */
  readonly #name: string;
  readonly #address: string;
  readonly #waiters = new Map<(error: RunError) => void, Waiter>();
  #timer: NodeJS.Timeout | undefined;
  #active: readonly Job[] = [];
  #isAsking = false;
  #hasSeenWork = false;
  #silentTicks = 0;
  #idleTicks = 0;
  /** What Redis last said in place of doing as it was asked. */
  #refusal: string | undefined;

  constructor(queue: Queue, name: string, address: string) {
    this.#queue = queue;
    this.#name = name;
    this.#address = address;
  }

  /** Settles as the jobs do, unless it gives up on them first. */
  watch<Result>(jobs: Promise<Result>, waiter: Waiter): Promise<Result> {
    return new Promise((resolve, reject) => {
      const stop = () => {
        tellTaken(waiter);
        this.#waiters.delete(giveUp);
        if (this.#waiters.size > 0) return;
        clearInterval(this.#timer);
        [this.#timer, this.#idleTicks, this.#silentTicks] = [undefined, 0, 0];
      };
      const giveUp = (error: unknown) => {
        stop();
        reject(error);
      };
      this.#waiters.set(giveUp, waiter);
      this.#timer ??= setInterval(() => this.#tick(), TICK_MILLISECONDS);
      jobs.then((result) => {
        [this.#hasSeenWork, this.#idleTicks, this.#refusal] = [true, 0, undefined];
        stop();
        resolve(result);
      }, giveUp);
    });
  }

  hear(error: unknown): void {
    if ((error as Error)?.name === "ReplyError") this.#refusal = (error as Error).message.split(/[\n.]/)[0];
  }

  /** Of a wave's jobs that are being done now, by their indexes. */
  progressOf(wave: string): Map<number, JobProgress> {
    const own = this.#activeIn(wave).filter(({ progress }) => typeof progress === "object");
    return new Map(own.map(({ data, progress }) => [data.index, progress as JobProgress]));
  }

  #activeIn(wave: string): Job[] {
    return this.#active.filter(({ id }) => id?.startsWith(`${wave}-`));
  }

  #tick(): void {
    if (!this.#isAsking) void this.#ask();
    const isPast = (ticks: number, seconds: number) => ticks * TICK_MILLISECONDS > seconds * 1000;
    const patience = this.#hasSeenWork ? SECONDS_FOR_A_RESTART : SECONDS_FOR_A_FIRST_WORKER;
    const error = isPast(++this.#silentTicks, SECONDS_FOR_A_RESTART)
      ? unreachable(this.#address, `has not answered for ${SECONDS_FOR_A_RESTART} s`)
      : isPast(this.#idleTicks, patience) && this.#noWorker(patience);
    if (error) for (const giveUp of this.#waiters.keys()) giveUp(error);
  }

  async #ask(): Promise<void> {
    this.#isAsking = true;
    try {
      this.#active = (await this.#queue.getActive()).filter((job) => job !== undefined);
      this.#hasSeenWork ||= this.#active.length > 0;
      this.#idleTicks = this.#active.length > 0 ? 0 : this.#idleTicks + 1;
      this.#silentTicks = 0;
      for (const waiter of this.#waiters.values())
        if (waiter.onTaken && this.#activeIn(waiter.wave).length > 0) tellTaken(waiter);
    } catch (error) {
      this.hear(error);
    }
    this.#isAsking = false;
  }

  #noWorker(seconds: number): RunError {
    if (this.#refusal !== undefined) return unreachable(this.#address, `will not take the jobs (${this.#refusal})`);
    const reason = `No worker has taken a job from the queue ${JSON.stringify(this.#name)} for ${seconds} s.`;
    const hint = "Start one, with the same Redis and queue: rowfuse worker FILE --redis URL";
    return new RunError({ code: "no_worker", reason, hint });
  }
}

function tellTaken(waiter: Waiter): void {
  waiter.onTaken?.();
  waiter.onTaken = undefined;
}
