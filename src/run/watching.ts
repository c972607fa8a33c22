// What those that watch a run are told, and can do.
import type { Outline } from "../../compiler/workflow/outline.js";
import type { Secrets } from "../../runtime/values/secrets.js";
import type { Errand } from "../../runtime/workflow/services.js";
import type { Overseer } from "./flow-job.js";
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
