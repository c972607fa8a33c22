import { RunError } from "../../../dsl/errors.js";
import type { Slot, Stored } from "./slots.js";

/** The names of the tasks, and the numbers of the passes, on the way down from the workflow. */
export type Key = readonly (string | number)[];

/** A key without its passes. */
export const namesIn = (key: Key): string[] => key.filter((name) => typeof name === "string");

export type Outcome = "succeeded" | "failed" | "skipped" | "disabled";

export interface Finished {
  readonly outcome: Outcome;
  /** How many of its errors count against its containers. */
  readonly errors?: number;
  /** Its work is done, and its end handlers are not. */
  readonly awaitsHandlers?: boolean;
}

/** `stored` is undefined for a value that an earlier run had, and did not keep. */
export type Cell = { readonly value: unknown } | { readonly stored: Stored | undefined };

/** A value of a task, as a checkpoint has it. */
export type StoredValue = readonly [task: Key, slot: string, stored?: Stored];

/** How far one task, or one pass of a loop, has got, and the values that belong to it. */
export class Progress {
  readonly key: Key;
  /** Whether a checkpoint has a place for it. A handler's has none. */
  readonly isKept: boolean;
  /** Set once it is not to be done again. */
  finished: Finished | undefined;
  /** Whether any of it has been done, so that the choice to start it stands. */
  hasBegun = false;
  readonly #outer: Progress | undefined;
  /** Dropped when a pass ends, as a loop can have millions. */
  #contents: { inner: Map<string | number, Progress>; cells: Map<string, Cell>; claims: Set<string> } | undefined;

  constructor(outer?: Progress, name?: string | number, isKept: boolean = outer?.isKept ?? true) {
    this.isKept = isKept;
    this.key = outer === undefined || name === undefined ? [] : [...outer.key, name];
    this.#outer = outer;
  }

  get inner(): Map<string | number, Progress> {
    return this.#filled.inner;
  }

  get cells(): Map<string, Cell> {
    return this.#filled.cells;
  }

  /** What its task has begun to make. */
  get claims(): Set<string> {
    return this.#filled.claims;
  }

  get #filled() {
    this.#contents ??= { inner: new Map(), cells: new Map(), claims: new Set() };
    return this.#contents;
  }

  at(...key: Key): Progress {
    return key.reduce<Progress>((outer, name) => {
      if (!outer.inner.has(name)) outer.inner.set(name, new Progress(outer, name));
      return outer.inner.get(name) as Progress;
    }, this);
  }

  begin(): void {
    this.hasBegun = true;
    this.#outer?.begin();
  }

  claim(name: string): void {
    this.claims.add(name);
    this.begin();
  }

  finish(finished: Finished): void {
    this.finished = finished;
    this.begin();
    // Nothing outside a pass can read its values.
    if (typeof this.key.at(-1) === "number") this.clear();
  }

  /** Makes it, and all that is in it, to be done again. Their results can still be read until then. */
  forgetTasks(): void {
    [this.finished, this.hasBegun] = [undefined, false];
    this.claims.clear();
    for (const inner of this.inner.values()) inner.forgetTasks();
  }

  clear(): void {
    this.#contents = undefined;
  }

  /** False also for a value that an earlier run had, and did not keep. */
  has({ id }: Pick<Slot, "id">): boolean {
    const cell = this.cells.get(id);
    return cell !== undefined && ("value" in cell || cell.stored !== undefined);
  }

  /** Undefined if it has no such value. */
  read<Value>(slot: Slot<Value>): Value | undefined {
    const cell = this.cells.get(slot.id);
    if (cell === undefined || "value" in cell) return cell?.value as Value | undefined;
    const refuse = (why: string): never => {
      const reason = `The checkpoint cannot restore the ${slot.id}: ${why}.`;
      throw new RunError({ code: "not_restored", reason, hint: "Start again, with --restart in place of --resume." });
    };
    if (cell.stored === undefined) refuse("it held a secret or was too large, and so was not kept");
    try {
      return slot.decode(cell.stored as Stored);
    } catch {
      return refuse("its type has changed");
    }
  }
}
