// SSIS's RetainSameConnection: one session for a whole run, behind all the connections that its tasks open.
import { setTimeout } from "node:timers/promises";
import { RunError } from "../../dsl/errors.js";
import type { Batches, BulkTarget, Driver, RowSink, Session, Statement } from "./dialect.js";
import { leavesTransactionOpen } from "./script-transactions.js";

/** How long work that is being stopped gets to end by itself, before the session is cut. */
const GRACE_MILLISECONDS = 1000;

const SAVEPOINT = "rowfuse_task";
const STANDARD = {
  set: [`savepoint ${SAVEPOINT}`],
  keep: [`release savepoint ${SAVEPOINT}`],
  undo: [`rollback to savepoint ${SAVEPOINT}`, `release savepoint ${SAVEPOINT}`],
};
const TRANSACT = { set: [`save transaction ${SAVEPOINT}`], keep: [], undo: [`rollback transaction ${SAVEPOINT}`] };

export class RetainedSessions {
  readonly #sessions = new Map<string, RetainedSession>();

  /** A driver whose connections are all the one session of the connection with this name. */
  driverOf(name: string, driver: Driver): Driver {
    const identity = JSON.stringify([name, driver.dialect.name, driver.identity]);
    const retained = this.#sessions.get(identity) ?? new RetainedSession(driver);
    this.#sessions.set(identity, retained);
    return {
      ...driver,
      identity,
      isRetained: true,
      connect: (mayCreate) => retained.lend(mayCreate),
      close: undefined,
    };
  }

  /** Closing would roll such a transaction back, after its tasks had reported success. */
  refuseOpenTransaction(): void {
    if (![...this.#sessions.values()].some((session) => session.isInUsersTransaction)) return;
    const reason = "The run ended with a transaction open on a retained connection, so its work is rolled back.";
    throw new RunError({
      code: "database_error",
      reason,
      hint: "End it with a task that commits it or rolls it back.",
    });
  }

  /** Rolls back whatever has not been committed. */
  async close(): Promise<void> {
    await Promise.all(Array.from(this.#sessions.values(), (session) => session.close().catch(() => {})));
  }
}

class RetainedSession {
  readonly driver: Driver;
  /** As far as the words of its scripts show. */
  isInUsersTransaction = false;
  #session: Session | undefined;
  #lastTurn: Promise<unknown> = Promise.resolve();

  constructor(driver: Driver) {
    this.driver = driver;
  }

  inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const turn = this.#lastTurn.then(work);
    this.#lastTurn = turn.catch(() => {});
    return turn;
  }

  lend(mayCreate: boolean): Promise<Session> {
    return this.inTurn(async () => {
      if (this.#session?.isOpen) return new Loan(this, this.#session);
      // On a new session, the rest of that transaction would commit without its start.
      if (this.isInUsersTransaction) {
        const reason = "The retained connection was lost, and its open transaction has been rolled back.";
        throw new RunError({ code: "connection_lost", reason });
      }
      await this.#closeSession();
      this.#session = await this.driver.connect(mayCreate);
      return new Loan(this, this.#session);
    });
  }

  async close(): Promise<void> {
    await this.#closeSession();
    await this.driver.close?.();
  }

  /** A driver may not be closed twice. */
  async cut(session: Session): Promise<void> {
    if (session === this.#session) await this.#closeSession();
  }

  async #closeSession(): Promise<void> {
    const session = this.#session;
    this.#session = undefined;
    await session?.close().catch(() => {});
  }
}

/** A task's connection. Closing it undoes only what it began, which within the user's transaction is a savepoint. */
class Loan implements Session {
  readonly vet: Session["vet"];
  readonly #retained: RetainedSession;
  readonly #session: Session;
  readonly #savepoint: typeof STANDARD;
  #began: "transaction" | "savepoint" | undefined;
  #working: Promise<unknown> | undefined;
  #isClosed = false;

  constructor(retained: RetainedSession, session: Session) {
    this.#retained = retained;
    this.#session = session;
    this.#savepoint = retained.driver.dialect.name === "SQL Server" ? TRANSACT : STANDARD;
    const vet = session.vet?.bind(session);
    this.vet = vet && ((statement) => this.#inTurn(() => vet(statement)));
  }

  get isOpen(): boolean {
    return !this.#isClosed && this.#session.isOpen;
  }

  run(statement: Statement, sink?: RowSink) {
    return this.#inTurn(async () => {
      const isOpen = leavesTransactionOpen(statement.text);
      this.#retained.isInUsersTransaction ||= isOpen === true;
      const outputs = await this.#session.run(statement, sink);
      this.#retained.isInUsersTransaction &&= isOpen !== false;
      return outputs;
    });
  }

  describe(statement: Statement) {
    return this.#inTurn(() => this.#session.describe(statement));
  }

  bulk(target: BulkTarget, rows: Batches) {
    return this.#inTurn(() => this.#session.bulk(target, rows));
  }

  keys(kind: "primary" | "referring", table: readonly string[]) {
    return this.#inTurn(async () => (await this.#session.keys?.(kind, table)) ?? []);
  }

  /** Outside a transaction a savepoint is refused, or in SQLite begins one. */
  begin(): Promise<unknown> {
    return this.#inTurn(async () => {
      this.#began = await this.#runAll(this.#savepoint.set).then(
        () => "savepoint",
        () => this.#session.begin().then(() => "transaction"),
      );
    });
  }

  commit(): Promise<unknown> {
    return this.#inTurn(async () => {
      await (this.#began === "savepoint" ? this.#runAll(this.#savepoint.keep) : this.#session.commit());
      this.#began = undefined;
    });
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    if (this.#working !== undefined)
      await Promise.race([this.#working, setTimeout(GRACE_MILLISECONDS, 0, { ref: false })]);
    if (this.#working !== undefined) return this.#cut();
    if (this.#began === undefined) return;
    // ODBC's transactions are no statements.
    if (this.#began === "transaction" && this.#retained.driver.dialect.name === "ODBC") return this.#cut();
    const undo = this.#began === "savepoint" ? this.#savepoint.undo : ["rollback"];
    await this.#retained.inTurn(() => this.#runAll(undo).catch(() => this.#cut()));
  }

  #cut(): Promise<void> {
    return this.#retained.cut(this.#session);
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.#retained.inTurn(() => {
      if (!this.isOpen) throw new Error("It is closed.");
      const working = work().finally(() => {
        this.#working = undefined;
      });
      this.#working = working.catch(() => {});
      return working;
    });
  }

  async #runAll(texts: readonly string[]): Promise<void> {
    for (const text of texts) await this.#session.run({ text, parameters: [] });
  }
}
