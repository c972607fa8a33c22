// What a run does beside its work, if it is asked to. Each part is loaded only then.
import type { Task } from "../../dsl/workflow/task.js";
import type { Secrets } from "../../runtime/values/secrets.js";
import { invalidOption } from "../../runtime/values/sizes.js";
import type { Overseer } from "./flow-job.js";
import { flagOf, type RunOptions } from "./options.js";
import type { WorkflowReport } from "./workflow/workflow-report.js";

/** What the command line adds to a run. */
export interface Watching {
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
  /** Called once, however the run ended. */
  end?(ending: Ending): Promise<void>;
}

export async function oversightOf(
  task: Task,
  options: RunOptions,
  watching: Watching,
  cancel: () => void,
): Promise<Required<Oversight>> {
  const { report, samples, ifChanged = false, onLineage } = options;
  if (samples !== undefined && report === undefined) throw invalidOption("samples", samples, "It goes with report.");
  if (onLineage !== undefined && typeof onLineage !== "function")
    throw invalidOption("onLineage", onLineage, "Give a function.");
  const skips = flagOf("ifChanged", ifChanged);
  // The first is outermost.
  const parts: Oversight[] = [];
  if (report !== undefined) parts.push(await (await import("../report/run-report.js")).runReport(task, options));
  if (skips) parts.push({ oversee: (await import("./unchanged/skip-unchanged.js")).skipUnchanged });
  parts.push({ oversee: viewing(watching, cancel) });
  // Made last and ended first, so that no other part's failure leaves a start without its end.
  if (onLineage) parts.unshift((await import("../report/lineage/run-events.js")).runEvents(task, onLineage, watching));
  return {
    oversee: (job, perform) =>
      parts.reduceRight(
        (inner, { oversee }) =>
          (given: typeof job) =>
            oversee(given, inner),
        perform,
      )(job),
    async end(ending) {
      for (const part of parts) await part.end?.(ending);
    },
  };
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
