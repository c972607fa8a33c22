// The table that a lookup, a cache or a join finds rows in, and the code that probes it.

import { type Column, scaleOf } from "../../dsl/columns/column-type.js";
import { layoutOf, type RecordLayout } from "../../runtime/batch/record-layout.js";
import { LINKS_SIZE } from "../../runtime/operators/table/table-layout.js";
import type { StepId } from "../../runtime/plan/plan.js";
import { type Code, code, join } from "../codegen/code.js";
import { columnOf, type Guard, type Row, type Value } from "../codegen/row.js";
import type { SegmentBuilder } from "../codegen/segment-builder.js";
import { emitProbe } from "../codegen/table-probe.js";
import { emitRecord, recordValues } from "../formats/batch.js";
import type { Assembly } from "../graph/assembly.js";
import { type Behavior, type EmitContext, type Graph, namesOf, type Step } from "../graph/graph.js";
import { plainColumns } from "../graph/schemas.js";
import type { TableKey } from "../graph/table-key.js";
import { collated, emitKey, hashKey, type KeyPart, orderKey } from "../scalars/keys.js";

/** A column of a table, and the input column that fills it. */
export interface TableColumn extends Column {
  readonly from: string;
}

export function tableBehavior(key: TableKey, columns: readonly TableColumn[]): Behavior {
  const { duplicates, keepsUnmatched, directions } = key;
  const schema = plainColumns(columns);
  // Where a key gives one row, columns stay even if nothing uses them, as they decide whether duplicates differ.
  const givesAll = duplicates === "all";
  const kept = (wanted: readonly string[]) => columns.filter(({ name }) => !givesAll || wanted.includes(name));
  const outputLayout = (step: Step) =>
    layoutOf(kept(namesOf(step.live.table)), { keyed: true, stateSize: givesAll ? LINKS_SIZE : 0 });

  return {
    outputs: { table: schema },
    blocking: "blocking",
    effects: {},
    callbacks: [],
    derivationOf: (column) => ({
      how: "copied",
      columns: [columns.find(({ name }) => name === column)?.from as string],
    }),
    signature: JSON.stringify([key, columns]),
    outputLayout,
    needs: (wanted) => [...namesOf(key.columns), ...kept(wanted("table")).map(({ from }) => from)],
    operator: ({ step }) => ({
      kind: "table",
      settings: { layout: outputLayout(step), duplicates, keepsUnmatched, inOrder: directions !== undefined },
    }),
    emit({ segment, step, toOperator }, [input]) {
      const names = namesOf(key.columns);
      const guard = key.matchNulls || keepsUnmatched ? input.guard : withoutNulls(segment, input, names);
      const parts = partsOf(segment, { ...input, guard }, names, key);
      const values = new Map(kept(namesOf(step.live.table)).map(({ name, from }) => [name, columnOf(input, from)]));
      segment.count(input.guard, { step: step.id, name: "table" });
      emitRecord(segment, { guard, values }, toOperator(), outputLayout(step), {
        key: (directions ? orderKey : hashKey)(segment, parts),
      });
      return {};
    },
  };
}

/** For a step that adds columns of a table under their own names, or under those of `from`. */
export function takingFromTable(
  added: readonly { name: string; from?: string }[],
): NonNullable<Behavior["derivationOf"]> {
  const sources = new Map(added.map(({ name, from = name }) => [name, from]));
  return (column) => (sources.has(column) ? { how: "copied", ofTable: [sources.get(column) as string] } : undefined);
}

/** Adds a table that only keeps the second input's rows, and gives the part of a behavior that reads them all. */
export function keptReference(columns: readonly TableColumn[], assembly: Assembly, role: string) {
  const key = {
    columns: [],
    collation: undefined,
    matchNulls: false,
    duplicates: "all",
    keepsUnmatched: true,
  } as const;
  const { step } = assembly.through("table", [assembly.inputs[1]], tableBehavior(key, columns), role).edge;
  return { waitsFor: step, table: { step, needs: () => namesOf(columns) } };
}

export const tableLayoutOf = (graph: Graph, table: StepId): RecordLayout =>
  graph.steps[table].behavior.outputLayout?.(graph.steps[table], graph) as RecordLayout;

/** Adds the statements that find the first record for each row's key. `match` is then its address, or 0. */
export function emitMatch({ segment, step }: EmitContext, input: Row, names: readonly string[], key: TableKey) {
  const table = segment.constant(
    "table",
    code`${segment.use("newTableReader")}(${step.behavior.table?.step as number})`,
  );
  const match = segment.variable("match");
  const { guard, parts } = soughtKeys(segment, input, names, key);
  const { start, end } = key.directions
    ? emitKey(segment, guard, orderKey(segment, parts))
    : emitProbe(segment, guard, {
        table: code`${table}.address`,
        parts,
        record: match,
        probesAhead: step.probesAhead === true,
        standIn: key.duplicates === "all" ? undefined : code`${table}.nullRecord`,
      });
  segment.add(guard, code`if (${match} === 0) ${match} = ${table}.findInPages(${start}, ${end});`);
  return { table, match };
}

/** Writes the keys that `emitMatch` would seek, as records. */
export function keyEmitter(names: readonly string[], key: TableKey): Behavior["emitKey"] {
  return (segment, input, output, layout) => {
    const { guard, parts } = soughtKeys(segment, input, names, key);
    emitRecord(segment, { ...input, guard }, output, layout, {
      key: (key.directions ? orderKey : hashKey)(segment, parts),
    });
  };
}

/** The columns that a step adds from its match, as far as the table has them. */
export function matchValues(
  { segment, step, graph }: EmitContext,
  match: Code,
  added: readonly TableColumn[],
): [string, Value][] {
  const values = recordValues(segment, tableLayoutOf(graph, step.behavior.table?.step as number), match);
  return added.flatMap(({ name, type, from }): [string, Value][] => {
    const value = values.get(from);
    return value ? [[name, { ...value, type, isNull: type.nullable ? value.isNull : undefined }]] : [];
  });
}

/** The rows that look for a match, and their keys. */
function soughtKeys(segment: SegmentBuilder, input: Row, names: readonly string[], key: TableKey) {
  const guard = key.matchNulls ? input.guard : withoutNulls(segment, input, names);
  return { guard, parts: partsOf(segment, { ...input, guard }, names, key) };
}

function partsOf(segment: SegmentBuilder, row: Row, names: readonly string[], key: TableKey): KeyPart[] {
  return names.map((name, index) => ({
    value: collated(segment, row.guard, columnOf(row, name), key.collation),
    marksNull: key.matchNulls || key.keepsUnmatched === true,
    scale: scaleOf(key.columns[index].type),
    descending: key.directions?.[index],
  }));
}

function withoutNulls(segment: SegmentBuilder, row: Row, names: readonly string[]): Guard {
  const nullTests = names.flatMap((name) => columnOf(row, name).isNull ?? []);
  if (nullTests.length === 0) return row.guard;
  const hasKey = segment.variable("hasKey", false);
  segment.add(row.guard, code`${hasKey} = !(${join(nullTests, " || ")});`);
  return hasKey;
}
