// The option `redis`. The workflow itself runs here as ever, and hands its data flows' legs and its programs to workers.
import { resolve } from "node:path";
import type { Task } from "../../dsl/workflow/task.js";
import { invalidOption } from "../../runtime/values/invalid-option.js";
import type { FlowJob, PlannedFlow } from "../run/flow-job.js";
import type { RunOptions } from "../run/options.js";
import type { Oversight } from "../run/oversight.js";
import { Cluster } from "./cluster.js";
import { jobSizeFor, planSpread } from "./plan-spread.js";
import { isForWorkers, runElsewhere } from "./programs.js";
import { connect } from "./redis.js";
import { DEFAULT_SHARED, RunFolder } from "./run-folder.js";
import { SpreadFlow } from "./spread-flow.js";

export async function spreadRun(task: Task, options: RunOptions): Promise<Oversight> {
  const { shared = DEFAULT_SHARED, queue = task.name, swap, cwd = "." } = options;
  for (const [option, given] of Object.entries({ shared, queue }))
    if (typeof given !== "string" || given === "") throw invalidOption(option, given, "Give text.");
  if (swap !== undefined)
    throw invalidOption("swap", swap, "Workers have only the pipeline's own endpoints. Leave out redis.");
  jobSizeFor(0, 1, options);
  const folder = await RunFolder.in(resolve(cwd, shared));
  const cluster = new Cluster(await connect(options.redis), queue, folder.id);
  const workers = await cluster.countWorkers();
  const clearing = folder.clearAbandoned().then((ids) => cluster.forget(ids));

  function execute(job: FlowJob, planned: PlannedFlow) {
    const spread = planSpread(job, planned, planned.context.memoryLimit, options);
    if (spread.spread.legs.length === 0)
      return planned.finish(planned.compiled).then((result) => ({ ...result, jobs: 0 }));
    return folder.use((own) => new SpreadFlow(job, planned, spread, { cluster, workers, folder: own, options }).run());
  }

  return {
    // One to be at work on, and one that is being planned or committed here.
    moreAtOnce: 2 * workers,
    oversee: (job, perform) => perform(job.isShaped ? job : { ...job, execute: (planned) => execute(job, planned) }),
    delegate: (plan, values) =>
      isForWorkers(plan, values)
        ? (context) => folder.use((own) => runElsewhere(plan.action, values, context, { cluster, folder: own }))
        : undefined,
    async end() {
      await clearing;
      await Promise.all([folder.remove(), cluster.close()]);
    },
  };
}
