// What a workflow asks of the layers above it.
import type { DatabaseSpec } from "../../dsl/endpoints/database-spec.js";
import type { Endpoint } from "../../dsl/endpoints/endpoint.js";
import type { PreparedFile } from "../commit/file-commit.js";
import type { Database } from "../databases/database.js";
import type { Row } from "./checkpoint/slots.js";
import type { PauseTimeout } from "./limits.js";
import type { OperationContext } from "./operations/operation.js";
import type { TaskPlan } from "./plan.js";
import type { StatementContext } from "./statement.js";
import type { Resolver } from "./values/resolver.js";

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
