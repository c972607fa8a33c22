import { misuse } from "../errors.js";
import { describeValue } from "../values/describe-value.js";
import type { Action } from "./actions.js";
import { type Builder, checkName, checkOptions } from "./arguments.js";
import { conditionOf, type Formula, type FormulaArguments, type NoValues, type Using } from "./computed.js";
import {
  type AfterOptions,
  type Constraint,
  type Controls,
  type Duration,
  type EventName,
  NO_CONTROLS,
  type RetryOptions,
} from "./controls.js";
import { Ref, type Refs, refsOf, type Setting, TEXT } from "./ref.js";
import { EVENT, type EventValues } from "./system.js";

/** A task, or a function that is called once to build it from Refs to the event. */
type HandlerBody = Task | ((event: Refs<EventValues>) => Task);

interface HandlerOptions {
  /** Whether it also hears the tasks inside this one. By default only warnings and errors climb. */
  readonly nested?: boolean;
}

/** A unit of work in a workflow. Each method gives a new task, which links and Refs take for the same one. */
export class Task<Result = NoValues> {
  readonly action: Action;
  readonly controls: Controls<Task>;

  constructor(action: Action, controls: Controls<Task> = NO_CONTROLS) {
    this.action = Object.freeze(action);
    this.controls = Object.freeze(controls);
    Object.freeze(this);
  }

  /**
   * The name that logs, reports and checkpoints know it by.
   * @example console.log(load.name);
   */
  get name(): string {
    return this.controls.name ?? this.action.name;
  }

  /**
   * Refs to what it gives, for the tasks that come after it.
   * @example db.execute(sql`select max(id) as last from orders`, { row: { last: t.int() } }).result.last
   */
  get result(): Refs<Result> {
    return refsOf("result", this.action, this.action.results ?? []) as Refs<Result>;
  }

  /**
   * A Ref to the message of the first error in it, which is empty if there was none.
   * @example sendMail({ ...alert, body: load.error }).after(load, { on: "failure" })
   */
  get error(): Ref<string> {
    return new Ref({ kind: "error", owner: this.action, name: "error", type: TEXT });
  }

  /**
   * Gives it the name that logs, reports and checkpoints know it by.
   * @example db.execute(sql`delete from staging`).named("clear")
   */
  named(name: string): Task<Result> {
    return this.#with({ name: checkName(this.named, name) });
  }

  /**
   * Runs it once all of these tasks of its container have ended as the options say.
   * @example publish.after([loadOrders, loadCustomers])
   * @example publish.after(load, { using: { count }, when: ({ count }) => count > 0 })
   */
  after<Values extends Using = NoValues>(
    tasks: Task | readonly Task[],
    options: AfterOptions<Values> = {},
  ): Task<Result> {
    const constraints = [tasks].flat().map((task) => [constraintOf(this.after, { ...options, task })]);
    return this.#with({ after: [...this.controls.after, ...constraints] });
  }

  /**
   * Runs it, once, as soon as any of these tasks has ended as the options say. A task can have its own `on` and
   * condition, which shares the `using` values.
   * @example notify.afterAny([loadOrders, loadCustomers], { on: "failure" })
   * @example notify.afterAny([load, { task: check, on: "failure" }])
   */
  afterAny<Values extends Using = NoValues>(
    tasks: readonly (Task | (NoInfer<Omit<AfterOptions<Values>, "using">> & { readonly task: Task }))[],
    options: AfterOptions<Values> = {},
  ): Task<Result> {
    if (!Array.isArray(tasks) || tasks.length === 0) throw misuse(this.afterAny, "afterAny() takes a list of tasks.");
    const choices = tasks.map((task) =>
      constraintOf(this.afterAny, { ...options, ...(task instanceof Task ? { task } : task) }),
    );
    return this.#with({ after: [...this.controls.after, choices] });
  }

  /**
   * Does its work only if a condition holds when its turn comes. Otherwise it counts as a success.
   * @example upload.when({ count }, ({ count }) => count > 0)
   */
  when(condition: Formula<boolean>): Task<Result>;
  when<Values extends Using>(using: Values, condition: NoInfer<Formula<boolean, Values>>): Task<Result>;
  when(...given: FormulaArguments): Task<Result> {
    return this.#with({ when: [...this.controls.when, conditionOf(this.when, given)] });
  }

  /**
   * Switches it off. It counts as a success, so the tasks after it still run.
   * @example upload.disabled(dryRun)
   */
  disabled(isDisabled: Setting<boolean> = true): Task<Result> {
    return this.#with({ disabled: conditionOf(this.disabled, [isDisabled]) });
  }

  /**
   * Marks it as still to be written. No run starts while a task that is not disabled has this mark.
   * @example scriptTask("notify", {}, () => {}).unfinished("Port the C# script.")
   */
  unfinished(reason: string): Task<Result> {
    if (typeof reason !== "string" || reason === "")
      throw misuse(this.unfinished, `unfinished() takes a reason, not ${describeValue(reason)}.`);
    return this.#with({ unfinished: [...(this.controls.unfinished ?? []), reason] });
  }

  /**
   * Stops and fails any attempt that takes longer than this.
   * @example load.timeout("10m")
   */
  timeout(duration: Duration): Task<Result> {
    return this.#with({ timeout: duration ?? null });
  }

  /**
   * Tries it up to this many times more if it fails, with longer and longer waits.
   * @example upload.retry(3, { delay: "5s" })
   */
  retry(times: Setting<number>, options: RetryOptions = {}): Task<Result> {
    checkOptions(this.retry, options, ["delay", "factor", "maxDelay"]);
    return this.#with({ retry: { ...options, times } });
  }

  /**
   * Keeps its errors from counting against its containers, which hear them as warnings.
   * @example sequence("file", [load, upload]).mayFail()
   */
  mayFail(): Task<Result> {
    return this.#with({ mayFail: true });
  }

  /**
   * Keeps its own start and end from setting off handlers. Those of the tasks inside it still do.
   * @example forEach(files("in/*.csv"), (file) => [current.set(file.path).unannounced(), load])
   */
  unannounced(): Task<Result> {
    return this.#with({ isUnannounced: true });
  }

  /**
   * Keeps its results out of messages, logs and checkpoints.
   * @example scriptTask("sign in", { result: { token: t.string() } }, signIn).sensitive()
   */
  sensitive(): Task<Result> {
    return this.#with({ isSensitive: true });
  }

  /**
   * Does all its work in each database as one transaction. There is no two-phase commit between databases.
   * @example sequence("reload", [clear, load]).inTransaction()
   */
  inTransaction(): Task<Result> {
    return this.#with({ transaction: "required" });
  }

  /**
   * Keeps it out of any transaction around it, so that its work outlasts a rollback.
   * @example db.execute(sql`insert into attempts values (${file.name})`).outsideTransaction()
   */
  outsideTransaction(): Task<Result> {
    return this.#with({ transaction: "outside" });
  }

  /**
   * Runs a task before its work.
   * @example job.onStart((event) => db.execute(sql`insert into runs values (${event.task})`))
   */
  onStart(body: HandlerBody, options: HandlerOptions = {}): Task<Result> {
    return this.#on(this.onStart, "start", body, options);
  }

  /**
   * Runs a task after its work, whether that succeeded or failed.
   * @example job.onEnd(deleteFolder("scratch"))
   */
  onEnd(body: HandlerBody, options: HandlerOptions = {}): Task<Result> {
    return this.#on(this.onEnd, "end", body, options);
  }

  /**
   * Runs a task for each warning in it.
   * @example job.onWarning((event) => db.execute(sql`insert into warnings values (${event.message})`))
   */
  onWarning(body: HandlerBody, options: HandlerOptions = {}): Task<Result> {
    return this.#on(this.onWarning, "warning", body, options);
  }

  /**
   * Runs a task for each error in it. The error still counts.
   * @example job.onError((event) => sendMail({ ...alert, body: event.message }))
   */
  onError(body: HandlerBody, options: HandlerOptions = {}): Task<Result> {
    return this.#on(this.onError, "error", body, options);
  }

  #on(builder: Builder, event: EventName, given: HandlerBody, options: HandlerOptions): Task<Result> {
    checkOptions(builder, options, ["nested"]);
    const body = checkTask(builder, typeof given === "function" ? given(EVENT) : given);
    const isNested = options.nested ?? (event === "warning" || event === "error");
    return this.#with({ handlers: [...this.controls.handlers, { event, isNested, body }] });
  }

  #with(changes: Partial<Controls<Task>>): Task<Result> {
    return new Task(this.action, { ...this.controls, ...changes });
  }
}

export function checkTask(builder: Builder, task: unknown): Task {
  if (task instanceof Task) return task;
  const hint = "Put a chain in dataFlow(name, [...]), and a function in scriptTask(name, ...).";
  throw misuse(builder, `${builder.name}() needs a task, not ${describeValue(task)}.`, hint);
}

function constraintOf<Values>(
  builder: Builder,
  { task, ...options }: AfterOptions<Values> & { task: Task },
): Constraint<Task> {
  checkTask(builder, task);
  checkOptions(builder, options, ["on", "orSkipped", "using", "when", "orWhen"]);
  const { on = "success", orSkipped = false, using = {} } = options;
  if (typeof orSkipped !== "boolean") throw misuse(builder, "The option orSkipped must be true or false.");
  if (!["success", "failure", "completion"].includes(on)) {
    throw misuse(builder, `A task cannot wait for ${describeValue(on)}.`, 'Give "success", "failure" or "completion".');
  }
  if (options.when !== undefined && options.orWhen !== undefined)
    throw misuse(builder, "Give when or orWhen, not both.");
  const [when, orWhen] = [options.when, options.orWhen].map((given) =>
    given === undefined ? undefined : conditionOf(builder, [using as Using, given]),
  );
  return { task, on, when, orWhen, ...(orSkipped && { orSkipped }) };
}
