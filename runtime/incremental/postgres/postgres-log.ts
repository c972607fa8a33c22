// PostgreSQL's logical decoding, through the functions of a slot. Changes are only peeked at, and the slot is moved once
// a state that is past them has been committed. A position is where the next range's first commit may start.
import { setTimeout } from "node:timers/promises";
import { type Sql, sql } from "../../../dsl/endpoints/sql.js";
import { RunError } from "../../../dsl/errors.js";
import type { Connection } from "../../databases/connection.js";
import { closingOn, type Database } from "../../databases/database.js";
import type { Cell, RowSink } from "../../databases/dialect.js";
import { doubleQuoted, nameOfTable } from "../../databases/statement.js";
import { showValue } from "../../values/problem.js";
import { type CapturedTable, type ChangeLog, gapIn, type Range, type TakeChange } from "../change-log.js";
import { decoderOf } from "./decoder.js";
import { positionOf, timeAt } from "./notation.js";
import { parseMessage } from "./pgoutput.js";
import { checkTable, type Publishing, publish, publishingOf, unavailable } from "./publication.js";

/** Within a container's transaction, a wait for the server's writers could be a wait for that. */
const LONGEST_SHARED_WAIT_MILLISECONDS = 30_000;
const POLL_MILLISECONDS = 20;

interface SlotSettings {
  readonly slot: string;
  readonly publication: string;
  readonly create: boolean;
}

export class PostgresLog implements ChangeLog {
  readonly name = "PostgreSQL";
  readonly check = checkTable;
  readonly #database: Database;
  readonly #settings: SlotSettings;
  /** Its own, so that none of this is in a container's transaction. */
  #connection: Promise<Connection> | undefined;
  /** The initial loads of one run all see one moment. */
  #snapshot: Promise<{ connection: Connection; snapshot: string; time: string }> | undefined;
  #end: Promise<string> | undefined;
  #lastProbe: Promise<unknown> = Promise.resolve();

  constructor(database: Database, settings: SlotSettings) {
    this.#database = database;
    this.#settings = settings;
  }

  probe<Result>(work: (connection: Connection) => Promise<Result>): Promise<Result> {
    const turn = this.#lastProbe.then(() => this.#own()).then(work);
    this.#lastProbe = turn.catch(() => {});
    return turn;
  }

  async start(table: CapturedTable, after?: string) {
    if (after !== undefined && !/^[\da-f]{1,8}\/[\da-f]{1,8}$/i.test(after))
      throw new RunError({
        code: "invalid_argument",
        reason: `${showValue(after)} is not a position.`,
        hint: "Write one such as 0/16B3748.",
      });
    const { oid, identity } = await this.#inTurn((connection) => this.#setUp(connection, table)).catch((error) => {
      if (error.code !== "database_error") throw error;
      const hint = "The login needs the replication attribute, and other transactions must not be in the way.";
      throw unavailable(
        error.reason,
        this.#database.shared ? `${hint} Do the first run outside .inTransaction().` : hint,
      );
    });
    const position = positionOf(after ?? (await this.#one(sql`pg_current_wal_flush_lsn()`)));
    await this.#requireSlot(position);
    await this.#waitForWriters(oid, table);
    return { position, identity };
  }

  async readAll({ name, fetched }: CapturedTable, onStart: (time: string) => void, sink: RowSink, signal: AbortSignal) {
    this.#snapshot ??= this.#database.acquire().then(async (connection) => {
      await connection.run(sql`begin isolation level repeatable read read only`);
      const [[snapshot, microseconds]] = await connection.rows(
        sql`select txid_current_snapshot(), (extract(epoch from clock_timestamp()) * 1000000)::bigint`,
      );
      return { connection, snapshot: String(snapshot), time: timeAt(BigInt(microseconds as string)) };
    });
    const { connection, snapshot, time } = await this.#snapshot;
    onStart(time);
    const statement = sql`select ${fetched.map((column) => sql.identifier(column.name))} from only ${nameOfTable(name)}`;
    await closingOn(signal, connection, () => connection.run(statement, sink));
    return { snapshot, overlapEnd: await this.now() };
  }

  async now(): Promise<string> {
    return positionOf(await this.#one(sql`pg_current_wal_insert_lsn()`));
  }

  async hasPassed(position: string, overlapEnd: string): Promise<boolean> {
    return position >= overlapEnd;
  }

  end(): Promise<string> {
    this.#end ??= this.#one(sql`pg_current_wal_flush_lsn()`).then(positionOf);
    return this.#end;
  }

  async requireWhole(table: CapturedTable, { position, identity }: Range["state"]): Promise<void> {
    const { publication } = this.#settings;
    await this.#requireSlot(position);
    if (position > (await this.now()))
      throw gapIn(undefined, "The state is ahead of the database, which may have been restored.");
    const found = await publishingOf(await this.#own(), table, publication);
    if (found.identity === identity && found.lacking.length === 0) return;
    const reason = `The table ${showValue(table.label)} has been made anew, no longer has replica identity full, or has left the publication ${showValue(publication)}, or that has been altered.`;
    throw gapIn(table, reason);
  }

  async read(range: Range, take: TakeChange): Promise<void> {
    const { table, state, end, signal } = range;
    const { slot, publication } = this.#settings;
    const connection = await this.#own();
    const { oid } = await publishingOf(connection, table, publication);
    const decode = decoderOf(range, oid, Number(await this.#one(sql`scale(0::money::numeric)`)));
    const sink: RowSink = {
      columns() {},
      row([bytes]) {
        const change = decode(parseMessage(bytes as Buffer));
        return change && take(change);
      },
    };
    const changes = sql`pg_logical_slot_peek_binary_changes(${slot}, ${end}, null,
      'proto_version', '1', 'publication_names', ${doubleQuoted(publication)})`;
    await closingOn(signal, connection, async () => {
      // The first fetch has the server decode the whole range, and the slot is then free for other runs.
      await this.#inTurn(async () => {
        await connection.begin();
        await connection.run(sql`declare rowfuse_changes no scroll cursor for select data from ${changes}
          where chr(get_byte(data, 0)) in ('B', 'T') or substring(data from 2 for 4) = int4send(${oid}::oid::int)
            and chr(get_byte(data, 0)) in ('R', 'I', 'U', 'D')`);
        await connection.run(sql`fetch 1 from rowfuse_changes`, sink);
        await this.#requireSlot(state.position);
      });
      await connection.run(sql`fetch all from rowfuse_changes`, sink);
      await connection.commit();
    });
  }

  release(position: string): Promise<void> {
    return this.#inTurn(async (connection) => {
      await connection.run(sql`select pg_replication_slot_advance(slot_name, ${position}) from pg_replication_slots
        where ${this.#isOwnSlot} and confirmed_flush_lsn < ${position}`);
    });
  }

  drop(): Promise<void> {
    return this.#inTurn(async (connection) => {
      await connection.run(
        sql`select pg_drop_replication_slot(slot_name) from pg_replication_slots where ${this.#isOwnSlot}`,
      );
    });
  }

  async #setUp(connection: Connection, table: CapturedTable): Promise<Publishing> {
    const { slot, publication, create } = this.#settings;
    const { lacking, exists } = await publishingOf(connection, table, publication);
    if (lacking.length > 0) await publish(connection, table, lacking, create);
    if ((await this.#slot()) === undefined)
      await connection.run(sql`select pg_create_logical_replication_slot(${slot}, 'pgoutput')`);
    // The log cannot be decoded from before its publication was made.
    else if (!exists)
      await connection.run(sql`select pg_replication_slot_advance(${slot}, pg_current_wal_flush_lsn())`);
    return publishingOf(connection, table, publication);
  }

  get #isOwnSlot(): Sql {
    return sql`slot_name = ${this.#settings.slot} and database = current_database() and plugin = 'pgoutput'`;
  }

  async #slot(): Promise<{ position: string; isLost: boolean } | undefined> {
    const [row] = await (await this.#own()).rows(sql`
      select coalesce(confirmed_flush_lsn, '0/0'), restart_lsn is null or to_jsonb(s) ->> 'wal_status' = 'lost'
      from pg_replication_slots s where ${this.#isOwnSlot}`);
    return row && { position: positionOf(row[0]), isLost: row[1] === true };
  }

  async #requireSlot(position: string): Promise<void> {
    const slot = await this.#slot();
    const title = `The slot ${showValue(this.#settings.slot)}`;
    if (slot === undefined) throw gapIn(undefined, `${title} is gone, and with it the changes that it kept.`);
    if (slot.isLost) throw gapIn(undefined, `${title} fell too far behind, and the server has removed its log.`);
    if (slot.position > position)
      throw gapIn(
        undefined,
        `${title} is at ${slot.position}, past ${position}. Something else has moved it, or the state is an old one.`,
      );
  }

  /** A transaction's commit is in the log a moment before others can see its work, and it holds its locks until then. */
  async #waitForWriters(oid: number, { label }: CapturedTable): Promise<void> {
    const connection = await this.#own();
    const writers = async () =>
      (
        await connection.rows(sql`select virtualtransaction from pg_locks
        where relation = ${oid}::oid and database = (select oid from pg_database where datname = current_database())
          and mode = 'RowExclusiveLock' and granted`)
      ).flat();
    let awaited = await writers();
    for (let waited = 0; awaited.length > 0; waited += POLL_MILLISECONDS) {
      if (this.#database.shared !== undefined && waited > LONGEST_SHARED_WAIT_MILLISECONDS)
        throw unavailable(
          `A transaction that writes to ${showValue(label)} does not end.`,
          "Start the capture outside the transaction.",
        );
      await setTimeout(POLL_MILLISECONDS);
      awaited = (await writers()).filter((writer) => awaited.includes(writer));
    }
  }

  /** A slot serves one session at a time, and refuses others where this waits. A failure gives the turn up by closing. */
  async #inTurn<Result>(work: (connection: Connection) => Promise<Result>): Promise<Result> {
    const connection = await this.#own();
    const key = sql`hashtext('rowfuse'), hashtext(${this.#settings.slot})`;
    try {
      await connection.run(sql`select pg_advisory_lock(${key})`);
      const result = await work(connection);
      await connection.run(sql`select pg_advisory_unlock(${key})`);
      return result;
    } catch (error) {
      this.#connection = undefined;
      await connection.close();
      throw error;
    }
  }

  #own(): Promise<Connection> {
    this.#connection ??= this.#database.acquire().then(async (connection) => {
      if (this.#database.shared !== undefined)
        await connection.run(sql.raw(`set lock_timeout to ${LONGEST_SHARED_WAIT_MILLISECONDS}`));
      return connection;
    });
    return this.#connection;
  }

  async #one(expression: Sql): Promise<Cell> {
    return (await (await this.#own()).rows(sql`select ${expression}`))[0][0];
  }
}
