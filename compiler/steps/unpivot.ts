import { type Column, type ColumnType, describeType } from "../../dsl/columns/column-type.js";
import type { NodeOf } from "../../dsl/steps/nodes.js";
import { listed } from "../../dsl/wording.js";
import { TALLIES } from "../../runtime/plan/plan.js";
import { showValue } from "../../runtime/values/problem.js";
import { type Code, code, join } from "../codegen/code.js";
import { oneOf } from "../codegen/one-of.js";
import { columnOf, type Value, withValues } from "../codegen/row.js";
import { type Behavior, namesOf } from "../graph/graph.js";
import { plainColumns } from "../graph/schemas.js";
import type { StepCheck } from "../graph/step-check.js";
import { constantValue } from "../scalars/computed.js";
import { widerType } from "../scalars/widening.js";

const TEXT: ColumnType = { kind: "string", nullable: false };

/** A new column, and the input column that it takes for each key. */
interface Gathered extends Column {
  readonly from: readonly string[];
}

export function describeUnpivot({ column, values }: NodeOf<"unpivot">, check: StepCheck): Behavior {
  check.options(["keepNulls"]);
  const keepsNulls = check.flag("keepNulls");
  const given = check
    .entries(values, "values")
    .map(([name, columns]) => ({ name, pairs: check.pairs(columns, "keys") }));
  const keys = given[0]?.pairs.map(([key]) => key) ?? [];
  if (keys.length === 0)
    check.fail("invalid_argument", "No column is named.", 'Write .unpivot("quarter", { amount: ["Q1", "Q2"] }).');
  // A row is left out only if all its values are null, so with one value there is never a null.
  const gathered = given.map(({ name, pairs }) =>
    checkGathered(name, pairs, keys, keepsNulls || given.length > 1, check),
  );
  const sources = new Set(gathered.flatMap(({ from }) => from));
  const passed = check.input.filter(({ name }) => !sources.has(name));
  const keyName = check.name(column);
  const added = [{ name: keyName, type: TEXT }, ...plainColumns(gathered)];

  return {
    outputs: { main: check.distinct([...passed, ...added]) },
    blocking: "non-blocking",
    effects: {},
    callbacks: [],
    expands: true,
    changes: namesOf(added),
    derivationOf: (column) =>
      namesOf(added).includes(column)
        ? { how: "copied", columns: gathered.find(({ name }) => name === column)?.from }
        : undefined,
    needs: (wanted) => [...sources, ...wanted("main").filter((name) => !namesOf(added).includes(name))],

    /** Each turn goes on from the cursor to the next key that has a value. */
    emit({ segment, step }, [input]) {
      const isFirstTurn = segment.expand();
      const taken = segment.variable("taken");
      const moves = keys.map((_, index): Code[] => [code`${taken} = ${index + 1};`]);
      const keyValues = keys.map((key) => constantValue(segment, TEXT, code`${key}`));
      const values = [[keyName, oneOf(segment, keyName, TEXT, keyValues, moves)] as [string, Value]];
      for (const { name, type, from } of gathered) {
        values.push([
          name,
          oneOf(
            segment,
            name,
            type,
            from.map((source) => columnOf(input, source)),
            moves,
          ),
        ]);
      }
      const cases = moves.map((statements, index) => {
        const hasValue = gathered.map(({ from }) => code`!(${columnOf(input, from[index]).isNull ?? false})`);
        return code`case ${index}: if (${keepsNulls || join(hasValue, " || ")}) {\n${statements}\nbreak;\n}`;
      });
      const { cursor } = segment;
      segment.add(undefined, code`switch (${cursor} | 0) {\n${cases}\n}`, code`${cursor} = ${taken} % ${keys.length};`);
      segment.count(code`${isFirstTurn} && ${taken} === 0`, { step: step.id, name: TALLIES.filtered });
      segment.count(code`!${isFirstTurn} && ${taken} !== 0`, { step: step.id, name: TALLIES.added });
      return { main: withValues(input, values, code`${taken} !== 0`) };
    },
  };
}

function checkGathered(
  name: string,
  pairs: readonly (readonly [string, unknown])[],
  keys: readonly string[],
  canBeNull: boolean,
  check: StepCheck,
): Gathered {
  const byKey = new Map(pairs);
  if (byKey.size !== pairs.length || byKey.size !== keys.length || !keys.every((key) => byKey.has(key))) {
    const reason = `${JSON.stringify(name)} needs one column for each of the keys ${listed([...new Set(keys)].map(showValue))}.`;
    check.fail(
      "invalid_argument",
      reason,
      'Give each value the same keys, as in { Q1: "units_q1", Q2: "units_q2" }.',
      name,
    );
  }
  const columns = keys.map((key) => check.column(byKey.get(key)));
  const type = columns.reduce((sofar, next) => {
    const reason = `The column ${JSON.stringify(next.name)} is ${describeType(next.type)}, but ${JSON.stringify(name)} would be ${describeType(sofar)}.`;
    return (
      widerType(sofar, next.type) ?? check.fail("type_mismatch", reason, "Convert the columns to one type.", next.name)
    );
  }, columns[0].type);
  return { name, type: { ...type, nullable: type.nullable && canBeNull }, from: namesOf(columns) };
}
