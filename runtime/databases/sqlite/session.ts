import { setTimeout } from "node:timers/promises";
import type Libsql from "libsql";
import { Pacer } from "../../execution/pacer.js";
import type { ScalarRows } from "../../plan/connectors.js";
import { codecOf } from "../../values/codecs.js";
import { Problem, showRow } from "../../values/problem.js";
import type { Batches, BulkTarget, Cell, Outputs, RowSink, Session, Statement } from "../dialect.js";
import { doubleQuoted } from "../statement.js";
import { type Prepared, prepare } from "./prepare.js";
import { binderOf } from "./types.js";
import { Vetter } from "./vetting/vetter.js";

const LONGEST_WAIT_MILLISECONDS = 30_000;
const MOST_PREPARED = 100;
/** Asking the time costs more than a row does. */
const ROWS_BETWEEN_BREATHS = 256;

export const isRowFault = (error: unknown): boolean =>
  /^SQLITE_(CONSTRAINT|MISMATCH|TOOBIG)/.test((error as NodeJS.ErrnoException).code ?? "");

/** The driver is synchronous, so this gives way between rows, and waits for another process's lock by timer. */
export class SqliteSession implements Session {
  isOpen = true;
  readonly #database: Libsql.Database;
  readonly #prepared = new Map<string, Prepared>();
  readonly #pacer = new Pacer();
  readonly #vetter: Vetter;
  readonly #onClosed: () => Promise<void>;
  #reading: Iterator<unknown> | undefined;

  constructor(database: Libsql.Database, openEmpty: () => Libsql.Database, onClosed: () => Promise<void>) {
    this.#vetter = new Vetter(database, openEmpty);
    this.#database = database;
    this.#onClosed = onClosed;
    database.exec("pragma foreign_keys = on");
  }

  async run({ text, parameters }: Statement, sink?: RowSink): Promise<Outputs> {
    const values = parameters.map(({ type, value, column }) => (value === null ? null : binderOf(type, column)(value)));
    const { statement, columns, cellsOf } = await this.#whenUnlocked(() => this.#prepare(text));
    if (columns === undefined) return this.#whenUnlocked(() => void statement.run(values));
    sink?.columns(columns);
    let next = await this.#whenUnlocked(() => {
      this.#reading = statement.iterate(values);
      return this.#reading.next();
    });
    let count = 0;
    for (; !next.done; next = this.#open().#reading?.next() ?? next) {
      const wait =
        sink?.row(cellsOf?.(next.value as Cell[]) ?? (next.value as Cell[])) ??
        (++count % ROWS_BETWEEN_BREATHS === 0 && this.#pacer.breathe());
      if (wait) await wait;
    }
    this.#reading = undefined;
    return undefined;
  }

  vet(statement: Statement) {
    return this.#whenUnlocked(() => this.#vetter.vet(statement));
  }

  async describe({ text }: Statement) {
    return (await this.#whenUnlocked(() => this.#prepare(text))).columns;
  }

  async bulk({ table, columns }: BulkTarget, batches: Batches): Promise<void> {
    const names = columns.map(({ column }) => doubleQuoted(column.name));
    const { statement: insert } = this.#prepare(`insert into ${table} (${names}) values (${names.map(() => "?")})`);
    const binders = columns.map(({ type, column }) => binderOf(type, column));
    for await (const rows of batches) {
      this.#open();
      for (const row of rows as ScalarRows) {
        try {
          insert.run(row.map((value, index) => (value === null ? null : binders[index](value))));
        } catch (error) {
          if (!isRowFault(error)) throw error;
          const values = columns.map(({ column, type }, index) => [
            column.name,
            row[index] === null ? null : codecOf(type).box(row[index]),
          ]);
          throw new Problem("database_refused", (error as Error).message, {
            value: showRow(Object.fromEntries(values)),
          });
        }
      }
      await this.#pacer.breathe();
    }
  }

  begin(): Promise<unknown> {
    return this.#whenUnlocked(() => this.#database.exec("begin immediate"));
  }

  commit(): Promise<unknown> {
    return this.#whenUnlocked(() => this.#database.exec("commit"));
  }

  /** The driver lets go of the file only when its statements are collected, so each lock is given up here. */
  async close(): Promise<void> {
    this.isOpen = false;
    if (this.#reading !== undefined) this.#stopReading(this.#reading);
    if (this.#database.inTransaction) this.#database.exec("rollback");
    this.#vetter.close();
    this.#database.close();
    await this.#onClosed();
  }

  #stopReading(rows: Iterator<unknown>): void {
    (this.#database as unknown as { interrupt(): void }).interrupt();
    try {
      while (!rows.next().done);
    } catch {
      // That is the interruption, which resets the statement.
    }
  }

  /** Using the driver after it is closed would end the process. */
  #open(): this {
    if (!this.isOpen) throw new Error("It is closed.");
    return this;
  }

  #prepare(text: string): Prepared {
    const prepared = this.#open().#prepared.get(text) ?? prepare(this.#database, text);
    if (this.#prepared.size >= MOST_PREPARED) this.#prepared.clear();
    this.#prepared.set(text, prepared);
    return prepared;
  }

  async #whenUnlocked<Result>(work: () => Result): Promise<Result> {
    for (let waited = 0, pause = 1; ; waited += pause, pause = Math.min(2 * pause, 100)) {
      try {
        this.#open();
        return work();
      } catch (error) {
        if (!(error as NodeJS.ErrnoException).code?.startsWith("SQLITE_BUSY") || waited > LONGEST_WAIT_MILLISECONDS)
          throw error;
      }
      await setTimeout(pause);
    }
  }
}
