// The submitter's side of BullMQ. Jobs go in waves. Each wave is a flow: its jobs are the children, on the workers' queue,
// and their parent is on a queue of the run's own, which this process serves. The last wave's parent is the final job.
import { setTimeout } from "node:timers/promises";
import type { FlowJob, FlowProducer, Job, Queue, Worker } from "bullmq";
import { giveUpAfter } from "../../runtime/execution/patience.js";
import { untilAborted } from "../../runtime/execution/step-errors.js";
import type { PauseTimeout } from "../../runtime/workflow/limits.js";
import { errorOfJob } from "./job-errors.js";
import type { JobData, JobProgress } from "./orders.js";
import { type Broker, queueNameOf, WORKER_OPTIONS } from "./redis.js";
import { Watchdog } from "./watchdog.js";

const ATTEMPTS = 3;
const POLLING_MILLISECONDS = 250;
/** Closing needs Redis, which may be what has failed. */
const CLOSING_MILLISECONDS = 1000;
/** For a Redis that is connected, and has answered so far. To give up on it leaves the run's keys there. */
const SLOW_CLOSING_MILLISECONDS = 5000;
const MOST_WAVES_AT_ONCE = 1024;

export interface Wave<Result> extends Omit<JobData, "index"> {
  readonly name: string;
  readonly count: number;
  readonly signal: AbortSignal;
  /** To wait for a worker is to wait for a turn, which a task's timeout leaves out. */
  readonly pauseTimeout?: PauseTimeout;
  /** Is told how the jobs are doing, and gives those that are no longer needed. */
  onPoll?(results: ReadonlyMap<number, Result>, progress: ReadonlyMap<number, JobProgress>): Iterable<number>;
}

const runQueueOf = (runId: string) => `run-${runId}`;
const indexOf = (key: string) => Number(key.slice(key.lastIndexOf("-") + 1));

export class Cluster {
  readonly #broker: Broker;
  readonly #runId: string;
  readonly #jobs: Queue;
  readonly #parents: Queue;
  readonly #producer: FlowProducer;
  readonly #watchdog: Watchdog;
  /** What goes on once a parent's children are done, by its id. */
  readonly #continuations = new Map<string, (parent: Job) => Promise<void>>();
  #workers: readonly Worker[] = [];
  #waveCount = 0;
  #hasBeenSilent = false;

  constructor(broker: Broker, queue: string, runId: string) {
    const { bullmq, options } = broker;
    this.#broker = broker;
    this.#runId = runId;
    this.#jobs = heard(new bullmq.Queue(queueNameOf(queue), options));
    this.#parents = heard(new bullmq.Queue(runQueueOf(runId), options));
    this.#producer = heard(new bullmq.FlowProducer(options));
    this.#watchdog = new Watchdog(this.#jobs, queue, broker.address);
  }

  /** Only a hint: some servers will not list their clients. */
  countWorkers(): Promise<number> {
    return this.#briefly(this.#jobs.getWorkersCount()).then((count) => Math.max(1, count ?? 1));
  }

  /** Has workers do some jobs, and then does `next` as the job that depends on them all. */
  async run<Result, Next>(
    wave: Wave<Result>,
    next: (results: ReadonlyMap<number, Result>) => Next | Promise<Next>,
  ): Promise<Next> {
    const id = `${this.#runId}-${++this.#waveCount}`;
    const waiting = new AbortController();
    this.#serve();
    const { outcome } = await this.#watchdog
      .watch(
        untilAborted(
          new Promise<{ outcome: Promise<Next> }>((resolve) => {
            this.#continuations.set(id, async (parent) => {
              const results = await this.#resultsOf<Result>(parent, wave);
              // BullMQ may deliver it again, after a stall or a restart of Redis.
              if (!this.#continuations.delete(id)) return;
              const outcome = (async () => next(await results()))();
              resolve({ outcome });
              await outcome.catch(() => {});
            });
            void this.#tend(id, wave, waiting.signal);
          }),
          wave.signal,
        ),
        { wave: id, onTaken: wave.pauseTimeout?.() },
      )
      .catch(async (error) => {
        this.#continuations.delete(id);
        waiting.abort();
        await this.#briefly(this.#parents.getJob(id).then(withdraw));
        throw error;
      })
      .finally(() => waiting.abort());
    return outcome;
  }

  /** Takes away what runs that were killed have left in Redis. */
  async forget(runIds: readonly string[]): Promise<void> {
    for (const runId of runIds) {
      const queue = heard(new this.#broker.bullmq.Queue(runQueueOf(runId), this.#broker.options));
      await this.#briefly(empty(queue));
      await this.#briefly(queue.close());
    }
  }

  async close(): Promise<void> {
    await this.#briefly(Promise.all(this.#workers.map((worker) => worker.close(true))));
    await this.#briefly(empty(this.#parents));
    await this.#briefly(Promise.all([this.#jobs, this.#parents, this.#producer].map((user) => user.close())));
    this.#broker.options.connection.disconnect();
  }

  #serve(): void {
    if (this.#workers.length > 0) return;
    const { bullmq, options } = this.#broker;
    const settings = { ...options, ...WORKER_OPTIONS };
    const parents = new bullmq.Worker(
      this.#parents.name,
      async (parent) => this.#continuations.get(parent.id as string)?.(parent),
      {
        ...settings,
        concurrency: MOST_WAVES_AT_ONCE,
        lockDuration: 5000,
        maxStalledCount: 2 ** 30,
      },
    );
    // It takes no job. If every worker has died, someone must still put their jobs back for the watchdog to see.
    const checker = new bullmq.Worker(this.#jobs.name, null, { ...settings, autorun: false });
    this.#workers = [heard(parents), heard(checker)];
    checker.startStalledCheckTimer().catch(() => {});
  }

  /** Adds a wave, and adds it again if Redis comes back without it. */
  async #tend<Result>(id: string, wave: Wave<Result>, signal: AbortSignal): Promise<void> {
    const dropped = new Set<number>();
    while (!signal.aborted) {
      try {
        const parent = await this.#parents.getJob(id);
        if (signal.aborted) return;
        if (parent === undefined) await this.#producer.add(this.#flowOf(id, wave));
        const results = parent && wave.onPoll && byIndex<Result>(await parent.getChildrenValues());
        for (const index of (results && !signal.aborted && wave.onPoll?.(results, this.#watchdog.progressOf(id))) ||
          []) {
          if (!dropped.has(index) && (await this.#jobs.remove(`${id}-${index}`)) === 1) dropped.add(index);
        }
        await setTimeout(POLLING_MILLISECONDS, undefined, { signal });
      } catch (error) {
        this.#watchdog.hear(error);
        await setTimeout(POLLING_MILLISECONDS, undefined, { signal }).catch(() => {});
      }
    }
  }

  #flowOf(id: string, { name, orders, fingerprint, count }: Wave<unknown>): FlowJob {
    const passing = { removeOnComplete: true, removeOnFail: true };
    const children = Array.from({ length: count }, (_, index) => ({
      name,
      queueName: this.#jobs.name,
      data: { orders, index, fingerprint } satisfies JobData,
      opts: { ...passing, jobId: `${id}-${index}`, attempts: ATTEMPTS, continueParentOnFailure: true },
    }));
    return { name, queueName: this.#parents.name, opts: { ...passing, jobId: id, attempts: ATTEMPTS }, children };
  }

  /** Gives what gives the children's results, or throws the error of one that failed for good. */
  async #resultsOf<Result>(parent: Job, { orders }: Wave<Result>): Promise<() => Promise<Map<number, Result>>> {
    const [failures, values] = await Promise.all([parent.getFailedChildrenValues(), parent.getChildrenValues()]);
    const [failure] = byIndex<string>(failures);
    if (failure !== undefined) await parent.removeUnprocessedChildren();
    return async () => {
      if (failure !== undefined) throw await errorOfJob({ orders, index: failure[0] }, failure[1]);
      return byIndex<Result>(values);
    };
  }

  #briefly<Result>(work: Promise<Result>): Promise<Result | undefined> {
    const isHopeful = this.#broker.options.connection.status === "ready" && !this.#hasBeenSilent;
    return new Promise((resolve) => {
      const stopTiming = giveUpAfter(isHopeful ? SLOW_CLOSING_MILLISECONDS : CLOSING_MILLISECONDS, () => {
        this.#hasBeenSilent = true;
        resolve(undefined);
      });
      work.then(resolve, () => resolve(undefined)).finally(stopTiming);
    });
  }
}

/** A child that is being done cannot be removed. Its worker finds its orders gone, and drops it. */
async function withdraw(parent: Job | undefined): Promise<void> {
  await parent?.removeUnprocessedChildren();
  await parent?.remove({ removeChildren: false });
}

async function empty(parents: Queue): Promise<void> {
  for (const parent of await parents.getWaitingChildren()) await withdraw(parent);
  await parents.obliterate({ force: true });
}

const byIndex = <Value>(byKey: Record<string, unknown>) =>
  new Map(Object.entries(byKey).map(([key, value]) => [indexOf(key), value as Value]));

/** BullMQ prints the errors that nobody listens for. It retries after them, and the watchdog says when to give up. */
function heard<Emitter extends { on(event: "error", listener: () => void): unknown }>(emitter: Emitter): Emitter {
  emitter.on("error", () => {});
  return emitter;
}
