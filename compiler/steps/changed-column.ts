// What `convert` and `characterMap` share: one column goes through a function, in place or into a new column, and
// truncations have a mode of their own.
import type { Column, ColumnType, OnError } from "../../dsl/columns/column-type.js";
import type { GivenOptions } from "../../dsl/steps/nodes.js";
import { showValue } from "../../runtime/values/problem.js";
import { type Code, code } from "../codegen/code.js";
import { ErrorRoute } from "../codegen/error-route.js";
import { columnOf, type Row, type Value, withValues } from "../codegen/row.js";
import type { Behavior, EmitContext } from "../graph/graph.js";
import { inputOfRejects, withColumns, withRejects } from "../graph/schemas.js";
import type { StepCheck } from "../graph/step-check.js";
import { computedFrom, computedNull, computedVariable } from "../scalars/computed.js";
import { decoded } from "../scalars/scalar-table.js";

type OnTruncation = OnError | "cut" | "round";

interface ColumnChange {
  readonly source: Column;
  readonly result: Column;
  readonly onError: OnError;
  readonly onTruncation: OnTruncation;
  /** Code that makes the function, from a scalar to a scalar or null. Undefined if values stay as they are. */
  readonly changer: ((context: EmitContext) => Code) | undefined;
}

/** The name of the result: the option `as`, which must be new, or else the source's. */
export function resultName(source: Column, { as }: GivenOptions, check: StepCheck): string {
  if (as === undefined) return source.name;
  const name = check.name(as);
  if (!check.input.some((column) => column.name === name)) return name;
  const hint =
    name === source.name ? "Leave out `as` to change it in place." : "Choose another name, or drop it first.";
  return check.fail("duplicate_column", `There is already a column ${showValue(name)}.`, hint, name);
}

/** A null stays null, and either mode can make one. */
export function resultType(type: ColumnType, source: Column, modes: readonly OnTruncation[]): ColumnType {
  return Object.freeze({ ...type, nullable: type.nullable || source.type.nullable || modes.includes("null") });
}

export function textOption(option: string, options: GivenOptions, example: string, check: StepCheck) {
  const given = options[option];
  if (given === undefined || typeof given === "string") return given;
  return check.refuseOption(option, given, `Give text such as "${example}".`);
}

export function describeChange(change: ColumnChange, check: StepCheck): Behavior {
  const { source, result, onError, onTruncation, changer } = change;
  // Text can be too long even once its number is rounded.
  const onTooMuch = onTruncation === "cut" || onTruncation === "round" ? onError : onTruncation;

  function emitChange(context: EmitContext, input: Row, errors: ErrorRoute, made: Code): Value {
    const { segment } = context;
    const { type } = result;
    const given = columnOf(input, source.name);
    const changed = segment.outline(
      result.name,
      code`const scalar = ${segment.constant("change", made)}(${decoded(segment, given)});
        return scalar === null ? ${computedNull(type)} : ${computedFrom(segment, type, code`scalar`)};`,
    );
    const [variable, value] = computedVariable(segment, result.name, type);
    const recover = (mode: OnError) =>
      mode === "null" ? code`${variable} = ${computedNull(type)};` : errors.raise(mode, code`problem`, [source.name]);
    const isTruncation = code`${segment.use("conversions")}.isTruncation(problem)`;
    const recovery =
      onTooMuch === onError
        ? recover(onError)
        : code`if (${isTruncation}) {\n${recover(onTooMuch)}\n} else {\n${recover(onError)}\n}`;
    const attempt = given.isNull ? code`${given.isNull} ? ${computedNull(type)} : ${changed}` : changed;
    const handler = code`const problem = ${errors.caught(source.name)};\n${recovery}`;
    segment.add(input.guard, code`try {\n${variable} = ${attempt};\n} catch (error) {\n${handler}\n}`);
    return value;
  }

  return {
    outputs: withRejects({ main: withColumns(check.input, [result]) }, check, [check.onError(), onError, onTooMuch]),
    blocking: "non-blocking",
    effects: { canFail: changer !== undefined && (onError !== "null" || onTooMuch !== "null") },
    callbacks: [],
    adds: result.name,
    changes: [result.name],
    needs: (wanted) => [
      source.name,
      ...wanted("main").filter((name) => name !== result.name),
      ...inputOfRejects(wanted),
    ],

    emit(context, [input]) {
      const errors = new ErrorRoute(context.segment, context.step, input);
      const value = changer
        ? emitChange(context, input, errors, changer(context))
        : { ...columnOf(input, source.name), type: result.type };
      return { main: withValues(input, [[result.name, value]], errors.passed()), ...errors.outputs() };
    },
  };
}
