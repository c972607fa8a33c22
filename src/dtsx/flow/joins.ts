// The components that bring rows together.
import { unmapped } from "../findings.js";
import { collationOf } from "../values/locales.js";
import { isText } from "../values/types.js";
import type { Value } from "../write/code.js";
import { Names } from "../write/names.js";
import { columnOf, type Part } from "./part.js";
import { type Column, lineageOf, type Stream } from "./stream.js";

const JOIN_TYPES = ["full", "left", "inner"];

/** Each input with the output's columns. */
function united(part: Part): [Stream[], [string, Column][]] {
  const names = new Names(" ");
  const columns = part.outputColumns.map((column) => columnOf(column, names.fresh(column.name || "column")));
  const inputs = part.inputs.map(({ port, stream }) => {
    const mapped = new Map(
      port
        .all("inputColumn")
        .map((column) => [lineageOf(column.get("OutputColumnLineageID")), part.source(column, stream)]),
    );
    return stream.shaped(columns.map(([id, column]) => ({ ...column, from: mapped.get(id) })));
  });
  return [inputs, columns];
}

const othersOf = (part: Part, others: readonly Stream[]) =>
  others.map((stream) => part.hold(stream, `for ${part.name}`).code);

export function unionAll(part: Part): void {
  const [[first, ...others], columns] = united(part);
  part.give(
    part.output,
    (others.length > 0 ? first.step("unionAll", ...othersOf(part, others)).named(part.name) : first).knowing(
      columns,
      true,
    ),
  );
}

const keysOf = (columns: Iterable<Column>) =>
  [...columns]
    .filter(({ sortKey }) => sortKey)
    .sort((one, other) => Math.abs(one.sortKey ?? 0) - Math.abs(other.sortKey ?? 0));

/** The keys and the collation of a sort. Text is in a dictionary's order. */
export function orderOf(keys: readonly Column[], part: Part): { keys: Value; collation: Value } {
  if (keys.length === 0) unmapped("It has no sort key.");
  const flags = [...new Set(keys.filter(({ type }) => isText(type)).map(({ comparisonFlags = 0 }) => comparisonFlags))];
  const listed = keys.map(({ name, type, sortKey = 1, comparisonFlags = 0 }) => {
    const own = {
      direction: sortKey < 0 ? "desc" : undefined,
      collation: flags.length > 1 && isText(type) ? collationOf(comparisonFlags, part.locale) : undefined,
    };
    return own.direction || own.collation ? { column: name, ...own } : name;
  });
  return {
    keys: listed.length === 1 ? listed[0] : listed,
    collation: flags.length === 1 ? collationOf(flags[0], part.locale) : undefined,
  };
}

export function merge(part: Part): void {
  const [[first, ...others], columns] = united(part);
  const { keys, collation } = orderOf(keysOf(columns.map(([, column]) => column)), part);
  if (others.length !== 1) unmapped("It needs two inputs.");
  part.give(
    part.output,
    // Of rows with equal keys, SSIS gives the second input's first.
    others[0]
      .step("merge", othersOf(part, [first])[0], { on: keys, collation })
      .named(part.name)
      .knowing(columns, true),
  );
}

export function mergeJoin(part: Part): void {
  if (part.inputs.length !== 2) unmapped("It needs two inputs.");
  const type = JOIN_TYPES[part.element.number("JoinType", 2)] ?? unmapped("Its join type is unknown.");
  const [leftKeys, rightKeys] = part.inputs.map(({ stream }) =>
    keysOf(stream.columns.values()).slice(0, part.element.number("NumKeyColumns", 1)),
  );
  if (leftKeys.length === 0 || leftKeys.length !== rightKeys.length) unmapped("Its inputs are not sorted by its keys.");
  let left = part.input;
  const added = new Map<string, string>();
  const columns = part.outputColumns.map((column) => {
    const id = lineageOf(column.get("InputColumnID"));
    const side =
      part.inputs.find(({ port }) => port.all("inputColumn").some((each) => each.id === id)) ??
      unmapped(`Its column ${column.name} comes from no input.`);
    const from = part.source(side.port.all("inputColumn").find((each) => each.id === id) ?? column, side.stream);
    // A full join fills the left's key from the right, where SSIS leaves it null.
    const isKept = side === part.inputs[0] && !(type === "full" && leftKeys.includes(from));
    const name = isKept ? from.name : left.freshName(column.name, [...added.keys()]);
    if (side !== part.inputs[0]) added.set(name, from.name);
    else if (!isKept) left = left.adding(name, "copyColumn", from.name, name);
    return columnOf(column, name);
  });
  const directions = leftKeys.map(({ sortKey = 1 }) => (sortKey < 0 ? "desc" : "asc"));
  const flags = leftKeys.filter((key) => isText(key.type)).map(({ comparisonFlags = 0 }) => comparisonFlags);
  if (new Set(flags).size > 1) unmapped("Its text keys have different comparison flags.");
  const joined = left.step("mergeJoin", part.hold(part.inputs[1].stream, `right of ${part.name}`).code, {
    type,
    on: new Map(leftKeys.map(({ name }, place) => [name, rightKeys[place].name])),
    add: added.size > 0 ? added : [],
    matchNulls: part.element.flag("TreatNullsAsEqual", true),
    direction: directions.includes("desc") ? directions : undefined,
    collation: flags.length > 0 ? collationOf(flags[0], part.locale) : undefined,
  });
  part.give(
    part.output,
    joined
      .named(part.name)
      .withNames([...left.names, ...added.keys()])
      .knowing(columns, true),
  );
}
