// One run of one data flow, by itself or in a workflow, and what may be put around it.
import type { Compiled, Facts } from "../../compiler/compile.js";
import type { Graph } from "../../compiler/graph/graph.js";
import type { TableField } from "../../dsl/workflow/actions.js";
import type { Bindings } from "../../runtime/execution/bindings.js";
import type { ExecutionContext } from "../../runtime/execution/context.js";
import { FlowRun, type RunSteps } from "../../runtime/execution/flow-run.js";
import type { Stages } from "../../runtime/execution/stages.js";
import type { Watcher } from "../../runtime/operators/operator.js";
import type { StepId } from "../../runtime/plan/plan.js";
import type { PauseTimeout } from "../../runtime/workflow/limits.js";
import type { Surroundings } from "./connector-settings.js";
import { type FlowResult, resultOf } from "./report.js";

export interface FlowJob {
  /** The names from the workflow down to its task. */
  readonly task: string;
  readonly graph: Graph;
  /** Set if its graph was built when its task started, from a table's fields. */
  readonly shape?: { readonly declared: Graph; readonly fields: readonly TableField[] };
  readonly surroundings: Surroundings;
  readonly pauseTimeout?: PauseTimeout;
  /** For each tap and each open viewer. */
  readonly watchers?: ReadonlyMap<StepId, Watcher>;
  /** Finishes any commit of these files that a kill interrupted. */
  recover(paths: readonly string[]): Promise<void>;
  /** Called once it has its connectors, before any is opened. */
  onBound?(bindings: Bindings): void;
  /** Takes over once it is planned, in place of `finish` with that plan. */
  execute?(planned: PlannedFlow): Promise<FlowResult>;
  /** Called once its rows have stopped moving, for whatever reason. */
  onStopped?(compiled: Compiled, stages: Stages, context: ExecutionContext): void;
}

export interface PlannedFlow {
  readonly compiled: Compiled;
  readonly facts: Facts;
  readonly bindings: Bindings;
  readonly context: ExecutionContext;
  /** Opens the destinations, moves the rows and commits. */
  finish(compiled: Compiled, how?: Pick<RunSteps, "moveRows"> & Pick<Bindings, "operatorFor">): Promise<FlowResult>;
}

/** Runs a flow that is bound, probed and planned. */
export function carryOut(
  job: FlowJob,
  planned: Omit<PlannedFlow, "finish">,
  onPrepared?: (stages: Stages) => RunSteps["onPrepared"],
) {
  const { bindings, context } = planned;
  const finish: PlannedFlow["finish"] = async (compiled, { moveRows, operatorFor } = {}) => {
    const flowRun = new FlowRun(context, compiled.plan, { ...bindings, watchers: job.watchers, operatorFor });
    const { stages } = flowRun;
    await flowRun
      .run({ moveRows, onPrepared: onPrepared?.(stages) })
      .finally(() => job.onStopped?.(compiled, stages, context));
    return resultOf(compiled, stages, context);
  };
  return job.execute?.({ ...planned, finish }) ?? finish(planned.compiled);
}

export type Perform = (job: FlowJob) => Promise<FlowResult>;

/** Does something around each data flow of a run. It may change the job, or leave it undone. */
export type Overseer = (job: FlowJob, perform: Perform) => Promise<FlowResult>;
