// Every Ref must have a value wherever it is read, however the tasks happen to be timed.
import { didYouMean } from "../../dsl/did-you-mean.js";
import type { Constraint } from "../../dsl/workflow/controls.js";
import type { DeclaredVariable, OwnedValue, Parameter, RefSource } from "../../dsl/workflow/ref.js";
import { isInMemory } from "../../runtime/workflow/memories.js";
import { isLoop, parametersOf, plansIn, type TaskPlan } from "../../runtime/workflow/plan.js";
import { assignedBy, declares } from "./assignments.js";
import { inTask, type Level, type Outline, refuse } from "./outline.js";
import { settingsOf, sourcesIn } from "./settings.js";

const ORDER_HINT = "Put both in a sequence, or link them with .after().";

type Test = (plan: TaskPlan) => boolean;

/** Gives the parameters that the run must be given, or has defaults for, and those that each child workflow gets. */
export function checkReads(outline: Outline): { open: Parameter[]; bound: Map<TaskPlan, Set<Parameter>> } {
  const open = new Set<Parameter>();
  const bound = new Map<TaskPlan, Set<Parameter>>();

  function note(parameter: Parameter, from: TaskPlan | undefined): void {
    const binder = from && outline.binderOf(from, parameter);
    if (binder === undefined) open.add(parameter);
    else bound.set(binder, (bound.get(binder) ?? new Set<Parameter>()).add(parameter));
  }

  /** @param from The task whose variables and parameters are seen. */
  function check(
    reader: TaskPlan,
    settings: unknown,
    from: TaskPlan | undefined,
    constraint?: Constraint<TaskPlan>,
  ): void {
    for (const source of inTask(reader, () => [...sourcesIn(settings)])) {
      if (source.kind === "param") note(source, from);
      else if (source.kind === "variable") checkVariable(outline, reader, source, from);
      else if (source.kind === "result" || source.kind === "error") checkResult(outline, reader, source, constraint);
      else checkSurrounding(outline, reader, source);
    }
  }

  for (const plan of outline.plans) {
    const { action } = plan;
    for (const parameter of parametersOf(plan)) note(parameter, plan);
    check(plan, settingsOf(plan, outline.graphs), plan);
    for (const constraint of plan.after.flat()) check(plan, [constraint.when, constraint.orWhen], plan, constraint);
    if (action.kind === "workflow") check(plan, action.params, outline.lineageOf(plan)[1]);
    for (const variable of assignedBy(plan)) checkVariable(outline, plan, variable, plan);
    checkMemory(outline, plan);
  }
  for (const plan of outline.plans) {
    const known = [...(bound.get(plan) ?? [])].map(({ name }) => name);
    const unknown =
      plan.action.kind === "workflow"
        ? Object.keys(plan.action.params ?? {}).find((name) => !known.includes(name))
        : undefined;
    if (unknown !== undefined)
      refuse(
        plan,
        "unknown_parameter",
        `The workflow has no parameter ${JSON.stringify(unknown)}.`,
        didYouMean(unknown, known),
      );
  }
  return { open: [...open], bound };
}

function checkVariable(
  outline: Outline,
  reader: TaskPlan,
  variable: DeclaredVariable,
  from: TaskPlan | undefined,
): void {
  if (from !== undefined && outline.lineageOf(from).some((plan) => declares(plan, variable))) return;
  const owner = outline.plans.find((plan) => declares(plan, variable));
  const reason = `The variable ${JSON.stringify(variable.name)} belongs to ${owner ? `${owner.path}, and is unknown outside it` : "no container"}.`;
  refuse(
    reader,
    "unknown_variable",
    reason,
    "List it in the option variables of a container around all the tasks that use it.",
  );
}

function checkSurrounding(outline: Outline, reader: TaskPlan, source: RefSource): void {
  const levels = outline.levelsOf(reader);
  if (source.kind === "event" && !levels.some(({ event }) => event !== undefined)) {
    refuse(
      reader,
      "unknown_variable",
      `An event's ${source.name} is known only in a handler.`,
      "After a failure, read the failed task's .error.",
    );
  }
  const isItsLoop = ({ outer: { action }, event }: Level) =>
    source.kind === "item" && event === undefined && "token" in action && action.token === source.owner;
  if (source.kind === "item" && !levels.some(isItsLoop)) {
    refuse(reader, "unknown_variable", "A loop's item is known only in that loop's body.", "Keep it in a variable.");
  }
}

/** The nearest container that has the giver decides. */
function checkResult(
  outline: Outline,
  reader: TaskPlan,
  { owner, name }: OwnedValue,
  constraint?: Constraint<TaskPlan>,
): void {
  const gives: Test = (plan) => plan.owners.has(owner) || (!isLoop(plan) && plan.tasks.some(gives));
  for (const { inner, outer, event } of outline.levelsOf(reader)) {
    if (event !== undefined && event !== "start" && gives(outer)) return;
    if (event !== undefined || !outer.tasks.some((task) => task !== inner && gives(task))) continue;
    const awaited = inner === reader ? constraint?.task : undefined;
    // One of several choices may be tested before the others have ended.
    const isChoice =
      awaited !== undefined && reader.after.some((list) => list.length > 1 && list.includes(constraint as never));
    if (awaited !== undefined && (gives(awaited) || comesAfter(outer, awaited, gives))) return;
    if (!isChoice && comesAfter(outer, inner, gives)) return;
    break;
  }
  const giver = outline.plans.find(({ owners }) => owners.has(owner));
  const subject = `It reads the ${name} of ${giver?.path ?? "a task that is not in the workflow"}`;
  if (giver === undefined) refuse(reader, "unordered_read", `${subject}.`, "List that task in a container.");
  const loop = outline
    .lineageOf(giver)
    .slice(1)
    .find((plan) => isLoop(plan) && !outline.lineageOf(reader).slice(1).includes(plan));
  if (loop !== undefined)
    refuse(reader, "unordered_read", `${subject}, which has one for each pass.`, "Keep it in a variable.");
  refuse(reader, "unordered_read", `${subject}, which may not have ended by then.`, ORDER_HINT);
}

/** A recordset or a cache that the workflow fills is read only after that. */
function checkMemory(outline: Outline, reader: TaskPlan): void {
  for (const spec of reader.sources.filter(isInMemory)) {
    const isFiller: Test = (plan) => plan !== reader && plan.destinations.includes(spec);
    const fills: Test = (plan) => [...plansIn(plan)].some(isFiller);
    const filler = outline.plans.find(isFiller);
    const isAfter = ({ inner, outer, event }: Level) =>
      event === undefined ? comesAfter(outer, inner, fills) : event !== "start" && fills(outer);
    if (filler === undefined || outline.levelsOf(reader).some(isAfter)) continue;
    refuse(
      reader,
      "unordered_read",
      `It reads the ${spec.kind} that ${filler.path} fills, which may not have ended by then.`,
      ORDER_HINT,
    );
  }
}

/** Whether a task of a container cannot start before one of those that pass the test has ended. */
function comesAfter(container: TaskPlan, task: TaskPlan, test: Test, known = new Map<TaskPlan, boolean>()): boolean {
  if (container.action.kind === "sequence") return container.tasks.slice(0, container.tasks.indexOf(task)).some(test);
  const leads = ({ task: earlier }: Constraint<TaskPlan>) =>
    test(earlier) || comesAfter(container, earlier, test, known);
  if (!known.has(task))
    known.set(
      task,
      task.after.some((choices) => choices.every(leads)),
    );
  return known.get(task) as boolean;
}
