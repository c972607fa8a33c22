import {
  type Column,
  describeType,
  type ExactType,
  type Schema,
  scaleOf,
  type ValueType,
} from "../../../dsl/columns/column-type.js";
import { didYouMean } from "../../../dsl/did-you-mean.js";
import { RunError } from "../../../dsl/errors.js";
import type { Units } from "../../../dsl/values/units.js";
import { type Span, sizeOf } from "../../batch/block.js";
import type { Stored } from "../../batch/records.js";
import type { Heap } from "../../memory/heap.js";
import type { Scalar } from "../../values/codec.js";
import { type Converter, castOf, codecOf, EXACT_NUMBERS } from "../../values/codecs.js";
import { rangeOf } from "../../values/number-codecs.js";
import { refuseNull } from "../../values/problem.js";
import type { StoredFormat } from "./stored-format.js";

const isExact = (type: ValueType): type is ExactType => EXACT_NUMBERS.includes(type.kind);

/** Whether each value of one type is exactly a value of the other, or plainly not. Floats of two widths would round. */
function isConvertible(from: ValueType, to: ValueType): boolean {
  if (from.kind === "float" && to.kind === "float") return from.bits === to.bits;
  return from.kind === to.kind || (isExact(from) && isExact(to));
}

/** Whether every value of one type is, as it stands, a value of the other. Nulls are not considered. */
export const holdsAll = (from: ValueType, to: ValueType): boolean =>
  isConvertible(from, to) && unchangedTest(from, to) === undefined;

/** The columns that a cache or a raw file holds, and how declared columns are read from them. */
export class StoredColumns {
  readonly schema: Schema;
  readonly #noun: string;
  readonly #file: string | undefined;
  readonly #heap: Heap;

  constructor({ noun }: StoredFormat, schema: Schema, file: string | undefined, heap: Heap) {
    this.#noun = noun;
    this.schema = schema;
    this.#file = file;
    this.#heap = heap;
  }

  /** Where a declared column is in a stored row. Refuses one that is missing, or of another kind. */
  indexOf({ name: column, type }: Column): number {
    const file = this.#file;
    const names = this.schema.map(({ name }) => name);
    const index = names.indexOf(column);
    if (index < 0) {
      const reason = `The ${this.#noun} has no column ${JSON.stringify(column)}.`;
      throw new RunError({ code: "missing_column", reason, hint: didYouMean(column, names), file, column });
    }
    const stored = this.schema[index].type;
    if (isConvertible(stored, type)) return index;
    const reason = `The ${this.#noun} holds the column ${JSON.stringify(column)} as ${describeType(stored)}, not ${describeType(type)}.`;
    const hint = `Declare it as it is stored, or write the ${this.#noun} again.`;
    throw new RunError({ code: "type_mismatch", reason, hint, file, column });
  }

  readerOf(column: Column): Converter<readonly Stored[]> {
    const index = this.indexOf(column);
    const from = this.schema[index].type;
    const isUnchanged = unchangedTest(from, column.type);
    const cast = castOf(from, column.type);
    const { nullable } = column.type;
    return (row) => {
      const value = row[index];
      if (value === null) return nullable ? null : refuseNull();
      // A span passes for a scalar: all that is done with it is to write it to a record, which takes either.
      return isUnchanged === undefined || isUnchanged(value) ? (value as Scalar) : cast(this.#scalarOf(value, from));
    };
  }

  /** A stored row as JSON, with each value as its canonical text. */
  rawOf(row: readonly Stored[]): string {
    const entries = this.schema.map(({ name, type }, index) => {
      const value = row[index];
      return [name, value === null ? null : codecOf(type).format(this.#scalarOf(value, type))];
    });
    return JSON.stringify(Object.fromEntries(entries));
  }

  #scalarOf(value: NonNullable<Stored>, { kind }: ValueType): Scalar {
    if (value instanceof Uint8Array) return String(value);
    if (kind !== "string" && kind !== "bytes" && kind !== "uuid") return value as Scalar;
    const { start, end } = value as Span;
    return kind === "bytes" ? this.#heap.values.decodeBytes(start, end) : this.#heap.values.decodeText(start, end);
  }
}

/** A quick test that a stored value is, as it stands, a value of the declared type. Undefined if all are. */
function unchangedTest(from: ValueType, to: ValueType): ((value: Stored) => boolean) | undefined {
  if (from.kind === "string" && to.kind === "string") {
    const { maxLength = Infinity } = to;
    return (from.maxLength ?? Infinity) <= maxLength ? undefined : (text) => sizeOf(text as Span) <= maxLength;
  }
  if (!isExact(from) || !isExact(to)) return undefined;
  if (scaleOf(from) !== scaleOf(to)) return () => false;
  const [[storedLeast, storedMost], [least, most]] = [rangeOf(from), rangeOf(to)];
  if (storedLeast >= least && storedMost <= most) return undefined;
  return (units) => (units as Units) >= least && (units as Units) <= most;
}
