// Runs a user's script, and reads what it gives.
import type { Schema } from "../../dsl/columns/column-type.js";
import type { Sql } from "../../dsl/endpoints/sql.js";
import { RunError } from "../../dsl/errors.js";
import type { ColumnSetting } from "../../dsl/workflow/actions.js";
import { refuseFullHeap } from "../connectors/holders.js";
import type { DatabaseColumn } from "../plan/database-column.js";
import { codecOf } from "../values/codecs.js";
import { Problem, problemOf } from "../values/problem.js";
import { cellReader } from "./cells.js";
import { resultColumn } from "./column-matching.js";
import { commandOf } from "./command.js";
import { type Connection, RowRefused } from "./connection.js";
import type { Database } from "./database.js";
import type { Cell, RowSink } from "./dialect.js";
import type { Language } from "./language.js";
import type { Batch } from "./script-batches.js";
import { refuseLooseTransaction, standsAlone } from "./script-transactions.js";
import { type Fetched, fetchedFrom, type Head, withOutputs } from "./script-variables.js";
import { asSubquery } from "./statement-shape.js";
import { noResult } from "./stream-rows.js";

type Row = Readonly<Record<string, unknown>>;

interface ScriptRequest {
  readonly statement: Sql;
  readonly gives: "row" | "rows" | "outputs" | undefined;
  readonly columns: Schema;
  readonly sets: readonly ColumnSetting[];
  readonly language: Language;
  /** Whether it is to be one transaction, if it can. The caller commits that. */
  readonly isAtomic: boolean;
  /** Called first if it is not. */
  beforeEffects?(): Promise<void>;
}

export interface ScriptResult {
  readonly rows: readonly Row[];
  readonly fetched: readonly Fetched[];
}

const ROWS_BETWEEN_CHECKS = 1024;

export async function execute(database: Database, request: ScriptRequest): Promise<ScriptResult> {
  const batches = request.language.batchesOf(request.statement, database.dialect);
  const onlyReads =
    (request.gives !== undefined || request.sets.length > 0) &&
    batches.every(({ statement }) => asSubquery(statement, database.dialect));
  if (!onlyReads) database.uses.add("script");
  refuseLooseTransaction(batches, database);
  // SQLite ignores some pragmas within a transaction. The connection that has run them is the next to be lent.
  const opening = batches.splice(
    0,
    batches.findIndex(({ words }) => !words.startsWith("pragma ")),
  );
  const mayWrite = !onlyReads || database.dialect.ifWritten !== undefined;
  const lender = request.isAtomic && mayWrite && !batches.some(standsAlone) ? database.transaction : database;
  if (lender === database) await request.beforeEffects?.();
  try {
    for (const { statement } of opening) await database.use((connection) => connection.run(statement));
    return await lender.use((connection) => runBatches(connection, batches, request));
  } catch (thrown) {
    // There is no row to redirect here, which is what their hints would suggest.
    const { code, reason, details } = thrown instanceof RowRefused ? thrown.problem : Object(thrown);
    throw thrown instanceof RowRefused || thrown instanceof Problem
      ? new RunError({ code, reason, column: details.column })
      : thrown;
  }
}

async function runBatches(
  connection: Connection,
  batches: readonly Batch[],
  request: ScriptRequest,
): Promise<ScriptResult> {
  const { gives, columns, sets, language } = request;
  const { dialect } = connection;
  const takesFirst = sets.length > 0 || language.isTransact;
  const table = gives === "row" || gives === "rows" ? new ResultRows(columns, gives === "row") : undefined;
  const fetched: Fetched[] = [];
  let result: Head | undefined;
  for (const batch of batches) {
    const outputs = withOutputs(batch.statement, dialect);
    const givesLast = gives !== undefined && batch === batches.at(-1);
    for (let left = Math.max(batch.times, Number(givesLast)); left > 0; left--) {
      const isLast = givesLast && left === 1;
      if (isLast && gives === "outputs")
        return { rows: [await outputsOf(connection, batch.statement, request)], fetched };
      const translated = await language.translate(connection, outputs.statement);
      const statement = await connection.vetted(language.typed(translated, dialect));
      const mayGive = (table !== undefined || sets.length > 0) && (takesFirst ? result === undefined : isLast);
      const head: Head = {};
      const sink = { ...sinkOf(head, mayGive ? table : undefined), isOfScript: takesFirst };
      const returned = await connection.run(statement, mayGive || outputs.needsRow ? sink : undefined);
      fetched.push(...outputs.fetched(returned, head));
      if (mayGive && head.columns !== undefined) result = head;
    }
  }
  if (gives === undefined && sets.length === 0) return { rows: [], fetched };
  if (result === undefined) throw noResult();
  if (result.cells === undefined && gives !== "rows") {
    const forRow = "To take nulls in that case, declare nullable outputs in place of row.";
    throw notOneRow("no row", gives === "row" ? forRow : "Have it always give one, as max() does.");
  }
  return { rows: Object.freeze(table?.rows ?? []), fetched: [...fetchedFrom(result, sets), ...fetched] };
}

function sinkOf(head: Head, table: ResultRows | undefined): RowSink {
  return {
    columns(columns) {
      head.columns = columns;
      table?.start(columns);
    },
    row(cells) {
      head.cells ??= cells;
      return void table?.add(cells);
    },
  };
}

async function outputsOf(connection: Connection, statement: Sql, { columns, language }: ScriptRequest): Promise<Row> {
  const outputs = columns.map((column) => ({ ...column, onError: "fail" as const }));
  const values = (await commandOf(connection.dialect, { statement, language, input: [], outputs })(
    connection,
    {},
  )) as Row;
  return rowOf(columns, ({ name }) => values[name]);
}

/** A result's rows, as the declared columns. */
class ResultRows {
  readonly rows: Row[] = [];
  readonly #columns: Schema;
  readonly #isSingle: boolean;
  #readers: ((cells: readonly Cell[]) => unknown)[] = [];

  constructor(columns: Schema, isSingle: boolean) {
    this.#columns = columns;
    this.#isSingle = isSingle;
  }

  start(result: readonly DatabaseColumn[]): void {
    this.#readers = this.#columns.map((declared) => {
      const column = resultColumn(declared, result);
      const [read, { box }, place] = [
        cellReader(column, declared.type),
        codecOf(declared.type),
        result.indexOf(column),
      ];
      return (cells) => {
        const scalar = read(cells[place]);
        return scalar === null ? null : box(scalar);
      };
    });
  }

  add(cells: readonly Cell[]): void {
    const { rows } = this;
    if (this.#isSingle && rows.length > 0)
      throw notOneRow("more than one row", "Limit it to one, or read its rows into a recordset.");
    if (rows.length % ROWS_BETWEEN_CHECKS === 0) refuseFullHeap("recordset", rows.length, 0);
    rows.push(rowOf(this.#columns, (_, index) => this.#readers[index](cells)));
  }
}

function rowOf(columns: Schema, read: (column: Schema[number], index: number) => unknown): Row {
  const entries = columns.map((column, index) => {
    try {
      return [column.name, read(column, index)];
    } catch (thrown) {
      throw problemOf(thrown, column.name);
    }
  });
  return Object.freeze(Object.fromEntries(entries));
}

const notOneRow = (found: string, hint: string) =>
  new RunError({ code: "not_one_row", reason: `The statement gave ${found}.`, hint });
