// What all the tasks of one run of a workflow share.

import type { EndpointSpec } from "../../dsl/endpoints/endpoint.js";
import type { Parameter } from "../../dsl/workflow/ref.js";
import type { Checkpoint } from "./checkpoint/checkpoint.js";
import type { Outcome } from "./checkpoint/progress.js";
import type { DestinationTurns } from "./destination-turns.js";
import type { Footprints } from "./footprints.js";
import type { Overwrites } from "./overwrites.js";
import type { TaskPlan } from "./plan.js";
import type { Services } from "./services.js";
import type { Turns } from "./turns.js";

/** Something that happened in a workflow. */
export interface WorkflowEvent {
  /** In UTC, as ISO 8601. */
  readonly time: string;
  readonly type: "start" | "end" | "warning" | "error" | "message";
  /** The way from the workflow to the task, with the pass that each loop is at. */
  readonly task: string;
  /** At an end. A task that is `restored` had been finished before, and one that is `cancelled` was stopped. */
  readonly outcome?: Outcome | "restored" | "cancelled";
  readonly milliseconds?: number;
  readonly code?: string;
  readonly message?: string;
}

export interface Job {
  readonly services: Services;
  readonly parameters: ReadonlyMap<TaskPlan, Iterable<Parameter>>;
  /** Where relative paths start. */
  readonly folder: string;
  readonly fsync: boolean;
  readonly checkpoint: Checkpoint | undefined;
  /** The limit on tasks at once, unless the user has set one. */
  readonly defaultTurns: Turns;
  /** SQLite has one writer, and those that wait for it give up. Its driver blocks the thread anyway. A retained session is taken in the same turn. */
  readonly soleTurns: Turns;
  readonly destinationTurns: DestinationTurns;
  readonly footprints: Footprints;
  readonly overwrites: Overwrites;
  /** For each loop, the recordsets and caches that every pass starts without. */
  readonly renewed: ReadonlyMap<TaskPlan, readonly EndpointSpec[]>;
  emit(plan: TaskPlan, event: Omit<WorkflowEvent, "time">): void;
}
