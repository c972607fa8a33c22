// What a run does beside its work, if it is asked to. Each part is loaded only then.
import type { Task } from "../../dsl/workflow/task.js";
import { allInOrder } from "../../runtime/execution/step-errors.js";
import { invalidOption } from "../../runtime/values/invalid-option.js";
import { Secrets } from "../../runtime/values/secrets.js";
import type { Overseer, Perform } from "./flow-job.js";
import { flagOf, type RunOptions } from "./options.js";
import type { Oversight, Watching } from "./watching.js";

export async function oversightOf(
  task: Task,
  options: RunOptions,
  watching: Watching,
  cancel: () => void,
): Promise<Oversight & Required<Pick<Oversight, "end">>> {
  const { report, samples, ifChanged = false, onLineage } = options;
  if (samples !== undefined && report === undefined) throw invalidOption("samples", samples, "It goes with report.");
  if (onLineage !== undefined && typeof onLineage !== "function")
    throw invalidOption("onLineage", onLineage, "Give a function.");
  const skips = flagOf("ifChanged", ifChanged);
  // The first is outermost.
  const parts: Oversight[] = [];
  const spread = await spreadOf(task, options);
  try {
    if (report !== undefined) parts.push(await (await import("../report/run-report.js")).runReport(task, options));
  } catch (error) {
    await spread?.end?.({ error, secrets: new Secrets() });
    throw error;
  }
  if (skips) parts.push({ oversee: (await import("./unchanged/skip-unchanged.js")).skipUnchanged });
  parts.push({ oversee: viewing(watching, cancel) });
  if (spread !== undefined) parts.push(spread);
  // Made last and ended first, so that no other part's failure leaves a start without its end.
  if (onLineage) parts.unshift((await import("../report/lineage/run-events.js")).runEvents(task, onLineage, watching));
  return {
    ...spread,
    oversee: (job, perform) => parts.reduceRight(around, perform)(job),
    async end(ending) {
      // The last holds connections, which must close whatever becomes of the others.
      await allInOrder(parts.map(async (part) => part.end?.(ending)));
    },
  };
}

function around(perform: Perform, { oversee }: Oversight): Perform {
  return (job) => oversee(job, perform);
}

async function spreadOf(task: Task, options: RunOptions): Promise<Oversight | undefined> {
  if (options.redis !== undefined) return (await import("../spread/spread-run.js")).spreadRun(task, options);
  for (const option of ["shared", "queue", "jobSize"] as const)
    if (options[option] !== undefined) throw invalidOption(option, options[option], "It goes with redis.");
  return undefined;
}

function viewing({ onViewer }: Watching, cancel: () => void): Overseer {
  let viewers: Promise<Overseer> | undefined;
  return async (job, perform) => {
    const hasViewer = job.graph.steps.some(({ kind }) => kind === "viewer");
    if (!(hasViewer && process.stdin.isTTY && process.stderr.isTTY)) return perform(job);
    viewers ??= import("../viewer/viewers.js").then((module) => module.viewers(cancel, onViewer));
    return (await viewers)(job, perform);
  };
}
