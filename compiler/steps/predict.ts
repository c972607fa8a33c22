// A model may wait, so it runs on the script operator, a batch at a time.
import { type Column, describeType } from "../../dsl/columns/column-type.js";
import { isRecord } from "../../dsl/flow/step-node.js";
import type { NodeOf } from "../../dsl/steps/nodes.js";
import { Ref } from "../../dsl/workflow/ref.js";
import { MODEL_KEY, type ModelInput, type ModelOutput } from "../../runtime/operators/predict/settings.js";
import { NUMBERS } from "../../runtime/values/codecs.js";
import { showValue } from "../../runtime/values/problem.js";
import { type Behavior, namesOf } from "../graph/graph.js";
import type { StepCheck } from "../graph/step-check.js";
import { scriptBehavior } from "./script-behavior.js";

const DEFAULT_BATCH_SIZE = 1024;
const TENSOR_KINDS: readonly string[] = [...NUMBERS, "boolean", "string", "uuid"];

export function describePredict({ model, options }: NodeOf<"predict">, check: StepCheck): Behavior {
  const isFunction = typeof model === "function";
  if (!isFunction && !(model instanceof Ref) && (typeof model !== "string" || model === "")) {
    const hint = 'Write .predict("model.onnx", { inputs, columns }).';
    check.fail("invalid_argument", `Expected an ONNX file's path or a function, not ${showValue(model)}.`, hint);
  }
  check.options(["inputs", "columns", ...(isFunction ? [] : ["outputs"]), "batchSize", "onError"]);
  const onError = check.onError();
  const columns = check.declaredColumns(options.columns, onError);
  check.distinct(columns);
  const inputs = checkInputs(options.inputs, check);
  const given = inputs.flatMap((input) => input.columns);
  const script = {
    gives: "columns",
    outputs: [{ port: "main", kept: check.input, columns }],
    reads: [...new Set(namesOf(given))],
    onError,
    concurrency: 1,
    batchSize: check.count("batchSize", 1) ?? DEFAULT_BATCH_SIZE,
  } as const;
  const notes = [`scores up to ${script.batchSize} rows at a time`];
  if (isFunction) {
    const callback = check.hook("The model", model);
    const hooks = new Map([
      ["batch", { ...callback, analysis: { ...callback.analysis, reads: script.reads } }] as const,
    ]);
    return { ...scriptBehavior({ ...script, hooks }, check), notes };
  }
  for (const { name, type } of [...given, ...columns].filter(({ type }) => !TENSOR_KINDS.includes(type.kind))) {
    const reason = `The column ${showValue(name)} is ${describeType(type)}, which no tensor holds.`;
    check.fail("type_mismatch", reason, "Use a number, a boolean or text.", name);
  }
  const outputs = checkOutputs(options.outputs ?? {}, columns, check);
  check.using = Object.freeze({ ...check.using, [MODEL_KEY]: model });
  return {
    ...scriptBehavior({ ...script, builtIn: () => ({ kind: "onnx", inputs, outputs }) }, check),
    effects: { canFail: true, varies: "reads a model" },
    notes,
  };
}

function checkInputs(given: unknown, check: StepCheck): ModelInput[] {
  const lists = isRecord(given) ? Object.entries(given) : [[undefined, given ?? []] as const];
  const inputs = lists.map(([name, names]) => ({ name, columns: [names].flat().map((each) => check.column(each)) }));
  if (inputs.length === 0 || inputs.some(({ columns }) => columns.length === 0))
    check.fail("invalid_option", "The model is given no columns.", 'Write { inputs: ["age", "spend"] }.');
  return inputs;
}

function checkOutputs(given: unknown, columns: readonly Column[], check: StepCheck): ModelOutput[] {
  const places = new Map(check.entries(given, "outputs"));
  for (const name of places.keys()) check.column(name, columns, "its columns");
  return columns.map((column) => {
    const [name, index] = [places.get(column.name) ?? column.name].flat();
    return {
      column,
      name: check.name(name),
      index: index === undefined ? undefined : check.count("outputs", 0, index),
    };
  });
}
