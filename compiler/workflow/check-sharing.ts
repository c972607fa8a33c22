// What tasks that run at the same time, or again, would take from each other.
import { isDeepStrictEqual } from "node:util";
import type { EndpointSpec } from "../../dsl/endpoints/endpoint.js";
import type { ChangesSpec, WatermarkSpec } from "../../dsl/endpoints/incremental-spec.js";
import { type DeclaredVariable, labelOfRef } from "../../dsl/workflow/ref.js";
import { isInMemory } from "../../runtime/workflow/memories.js";
import { plansIn, type TaskPlan } from "../../runtime/workflow/plan.js";
import { type FileTarget, isDevice, targetOf } from "../../runtime/workflow/targets.js";
import { assignedBy, declares } from "./assignments.js";
import { insideOf, isParallel, type Outline, refuse } from "./outline.js";
import { comparableLabels } from "./path-labels.js";
import { readsOf, sourcesIn } from "./settings.js";

export function checkSharing(outline: Outline): void {
  for (const plan of outline.plans) {
    for (const loop of outline.loopsAround(plan).filter(isParallel)) checkVariablesOfPass(outline, plan, loop);
    for (const variable of assignedBy(plan)) checkVariableOfTransaction(outline, plan, variable);
    for (const spec of plan.destinations) (isInMemory(spec) ? checkMemory : checkFile)(outline, plan, spec);
    checkReversible(outline, plan);
    for (const spec of plan.sources) if ("state" in spec) checkState(outline, plan, spec);
  }
}

function rivalOf(outline: Outline, plan: TaskPlan, isRival: (other: TaskPlan) => boolean): TaskPlan | undefined {
  return outline.plans.find((other) => other !== plan && isRival(other) && outline.areRivals(plan, other));
}

function checkMemory(outline: Outline, filler: TaskPlan, spec: EndpointSpec): void {
  const loop = outline.loopsAround(filler).find(isParallel);
  if (loop !== undefined && !outline.mayOverwrite(filler)) {
    refuse(
      filler,
      "loop_overwrites",
      `The parallel passes of ${loop.path} all fill one ${spec.kind}.`,
      "Write a file for each pass, or take parallel off.",
    );
  }
  const rival = rivalOf(outline, filler, (other) => other.destinations.includes(spec) || other.sources.includes(spec));
  if (rival === undefined) return;
  const hint = `Put them in order, or give each a ${spec.kind} of its own, as by building a child workflow in a function.`;
  refuse(filler, "shared_destination", `It fills a ${spec.kind} while ${rival.path} may be using it.`, hint);
}

function checkFile(outline: Outline, writer: TaskPlan, spec: EndpointSpec): void {
  /** Undefined if it could differ from one task to another. */
  function fixedTargetOf(plan: TaskPlan, spec: EndpointSpec): FileTarget | undefined {
    const target = targetOf(spec);
    if (target === undefined || target.keepsOld || isDevice(labelOfRef(target.path))) return undefined;
    const isFixed = [...sourcesIn(target)].every(
      (source) =>
        "parts" in source || source.kind === "env" || (source.kind === "param" && !outline.binderOf(plan, source)),
    );
    return isFixed ? target : undefined;
  }
  const own = fixedTargetOf(writer, spec);
  if (own === undefined) return;
  const sheetOf = ({ sheet }: FileTarget) => (sheet ? `, sheet ${labelOfRef(sheet)},` : "");
  const isSame = (its: FileTarget | undefined) =>
    its !== undefined && sheetOf(its) === sheetOf(own) && new Set(comparableLabels(own.path, its.path)).size === 1;
  const name = labelOfRef(own.path) + sheetOf(own);
  const rival = rivalOf(outline, writer, (other) =>
    other.destinations.some((its) => isSame(fixedTargetOf(other, its))),
  );
  if (rival)
    refuse(
      writer,
      "shared_destination",
      `It replaces ${name} while ${rival.path} may be doing the same.`,
      "Put them in order, append, or write two files.",
    );
}

/** Whichever flow read first would move the state, and the other would miss those rows. */
function checkState(outline: Outline, reader: TaskPlan, spec: ChangesSpec | WatermarkSpec): void {
  const controlOf = (other: EndpointSpec) => (other.kind === "changes" ? other.control?.does : undefined);
  const tableOf = (other: EndpointSpec) => (other.kind === "changes" ? other.name : undefined);
  const users = outline.plans.flatMap((plan) =>
    plan.sources
      .filter((other) => "state" in other && other.state.name === spec.state.name && tableOf(other) === tableOf(spec))
      .filter((other) => isDeepStrictEqual((other as typeof spec).state, spec.state))
      .map((other) => ({ plan, control: controlOf(other) })),
  );
  const hasCondition = (plan: TaskPlan) => outline.isConditional(plan, outline.plans[0]);
  if (controlOf(spec) !== undefined || hasCondition(reader) || users.some(({ control }) => control === "takeRange"))
    return;
  const rival = users.find(({ plan, control }) => !control && plan.action !== reader.action && !hasCondition(plan));
  if (rival === undefined) return;
  const hint = "Read it in one data flow, give each a name of its own, or for a capture, call takeRange() first.";
  refuse(
    reader,
    "shared_state",
    `It shares its state with ${rival.plan.path}, so each would miss the other's rows.`,
    hint,
  );
}

function checkVariablesOfPass(outline: Outline, plan: TaskPlan, loop: TaskPlan): void {
  const inside = insideOf(loop);
  for (const source of readsOf(plan, outline.graphs)) {
    // Working a variable's value out from its own is one step, which nothing can come between.
    if (source.kind !== "variable" || (plan.action.kind === "set" && plan.action.variable === source)) continue;
    if (inside.some((task) => declares(task, source)) || !inside.some((task) => assignedBy(task).includes(source)))
      continue;
    const reason = `It reads the variable ${JSON.stringify(source.name)}, which the other passes of ${loop.path} set at the same time.`;
    refuse(
      plan,
      "shared_variable",
      reason,
      "Declare it in a container within the loop's body, so that each pass has its own.",
    );
  }
}

/** The outermost task around a task, itself included, whose transaction it is in. */
function transactionOf(outline: Outline, plan: TaskPlan): TaskPlan | undefined {
  // A task's own handlers run before its transaction begins, or after it has ended.
  const around = [plan, ...outline.levelsOf(plan).flatMap(({ outer, event }) => (event === undefined ? outer : []))];
  const outside = around.findIndex(({ controls }) => controls.transaction === "outside");
  return around
    .slice(0, outside < 0 ? undefined : outside)
    .findLast(({ controls }) => controls.transaction === "required");
}

/** What a transaction sets is undone with it, which cannot be if others have built on that. */
function checkVariableOfTransaction(outline: Outline, setter: TaskPlan, variable: DeclaredVariable): void {
  const transaction = transactionOf(outline, setter);
  if (transaction === undefined) return;
  const within = [...plansIn(transaction)];
  if (within.some((plan) => declares(plan, variable))) return;
  const loop = outline
    .loopsAround(transaction)
    .find((loop) => isParallel(loop) && !insideOf(loop).some((plan) => declares(plan, variable)));
  const rival =
    loop ?? rivalOf(outline, setter, (other) => !within.includes(other) && assignedBy(other).includes(variable));
  if (rival === undefined) return;
  const reason = `It sets the variable ${JSON.stringify(variable.name)} in a transaction, while ${rival.path} sets it outside that.`;
  refuse(setter, "shared_variable", reason, "Set it after the transaction's container.");
}

/** A rollback would leave a file archived whose rows were never loaded, or rows appended that will be again. */
function checkReversible(outline: Outline, plan: TaskPlan): void {
  const removes = plan.action.kind === "operation" && plan.action.removes === true;
  const appends = plan.destinations.some((spec) => targetOf(spec)?.keepsOld);
  const transaction = (removes || appends) && transactionOf(outline, plan);
  if (!transaction) return;
  const reason = `It ${removes ? "takes files away" : "appends to a file"} within the transaction of ${transaction.path}, and no rollback would undo that.`;
  refuse(
    plan,
    "irreversible_task",
    reason,
    "Move that after the transaction's container, or mark the task .outsideTransaction().",
  );
}
