// Picks an order for a converted package's tasks, and says which of the saved tasks that links.
import { planTasks } from "../../../compiler/workflow/plan-tasks.js";
import type { Task } from "../../../dsl/workflow/task.js";
import type { TaskPlan } from "../../../runtime/workflow/plan.js";
import type { Inputs } from "../../../runtime/workflow/values/inputs.js";
import type { Scope } from "../scope.js";
import type { AddedLinks } from "./added-links.js";
import { Schedule } from "./schedule.js";

/** The name of the package's task or handler that a plan was made of. */
const savedNameOf = ({ name }: TaskPlan) => name.replace(/^on \w+: (?=On)|, as a (success|failure)$/, "");

/** @param task What a package has become. @param isSerial Whether all of its tasks are to take turns. */
export function findLinks(links: AddedLinks, task: Task, root: Scope, inputs: Inputs, isSerial: boolean): void {
  const outline = planTasks(task);
  const schedule = new Schedule(outline, inputs);
  schedule.avoidRaces();
  if (isSerial) schedule.takeTurns();
  for (const { first, second, reason } of schedule.turns) {
    const placesIn = ({ element, inner }: Scope) =>
      [first, second].map((plan) =>
        element.all("Executable").findIndex((saved) => inner.get(saved)?.name === savedNameOf(plan)),
      );
    const around = outline.lineageOf(first).slice(1, -1).reverse();
    const container = scopesAlong(around, root).findLast((scope) => !placesIn(scope).includes(-1));
    if (container === undefined) continue;
    const [from, to] = placesIn(container);
    links.add(container, { from, to, reason });
  }
}

/** Those that some nested tasks may stand for, outermost first. The importer adds containers that match none. */
function scopesAlong(plans: readonly TaskPlan[], root: Scope): Scope[] {
  const scopes = [root];
  for (const plan of plans) {
    const named = scopes.flatMap(({ inner }) => [...inner.values()]).filter(({ name }) => name === savedNameOf(plan));
    scopes.push(...new Set(named.flatMap((scope) => [scope, ...(scope.child ? [scope.child] : [])])));
  }
  return scopes;
}
