// A mark alone would miss a row that is committed after one with the same or a later mark. So the state is a floor some
// way below the newest rows, and the hashes of the rows above it, which each run reads again and leaves out.
import { type Sql, sql } from "../../dsl/endpoints/sql.js";
import { RunError } from "../../dsl/errors.js";
import { listed } from "../../dsl/wording.js";
import { findColumn } from "../databases/column-matching.js";
import type { Connection } from "../databases/connection.js";
import type { Database } from "../databases/database.js";
import type { RowSink } from "../databases/dialect.js";
import { describeRelation, type Origin, primaryKeyOf } from "../databases/relation.js";
import { Selection, selected } from "../databases/selection.js";
import { streamRows } from "../databases/stream-rows.js";
import type {
  BeginContext,
  Delivery,
  EndpointFacts,
  Participant,
  ReadRequest,
  SourceConnector,
} from "../plan/connectors.js";
import type { DatabaseColumn } from "../plan/database-column.js";
import type { GuardedColumn } from "../plan/guarded-column.js";
import { showValue } from "../values/problem.js";
import { Mark } from "./mark.js";
import { RememberedRows } from "./remembered-rows.js";
import { type Hashes, parseState, type WatermarkState } from "./state-format.js";
import { changeGap, type Keeping, replacing } from "./state-store.js";

interface WatermarkSettings {
  readonly origin: Origin;
  readonly columns: readonly GuardedColumn[];
  readonly column: string;
  readonly key: readonly string[] | undefined;
  readonly from: string | undefined;
  readonly lookback: number;
  /** Whether the flow's loads all go by key, so that a row which has changed under one mark can be given again. */
  readonly isIdempotent: boolean;
  /** What its state says that it is of, and whether to take the word of one that says otherwise. */
  readonly source: string;
  readonly isSameSource: boolean;
  readonly keeping: Keeping;
  readonly mustNotWrite: boolean;
}

interface Probed {
  readonly selection: Selection;
  readonly from: Sql;
  readonly all: readonly DatabaseColumn[];
  readonly declared: readonly DatabaseColumn[];
  readonly mark: Mark;
  readonly key: readonly DatabaseColumn[];
}

export class WatermarkSource implements SourceConnector<Probed> {
  readonly paths: readonly string[];
  readonly format = { kind: "batches" } as const;
  readonly #database: Database;
  readonly #settings: WatermarkSettings;
  #probed: Probed[] = [];
  #before: Partial<WatermarkState>;
  #next: Partial<WatermarkState> = {};
  /** Set if the greatest mark has gone, so that it and those below may have been given out again. */
  #hasLostTop = false;

  constructor(database: Database, settings: WatermarkSettings) {
    const { store, name } = settings.keeping;
    this.paths = store.pathsOf(name);
    this.#database = database;
    this.#settings = settings;
    this.#before = { floor: settings.from };
    database.uses.add("read");
  }

  get mustBeDrained(): boolean {
    return this.#database.mustBeDrained;
  }

  probe(): Promise<EndpointFacts> {
    const { origin, columns, column, isIdempotent } = this.#settings;
    return this.#database.probe(async (connection) => {
      const relation = await describeRelation(connection, origin);
      const { from, title } = relation;
      if (from === undefined) {
        const reason = "A watermark adds its own condition, so it needs a table or a plain select.";
        throw new RunError({ code: "invalid_endpoint", reason, hint: "Leave any order by out, or read from a view." });
      }
      const selection = new Selection(relation, columns, connection.dialect, []);
      const all = relation.columns ?? [];
      const own = columns.find(({ name }) => name === column) as GuardedColumn;
      const mark = new Mark(own, selection.columnFor(own), from, connection.dialect);
      const keyNames = this.#settings.key ?? (await primaryKeyOf(connection, relation));
      if (keyNames === undefined && !isIdempotent) {
        const reason = `${title} has no primary key, so a row that has changed could not be told from a new one.`;
        const hint = "Name the columns that identify a row as key. If rows never change, key: [] will do.";
        throw new RunError({ code: "invalid_option", reason, hint });
      }
      const key = (keyNames ?? []).map((name) => findColumn(name, all, title));
      this.#probed = [{ selection, from, all, declared: columns.map((each) => selection.columnFor(each)), mark, key }];
      return { format: this.format };
    });
  }

  async begin({ files }: BeginContext): Promise<Participant | undefined> {
    const { source, isSameSource, keeping } = this.#settings;
    const { name, store, saves } = keeping;
    if (saves) keeping.checkPlace();
    const text = await store.read(name);
    if (text !== undefined)
      this.#before = parseState<WatermarkState>(text, name, {
        kind: "watermark",
        source: isSameSource ? undefined : source,
      });
    this.#next = {
      kind: "watermark",
      source,
      ...(await this.#database.read((connection) => this.#findMarks(connection), this.#settings)),
    };
    return saves
      ? store.save({ name, next: replacing(name, text, () => this.#next as WatermarkState), files })
      : undefined;
  }

  partitions(): Probed[] {
    return this.#probed;
  }

  read({ selection, from, declared, mark, key }: Probed, request: ReadRequest): AsyncIterable<Delivery> {
    const used = selection.usedBy(request.layout.fields);
    const fetched = [...new Set(used.map((column) => selection.columnFor(column)))];
    const placeOf = (column: DatabaseColumn) =>
      fetched.includes(column) ? fetched.indexOf(column) : fetched.push(column) - 1;
    const isByKey = key.length > 0 && !this.#settings.isIdempotent;
    const seen = new RememberedRows(
      [...new Set([...key, ...(isByKey ? [mark.column] : declared)])],
      this.#seenBefore,
      placeOf,
    );
    const values = this.#isMarkTheKey
      ? new RememberedRows(declared, this.#found(this.#before.values), placeOf)
      : undefined;
    const checksReuse = this.#hasLostTop && this.#found(this.#before.values) !== undefined;
    const order = key.filter((column) => column !== mark.column).map(({ name }) => sql.identifier(name));
    const statement = sql`select ${fetched.map((column) => selected(column, this.#database.dialect))},
        case when ${mark.notBelow(this.#next.floor)} then 1 else 0 end
      from ${from} where ${mark.notBelow(this.#before.floor)} order by ${[mark.order, ...order]}`;
    const newRowsTo = (sink: RowSink): RowSink => ({
      columns: () => sink.columns(fetched),
      row: (cells) => {
        if (Number(cells[fetched.length]) === 1) for (const rows of [seen, values]) rows?.remember(cells);
        if (!seen.recall(cells)) return sink.row(cells);
        if (checksReuse && !values?.recall(cells))
          throw this.#goneBack(
            `The newest ${showValue(mark.column.name)} has gone, and an older one has other values. Marks may have been used again`,
          );
        return undefined;
      },
    });
    return streamRows(
      request,
      async (sink, signal) => {
        await this.#database.read((connection) => connection.run(statement, newRowsTo(sink)), {
          ...this.#settings,
          signal,
        });
        this.#next = { ...this.#next, seen: seen.stored, values: values?.stored };
      },
      (result) => selection.readersOf(used, result, { isReference: false, isSelected: true }),
    );
  }

  async #findMarks(connection: Connection): Promise<Pick<WatermarkState, "floor" | "wasReached" | "top">> {
    const { lookback, isSameSource } = this.#settings;
    const [{ mark }] = this.#probed;
    const { floor, wasReached, top } = this.#before;
    const newest = await mark.ofNewest(connection, lookback, floor);
    if (newest === undefined && wasReached && !isSameSource && (await mark.hasFallenBelow(connection, floor as string)))
      throw this.#goneBack(
        `Every row's ${showValue(mark.column.name)} is below ${floor}, which earlier runs had passed`,
      );
    const marks = { floor: newest ?? floor, wasReached: newest !== undefined || wasReached };
    if (!this.#isMarkTheKey) return marks;
    this.#hasLostTop = top !== undefined && !isSameSource && (await mark.hasFallenBelow(connection, top));
    return { ...marks, top: await mark.ofNewest(connection, 1, marks.floor) };
  }

  /** If so, a row that takes the mark of a deleted one would pass for that one. */
  get #isMarkTheKey(): boolean {
    const [{ key, mark }] = this.#probed;
    return !this.#settings.isIdempotent && key.length === 1 && key[0] === mark.column;
  }

  /** Without a column that they were hashed by, they cannot be known again. That is harmless only to loads by key. */
  get #seenBefore() {
    const { seen } = this.#before;
    const found = this.#found(seen);
    if (found !== undefined || seen === undefined || this.#settings.isIdempotent) return found;
    const reason = `The state ${showValue(this.#settings.keeping.name)} knows its rows by ${listed(seen.columns)}, and the source lacks some of those.`;
    throw new RunError({ code: "state_mismatch", reason, hint: "Keep them for one run, in which key names others." });
  }

  #found(stored: Hashes | undefined) {
    const columns = stored?.columns.flatMap((name) => this.#probed[0].all.find((column) => column.name === name) ?? []);
    return stored && columns?.length === stored.columns.length ? { ...stored, columns } : undefined;
  }

  #goneBack(sign: string): RunError {
    const name = showValue(this.#settings.keeping.name);
    return changeGap(
      `${sign}. New rows would not be read.`,
      `If the table was restored or numbered anew, remove the state ${name} and load it again. If rows were only deleted, set sameSource: true.`,
    );
  }
}
