import { sql } from "../../dsl/endpoints/sql.js";
import { RunError } from "../../dsl/errors.js";
import { type Connection, RowRefused } from "../databases/connection.js";
import type { Database } from "../databases/database.js";
import { ownTable } from "../databases/own-table.js";
import type { Load } from "../databases/transaction.js";
import type { Participant } from "../plan/connectors.js";
import { type Saving, type StateStore, stateChanged } from "./state-store.js";

export const STATE_TABLE = "rowfuse_state";
export const LONGEST_NAME = 200;

const [TABLE, NAME, STATE] = [STATE_TABLE, "name", "state"].map(sql.identifier);

/** Keeps each state in a row, which is written last in the transaction of the flow's loads. */
export class StateTable implements StateStore {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  get isSettled(): boolean {
    return this.#database.shared?.holdsState !== true;
  }

  pathsOf(): string[] {
    return [];
  }

  read(name: string): Promise<string | undefined> {
    return this.#database
      .use(
        async (connection) =>
          (await connection.dialect.findTable(connection, [STATE_TABLE])) && stateIn(connection, name),
      )
      .catch((error) => {
        if (error.code !== "missing_file") throw error;
        return undefined;
      });
  }

  async save(saving: Saving): Promise<Participant> {
    const { transaction, shared, loaded, dialect } = this.#database;
    // Where it can be, it is made before any row moves, and keeps no other transaction waiting.
    if (!dialect.hasOneWriter) await this.#database.use((connection) => this.#requireTable(connection));
    let finishing: Promise<void> | undefined;
    const nothing = async () => {};
    const load: Load = {
      title: `the state ${saving.name}`,
      creates: true,
      create: nothing,
      clear: nothing,
      beforeCommit: nothing,
      finish: () => (finishing ??= this.#write(load, saving)),
    };
    transaction.loads.push(load);
    loaded.push({ table: [STATE_TABLE] });
    for (const each of [transaction, shared ?? transaction]) each.holdsState = true;
    return {
      transaction,
      prepare: () => transaction.prepareLoad(load),
      commit: () => transaction.commit(),
      abort: () => transaction.abort(),
    };
  }

  async #write(load: Load, { name, next }: Saving): Promise<void> {
    await this.#database.transaction.inTurnOf(load, async (connection) => {
      if (connection.dialect.hasOneWriter) await this.#requireTable(connection);
      // This waits for any other run that has written the row, even one that was killed as it committed.
      await connection.run(sql`update ${TABLE} set ${STATE} = ${STATE} where ${NAME} = ${name}`);
      const before = await stateIn(connection, name);
      const text = next(before);
      const statement =
        before === undefined
          ? sql`insert into ${TABLE} (${NAME}, ${STATE}) values (${name}, ${text})`
          : sql`update ${TABLE} set ${STATE} = ${text} where ${NAME} = ${name}`;
      await connection.run(statement).catch((error) => {
        throw error instanceof RowRefused && before === undefined ? stateChanged(name) : error;
      });
    });
  }

  async #requireTable(connection: Connection): Promise<void> {
    const { dialect } = connection;
    const key = dialect.nativeOf({ kind: "string", maxLength: LONGEST_NAME }, true);
    const text = dialect.nativeOf({ kind: "string" }, false);
    const definitions = sql`${NAME} ${sql.raw(key)} not null, ${STATE} ${sql.raw(text)} not null, primary key (${NAME})`;
    if (await ownTable(connection, STATE_TABLE, definitions)) return;
    const hint = `Have someone run: create table ${STATE_TABLE} (name ${key} primary key, state ${text} not null)`;
    throw new RunError({
      code: "missing_table",
      reason: `The table ${STATE_TABLE} cannot be made in ${dialect.name}.`,
      hint,
    });
  }
}

async function stateIn(connection: Connection, name: string): Promise<string | undefined> {
  const [row] = await connection.rows(sql`select ${STATE} from ${TABLE} where ${NAME} = ${name}`);
  return row && String(row[0]);
}
