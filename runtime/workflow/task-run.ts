import { amended, RowfuseError, RunError } from "../../dsl/errors.js";
import { TEXT } from "../../dsl/workflow/ref.js";
import { cancelled } from "../execution/step-errors.js";
import { describeThrown } from "../values/problem.js";
import { Changes } from "./checkpoint/changes.js";
import type { Conditions } from "./conditions.js";
import type { Admission, Ending } from "./endings.js";
import type { Job, WorkflowEvent } from "./job.js";
import type { TaskPlan } from "./plan.js";
import type { SharedTransaction } from "./shared-transaction.js";
import type { Scope } from "./values/scope.js";

export interface RunningJob extends Job {
  /** How containers and handlers run a task, which they cannot import. */
  runTask(task: TaskRun, admit?: () => Promise<Admission>): Promise<Ending>;
}

/** One task, in one pass of the loops around it: where it stands, and the errors that count against it. */
export class TaskRun {
  readonly job: RunningJob;
  readonly scope: Scope;
  readonly outer: TaskRun | undefined;
  conditions: Conditions;
  changes: Changes;
  /** Those whose handlers have yet to run. */
  readonly warnings: [code: string, message: string][] = [];
  errors = 0;
  maxErrors = 1;
  firstError: RunError | undefined;
  /** How many of its errors count against its containers too. */
  escapedErrors = 0;
  /** Its own work has failed, whatever its limit on errors. */
  isBroken = false;
  /** Its present attempt is not the last. */
  mayRetry = false;
  /** The errors of that attempt, which count above it only if it turns out to be the last after all. */
  readonly heldErrors: RunError[] = [];
  /** Its present attempt is not the first. */
  isRepeating = false;
  /** The transaction that it began, during an attempt. */
  ownTransaction: SharedTransaction | undefined;
  /** It made something that no checkpoint holds, so a resumed run must enter it again. */
  isVolatile = false;
  /** The id of the commit that its checkpoint has been told of. */
  commit: string | undefined;

  constructor(job: RunningJob, scope: Scope, conditions: Conditions, outer?: TaskRun) {
    this.job = job;
    this.scope = scope;
    this.outer = outer;
    const isOutside = scope.place.plan.controls.transaction === "outside";
    this.conditions = isOutside ? { ...conditions, transaction: undefined } : conditions;
    this.changes = conditions.transaction?.changes ?? new Changes();
  }

  get plan(): TaskPlan {
    return this.scope.place.plan;
  }

  get hasFailed(): boolean {
    return this.isBroken || this.errors >= this.maxErrors;
  }

  /** Itself, and then each task around it. */
  *lineage(): Generator<TaskRun> {
    for (let task: TaskRun | undefined = this; task !== undefined; task = task.outer) yield task;
  }

  /** Whether its errors leave every container that they count against below its limit. */
  get isTolerated(): boolean {
    if (this.outer === undefined) return !this.hasFailed;
    if (this.escapedErrors === 0) return true;
    for (const task of this.outer.lineage()) {
      if (task.hasFailed || task.mayRetry) return false;
      if (task.plan.controls.mayFail) break;
    }
    return true;
  }

  count(error: RunError): void {
    this.errors++;
    if (this.firstError !== undefined) return;
    this.firstError = error;
    this.#giveError(error.message);
  }

  emit(event: Omit<WorkflowEvent, "time" | "task">): void {
    this.job.emit(this.plan, { ...event, task: this.scope.place.path });
  }

  /** Logs a warning now. Its handlers run once the task's work has given up its turn. */
  warn(code: string, message: string): void {
    this.emit({ type: "warning", code, message });
    this.warnings.push([code, this.scope.inputs.secrets.mask(message)]);
  }

  /** A task inside it, or one of its handlers. */
  inner(scope: Scope, conditions: Partial<Conditions> = {}): TaskRun {
    return new TaskRun(this.job, scope, { ...this.conditions, ...conditions }, this);
  }

  /** Does some of its work under other conditions. */
  async under<Result>(changed: Partial<Conditions>, work: () => Promise<Result>): Promise<Result> {
    const { conditions } = this;
    this.conditions = { ...conditions, ...changed };
    return work().finally(() => {
      this.conditions = conditions;
    });
  }

  /** Forgets the errors of an attempt that is to be made again. */
  startAfresh(errors: number, firstError: RunError | undefined): void {
    Object.assign(this, { errors, firstError, isBroken: false, isRepeating: true, commit: undefined });
    if (firstError === undefined) this.#giveError("");
  }

  stopIfCancelled(): void {
    if (this.conditions.signal.aborted) throw cancelled();
  }

  /** Whatever its work threw, as an error that names it and holds no secret. */
  errorOf(thrown: unknown): RunError {
    const place = { task: this.scope.place.path, location: this.plan.action.site.location };
    const known =
      thrown instanceof RowfuseError
        ? amended(thrown, { ...place, location: thrown.location ?? place.location })
        : new RunError({ code: "task_failed", reason: describeThrown(thrown), ...place }, { cause: thrown });
    const { secrets, secrecy } = this.scope.inputs;
    // What it was reading or making is not known to be a secret yet.
    if (secrecy.hasSecretResults(this.plan)) secrets.add(known.value?.replace(/^"|"$/g, ""));
    return secrets.maskError(known) as RunError;
  }

  #giveError(message: string): void {
    this.scope.give({ kind: "error", owner: this.plan.action, name: "error", type: TEXT }, message, this.changes);
  }
}
