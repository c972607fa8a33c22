// Which of a flow's columns fills each of a destination's, and how it is converted.

import { describeType } from "../../dsl/columns/column-type.js";
import { didYouMean } from "../../dsl/did-you-mean.js";
import type { StoredOrder } from "../../dsl/endpoints/raw-spec.js";
import { isRecord } from "../../dsl/flow/step-node.js";
import type { GuardedColumn } from "../../runtime/plan/guarded-column.js";
import { isCastable } from "../../runtime/values/codecs.js";
import { code, data } from "../codegen/code.js";
import type { ErrorRoute } from "../codegen/error-route.js";
import { columnOf, type Row, type Value } from "../codegen/row.js";
import type { SegmentBuilder } from "../codegen/segment-builder.js";
import { type Behavior, namesOf } from "../graph/graph.js";
import { type Order, surviving } from "../graph/order.js";
import type { StepCheck } from "../graph/step-check.js";
import { computedFrom, computedNull } from "../scalars/computed.js";
import { decoded } from "../scalars/scalar-table.js";
import { fitsUnchanged } from "../scalars/widening.js";

/** A column of the destination, and the flow's column that fills it, if any. */
export interface Target extends GuardedColumn {
  readonly from: string | undefined;
  readonly isUnchanged: boolean;
}

/** The options of `to` that say which columns go where. */
export interface Placement {
  readonly map?: unknown;
  readonly only?: unknown;
}

/** @param optional The flow's columns that are stored only if the destination declares or maps them. */
export function checkTargets(
  declared: unknown,
  { map, only }: Placement,
  onError: "fail" | "redirect",
  check: StepCheck,
  optional: readonly string[] = [],
): Target[] {
  const stored = only === undefined ? undefined : [only].flat().map((name) => check.column(name).name);
  const spare = [...optional, ...namesOf(check.input).filter((name) => stored?.includes(name) === false)];
  if (map !== undefined && !isRecord(map)) {
    check.refuseOption("map", map, 'Write { destinationColumn: "flowColumn" }.');
  }
  const mapped = new Map(Object.entries(map ?? {}).map(([name, from]) => [check.name(name), check.column(from).name]));
  if (declared === undefined) {
    const namesFor = (from: string) => [...mapped].filter((pair) => pair[1] === from).map(([name]) => name);
    const targets = check.input.flatMap(({ name: from, type }) =>
      (namesFor(from).length > 0 ? namesFor(from) : spare.includes(from) ? [] : [from]).map((name) => ({
        name,
        type,
        onError,
        from,
        isUnchanged: true,
      })),
    );
    check.distinct(targets);
    return targets;
  }

  const columns = check.declaredColumns(declared, onError);
  check.distinct(columns);
  for (const name of mapped.keys()) check.column(name, columns, "the destination");
  const offered = check.input.filter(({ name }) => stored?.includes(name) ?? true);
  const targets = columns.map((column) => {
    const from = mapped.get(column.name);
    return checkTarget(column, from ?? column.name, from === undefined ? offered : check.input, check);
  });
  const filling = new Set([...spare, ...targets.map(({ from }) => from)]);
  for (const { name } of check.input.filter((column) => !filling.has(column.name))) {
    const hint = `Drop it with .drop(), or place it with { map }. ${didYouMean(name, namesOf(columns))}`;
    check.fail("unmapped_column", `The destination has no place for the column ${JSON.stringify(name)}.`, hint, name);
  }
  return targets;
}

function checkTarget(column: GuardedColumn, from: string, offered: StepCheck["input"], check: StepCheck): Target {
  if (column.type.nullable && !offered.some(({ name }) => name === from)) {
    return { ...column, from: undefined, isUnchanged: false };
  }
  const hint = "Derive it, fill it with { map }, or declare it .nullable() in the destination.";
  const { type } = check.column(from, offered, "the flow, and the destination needs one", hint);
  if (!isCastable(type.kind, column.type.kind)) {
    const reason = `The column ${JSON.stringify(from)} is ${describeType(type)}, which cannot become ${describeType(column.type)}.`;
    check.fail("type_mismatch", reason, "Derive it with the destination's type.", from);
  }
  return { ...column, from, isUnchanged: fitsUnchanged(type, column.type) && (column.type.nullable || !type.nullable) };
}

/** A value that becomes another kind is computed, as it would be by `convert`. */
export function storing(targets: readonly Target[], { input }: StepCheck): Behavior["derivationOf"] {
  const byName = new Map(targets.map((target) => [target.name, target]));
  const kinds = new Map(input.map(({ name, type }) => [name, type.kind]));
  return (column) => {
    const { from, type } = byName.get(column) ?? {};
    if (from === undefined) return { how: "copied" };
    return { how: kinds.get(from) === type?.kind ? "copied" : "computed", columns: [from] };
  };
}

/** The leading keys that are written unchanged and have no collation, under the destination's names. */
export function writtenOrder(order: Order, targets: readonly Target[]): StoredOrder {
  const collated = order.findIndex(({ collation }) => collation !== undefined);
  const nameOf = (name: string) => targets.find(({ from, isUnchanged }) => isUnchanged && from === name)?.name;
  return surviving(collated < 0 ? order : order.slice(0, collated), nameOf).map(({ name, descending }) => ({
    name,
    descending,
  }));
}

/** The value for one of the destination's columns. A conversion that would change it is the row's error. */
export function converted(segment: SegmentBuilder, errors: ErrorRoute, input: Row, target: Target): Value {
  const { name, type, from } = target;
  if (from !== undefined && target.isUnchanged) return columnOf(input, from);
  if (from === undefined) return errors.compute(target, computedNull(type), []);
  const value = columnOf(input, from);
  const cast = segment.sharedConstant("cast", code`${segment.use("castOf")}(${data(value.type)}, ${data(type)})`);
  const given = value.isNull ? code`${value.isNull} ? null : ${decoded(segment, value)}` : decoded(segment, value);
  const body = code`const scalar = ${cast}(${given});
    return scalar === null ? ${computedNull(type)} : ${computedFrom(segment, type, code`scalar`)};`;
  return errors.compute(target, segment.outline(name, body), [from]);
}
