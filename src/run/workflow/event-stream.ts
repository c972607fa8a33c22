import type { Secrets } from "../../../runtime/values/secrets.js";
import type { WorkflowEvent } from "../../../runtime/workflow/job.js";
import type { TaskPlan } from "../../../runtime/workflow/plan.js";
import { callListener } from "../call-listener.js";
import { type FlowResult, rounded, type StepReport } from "../report.js";
import type { TaskReport, WorkflowReport } from "./workflow-report.js";

interface Listening {
  readonly secrets: Secrets;
  readonly onEvent: ((event: WorkflowEvent) => void) | undefined;
  stop(): void;
}

type Tally = { -readonly [Field in keyof TaskReport]: TaskReport[Field] };

const FIELD_OF_OUTCOME = {
  succeeded: "succeeded",
  failed: "failed",
  cancelled: "failed",
  skipped: "skipped",
  disabled: "skipped",
  restored: "restored",
} as const;
const SUMMED = ["rowsIn", "rowsOut", "filtered", "rejected", "merged", "added", "milliseconds"] as const;

const sum = (one: number, other: number) => rounded(one + other);

const added = (counts: StepReport["outputs"], earlier: StepReport["outputs"] = {}) =>
  Object.fromEntries(Object.entries(counts).map(([name, rows]) => [name, rows + earlier[name]]));

/** Masks each event, counts it and tells the listener. A million passes take no more memory here than ten. */
export class EventStream {
  /** What the listener threw, which stopped the run. */
  failure: { readonly error: unknown } | undefined;
  readonly #tasks: ReadonlyMap<TaskPlan, Tally>;
  readonly #listening: Listening;
  readonly #counts = { errors: 0, warnings: 0 };

  constructor(plans: readonly TaskPlan[], listening: Listening) {
    this.#listening = listening;
    const zeros = { succeeded: 0, failed: 0, skipped: 0, restored: 0, milliseconds: 0 };
    const kindOf = ({ action }: TaskPlan) => (action.kind === "operation" ? action.family : action.kind);
    this.#tasks = new Map(plans.map((plan) => [plan, { task: plan.path, kind: kindOf(plan), ...zeros }]));
  }

  get totals(): Pick<WorkflowReport, "errors" | "warnings" | "tasks"> {
    return { ...this.#counts, tasks: [...this.#tasks.values()] };
  }

  emit(plan: TaskPlan, { type, task, message, ...details }: Omit<WorkflowEvent, "time">): void {
    const { secrets, onEvent, stop } = this.#listening;
    const tally = this.#tasks.get(plan) as Tally;
    if (type === "error" || type === "warning") this.#counts[`${type}s`]++;
    if (details.outcome !== undefined) tally[FIELD_OF_OUTCOME[details.outcome]]++;
    tally.milliseconds = sum(tally.milliseconds, details.milliseconds ?? 0);
    const said = message === undefined ? {} : { message: secrets.mask(message) };
    const tell = () =>
      onEvent?.({ time: new Date().toISOString(), type, task: secrets.mask(task), ...details, ...said });
    callListener("onEvent", tell, (error) => {
      this.failure ??= { error };
      stop();
    });
  }

  addFlow(plan: TaskPlan, { steps, skipped, ranBecause, jobs }: FlowResult): void {
    const tally = this.#tasks.get(plan) as Tally;
    const message = skipped ? "Nothing has changed, so it was not run." : ranBecause && `It ran because ${ranBecause}.`;
    if (message) this.emit(plan, { type: "message", task: plan.path, message });
    if (jobs !== undefined) tally.jobs = (tally.jobs ?? 0) + jobs;
    if (skipped) {
      tally.unchanged = (tally.unchanged ?? 0) + 1;
      return;
    }
    tally.steps = steps.map((step, index) => {
      const before = tally.steps?.[index];
      if (before === undefined) return step;
      const sums = SUMMED.map((field) => [field, sum(step[field], before[field])]);
      return {
        ...step,
        ...Object.fromEntries(sums),
        outputs: added(step.outputs, before.outputs),
        ...(step.outcomes && { outcomes: added(step.outcomes, before.outcomes) }),
      };
    });
  }
}
