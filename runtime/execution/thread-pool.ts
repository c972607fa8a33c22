import workerSource from "embedded:worker";
import { Worker } from "node:worker_threads";
import { RunError } from "../../dsl/errors.js";
import type { Heap } from "../memory/heap.js";
import { type Job, JobRunner, type Jobs } from "./jobs.js";
import type { Closures, CodeCache, Program } from "./program.js";
import type { WorkerReply } from "./worker-protocol.js";

/** A worker is sent this many jobs ahead, so that it has work while the calling thread does a job of its own. */
const JOBS_AHEAD = 3;
/** However small the input, work that takes this long is worth sharing. */
const MILLISECONDS_WORTH_A_WORKER = 250;

interface Task {
  readonly job: Job;
  resolve(result: never): void;
  reject(error: unknown): void;
}

interface Helper {
  readonly worker: Worker;
  readonly tasks: Task[];
  /** Whether it has answered yet. It takes a while to start, so until then it gets one job, and only from a queue. */
  warm: boolean;
}

/**
 * Runs jobs on worker threads and on the calling thread, which does one job for each turn of its event loop.
 */
export class ThreadPool {
  readonly #heap: Heap;
  readonly #threads: number;
  readonly #helpers: Helper[] = [];
  readonly #forAnyThread: Task[] = [];
  readonly #forThisThread: Task[] = [];
  readonly #code: CodeCache = new Map();
  #program: Program | undefined;
  #runner: JobRunner | undefined;
  #turn: NodeJS.Immediate | undefined;
  #sharableMilliseconds = 0;
  #stopped: Error | undefined;

  constructor(heap: Heap, threads: number) {
    this.#heap = heap;
    this.#threads = threads;
  }

  /** How many threads are at work, the calling one included. */
  get size(): number {
    return this.#helpers.length + 1;
  }

  get isIdle(): boolean {
    const queues = [this.#forAnyThread, this.#forThisThread, ...this.#helpers.map(({ tasks }) => tasks)];
    return this.#stopped === undefined && queues.every((queue) => queue.length === 0);
  }

  load(program: Program, closures: Closures): void {
    this.#program = program;
    this.#runner = new JobRunner(this.#heap, program, closures, this.#code);
    this.#sharableMilliseconds = 0;
    for (const { worker } of this.#helpers) worker.postMessage({ program });
  }

  startWorkers(): void {
    while (this.size < this.#threads && this.#stopped === undefined) {
      // The host's flags may name loaders, which a worker does not need. Without this one, Node parses the text twice.
      const execArgv = ["--input-type=commonjs"];
      const worker = new Worker(workerSource, { eval: true, workerData: this.#heap.shared, execArgv, env: {} });
      const helper: Helper = { worker, tasks: [], warm: false };
      worker.on("message", (reply: WorkerReply) => this.#hear(helper, reply));
      worker.on("error", (cause) => this.#stop(workerDied(cause.message, cause)));
      worker.on("exit", (exitCode) => this.#stop(workerDied(`it exited with code ${exitCode}`)));
      if (this.#program !== undefined) worker.postMessage({ program: this.#program });
      this.#helpers.push(helper);
    }
  }

  run<Kind extends keyof Jobs>(
    kind: Kind,
    request: Jobs[Kind]["request"],
    onCallingThread = false,
  ): Promise<Jobs[Kind]["result"]> {
    if (this.#stopped !== undefined) return Promise.reject(this.#stopped);
    return new Promise((resolve, reject) => {
      const queue = onCallingThread ? this.#forThisThread : this.#forAnyThread;
      queue.push({ job: { kind, request } as Job, resolve, reject });
      this.#dispatch();
    });
  }

  /** Has every thread do a job, after those that it has already. */
  runOnAll<Kind extends keyof Jobs>(kind: Kind, request: Jobs[Kind]["request"]): Promise<Jobs[Kind]["result"][]> {
    if (this.#stopped !== undefined) return Promise.reject(this.#stopped);
    const job = { kind, request } as Job;
    const onWorkers = this.#helpers.map(
      ({ worker, tasks }) =>
        new Promise<Jobs[Kind]["result"]>((resolve, reject) => {
          tasks.push({ job, resolve, reject });
          worker.postMessage(job);
        }),
    );
    return Promise.all([this.run(kind, request, true), ...onWorkers]);
  }

  async close(): Promise<void> {
    this.#stop(new Error("The thread pool is closed."));
    await Promise.all(this.#helpers.map(({ worker }) => worker.terminate()));
  }

  #dispatch(): void {
    for (let depth = 1; depth <= JOBS_AHEAD; depth++) {
      for (const { worker, tasks, warm } of this.#helpers) {
        const wantsOne = warm ? tasks.length < depth : tasks.length === 0 && this.#forAnyThread.length > JOBS_AHEAD;
        const task = wantsOne ? this.#forAnyThread.shift() : undefined;
        if (task === undefined) continue;
        tasks.push(task);
        worker.postMessage(task.job);
      }
    }
    if (this.#forThisThread.length + this.#forAnyThread.length > 0) this.#turn ??= setImmediate(() => this.#workHere());
  }

  #workHere(): void {
    this.#turn = undefined;
    const isSharable = this.#forThisThread.length === 0;
    const task = (isSharable ? this.#forAnyThread : this.#forThisThread).shift();
    if (task === undefined) return;
    const started = performance.now();
    try {
      task.resolve((this.#runner as JobRunner).run(task.job) as never);
    } catch (error) {
      task.reject(error);
    }
    if (isSharable) this.#sharableMilliseconds += performance.now() - started;
    if (this.#sharableMilliseconds > MILLISECONDS_WORTH_A_WORKER && this.#forAnyThread.length > 1) this.startWorkers();
    this.#dispatch();
  }

  #hear(helper: Helper, reply: WorkerReply): void {
    helper.warm = true;
    const task = helper.tasks.shift();
    if ("error" in reply) task?.reject(new RunError(reply.error));
    else task?.resolve(reply.result as never);
    this.#dispatch();
  }

  #stop(reason: Error): void {
    this.#stopped ??= reason;
    clearImmediate(this.#turn);
    const queues = [this.#forAnyThread, this.#forThisThread, ...this.#helpers.map(({ tasks }) => tasks)];
    for (const task of queues.flatMap((queue) => queue.splice(0))) task.reject(this.#stopped);
  }
}

function workerDied(why: string, cause?: Error): RunError {
  const hint = "If a callback uses a great deal of memory, make it use less. Then run again.";
  return new RunError({ code: "worker_died", reason: `A worker thread died: ${why}.`, hint }, { cause });
}
