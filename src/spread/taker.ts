// Takes jobs from a queue, one at a time, by way of the thread in taker-entry.ts.
import source from "embedded:taker";
import { Worker } from "node:worker_threads";
import type { WorkerOptions } from "bullmq";
import type { JobData, JobProgress } from "./orders.js";
import { PREFIX, RECONNECTING_MILLISECONDS, WORKER_OPTIONS } from "./redis.js";

export interface TakerSetup {
  /** The thread starts from text, so it is told where to look for packages. */
  readonly home: string;
  readonly url: string;
  readonly queue: string;
  readonly reconnectingMilliseconds: number;
  readonly options: Omit<WorkerOptions, "connection">;
}

export interface TakenJob {
  readonly name: string;
  readonly data: JobData;
}

/** @property isFinal No other attempt would do better. */
export type Verdict = { readonly result: unknown } | { readonly refusal: string; readonly isFinal: boolean };

export type TakerEvent =
  | { readonly kind: "started" | "finished"; readonly job: TakenJob }
  | { readonly kind: "failed"; readonly job: TakenJob; readonly refusal: string }
  | { readonly kind: "connection"; readonly isUp: boolean };

export type FromTaker = TakerEvent | { readonly kind: "closed" };

export type ToTaker =
  | { readonly kind: "verdict"; readonly verdict: Verdict }
  | { readonly kind: "progress"; readonly progress: JobProgress }
  | { readonly kind: "close" };

export interface Taking extends Pick<TakerSetup, "url" | "queue"> {
  readonly stallMilliseconds: number;
  /** Once this is aborted, it finishes its job and takes no more. */
  readonly signal: AbortSignal;
  perform(data: JobData, report: (progress: JobProgress) => void): Promise<Verdict>;
  onEvent(event: TakerEvent): void;
}

/** Resolves once it has stopped. */
export async function takeJobs({ url, queue, stallMilliseconds, signal, perform, onEvent }: Taking): Promise<void> {
  if (signal.aborted) return;
  const workerData: TakerSetup = {
    home: import.meta.url,
    url,
    queue,
    reconnectingMilliseconds: RECONNECTING_MILLISECONDS,
    options: { ...WORKER_OPTIONS, prefix: PREFIX, lockDuration: stallMilliseconds },
  };
  const thread = new Worker(source, { eval: true, workerData, execArgv: ["--input-type=commonjs"] });
  const tell = (message: ToTaker) => thread.postMessage(message);
  let working: Promise<void> | undefined;
  let isUp = false;
  try {
    await new Promise<void>((resolve, reject) => {
      // BullMQ would wait for ever to close without Redis.
      const endIfCutOff = () => signal.aborted && !isUp && resolve();
      signal.addEventListener("abort", () => {
        tell({ kind: "close" });
        endIfCutOff();
      });
      thread.on("error", reject).on("message", (message: FromTaker) => {
        if (message.kind === "closed") return resolve();
        if (message.kind === "connection") {
          if (message.isUp === isUp) return;
          isUp = message.isUp;
          endIfCutOff();
        }
        onEvent(message);
        if (message.kind !== "started") return;
        const report = (progress: JobProgress) => tell({ kind: "progress", progress });
        working = perform(message.job.data, report).then((verdict) => tell({ kind: "verdict", verdict }), reject);
      });
    });
  } finally {
    await thread.terminate();
    await working;
  }
}
