// A statement as SQLite compiles it (sqlite.org/opcode.html), and which instructions can have set a register.

export interface Instruction {
  readonly at: number;
  readonly op: string;
  readonly p1: number;
  readonly p2: number;
  readonly p3: number;
  readonly p4: string;
  readonly p5: number;
}

const JUMPS =
  /^(Init|Goto|Gosub|MustBeInt|Once|If\w*|Is(Null|Type)|Not(Null|Found|Exists)|Eq|Ne|[LG][te]|ElseEq|(Seek|Idx)[LG][TE]|Seek(Rowid|Scan)|NoConflict|Found|Last|Sort|Sorter(Sort|Next|Compare)|Rewind|Prev|Next|RowSet(Read|Test)|Program|FkIfZero|DecrJumpZero|VFilter|VNext|Filter|SequenceTest|InitCoroutine)$/;
const NEVER_GOES_ON = /^(Init|Goto|Gosub|Halt|Jump|Yield|EndCoroutine)$/;
const SETS_P1 = /^(Cast|SoftNull|AddImm)$/;
const SETS_P2 =
  /^(Integer|Int64|Real|String8?|Blob|Variable|BeginSubrtn|(Idx|New)?Rowid|Sequence|Count|(Row|Sorter)Data|Not|BitNot|IsTrue|ZeroOrNull|OffsetLimit|Param|SCopy|IntCopy)$/;
const SETS_P3 =
  /^(V?Column|MakeRecord|Add|Subtract|Multiply|Divide|Remainder|Concat|Bit(And|Or)|Shift\w+|And|Or|Function|PureFunc|Agg(Step|Value)|RowSetRead)$/;

export const range = (first: number, count: number): number[] => Array.from({ length: count }, (_, n) => first + n);

function registersSetBy({ op, p1, p2, p3 }: Instruction): number[] {
  if (op === "Null") return range(p2, Math.max(1, p3 - p2 + 1));
  if (op === "Copy") return range(p2, p3 + 1);
  if (op === "Move") return range(p2, p3);
  if (op === "Affinity") return range(p1, p2);
  return SETS_P1.test(op) ? [p1] : SETS_P2.test(op) ? [p2] : SETS_P3.test(op) ? [p3] : [];
}

export function addTo<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  lists.get(key)?.push(item) ?? lists.set(key, [item]);
}

/** An instruction's address, or the name of a junction between a routine and its callers. */
type Place = number | string;

/** The statement's own instructions, or a trigger's. */
export class Program {
  readonly instructions: readonly Instruction[];
  readonly #before = new Map<Place, Place[]>();
  readonly #setters = new Map<number, Map<Place, Instruction>>();

  constructor(instructions: readonly Instruction[]) {
    this.instructions = instructions;
    const link = (from: Place, to: Place) => addTo(this.#before, to, from);
    /** The coroutines whose bodies the instruction is in, by their registers. */
    const within = new Set<number>();
    for (const instruction of instructions) {
      const { at, op, p1, p2, p3 } = instruction;
      for (const register of registersSetBy(instruction))
        this.#setters.set(register, (this.#setters.get(register) ?? new Map()).set(at, instruction));
      if (JUMPS.test(op) && p2 > 0) link(at, p2);
      if (op === "Jump") for (const to of [p1, p2, p3]) link(at, to);
      else if (op === "Gosub") link(`return ${p1}`, at + 1);
      else if (op === "Return") link(at, `return ${p1}`);
      else if (op === "InitCoroutine") {
        link(`resume ${p1}`, p3);
        if (p3 === at + 1) within.add(p1);
      } else if (op === "EndCoroutine") {
        link(at, `end ${p1}`);
        within.delete(p1);
      } else if (op === "Yield") {
        const [out, back] = within.has(p1) ? ["yield", "resume"] : ["resume", "yield"];
        link(at, `${out} ${p1}`);
        link(`${back} ${p1}`, at + 1);
        if (p2 > 0) link(`end ${p1}`, p2);
      }
      const stops = NEVER_GOES_ON.test(op) || (op === "Return" && p3 === 0) || (op === "InitCoroutine" && p2 > 0);
      if (!stops) link(at, at + 1);
    }
  }

  /** The instructions whose value a register may have when the one at an address starts. */
  settersOf(register: number, at: number): readonly Instruction[] {
    const byPlace = this.#setters.get(register) ?? new Map<Place, Instruction>();
    if (byPlace.size <= 1) return [...byPlace.values()];
    const found: Instruction[] = [];
    const places = new Set(this.#before.get(at));
    for (const place of places) {
      const setter = byPlace.get(place);
      if (setter !== undefined) found.push(setter);
      else for (const earlier of this.#before.get(place) ?? []) places.add(earlier);
    }
    return found;
  }

  /** The registers of a call's arguments. */
  argumentsOf({ at, op, p1: constants, p2: first, p4, p5 }: Instruction): number[] {
    const declared = op === "AggStep" ? p5 : Number(/\((-?\d+)\)$/.exec(p4)?.[1]);
    if (declared >= 0) return range(first, declared);
    // The count is not listed. But arguments are worked out in order, except for constants, which have a bit each.
    let count = 0;
    for (let last = -1; ; count++) {
      if (count < 32 && (constants >> count) & 1) continue;
      const setters = this.#setters.get(first + count);
      let setAt = at - 1;
      while (setAt > last && !setters?.has(setAt)) setAt--;
      if (setAt <= last) return range(first, count);
      last = setAt;
    }
  }
}

/** Cuts the rows of an `explain` into the statement's program and its triggers'. */
export function programsOf(rows: readonly unknown[][]): Program[] {
  const lists: Instruction[][] = [];
  for (const [at, op, p1, p2, p3, p4, p5] of rows) {
    if (at === 0) lists.push([]);
    lists.at(-1)?.push({ at, op, p1, p2, p3, p4: p4 ?? "", p5 } as Instruction);
  }
  return lists.map((list) => new Program(list));
}
