// The option `redis`. The workflow itself runs here as ever, and hands its data flows' legs and its independent tasks to workers.
import { resolve } from "node:path";
import type { Task } from "../../dsl/workflow/task.js";
import { invalidOption } from "../../runtime/values/invalid-option.js";
import type { FlowJob, PlannedFlow } from "../run/flow-job.js";
import type { RunOptions } from "../run/options.js";
import type { Oversight } from "../run/watching.js";
import { Cluster } from "./cluster.js";
import { whyAlwaysHere, whyHereNow } from "./errands/confinement.js";
import type { ErrandPlan } from "./errands/errand-settings.js";
import { sendErrand } from "./errands/send-errand.js";
import { jobSizeFor, planSpread } from "./plan-spread.js";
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
  const confinements = new Map<ErrandPlan, Promise<string | undefined>>();

  function execute(job: FlowJob, planned: PlannedFlow) {
    const spread = planSpread(job, planned, planned.context.memoryLimit, options);
    if (spread.spread.legs.length === 0)
      return planned.finish(planned.compiled).then((result) => ({ ...result, jobs: 0 }));
    return folder.use((own) => new SpreadFlow(job, planned, spread, { cluster, workers, folder: own, options }).run());
  }

  return {
    // One to be at work on, and one that is being planned or committed here.
    moreAtOnce: 2 * workers,
    oversee: (job, perform) => perform({ ...job, execute: (planned) => execute(job, planned) }),
    async delegate(errand, outline) {
      const plan = errand.plan as ErrandPlan;
      if (!confinements.has(plan)) confinements.set(plan, whyAlwaysHere(plan, outline));
      if ((await confinements.get(plan)) ?? whyHereNow(plan, errand.values)) return errand.perform(errand.context);
      return folder.use((own) => sendErrand(errand, cluster, own));
    },
    async end() {
      await clearing;
      await Promise.all([folder.remove(), cluster.close()]);
    },
  };
}
