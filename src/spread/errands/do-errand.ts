// One attempt at a script, a statement or an operation, on a worker.
import { dirname } from "node:path";
import { setBySql } from "../../../compiler/workflow/assignments.js";
import { diagnosticOf, RowfuseError, RunError } from "../../../dsl/errors.js";
import type { Database } from "../../../runtime/databases/database.js";
import { valueOfFetched } from "../../../runtime/databases/script-variables.js";
import { type Portable, toPortable } from "../../../runtime/values/portable.js";
import { describeThrown, Problem } from "../../../runtime/values/problem.js";
import { prepareOperation } from "../../../runtime/workflow/operations/families.js";
import type { OperationContext } from "../../../runtime/workflow/operations/operation.js";
import type { TaskPlan } from "../../../runtime/workflow/plan.js";
import { runScript } from "../../../runtime/workflow/script.js";
import { runStatement } from "../../../runtime/workflow/statement.js";
import type { Resolver } from "../../../runtime/workflow/values/resolver.js";
import { Databases } from "../../run/databases.js";
import { workerName } from "../job-errors.js";
import type { Orders } from "../orders.js";
import type { ErrandPlan } from "./errand-settings.js";
import { differenceOf, landmarksOf } from "./landmarks.js";
import type { Briefing, Ending, Letter } from "./letters.js";
import { Outbox, Unanswered } from "./mailbox.js";

/** The submitter may have been killed. If it is only busy, it does the task itself. */
const PATIENCE_TO_BEGIN_MILLISECONDS = 20_000;
/** By now the task would fail, and one SQLite statement can keep the submitter from answering for minutes. */
const PATIENCE_TO_GO_ON_MILLISECONDS = 600_000;

/** Why this machine cannot do the task, found before anything was changed. */
class Excuse extends Error {}

const portableOf = (value: unknown): Portable => toPortable(value, (ref) => ref.toString());

export class ErrandAttempt {
  readonly #plan: ErrandPlan;
  readonly #values: Resolver;
  readonly #briefing: Briefing;
  readonly #places: { readonly folder: string; readonly shared: string };
  readonly #signal: AbortSignal;
  readonly #outbox: Outbox<Letter>;
  readonly #warnings: string[] = [];
  #hasBegun = false;

  /** @param path That of its orders. */
  constructor(
    plan: ErrandPlan,
    values: Resolver,
    { setting, jobs }: Orders<"task">,
    path: string,
    signal: AbortSignal,
  ) {
    this.#plan = plan;
    this.#values = values;
    this.#briefing = jobs[0];
    this.#places = { folder: setting.folder, shared: dirname(path) };
    this.#signal = signal;
    this.#outbox = new Outbox(dirname(path), signal);
  }

  /** Gives its name. How it ended is in its last letter. */
  async run(): Promise<string> {
    const databases = new Databases({ parameters: this.#values, folder: this.#places.folder });
    const outcome = await this.#perform(databases)
      .then(
        (results) => ({ results }),
        (thrown) => this.#outcomeOf(thrown),
      )
      .finally(() => databases.close());
    const ending = { worker: workerName(), warnings: this.#warnings, ...outcome };
    await this.#outbox.tell({ kind: "end", ending });
    return this.#outbox.attempt;
  }

  #outcomeOf(thrown: unknown): Pick<Ending, "error" | "excuse"> {
    const { secrets } = this.#values.inputs;
    if (thrown instanceof Excuse) return { excuse: secrets.mask(thrown.message) };
    const error =
      thrown instanceof RowfuseError ? thrown : new RunError({ code: "task_failed", reason: describeThrown(thrown) });
    const diagnostic = diagnosticOf(secrets.maskError(error));
    const isOwnFault = error instanceof Unanswered ? !this.#hasBegun : isUnreached(this.#plan, error);
    return isOwnFault ? { excuse: diagnostic.reason } : { error: diagnostic };
  }

  async #perform(databases: Databases): Promise<Portable | undefined> {
    const [plan, values] = [this.#plan, this.#values];
    const { action } = plan;
    const database = action.kind === "execute" ? await excusing(() => databases.of(action.database)) : undefined;
    const perform = action.kind === "operation" ? await excusing(() => prepareOperation(action, values)) : undefined;
    const landmarks = await excusing(() =>
      landmarksOf(plan, values, database, this.#places, this.#briefing.landmarks.anchors),
    );
    const difference = differenceOf(landmarks, this.#briefing.landmarks);
    if (difference !== undefined) throw new Excuse(`${difference}.`);

    if (database !== undefined) return this.#runStatement(plan as TaskPlan<"execute">, database);
    // A script that is no closure can change nothing.
    if (action.kind !== "script") await this.#ask({ kind: "begin" });
    const context = this.#context();
    const given = Object(await (action.kind === "script" ? runScript(action, values, context) : perform?.(context)));
    const results = Object.fromEntries((action.results ?? []).map(({ name }) => [name, given[name]]));
    return excusing(async () => portableOf(results));
  }

  #runStatement(plan: TaskPlan<"execute">, database: Database): Promise<undefined> {
    const variables = setBySql(plan);
    return runStatement(plan, this.#values, database, {
      signal: this.#signal,
      commitId: this.#briefing.commitId,
      beforeEffects: () => this.#ask({ kind: "begin" }),
      accept: ({ rows, fetched }, mark) =>
        this.#ask({
          kind: "accept",
          rows: portableOf(rows),
          fetched: fetched.map((value) => {
            // It cannot travel, and this throws what the submitter would make of it.
            if (value.cell instanceof Problem) valueOfFetched(value);
            return {
              variable: variables.indexOf(value.variable),
              column: { type: value.column.type },
              cell: value.cell,
            };
          }),
          mark,
        }),
    });
  }

  #context(): OperationContext {
    const { secrets } = this.#values.inputs;
    const claims = new Set(this.#briefing.claims);
    return {
      folder: this.#places.folder,
      fsync: this.#briefing.fsync,
      signal: this.#signal,
      // If the folder cannot be written, the last letter will say so.
      log: (message) => void this.#outbox.tell({ kind: "log", message: secrets.mask(message) }).catch(() => {}),
      warn: (message) => this.#warnings.push(secrets.mask(message)),
      conceal: (secret) => secrets.add(secret),
      claim: (name) => {
        claims.add(secrets.mask(name));
        return this.#ask({ kind: "claim", name: secrets.mask(name) });
      },
      hasClaimed: (name) => claims.has(secrets.mask(name)),
      willWrite: (file, exists) => this.#ask({ kind: "willWrite", file, exists }),
    };
  }

  async #ask(letter: Letter): Promise<void> {
    await this.#outbox.ask(letter, this.#hasBegun ? PATIENCE_TO_GO_ON_MILLISECONDS : PATIENCE_TO_BEGIN_MILLISECONDS);
    this.#hasBegun = true;
  }
}

/** The submitter may reach a server that this machine cannot. A transfer's claims tell it what has been done. */
function isUnreached({ action }: ErrandPlan, { code, cause }: RowfuseError): boolean {
  const family = action.kind === "operation" ? action.family : action.kind;
  if (family === "download") return code === "read_failed";
  // A connection that broke later may have carried the mail.
  if (family === "mail") return ["connect", "getaddrinfo"].includes(Object(cause).syscall);
  return code === "connection_failed";
}

/** The submitter has done the same without fault, or can word the fault as a local run does. */
function excusing<Result>(work: () => Promise<Result>): Promise<Result> {
  return work().catch((thrown) => {
    throw new Excuse(thrown instanceof RowfuseError ? thrown.reason : describeThrown(thrown));
  });
}
