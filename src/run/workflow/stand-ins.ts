import type { Outline } from "../../../compiler/workflow/outline.js";
import { sourcesIn } from "../../../compiler/workflow/settings.js";
import { type ColumnType, describeType } from "../../../dsl/columns/column-type.js";
import { CompileError } from "../../../dsl/errors.js";
import {
  type Computation,
  type EnvironmentVariable,
  type FileText,
  type Parameter,
  Ref,
  type RefSource,
  TEXT,
  typeOfRef,
} from "../../../dsl/workflow/ref.js";
import { isCastable } from "../../../runtime/values/codecs.js";
import { ZEROS } from "../../../runtime/values/zeros.js";
import { parametersOf, type TaskPlan } from "../../../runtime/workflow/plan.js";
import { type Inputs, typed } from "../../../runtime/workflow/values/inputs.js";
import { type Local, Resolver } from "../../../runtime/workflow/values/resolver.js";

/** Gives one task's Refs their values where those are known before the run, and values of their types elsewhere. */
export class StandIns extends Resolver {
  readonly #outline: Outline;
  readonly #plan: TaskPlan;
  readonly #needsValues: boolean;
  readonly #guessed = new Map<RefSource, unknown>();

  /** @param needsValues Whether a parameter or an environment variable that is not set is an error. */
  constructor(inputs: Inputs, outline: Outline, plan: TaskPlan, needsValues: boolean) {
    super(inputs);
    this.#outline = outline;
    this.#plan = plan;
    this.#needsValues = needsValues;
  }

  /** Whether a stand-in has been given for any of these, so that what is wrong with them may be its fault. */
  hasGuessed(settings: unknown): boolean {
    return [...sourcesIn(settings)].some((source) => this.#guessed.has(source));
  }

  /** A parameter that nothing uses need not be set, but a value that it is given must fit. */
  checkDeclared(): void {
    for (const parameter of parametersOf(this.#plan))
      if (this.inputs.isSet(parameter) || this.#outline.binderOf(this.#plan, parameter)) this.parameter(parameter);
  }

  override isArgument(parameter: Parameter): boolean {
    return this.#outline.binderOf(this.#plan, parameter) !== undefined;
  }

  protected override parameter(parameter: Parameter): unknown {
    const binder = this.#outline.binderOf(this.#plan, parameter);
    if (binder === undefined) return this.#ifSet(parameter, parameter.type, () => super.parameter(parameter));
    const given = binder.action.params?.[parameter.name];
    if (given instanceof Ref) checkFit(`The parameter ${JSON.stringify(parameter.name)}`, parameter.type, given);
    return given instanceof Ref ? this.#guess(parameter, parameter.type) : this.inputs.checked(parameter, given);
  }

  protected override environment(variable: EnvironmentVariable): string {
    return this.#ifSet(variable, TEXT, () => super.environment(variable)) as string;
  }

  protected override local(source: Local): unknown {
    return this.#guess(source, source.type);
  }

  /** A stand-in in a path could keep an entry from matching, so only `refuseUnmappedPaths` judges them. */
  protected override mapped(windowsPath: string): string {
    return this.inputs.paths.covers(windowsPath) ? super.mapped(windowsPath) : windowsPath.replace(/[\\/]+/g, "/");
  }

  /** An earlier task may be what writes the file. */
  protected override fileText(source: FileText): string {
    return this.#guess(source, TEXT) as string;
  }

  /** A callback is called only when its value is needed. */
  protected override computed(computation: Computation): unknown {
    return this.#guess(computation, computation.type);
  }

  #ifSet(source: RefSource, type: ColumnType, read: () => unknown): unknown {
    try {
      return read();
    } catch (error) {
      if (this.#needsValues || (error as { code?: string }).code !== "missing_parameter") throw error;
      return this.#guess(source, type);
    }
  }

  /** Texts differ, so that two paths are not taken for one. */
  #guess(source: RefSource, type: ColumnType): unknown {
    const text = `unknown${this.#guessed.size}`;
    if (!this.#guessed.has(source))
      this.#guessed.set(source, type.kind === "string" ? text : typed(type, ZEROS[type.kind], "source"));
    return this.#guessed.get(source);
  }
}

/** Refuses a Ref whose values could never be of a type. */
export function checkFit(subject: string, type: ColumnType, given: Ref): void {
  const from = typeOfRef(given);
  if (from.kind === "string" || (type.kind === "string" ? from.kind === "uuid" : isCastable(from.kind, type.kind)))
    return;
  const reason = `${subject} is ${describeType(type)}, and is given ${describeType(from)}.`;
  throw new CompileError({
    code: "type_mismatch",
    reason,
    hint: "Convert the value with computed(), or the text tag.",
  });
}
