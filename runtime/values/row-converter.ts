import type { GuardedColumn } from "../plan/guarded-column.js";
import type { Scalar } from "./codec.js";
import { type Converter, converterOf } from "./codecs.js";
import { type Problem, problemOf, refuse } from "./problem.js";

/** Makes the function that takes one column's value out of a row. */
export type ValueReader<Row> = (column: GuardedColumn) => Converter<Row>;

export interface Verdict {
  readonly problem: Problem;
  readonly onError: "fail" | "redirect";
}

/** A row's verdict is its first bad value's, except that a column that must fail outranks one that redirects. */
export function graver(sofar: Verdict | undefined, next: Verdict): Verdict {
  return sofar === undefined || (sofar.onError === "redirect" && next.onError === "fail") ? next : sofar;
}

/** An object's property, never one that every object inherits, such as `constructor`. */
function propertyOf(row: object, name: string): unknown {
  return name in Object.prototype && !Object.hasOwn(row, name) ? undefined : (row as Record<string, unknown>)[name];
}

/** A missing key is null, unless it is there under another spelling: that would lose its value without a sign. */
function refuseOtherSpelling(values: object, name: string, declared: ReadonlySet<string>): void {
  const bare = (key: string) => key.replace(/[\s_-]/g, "").toLowerCase();
  const twin = Object.keys(values).find((key) => !declared.has(key) && bare(key) === bare(name));
  if (twin !== undefined)
    refuse("missing_column", twin, "is not spelled like the column", "Use one spelling for both.");
}

/** Reads columns from the objects of a program. */
export function objectReader(columns: readonly GuardedColumn[], origin: "computed" | "source"): ValueReader<object> {
  const declared = new Set(columns.map(({ name }) => name));
  return ({ name, type }) => {
    const convert = converterOf(type, origin);
    return (row) => {
      const value = propertyOf(row, name);
      if (value === undefined) refuseOtherSpelling(row, name, declared);
      // The program may fill the same bytes again before this row is written.
      return convert(origin === "computed" && value instanceof Uint8Array ? Uint8Array.from(value) : value);
    };
  };
}

/** Converts each declared column of a row, and applies the columns' `onError`. */
export class RowConverter<Row> {
  readonly #columns: readonly GuardedColumn[];
  readonly #converters: readonly Converter<Row>[];

  constructor(columns: readonly GuardedColumn[], readerOf: ValueReader<Row>) {
    this.#columns = columns;
    this.#converters = columns.map(readerOf);
  }

  convert(row: Row): (Scalar | null)[] | Verdict {
    const scalars: (Scalar | null)[] = [];
    let verdict: Verdict | undefined;
    for (let index = 0; index < this.#columns.length; index++) {
      try {
        scalars.push(this.#converters[index](row));
      } catch (thrown) {
        const { name, onError } = this.#columns[index];
        scalars.push(null);
        if (onError !== "null") verdict = graver(verdict, { problem: problemOf(thrown, name), onError });
      }
    }
    return verdict ?? scalars;
  }
}
