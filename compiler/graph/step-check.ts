import type { Column, ColumnType, OnError, Schema } from "../../dsl/columns/column-type.js";
import { DeclaredType } from "../../dsl/columns/declared-type.js";
import { didYouMean } from "../../dsl/did-you-mean.js";
import { CompileError } from "../../dsl/errors.js";
import { isRecord } from "../../dsl/flow/step-node.js";
import { Expression } from "../../dsl/steps/expression.js";
import type { RowCallback, StepNode } from "../../dsl/steps/nodes.js";
import { Ref } from "../../dsl/workflow/ref.js";
import type { GuardedColumn } from "../../runtime/plan/guarded-column.js";
import { READING_A_REF, showValue } from "../../runtime/values/problem.js";
import { analyzeCallback } from "../callbacks/analyze-callback.js";
import { expressionAsCallback } from "../expressions/as-callback.js";
import { ExpressionError } from "../expressions/expression-error.js";
import { type Callback, namesOf } from "./graph.js";
import { optionHint } from "./option-hint.js";

const INTEGER_LIKE = /^(0|[1-9]\d*)$/;

/** What a step's description checks its arguments with. Every error names the step and the line that declared it. */
export class StepCheck {
  /** The columns of each input. */
  readonly inputs: readonly Schema[];
  /** The `.using()` values, and those that the step's expression templates bind. */
  using: StepNode["using"];
  readonly stepName: string;
  /** The options that the step takes, once it has checked them. */
  knownOptions: readonly string[] = [];
  readonly #node: StepNode;

  constructor(node: StepNode, name: string, inputs: readonly Schema[]) {
    this.#node = node;
    this.using = node.using;
    this.stepName = name;
    this.inputs = inputs;
  }

  get input(): Schema {
    return this.inputs[0] ?? [];
  }

  get location(): string | undefined {
    return this.#node.site.location;
  }

  fail(code: string, reason: string, hint?: string, column?: string): never {
    throw new CompileError({ code, reason, hint, column, step: this.stepName, location: this.location });
  }

  /** @param hint The fix if no column has a similar name, where picking another column is not it. */
  column(name: unknown, schema: Schema = this.input, owner = "the flow", hint?: string): Column {
    const wanted = this.name(name);
    const column = schema.find((candidate) => candidate.name === wanted);
    if (column !== undefined) return column;
    return this.fail(
      "unknown_column",
      `There is no column ${showValue(wanted)} in ${owner}.`,
      didYouMean(wanted, namesOf(schema), hint),
      wanted,
    );
  }

  name(name: unknown): string {
    if (typeof name === "string" && name !== "" && name.isWellFormed()) return name;
    const hint = Array.isArray(name)
      ? "Give each name as an argument of its own, or spread the list."
      : name instanceof Ref
        ? "A name is a constant. To put a Ref's value in a column, derive one with .using()."
        : undefined;
    return this.fail("invalid_argument", `Expected a name, not ${showValue(name)}.`, hint);
  }

  /** Refuses a schema that has no columns, or one name twice. */
  distinct(schema: Schema): Schema {
    if (schema.length === 0) this.fail("no_columns", "There would be no columns.", "Keep at least one.");
    return this.distinctOrNone(schema);
  }

  /** Refuses one name twice. */
  distinctOrNone<Columns extends Schema>(schema: Columns): Columns {
    const seen = new Set<string>();
    for (const { name } of schema) {
      if (seen.has(name))
        this.fail("duplicate_column", `There would be two columns ${showValue(name)}.`, "Rename or drop one.", name);
      seen.add(name);
    }
    return schema;
  }

  /** Refuses a name for an output that is given twice, or is one of those that the step has anyway. */
  branchNames(names: readonly string[], reserved: readonly string[], noun: string): void {
    const taken = new Set(reserved);
    for (const name of names) {
      if (taken.has(name))
        this.fail("invalid_case", `There is an output ${JSON.stringify(name)} already.`, `Rename the ${noun}.`);
      taken.add(name);
    }
  }

  /** Refuses options that the step or endpoint does not have. */
  options(known: readonly string[], given: object = this.#node.options): void {
    if (given === this.#node.options) this.knownOptions = known;
    for (const option of Object.keys(given).filter((name) => !known.includes(name))) {
      this.fail("unknown_option", `There is no option ${showValue(option)}.`, optionHint(option, known));
    }
  }

  /** Runs a check of the runtime's, and puts the step's name and place on its error. */
  settings<Result>(attempt: () => Result): Result {
    try {
      return attempt();
    } catch (error) {
      if (error instanceof CompileError) this.fail(error.code, error.reason, error.hint);
      throw error;
    }
  }

  refuseOption(option: string, given: unknown, hint: string): never {
    return this.fail("invalid_option", `The option ${option} cannot be ${showValue(given)}.`, hint);
  }

  /** An option that is one of a few values. The first is the default. */
  choice<const Choice>(
    option: string,
    choices: readonly Choice[],
    given: unknown = this.#node.options[option],
  ): Choice {
    if (given === undefined || choices.includes(given as Choice)) return (given ?? choices[0]) as Choice;
    const hint = `Use ${choices.slice(0, -1).map(showValue).join(", ")} or ${showValue(choices.at(-1))}.`;
    return this.fail("invalid_option", `The option ${option} cannot be ${showValue(given)} here.`, hint);
  }

  /** An option that is true or false, and false by default. */
  flag(option: string, given: unknown = this.#node.options[option]): boolean {
    return this.choice(option, [false, true], given);
  }

  /** An option that is a number of things, if it is given. */
  count(option: string, least: number, given: unknown = this.#node.options[option]): number | undefined {
    if (given === undefined || (Number.isSafeInteger(given) && (given as number) >= least))
      return given as number | undefined;
    return this.refuseOption(option, given, `Give a whole number from ${least} up.`);
  }

  /** Refuses to add a column that the flow has. */
  newName(name: unknown, hint = "Give it another name, or drop that column first."): string {
    const wanted = this.name(name);
    if (!this.input.some((column) => column.name === wanted)) return wanted;
    return this.fail("duplicate_column", `The flow already has a column ${showValue(wanted)}.`, hint, wanted);
  }

  onError(): OnError {
    return this.choice("onError", ["fail", "redirect", "null"]);
  }

  /** The `onError` of a step that has no column to put a null in. */
  failOrRedirect(): "fail" | "redirect" {
    return this.choice("onError", ["fail", "redirect"]);
  }

  /** The entries of an object or a list of pairs, in the order they were written. */
  entries(named: unknown, what: string): (readonly [string, unknown])[] {
    if (Array.isArray(named))
      return named.map((pair) => [this.name(Array.isArray(pair) ? pair[0] : undefined), pair[1]]);
    if (!isRecord(named)) this.fail("invalid_argument", `Expected an object of ${what}, not ${showValue(named)}.`);
    const entries = Object.entries(named);
    const moved = entries.length > 1 ? entries.find(([key]) => INTEGER_LIKE.test(key)) : undefined;
    if (moved !== undefined) {
      const reason = `JavaScript moves a key such as ${showValue(moved[0])} to the front, so the order of the ${what} is lost.`;
      this.fail("integer_key", reason, `Give a list of pairs: [["name", ...], [${showValue(moved[0])}, ...]].`);
    }
    return entries.map(([key, value]) => [this.name(key), value]);
  }

  /** Like `entries`, where a plain name in a list stands for a pair of itself. */
  pairs(given: unknown, what: string): (readonly [string, unknown])[] {
    return this.entries(
      Array.isArray(given) ? given.map((item) => (Array.isArray(item) ? item : [item, item])) : given,
      what,
    );
  }

  /** A declared column, under a step whose `onError` it follows unless it has its own. */
  declared(name: string, declared: unknown, stepOnError: OnError): GuardedColumn {
    if (!(declared instanceof DeclaredType)) {
      this.fail("invalid_type", `The column ${showValue(name)} has no type.`, "Give it one such as t.string().", name);
    }
    const { onError = stepOnError, ...rest } = declared.type;
    const type = Object.freeze({ ...rest, nullable: rest.nullable || onError === "null" }) as ColumnType;
    return Object.freeze({ name, type, onError });
  }

  declaredColumns(columns: unknown, stepOnError: OnError): GuardedColumn[] {
    return this.entries(columns, "columns").map(([name, type]) => this.declared(name, type, stepOnError));
  }

  /** A callback or an expression that gives a column of this type, or without one a condition. */
  formula(given: unknown, result?: ColumnType): Callback {
    if (typeof given === "string") {
      this.fail(
        "invalid_argument",
        `Expected a function of the row, not ${showValue(given)}.`,
        "For an SSIS expression, write expr(text). For a constant, write () => value.",
      );
    }
    if (!(given instanceof Expression)) return this.callback(given);
    const variables = { ...this.using };
    try {
      const callback = expressionAsCallback(given, this.input, variables, result);
      if (Object.keys(variables).length > Object.keys(this.using).length) this.using = Object.freeze(variables);
      return { ...callback, source: given.text };
    } catch (error) {
      if (error instanceof ExpressionError) this.fail(error.code, error.shownIn(given.text), error.hint);
      throw error;
    }
  }

  /** A function that is given no row, and so can make none of the mistakes that are looked for in a callback. */
  hook(subject: string, hook: unknown): Callback {
    if (typeof hook !== "function")
      this.fail("invalid_argument", `${subject} must be a function, not ${showValue(hook)}.`);
    const source = Function.prototype.toString.call(hook);
    const analysis = analyzeCallback(source, { schema: [], usingNames: undefined, allowAsync: true });
    return { function: hook as RowCallback, analysis: { ...analysis, problems: [] }, source };
  }

  /** @param hasState Its second argument is a script's state, whose keys are not known. */
  callback(callback: unknown, { allowAsync = false, hasState = false } = {}): Callback {
    if (callback instanceof Expression)
      this.fail("invalid_argument", "A script cannot be an expression.", "Use .derive().");
    if (typeof callback !== "function") {
      this.fail(
        "invalid_argument",
        `Expected a function of the row, not ${showValue(callback)}.`,
        callback instanceof Ref ? READING_A_REF : "Give one such as (row) => row.id > 0.",
      );
    }
    const source = Function.prototype.toString.call(callback);
    const usingNames = hasState ? undefined : Object.keys(this.#node.using);
    const analysis = analyzeCallback(source, { schema: this.input, usingNames, allowAsync });
    for (const { code, message, hint } of analysis.problems) this.fail(code, message, hint);
    return { function: callback as RowCallback, analysis, source };
  }
}
