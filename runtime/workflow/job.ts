// What all the tasks of one run of a workflow share.

import type { DatabaseSpec } from "../../dsl/endpoints/database-spec.js";
import type { Endpoint, EndpointSpec } from "../../dsl/endpoints/endpoint.js";
import type { Parameter } from "../../dsl/workflow/ref.js";
import type { PreparedFile } from "../commit/file-commit.js";
import type { Database } from "../databases/database.js";
import type { Checkpoint } from "./checkpoint/checkpoint.js";
import type { Outcome } from "./checkpoint/progress.js";
import type { Row } from "./checkpoint/slots.js";
import type { DestinationTurns } from "./destination-turns.js";
import type { Footprints } from "./footprints.js";
import type { PauseTimeout } from "./limits.js";
import type { OperationContext } from "./operations/operation.js";
import type { Overwrites } from "./overwrites.js";
import type { TaskPlan } from "./plan.js";
import type { Admission, Ending } from "./precedence.js";
import type { StatementContext } from "./statement.js";
import type { TaskRun } from "./task-run.js";
import type { Turns } from "./turns.js";
import type { Resolver } from "./values/resolver.js";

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

/** The databases of one task. */
export interface DatabaseSet {
  readonly all: ReadonlyMap<string, Database>;
  of(spec: DatabaseSpec): Promise<Database>;
  close(): Promise<void>;
}

export interface FlowRequest {
  readonly values: Resolver;
  readonly databases: DatabaseSet;
  readonly signal: AbortSignal;
  readonly pauseTimeout?: PauseTimeout;
  /** How much of the run's memory limit it may use, from 0 to 1. */
  readonly memoryShare: number;
}

/** Called once a flow is prepared, and nothing is committed. */
export type BeforeCommit = (countOf: (step: object) => number, file: PreparedFile | undefined) => Promise<void>;

/** The work of a script, a statement or an operation, with all that it needs of its workflow. */
export interface Errand {
  readonly plan: TaskPlan;
  readonly values: Resolver;
  readonly context: OperationContext;
  /** All that its context `hasClaimed`. */
  readonly claims: ReadonlySet<string>;
  readonly statement?: StatementContext & {
    readonly database: Database;
    /** Puts back the variables that `accept` set. */
    retract(): void;
  };
  readonly pauseTimeout?: PauseTimeout;
  /** Does it in this process. */
  perform(context: OperationContext): Promise<unknown>;
}

/** What takes the compiler, and so is done in `src/run`. */
export interface Services {
  runFlow(plan: TaskPlan, request: FlowRequest, beforeCommit: BeforeCommit): Promise<void>;
  /** Does it here or on another machine, and gives its results. */
  doErrand(errand: Errand): Promise<unknown>;
  readRows(source: Endpoint, request: FlowRequest): Promise<readonly Row[]>;
  /** @param shared The databases of the transaction that it is in. */
  databasesOf(values: Resolver, shared?: Map<string, Database>): DatabaseSet;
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
  /** How containers and handlers run a task, which they cannot import. */
  runTask(task: TaskRun, admit?: () => Promise<Admission>): Promise<Ending>;
  emit(plan: TaskPlan, event: Omit<WorkflowEvent, "time">): void;
}
