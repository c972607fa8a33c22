import { Sql } from "../../dsl/endpoints/sql.js";
import { RowfuseError, RunError } from "../../dsl/errors.js";
import type { DatabaseColumn } from "../plan/database-column.js";
import { Problem } from "../values/problem.js";
import { Secrets } from "../values/secrets.js";
import type {
  Batches,
  BulkTarget,
  Cell,
  Dialect,
  Driver,
  Fault,
  Outputs,
  RowSink,
  Session,
  SqlRunner,
} from "./dialect.js";
import { bound, render } from "./statement.js";

const REDIRECT_HINT = 'To find such rows and go on with the others, set onError: "redirect".';
const TRANSACT_HINT =
  "The SQL of a connection() is T-SQL, and only its commonest forms are translated. Rewrite it in words that this database shares.";

/** The first part of a statement that was T-SQL. */
export const TRANSLATED = "/* from T-SQL */";

/** A database refused a row's values. The connection can go on. */
export class RowRefused extends RunError {
  get problem(): Problem {
    return new Problem(this.code, this.reason, { column: this.column, value: this.value });
  }
}

/** A session that takes `Sql`, and throws rowfuse's errors. Those never keep the driver's, which may hold a secret. */
export class Connection implements SqlRunner {
  readonly dialect: Dialect;
  /** The temporary tables that loads have made. */
  readonly stagingTables: Sql[] = [];
  readonly #driver: Driver;
  readonly #session: Session;
  #closing: Promise<void> | undefined;

  private constructor(driver: Driver, session: Session) {
    this.dialect = driver.dialect;
    this.#driver = driver;
    this.#session = session;
  }

  static async open(driver: Driver, mayCreate: boolean): Promise<Connection> {
    try {
      return new Connection(driver, await driver.connect(mayCreate));
    } catch (error) {
      if (error instanceof RowfuseError) throw error;
      const { name, faultOf } = driver.dialect;
      const reason = `${name} cannot be reached: ${masked(faultOf(error as Error), driver)}`;
      throw new RunError({ code: "connection_failed", reason });
    }
  }

  get isOpen(): boolean {
    return this.#closing === undefined && this.#session.isOpen;
  }

  /** If the sink throws, the connection is closed, as that is the one sure way to stop a result. */
  async run(statement: Sql, sink?: RowSink): Promise<Outputs> {
    let failure: { error: unknown } | undefined;
    const guarded = <Given, Result>(take: (given: Given) => Result) => {
      return (given: Given) => {
        try {
          return this.#closing === undefined ? take(given) : undefined;
        } catch (error) {
          failure = { error };
          this.close();
          return undefined;
        }
      };
    };
    const guardedSink = sink && { ...sink, columns: guarded(sink.columns), row: guarded(sink.row) };
    const running = this.#attempt(() => this.#session.run(render(statement, this.dialect), guardedSink), statement);
    return running.finally(() => {
      if (failure !== undefined) throw failure.error;
    });
  }

  /** A user's statement as it is to be run. Throws if this database would give it a wrong answer. */
  async vetted(statement: Sql): Promise<Sql> {
    if (this.#session.vet === undefined) return statement;
    const vetting = async () => this.#session.vet?.(render(statement, this.dialect));
    const parameters = (await this.#attempt(vetting, statement)) ?? [];
    let next = 0;
    return new Sql(
      statement.parts.flatMap((part) =>
        typeof part !== "string" && part.kind === "value" ? bound(parameters[next++]).parts : part,
      ),
    );
  }

  /** For small results. */
  async rows(statement: Sql): Promise<(readonly Cell[])[]> {
    const rows: (readonly Cell[])[] = [];
    await this.run(statement, { columns() {}, row: (cells) => void rows.push(cells) });
    return rows;
  }

  /** The columns of a query that gives no rows. */
  async columnsOf(emptyQuery: Sql): Promise<readonly DatabaseColumn[]> {
    let columns: readonly DatabaseColumn[] = [];
    await this.run(emptyQuery, { columns: (found) => (columns = found), row: () => undefined });
    return columns;
  }

  describe(statement: Sql): Promise<readonly DatabaseColumn[] | undefined> {
    return this.#attempt(() => this.#session.describe(render(statement, this.dialect)), statement);
  }

  bulk(table: Sql, target: Omit<BulkTarget, "table">, rows: Batches) {
    return this.#attempt(() => this.#session.bulk({ ...target, table: render(table, this.dialect).text }, rows));
  }

  keys(kind: "primary" | "referring", table: readonly string[]): Promise<(readonly Cell[])[]> {
    return this.#attempt(async () => (await this.#session.keys?.(kind, table)) ?? []);
  }

  begin(): Promise<unknown> {
    return this.#attempt(() => this.#session.begin());
  }

  commit(): Promise<unknown> {
    return this.#attempt(() => this.#session.commit());
  }

  /** Never throws. */
  close(): Promise<void> {
    this.#closing ??= this.#session.close().catch(() => {});
    return this.#closing;
  }

  async #attempt<Result>(work: () => Promise<Result>, statement?: Sql): Promise<Result> {
    const { name, faultOf } = this.dialect;
    try {
      if (!this.isOpen) throw new Error("It is closed.");
      return await work();
    } catch (error) {
      if (error instanceof RowfuseError) throw error;
      if (error instanceof Problem)
        throw new RowRefused({ hint: REDIRECT_HINT, ...error.details, code: error.code, reason: error.reason });
      const fault = faultOf(error as Error);
      if (!this.isOpen) {
        const reason = `The connection to ${name} was lost: ${masked(fault, this.#driver)}`;
        throw new RunError({ code: "connection_lost", reason });
      }
      if (!fault.isRowFault) {
        const hint = statement?.parts.includes(TRANSLATED) ? TRANSACT_HINT : undefined;
        throw new RunError({ code: "database_error", reason: `${name}: ${masked(fault, this.#driver)}`, hint });
      }
      throw new RowRefused({
        code: "database_refused",
        reason: fault.reason.toWellFormed(),
        column: fault.column,
        hint: REDIRECT_HINT,
      });
    }
  }
}

const masked = ({ reason }: Fault, { secrets }: Driver): string => new Secrets(secrets).mask(reason);
