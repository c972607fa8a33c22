// Where each task stands among the others.
import { amended, CompileError, RowfuseError } from "../../dsl/errors.js";
import type { EventName } from "../../dsl/workflow/controls.js";
import type { Parameter } from "../../dsl/workflow/ref.js";
import { binderAmong, isLoop, plansIn, type TaskPlan } from "../../runtime/workflow/plan.js";
import type { Graphs } from "./settings.js";

/** One step outwards from a task. */
export interface Level {
  readonly inner: TaskPlan;
  readonly outer: TaskPlan;
  /** Set if the inner one is a handler of the outer. */
  readonly event?: EventName;
}

export class Outline {
  readonly root: TaskPlan;
  readonly plans: readonly TaskPlan[];
  readonly graphs: Graphs;
  readonly #levels = new Map<TaskPlan, Level>();

  constructor(root: TaskPlan, graphs: Graphs) {
    this.root = root;
    this.plans = [...plansIn(root)];
    this.graphs = graphs;
    for (const outer of this.plans) {
      for (const inner of outer.tasks) this.#levels.set(inner, { inner, outer });
      for (const { body, event } of outer.handlers) this.#levels.set(body, { inner: body, outer, event });
    }
  }

  /** From a task out to the workflow. */
  levelsOf(plan: TaskPlan): Level[] {
    const level = this.#levels.get(plan);
    return level === undefined ? [] : [level, ...this.levelsOf(level.outer)];
  }

  /** A task, and then each around it. */
  lineageOf(plan: TaskPlan): TaskPlan[] {
    return [plan, ...this.levelsOf(plan).map(({ outer }) => outer)];
  }

  /** The loops whose body a task is in, innermost first. */
  loopsAround(plan: TaskPlan): TaskPlan[] {
    return this.levelsOf(plan).flatMap(({ outer, event }) => (isLoop(outer) && event === undefined ? outer : []));
  }

  /** Whether a condition, a failure or an event decides if a task runs when a container around it does. */
  isConditional(plan: TaskPlan, within: TaskPlan): boolean {
    const levels = this.levelsOf(plan);
    return levels
      .slice(0, levels.findIndex(({ outer }) => outer === within) + 1)
      .some(({ inner: { controls, after }, event }) => {
        const isLinkedSo = after.flat().some(({ on, when }) => on === "failure" || when !== undefined);
        return (
          isLinkedSo ||
          controls.when.length > 0 ||
          controls.disabled !== false ||
          event === "error" ||
          event === "warning"
        );
      });
  }

  /** The container in which two tasks can run side by side, if there is one. */
  whereConcurrent(one: TaskPlan, other: TaskPlan): TaskPlan | undefined {
    const [own, its] = this.#partingOf(one, other) ?? [];
    if (own === undefined || its === undefined) return undefined;
    const isOrdered =
      own.outer.action.kind === "sequence" || waitsFor(own.inner, its.inner) || waitsFor(its.inner, own.inner);
    return isOrdered ? undefined : own.outer;
  }

  /** Whether the second task runs only once the first has, or is that task. */
  isSureBefore(first: TaskPlan, second: TaskPlan): boolean {
    const [own, its] = this.#partingOf(first, second) ?? [];
    if (own === undefined || its === undefined) return first === second;
    const { action, tasks } = own.outer;
    const around = this.lineageOf(first);
    const mayFail = around.slice(0, around.indexOf(own.outer)).some(({ controls }) => controls.mayFail);
    const isEarlier =
      action.kind === "sequence"
        ? tasks.indexOf(own.inner) < tasks.indexOf(its.inner)
        : waitsFor(its.inner, own.inner, true);
    return isEarlier && !mayFail && !this.isConditional(first, own.outer);
  }

  /** Where the ways to two tasks part, if that is between two tasks of a container. */
  #partingOf(one: TaskPlan, other: TaskPlan): [Level, Level] | undefined {
    const others = this.levelsOf(other);
    const own = this.levelsOf(one).find(({ outer }) => others.some((level) => level.outer === outer));
    const its = others.find(({ outer }) => outer === own?.outer);
    return own === undefined || its === undefined || own.inner === its.inner || own.event || its.event
      ? undefined
      : [own, its];
  }

  /** Whether two tasks can run at the same time. A condition on either may keep them apart. */
  areRivals(one: TaskPlan, other: TaskPlan): boolean {
    const container = this.whereConcurrent(one, other);
    return container !== undefined && !this.isConditional(one, container) && !this.isConditional(other, container);
  }

  /** The innermost child workflow that gives a task this parameter. */
  binderOf(plan: TaskPlan, parameter: Parameter): TaskPlan<"workflow"> | undefined {
    return binderAmong(this.lineageOf(plan), parameter);
  }

  /** Whether a loop around a task lets its passes replace what others wrote. */
  mayOverwrite(plan: TaskPlan): boolean {
    return this.loopsAround(plan).some(({ action }) => "overwrites" in action);
  }
}

/** @param mustRun Whether to pass over the links that a skipped task meets. */
function waitsFor(task: TaskPlan, earlier: TaskPlan, mustRun = false): boolean {
  const reached = new Set([task]);
  for (const { after } of reached)
    for (const constraint of after.flat()) if (!(mustRun && constraint.orSkipped)) reached.add(constraint.task);
  return reached.has(earlier);
}

export const isParallel = ({ action }: TaskPlan): boolean =>
  action.kind === "forEach" && action.parallel !== false && action.parallel !== 1;

export const insideOf = (loop: TaskPlan): TaskPlan[] => [...plansIn(loop.tasks[0])];

export function refuse(
  { path, action }: Pick<TaskPlan, "path" | "action">,
  code: string,
  reason: string,
  hint?: string,
): never {
  throw new CompileError({ code, reason, hint, task: path, location: action.site.location });
}

/** Does a check that does not know which task it serves, and names that in its error. */
export function inTask<Result>(plan: Pick<TaskPlan, "path" | "action">, check: () => Result): Result {
  try {
    return check();
  } catch (error) {
    throw blameTask(error, plan);
  }
}

export function blameTask(error: unknown, { path, action }: Pick<TaskPlan, "path" | "action">): unknown {
  if (!(error instanceof RowfuseError) || error.task !== undefined) return error;
  return amended(error, { task: path, location: error.location ?? action.site.location });
}
