// Matches a step's columns to what a model takes and gives.
import type { InferenceSession } from "onnxruntime-web";
import { type Column, describeType } from "../../../dsl/columns/column-type.js";
import { didYouMean } from "../../../dsl/did-you-mean.js";
import { RunError } from "../../../dsl/errors.js";
import { listed } from "../../../dsl/wording.js";
import { showValue } from "../../values/problem.js";
import type { ModelInput, ModelOutput } from "./settings.js";
import { ELEMENT_TYPES, type ElementType } from "./tensor-values.js";

/** One of the model's inputs, with the columns that fill it. */
export interface Feed {
  readonly name: string;
  readonly type: string;
  readonly element: ElementType;
  readonly columns: readonly Column[];
  /** The dimensions of one row. */
  readonly shape: readonly number[];
  /** Set if the model takes just so many rows at a time. */
  readonly rows: number | undefined;
}

export function mismatch(reason: string, hint?: string, column?: string): never {
  throw new RunError({ code: "model_mismatch", reason, hint, column });
}

export function feedsOf({ inputMetadata, inputNames }: InferenceSession, inputs: readonly ModelInput[]): Feed[] {
  const [{ name: first, columns }] = inputs;
  const named =
    first !== undefined
      ? inputs
      : inputNames.length === 1
        ? [{ name: inputNames[0], columns }]
        : columns.map((column) => ({ name: column.name, columns: [column] }));
  const hint = `Write inputs: { ${inputNames.map((name) => `${JSON.stringify(name)}: [...]`).join(", ")} }.`;
  const unknown = named.find(({ name }) => !inputNames.includes(name as string));
  if (unknown) mismatch(`The model has no input ${showValue(unknown.name)}.`, hint);
  return inputMetadata.map((wanted) => {
    const input = named.find(({ name }) => name === wanted.name);
    return feedOf(
      wanted,
      input?.columns ?? mismatch(`The model's input ${showValue(wanted.name)} has no columns.`, hint),
    );
  });
}

function feedOf(wanted: InferenceSession.ValueMetadata, columns: readonly Column[]): Feed {
  const title = `The model's input ${showValue(wanted.name)}`;
  const { type, element, shape } = tensorOf(wanted, title);
  const unfit = columns.find((column) => !element.kinds.includes(column.type.kind));
  if (unfit) mismatch(`${title} is of ${type}, not of ${describeType(unfit.type)}.`, "Convert the column.", unfit.name);
  const [rows, ...rest] = shape.length === 0 ? ["rows", "columns"] : shape;
  const sizeOf = (dimension: number | string) =>
    typeof dimension === "number" && dimension > 0 ? dimension : undefined;
  const ofRow = rest.map((dimension) => sizeOf(dimension) ?? (rest.length === 1 ? columns.length : 1));
  const width = ofRow.reduce((product, size) => product * size, 1);
  if (width !== columns.length)
    mismatch(
      `${title} has the shape [${shape.join(", ")}], so it takes ${width} of a row's values, not ${columns.length}.`,
      "Its first dimension counts the rows. List the columns in the order that it was trained on.",
    );
  return { name: wanted.name, type, element, columns, shape: ofRow, rows: sizeOf(rows) };
}

export function checkOutputs({ outputMetadata, outputNames }: InferenceSession, outputs: readonly ModelOutput[]): void {
  for (const { name, column } of outputs) {
    const found = outputMetadata.find((output) => output.name === name);
    const hint = `Name one of ${listed(outputNames)} in outputs.`;
    if (found === undefined)
      mismatch(`The model has no output ${showValue(name)}.`, didYouMean(name, outputNames, hint), column.name);
    tensorOf(found, `The model's output ${showValue(name)}`);
  }
}

function tensorOf(value: InferenceSession.ValueMetadata, title: string) {
  if (!value.isTensor) mismatch(`${title} is not a tensor.`, "From scikit-learn, export it with zipmap: False.");
  const { type, shape } = value;
  const element =
    ELEMENT_TYPES[type] ??
    mismatch(`${title} is of ${type}.`, `Export it with one of ${listed(Object.keys(ELEMENT_TYPES))}.`);
  return { type, element, shape };
}
