import type { Operator, OperatorServices, RowTask, Watcher } from "../operators/operator.js";
import type { DestinationConnector, SourceConnector } from "../plan/connectors.js";
import type { StepId } from "../plan/plan.js";
import type { Closures, Program } from "./program.js";

/** The live values that a plan names by step. */
export interface Bindings extends Pick<Program, "usings" | "startTime" | "reusesCode"> {
  readonly sources: ReadonlyMap<StepId, SourceConnector>;
  readonly destinations: ReadonlyMap<StepId, DestinationConnector>;
  readonly commands: ReadonlyMap<StepId, RowTask>;
  readonly watchers?: ReadonlyMap<StepId, Watcher>;
  /** Gives a stage another operator than its usual one. */
  operatorFor?(stage: number, services: OperatorServices, usual: () => Operator): Operator;
  readonly isDry?: boolean;
  readonly closures: Closures;
  /** Where relative paths start. */
  readonly folder: string;
}
