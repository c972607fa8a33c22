// One run of one data flow, by itself or in a workflow, and what may be put around it.
import type { Compiled } from "../../compiler/compile.js";
import type { Graph } from "../../compiler/graph/graph.js";
import type { ExecutionContext } from "../../runtime/execution/context.js";
import type { Bindings } from "../../runtime/execution/flow-run.js";
import type { Stages } from "../../runtime/execution/stages.js";
import type { Watcher } from "../../runtime/operators/operator.js";
import type { StepId } from "../../runtime/plan/plan.js";
import type { Surroundings } from "./connector-settings.js";
import type { FlowResult } from "./report.js";

export interface FlowJob {
  /** The names from the workflow down to its task. */
  readonly task: string;
  readonly graph: Graph;
  readonly surroundings: Surroundings;
  /** For each tap and each open viewer. */
  readonly watchers?: ReadonlyMap<StepId, Watcher>;
  /** Finishes any commit of these files that a kill interrupted. */
  recover(paths: readonly string[]): Promise<void>;
  /** Called once it has its connectors, before any is opened. */
  onBound?(bindings: Bindings): void;
  /** Called once its rows have stopped moving, for whatever reason. */
  onStopped?(compiled: Compiled, stages: Stages, context: ExecutionContext): void;
}

export type Perform = (job: FlowJob) => Promise<FlowResult>;

/** Does something around each data flow of a run. It may change the job, or leave it undone. */
export type Overseer = (job: FlowJob, perform: Perform) => Promise<FlowResult>;
