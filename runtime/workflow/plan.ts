// A checked workflow. A task that is used in two places has a plan in each.

import type { DatabaseSpec } from "../../dsl/endpoints/database-spec.js";
import type { EndpointSpec } from "../../dsl/endpoints/endpoint.js";
import type { RecordsetSpec } from "../../dsl/endpoints/recordset-spec.js";
import type { Sql } from "../../dsl/endpoints/sql.js";
import type { Action, ActionKind, TaskNode } from "../../dsl/workflow/actions.js";
import type { Constraint, Controls, Handler } from "../../dsl/workflow/controls.js";
import type { Parameter } from "../../dsl/workflow/ref.js";

export interface TaskPlan<Kind extends ActionKind = ActionKind> {
  /** No other task of its container has it. */
  readonly name: string;
  /** The names from the workflow down to it. */
  readonly path: string;
  readonly action: Action & { readonly kind: Kind };
  readonly controls: Controls<TaskNode>;
  /** A container's tasks, or a loop's body. */
  readonly tasks: readonly TaskPlan[];
  readonly handlers: readonly Handler<TaskPlan>[];
  /** Each list must have a constraint that holds. */
  readonly after: readonly (readonly Constraint<TaskPlan>[])[];
  /** The owners of the results that it gives, each with a name that outlasts the process. */
  readonly owners: ReadonlyMap<object, string>;
  /** Those that it uses itself. */
  readonly databases: readonly DatabaseSpec[];
  readonly sources: readonly EndpointSpec[];
  /** Its script, or its flow's commands. */
  readonly statements: readonly { readonly database: DatabaseSpec; readonly statement: Sql }[];
  readonly destinations: readonly EndpointSpec[];
  readonly recordsets: readonly RecordsetSpec[];
  /** Whether it fills a cache or a table in memory, which no checkpoint holds. */
  readonly fillsMemory: boolean;
}

export const isLoop = ({ action }: TaskPlan): boolean => action.kind === "forEach" || action.kind === "forLoop";

export const isContainer = ({ action }: TaskPlan): boolean => "maxErrors" in action;

export const parametersOf = ({ action }: TaskPlan): readonly Parameter[] =>
  (action.kind === "workflow" && action.parameters) || [];

/**
 * The child workflow whose argument is a parameter's value. An argument goes by name, except that it does not reach a
 * namesake of a parameter that its workflow lists, nor one that only a workflow further in lists.
 * @param lineage The task that reads it, and then each around that.
 */
export function binderAmong(lineage: readonly TaskPlan[], parameter: Parameter): TaskPlan<"workflow"> | undefined {
  let isAnothers = false;
  for (const plan of lineage) {
    const namesakes = parametersOf(plan).filter(({ name }) => name === parameter.name);
    const isGiven = plan.action.kind === "workflow" && Object.hasOwn(plan.action.params ?? {}, parameter.name);
    if (isGiven && (namesakes.includes(parameter) || (namesakes.length === 0 && !isAnothers)))
      return plan as TaskPlan<"workflow">;
    isAnothers ||= namesakes.includes(parameter);
  }
  return undefined;
}

/** A task, the tasks inside it and their handlers. */
export function* plansIn(plan: TaskPlan): Generator<TaskPlan> {
  yield plan;
  for (const inner of [...plan.tasks, ...plan.handlers.map(({ body }) => body)]) yield* plansIn(inner);
}
