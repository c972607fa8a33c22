import type { ColumnDescription, ColumnOrigin } from "../../../compiler/explain/description.js";
import type { Column, Table, TablePlace } from "../browser/page-data.js";

/** Holds each distinct value once. */
class Interned<Value> {
  readonly values: Value[] = [];
  readonly #indexes = new Map<string, number>();

  indexOf(value: Value): number {
    const key = JSON.stringify(value);
    const index = this.#indexes.get(key) ?? this.values.push(value) - 1;
    this.#indexes.set(key, index);
    return index;
  }
}

/** Origins are kept relative to their table, so a column that is passed on is the same at every step. */
export class ColumnStore {
  readonly columns = new Interned<Column>();
  readonly lists = new Interned<readonly number[]>();

  add(
    columns: readonly ColumnDescription[],
    placeOf: (origin: ColumnOrigin) => TablePlace,
  ): Pick<Table, "columns" | "reads"> {
    const reads = new Interned<TablePlace>();
    const list = columns.map(({ name, type, isUsed, from }) =>
      this.columns.indexOf({
        name,
        type,
        isUsed,
        from: from.map((origin) => [reads.indexOf(placeOf(origin)), origin.column, origin.how]),
      }),
    );
    return { columns: this.lists.indexOf(list), reads: reads.values };
  }
}
