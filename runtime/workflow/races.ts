// A task that reads a file or a table while another writes it would get the old rows or the new, by chance.
import type { TaskPlan } from "./plan.js";
import { isPattern, overlap, placeOf, type Touch, titleOf } from "./touches.js";

export const RACE_HINT =
  "Tasks run at the same time unless they are linked. Put these in a sequence(), or link them with .after().";

/** With words after it, the claim of a workflow in which a read came too soon. */
export const RACED = "raced: ";

/** What the links between tasks say. */
export interface Order {
  /** Whether it has any task beside it. */
  mayOverlap(plan: TaskPlan): boolean;
  areUnordered(one: TaskPlan, other: TaskPlan): boolean;
  /** Whether the first is sure to have run, by the time that the second does. */
  isSureBefore(first: TaskPlan, second: TaskPlan): boolean;
  /** Whether it may be asking again and again, so as to wait for another task. */
  mayPoll(plan: TaskPlan): boolean;
}

export interface Race {
  readonly reader: TaskPlan;
  readonly writer: TaskPlan;
  readonly title: string;
}

interface Access {
  readonly plan: TaskPlan;
  readonly touch: Touch;
}

/** By task: the touches that name one place, and those that are patterns. */
type Log = Map<TaskPlan, Record<"exact" | "patterns", Map<string, Touch>>>;

/** Goes by the links and not by the clock, so a race is found whichever task wins it. */
export class Races {
  readonly #order: Order;
  readonly #counts: (reader: TaskPlan, writer: TaskPlan) => boolean;
  readonly #reads: Log = new Map();
  readonly #writes: Log = new Map();

  /** @param counts Whether both tasks are sure to run. */
  constructor(order: Order, counts = (_reader: TaskPlan, _writer: TaskPlan) => true) {
    this.#order = order;
    this.#counts = counts;
  }

  /** Notes what a task does, unless that races with what has been noted. */
  add(plan: TaskPlan, touches: readonly Touch[]): Race | undefined {
    if (!this.#order.mayOverlap(plan)) return undefined;
    const reads = this.#order.mayPoll(plan) ? [] : touches.filter(({ does }) => does === "reads");
    const writes = touches.filter(({ does }) => does !== "reads" && does !== "acts");
    for (const touch of reads) {
      const race = this.#raceOf({ plan, touch }, this.#meeting(this.#writes, { plan, touch }));
      if (race !== undefined) return race;
    }
    for (const touch of writes) {
      for (const read of this.#meeting(this.#reads, { plan, touch })) {
        const race = this.#raceOf(read, [{ plan, touch }]);
        if (race !== undefined) return race;
      }
    }
    for (const touch of reads) note(this.#reads, plan, touch);
    for (const touch of writes) note(this.#writes, plan, touch);
    return undefined;
  }

  #raceOf(read: Access, writes: readonly Access[]): Race | undefined {
    const rival = writes.find((write) => this.#counts(read.plan, write.plan) && !this.#mayBeApart(read, write));
    return rival && { reader: read.plan, writer: rival.plan, title: titleOf(read.touch) };
  }

  /** Branches often share a log or a fact table, and each asks for its own rows. */
  #mayBeApart(read: Access, { touch }: Access): boolean {
    if (!read.touch.isKeyed || touch.does === "empties" || touch.does === "replaces") return false;
    const isOwnWriter = ([plan, { exact }]: [TaskPlan, { exact: Map<string, Touch> }]) =>
      exact.has(placeOf(touch)) && !this.#order.areUnordered(read.plan, plan);
    return touch.isKeyed === true || [...this.#writes].some(isOwnWriter);
  }

  /** What tasks that are in no order with this one do to the same place. */
  #meeting(log: Log, { plan: own, touch }: Access): Access[] {
    const meets = (other: Touch) => (touch.does === "reads" ? overlap(touch, other) : overlap(other, touch));
    return [...log].flatMap(([plan, { exact, patterns }]) => {
      const same = exact.get(placeOf(touch));
      const mayMeet = same !== undefined || (touch.database === undefined && (patterns.size > 0 || isPattern(touch)));
      if (!mayMeet || !this.#order.areUnordered(own, plan)) return [];
      const others = [...(isPattern(touch) ? exact.values() : same ? [same] : []), ...patterns.values()];
      return others.filter(meets).map((other) => ({ plan, touch: other }));
    });
  }
}

function note(log: Log, plan: TaskPlan, touch: Touch): void {
  const own = log.get(plan) ?? { exact: new Map<string, Touch>(), patterns: new Map<string, Touch>() };
  const touches = isPattern(touch) ? own.patterns : own.exact;
  // Of a task's touches of one place, the widest counts.
  if (touches.get(placeOf(touch))?.isKeyed ?? !touches.has(placeOf(touch))) touches.set(placeOf(touch), touch);
  log.set(plan, own);
}
