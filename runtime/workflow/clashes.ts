// Of two tasks that write one file or table in no order, whichever came last could undo the other's work.
import type { TaskPlan } from "./plan.js";
import type { Order } from "./races.js";
import { covers, isFolder, placeOf, type Touch, titleOf, type Write } from "./touches.js";

/** With words after it, the claim of a workflow in which a write was refused. */
export const CLASHED = "clashed: ";

export interface Clash {
  /** The one that could undo or miss what the other writes. */
  readonly undoer: TaskPlan;
  readonly how: Write;
  readonly other: TaskPlan;
  readonly title: string;
}

interface Access {
  readonly plan: TaskPlan;
  readonly touch: Touch;
  readonly how: Write | "polls";
}

const ADDING: readonly Access["how"][] = ["adds", "logs"];
const EDITING: readonly Access["how"][] = ["deletes", "updates"];
const TAKING: readonly Access["how"][] = ["clears", "moves"];

const VERBS: Partial<Record<Write, [string, string]>> = {
  replaces: ["replaces", "replacing"],
  clears: ["clears", "clearing"],
  moves: ["moves", "moving"],
  deletes: ["deletes from", "deleting from"],
  updates: ["updates", "updating"],
};

/** As one of its two tasks is told of it. */
export function reasonOf({ undoer, how, other, title }: Clash, plan: TaskPlan): string {
  const [does, doing] = VERBS[how] as [string, string];
  return plan === undoer
    ? `It ${does} ${title} while ${other.path} may be writing there.`
    : `It writes ${title} while ${undoer.path} may be ${doing} it.`;
}

/** Goes by the links and not by the clock, as `Races` does. */
export class Clashes {
  readonly #order: Order;
  readonly #counts: (one: TaskPlan, other: TaskPlan) => boolean;
  /** By task and place. */
  readonly #log = new Map<TaskPlan, Map<string, Access[]>>();
  readonly #folderClearers = new Set<TaskPlan>();
  #isWhole = true;

  /** @param counts Whether both tasks are sure to run. */
  constructor(order: Order, counts = (_one: TaskPlan, _other: TaskPlan) => true) {
    this.#order = order;
    this.#counts = counts;
  }

  /** Call if tasks ran that will not be noted, as before a run was resumed. */
  missEarlierTasks(): void {
    this.#isWhole = false;
  }

  note(plan: TaskPlan, touches: readonly Touch[]): void {
    for (const access of this.#accessesOf(plan, touches)) {
      const { touch, how } = access;
      const places = this.#log.get(plan) ?? new Map<string, Access[]>();
      const known = places.get(placeOf(touch)) ?? [];
      if (known.some((other) => other.how === how && other.touch.sheet === touch.sheet)) continue;
      this.#log.set(plan, places.set(placeOf(touch), [...known, access]));
      if (takesFolder(access)) this.#folderClearers.add(plan);
    }
  }

  /** Between what a task is to do and what has been noted. */
  find(plan: TaskPlan, touches: readonly Touch[]): Clash | undefined {
    const accesses = this.#accessesOf(plan, touches);
    for (const own of accesses) {
      for (const its of this.#meeting(own)) {
        const pairs = [
          [own, its],
          [its, own],
        ];
        const [undoer, other] = pairs.find(([one, other]) => this.#undoes(one, other, accesses)) ?? [];
        if (undoer === undefined || other === undefined || !this.#counts(plan, its.plan)) continue;
        if (this.#follows(own, ["polls"], accesses) || this.#follows(its, ["polls"], accesses)) continue;
        const title = titleOf((undoer.plan === plan ? undoer : other).touch);
        return { undoer: undoer.plan, how: undoer.how as Write, other: other.plan, title };
      }
    }
    return undefined;
  }

  #accessesOf(plan: TaskPlan, touches: readonly Touch[]): Access[] {
    if (!this.#order.mayOverlap(plan)) return [];
    return touches.flatMap((touch): Access[] =>
      touch.does === "reads" && this.#order.mayPoll(plan)
        ? [{ plan, touch, how: "polls" }]
        : (touch.writes ?? []).map((how) => ({ plan, touch, how })),
    );
  }

  /** What tasks that are in no order with this one do to the same place. */
  #meeting(own: Access): Access[] {
    const { sheet } = own.touch;
    const meets = (its: Access) =>
      placeOf(its.touch) === placeOf(own.touch)
        ? sheet === undefined || its.touch.sheet === undefined || sheet === its.touch.sheet
        : takesIn(own, its) || takesIn(its, own);
    return [...this.#log].flatMap(([plan, places]) => {
      const same = places.get(placeOf(own.touch));
      const isWide = own.touch.database === undefined && (takesFolder(own) || this.#folderClearers.has(plan));
      if ((same === undefined && !isWide) || !this.#order.areUnordered(own.plan, plan)) return [];
      return (isWide ? [...places.values()].flat() : (same ?? [])).filter(meets);
    });
  }

  #undoes(one: Access, other: Access, unnoted: readonly Access[]): boolean {
    if (other.how === "polls") return false;
    if (one.how === "replaces") return !TAKING.includes(other.how);
    if (TAKING.includes(one.how)) return other.how === "replaces" || ADDING.includes(other.how);
    if (!EDITING.includes(one.how) || other.how !== "adds" || !this.#isWhole) return false;
    // Branches often share a fact table, and each makes room for its own rows, or mends them once they are in.
    return !this.#follows(other, EDITING, unnoted) && !this.#follows(one, ADDING, unnoted);
  }

  /** Whether its task, or one before it, does one of these things to the same place. */
  #follows({ plan, touch }: Access, hows: readonly Access["how"][], unnoted: readonly Access[]): boolean {
    const { areUnordered, isSureBefore } = this.#order;
    const place = placeOf(touch);
    return [
      ...unnoted.filter((access) => placeOf(access.touch) === place),
      ...[...this.#log.values()].flatMap((places) => places.get(place) ?? []),
    ].some(
      (earlier) =>
        hows.includes(earlier.how) &&
        (earlier.plan === plan || !(areUnordered(earlier.plan, plan) || isSureBefore(plan, earlier.plan))),
    );
  }
}

const takesFolder = ({ touch, how }: Access) => isFolder(touch) && TAKING.includes(how);

const takesIn = (outer: Access, { touch }: Access) =>
  takesFolder(outer) && touch.database === undefined && covers(outer.touch.name, touch.name);
