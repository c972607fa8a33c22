import { type Column, describeType } from "../../dsl/columns/column-type.js";
import type { Collation } from "../../dsl/steps/collation.js";
import type { NodeOf } from "../../dsl/steps/nodes.js";
import { layoutOf } from "../../runtime/batch/record-layout.js";
import { codecOf, converterOf, parserOf } from "../../runtime/values/codecs.js";
import { keyTextOf } from "../../runtime/values/key-text.js";
import { problemOf } from "../../runtime/values/problem.js";
import { columnOf } from "../codegen/row.js";
import { emitRecord } from "../formats/batch.js";
import { type Behavior, keeping, namesOf, type Step } from "../graph/graph.js";
import { inputOfRejects, nullable, plainColumns, withRejects } from "../graph/schemas.js";
import type { StepCheck } from "../graph/step-check.js";
import { collated, hashKey, keyPartOf } from "../scalars/keys.js";
import { checkCollation } from "./key-options.js";

export function describePivot({ column, values, options }: NodeOf<"pivot">, check: StepCheck): Behavior {
  check.options(["by", "keep", "unknown", "onError", "collation"]);
  const onError = check.failOrRedirect();
  const collation = checkCollation(options.collation, check);
  const key = check.column(column);
  if (key.type.kind === "bytes")
    check.fail("type_mismatch", "Bytes cannot name columns.", "Convert them to text first.", key.name);
  const keys: (string | null)[] = [];
  const cells = check.entries(values, "values").flatMap(([valueName, columns]) => {
    const value = nullable(check.column(valueName));
    const named = Array.isArray(columns)
      ? columns.map((item) => (typeof item === "number" ? [String(item), item] : item))
      : columns;
    return check.pairs(named, "columns").map(([name, given]) => {
      const text = checkKeyValue(given, key, collation, check);
      if (!keys.includes(text)) keys.push(text);
      return { name, type: value.type, value: value.name, key: keys.indexOf(text) };
    });
  });
  if (cells.length === 0)
    check.fail("invalid_argument", "No column is named.", 'Write .pivot("quarter", { amount: ["Q1", "Q2"] }).');
  const kept = [options.keep ?? []].flat().map((name) => check.column(name));
  const used = new Set([key.name, ...cells.map(({ value }) => value), ...namesOf(kept)]);
  const by = [options.by ?? namesOf(check.input).filter((name) => !used.has(name))]
    .flat()
    .map((name) => check.column(name));
  const main = check.distinct([...by, ...kept, ...plainColumns(cells)]);
  const inputLayout = (step: Step) => layoutOf(keeping(check.input, step.reads), { keyed: true, stateSize: 8 });
  const ignoresUnknown = check.choice("unknown", ["error", "ignore"]) === "ignore";

  return {
    outputs: withRejects({ main }, check, [onError]),
    blocking: "blocking",
    effects: { canFail: true },
    callbacks: [],
    changes: namesOf(cells),
    derivationOf(column) {
      const cell = cells.find(({ name }) => name === column);
      return cell && { how: "copied", columns: [cell.value] };
    },
    needs: (wanted) => [...namesOf(by), ...used, ...inputOfRejects(wanted)],
    operator: ({ step, layoutOf }) => ({
      kind: "pivot",
      settings: {
        input: inputLayout(step),
        output: layoutOf("main"),
        rejects: onError === "redirect" ? layoutOf("errors") : undefined,
        by: namesOf(by),
        key: key.name,
        collation,
        keys,
        cells,
        ignoresUnknown,
      },
    }),
    emit({ segment, step, toOperator }, [input]) {
      const parts = by.map(({ name }) => keyPartOf(collated(segment, input.guard, columnOf(input, name), collation)));
      emitRecord(segment, input, toOperator(), inputLayout(step), { key: hashKey(segment, parts) });
      return {};
    },
  };
}

/** Text is read as the key column's type, so a list of names can be numbers or dates too. */
function checkKeyValue(
  given: unknown,
  { name, type }: Column,
  collation: Collation | undefined,
  check: StepCheck,
): string | null {
  try {
    const scalar = typeof given === "string" ? parserOf(type)(given) : converterOf(type, "source")(given);
    return keyTextOf(collation)(scalar === null ? null : codecOf(type).box(scalar));
  } catch (thrown) {
    const reason = `The column ${JSON.stringify(name)} is ${describeType(type)}. ${problemOf(thrown).reason}`;
    return check.fail("invalid_argument", reason, "Give each new column a value that the key can have.", name);
  }
}
