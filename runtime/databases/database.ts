import { basename } from "node:path";
import { CancelledError } from "../../dsl/errors.js";
import { Connection } from "./connection.js";
import type { Dialect, Driver } from "./dialect.js";
import { readOnly } from "./read-only.js";
import { Transaction } from "./transaction.js";

/** One database in one task: its pool of connections, and the transaction that all its loads share. */
export class Database {
  readonly dialect: Dialect;
  readonly transaction: Transaction = new Transaction(this);
  /** What the flow does with it, besides loading. A call is a source that may do more than read. */
  readonly uses = new Set<"read" | "call" | "command" | "script">();
  /** The tables that the flow loads, in the order that it lists them. */
  readonly loaded: { readonly table: readonly string[] }[] = [];
  /** Set if it is used within a container's transaction, whose one connection then does all its work. */
  readonly shared: Transaction | undefined;
  readonly #driver: Driver;
  readonly #all: ReadonlyMap<string, Database>;
  readonly #idle: Connection[] = [];
  readonly #open = new Set<Connection>();
  #lastProbe: Promise<unknown> = Promise.resolve();
  #isClosed = false;

  private constructor(driver: Driver, all: ReadonlyMap<string, Database>, shared: Transaction | undefined) {
    this.shared = shared;
    this.dialect = driver.dialect;
    this.#driver = driver;
    this.#all = all;
  }

  /**
   * The task's one Database for a driver's settings.
   * @param shared Those of the transaction that the task is in.
   */
  static among(all: Map<string, Database>, driver: Driver, shared?: Map<string, Database>): Database {
    const identity = `${driver.dialect.name} ${driver.identity}`;
    if (!all.has(identity))
      all.set(identity, new Database(driver, all, shared && Database.among(shared, driver).transaction));
    return all.get(identity) as Database;
  }

  /** Which database it is, without its login. */
  get title(): string {
    return `${this.dialect.name} ${this.#driver.place.join("/")}`;
  }

  get role(): string | undefined {
    return this.#driver.role;
  }

  /** Its own name, which stays when it moves to another server or folder. An ODBC data source's is not known. */
  get name(): string {
    return this.dialect.name === "ODBC" ? "" : basename(this.#driver.place.at(-1) as string);
  }

  get isRetained(): boolean {
    return this.#driver.isRetained === true;
  }

  get isChanged(): boolean {
    return this.loaded.length > 0 || (["call", "command", "script"] as const).some((use) => this.uses.has(use));
  }

  /** Whether its reads neither wait for the task's writes nor see them. */
  get readsApart(): boolean {
    return this.dialect.hasSnapshots === true && this.shared === undefined && !this.isRetained;
  }

  /**
   * Whether a result must be read to its end before its rows go on. A reader that waits holds its locks, and would keep
   * a command from changing those rows, or see the change. In a container's transaction, or a retained session, it
   * holds the only connection.
   */
  get mustBeDrained(): boolean {
    return (this.isCommanded && !this.readsApart) || this.shared !== undefined || this.isRetained;
  }

  /** The run's databases that may be this one under another address or login, itself included. */
  get aliases(): Database[] {
    const { place } = this.#driver;
    return [...this.#all.values()].filter(
      (other) => other.dialect === this.dialect && other.#driver.place.some((part, index) => part === place[index]),
    );
  }

  /** Whether it is that database for certain. */
  isAt(other: Database): boolean {
    return this.#driver.place.join("\0") === other.#driver.place.join("\0");
  }

  /** Whether another of the run's transactions may hold locks in it. That one would keep them until this one is done. */
  get hasRivals(): boolean {
    const name = this.#driver.place.at(-1);
    return this.aliases.some(
      (other) => other !== this && other.loaded.length > 0 && other.#driver.place.at(-1) === name,
    );
  }

  /** Whether a `sqlCommand` may change its rows while the flow runs. */
  get isCommanded(): boolean {
    return this.aliases.some(({ uses }) => uses.has("command"));
  }

  async acquire(mayCreate = this.uses.has("script")): Promise<Connection> {
    for (let idle = this.#idle.pop(); idle !== undefined; idle = this.#idle.pop()) {
      if (idle.isOpen) return idle;
    }
    if (!this.#isClosed) {
      const connection = await Connection.open(this.#driver, mayCreate);
      this.#open.add(connection);
      if (!this.#isClosed) return connection;
      await connection.close();
    }
    throw new CancelledError({ code: "cancelled", reason: "The run has ended." });
  }

  /** Lends a connection. The signal closes it, which fails the work. */
  async use<Result>(work: (connection: Connection) => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    if (this.shared !== undefined) return this.shared.use((connection) => closingOn(signal, connection, work));
    const connection = await this.acquire();
    return closingOn(signal, connection, work).finally(() => this.#idle.push(connection));
  }

  /** Like `use`, for work that runs a query of the user's. */
  read<Result>(
    work: (connection: Connection) => Promise<Result>,
    { signal, mustNotWrite }: { signal?: AbortSignal; mustNotWrite: boolean },
  ): Promise<Result> {
    return this.use(
      (connection) => (mustNotWrite ? readOnly(connection, () => work(connection)) : work(connection)),
      signal,
    );
  }

  /** Like `use`. Probes all start at once, and take turns so as to need one connection. */
  probe<Result>(work: (connection: Connection) => Promise<Result>): Promise<Result> {
    const turn = this.#lastProbe.then(() => this.use(work));
    this.#lastProbe = turn.catch((error) => {
      // Trying a wrong password once for each step could lock the account.
      if (error.code === "connection_failed") throw error;
    });
    this.#lastProbe.catch(() => {});
    return turn;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all(Array.from(this.#open, (connection) => connection.close()));
    if (this.shared === undefined) await this.#driver.close?.().catch(() => {});
  }
}

export async function closingOn<Result>(
  signal: AbortSignal | undefined,
  connection: Connection,
  work: (connection: Connection) => Promise<Result>,
): Promise<Result> {
  const stop = () => connection.close();
  signal?.addEventListener("abort", stop);
  try {
    signal?.throwIfAborted();
    return await work(connection);
  } finally {
    signal?.removeEventListener("abort", stop);
  }
}
