import { CallSite } from "../call-site.js";
import type { Accepted } from "../columns/columns.js";
import { DeclaredType } from "../columns/declared-type.js";
import { misuse } from "../errors.js";
import { checkName, checkOptions } from "./arguments.js";
import { type Formula, type FormulaArguments, settingOf, type Using } from "./computed.js";
import { type DeclaredVariable, Ref } from "./ref.js";
import { Task } from "./task.js";

/** A Ref whose value tasks can change. */
export class Variable<Value = unknown> extends Ref<Value> {
  /**
   * A task that gives the variable a new value.
   * @example total.set({ total, count }, ({ total, count }) => total + count)
   * @example attempts.set(expr`${attempts} + 1`)
   */
  set(value: Formula<Value>): Task;
  set<Values extends Using>(using: Values, value: NoInfer<Formula<Value, Values>>): Task;
  set(...given: FormulaArguments): Task {
    const variable = this.source as DeclaredVariable;
    const value = settingOf(this.set, variable.type, given);
    if (value === undefined) throw misuse(this.set, "set() takes a value, a Ref, a callback or an expression.");
    return new Task({ kind: "set", name: `set ${variable.name}`, site: new CallSite(this.set), variable, value });
  }
}

interface VariableOptions<Value> {
  /** Its value when its container starts. Only a nullable variable can do without. */
  readonly initial?: Accepted<Value> | Ref<Value>;
  /** Keeps its value out of messages, logs and checkpoints. */
  readonly sensitive?: boolean;
}

/**
 * A variable, for the tasks of the container that lists it among its `variables`.
 * @example const total = variable("total", t.int(), { initial: 0 });
 */
export function variable<Value>(
  name: string,
  type: DeclaredType<Value>,
  options: NoInfer<VariableOptions<Value>> = {},
): Variable<Value> {
  checkName(variable, name);
  checkOptions(variable, options, ["initial", "sensitive"]);
  if (!(type instanceof DeclaredType) || (options.initial === undefined && !type.type.nullable)) {
    const hint = 'Write variable("total", t.int(), { initial: 0 }).';
    throw misuse(variable, "A variable needs a type and, unless that is nullable, an initial value.", hint);
  }
  const { initial = null, sensitive } = options;
  return new Variable({ kind: "variable", name, type: type.type, initial, isSensitive: Boolean(sensitive) });
}
