// What a run does beside its work, if it is asked to. Each part is loaded only then.
import type { Outline } from "../../compiler/workflow/outline.js";
import type { Task } from "../../dsl/workflow/task.js";
import { allInOrder } from "../../runtime/execution/step-errors.js";
import { invalidOption } from "../../runtime/values/invalid-option.js";
import { Secrets } from "../../runtime/values/secrets.js";
import type { Errand } from "../../runtime/workflow/job.js";
import type { Overseer } from "./flow-job.js";
import { flagOf, type RunOptions } from "./options.js";
import type { WorkflowReport } from "./workflow/workflow-report.js";

/** What the command line adds to a run. */
export interface Watching {
  /** Called if a workflow that did not succeed leaves a checkpoint to go on from. */
  onCheckpointKept?(name: string): void;
  /** It must keep its own output away from the files that flows write. */
  onDestinations?(paths: readonly string[]): Promise<void>;
  /** It words errors of its own, which must hold none of them. */
  onSecrets?(secrets: Secrets): void;
  /** It must keep off the terminal while a viewer has it. */
  onViewer?(isOpen: boolean): void;
  /** It prints what would otherwise be a warning of the process. */
  onWarning?(message: string): void;
  /** The files of the user's program. */
  readonly modules?: readonly string[];
}

/** How a run ended. It has an `error` if it failed or was cancelled. */
export interface Ending {
  readonly error?: unknown;
  readonly tasks?: WorkflowReport["tasks"];
  readonly secrets: Secrets;
}

export interface Oversight {
  readonly oversee: Overseer;
  /** Has an errand done, on another machine if it can be. */
  delegate?(errand: Errand, outline: Outline): Promise<unknown>;
  /** How many more tasks may work at once than this machine alone would let. */
  readonly moreAtOnce?: number;
  /** Called once, however the run ended. */
  end?(ending: Ending): Promise<void>;
}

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
  const page =
    report === undefined ? [] : [import("../report/run-report.js").then(({ runReport }) => runReport(task, options))];
  parts.push(...(await Promise.all(page).catch((error) => abandoning(spread, error))));
  if (skips) parts.push({ oversee: (await import("./unchanged/skip-unchanged.js")).skipUnchanged });
  parts.push({ oversee: viewing(watching, cancel) });
  if (spread !== undefined) parts.push(spread);
  // Made last and ended first, so that no other part's failure leaves a start without its end.
  if (onLineage) parts.unshift((await import("../report/lineage/run-events.js")).runEvents(task, onLineage, watching));
  return {
    ...spread,
    oversee: (job, perform) =>
      parts.reduceRight(
        (inner, { oversee }) =>
          (given: typeof job) =>
            oversee(given, inner),
        perform,
      )(job),
    async end(ending) {
      // The last holds connections, which must close whatever becomes of the others.
      await allInOrder(parts.map(async (part) => part.end?.(ending)));
    },
  };
}

async function spreadOf(task: Task, options: RunOptions): Promise<Oversight | undefined> {
  if (options.redis !== undefined) return (await import("../spread/spread-run.js")).spreadRun(task, options);
  for (const option of ["shared", "queue", "jobSize"] as const)
    if (options[option] !== undefined) throw invalidOption(option, options[option], "It goes with redis.");
  return undefined;
}

async function abandoning(part: Oversight | undefined, error: unknown): Promise<never> {
  await part?.end?.({ error, secrets: new Secrets() });
  throw error;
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
