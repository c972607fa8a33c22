// Which tasks declare and set which variables.
import { outputVariablesOf } from "../../dsl/endpoints/sql.js";
import type { Assignment } from "../../dsl/workflow/actions.js";
import type { DeclaredVariable } from "../../dsl/workflow/ref.js";
import type { TaskPlan } from "../../runtime/workflow/plan.js";

/** Those that its work makes, without a container's initial values. */
function assignmentsInWork({ action }: TaskPlan): Assignment[] {
  if (action.kind === "forLoop") return [action.init, action.next].flatMap((assignment) => assignment ?? []);
  return action.kind === "set" ? [action] : [];
}

/** Those that get their values from a database. */
export const setBySql = ({ action }: TaskPlan): DeclaredVariable[] =>
  action.kind === "execute"
    ? [...(action.sets ?? []).map(({ variable }) => variable), ...outputVariablesOf(action.statement)]
    : [];

export const assignedBy = (plan: TaskPlan): DeclaredVariable[] => [
  ...assignmentsInWork(plan).map(({ variable }) => variable),
  ...setBySql(plan),
];

export function assignmentsOf(plan: TaskPlan): Assignment[] {
  const declared = "variables" in plan.action ? plan.action.variables : [];
  return [...declared.map((variable) => ({ variable, value: variable.initial })), ...assignmentsInWork(plan)];
}

export const declares = ({ action }: TaskPlan, variable: DeclaredVariable): boolean =>
  "variables" in action && action.variables.includes(variable);
