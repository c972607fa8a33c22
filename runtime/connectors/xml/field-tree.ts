import { isNear, isRespelling, MOST_NAMES } from "./likeness.js";
import type { Field, PathStep } from "./paths.js";

/** How the steps that go on from a node stand to one name in a document. */
interface Candidates {
  readonly same: readonly FieldNode[];
  readonly respelled: readonly FieldNode[];
  readonly near: readonly FieldNode[];
}

/** A column, with its place among its table's. */
export interface Slot extends Field {
  readonly index: number;
}

/** The paths that start at one element, merged where they share steps. */
export class FieldNode {
  readonly step: PathStep | undefined;
  /** The columns whose paths end here. */
  readonly slots: Slot[] = [];
  /** Those, and the columns whose paths go on from here. */
  readonly below: Slot[] = [];
  readonly next: FieldNode[] = [];
  wasSeen = false;
  readonly #known = { element: new Map<string, Candidates>(), attribute: new Map<string, Candidates>() };

  constructor(slots: readonly Slot[], step?: PathStep) {
    this.step = step;
    const attributes = slots.flatMap(({ steps: [first] }) => (first?.kind === "attribute" ? first.local : []));
    for (const slot of slots) {
      // A plain name leaves an attribute to the column that asks for it.
      const isTaken = slot.steps[0]?.kind === "either" && attributes.includes(slot.path);
      this.#add(slot, isTaken ? [{ ...slot.steps[0], kind: "element" }] : slot.steps);
    }
  }

  candidates(kind: "element" | "attribute", name: string): Candidates {
    const known = this.#known[kind];
    let found = known.get(name);
    if (found !== undefined) return found;
    const where = (test: (step: PathStep) => boolean) => this.next.filter(({ step }) => test(step as PathStep));
    const fits = (step: PathStep) => step.kind === kind || step.kind === "either";
    const isClaimed = where(({ local }) => local === name).length > 0;
    found = {
      same: where((step) => fits(step) && step.local === name),
      respelled: where((step) => !isClaimed && fits(step) && isRespelling(step.local, name)),
      near: where(({ local }) => isNear(local, name)),
    };
    if (isClaimed || known.size < MOST_NAMES) known.set(name, found);
    return found;
  }

  #add(slot: Slot, [step, ...rest]: readonly PathStep[]): void {
    this.below.push(slot);
    if (step === undefined) return void this.slots.push(slot);
    const isSame = (other?: PathStep) =>
      other?.kind === step.kind && other.local === step.local && other.uri === step.uri;
    const node = this.next.find((next) => isSame(next.step)) ?? this.next[this.next.push(new FieldNode([], step)) - 1];
    node.#add(slot, rest);
  }
}
