// A script, a statement or an operation as a job. However often BullMQ delivers it, only one attempt has any effect:
// the first that asks to.
import { unlink } from "node:fs/promises";
import { join } from "node:path";
import { setBySql } from "../../../compiler/workflow/assignments.js";
import { sourcesIn } from "../../../compiler/workflow/settings.js";
import { RunError } from "../../../dsl/errors.js";
import type { Connection } from "../../../runtime/databases/connection.js";
import { hasCommitted } from "../../../runtime/databases/ledger.js";
import { fromPortable } from "../../../runtime/values/portable.js";
import type { Mark } from "../../../runtime/workflow/checkpoint/marks.js";
import type { Row } from "../../../runtime/workflow/checkpoint/slots.js";
import { withTimeout } from "../../../runtime/workflow/limits.js";
import type { Errand } from "../../../runtime/workflow/services.js";
import type { Cluster } from "../cluster.js";
import { fingerprintOfErrand } from "../fingerprint.js";
import { removedJob } from "../job-errors.js";
import { type Orders, writeShared } from "../orders.js";
import { placesIn, valuesOf } from "../shipping.js";
import { type ErrandPlan, refsOfErrand, settingsOfErrand } from "./errand-settings.js";
import { landmarksOf } from "./landmarks.js";
import type { Ending, Letter } from "./letters.js";
import { Inbox } from "./mailbox.js";

/** Enough for a worker to notice, to ask a program to end, and then to make it. */
const STOPPING_MILLISECONDS = 7000;
/** An attempt that BullMQ has given up may only have been slow. */
const LINGERING_MILLISECONDS = 2000;
/** A database cannot say what became of a frozen worker's transaction until that wakes or dies. */
const INQUIRING_MILLISECONDS = 20_000;

const IN_DOUBT = {
  code: "in_doubt",
  reason: "A worker began to make this task's changes, and then died or stopped answering. It was not started again.",
  hint: "Find out what it did. If it can safely run twice, give the task a retry.",
};

/** @param folder The task's own, in the shared folder. */
export async function sendErrand(errand: Errand, cluster: Cluster, folder: string): Promise<unknown> {
  const { values, context, claims, statement, pauseTimeout } = errand;
  const plan = errand.plan as ErrandPlan;
  const landmarks = await landmarksOf(plan, values, statement?.database, { folder: context.folder, shared: folder });
  if (landmarks === undefined) return errand.perform(context);
  const { own, login = {} } = settingsOfErrand(plan);
  const orders = join(folder, "1");
  await writeShared(orders, {
    kind: "task",
    setting: {
      folder: context.folder,
      mapPaths: {},
      values: valuesOf([...sourcesIn(own), ...placesIn(login, values)], refsOfErrand(plan), values),
    },
    jobs: [{ landmarks, fsync: context.fsync, claims, commitId: statement?.commitId }],
  } satisfies Orders);

  const wave = { name: "task", orders, fingerprint: fingerprintOfErrand(plan), count: 1, pauseTimeout };
  const { worker, warnings, results, error, excuse } = await new Attempts(errand, folder).endingOf(orders, (signal) =>
    cluster.run<string, string | undefined>({ ...wave, signal }, (attempts) => attempts.get(0)),
  );
  if (excuse !== undefined) {
    context.log(`${worker ? `The worker ${worker}` : "Its worker"} cannot do this, so it is done here: ${excuse}`);
    return errand.perform(context);
  }
  for (const warning of warnings) context.warn(warning);
  if (error !== undefined) throw new RunError(error);
  return results && fromPortable(results);
}

class Attempts {
  readonly #errand: Errand;
  readonly #inbox: Inbox<Letter>;
  readonly #endings = new Map<string, Ending>();
  /** The one that may have effects. */
  #chosen: string | undefined;
  /** Set once its statement has run, and has only to commit. */
  #accepted: { readonly mark?: Mark } | undefined;
  #isOpen = true;

  constructor(errand: Errand, folder: string) {
    this.#errand = errand;
    this.#inbox = new Inbox(folder, (letter, attempt) => this.#read(letter, attempt));
  }

  /** @param submit Gives the attempt that BullMQ accepted. */
  async endingOf(orders: string, submit: (signal: AbortSignal) => Promise<string | undefined>): Promise<Ending> {
    const [inbox, over] = [this.#inbox, new AbortController()];
    const { signal } = this.#errand.context;
    const submitted = submit(AbortSignal.any([signal, over.signal])).finally(() => over.abort());
    const [job, reading] = await Promise.allSettled([
      submitted,
      inbox.readUntil(() => over.signal.aborted, over.signal).finally(() => over.abort()),
    ]);
    this.#isOpen = false;
    const chosen = this.#chosen;
    if (reading.status === "rejected") throw reading.reason;
    if (chosen === undefined) {
      if (job.status === "rejected") throw job.reason;
      const ending = this.#endings.get(job.value as string);
      if (ending !== undefined) return ending;
      throw removedJob();
    }
    if (job.status === "fulfilled")
      await inbox.readUntil(() => this.#endings.has(chosen) || inbox.silentMilliseconds > LINGERING_MILLISECONDS);
    else await this.#stop(orders, chosen);
    const ending = this.#endings.get(chosen);
    // What has taken effect counts, even if Redis has failed or the run is stopping.
    if (ending !== undefined && (job.status === "fulfilled" || ending.error === undefined)) return ending;
    if (job.status === "rejected" && (ending !== undefined || signal.aborted)) throw job.reason;
    const isCommitted = await this.#isCommitted();
    if (isCommitted === undefined) throw new RunError(IN_DOUBT);
    if (isCommitted) return { warnings: [] };
    this.#errand.statement?.retract();
    return { warnings: [], excuse: "it was lost before it had committed." };
  }

  /** Asks after a lost worker's commit, as a resumed run would. Undefined if nothing can tell. */
  async #isCommitted(): Promise<boolean | undefined> {
    const { statement, context } = this.#errand;
    if (this.#accepted === undefined || statement?.commitId === undefined) return undefined;
    const { mark } = this.#accepted;
    // It had nothing to commit.
    if (mark === undefined) return true;
    const { table } = mark;
    if (table === undefined) return undefined;
    const ask = (connection: Connection) =>
      hasCommitted(connection, table, `${statement.commitId} 0`).finally(() => connection.close());
    return withTimeout(INQUIRING_MILLISECONDS, context.signal, (signal) => statement.database.use(ask, signal)).catch(
      () => undefined,
    );
  }

  /** Waits for it to end, as a local run does, so that no retry or later task works beside it. */
  async #stop(orders: string, attempt: string): Promise<void> {
    await unlink(orders).catch(() => {});
    const deadline = performance.now() + STOPPING_MILLISECONDS;
    await this.#inbox.readUntil(() => this.#endings.has(attempt) || performance.now() > deadline);
  }

  async #read(letter: Letter, attempt: string): Promise<void> {
    const { plan, context, statement } = this.#errand;
    if (letter.kind === "end") return void this.#endings.set(attempt, letter.ending);
    if (letter.kind === "log") return context.log(letter.message);
    if (this.#isOpen && !context.signal.aborted) this.#chosen ??= attempt;
    if (this.#chosen !== attempt) throw new RunError(IN_DOUBT);
    if (letter.kind === "claim") await context.claim(letter.name);
    if (letter.kind === "willWrite") await context.willWrite(letter.file, letter.exists);
    if (letter.kind !== "accept") return;
    const variables = setBySql(plan);
    const fetched = letter.fetched.map((value) => ({ ...value, variable: variables[value.variable] }));
    await statement?.accept({ rows: fromPortable(letter.rows) as Row[], fetched }, letter.mark);
    this.#accepted = letter;
  }
}
