/** What a step does with a row that it cannot process: stop the run, send the row to `.errors`, or use null. */
export type OnError = "fail" | "redirect" | "null";

/** The kind of value a column holds, with its limits. */
export type ValueType =
  | { readonly kind: "string"; readonly maxLength?: number; readonly onTruncate?: "cut" }
  | { readonly kind: "int"; readonly bits?: 8 | 16 | 32; readonly unsigned?: boolean }
  | { readonly kind: "bigint"; readonly unsigned?: boolean }
  | { readonly kind: "float"; readonly bits: 32 | 64 }
  | { readonly kind: "decimal"; readonly precision: number; readonly scale: number }
  | { readonly kind: "uuid" }
  | { readonly kind: "bytes" }
  | { readonly kind: "boolean" }
  | { readonly kind: "date" }
  | { readonly kind: "time" }
  | { readonly kind: "timestamp" }
  | { readonly kind: "timestampOffset" };

export type ExactType = Extract<ValueType, { kind: "int" | "bigint" | "decimal" }>;

export type Kind = ValueType["kind"];

/** A column's type as plain data, which plans carry between threads. */
export type ColumnType = ValueType & { readonly nullable: boolean; readonly onError?: OnError };

export interface Column {
  readonly name: string;
  readonly type: ColumnType;
}

/** Columns in their order. */
export type Schema = readonly Column[];

/** The digits after the point, which only a decimal has. */
export const scaleOf = (type: ValueType): number => (type.kind === "decimal" ? type.scale : 0);

/** The type as a user would declare it, such as `t.decimal(10, 2).nullable()`. */
export function describeType(type: ColumnType): string {
  return `t.${type.kind}(${typeArguments(type).join(", ")})${type.nullable ? ".nullable()" : ""}`;
}

/** The same, leaving out whether it is nullable. */
export const describeValueType = (type: ValueType): string => describeType({ ...type, nullable: false });

function typeArguments(type: ValueType): (string | number)[] {
  const unsigned = "unsigned" in type && type.unsigned ? ["{ unsigned: true }"] : [];
  switch (type.kind) {
    case "string":
      return type.maxLength === undefined ? [] : [type.maxLength];
    case "int":
      return type.bits === undefined ? [] : [type.bits, ...unsigned];
    case "bigint":
      return unsigned;
    case "float":
      return type.bits === 32 ? [32] : [];
    case "decimal":
      return [type.precision, type.scale];
    default:
      return [];
  }
}
