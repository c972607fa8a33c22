// What `aggregate` and `distinct` share: one row for each key, in the order of the keys' first rows.

import type { Column, Schema } from "../../dsl/columns/column-type.js";
import type { Collation } from "../../dsl/steps/collation.js";
import { layoutOf } from "../../runtime/batch/record-layout.js";
import { stateSizeOf } from "../../runtime/operators/aggregate/accumulators.js";
import { PLACE_SIZE } from "../../runtime/operators/aggregate/group-layout.js";
import type { AggregateColumn } from "../../runtime/plan/plan.js";
import { adding, addingDistinct } from "../codegen/accumulate.js";
import { code, data } from "../codegen/code.js";
import { columnOf } from "../codegen/row.js";
import { emitProbe } from "../codegen/table-probe.js";
import { copyOf, emitRecord, unlessNull } from "../formats/batch.js";
import { type Behavior, keeping, namesOf, type Step } from "../graph/graph.js";
import { plainColumns } from "../graph/schemas.js";
import { collated, keyPartOf } from "../scalars/keys.js";

export interface Aggregate extends Omit<AggregateColumn, "input" | "offset"> {
  readonly input: Column | undefined;
  /** For a count of distinct values: about how many there are, in all groups together. */
  readonly expected?: number;
}

export interface Grouping {
  readonly keys: readonly { readonly name: string; readonly collation?: Collation }[];
  /** The columns that a group takes from its first row. */
  readonly carried: Schema;
  readonly aggregates: readonly Aggregate[];
  readonly expectedKeys?: number;
}

export function grouping({ keys, carried, aggregates, expectedKeys = 0 }: Grouping): Behavior {
  const keyNames = keys.map(({ name }) => name);
  const countsDistinct = aggregates.some((aggregate) => aggregate.function === "countDistinct");
  // An aggregate that fails names its group.
  const stored = (wanted: readonly string[]) => keeping(carried, aggregates.length > 0 ? namesOf(carried) : wanted);

  function statesOf(step: Step) {
    const stateSize = aggregates.reduce((size, aggregate) => size + stateSizeOf(aggregate), PLACE_SIZE);
    const groups = layoutOf(stored(namesOf(step.live.main)), { keyed: true, stateSize });
    let end = groups.stateOffset + PLACE_SIZE;
    const columns = aggregates.map(({ expected, input, ...aggregate }): AggregateColumn => {
      const offset = end;
      end += stateSizeOf(aggregate);
      return { ...aggregate, input: input?.type, offset };
    });
    return { groups, columns };
  }

  return {
    outputs: { main: [...carried, ...plainColumns(aggregates)] },
    blocking: "blocking",
    effects: { canFail: aggregates.length > 0 },
    callbacks: [],
    changes: namesOf(aggregates),
    derivationOf(column) {
      const aggregate = aggregates.find(({ name }) => name === column);
      return aggregate && { how: "aggregated", columns: aggregate.input && [aggregate.input.name] };
    },
    channels: countsDistinct ? 2 : 1,
    needs: (wanted) => [
      ...keyNames,
      ...namesOf([...stored(wanted("main")), ...aggregates.flatMap(({ input }) => input ?? [])]),
    ],
    operator: ({ step, layoutOf }) => ({
      kind: "aggregate",
      settings: {
        ...statesOf(step),
        output: layoutOf("main"),
        hasOneGroup: keys.length === 0,
        expectedKeys,
        expectedValues: aggregates.reduce((sum, { expected = 0 }) => sum + expected, 0),
      },
    }),

    /** Finds or starts the row's group in this thread's table, and adds the row to its accumulators. */
    emit({ segment, step, toOperator }, [input]) {
      const { groups, columns } = statesOf(step);
      const table = segment.constant(
        "groups",
        code`${segment.use("newGroupTable")}(${step.id}, ${data(groups)}, ${toOperator()}, ${expectedKeys})`,
      );
      const values = countsDistinct ? toOperator(1) : undefined;
      const [group, isNew] = [segment.variable("group"), segment.variable("isNew", false)];
      const parts = keys.map(({ name, collation }) =>
        keyPartOf(collated(segment, input.guard, columnOf(input, name), collation)),
      );
      const key = emitProbe(segment, input.guard, {
        table: code`${table}.table`,
        parts,
        record: group,
        probesAhead: step.probesAhead === true,
      });
      segment.add(input.guard, code`${isNew} = ${group} === 0;`);
      emitRecord(segment, { ...input, guard: isNew }, table, groups, { key: copyOf(segment, key), record: group });
      for (const [index, column] of columns.entries()) {
        const source = aggregates[index].input;
        const value = source && columnOf(input, source.name);
        const add =
          value && values && column.function === "countDistinct"
            ? addingDistinct(segment, collated(segment, input.guard, value, column.collation), {
                group,
                groups,
                column,
                index,
                output: values,
              })
            : adding(segment, value, { group, table, column });
        segment.add(input.guard, value ? unlessNull(value, add) : add);
      }
      return {};
    },
  };
}
