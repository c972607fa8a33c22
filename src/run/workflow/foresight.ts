import { assignedBy, declares } from "../../../compiler/workflow/assignments.js";
import type { Outline } from "../../../compiler/workflow/outline.js";
import type { Computation, Parameter } from "../../../dsl/workflow/ref.js";
import type { SystemName } from "../../../dsl/workflow/system.js";
import type { TaskPlan } from "../../../runtime/workflow/plan.js";
import { type Inputs, typed } from "../../../runtime/workflow/values/inputs.js";
import { type Local, Resolver } from "../../../runtime/workflow/values/resolver.js";

function unknown(): never {
  throw new Error("Only the run can tell.");
}

/** Knows the values that a task is sure to see, before any task starts. */
export class Foresight extends Resolver {
  readonly #outline: Outline;
  /** Undefined outside the workflow, where its own arguments are read. */
  readonly #plan: TaskPlan | undefined;

  constructor(inputs: Inputs, outline: Outline, plan: TaskPlan | undefined) {
    super(inputs);
    this.#outline = outline;
    this.#plan = plan;
  }

  /** Undefined if only the run can tell, or if the value is an error, which is for others to report. */
  known(setting: unknown): unknown {
    try {
      return this.resolve(setting);
    } catch {
      return undefined;
    }
  }

  /** Whether the task, or a container around it, is sure to be disabled. */
  isDisabled(): boolean {
    return this.#lineage().some((plan) => this.#from(plan).known(plan.controls.disabled) === true);
  }

  /** As its container sees things, which is how a child workflow's arguments are read. */
  outside(): Foresight {
    return this.#from(this.#lineage()[1]);
  }

  protected override parameter(parameter: Parameter): unknown {
    const binder = this.#plan && this.#outline.binderOf(this.#plan, parameter);
    if (binder === undefined) return super.parameter(parameter);
    return this.inputs.checked(parameter, this.#from(binder).outside().resolve(binder.action.params?.[parameter.name]));
  }

  /** A variable that no task sets keeps its initial value. */
  protected override local(source: Local): unknown {
    if (source.kind !== "variable" || this.#outline.plans.some((plan) => assignedBy(plan).includes(source))) unknown();
    const value = this.#from(this.#lineage().find((plan) => declares(plan, source))).resolve(source.initial);
    if (this.inputs.secrecy.isSecret(source)) this.inputs.secrets.add(value);
    return typed(source.type, value, "source");
  }

  protected override fileText(): string {
    return unknown();
  }

  protected override computed(computation: Computation): unknown {
    return this.inputs.formulaOf(computation).isPure ? super.computed(computation) : unknown();
  }

  protected override system(name: SystemName): unknown {
    if (name === "machineName" || name === "userName") return super.system(name);
    const workflow = this.#lineage().find(({ action }) => action.kind === "workflow");
    return (
      (name === "taskName" ? this.#plan : name === "workflowName" ? workflow?.action : undefined)?.name ?? unknown()
    );
  }

  #lineage(): TaskPlan[] {
    return this.#plan === undefined ? [] : this.#outline.lineageOf(this.#plan);
  }

  #from(plan: TaskPlan | undefined): Foresight {
    return new Foresight(this.inputs, this.#outline, plan);
  }
}
