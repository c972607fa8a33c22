import { type Sql, sql } from "../../dsl/endpoints/sql.js";
import type {
  DatabaseFacts,
  Delivery,
  EndpointFacts,
  ReadRequest,
  SearchRequest,
  SourceConnector,
} from "../plan/connectors.js";
import type { GuardedColumn } from "../plan/guarded-column.js";
import type { Scalar } from "../values/codec.js";
import type { Converter } from "../values/codecs.js";
import type { Connection } from "./connection.js";
import type { Database } from "./database.js";
import type { RowSink, Statistics } from "./dialect.js";
import { isSearchable, keyCondition } from "./key-search.js";
import { describeRelation, type Origin } from "./relation.js";
import { type Cells, Selection } from "./selection.js";
import { bound, filled, nameOfTable } from "./statement.js";
import { asSubquery, onlyReads } from "./statement-shape.js";
import { noResult, streamRows } from "./stream-rows.js";

interface SourceSettings {
  readonly origin: Origin;
  readonly columns: readonly GuardedColumn[];
  /** Whether the compiler has a choice to make that depends on its size. */
  readonly needsStatistics: boolean;
  readonly mustNotWrite: boolean;
  /** Set for a lookup's reference. */
  readonly reference?: { readonly needsOrder: boolean; readonly query?: Sql };
}

/** A table or a statement's result, to be read whole or searched. */
export class DatabaseSource implements SourceConnector<Selection> {
  readonly paths = [];
  readonly format = { kind: "batches" } as const;
  readonly #database: Database;
  readonly #settings: SourceSettings;
  #selections: Selection[] = [];
  /** The source's and a lookup's own, as the database takes them. */
  #statements: { readonly whole?: Sql; readonly search?: Sql } = {};

  constructor(database: Database, settings: SourceSettings) {
    const { origin } = settings;
    this.#database = database;
    this.#settings = settings;
    database.uses.add("statement" in origin && !asSubquery(origin.statement, database.dialect) ? "call" : "read");
  }

  get mayHaveEffects(): boolean {
    const { origin, reference } = this.#settings;
    return ["statement" in origin ? origin.statement : undefined, reference?.query].some(
      (one) => one && !onlyReads(one),
    );
  }

  get session(): { database: string; role?: string; isPrivate: boolean } {
    const { title, role, shared, isRetained } = this.#database;
    return { database: title, role, isPrivate: shared !== undefined || isRetained };
  }

  get mustBeDrained(): boolean {
    return this.#database.mustBeDrained;
  }

  probe(): Promise<EndpointFacts> {
    const { origin, columns, needsStatistics, reference } = this.#settings;
    return this.#database.probe(async (connection) => {
      const { dialect } = connection;
      const relation = await describeRelation(connection, origin);
      const { table } = relation;
      const { rows, indexes }: Statistics =
        table && needsStatistics ? await dialect.statistics(connection, table) : { indexes: [] };
      const order = reference?.needsOrder ? indexes.find(({ isPrimary }) => isPrimary)?.columns : undefined;
      const selection = new Selection(relation, columns, dialect, order ?? []);
      const pairs = relation.columns
        ? columns.map((declared) => ({ declared, column: selection.columnFor(declared) }))
        : [];
      for (const { column } of pairs)
        if (column.isComputed && table)
          await connection.vetted(sql`select ${sql.identifier(column.name)} from ${nameOfTable(table.name)}`);
      const declaredName = (name: string) => pairs.find(({ column }) => column.name === name)?.declared.name ?? null;
      const database: DatabaseFacts = {
        dialect: dialect.name,
        kind: table ? "table" : relation.from ? "query" : "opaque",
        indexes: indexes.map((index) => ({ ...index, columns: index.columns.map(declaredName) })),
        searchable: pairs.flatMap(({ declared, column }) => (isSearchable(declared, column) ? declared.name : [])),
        isCommanded: this.#database.isCommanded,
      };
      this.#selections = [selection];
      const search = reference?.query && (await origin.language.translate(connection, reference.query, columns));
      this.#statements = { whole: relation.statement, search };
      return { format: this.format, rows, database };
    });
  }

  partitions(): Selection[] {
    return this.#selections;
  }

  read(selection: Selection, request: ReadRequest): AsyncIterable<Delivery> {
    const { columns, reference, mustNotWrite } = this.#settings;
    const used = selection.usedBy(request.layout.fields);
    const selected = selection.select(used);
    const manner = { isReference: reference !== undefined, isSelected: selected !== undefined };
    // What an opaque statement gives may be known only now, so every declared column is looked for.
    const statement = selected ?? (this.#statements.whole as Sql);
    return streamRows(
      request,
      (sink, signal) => this.#database.read((connection) => connection.run(statement, sink), { signal, mustNotWrite }),
      (result) => selection.readersOf(selected ? used : columns, result, manner),
    );
  }

  async search(request: SearchRequest, onRow: (values: (Scalar | null)[]) => void): Promise<void> {
    const [selection] = this.#selections;
    const used = selection.usedBy(request.fields);
    const statement = this.#searchFor(selection, used, request);
    if (statement === undefined) return;
    let readers: Converter<Cells>[] | undefined;
    const sink: RowSink = {
      columns: (result) => {
        const isSelected = this.#settings.reference?.query === undefined;
        const readerOf = selection.readersOf(used, result, { isReference: true, isSelected });
        readers = request.fields.map((field) => readerOf({ ...field, onError: "fail" }));
      },
      row: (cells) => void onRow((readers ?? []).map((read) => read(cells))),
    };
    const { transaction, readsApart } = this.#database;
    const isUsers = this.#statements.search !== undefined;
    const ask = async (connection: Connection) =>
      connection.run(isUsers ? await connection.vetted(statement) : statement, sink);
    // Once a load has begun, another connection could wait for its locks for ever.
    if (transaction.hasBegun && !readsApart) await transaction.use(ask);
    else await this.#database.read(ask, this.#settings);
    if (readers === undefined) throw noResult();
  }

  #searchFor(selection: Selection, used: readonly GuardedColumn[], { key, keys }: SearchRequest): Sql | undefined {
    const declared = key.map((name) => used.find((column) => column.name === name) as GuardedColumn);
    const query = this.#statements.search;
    if (query !== undefined) {
      const statement = filled(query, ({ name }) => {
        const index = key.indexOf(name);
        return sql`${keys.map((values) => bound({ type: declared[index].type, value: values[index] }))}`;
      });
      return this.#settings.origin.language.typed(statement, this.#database.dialect);
    }
    const pairs = declared.map((column) => ({ type: column.type, column: selection.columnFor(column) }));
    const condition = keyCondition(pairs, keys);
    return condition && selection.select(used, condition);
  }
}
