import { describeType, scaleOf } from "../../dsl/columns/column-type.js";
import { CHANGE_OPERATION } from "../../dsl/endpoints/change-columns.js";
import type { DimensionOptions } from "../../dsl/endpoints/dimension-options.js";
import { branchPort, DIMENSION_OUTPUTS, type NodeOf } from "../../dsl/steps/nodes.js";
import { layoutOf } from "../../runtime/batch/record-layout.js";
import { attributesOf, type DimensionShape } from "../../runtime/plan/dimension.js";
import { EXACT_NUMBERS } from "../../runtime/values/codecs.js";
import { parseSetting } from "../../runtime/values/parse-setting.js";
import { problemOf, showValue } from "../../runtime/values/problem.js";
import { columnOf } from "../codegen/row.js";
import { emitRecord } from "../formats/batch.js";
import { type Behavior, keeping, namesOf, type Step } from "../graph/graph.js";
import type { StepCheck } from "../graph/step-check.js";
import { collated, hashKey } from "../scalars/keys.js";
import { checkDimension, DIMENSION_OPTIONS, markersOf, TIME_KINDS } from "./dimension-options.js";
import { checkCollation } from "./key-options.js";

const DIMENSION = "the dimension";

export function describeDimensionRouter({ options }: NodeOf<"slowlyChangingDimension">, check: StepCheck): Behavior {
  check.options([...DIMENSION_OPTIONS, "keyCollation", "collation", "name"]);
  const shape = checkDimension(options as unknown as DimensionOptions, check);
  const collation = checkCollation(options.collation, check);
  const keyCollation = options.keyCollation === undefined ? collation : checkCollation(options.keyCollation, check);
  const compared = [...shape.key, ...attributesOf(shape)];
  checkCompared(compared, shape, check);
  checkMarkers(shape, check);
  const outputs = DIMENSION_OUTPUTS.filter(
    (name) => name === "new" || name === "unchanged" || options[name] !== undefined,
  ).map((name) => ({ name, port: branchPort(name) }));
  const ofVersions = [...compared, ...markersOf(shape)];
  const layoutOn = (step: Step, input: number) =>
    layoutOf(keeping(check.inputs[input], input === 0 ? step.reads : ofVersions), { keyed: true });

  return {
    outputs: Object.fromEntries(outputs.map(({ port }) => [port, check.input])),
    blocking: "blocking",
    effects: { canFail: true },
    callbacks: [],
    changes: [],
    needs: (wanted) => [...ofVersions, ...outputs.flatMap(({ port }) => wanted(port))],
    operator: ({ step, layoutOf: outputLayout }) => ({
      kind: "dimensionRouter",
      settings: {
        shape,
        collation,
        layouts: [layoutOn(step, 0), layoutOn(step, 1)],
        outputs: outputs.map((output) => ({ ...output, layout: outputLayout(output.port) })),
      },
    }),
    feed(segment, step, row, output, input) {
      const parts = shape.key.map((name) => ({
        value: collated(segment, row.guard, columnOf(row, name), keyCollation),
        marksNull: true,
        scale: Math.max(...check.inputs.map((schema) => scaleOf(check.column(name, schema).type))),
      }));
      emitRecord(segment, row, output, layoutOn(step, input), { key: hashKey(segment, parts) });
    },
  };
}

function checkCompared(names: readonly string[], { key }: DimensionShape, check: StepCheck): void {
  if (namesOf(check.input).includes(CHANGE_OPERATION)) {
    const hint = "Split off the deletes and drop that column, or load with .to(slowlyChangingDimension(...)).";
    check.fail("invalid_argument", `The flow has ${CHANGE_OPERATION}, and no output is for deletes.`, hint);
  }
  for (const name of names) {
    const [own, stored] = [check.column(name).type, check.column(name, check.inputs[1], DIMENSION).type];
    if (own.nullable && key.includes(name)) {
      const hint = `Declare it without .nullable(), or call .notNull(${showValue(name)}) first.`;
      check.fail("type_mismatch", `The key ${showValue(name)} may be null.`, hint, name);
    }
    if (own.kind === stored.kind || [own, stored].every(({ kind }) => EXACT_NUMBERS.includes(kind))) continue;
    const reason = `The column ${showValue(name)} is ${describeType(own)}, but ${DIMENSION}'s is ${describeType(stored)}.`;
    check.fail("type_mismatch", reason, "Declare both with one type, or convert one.", name);
  }
}

function checkMarkers({ current, period, inferred, surrogateKey }: DimensionShape, check: StepCheck): void {
  function typeOf(name: string, kinds: readonly string[], wanted: string) {
    const { type } = check.column(name, check.inputs[1], DIMENSION);
    if (kinds.includes(type.kind)) return type;
    return check.fail(
      "type_mismatch",
      `The column ${showValue(name)} is ${describeType(type)}.`,
      `Declare it as ${wanted}.`,
      name,
    );
  }
  if (typeof current?.yes === "string") typeOf(current.column, ["string"], "text");
  else if (current)
    typeOf(current.column, ["boolean", "int", "bigint"], "a boolean, or give current: { column, yes, no }");
  if (inferred?.column) typeOf(inferred.column, ["boolean", "int", "bigint"], "a boolean");
  if (surrogateKey && typeOf(surrogateKey, ["int", "bigint"], "an integer").nullable)
    check.fail("type_mismatch", "The surrogate key may be null.", "Declare it without .nullable().", surrogateKey);
  if (period === undefined) return;
  const [, end] = [period.start, period.end].map((name) => typeOf(name, TIME_KINDS, "a date or a timestamp"));
  try {
    if (period.openEnd !== undefined) parseSetting(end, period.openEnd);
  } catch (thrown) {
    check.fail("invalid_option", `The option openEnd does not fit its column. ${problemOf(thrown).reason}`);
  }
}
