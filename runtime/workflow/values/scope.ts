import { describeType } from "../../../dsl/columns/column-type.js";
import { RunError } from "../../../dsl/errors.js";
import type { Assignment } from "../../../dsl/workflow/actions.js";
import { type DeclaredVariable, type OwnedValue, type Parameter, Ref } from "../../../dsl/workflow/ref.js";
import type { EventValues, SystemName } from "../../../dsl/workflow/system.js";
import { startTimeNow } from "../../expressions/clock.js";
import { problemOf } from "../../values/problem.js";
import { LOGIN, MASK } from "../../values/secrets.js";
import { Changes } from "../checkpoint/changes.js";
import { Progress } from "../checkpoint/progress.js";
import { type Row, type Slot, valueSlot } from "../checkpoint/slots.js";
import { binderAmong, isLoop, type TaskPlan } from "../plan.js";
import { type Inputs, typed } from "./inputs.js";
import { type Local, momentOf, Resolver } from "./resolver.js";

interface Place {
  readonly plan: TaskPlan;
  readonly progress: Progress;
  /** The way to it, with the pass that each loop is at. */
  readonly path: string;
  readonly outer?: Scope;
  /** Set for a pass, whose plan is its loop's. */
  readonly item?: Row;
  /** Set for a handler. */
  readonly event?: EventValues;
}

/** A task or a pass, as a place from which values are seen. */
export class Scope extends Resolver {
  readonly place: Place;
  #startTime = startTimeNow();
  readonly #arguments = new Map<Parameter, unknown>();

  constructor(inputs: Inputs, place: Place) {
    super(inputs);
    this.place = place;
  }

  ofTask(plan: TaskPlan): Scope {
    const { progress, path } = this.place;
    return new Scope(this.inputs, {
      plan,
      progress: progress.at(plan.name),
      path: `${path}/${plan.name}`,
      outer: this,
    });
  }

  ofPass(index: number, item: Row, label = String(index)): Scope {
    const { plan, progress, path } = this.place;
    return new Scope(this.inputs, { plan, progress: progress.at(index), path: `${path}[${label}]`, outer: this, item });
  }

  /** Each event gets a progress of its own, which no checkpoint restores. */
  ofHandler(plan: TaskPlan, event: EventValues): Scope {
    const progress = new Progress(undefined, undefined, false);
    return new Scope(this.inputs, { plan, progress, path: `${this.place.path}/${plan.name}`, outer: this, event });
  }

  /** Fixes what could change while its task runs: the time, a child's arguments, and variables' initial values. */
  enter(changes: Changes, parameters: Iterable<Parameter> = []): void {
    const { plan, progress } = this.place;
    this.#startTime = startTimeNow();
    for (const parameter of parameters) this.parameter(parameter);
    for (const variable of "variables" in plan.action ? plan.action.variables : []) {
      if (progress.cells.has(slotOfVariable(variable).id) || !(variable.initial instanceof Ref)) continue;
      // A checkpoint could not give a secret back, so a resumed run takes it from its source again.
      this.assign(
        { variable, value: variable.initial },
        this.inputs.secrecy.isSecret(variable) ? new Changes() : changes,
      );
    }
  }

  assign({ variable, value }: Assignment, changes: Changes): void {
    const { progress } = this.#declaring(variable).place;
    this.write(
      changes,
      progress,
      slotOfVariable(variable),
      this.#checked(variable, value),
      this.inputs.secrecy.isSecret(variable),
    );
  }

  /** Gives one of its own task's results. */
  give(result: OwnedValue, value: unknown, changes: Changes): void {
    const { plan, progress } = this.place;
    const isSecret = this.inputs.secrecy.isSecret(result);
    if (isSecret) this.inputs.secrets.add(value);
    this.write(changes, progress, slotOfResult(plan, result), value, isSecret);
  }

  /** Sets a value for its task, which a checkpoint will store unless it is a secret or holds one. */
  write<Value>(changes: Changes, progress: Progress, slot: Slot<Value>, value: Value, isSecret = false): void {
    const encode = (value: Value) => {
      const stored = isSecret && value !== null ? undefined : slot.encode(value);
      return [stored].flat(2).every((text) => typeof text !== "string" || this.canStore(text)) ? stored : undefined;
    };
    changes.write(progress, { ...slot, encode }, value);
  }

  /** A short secret may be in a text by chance, unless the task has had it in its hands. */
  canStore(text: string): boolean {
    const { secrets, secrecy } = this.inputs;
    if (text.replace(LOGIN, MASK) !== text) return false;
    return !(secrecy.readsSecret(this.place.plan) ? secrets.areIn(text) : secrets.areSurelyIn(text));
  }

  override isArgument(parameter: Parameter): boolean {
    return binderAmong(this.#lineage(), parameter) !== undefined;
  }

  protected override parameter(parameter: Parameter): unknown {
    const binder = binderAmong(this.#lineage(), parameter);
    const child = binder && this.#nearest(({ place }) => place.plan === binder);
    if (child === undefined) return super.parameter(parameter);
    if (!child.#arguments.has(parameter)) {
      const given = (child.place.outer ?? new Resolver(this.inputs)).resolve(binder?.action.params?.[parameter.name]);
      child.#arguments.set(parameter, this.inputs.checked(parameter, given));
    }
    return child.#arguments.get(parameter);
  }

  protected override system(name: SystemName): unknown {
    if (name === "taskName") return this.place.plan.name;
    if (name === "taskStartTime") return momentOf(this.#startTime);
    const workflow = name === "workflowName" && this.#nearest(({ place }) => place.plan.action.kind === "workflow");
    return workflow ? workflow.place.plan.action.name : super.system(name);
  }

  protected override local(source: Local): unknown {
    switch (source.kind) {
      case "variable": {
        const owner = this.#declaring(source);
        const value = owner.place.progress.read(slotOfVariable(source));
        return value === undefined ? owner.#checked(source, source.initial) : value;
      }
      case "item": {
        const isItsPass = ({ place: { item, plan } }: Scope) =>
          item !== undefined && "token" in plan.action && plan.action.token === source.owner;
        const value = this.#nearest(isItsPass)?.place.item?.[source.name];
        return value === undefined ? super.local(source) : value;
      }
      case "result":
      case "error":
        return this.#result(source);
      default:
        return (
          this.#nearest(({ place }) => place.event !== undefined)?.place.event?.[source.name as keyof EventValues] ??
          super.local(source)
        );
    }
  }

  #result(source: OwnedValue): unknown {
    for (let scope: Scope | undefined = this; scope !== undefined; scope = scope.place.outer) {
      const value = resultIn(scope.place.plan, scope.place.progress, source);
      if (value !== undefined) return value;
    }
    if (source.kind === "error") return "";
    const reason = `The result ${JSON.stringify(source.name)} has no value, as its task failed or did not run.`;
    const hint = "Read it only after that task has succeeded, or keep it in a variable that has an initial value.";
    throw new RunError({ code: "no_result", reason, hint });
  }

  #checked(variable: DeclaredVariable, setting: unknown): unknown {
    const { name, type } = variable;
    const given = this.resolve(setting);
    if (this.inputs.secrecy.isSecret(variable)) this.inputs.secrets.add(given);
    try {
      return typed(type, given, "source");
    } catch (thrown) {
      const { code, reason } = problemOf(thrown);
      throw new RunError({ code, reason: `The variable ${JSON.stringify(name)} is ${describeType(type)}. ${reason}` });
    }
  }

  #declaring(variable: DeclaredVariable): Scope {
    const declares = ({ place: { item, plan } }: Scope) =>
      item === undefined && "variables" in plan.action && plan.action.variables.includes(variable);
    return this.#nearest(declares) ?? (super.local(variable) as never);
  }

  #lineage(): TaskPlan[] {
    const { plan, outer } = this.place;
    return outer === undefined ? [plan] : [plan, ...outer.#lineage()];
  }

  #nearest(test: (scope: Scope) => boolean): Scope | undefined {
    let scope: Scope | undefined = this;
    while (scope !== undefined && !test(scope)) scope = scope.place.outer;
    return scope;
  }
}

const slotOfVariable = ({ name, type }: DeclaredVariable): Slot => valueSlot(`variable ${name}`, type);

function slotOfResult({ owners }: TaskPlan, { kind, owner, name, type }: OwnedValue): Slot {
  if (kind === "error") return valueSlot("error", type);
  return valueSlot(`result ${owners.get(owner)}${name}`, type);
}

/** Of a task that is used twice, the later use counts. */
function resultIn(plan: TaskPlan, progress: Progress | undefined, source: OwnedValue): unknown {
  if (progress === undefined) return undefined;
  if (plan.owners.has(source.owner)) return progress.read(slotOfResult(plan, source));
  for (const task of isLoop(plan) ? [] : plan.tasks.toReversed()) {
    const value = resultIn(task, progress.inner.get(task.name), source);
    if (value !== undefined) return value;
  }
  return undefined;
}
