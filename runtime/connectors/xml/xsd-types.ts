import type { ValueType } from "../../../dsl/columns/column-type.js";
import { MAX_PRECISION } from "../../../dsl/columns/t.js";
import type { Named } from "./paths.js";
import { XSD } from "./xml-parser.js";

const TEXT: ValueType = { kind: "string" };
const BIGINT: ValueType = { kind: "bigint" };
const BUILT_IN = new Map<string, ValueType>(
  Object.entries({
    boolean: { kind: "boolean" },
    byte: { kind: "int", bits: 8 },
    short: { kind: "int", bits: 16 },
    int: { kind: "int", bits: 32 },
    long: BIGINT,
    unsignedByte: { kind: "int", bits: 8, unsigned: true },
    unsignedShort: { kind: "int", bits: 16, unsigned: true },
    unsignedInt: { kind: "int", bits: 32, unsigned: true },
    unsignedLong: { kind: "bigint", unsigned: true },
    integer: BIGINT,
    positiveInteger: BIGINT,
    negativeInteger: BIGINT,
    nonPositiveInteger: BIGINT,
    nonNegativeInteger: BIGINT,
    decimal: { kind: "decimal", precision: MAX_PRECISION, scale: 10 },
    // As 32 bits, a float that was written with more digits would lose them.
    float: { kind: "float", bits: 64 },
    double: { kind: "float", bits: 64 },
    date: { kind: "date" },
    time: { kind: "time" },
    dateTime: { kind: "timestamp" },
    dateTimeStamp: { kind: "timestampOffset" },
    hexBinary: { kind: "bytes" },
  }),
);

/** The schemas that SQL Server writes import these types from a URL. Each is given as the built-in type that holds it. */
const SQL_TYPES = "http://schemas.microsoft.com/sqlserver/2004/sqltypes";
const SQL_NAMES = new Map(
  Object.entries({
    bit: "boolean",
    tinyint: "unsignedByte",
    smallint: "short",
    bigint: "long",
    numeric: "decimal",
    money: "decimal",
    smallmoney: "decimal",
    real: "float",
    datetime: "dateTime",
    datetime2: "dateTime",
    smalldatetime: "dateTime",
    datetimeoffset: "dateTimeStamp",
  }),
);

/** Undefined for a type that a schema must define. One with no column type of its own, such as `duration`, is text. */
export function builtInType({ uri, local }: Named): ValueType | undefined {
  if (uri !== XSD && uri !== SQL_TYPES) return undefined;
  return BUILT_IN.get((uri === SQL_TYPES && SQL_NAMES.get(local)) || local) ?? TEXT;
}

/** @param facet Gives a facet's value, if the restriction has it. */
export function restricted(base: ValueType, facet: (name: string) => number | undefined): ValueType {
  if (base.kind !== "decimal") return base;
  const [total, fraction] = [facet("totalDigits"), facet("fractionDigits")];
  // Either facet is only a most: all of the digits may come before the point.
  const scale = Math.min(fraction ?? Math.min(total ?? base.scale, base.scale), MAX_PRECISION);
  return {
    kind: "decimal",
    precision: Math.min(total === undefined ? MAX_PRECISION : total + scale, MAX_PRECISION),
    scale,
  };
}
