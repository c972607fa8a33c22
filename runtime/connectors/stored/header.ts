// The first frame of a cache or a raw file: its columns, as JSON.
import type { Column, Schema, ValueType } from "../../../dsl/columns/column-type.js";
import type { DeclaredType } from "../../../dsl/columns/declared-type.js";
import { t } from "../../../dsl/columns/t.js";

/** Spelled out, so that the stored bytes do not follow changes to the engine's own description of a type. */
const STORED_KEYS = ["name", "kind", "nullable", "maxLength", "bits", "unsigned", "precision", "scale"];

/** @param more What a format keeps beside its columns. */
export function encodeHeader(schema: Schema, more: object = {}): Uint8Array {
  const columns = schema.map(({ name, type }) => ({
    ...type,
    name,
    unsigned: ("unsigned" in type && type.unsigned) || undefined,
  }));
  return Buffer.from(JSON.stringify({ columns: JSON.parse(JSON.stringify(columns, STORED_KEYS)), ...more }));
}

/** Undefined if the text is not a header. */
export function decodeHeader(text: string): Schema | undefined {
  try {
    const columns: Schema = JSON.parse(text).columns.map(columnOf);
    return columns.length > 0 && new Set(columns.map(({ name }) => name)).size === columns.length ? columns : undefined;
  } catch {
    return undefined;
  }
}

function columnOf(stored: ValueType & { name: unknown; nullable: unknown }): Column {
  const { name, nullable } = stored;
  if (typeof name !== "string" || typeof nullable !== "boolean") throw new TypeError("Not a column.");
  return { name, type: { ...declare(stored).type, nullable } };
}

/** The builders refuse limits that no type has. */
function declare(type: ValueType): DeclaredType {
  switch (type.kind) {
    case "string":
      return t.string(type.maxLength);
    case "int":
      return t.int(type.bits, type);
    case "bigint":
      return t.bigint(type);
    case "float":
      return t.float(type.bits);
    case "decimal":
      return t.decimal(type.precision, type.scale);
    default:
      if (!Object.hasOwn(t, type.kind)) throw new TypeError("Not a type.");
      return t[type.kind]();
  }
}
