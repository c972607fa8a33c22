// Which tasks of a container run, and when.
import type { Constraint } from "../../dsl/workflow/controls.js";
import { allInOrder } from "../execution/step-errors.js";
import type { Outcome } from "./checkpoint/progress.js";
import { ADMITTED, type Admission, type Ending } from "./endings.js";
import { countOf } from "./limits.js";
import { plansIn, type TaskPlan } from "./plan.js";
import type { TaskRun } from "./task-run.js";
import { Turns } from "./turns.js";

type EndingOf = (plan: TaskPlan) => Promise<Ending>;

export async function runGroup(group: TaskRun): Promise<void> {
  const { plan, scope, conditions, job } = group;
  const { kind, concurrency } = (plan as TaskPlan<"workflow" | "sequence" | "parallel">).action;
  const others = conditions.limits.filter((limit) => limit !== job.defaultTurns);
  const limits =
    concurrency === undefined
      ? conditions.limits
      : [new Turns(countOf("concurrency", scope.resolve(concurrency), 1)), ...others];
  const memoryShare = conditions.memoryShare / (kind === "sequence" ? 1 : flowsAtOnce(plan.tasks));
  const endings = new Map<TaskPlan, Promise<Ending>>();

  function endingOf(inner: TaskPlan, unlinked = ADMITTED): Promise<Ending> {
    if (!endings.has(inner)) {
      const task = group.inner(scope.ofTask(inner), { limits, memoryShare });
      endings.set(
        inner,
        job.runTask(task, async () => (inner.after.length === 0 ? unlinked : admit(task, endingOf))),
      );
    }
    return endings.get(inner) as Promise<Ending>;
  }

  if (kind !== "sequence") return allInOrder(plan.tasks.map((inner) => endingOf(inner)));
  let next = ADMITTED;
  for (const inner of plan.tasks) {
    const { outcome, isSettled } = await endingOf(inner, next);
    if (outcome === "failed" && !inner.controls.mayFail) next = { runs: false, isSettled };
  }
}

/** The conditions of constraints that must all hold are tested just before the task would start. */
async function admit(task: TaskRun, endingOf: EndingOf): Promise<Admission> {
  const lists = task.plan.after;
  const required = lists.filter((list) => list.length === 1).flat();
  // Earlier tasks may not have been started yet, and a long chain of those would overflow the stack.
  await undefined;
  const endings = await Promise.all(required.map((constraint) => endingOf(constraint.task)));
  const verdicts = await Promise.all(
    lists.filter((list) => list.length > 1).map((list) => firstToHold(task, list, endingOf)),
  );
  const mayHold = ({ on, orWhen, orSkipped }: Constraint<TaskPlan>, index: number) =>
    endings[index].outcome === "skipped" ? orSkipped : orWhen !== undefined || isAwaited(on, endings[index].outcome);
  // A condition may read what only the other constraints make sure of.
  if (!required.every(mayHold) || verdicts.some(({ runs }) => !runs)) {
    return { runs: false, isSettled: [...endings, ...verdicts].every(({ isSettled }) => isSettled) };
  }
  verdicts.push(...required.map((constraint, index) => verdictOn(task, constraint, endings[index])));
  return {
    runs: verdicts.every(({ runs }) => runs),
    isSettled: verdicts.every(({ isSettled }) => isSettled),
    isProvisional: verdicts.some(({ isProvisional }) => isProvisional),
  };
}

async function firstToHold(
  task: TaskRun,
  choices: readonly Constraint<TaskPlan>[],
  endingOf: EndingOf,
): Promise<Admission> {
  const waiting = new Map(
    choices.map((choice) => [choice, endingOf(choice.task).then((ending) => ({ choice, ending }))]),
  );
  let isSettled = true;
  while (waiting.size > 0) {
    const { choice, ending } = await Promise.race(waiting.values());
    const verdict = verdictOn(task, choice, ending);
    if (verdict.runs) return { ...verdict, isProvisional: verdict.isProvisional && choices.every(leadsFromFailure) };
    isSettled &&= verdict.isSettled;
    waiting.delete(choice);
  }
  return { runs: false, isSettled };
}

const isAwaited = (on: Constraint<TaskPlan>["on"], outcome: Outcome) =>
  on === "completion" || (on === "failure") === (outcome === "failed");

/** A task that can also be reached without a failure is no part of a failure path, and is never done twice. */
const leadsFromFailure = ({ on, task }: Constraint<TaskPlan>): boolean =>
  on === "failure" || task.after.some((choices) => choices.every(leadsFromFailure));

/** A task that never ran meets no constraint, unless that says so. A disabled one counts as a success. */
function verdictOn(
  { scope }: TaskRun,
  { on, when, orWhen, orSkipped }: Constraint<TaskPlan>,
  { outcome, isSettled, isProvisional }: Ending,
): Admission {
  if (outcome === "skipped" && !orSkipped) return { runs: false, isSettled };
  const holds = (condition: unknown) => scope.place.progress.hasBegun || scope.resolve(condition) === true;
  const runs =
    outcome === "skipped" || isAwaited(on, outcome)
      ? when === undefined || holds(when)
      : orWhen !== undefined && holds(orWhen);
  return { runs, isSettled, isProvisional: isProvisional || (on === "failure" && outcome === "failed" && !isSettled) };
}

/** The most tasks with data flows that could run side by side, or a few more: how many chains it takes to cover them. */
function flowsAtOnce(tasks: readonly TaskPlan[]): number {
  const chains: { last: TaskPlan; hasFlow: boolean }[] = [];
  for (const task of tasks) {
    const hasFlow = [...plansIn(task)].some(({ action }) => action.kind === "dataFlow");
    const chain = chains.find(({ last }) => task.after.some((list) => list.length === 1 && list[0].task === last));
    if (chain === undefined) chains.push({ last: task, hasFlow });
    else Object.assign(chain, { last: task, hasFlow: hasFlow || chain.hasFlow });
  }
  return Math.max(1, chains.filter(({ hasFlow }) => hasFlow).length);
}
