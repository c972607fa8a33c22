// A join probes a table of its right input with each row of its left. A right or full one then adds the table's rows
// that matched nothing. `mergeJoin` is the same, with sorts before it and a merge to add those rows.

import { describeType } from "../../dsl/columns/column-type.js";
import type { JoinType } from "../../dsl/steps/join-types.js";
import type { GivenOptions, NodeOf } from "../../dsl/steps/nodes.js";
import { TALLIES } from "../../runtime/plan/plan.js";
import { code } from "../codegen/code.js";
import { withValues } from "../codegen/row.js";
import { type Assembly, asMain, type Stream, type Streams } from "../graph/assembly.js";
import { type Behavior, namesOf } from "../graph/graph.js";
import { type Order, satisfies } from "../graph/order.js";
import { nullable, withColumns } from "../graph/schemas.js";
import type { StepCheck } from "../graph/step-check.js";
import type { TableKey } from "../graph/table-key.js";
import { widerType } from "../scalars/widening.js";
import { checkCollation, checkKeyPairs, checkPairings, isDescending, orderKeyOf, type Pairing } from "./key-options.js";
import { merging } from "./merge.js";
import { inOrder } from "./sort.js";
import {
  emitMatch,
  keyEmitter,
  matchValues,
  type TableColumn,
  tableBehavior,
  tableLayoutOf,
  takingFromTable,
} from "./table.js";
import { aligned, uniting } from "./union-all.js";

const RIGHT = "the right input";
const OPTIONS = ["type", "on", "add", "matchNulls", "collation"];

interface Join extends Pick<TableKey, "collation" | "matchNulls"> {
  readonly keepsLeft: boolean;
  readonly keepsRight: boolean;
  readonly pairs: readonly Pairing[];
  readonly added: readonly TableColumn[];
}

export function describeJoin({ options }: NodeOf<"join">, check: StepCheck, assembly: Assembly): Streams {
  check.options(OPTIONS);
  const join = checkJoin(check.choice("type", ["inner", "left", "right", "full", "cross"]), options, check);
  const [left, right] = assembly.inputs;
  const [matched, unmatched] = addJoin(join, left, right, check, assembly);
  if (unmatched === undefined) return asMain(matched);
  return asMain(
    assembly.through("unionAll", [matched, unmatched], uniting([matched.schema, unmatched.schema], check), "union for"),
  );
}

export function describeMergeJoin({ options }: NodeOf<"mergeJoin">, check: StepCheck, assembly: Assembly): Streams {
  check.options([...OPTIONS, "direction"]);
  const join = checkJoin(check.choice("type", ["inner", "left", "right", "full"]), options, check, { isOrdered: true });
  const { pairs, collation } = join;
  const { direction } = options;
  if (Array.isArray(direction) && direction.length !== pairs.length) {
    check.fail(
      "invalid_option",
      "There must be as many directions as keys.",
      'Or give one for all, as in direction: "desc".',
    );
  }
  const descends = (index: number) => isDescending(Array.isArray(direction) ? direction[index] : direction, check);
  const order = pairs.map(({ name }, index) => orderKeyOf(check.column(name), descends(index), collation));
  const rightOrder = order.map((key, index) => ({ ...key, name: pairs[index].reference.name }));
  const left = inOrder(assembly, assembly.inputs[0], order, "sort of the left input for");
  const right = inOrder(assembly, assembly.inputs[1], rightOrder, "sort of the right input for");
  const [matched, unmatched] = addJoin(join, left, right, check, assembly);
  if (unmatched === undefined) return asMain(matched);
  const inputs = [matched, { ...unmatched, order }];
  return asMain(assembly.through("merge", inputs, merging(inputs, order, check), "merge for"));
}

function checkJoin(
  type: JoinType | "cross",
  options: GivenOptions,
  check: StepCheck,
  { isOrdered = false } = {},
): Join {
  if (type === "cross" && options.on !== undefined) {
    check.fail(
      "invalid_option",
      "A cross join pairs every row with every other, so it has no key.",
      "Remove on, or choose another type.",
    );
  }
  const pairs = type === "cross" ? [] : checkKeyPairs(options.on, check, RIGHT, { isOrdered });
  const others = namesOf(check.inputs[1]).filter((name) => !pairs.some(({ reference }) => reference.name === name));
  const keepsLeft = type === "left" || type === "full";
  const added = checkPairings(options.add ?? others, check, RIGHT).map(({ name, reference }) => {
    check.newName(name, "Choose the right input's columns with add, as in add: { newName: rightColumn }.");
    return { name, type: (keepsLeft ? nullable(reference) : reference).type, from: reference.name };
  });
  check.distinctOrNone(added);
  return {
    keepsLeft,
    keepsRight: type === "right" || type === "full",
    pairs,
    added,
    collation: checkCollation(options.collation, check),
    matchNulls: check.flag("matchNulls"),
  };
}

/** Gives the left input's rows with their matches and, if the join keeps them, the right input's that have none. */
function addJoin(join: Join, left: Stream, right: Stream, check: StepCheck, assembly: Assembly): Stream[] {
  const sorted = sharedOrder(join, left.order, right.order);
  const pairs = sorted?.pairs ?? join.pairs;
  const key: TableKey = {
    collation: join.collation,
    matchNulls: join.matchNulls,
    columns: pairs.map(({ reference }) => reference),
    duplicates: "all",
    keepsUnmatched: join.keepsRight,
    directions: sorted?.directions,
  };
  const stored = [...(join.keepsRight ? pairs.map((pair) => sharedKeyOf(pair, check)) : []), ...join.added];
  const table = assembly.through("table", [right], tableBehavior(key, stored), "table for");
  const matched = assembly.through("join", [left], probing(join, key, pairs, table, check));
  if (!join.keepsRight) return [matched];

  const tableStep = table.edge.step;
  const leftOver: Behavior = {
    outputs: { main: table.schema },
    blocking: "blocking",
    effects: {},
    callbacks: [],
    derivationOf: (column) => ({ how: "copied", ofTable: [column] }),
    waitsFor: matched.edge.step,
    table: { step: tableStep, needs: (wanted) => wanted("main") },
    outputLayout: (_, graph) => tableLayoutOf(graph, tableStep),
    needs: () => [],
    operator: () => ({ kind: "unmatched", settings: { table: tableStep } }),
  };
  return [
    matched,
    aligned(assembly, assembly.through("unmatched", [], leftOver, "unmatched right rows of"), matched.schema),
  ];
}

/** If both inputs are known to be sorted by the keys alike: the keys in that order. */
function sharedOrder({ pairs, collation }: Join, left: Order, right: Order) {
  if (pairs.length === 0 || left.length < pairs.length) return undefined;
  const leading = left.slice(0, pairs.length);
  const ordered = [...new Set(leading.flatMap((key) => pairs.find(({ name }) => name === key.name) ?? []))];
  if (ordered.length < pairs.length) return undefined;
  const wanted = ordered.map(({ reference }, index) => orderKeyOf(reference, leading[index].descending, collation));
  const wantedLeft = wanted.map((key, index) => ({ ...key, name: ordered[index].name }));
  // A table's pages are in the order of their keys' bytes, which a locale's is not.
  const isMergeable =
    satisfies(right, wanted) && satisfies(left, wantedLeft) && wanted.every((key) => !key.collation?.locale);
  return isMergeable ? { pairs: ordered, directions: wanted.map(({ descending }) => descending) } : undefined;
}

/** An unmatched right row puts its key in the left's key column. */
function sharedKeyOf({ name, reference }: Pairing, check: StepCheck): TableColumn {
  const { type } = check.column(name);
  if (widerType(type, reference.type) !== undefined) return { name, type: reference.type, from: reference.name };
  const reason = `The key ${JSON.stringify(name)} must hold both sides' values, but they are ${describeType(type)} and ${describeType(reference.type)}.`;
  return check.fail("type_mismatch", reason, "Convert one to the other's type.", name);
}

function methodOf({ directions, columns }: TableKey): string {
  if (directions) return "merge join: both inputs are in the order of the key";
  return columns.length > 0 ? "hash join" : "cross join";
}

function probing(
  { keepsLeft, added }: Join,
  key: TableKey,
  pairs: readonly Pairing[],
  { edge }: Stream,
  check: StepCheck,
): Behavior {
  const keyNames = pairs.map(({ name }) => name);
  const isAdded = (name: string) => added.some((column) => column.name === name);
  return {
    outputs: { main: withColumns(check.input, added) },
    blocking: "partly blocking",
    effects: {},
    callbacks: [],
    expands: true,
    changes: [],
    derivationOf: takingFromTable(added.map(({ name }) => ({ name }))),
    emitKey: pairs.length > 0 ? keyEmitter(keyNames, key) : undefined,
    waitsFor: edge.step,
    table: { step: edge.step, needs: (wanted) => wanted("main").filter(isAdded) },
    notes: [methodOf(key)],
    needs: (wanted) => [...keyNames, ...wanted("main").filter((name) => !isAdded(name))],

    /** Takes a turn for each of a row's matches. */
    emit(context, [input]) {
      const { segment, step } = context;
      const { cursor } = segment;
      const isFirstTurn = segment.expand();
      const { table, match } = emitMatch(context, { ...input, guard: isFirstTurn }, keyNames, key);
      const [isLaterTurn, isMatched] = [code`!${isFirstTurn}`, code`${match} !== 0`];
      segment.add(isLaterTurn, code`${match} = ${table}.recordAt(${cursor});`);
      segment.count(isLaterTurn, { step: step.id, name: TALLIES.added });
      segment.add(isMatched, code`${cursor} = ${table}.cursorAfter(${match});`);
      if (key.keepsUnmatched) segment.add(isMatched, code`${table}.markMatched(${match});`);
      if (keepsLeft) segment.add(undefined, code`${match} ||= ${table}.nullRecord;`);
      else segment.count(code`${match} === 0`, { step: step.id, name: TALLIES.filtered });
      const values = matchValues(
        context,
        match,
        added.map((column) => ({ ...column, from: column.name })),
      );
      return { main: withValues(input, values, keepsLeft ? undefined : isMatched) };
    },
  };
}
