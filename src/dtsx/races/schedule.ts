// SSIS may run unlinked tasks in any order. This picks one for those that a run would refuse as a race.
import { basename } from "node:path";
import { orderAmong } from "../../../compiler/workflow/check-order.js";
import type { Outline } from "../../../compiler/workflow/outline.js";
import { type Clash, Clashes } from "../../../runtime/workflow/clashes.js";
import { plansIn, type TaskPlan } from "../../../runtime/workflow/plan.js";
import { type Order, type Race, Races } from "../../../runtime/workflow/races.js";
import { overlap, type Touch, touchesOf } from "../../../runtime/workflow/touches.js";
import type { Inputs } from "../../../runtime/workflow/values/inputs.js";
import { likelyKnowledge } from "./likely-values.js";

/** Two tasks of one container. */
export interface Turn {
  readonly first: TaskPlan;
  readonly second: TaskPlan;
  /** Why the second waits. */
  readonly reason: string;
}

const nameOf = (title: string) => (title.startsWith("the table ") ? title : basename(title));

export class Schedule {
  readonly turns: Turn[] = [];
  readonly #outline: Outline;
  readonly #touches: ReadonlyMap<TaskPlan, readonly Touch[]>;

  constructor(outline: Outline, inputs: Inputs) {
    const { mayOverlap } = orderAmong(outline);
    const isOn = (plan: TaskPlan) => outline.lineageOf(plan).every(({ controls }) => controls.disabled !== true);
    const plans = outline.plans.filter((plan) => mayOverlap(plan) && isOn(plan));
    this.#outline = outline;
    this.#touches = new Map(plans.map((plan) => [plan, touchesOf(plan, likelyKnowledge(inputs, outline, plan))]));
  }

  /** A read comes after what writes its rows, and before what only takes them away. */
  avoidRaces(): void {
    const areUnordered = (one: TaskPlan, other: TaskPlan) => this.#unorderedAround(one, other) !== undefined;
    const order = { ...orderAmong(this.#outline), areUnordered };
    const races = new Races(
      order,
      (reader, writer) => !this.#isPolledFor(reader, writer) && !this.#isPolledFor(writer, reader),
    );
    for (const stage of ["writes", "reads", "empties"]) {
      if (stage === "empties") this.#avoidClashes(order);
      for (const [plan, all] of this.#touches) {
        const touches = all.filter(({ does }) => (does === "reads" || does === "empties" ? does : "writes") === stage);
        for (let race = races.add(plan, touches); race; race = races.add(plan, touches))
          this.#settle(race, stage === "empties");
      }
    }
  }

  /** Leaves no two tasks side by side, but for two For Loops, of which either may be waiting for the other. */
  takeTurns(): void {
    const mayWait = (task: TaskPlan) => this.#workUpTo(task).some(({ action }) => action.kind === "forLoop");
    for (const { tasks } of this.#outline.plans.filter(({ action }) => action.kind !== "sequence")) {
      for (const [place, later] of tasks.entries()) {
        for (const earlier of tasks.slice(0, place).reverse()) {
          if (!this.#areUnordered(earlier, later)) continue;
          const [first, second] = mayWait(earlier) ? [later, earlier] : [earlier, later];
          if (!mayWait(first)) this.turns.push({ first, second, reason: "tasks run one at a time" });
        }
      }
    }
  }

  #avoidClashes(order: Order): void {
    // Only the package's own links excuse a task, as the others may put its branch in either order.
    const clashes = new Clashes(
      orderAmong(this.#outline),
      (one, other) =>
        order.areUnordered(one, other) && !(this.#isPolledFor(one, other) && this.#isPolledFor(other, one)),
    );
    for (const [plan, touches] of this.#touches) clashes.note(plan, touches);
    for (const [plan, touches] of this.#touches)
      for (let clash = clashes.find(plan, touches); clash; clash = clashes.find(plan, touches)) this.#part(clash);
  }

  /** What takes rows away goes first, so that the other's stay. What moves or updates them needs them there. */
  #part({ undoer, how, other, title }: Clash): void {
    const mayWait = this.#isPolledFor(undoer, other) || this.#isPolledFor(other, undoer);
    const goesLast = mayWait ? this.#isPolledFor(undoer, other) : how === "moves" || how === "updates";
    const [first, second] = this.#unorderedAround(
      ...((goesLast ? [other, undoer] : [undoer, other]) as [TaskPlan, TaskPlan]),
    ) as TaskPlan[];
    this.turns.push({ first, second, reason: `both write ${nameOf(title)}` });
  }

  #settle({ reader, writer, title }: Race, isRemoval: boolean): void {
    const [reading, writing] = this.#unorderedAround(reader, writer) as TaskPlan[];
    const isTable = title.startsWith("the table ");
    const name = nameOf(title);
    this.turns.push(
      isRemoval
        ? { first: reading, second: writing, reason: `it ${isTable ? "empties" : "removes"} ${name}, which that reads` }
        : { first: writing, second: reading, reason: `it reads ${name}, which that writes` },
    );
  }

  /** The two tasks of one container that these are in, if neither waits for the other. */
  #unorderedAround(...plans: [TaskPlan, TaskPlan]): TaskPlan[] | undefined {
    const container = this.#outline.whereConcurrent(...plans);
    if (container === undefined) return undefined;
    const [one, other] = plans.map(
      (plan) => this.#outline.lineageOf(plan).find((around) => container.tasks.includes(around)) as TaskPlan,
    );
    return this.#areUnordered(one, other) ? [one, other] : undefined;
  }

  #areUnordered(one: TaskPlan, other: TaskPlan): boolean {
    return !this.#upTo(one).has(other) && !this.#upTo(other).has(one);
  }

  /** A task, and those that it waits for. */
  #upTo(task: TaskPlan): Set<TaskPlan> {
    const reached = new Set([task]);
    for (const later of reached) {
      for (const link of later.after.flat()) reached.add(link.task);
      for (const { first, second } of this.turns) if (second === later) reached.add(first);
    }
    return reached;
  }

  #workUpTo(task: TaskPlan): TaskPlan[] {
    return [...this.#upTo(task)].flatMap((each) => [...plansIn(each)]);
  }

  /** Whether a loop on the way to one task asks for what the other's branch writes. A link could make it wait forever. */
  #isPolledFor(waiter: TaskPlan, other: TaskPlan): boolean {
    const [own, its] = this.#unorderedAround(waiter, other) as TaskPlan[];
    const touchesIn = (plans: readonly TaskPlan[]) => plans.flatMap((plan) => this.#touches.get(plan) ?? []);
    const ownWork = this.#workUpTo(own);
    const [asked, written] = [ownWork.filter(orderAmong(this.#outline).mayPoll), this.#workUpTo(its)];
    const writes = touchesIn(written.filter((plan) => !ownWork.includes(plan))).filter(({ does }) => does !== "reads");
    return touchesIn(asked).some((read) => read.does === "reads" && writes.some((write) => overlap(read, write)));
  }
}
