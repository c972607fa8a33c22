// Carries the order that was picked for a converted package back to the package, for its second conversion.

import { planTasks } from "../../../compiler/workflow/plan-tasks.js";
import type { Task } from "../../../dsl/workflow/task.js";
import type { TaskPlan } from "../../../runtime/workflow/plan.js";
import type { Inputs } from "../../../runtime/workflow/values/inputs.js";
import { Unmapped } from "../findings.js";
import type { Scope } from "../scope.js";
import { type AddedLink, orderOf } from "../tasks/links.js";
import { Schedule } from "./schedule.js";

const keyOf = ({ unit, path }: Scope) => JSON.stringify([unit.project.source.origin, unit.module.name, path]);

/** The name of the package's task or handler that a plan was made of. */
const savedNameOf = ({ name }: TaskPlan) => name.replace(/^on \w+: (?=On)|, as a (success|failure)$/, "");

export class AddedLinks {
  readonly #byContainer = new Map<string, AddedLink[]>();

  get isEmpty(): boolean {
    return this.#byContainer.size === 0;
  }

  within(container: Scope): readonly AddedLink[] {
    return this.#byContainer.get(keyOf(container)) ?? [];
  }

  /** @param task What a package has become. @param isSerial Whether all of its tasks are to take turns. */
  findIn(task: Task, root: Scope, inputs: Inputs, isSerial: boolean): void {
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
      this.#add(container, { from, to, reason });
    }
  }

  /** A child package is met once for each task that runs it, and its values may call for another order each time. */
  #add(container: Scope, link: AddedLink): void {
    const known = this.within(container);
    if (known.some(({ from, to }) => from === link.from && to === link.to)) return;
    try {
      orderOf(container.element, [...known, link]);
      this.#byContainer.set(keyOf(container), [...known, link]);
    } catch (error) {
      if (!(error instanceof Unmapped)) throw error;
    }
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
