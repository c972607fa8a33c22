import { unmapped } from "../findings.js";
import type { Columns } from "../values/formula.js";
import { columnCode, type Field, type SsisType } from "../values/types.js";
import { type Code, call, chain, comment, js, member, type Value } from "../write/code.js";

export interface Column extends Field {
  /** Its place in the key that the rows are sorted by, from 1, and negative if it descends. */
  readonly sortKey?: number;
  readonly comparisonFlags?: number;
}

/** A column that some rows must have, and the one that fills it, if any. */
export interface Target extends Field {
  readonly from: Field | undefined;
}

/** An id as a property or an expression has it, or as an attribute does. */
export const lineageOf = (text = ""): string => text.trim().replace(/^#\{(.*)\}$|^#/s, "$1");

/**
 * The rows on a path, and the chain of calls that makes them. SSIS tells columns apart by lineage and lets names repeat,
 * so each column keeps one name in the flow until a destination needs another.
 */
export class Stream implements Columns {
  /** The flow's columns, in order. */
  readonly names: readonly string[];
  readonly columns: ReadonlyMap<string, Column>;
  readonly #head: Code;
  readonly #links: readonly Code[];

  constructor(
    head: Code,
    names: readonly string[],
    columns: ReadonlyMap<string, Column> = new Map(),
    links: readonly Code[] = [],
  ) {
    this.#head = head;
    this.names = names;
    this.columns = columns;
    this.#links = links;
  }

  get code(): Code {
    return chain(this.#head, this.#links);
  }

  /** Whether it is only a name, or a side output of one. */
  get isHeld(): boolean {
    return this.#links.length === 0 && !this.#head.text.includes("(");
  }

  byLineage(id: string | undefined): Column {
    return (
      this.columns.get(lineageOf(id)) ??
      unmapped(`It uses a column that no longer reaches it: ${lineageOf(id).split("\\").at(-1)}.`)
    );
  }

  byName(name: string): Column | undefined {
    return [...this.columns.values()].findLast((column) => column.name === name);
  }

  /** A name that no column of the flow has. */
  freshName(wanted: string, alsoTaken: readonly string[] = []): string {
    const stem = wanted || "column";
    let name = stem;
    for (let number = 2; this.names.includes(name) || alsoTaken.includes(name); number++) name = `${stem} ${number}`;
    return name;
  }

  step(method: string, ...args: readonly Value[]): Stream {
    return new Stream(this.#head, this.names, this.columns, [...this.#links, call(`.${method}`, ...args)]);
  }

  /** Names its last step. */
  named(name: string): Stream {
    return this.step("named", name);
  }

  /** A step that adds a column or, if the flow has that name, replaces it. */
  adding(name: string, method: string, ...args: readonly Value[]): Stream {
    return this.step(method, ...args).withNames(this.names.includes(name) ? this.names : [...this.names, name]);
  }

  using(values: ReadonlyMap<string, Code> | undefined): Stream {
    return values?.size ? this.step("using", Object.fromEntries(values)) : this;
  }

  titled(title: string): Stream {
    return new Stream(this.#head, this.names, this.columns, [...this.#links, comment(title)]);
  }

  /** The same rows, from a variable that holds them. */
  heldIn(name: Code): Stream {
    return new Stream(name, this.names, this.columns);
  }

  /** A side output of the step that a held stream ends with, which has these rows. */
  asOutputOf(held: Stream, output: string): Stream {
    return this.heldIn(member(held.code, output));
  }

  withNames(names: readonly string[]): Stream {
    return new Stream(this.#head, names, this.columns, this.#links);
  }

  /** Says which lineages some of its columns have. @param isAll Whether it has no others. */
  knowing(columns: Iterable<readonly [string, Column]>, isAll = false): Stream {
    const given = Array.from(columns, ([id, column]) => [lineageOf(id), column] as const);
    return new Stream(this.#head, this.names, new Map([...(isAll ? [] : this.columns), ...given]), this.#links);
  }

  /** Renames any of its columns whose name a step is about to give. */
  vacating(wanted: readonly string[]): Stream {
    const moved = new Map(
      wanted.filter((name) => this.names.includes(name)).map((name) => [name, this.freshName(name)]),
    );
    if (moved.size === 0) return this;
    const now = (name: string) => moved.get(name) ?? name;
    return this.step("rename", Object.fromEntries(moved))
      .withNames(this.names.map(now))
      .knowing(Array.from(this.columns, ([id, column]) => [id, { ...column, name: now(column.name) }]));
  }

  /** Any row that comes this far fails the flow. */
  failing(message: string): Stream {
    return this.step("filter", js`(): boolean => {\nthrow new Error(${message});\n}`);
  }

  withNull(name: string, type: SsisType): Stream {
    return this.adding(name, "derive", name, columnCode(type), js`() => null`);
  }

  /** Just these columns, in this order. Their lineages are forgotten. */
  shaped(targets: readonly Target[]): Stream {
    if (targets.length === 0) unmapped("It takes no columns.");
    let stream: Stream = this;
    const picked: string[] = [];
    for (const { name, type, from } of targets) {
      const own = from === undefined || picked.includes(from.name) ? stream.freshName(name) : from.name;
      if (from === undefined) stream = stream.withNull(own, type);
      else if (own !== from.name) stream = stream.adding(own, "copyColumn", from.name, own);
      picked.push(own);
    }
    if (picked.join("\0") !== stream.names.join("\0")) stream = stream.step("select", ...picked);
    const renamed = picked
      .map((name, place) => [name, targets[place].name] as const)
      .filter(([old, name]) => old !== name);
    if (renamed.length > 0) stream = stream.step("rename", Object.fromEntries(renamed));
    return stream.withNames(targets.map(({ name }) => name)).knowing([], true);
  }
}
