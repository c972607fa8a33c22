import { checkTask, type Task } from "../../dsl/workflow/task.js";
import { asGuest } from "../run/guest.js";
import type { BenchmarkReport } from "./benchmark-report.js";
import type { BenchmarkOptions } from "./options.js";

/**
 * Times a data flow under several plans, and checks that they give the same rows. It writes to no destination.
 * @example const { plans } = await benchmark(load, { runs: 3, baseline: "load.baseline.json" });
 */
export async function benchmark(task: Task, options: BenchmarkOptions = {}): Promise<BenchmarkReport> {
  const checked = checkTask(benchmark, task);
  return asGuest(options, async (options) => (await import("./run-benchmark.js")).runBenchmark(checked, options));
}
