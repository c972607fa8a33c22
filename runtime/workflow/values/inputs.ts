import { type ColumnType, describeType } from "../../../dsl/columns/column-type.js";
import { didYouMean } from "../../../dsl/did-you-mean.js";
import type { RecordsetSpec } from "../../../dsl/endpoints/recordset-spec.js";
import { CompileError } from "../../../dsl/errors.js";
import type { Computation, Parameter, RefSource } from "../../../dsl/workflow/ref.js";
import { type StartTime, startTimeNow } from "../../expressions/clock.js";
import { codecOf, converterOf, parserOf } from "../../values/codecs.js";
import { problemOf } from "../../values/problem.js";
import { Secrets } from "../../values/secrets.js";
import type { PathMap } from "../../windows/path-map.js";
import type { TaskPlan } from "../plan.js";

/** A computed value, ready to be worked out. */
export interface Formula {
  /** Values and Refs, by name. */
  readonly inputs: Readonly<Record<string, unknown>>;
  /** Whether its inputs alone are sure to decide its value, which a callback's may not. */
  readonly isPure: boolean;
  /** Throws a Problem, or whatever the user's callback throws. */
  evaluate(values: object): unknown;
}

/** Which values are secrets. */
export interface Secrecy {
  isSecret(source: RefSource): boolean;
  readsSecret(task: TaskPlan): boolean;
  hasSecretResults(task: TaskPlan): boolean;
  secretColumnsOf(recordset: RecordsetSpec): readonly string[];
}

/** Outside a workflow no value passes from one task to another, so only what is declared sensitive is. */
const AS_DECLARED: Secrecy = {
  isSecret: (source) => "isSensitive" in source && source.isSensitive,
  readsSecret: () => false,
  hasSecretResults: () => false,
  secretColumnsOf: () => [],
};

/** What a run has in common with those that resume it. */
export interface Execution {
  readonly id: string;
  readonly startTime: StartTime;
}

/** The environment variable that sets a parameter. */
export const variableFor = (parameter: string): string =>
  `ROWFUSE_PARAM_${parameter.replace(/\W/g, "_").toUpperCase()}`;

/** A value as callbacks see it, or a Problem. Text is parsed, and only a computed value may be rounded. */
export function typed(type: ColumnType, value: unknown, origin: "computed" | "source"): unknown {
  const isText = typeof value === "string" && type.kind !== "string" && origin === "source";
  const scalar = isText ? parserOf(type)(value) : converterOf(type, origin)(value);
  return scalar === null ? null : codecOf(type).box(scalar);
}

/** What one run is given from outside. */
export class Inputs {
  readonly name: string;
  readonly secrets = new Secrets();
  readonly secrecy: Secrecy;
  readonly paths: PathMap;
  /** Parameters that only swapped endpoints read. They may be set, and need not be. */
  readonly spare = new Set<string>();
  readonly #given: ReadonlyMap<string, unknown>;
  readonly #used = new Set<string>();
  readonly #compile: (computation: Computation) => Formula;
  readonly #formulas = new Map<Computation, Formula>();
  readonly #startTime = startTimeNow();
  #execution: Execution | undefined;

  constructor(
    name: string,
    params: Readonly<Record<string, unknown>>,
    compile: (computation: Computation) => Formula,
    paths: PathMap,
    secrecy = AS_DECLARED,
  ) {
    this.paths = paths;
    this.secrecy = secrecy;
    this.name = name;
    this.#given = new Map(Object.entries(params).filter(([, value]) => value !== undefined));
    this.#compile = compile;
  }

  /** Made when it is first asked for, as few runs need the time that loading `crypto` takes. */
  get execution(): Execution {
    this.#execution ??= { id: crypto.randomUUID(), startTime: this.#startTime };
    return this.#execution;
  }

  set execution(resumed: Execution) {
    this.#execution = resumed;
  }

  formulaOf(computation: Computation): Formula {
    if (!this.#formulas.has(computation)) this.#formulas.set(computation, this.#compile(computation));
    return this.#formulas.get(computation) as Formula;
  }

  parameter(parameter: Parameter): unknown {
    const { name, type } = parameter;
    this.#used.add(name);
    const given = this.#givenFor(parameter);
    if (given !== undefined || type.nullable) return this.checked(parameter, given);
    const hint = `Set it with --param ${name}=VALUE, ${variableFor(name)} or { params }, or declare a default.`;
    throw new CompileError({
      code: "missing_parameter",
      reason: `The parameter ${JSON.stringify(name)} has no value.`,
      hint,
    });
  }

  /** Makes a sensitive parameter's value a secret before anything has read it. */
  conceal(parameter: Parameter): void {
    if (this.secrecy.isSecret(parameter)) this.secrets.add(this.#givenFor(parameter));
  }

  isSet(parameter: Parameter): boolean {
    return this.#givenFor(parameter) !== undefined;
  }

  checked(parameter: Parameter, given: unknown): unknown {
    const { name, type } = parameter;
    const isSensitive = this.secrecy.isSecret(parameter);
    try {
      const value = typed(type, given, "source");
      if (isSensitive) for (const form of [given, value]) this.secrets.add(form);
      return value;
    } catch (thrown) {
      const problem = isSensitive ? "Its value is not." : problemOf(thrown).reason;
      const reason = `The parameter ${JSON.stringify(name)} is ${describeType(type)}. ${problem}`;
      throw new CompileError({ code: "invalid_parameter", reason });
    }
  }

  /** A misspelled parameter would otherwise leave the real one at its default. */
  refuseUnknown(known: readonly string[] = [...this.#used]): void {
    const unknown = [...this.#given.keys()].find((name) => !known.includes(name) && !this.spare.has(name));
    if (unknown === undefined) return;
    const reason = `There is no parameter ${JSON.stringify(unknown)}.`;
    throw new CompileError({ code: "unknown_parameter", reason, hint: didYouMean(unknown, known) });
  }

  #givenFor({ name, default: fallback }: Parameter): unknown {
    return this.#given.has(name) ? this.#given.get(name) : (process.env[variableFor(name)] ?? fallback);
  }
}
