// SSIS's DT_* types. Each is a column type with some limits of its own, and its values are that type's scalars,
// except that a DT_BOOL is true or false.
import type { ValueType } from "../../dsl/columns/column-type.js";

export interface DataType {
  readonly name: DataTypeName;
  /** Undefined for the result of an operator or a function, and for a column with no limit. */
  readonly length?: number;
  readonly precision?: number;
  readonly scale?: number;
  readonly codePage?: number;
}

type Family = "boolean" | "integer" | "decimal" | "float" | "string" | "guid" | "bytes" | "blob" | "date" | "time";

/** What a cast or a NULL must say about a type, in order, and the greatest value of each. */
type TypeParameters = Readonly<Partial<Record<"length" | "precision" | "scale" | "codePage", number>>>;

interface Description {
  readonly family: Family;
  readonly values: ValueType;
  readonly parameters?: TypeParameters;
  /** Digits in all, and after the point, where the type fixes them. */
  readonly precision?: number;
  readonly scale?: number;
}

const integer = (bits: 8 | 16 | 32 | 64, unsigned: boolean, precision: number): Description => ({
  family: "integer",
  values: bits === 64 ? { kind: "bigint", unsigned } : { kind: "int", bits, unsigned },
  precision,
});
const DECIMAL = { kind: "decimal", precision: 38, scale: 0 } as const;
const TIMESTAMP = { family: "date", values: { kind: "timestamp" } } as const;
const ANY_CODE_PAGE = 65535;

export const DATA_TYPES = {
  DT_BOOL: { family: "boolean", values: { kind: "boolean" } },
  DT_I1: integer(8, false, 3),
  DT_I2: integer(16, false, 5),
  DT_I4: integer(32, false, 10),
  DT_I8: integer(64, false, 19),
  DT_UI1: integer(8, true, 3),
  DT_UI2: integer(16, true, 5),
  DT_UI4: integer(32, true, 10),
  DT_UI8: integer(64, true, 20),
  DT_R4: { family: "float", values: { kind: "float", bits: 32 } },
  DT_R8: { family: "float", values: { kind: "float", bits: 64 } },
  DT_CY: { family: "decimal", values: DECIMAL, precision: 19, scale: 4 },
  DT_DECIMAL: { family: "decimal", values: DECIMAL, precision: 29, parameters: { scale: 28 } },
  DT_NUMERIC: { family: "decimal", values: DECIMAL, parameters: { precision: 38, scale: 38 } },
  DT_STR: { family: "string", values: { kind: "string" }, parameters: { length: 8000, codePage: ANY_CODE_PAGE } },
  DT_WSTR: { family: "string", values: { kind: "string" }, parameters: { length: 4000 } },
  DT_BYTES: { family: "bytes", values: { kind: "bytes" }, parameters: { length: 8000 } },
  DT_TEXT: { family: "blob", values: { kind: "string" }, parameters: { codePage: ANY_CODE_PAGE } },
  DT_NTEXT: { family: "blob", values: { kind: "string" } },
  DT_IMAGE: { family: "blob", values: { kind: "bytes" } },
  DT_GUID: { family: "guid", values: { kind: "uuid" } },
  DT_DATE: { ...TIMESTAMP, scale: 3 },
  DT_DBDATE: { family: "date", values: { kind: "date" } },
  DT_DBTIME: { family: "time", values: { kind: "time" } },
  DT_DBTIME2: { family: "time", values: { kind: "time" }, parameters: { scale: 7 } },
  DT_DBTIMESTAMP: { ...TIMESTAMP, scale: 3 },
  DT_DBTIMESTAMP2: { ...TIMESTAMP, parameters: { scale: 7 } },
  DT_DBTIMESTAMPOFFSET: { family: "date", values: { kind: "timestampOffset" }, parameters: { scale: 7 } },
  DT_FILETIME: { ...TIMESTAMP, scale: 7 },
} satisfies Record<string, Description>;

export type DataTypeName = keyof typeof DATA_TYPES;

const descriptionOf = (name: DataTypeName): Description => DATA_TYPES[name];

export const parametersOf = (name: DataTypeName): TypeParameters => descriptionOf(name).parameters ?? {};
export const familyOf = ({ name }: DataType): Family => descriptionOf(name).family;
export const precisionOf = (type: DataType): number => type.precision ?? descriptionOf(type.name).precision ?? 0;
/** Digits after the point, of a number or of a second. */
export const scaleOf = (type: DataType): number => type.scale ?? descriptionOf(type.name).scale ?? 0;

export const isInteger = (type: DataType): boolean => familyOf(type) === "integer";
export const isExact = (type: DataType): boolean => isInteger(type) || familyOf(type) === "decimal";
export const isNumber = (type: DataType): boolean => isExact(type) || familyOf(type) === "float";
export const isTemporal = (type: DataType): boolean => familyOf(type) === "date" || familyOf(type) === "time";
export const isUnsigned = ({ name }: DataType): boolean => name.startsWith("DT_UI");
/** The size of an integer or a float. */
export const byteWidthOf = ({ name }: DataType): number => Number(name.at(-1));

export function valueTypeOf(type: DataType): ValueType {
  if (familyOf(type) !== "decimal") return descriptionOf(type.name).values;
  return { kind: "decimal", precision: precisionOf(type), scale: scaleOf(type) };
}

/** The type that a column has inside an expression. */
export function dataTypeOf(type: ValueType): DataType {
  switch (type.kind) {
    case "int":
    case "bigint": {
      const bytes = ((type.kind === "int" && type.bits) || 64) / 8;
      return { name: `DT_${type.unsigned ? "UI" : "I"}${bytes}` as DataTypeName };
    }
    case "float":
      return { name: type.bits === 32 ? "DT_R4" : "DT_R8" };
    case "decimal":
      return { name: "DT_NUMERIC", precision: type.precision, scale: type.scale };
    case "string":
      return { name: "DT_WSTR" };
    case "uuid":
      return { name: "DT_GUID" };
    case "bytes":
      return { name: "DT_BYTES" };
    case "boolean":
      return { name: "DT_BOOL" };
    case "date":
      return { name: "DT_DBDATE" };
    case "time":
      return { name: "DT_DBTIME2", scale: 7 };
    case "timestamp":
      return { name: "DT_DBTIMESTAMP2", scale: 7 };
    case "timestampOffset":
      return { name: "DT_DBTIMESTAMPOFFSET", scale: 7 };
  }
}

/** The type as a cast would write it, without the parentheses. */
export function describeDataType(type: DataType): string {
  const parameters = Object.keys(parametersOf(type.name)).flatMap((key) => type[key as keyof TypeParameters] ?? []);
  return [type.name, ...parameters].join(",");
}
