import { sqlError } from "../errors.ts";
import { collationNamed, DEFAULT_COLLATION } from "./collations.ts";

export const MAX = Number.POSITIVE_INFINITY;

const whole = (id, size, precision) => ({ family: "exact", id, size, precision, scale: 0, whole: true });
const temporal = (id, size, precision, scale) => ({ family: "temporal", id, size, precision, scale });

/**
 * From the highest precedence to the lowest. `id` is the system_type_id, `size` the bytes of a type of one size,
 * `limit` the longest length that can be declared, and `opaque` marks what cannot be compared.
 */
const TYPES = {
  geography: { family: "binary", id: 240, userId: 130, length: MAX, opaque: true },
  geometry: { family: "binary", id: 240, userId: 129, length: MAX, opaque: true },
  sql_variant: { family: "variant", id: 98, size: 8016 },
  xml: { family: "text", id: 241, length: MAX, wide: true, opaque: true },
  datetimeoffset: temporal(43),
  datetime2: temporal(42),
  datetime: temporal(61, 8, 23, 3),
  smalldatetime: temporal(58, 4, 16, 0),
  date: temporal(40, 3, 10, 0),
  time: temporal(41),
  float: { family: "float", id: 62, size: 8, precision: 53 },
  real: { family: "float", id: 59, size: 4, precision: 24 },
  decimal: { family: "exact", id: 106 },
  numeric: { family: "exact", id: 108 },
  money: { family: "exact", id: 60, size: 8, precision: 19, scale: 4 },
  smallmoney: { family: "exact", id: 122, size: 4, precision: 10, scale: 4 },
  bigint: whole(127, 8, 19),
  int: whole(56, 4, 10),
  smallint: whole(52, 2, 5),
  tinyint: whole(48, 1, 3),
  bit: whole(104, 1, 1),
  ntext: { family: "text", id: 99, size: 16, length: MAX, wide: true, opaque: true },
  text: { family: "text", id: 35, size: 16, length: MAX, opaque: true },
  image: { family: "binary", id: 34, size: 16, length: MAX, opaque: true },
  timestamp: { family: "binary", id: 189, length: 8, padded: true },
  uniqueidentifier: { family: "uuid", id: 36, size: 16 },
  nvarchar: { family: "text", id: 231, limit: 4000, wide: true },
  nchar: { family: "text", id: 239, limit: 4000, wide: true, padded: true },
  varchar: { family: "text", id: 167, limit: 8000 },
  char: { family: "text", id: 175, limit: 8000, padded: true },
  varbinary: { family: "binary", id: 165, limit: 8000 },
  binary: { family: "binary", id: 173, limit: 8000, padded: true },
};
export const TYPE_NAMES = Object.keys(TYPES);

const decimalSize = (precision) => (precision <= 9 ? 5 : precision <= 19 ? 9 : precision <= 28 ? 13 : 17);
export const timeSize = (scale) => (scale <= 2 ? 3 : scale <= 4 ? 4 : 5);
/** What these add to a time of day: bytes, and characters. */
const AROUND_TIME = { time: [0, 0], datetime2: [3, 11], datetimeoffset: [5, 18] };

/** A type from its name and the numbers in its brackets. */
export function typeOf(name, first, second) {
  if (name === "sysname") return typeOf("nvarchar", 128);
  if (name === "rowversion") return typeOf("timestamp");
  if (name === "integer") return typeOf("int");
  if (name === "float" && first <= 24) return typeOf("real");
  if (!TYPES[name]) throw sqlError(2715, name);
  const type = { name, ...TYPES[name] };
  const within = (size, least, most) => {
    if (size < least || size > most) throw sqlError(2717, size, name);
    return size;
  };
  if (type.family === "text" && name !== "xml") type.collation = collationNamed(DEFAULT_COLLATION);
  if (type.limit) type.length = first === MAX && !type.padded ? MAX : within(first ?? 1, 1, type.limit);
  if (isDecimal(type)) {
    type.precision = within(first ?? 18, 1, 38);
    type.scale = within(second ?? 0, 0, type.precision);
    type.size = decimalSize(type.precision);
  }
  if (hasScale(type)) {
    type.scale = within(first ?? 7, 0, 7);
    type.size = timeSize(type.scale) + AROUND_TIME[name][0];
    type.precision = 8 + (type.scale && type.scale + 1) + AROUND_TIME[name][1];
  }
  return type;
}

export const isDecimal = (type) => type.name === "decimal" || type.name === "numeric";
export const hasScale = (type) => type.name in AROUND_TIME;
/** As sys.columns gives it. */
export const maxLength = (type) => type.size ?? (type.length === MAX ? -1 : type.length * (type.wide ? 2 : 1));

export function declaration(type) {
  if (type.limit) return `${type.name}(${type.length === MAX ? "max" : type.length})`;
  if (isDecimal(type)) return `${type.name}(${type.precision},${type.scale})`;
  return hasScale(type) ? `${type.name}(${type.scale})` : type.name;
}

export const INT = typeOf("int");
export const BIGINT = typeOf("bigint");
export const BIT = typeOf("bit");
export const SYSNAME = typeOf("sysname");
export const TEXT = typeOf("nvarchar", MAX);
/** The literal NULL, which takes on any type. */
export const UNTYPED = { ...INT, untyped: true };

/** The type in which two values meet, to be compared or to share a column. */
export function commonType(a, b) {
  if (a.untyped || b.untyped) return a.untyped ? b : a;
  const [high, low] = TYPE_NAMES.indexOf(a.name) <= TYPE_NAMES.indexOf(b.name) ? [a, b] : [b, a];
  if (high.family !== low.family) return high;
  if (high.limit) return { ...high, length: Math.max(a.length, b.length), ...commonCollation(a, b) };
  if (hasScale(high)) return typeOf(high.name, Math.max(a.scale, low.name === "datetime" ? 7 : 0, b.scale));
  if (!isDecimal(high)) return high;
  const scale = Math.max(a.scale, b.scale);
  return typeOf(high.name, Math.min(38, Math.max(a.precision - a.scale, b.precision - b.scale) + scale), scale);
}

/** `strength` is 2 after COLLATE, 1 for a column, and absent for a literal or a variable. */
function commonCollation(a, b) {
  if (a.collation !== b.collation && a.strength && a.strength === b.strength) {
    throw sqlError(468, b.collation.name, a.collation.name);
  }
  const { collation, strength } = (b.strength ?? 0) > (a.strength ?? 0) ? b : a;
  return { collation, strength };
}
