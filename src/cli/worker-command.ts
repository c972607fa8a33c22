import { printable } from "../../dsl/wording.js";
import type { Task } from "../../dsl/workflow/task.js";
import { type RunOptions, tuningOf } from "../run/options.js";
import { serve } from "../spread/worker.js";
import { signalOfProcess } from "./signals.js";
import { usageError } from "./usage.js";

export async function workerCommand(
  task: Task,
  { redis, queue, threads, memoryLimit, params }: RunOptions,
  stallSeconds = 10,
): Promise<string> {
  if (redis === undefined)
    throw usageError(
      "The command worker needs --redis.",
      "Write rowfuse worker pipeline.ts --redis redis://host:6379.",
    );
  if (stallSeconds === 0) throw usageError("--stall-timeout takes a number of seconds from 1.");
  if (queue === "") throw usageError("--queue takes a name.");
  tuningOf({ threads, memoryLimit });
  const log = (line: string) => process.stderr.write(`${new Date().toTimeString().slice(0, 8)} ${printable(line)}\n`);
  await serve(task, {
    redis,
    queue,
    threads,
    memoryLimit,
    params,
    stallMilliseconds: 1000 * stallSeconds,
    signal: signalOfProcess(),
    log,
  });
  return "";
}
