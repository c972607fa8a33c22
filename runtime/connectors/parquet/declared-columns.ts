// Finds each declared column in a Parquet file, and converts its values.
import {
  type Column,
  type ColumnType,
  describeType,
  type Schema,
  type ValueType,
} from "../../../dsl/columns/column-type.js";
import { RunError } from "../../../dsl/errors.js";
import type { Scalar } from "../../values/codec.js";
import { type Converter, castOf, codecOf, isCastable } from "../../values/codecs.js";
import { Problem, refuseNull } from "../../values/problem.js";
import { findColumns } from "../column-names.js";
import { holdsAll } from "../stored/stored-columns.js";
import { type FileColumn, invalidParquet } from "./parquet-file.js";
import { type Physical, type StoredType, storedTypeOf } from "./stored-types.js";

export interface FoundColumn {
  /** As the file spells it. */
  readonly name: string;
  readonly stored: StoredType;
  readonly convert: Converter<Physical | null>;
  /** Whether some value could be refused. */
  readonly canFail: boolean;
}

export function findDeclared(columns: readonly FileColumn[], declared: Schema, file: string): Map<string, FoundColumn> {
  const places = findColumns(
    columns.map(({ element }) => element.name),
    declared.map(({ name }) => name),
  );
  if (places instanceof Problem) {
    throw new RunError({ code: places.code, reason: places.reason.replace("header", "file"), ...places.details, file });
  }
  return new Map(declared.map((column, index) => [column.name, match(columns[places[index]], column, file)]));
}

export function storedTypeIn(file: string, { element }: FileColumn, declared?: ValueType): StoredType {
  try {
    return storedTypeOf(element, declared);
  } catch (error) {
    throw invalidParquet(file, error);
  }
}

export function nestedColumn(column: string, file: string): RunError {
  const reason = `The column ${JSON.stringify(column)} is nested (a list, a map or a struct), and a column must hold single values.`;
  const hint = "Leave it undeclared, or flatten it in the program that writes the file.";
  return new RunError({ code: "nested_column", reason, hint, file, column });
}

function match(found: FileColumn, { name: column, type }: Column, file: string): FoundColumn {
  const { element } = found;
  if (found.isNested) throw nestedColumn(column, file);
  const stored = storedTypeIn(file, found, type);
  const hasNulls = element.repetition_type !== "REQUIRED";
  // Bytes would be cast to their hexadecimal digits, which no one means by declaring text.
  const isReadable = isCastable(stored.type.kind, type.kind) && (stored.type.kind !== "bytes" || type.kind === "bytes");
  if (!isReadable && element.logical_type?.type !== "NULL") {
    const held = describeType({ ...stored.type, nullable: hasNulls });
    const reason = `The file holds the column ${JSON.stringify(column)} as ${held}, which cannot become ${describeType(type)}.`;
    const hint = "Declare it as it is stored, and convert it in a later step.";
    throw new RunError({ code: "type_mismatch", reason, hint, file, column });
  }
  const { decode } = stored;
  const change = changeOf(stored.type, type);
  return {
    name: element.name,
    stored,
    canFail: !stored.neverFails || change !== undefined || (hasNulls && !type.nullable),
    convert(value) {
      if (value === null) return type.nullable ? null : refuseNull();
      return change === undefined ? decode(value) : change(decode(value));
    },
  };
}

/** Undefined if every value stays as it is. */
function changeOf(from: ValueType, to: ColumnType): Converter<Scalar> | undefined {
  if (holdsAll(from, to) || (from.kind === "float" && to.kind === "float" && from.bits === 32)) return undefined;
  const isInteger = (type: ValueType) => type.kind === "int" || type.kind === "bigint";
  // The commonest case, as most writers make every integer 64 bits wide. It need not go by way of text.
  return isInteger(from) && isInteger(to) ? codecOf(to).accept : castOf(from, to);
}

/** A stored value for a reject: its canonical text, or if it has none, the number or the bytes that the file has. */
export function textOf({ type, decode }: StoredType, value: Physical | null): string | null {
  try {
    return value === null ? null : codecOf(type).format(decode(value));
  } catch {
    return value instanceof Uint8Array ? Buffer.from(value).toString("hex").toUpperCase() : String(value);
  }
}
