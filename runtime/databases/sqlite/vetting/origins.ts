// Follows a value back through a program's registers, sorts and temporary tables, to where it can have come from.
import { FLOAT_DIGITS } from "../types.js";
import { addTo, type Instruction, type Program } from "./program.js";
import { ORDER_MARK, type StoredColumn, type Tree } from "./replica.js";

/** What SQLite turns a value into on its way, if it can. */
export type Affinity = "number" | "text" | undefined;

/** A null has none. */
export type Origin = { readonly affinity?: Affinity } & (
  | { readonly kind: "column"; readonly column: StoredColumn }
  | { readonly kind: "parameter"; readonly index: number }
  | { readonly kind: "literal"; readonly text: string; readonly isNumber: boolean }
  | { readonly kind: "number" | "text" | "unknown" | "order mark" }
);

/** A register as an instruction finds it, or a cursor's row. `path` picks a field, if that is a record. */
export type Value = { readonly at: number; readonly path?: readonly number[]; readonly affinity?: Affinity } & (
  | { readonly register: number }
  | { readonly cursor: number }
);

const GIVES_AN_ARGUMENT = /^(min|max|nullif|(first|last|nth)_value|lag|lead)\(/;
const GIVES_A_NUMBER = /^(count|sum|total|avg|abs|round|length|julianday|unixepoch|ceil|ceiling|floor|sign)\(/;
const GIVES_TEXT = /^(printf|format|[lr]?trim|substr|substring|replace|upper|lower|concat)\(/;
/** A recursive query's queue holds records in records. Nothing goes deeper. */
const DEEPEST_PATH = 3;

/** SQLite's letters are A for none, B for text, and C and on for numbers. */
export const affinityOf = (letter = "A"): Affinity => (letter >= "C" ? "number" : letter === "B" ? "text" : undefined);

export const isStored = ({ op }: Instruction): boolean => /^(OpenRead|OpenWrite|ReopenIdx)$/.test(op);

export class Origins {
  readonly program: Program;
  readonly #treeOf: (open: Instruction) => Tree;
  readonly #triggering: Tree;
  readonly #opens = new Map<number, Instruction[]>();
  readonly #inserts = new Map<number, Instruction[]>();

  /** @param triggering For a trigger, the table that `old` and `new` are rows of. */
  constructor(program: Program, treeOf: (open: Instruction) => Tree, triggering: Tree) {
    this.program = program;
    this.#treeOf = treeOf;
    this.#triggering = triggering;
    for (const one of program.instructions)
      if (/^(Open|Reopen|SorterOpen)/.test(one.op)) addTo(this.#opens, one.p1, one);
    for (const one of program.instructions) {
      if (/^(Idx|Sorter)?Insert$/.test(one.op)) addTo(this.#inserts, this.openOf(one.p1, one.at)?.p1 ?? one.p1, one);
    }
  }

  /** The instruction that opened a cursor, or the cursor that it is a copy of. */
  openOf(cursor: number, at: number): Instruction | undefined {
    const opens = this.#opens.get(cursor) ?? [];
    const open = opens.findLast((one) => one.at < at) ?? opens[0];
    return open?.op === "OpenDup" ? this.openOf(open.p2, open.at) : open;
  }

  of(start: Value): Origin[] {
    const found: Origin[] = [];
    const values = new Map([[JSON.stringify(start), start]]);
    for (const value of values.values()) {
      const { path = [] } = value;
      const earlier =
        "cursor" in value
          ? this.#inCursor(value.cursor, value.at, path)
          : this.program.settersOf(value.register, value.at).flatMap((one) => this.#setBy(one, value.register, path));
      for (const one of earlier) {
        // Digits that were lost as a number stay lost.
        const affinity = one.affinity === "number" ? one.affinity : (value.affinity ?? one.affinity);
        const next = { ...one, affinity };
        if ("kind" in next) found.push(next);
        else if ((next.path?.length ?? 0) <= DEEPEST_PATH) values.set(JSON.stringify(next), next);
      }
    }
    return found;
  }

  #inCursor(cursor: number, at: number, path: readonly number[]): (Value | Origin)[] {
    const open = this.openOf(cursor, at);
    if (open === undefined) return [{ kind: "unknown" }];
    if (isStored(open)) return [originOf(this.#treeOf(open)[path[0]])];
    if (open.op === "OpenPseudo") return [{ register: open.p2, at, path }];
    return (this.#inserts.get(open.p1) ?? []).map((insert) => ({ register: insert.p2, at: insert.at, path }));
  }

  #setBy(setter: Instruction, register: number, path: readonly number[]): (Value | Origin)[] {
    const { at, op, p1, p2, p4 } = setter;
    switch (op) {
      case "Null":
      case "SoftNull":
      case "BeginSubrtn":
        return [];
      case "Copy":
      case "SCopy":
      case "Move":
        return [{ register: p1 + register - p2, at, path }];
      case "Affinity":
        return [{ register, at, path, affinity: affinityOf(p4[register - p1]) }];
      case "AggValue":
        return [{ register: p1, at, path }];
      case "Column":
        return [{ cursor: p1, at, path: [p2, ...path] }];
      case "RowData":
      case "SorterData":
        return [{ cursor: p1, at, path }];
      case "MakeRecord":
        if (!(path[0] < p2)) return [];
        return [{ register: p1 + path[0], at, path: path.slice(1), affinity: affinityOf(p4[path[0]]) }];
      case "Variable":
        return [{ kind: "parameter", index: p1 - 1 }];
      case "Param":
        return [originOf(this.#triggering[(p1 % (this.#triggering.length + 1)) - 1])];
      case "Integer":
      case "Int64":
        return [{ kind: "literal", text: op === "Integer" ? String(p1) : p4, isNumber: true }];
      case "Real": {
        // As SQLite would turn it into text.
        const text = String(Number(Number(p4).toPrecision(FLOAT_DIGITS)));
        return [{ kind: "literal", text: /^-?\d+$/.test(text) ? `${text}.0` : text, isNumber: true }];
      }
      case "String8":
        return [{ kind: "literal", text: p4, isNumber: false }];
      case "Cast":
        return [{ kind: affinityOf(String.fromCharCode(p2)) ?? "unknown" }];
      case "Concat":
        return [{ kind: "text" }];
      case "Function":
      case "PureFunc":
      case "AggStep":
        if (p4 === ORDER_MARK) return [{ kind: "order mark" }];
        if (GIVES_AN_ARGUMENT.test(p4)) {
          const given = this.program.argumentsOf(setter).slice(0, /^(min|max)\(/.test(p4) ? undefined : 1);
          return given.map((argument) => ({ register: argument, at }));
        }
        return [{ kind: GIVES_A_NUMBER.test(p4) ? "number" : GIVES_TEXT.test(p4) ? "text" : "unknown" }];
      default:
        return [{ kind: /^(VColumn|Blob)$/.test(op) ? "unknown" : "number" }];
    }
  }
}

const originOf = (column: StoredColumn | undefined): Origin =>
  column ? { kind: "column", column } : { kind: "unknown" };
