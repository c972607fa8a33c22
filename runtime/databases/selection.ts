import { type Sql, sql } from "../../dsl/endpoints/sql.js";
import type { DatabaseColumn } from "../plan/database-column.js";
import type { GuardedColumn } from "../plan/guarded-column.js";
import type { Converter } from "../values/codecs.js";
import type { ValueReader } from "../values/row-converter.js";
import { cellReader } from "./cells.js";
import { matchColumn } from "./column-matching.js";
import type { Cell, Dialect } from "./dialect.js";
import { referenceReaders } from "./reference-reader.js";
import type { Relation } from "./relation.js";

export type Cells = readonly Cell[];

/** A relation as a source declares it: which column is which, the SQL that fetches some, and how their cells are read. */
export class Selection {
  readonly #relation: Relation;
  readonly #declared: readonly GuardedColumn[];
  readonly #dialect: Dialect;
  readonly #order: readonly string[];

  /** @param order The table's columns to order by. */
  constructor(relation: Relation, declared: readonly GuardedColumn[], dialect: Dialect, order: readonly string[]) {
    this.#relation = relation;
    this.#declared = declared;
    this.#dialect = dialect;
    this.#order = order;
  }

  columnFor(declared: GuardedColumn, among = this.#relation.columns ?? []): DatabaseColumn {
    return matchColumn(declared, among, this.#relation.title, "read");
  }

  /** The declared columns that are among some fields. */
  usedBy(fields: readonly { readonly name: string }[]): GuardedColumn[] {
    return this.#declared.filter(({ name }) => fields.some((field) => field.name === name));
  }

  /** Undefined if the relation is opaque. */
  select(used: readonly GuardedColumn[], condition?: Sql): Sql | undefined {
    const { from } = this.#relation;
    if (from === undefined) return undefined;
    const list = [...new Set(used.map((column) => this.columnFor(column)))].map((column) =>
      selected(column, this.#dialect),
    );
    const where = condition ? sql` where ${condition}` : sql``;
    // Qualified, as a bare name would mean an expression above.
    const keys = this.#order.map((name) => sql`${from}.${sql.identifier(name)}`);
    return sql`select ${list.length > 0 ? list : sql`1`} from ${from}${where}${keys.length > 0 ? sql` order by ${keys}` : sql``}`;
  }

  /**
   * @param result The columns that came, which are all that is known of a statement that `select` did not make.
   * @param as.isReference Each column then has a problem column too.
   */
  readersOf(
    used: readonly GuardedColumn[],
    result: readonly DatabaseColumn[],
    as: { isReference: boolean; isSelected: boolean },
  ): ValueReader<Cells> {
    const readers = new Map<string, Converter<Cells>>();
    for (const declared of used) {
      const found = this.columnFor(declared, result);
      const place = result.indexOf(found);
      const column = as.isSelected ? this.columnFor(declared) : found;
      const own = as.isReference
        ? referenceReaders(declared, column)
        : [[declared.name, cellReader(column, declared.type)] as const];
      for (const [name, read] of own) readers.set(name, (cells) => read(cells[place]));
    }
    return ({ name }) => readers.get(name) as Converter<Cells>;
  }
}

/** A column as an item of a select, under its own name. */
export function selected(column: DatabaseColumn, { selectExactly }: Dialect): Sql {
  const name = sql.identifier(column.name);
  const exact = selectExactly?.(name, column);
  return exact ? sql`${exact} as ${name}` : name;
}
