import type { Column } from "../../dsl/columns/column-type.js";
import type { NodeOf } from "../../dsl/steps/nodes.js";
import { layoutOf } from "../../runtime/batch/record-layout.js";
import { columnOf } from "../codegen/row.js";
import { emitRecord } from "../formats/batch.js";
import { lineOf } from "../formats/delimited.js";
import { type Assembly, asMain, type Stream, type Streams } from "../graph/assembly.js";
import type { Behavior, Step } from "../graph/graph.js";
import { type Order, satisfies } from "../graph/order.js";
import type { StepCheck } from "../graph/step-check.js";
import { keepingFirst } from "./distinct.js";
import { checkOrder } from "./key-options.js";
import { passing } from "./passing.js";
import { keyOrderOf, sortKeyOf } from "./sort-records.js";

/** The one column of rows that a sort holds as finished lines. */
export const LINE: Column = { name: "line", type: { kind: "string", nullable: false } };

export const sortedLayoutOf = (step: Step) => layoutOf(step.live.main, { keyed: true });

export function describeSort({ keys, options }: NodeOf<"sort">, check: StepCheck, assembly: Assembly): Streams {
  check.options(["collation", "unique"]);
  const order = checkOrder(keys, options.collation, check);
  const [input] = assembly.inputs;
  if (check.flag("unique")) {
    const unique = assembly.through("distinct", [input], keepingFirst(check.input, order));
    return asMain(inOrder(assembly, unique, order, "ordering for"));
  }
  // To a union, a sort is a new source even if it has nothing to do.
  if (assembly.reachesUnion || !satisfies(input.order, order))
    return assembly.add("sort", [input], sorting(input, order));
  return assembly.add("sorted", [input], {
    ...passing(check.input),
    notes: ["dropped: its input is in this order already"],
  });
}

/** Inserts a sort, unless the rows are known to be in that order. */
export function inOrder(assembly: Assembly, input: Stream, order: Order, role: string): Stream {
  return satisfies(input.order, order) ? input : assembly.through("sort", [input], sorting(input, order), role);
}

function sorting({ schema, order: known }: Stream, order: Order): Behavior {
  const isSorted = satisfies(known, order);
  return {
    outputs: { main: schema },
    blocking: "blocking",
    effects: {},
    callbacks: [],
    order: isSorted ? known : order,
    notes: isSorted ? ["only holds its rows: they are in this order already"] : [],
    outputLayout: sortedLayoutOf,
    needs: (wanted) => [...order.map(({ name }) => name), ...wanted("main")],
    operator: ({ step }) => ({
      kind: "sort",
      settings: {
        order: keyOrderOf(sortedLayoutOf(step), schema, order),
        inOrder: [isSorted || step.sortedInputs?.[0] === true],
      },
    }),

    emit({ segment, step, toOperator }, [input]) {
      const output = toOperator();
      const values = step.renders?.columns.map((name) => columnOf(input, name));
      const texts = step.renders && new Map([[LINE.name, lineOf(segment, values ?? [], step.renders.format)]]);
      emitRecord(segment, input, output, sortedLayoutOf(step), {
        key: sortKeyOf(segment, input, output, schema, order),
        texts,
      });
      return {};
    },
  };
}
