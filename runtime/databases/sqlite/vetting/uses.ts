// Lists what a statement does with its values, also within its views and triggers.
import { type Affinity, affinityOf, isStored, type Origin, Origins, type Value } from "./origins.js";
import { type Instruction, type Program, range } from "./program.js";
import type { Replica, StoredColumn, Tree } from "./replica.js";

export interface Use {
  /** To group is to test for equality among themselves. To copy is to store in a `create table … as`. */
  readonly kind: "order" | "equate" | "group" | "compute" | "call" | "store" | "copy";
  /** All that take part. */
  readonly origins: readonly Origin[];
  readonly target?: StoredColumn;
  /** For one comparison: the side that the other is asked to be at least, or to be below. */
  readonly bound?: readonly Origin[];
}

/** These do not take their arguments for numbers, or are exact. */
const TAKES_TEXT =
  /^(count|typeof|(octet_)?length|quote|hex|sign|like|glob|regexpi?|instr|substr(ing)?|replace|[lr]?trim|upper|lower|pad[lrc]|(left|right)str|group_concat|string_agg|json\w*|(first|last|nth)_value|lag|lead|sha3)\(|\(-1\)$/;
const AFFINITY_BITS = 0x47;
/** Its table has no page yet, as the statement makes it. */
const IS_NEW_TABLE = 0x10;

/** @param programs A statement's, and then its triggers'. */
export function usesIn(replica: Replica, programs: readonly Program[]): Use[] {
  const treeOf = ({ p2, p3, p5 }: Instruction): Tree => (p5 & IS_NEW_TABLE ? [] : replica.treeAt(p3, p2));
  /** Triggers are listed in the order of their calls. This is the table that each one's caller writes. */
  const triggering: Tree[] = [[]];
  return programs.flatMap((program, index) => {
    const { instructions } = program;
    const written = instructions.find(({ op }) => op === "OpenWrite");
    for (const { op } of instructions)
      if (op === "Program") triggering.push(written ? replica.treeAt(written.p3, written.p2, true) : []);
    const origins = new Origins(program, treeOf, triggering[index] ?? []);
    return instructions.flatMap((one) => usesBy(one, origins, treeOf, replica.compoundTerms));
  });
}

function usesBy(one: Instruction, origins: Origins, treeOf: (open: Instruction) => Tree, compoundTerms: number): Use[] {
  const { at, op, p1, p2, p3, p4, p5 } = one;
  const { program } = origins;
  const register = (number: number, affinity?: Affinity): Value => ({ register: number, at, affinity });
  const field = (index: number): Value => ({ cursor: p1, at, path: [index] });
  const inRecord = (number: number, index: number): Value => ({ register: number, at, path: [index] });
  function use(kind: Use["kind"], ...values: Value[]): Use[] {
    const sides = values.map((value) => origins.of(value));
    // Whatever meets only null gives null.
    return sides.some((side) => side.length === 0) ? [] : [{ kind, origins: sides.flat() }];
  }
  const open = () => origins.openOf(p1, at);
  const keyCount = () => Number(/^k\((\d+)/.exec(open()?.p4 ?? "")?.[1] ?? 0);

  if (/^(Eq|Ne|[LG][te])$/.test(op)) {
    const affinity = affinityOf(String.fromCharCode(p5 & AFFINITY_BITS));
    const [left, right] = [register(p3, affinity), register(p1, affinity)];
    if (op === "Eq" || op === "Ne") return use("equate", right, left);
    const bound = origins.of(op === "Ge" || op === "Lt" ? right : left);
    return use("order", right, left).map((each) => ({ ...each, bound }));
  }
  if (/^(Add|Subtract|Multiply|Divide|Remainder|Bit(And|Or)|Shift\w+)$/.test(op))
    return use("compute", register(p1), register(p2));
  if (/^(Function|PureFunc|AggStep)$/.test(op)) {
    const kind = /^(min|max)\(/.test(p4) ? "order" : p4.startsWith("nullif(") ? "equate" : "call";
    if (kind === "call" && TAKES_TEXT.test(p4)) return [];
    return use(kind, ...program.argumentsOf(one).map((number) => register(number)));
  }
  if (op === "Compare") {
    const before = program.instructions[at - 1];
    const merged: number[] | undefined = before.op === "Permutation" ? JSON.parse(before.p4) : undefined;
    return (merged ?? range(0, p3)).flatMap((offset, index) => {
      const sides = [register(p1 + offset), register(p2 + offset)];
      return use(merged && index < compoundTerms ? "order" : "group", ...sides);
    });
  }
  if (/^(Seek|Idx)[LG][TE]$/.test(op)) {
    const count = Number(p4);
    const isRange = count > 0 && endsInRange(one, program.instructions);
    return range(0, count).flatMap((n) =>
      use(isRange && n === count - 1 ? "order" : "equate", field(n), register(p3 + n)),
    );
  }
  const opened = /^(Found|NotFound|IdxDelete|(Idx|Sorter)?Insert)$/.test(op) ? open() : undefined;
  if (opened === undefined) return [];
  if (op === "Found" || op === "NotFound") {
    if (Number(p4) === 0) return range(0, keyCount()).flatMap((n) => use("equate", field(n), inRecord(p3, n)));
    return range(0, Number(p4)).flatMap((n) => use("equate", field(n), register(p3 + n)));
  }
  if (op === "IdxDelete")
    return isStored(opened) ? [] : range(0, p3).flatMap((n) => use("equate", field(n), register(p2 + n)));
  if (isStored(opened) && opened.p5 & IS_NEW_TABLE) {
    const [record] = program.settersOf(p2, at);
    return range(0, record.p2).flatMap((n) => use("copy", inRecord(p2, n)));
  }
  if (isStored(opened))
    return treeOf(opened).map((target, n) => ({ kind: "store", origins: origins.of(inRecord(p2, n)), target }));
  // Its key holds every column, but only its seeks compare any that matter.
  if (opened.op === "OpenAutoindex") return [];
  let kind: Use["kind"] = "group";
  return range(0, keyCount()).flatMap((n) => {
    const own = origins.of(inRecord(p2, n));
    if (own.some((origin) => origin.kind === "order mark")) kind = "order";
    return { kind, origins: own };
  });
}

/** A search of an index is a seek and a test for its end. The fields that they have alike are tested for equality. */
function endsInRange(one: Instruction, instructions: readonly Instruction[]): boolean {
  const isSeek = one.op.startsWith("Seek");
  const isPartner = ({ op, p1, p3 }: Instruction) =>
    p1 === one.p1 && p3 === one.p3 && (isSeek ? /^Idx[LG][TE]$/ : /^Seek[LG][TE]$/).test(op);
  const partner = isSeek
    ? instructions.slice(one.at).find(isPartner)
    : instructions.slice(0, one.at).findLast(isPartner);
  if (partner === undefined) return true;
  return one.p4 === partner.p4 ? Math.abs(one.at - partner.at) > 1 : Number(one.p4) > Number(partner.p4);
}
