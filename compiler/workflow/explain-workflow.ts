import { describeType } from "../../dsl/columns/column-type.js";
import { Expression } from "../../dsl/steps/expression.js";
import { printable } from "../../dsl/wording.js";
import type { Action, Assignment, ItemSource } from "../../dsl/workflow/actions.js";
import type { Constraint } from "../../dsl/workflow/controls.js";
import { labelOfRef, Ref } from "../../dsl/workflow/ref.js";
import type { TaskPlan } from "../../runtime/workflow/plan.js";

const ENDINGS = { success: "succeeds", failure: "fails", completion: "ends" };
const LONGEST_FORMULA = 80;

/**
 * A workflow as an outline of its tasks, each with what it waits for and how it runs.
 * @param planOfFlow What is known of a data flow's plan before its task starts.
 */
export function explainWorkflow(plan: TaskPlan, planOfFlow: (plan: TaskPlan) => string | undefined): string[] {
  const indented = (lines: readonly string[]) => lines.map((line) => line && `  ${line}`);
  return [
    printable(`${plan.name} [${kindOf(plan.action)}]`),
    ...indented(notesOn(plan).map((note) => printable(`- ${note}`))),
    ...indented(
      planOfFlow(plan)
        ?.trimEnd()
        .split("\n")
        .map((line) => `| ${line}`.trimEnd()) ?? [],
    ),
    ...[...plan.tasks, ...plan.handlers.map(({ body }) => body)].flatMap((inner) =>
      indented(explainWorkflow(inner, planOfFlow)),
    ),
  ];
}

export function kindOf(action: Action): string {
  switch (action.kind) {
    case "forEach": {
      const { items, parallel } = action;
      return `for each ${itemOf(items)}${parallel === false ? "" : parallel === true ? ", in parallel" : `, ${shown(parallel)} at once`}`;
    }
    case "forLoop":
      return `while ${shown(action.while)}`;
    case "dataFlow":
      return action.shapedBy ? "data flow, planned when it starts" : "data flow";
    case "execute":
      return `SQL on ${action.database.dialect === "connection" ? action.database.settings().name : action.database.dialect}`;
    case "set":
      return assignmentOf(action);
    case "operation":
      return action.family.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
    default:
      return action.kind;
  }
}

function itemOf(items: ItemSource): string {
  switch (items.kind) {
    case "files":
      return `file of ${shown(items.pattern)}`;
    case "windowsFiles":
      return `file ${shown(items.mask) || "*"} ${items.subfolders === false ? "in" : "under"} ${shown(items.folder)}`;
    case "rows":
      return "item";
    case "range":
      return `number from ${shown(items.from)} to ${shown(items.to)}`;
  }
}

export function notesOn({ action, controls, after }: TaskPlan): string[] {
  const { when, disabled, timeout, retry, mayFail, isSensitive, transaction, unfinished = [] } = controls;
  const container = "maxErrors" in action ? action : undefined;
  const notes = [
    ...unfinished.map((reason) => `unfinished: ${reason}`),
    ...after.map((choices) => `after ${choices.map(constraintOf).join(", or ")}`),
    ...when.map((condition) => `only when ${shown(condition)}`),
    disabled !== false && (disabled === true ? "disabled" : `disabled if ${shown(disabled)}`),
    ...(container?.variables ?? []).map(
      ({ name, type, isSensitive }) => `variable ${name}: ${describeType(type)}${isSensitive ? ", sensitive" : ""}`,
    ),
    action.kind === "workflow" &&
      action.params !== undefined &&
      `is given ${Object.keys(action.params).join(", ") || "nothing"}`,
    action.kind === "forLoop" && action.init !== undefined && `first ${assignmentOf(action.init)}`,
    action.kind === "forLoop" && action.next !== undefined && `after each pass ${assignmentOf(action.next)}`,
    "concurrency" in action && action.concurrency !== undefined && `at most ${shown(action.concurrency)} at once`,
    container !== undefined &&
      container.maxErrors !== 1 &&
      (container.maxErrors === Infinity ? "no limit on errors" : `fails at ${shown(container.maxErrors)} errors`),
    timeout !== undefined && `timeout: ${shown(timeout)}`,
    retry !== undefined && `retries: ${shown(retry.times)}`,
    "overwrites" in action && "its passes may overwrite each other",
    mayFail && "may fail",
    isSensitive && "its results are sensitive",
    transaction === "required" && "in one transaction for each database",
    transaction === "outside" && "outside any transaction",
  ];
  return notes.filter((note) => typeof note === "string");
}

function constraintOf(constraint: Constraint<TaskPlan>): string {
  return [
    JSON.stringify(constraint.task.name),
    ENDINGS[constraint.on],
    constraint.orSkipped ? "or is skipped" : [],
    conditionOf(constraint) ?? [],
  ]
    .flat()
    .join(" ");
}

export function conditionOf({ when, orWhen }: Constraint<TaskPlan>): string | undefined {
  return when !== undefined ? `and ${shown(when)}` : orWhen !== undefined ? `or ${shown(orWhen)}` : undefined;
}

const assignmentOf = ({ variable, value }: Assignment) =>
  `${variable.name} = ${variable.isSensitive ? "***" : shown(value)}`;

function shown(setting: unknown): string {
  if (!(setting instanceof Ref) || setting.source.kind !== "computed") return labelOfRef(setting);
  const { formula } = setting.source;
  const text =
    formula instanceof Expression
      ? formula.text.replace(/@\[#(\d+)\]/g, (_, number) => labelOfRef(formula.values[number - 1]))
      : String(formula);
  const line = text.replace(/\s+/g, " ");
  return line.length > LONGEST_FORMULA ? `${line.slice(0, LONGEST_FORMULA)}…` : line;
}
