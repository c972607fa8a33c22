// SQLite keeps any value in any column, and turns text that looks like a number into one unless the type's name says TEXT.
import type { ValueType } from "../../../dsl/columns/column-type.js";
import type { DatabaseColumn } from "../../plan/database-column.js";
import type { Scalar } from "../../values/codec.js";
import { codecOf } from "../../values/codecs.js";
import { int64Of } from "../../values/column-fit.js";
import { columnReader, decimalHolding, type Holding, integerNative, plain } from "../native-types.js";

export type Bindable = string | number | bigint | Uint8Array | null;

/** Such a value can be written in several ways, which SQLite does not take for equal. */
const spelled = (type: ValueType) => (): Holding => ({ type, isUnsearchable: true });

const number = (precision?: number, scale?: number): Holding => ({
  ...decimalHolding(precision, scale),
  limits: { keepsNumbersInBinary: true, refuses: ["NaN"] },
  isUnsearchable: true,
});

export const columnOf = columnReader(
  {
    boolean: spelled({ kind: "boolean" }),
    bool: spelled({ kind: "boolean" }),
    uuid: spelled({ kind: "uuid" }),
    date: plain({ kind: "date" }),
    time: spelled({ kind: "time" }),
    datetime: spelled({ kind: "timestamp" }),
    timestamp: spelled({ kind: "timestamp" }),
    timestamp_offset: spelled({ kind: "timestampOffset" }),
    decimal_text: (precision, scale) => ({ ...decimalHolding(precision, scale), isUnsearchable: true }),
    decimal: number,
    numeric: number,
  },
  // SQLite's own rules for a column's affinity, in its order.
  (name): Holding => {
    if (name.includes("int")) return { type: { kind: "bigint" } };
    if (/char|clob|text/.test(name)) return { type: { kind: "string" } };
    if (name.includes("blob")) return { type: { kind: "bytes" }, isUnsearchable: true };
    if (/real|floa|doub/.test(name)) return { type: { kind: "float", bits: 64 }, limits: { refuses: ["NaN"] } };
    return {
      type: { kind: "string" },
      takes: "anything",
      limits: { keepsNumbersInBinary: name !== "", refuses: ["NaN"] },
    };
  },
);

const NATIVES = {
  string: "TEXT",
  boolean: "BOOLEAN",
  float: "REAL",
  uuid: "UUID",
  bytes: "BLOB",
  date: "DATE",
  time: "TIME",
  timestamp: "TIMESTAMP",
  timestampOffset: "TIMESTAMP_OFFSET",
};

export function nativeOf(type: ValueType): string {
  if (type.kind === "decimal") return `DECIMAL_TEXT(${type.precision},${type.scale})`;
  if (type.kind !== "int" && type.kind !== "bigint") return NATIVES[type.kind];
  return integerNative(type).startsWith("decimal") ? "DECIMAL_TEXT(20,0)" : "INTEGER";
}

/** Numbers of this many digits keep their order and their differences as doubles. */
export const FLOAT_DIGITS = 15;

/** Whether SQLite keeps all of a number's digits, as an integer or as a double. */
export const survivesAsNumber = (text: string): boolean =>
  (!text.includes(".") && int64Of(text) !== undefined) ||
  text.replace(/\D/g, "").replace(/^0+|0+$/g, "").length <= FLOAT_DIGITS;

/** Makes the function that gives a value as the driver takes it. It binds a number as a double, so integers are bigints. */
export function binderOf(type: ValueType, column: DatabaseColumn | undefined): (value: Scalar) => Bindable {
  const { format } = codecOf(type);
  switch (type.kind) {
    case "float":
    case "bytes":
      return (value) => value as Bindable;
    case "boolean":
      return (value) => BigInt(value as number);
    case "int":
    case "bigint":
    case "decimal": {
      if (column?.limits?.keepsNumbersInBinary) return (value) => int64Of(format(value)) ?? Number(format(value));
      if (column?.type.kind !== "decimal")
        return (value) => (type.kind === "decimal" ? undefined : int64Of(String(value))) ?? format(value);
      // At the column's scale, so that equal numbers are equal text.
      const stored = codecOf(column.type);
      return (value) => (column.takes ? format(value) : stored.format(stored.parse(format(value))));
    }
    default:
      return format;
  }
}
