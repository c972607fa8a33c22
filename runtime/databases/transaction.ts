import { sql } from "../../dsl/endpoints/sql.js";
import { RunError } from "../../dsl/errors.js";
import { listed } from "../../dsl/wording.js";
import type { Connection } from "./connection.js";
import type { Dialect } from "./dialect.js";

/** What a transaction needs of its database. */
interface Host {
  readonly dialect: Dialect;
  readonly name: string;
  /** The container's transaction that it is a part of. */
  readonly shared: Transaction | undefined;
  readonly isRetained: boolean;
  readonly hasRivals: boolean;
  acquire(mayCreate: boolean): Promise<Connection>;
}

/** One destination's part in a transaction. */
export interface Load {
  readonly title: string;
  /** Whether it may have to create the database. */
  readonly creates: boolean;
  create(connection: Connection): Promise<void>;
  clear(connection: Connection): Promise<void>;
  /** Loads whatever it has not yet. Its input has ended. */
  finish(): Promise<void>;
  beforeCommit(connection: Connection): Promise<void>;
}

/**
 * All of a flow's loads into one database. They share a connection, so they cannot block each other, and take turns
 * in the order that the flow lists them, so a parent table can come before its children.
 */
export class Transaction {
  readonly loads: Load[] = [];
  /** Work that had to wait until all the loads were done, in the order to do it. */
  readonly postponed: (() => Promise<unknown>)[] = [];
  /** Whether a source saves its state in it. */
  holdsState = false;
  readonly #database: Host;
  #beginning: Promise<Connection> | undefined;
  #connection: Connection | undefined;
  #lastUse: Promise<unknown> = Promise.resolve();
  #committing: Promise<void> | undefined;

  constructor(database: Host) {
    this.#database = database;
  }

  /** A state goes last. If another database then fails to commit, its rows are read again, and not lost. */
  get commitRank(): number {
    return this.holdsState ? 2 : this.#database.dialect.commitsFirst ? 0 : 1;
  }

  get title(): string | undefined {
    const { shared, dialect, name } = this.#database;
    if (shared !== undefined) return undefined;
    return `${listed([...new Set(this.loads.map(({ title }) => title))])} in ${dialect.name} ${name}`.trim();
  }

  get hasBegun(): boolean {
    return this.#beginning !== undefined;
  }

  /** Does some of a load's work, once the loads before it are done. */
  async inTurnOf<Result>(load: Load, work: (connection: Connection) => Promise<Result>): Promise<Result> {
    for (const earlier of this.loads.slice(0, this.loads.indexOf(load))) await earlier.finish();
    return this.use(work);
  }

  use<Result>(work: (connection: Connection) => Promise<Result>): Promise<Result> {
    this.#beginning ??= this.#begin();
    const { shared } = this.#database;
    const turn = Promise.all([this.#beginning, this.#lastUse]).then(
      ([connection]) => shared?.use(work) ?? work(connection),
    );
    this.#lastUse = turn.catch(() => {});
    return turn;
  }

  /** Finishes a load, and after the last, prepares the transaction. */
  async prepareLoad(load: Load): Promise<void> {
    await load.finish();
    if (this.loads.at(-1) === load) await this.prepare();
  }

  /** Does all that can still fail, short of the commit. */
  async prepare(): Promise<void> {
    await this.use(async (connection) => {
      const { defer } = connection.dialect;
      for (const work of this.postponed.splice(0)) await work();
      if (defer && this.#database.shared === undefined) await connection.run(defer(false));
      for (const load of this.loads) await load.beforeCommit(connection);
    });
  }

  commit(): Promise<void> {
    this.#committing ??= this.use(async (connection) => {
      const { shared, isRetained } = this.#database;
      // Later loads in the same session need the names of the staging tables.
      if (shared !== undefined || isRetained)
        for (const table of connection.stagingTables.splice(0)) await connection.run(sql`drop table ${table}`);
      // The container commits.
      if (shared !== undefined) return;
      await connection.commit().catch((error) => {
        if (error.code !== "connection_lost") throw error;
        const reason = `${error.reason.replace(/\.?$/, ".")} It is not known whether that database committed.`;
        throw new RunError({ code: error.code, reason });
      });
    });
    return this.#committing;
  }

  async abort(): Promise<void> {
    await (this.#database.shared?.abort() ?? this.#connection?.close());
  }

  async #begin(): Promise<Connection> {
    if (this.#database.shared !== undefined) return this.#database.shared.use((connection) => this.#setUp(connection));
    // One that has no loads is a script's or a container's, and may create anything.
    const connection = await this.#database.acquire(
      this.loads.length === 0 || this.loads.some(({ creates }) => creates),
    );
    this.#connection = connection;
    await connection.begin();
    const { lockTimeout } = connection.dialect;
    if (lockTimeout && this.#database.hasRivals) await connection.run(lockTimeout);
    return this.#setUp(connection);
  }

  async #setUp(connection: Connection): Promise<Connection> {
    for (const load of this.loads) await load.create(connection);
    // Children are emptied before their parents.
    for (const load of this.loads.toReversed()) await load.clear(connection);
    return connection;
  }
}
