// A workflow's options, checked, with their defaults.
import { resolve } from "node:path";
import type { Task } from "../../../dsl/workflow/task.js";
import { shortHash } from "../../../runtime/commit/short-hash.js";
import { invalidOption } from "../../../runtime/values/invalid-option.js";
import { countOf } from "../../../runtime/workflow/limits.js";
import { Turns } from "../../../runtime/workflow/turns.js";
import { flagOf, OPTIONS, refuseUnknownOptions, tuningOf, type WorkflowOptions } from "../options.js";

const LONGEST_PLAIN_NAME = 50;

export type WorkflowSettings = ReturnType<typeof settingsOf>;

export function settingsOf(task: Task, options: WorkflowOptions) {
  refuseUnknownOptions(options, [...OPTIONS, "checkpoint", "fixed", "restart", "concurrency", "onEvent"]);
  const {
    // A test must not discard the checkpoint of a real run, nor leave one that a real run would trust.
    checkpoint = options.swap === undefined && checkpointOf(task.name),
    fixed = false,
    resume = false,
    restart = false,
    concurrency,
    onEvent,
    ...flows
  } = options;
  const [resumes, isFixed] = [flagOf("resume", resume), flagOf("fixed", fixed)];
  if (checkpoint === false ? resumes : typeof checkpoint !== "string" || checkpoint === "") {
    throw invalidOption(
      "checkpoint",
      checkpoint,
      "Give a file's path. Only a run that does not resume can have false.",
    );
  }
  if (isFixed && !resumes) throw invalidOption("fixed", fixed, "It goes with resume.");
  const restarts = flagOf("restart", restart);
  if (restarts && resumes) throw invalidOption("restart", restart, "Give resume or restart, not both.");
  if (onEvent !== undefined && typeof onEvent !== "function")
    throw invalidOption("onEvent", onEvent, "Give a function.");
  flagOf("optimize", flows.optimize);
  const limit = concurrency === undefined ? undefined : new Turns(countOf("concurrency", concurrency, 1));
  return {
    flows,
    fsync: tuningOf(flows).fsync,
    folder: resolve(flows.cwd ?? "."),
    checkpoint,
    resumes,
    restarts,
    isFixed,
    limit,
    onEvent,
  };
}

/** A name that no file could have as it is gets a hash, which keeps it apart from those like it. */
function checkpointOf(name: string): string {
  const plain = name.replace(/[^\p{L}\p{N}_ .-]/gu, "_").slice(0, LONGEST_PLAIN_NAME);
  return `.${plain === name ? name : `${plain}-${shortHash(name).toString(36)}`}.checkpoint`;
}
