import { type ColumnType, describeType, scaleOf, type ValueType } from "../../dsl/columns/column-type.js";
import { MAX_PRECISION } from "../../dsl/columns/t.js";
import { type AggregateFunction, Aggregation, isCount } from "../../dsl/steps/aggregate.js";
import type { NodeOf } from "../../dsl/steps/nodes.js";
import type { Behavior } from "../graph/graph.js";
import type { StepCheck } from "../graph/step-check.js";
import { type Aggregate, grouping } from "./grouping.js";
import { checkCollation } from "./key-options.js";

/** An exact average keeps at least this many fraction digits, as in SQL Server. */
const AVERAGE_SCALE = 6;

export function describeAggregate(node: NodeOf<"aggregate">, check: StepCheck): Behavior {
  check.options(["collation", "expectedKeys"]);
  const collation = checkCollation(node.options.collation, check);
  const by = [node.by].flat().map((name) => check.column(name));
  const aggregates = check.entries(node.aggregations, "aggregates").map(([name, given]): Aggregate => {
    if (!(given instanceof Aggregation)) {
      return check.fail(
        "invalid_argument",
        `${JSON.stringify(name)} is not an aggregate.`,
        "Use one such as group.count().",
      );
    }
    if (given.column === undefined && given.function !== "count") {
      check.fail(
        "invalid_argument",
        `${JSON.stringify(name)} names no column.`,
        `Write group.${given.function}("column").`,
      );
    }
    check.options(["expected"], given.options);
    const expected = check.count("expected", 0, (given.options as { expected?: number }).expected);
    const input = given.column === undefined && given.function === "count" ? undefined : check.column(given.column);
    const nullable = !isCount(given.function) && (by.length === 0 || input?.type.nullable === true);
    const type = { ...resultType(given.function, input?.type, check), nullable } as ColumnType;
    return {
      name,
      type,
      function: given.function,
      input,
      expected,
      collation: input?.type.kind === "string" ? collation : undefined,
    };
  });
  check.distinct([...by, ...aggregates]);
  const keys = by.map(({ name }) => ({ name, collation }));
  return grouping({ keys, carried: by, aggregates, expectedKeys: check.count("expectedKeys", 0) });
}

function resultType(aggregateFunction: AggregateFunction, input: ColumnType | undefined, check: StepCheck): ValueType {
  if (isCount(aggregateFunction) || input === undefined) return { kind: "int" };
  if (aggregateFunction === "min" || aggregateFunction === "max") return input;
  const averages = aggregateFunction === "average";
  if (input.kind === "float" || (input.kind === "int" && averages)) return { kind: "float", bits: 64 };
  if (input.kind === "int") return { kind: "int" };
  if (input.kind === "bigint" && !averages) return input;
  if (input.kind !== "bigint" && input.kind !== "decimal") {
    check.fail(
      "type_mismatch",
      `There is no ${aggregateFunction} of ${describeType(input)}.`,
      "Use a column of numbers.",
    );
  }
  // An average is no larger than its terms, so it must keep room for all their whole digits.
  const spare = input.kind === "decimal" ? MAX_PRECISION - input.precision + input.scale : AVERAGE_SCALE;
  const scale = Math.max(scaleOf(input), averages ? Math.min(AVERAGE_SCALE, spare) : 0);
  return { kind: "decimal", precision: MAX_PRECISION, scale };
}
