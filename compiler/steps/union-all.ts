import { type ColumnType, describeType, type Schema } from "../../dsl/columns/column-type.js";
import { isRecord } from "../../dsl/flow/step-node.js";
import type { NodeOf } from "../../dsl/steps/nodes.js";
import { type Code, code } from "../codegen/code.js";
import { oneOf } from "../codegen/one-of.js";
import { columnOf, withValues } from "../codegen/row.js";
import type { Assembly, Stream, Streams } from "../graph/assembly.js";
import { type Behavior, namesOf } from "../graph/graph.js";
import { nullable, withColumns } from "../graph/schemas.js";
import type { StepCheck } from "../graph/step-check.js";
import { constantValue } from "../scalars/computed.js";
import { widerType } from "../scalars/widening.js";
import { passing } from "./passing.js";
import { projecting } from "./projections.js";

export function describeUnionAll({ options }: NodeOf<"unionAll">, check: StepCheck, assembly: Assembly): Streams {
  check.options(["map", "missing"]);
  const [first, ...others] = assembly.inputs;
  let inputs = [
    first,
    ...others.map((input) => (options.map === undefined ? input : mapped(assembly, input, options.map, check))),
  ];
  if (check.choice("missing", ["error", "null"]) === "null") {
    const all = inputs.reduce((columns: Schema, { schema }) => withColumns(columns, schema), []);
    inputs = inputs.map((input) => aligned(assembly, input, all));
  }
  return assembly.add(
    "unionAll",
    inputs,
    uniting(
      inputs.map(({ schema }) => schema),
      check,
    ),
  );
}

/** @param map As `{ firstInputColumn: "thisInputColumn" }`. */
function mapped(assembly: Assembly, input: Stream, map: unknown, check: StepCheck): Stream {
  const pairs = check
    .entries(isRecord(map) ? Object.entries(map) : map, "columns")
    .map(
      ([name, from]) =>
        [
          check.column(name, check.input, "the first input").name,
          check.column(from, input.schema, "the other input").name,
        ] as const,
    );
  const rest = namesOf(input.schema).filter((name) => !pairs.some(([, from]) => from === name));
  for (const [name] of pairs.filter(([to]) => rest.includes(to))) {
    check.fail(
      "duplicate_column",
      `The option map fills ${JSON.stringify(name)}, but the other input has a column of that name too.`,
      "Drop or rename that column first.",
      name,
    );
  }
  const renaming = projecting([...pairs, ...rest.map((name) => [name, name] as const)], check, input.schema);
  return assembly.through("rename", [input], renaming, "mapping for");
}

/** The rows with all these columns, in this order. Those that they lack are null. */
export function aligned(assembly: Assembly, input: Stream, columns: Schema): Stream {
  const own = new Map(input.schema.map((column) => [column.name, column]));
  const missing = columns.filter(({ name }) => !own.has(name)).map(nullable);
  const behavior: Behavior = {
    ...passing(columns.map((column) => own.get(column.name) ?? nullable(column))),
    needs: (wanted) => wanted("main").filter((name) => own.has(name)),
    emit: ({ segment }, [row]) => ({
      main: withValues(
        row,
        missing.map(({ name, type }) => [name, constantValue(segment, type, null)]),
        row.guard,
      ),
    }),
  };
  return assembly.through("align", [input], behavior, "null columns for");
}

/** The first input's columns, each with a type that holds all inputs' values. */
export function unitedSchema(inputs: readonly Schema[], check: StepCheck): Schema {
  const fill = check.knownOptions.includes("missing") ? ' Or write .unionAll(other, { missing: "null" }).' : "";
  const hint = `Derive it in the input that lacks it, or drop it from the others.${fill}`;
  for (const [index, schema] of inputs.entries()) {
    for (const { name } of schema)
      check.column(name, inputs[0], `the first input, though input ${index + 1} has one`, hint);
  }
  return inputs[0].map(({ name, type: first }) => {
    const type = inputs.reduce((sofar: ColumnType, schema, index) => {
      const next = check.column(name, schema, `input ${index + 1}`, hint).type;
      const reason = `The column ${JSON.stringify(name)} is ${describeType(sofar)}, but ${describeType(next)} in input ${index + 1}.`;
      return (
        widerType(sofar, next) ?? check.fail("type_mismatch", reason, "Convert it to one type in each input.", name)
      );
    }, first);
    return { name, type };
  });
}

export function uniting(schemas: readonly Schema[], check: StepCheck): Behavior {
  return {
    outputs: { main: unitedSchema(schemas, check) },
    blocking: "partly blocking",
    effects: {},
    callbacks: [],
    needs: (wanted) => wanted("main"),

    /** Only where a row arrives on at most one input. Other unions are merged by an operator. */
    emit({ segment, step }, inputs) {
      const joined = segment.variable("joined", false);
      const moves = inputs.map((): Code[] => [code`${joined} = true;`]);
      const values = new Map(
        step.live.main.map(({ name, type }) => [
          name,
          oneOf(
            segment,
            name,
            type,
            inputs.map((input) => columnOf(input, name)),
            moves,
          ),
        ]),
      );
      for (const [index, { guard }] of inputs.entries()) segment.add(guard, ...moves[index]);
      return { main: { guard: joined, values } };
    },
  };
}
