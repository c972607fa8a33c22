import { ERROR_COLUMNS } from "../../runtime/batch/error-columns.js";
import { layoutOf } from "../../runtime/batch/record-layout.js";
import type { GuardedColumn } from "../../runtime/plan/guarded-column.js";
import { recordValues } from "../formats/batch.js";
import type { Step } from "../graph/graph.js";
import { computedNull, computedVariable } from "../scalars/computed.js";
import { boxed } from "../scalars/scalar-table.js";
import { type Code, code, objectLiteral } from "./code.js";
import { columnOf, type Guard, type Row, type Value, withValues } from "./row.js";
import type { SegmentBuilder } from "./segment-builder.js";

/** A failure shows the values that its step was working on, but not a whole wide row. */
const MOST_VALUES_SHOWN = 8;

/** Emits what one step does with a bad row. The work is all out of line, so the hot path stays short. */
export class ErrorRoute {
  readonly #segment: SegmentBuilder;
  readonly #step: Step;
  readonly #input: Row;
  /** The address of the row's error columns, or 0. */
  #reject: Code | undefined;

  constructor(segment: SegmentBuilder, step: Step, input: Row) {
    this.#segment = segment;
    this.#step = step;
    this.#input = input;
  }

  /** A statement that fails the run or rejects the row. `shown` are the columns that explain the problem. */
  raise(onError: "fail" | "redirect", problem: Code, shown: readonly string[] = []): Code {
    const segment = this.#segment;
    if (onError === "fail") {
      return code`throw ${segment.use("failure")}(${this.#step.id}, ${segment.position}, ${problem}, ${this.valuesOf(shown)});`;
    }
    this.#reject ??= segment.variable("reject");
    return code`${this.#reject} ||= ${segment.use("reject")}(${this.#step.id}, ${problem});`;
  }

  /** Adds the statement that computes a column from an expression that may throw. */
  compute({ name, type, onError }: GuardedColumn, expression: Code, shown: readonly string[]): Value {
    const [variable, value] = computedVariable(this.#segment, name, type);
    // Even where the problem is not wanted, asking for it rethrows what is no fault of the row's.
    const recovery =
      onError === "null"
        ? code`${this.caught(name)};\n${variable} = ${computedNull(type)};`
        : this.raise(onError, this.caught(name), shown);
    this.#segment.add(this.#input.guard, code`try {\n${variable} = ${expression};\n} catch (error) {\n${recovery}\n}`);
    return value;
  }

  /** Adds a statement that may throw the problem of a column, for the rows of which a condition is true. */
  check(onError: "fail" | "redirect", column: string, condition: Code, statement: Code): void {
    const body = code`try {\n${statement}\n} catch (error) {\nreturn ${this.caught(column)};\n}`;
    const problem = this.#segment.variable("problem", null);
    const attempt = code`${problem} = ${this.#segment.outline("check", body)}`;
    this.#segment.add(this.#input.guard, code`if ((${condition}) && (${attempt})) ${this.raise(onError, problem)}`);
  }

  /** A call that gives an object of some of the input's columns. */
  valuesOf(columns: readonly string[]): Code {
    if (columns.length === 0) return code`{}`;
    const shown = columns.slice(0, MOST_VALUES_SHOWN);
    const object = objectLiteral(shown.map((name) => [name, boxed(this.#segment, columnOf(this.#input, name))]));
    return this.#segment.outline("describe", code`return ${object};`);
  }

  /** The problem behind the `error` of a catch clause. */
  caught(column: string | null): Code {
    return code`${this.#segment.use("problemOf")}(error, ${column})`;
  }

  /** The rows that were not rejected. Call it after adding the statements that raise. */
  passed(): Guard {
    if (this.#reject === undefined) return this.#input.guard;
    const passed = this.#segment.variable("passed", false);
    this.#segment.add(this.#input.guard, code`${passed} = ${this.#reject} === 0;`);
    return passed;
  }

  /** The `errors` output, if the step has one. Call it after adding the statements that raise. */
  outputs(): Record<string, Row> {
    if (!("errors" in this.#step.live)) return {};
    const reject = this.#reject ?? this.#segment.variable("reject");
    const columns = recordValues(this.#segment, layoutOf(ERROR_COLUMNS), reject);
    return { errors: withValues(this.#input, columns, code`${reject} !== 0`) };
  }
}
