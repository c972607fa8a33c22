// Values by family: exact, a bigint of the type's smallest unit; float, a number; text and uuid, a string;
// binary, a Buffer; temporal, see calendar.ts; variant, { type, value }.
import { sqlError, unsupported } from "../errors.ts";
import { divide, formatMoment, inRange, parseMoment, roundTo, YEAR_1900 } from "./calendar.ts";
import { natural } from "./collations.ts";
import { isDecimal, MAX, TEXT } from "./types.ts";

const power = (digits) => 10n ** BigInt(digits);

export function holds(type, value) {
  if (isDecimal(type)) return (value < 0n ? -value : value) < power(type.precision);
  if (type.size === 1) return value >= 0n && value <= (type.name === "bit" ? 1n : 255n);
  return BigInt.asIntN(type.size * 8, value) === value;
}

export function format(value, type) {
  if (value === null) return null;
  if (type.family === "variant") return format(value.value, value.type);
  if (type.family === "temporal") return formatMoment(value, type);
  if (type.family === "binary") return `0x${value.toString("hex").toUpperCase()}`;
  if (type.family !== "exact" || type.scale === 0) return String(value);
  const digits = String(value < 0n ? -value : value).padStart(type.scale + 1, "0");
  return `${value < 0n ? "-" : ""}${digits.slice(0, -type.scale)}.${digits.slice(-type.scale)}`;
}

export function rescale(value, scale, to) {
  if (to.name === "bit") return value === 0n ? 0n : 1n;
  const unit = power(Math.abs(to.scale - scale));
  const result = to.scale >= scale ? value * unit : to.whole ? value / unit : divide(value, unit);
  if (!holds(to, result)) throw sqlError(8115, "expression", to.name);
  return result;
}

function parseExact(text, from, to) {
  const match = /^ *([+-]?\d+)(?:\.(\d*))? *$/.exec(text);
  if (!match || (to.whole && match[2] && from.family === "text")) throw sqlError(245, from.name, text, to.name);
  return rescale(BigInt(match[1] + (match[2] ?? "")), match[2]?.length ?? 0, to);
}

function toFloat(number, from, to) {
  if (Number.isNaN(number)) throw sqlError(245, from.name, number, to.name);
  const result = to.name === "real" ? Math.fround(number) : number;
  if (!Number.isFinite(result)) throw sqlError(8115, "expression", to.name);
  return result;
}

function toMoment(value, from, to) {
  const result = roundTo(from.name === "time" ? { ticks: YEAR_1900 + value.ticks, offset: 0 } : value, to);
  if (!inRange(result, to)) throw sqlError(242, from.name, to.name);
  return result;
}

function toUuid(text, from, to) {
  if (!/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text)) throw sqlError(245, from.name, text, to.name);
  return text.toUpperCase();
}

function toText(value, from, to) {
  if (from.family === "temporal" && /^(small)?datetime$/.test(from.name)) throw unsupported("datetime as text");
  const text = format(value, from);
  return to.wide ? text : to.collation.decode(to.collation.encode(text));
}

/** By the family converted to, then the family converted from. */
const CONVERSIONS = {
  exact: {
    exact: (value, from, to) => rescale(value, from.scale, to),
    float: (value, from, to) => parseExact(Math.abs(value) < 1e21 ? value.toFixed(40) : `${BigInt(value)}`, from, to),
    text: parseExact,
  },
  float: {
    exact: (value, from, to) => toFloat(Number(format(value, from)), from, to),
    float: toFloat,
    text: (value, from, to) => toFloat(Number(value), from, to),
  },
  temporal: { temporal: toMoment, text: (value, from, to) => toMoment(parseMoment(value), from, to) },
  uuid: { uuid: (value) => value, text: toUuid },
  text: { text: toText, exact: toText, float: toText, temporal: toText, uuid: toText },
  binary: { binary: (value) => value },
};

/** Converts, but leaves lengths to `resize`. */
export function convert(value, from, to) {
  if (value === null) return null;
  if (to.family === "variant") return from.family === "variant" ? value : { type: from, value };
  if (from.family === "variant") return convert(value.value, value.type, to);
  const conversion = CONVERSIONS[to.family][from.family];
  if (!conversion) throw sqlError(206, from.name, to.name);
  return conversion(value, from, to);
}

/** Cuts or pads to the type's length. */
export function resize(value, type) {
  if (value === null || !type.length || type.length === MAX) return value;
  if (type.family === "binary") {
    return Buffer.concat([value], type.padded ? type.length : Math.min(value.length, type.length));
  }
  const size = (text) => (type.wide ? text.length : type.collation.encode(text).length);
  let text = value.slice(0, type.length);
  while (size(text) > type.length) text = text.slice(0, -1);
  return type.padded ? text + " ".repeat(type.length - size(text)) : text;
}

/** As CAST does, and assignment to a variable: too long a value is cut in silence. */
export const cast = (value, from, to) => resize(convert(value, from, to), to);

/** From a test's own JavaScript: text in SQL Server's form, a number, a bigint, a boolean, bytes or null. */
export function fromScript(value, type) {
  if (value === null || value === undefined) return null;
  if (value instanceof Uint8Array) return resize(Buffer.from(value), type);
  return cast(String(typeof value === "boolean" ? Number(value) : value), TEXT, type);
}

/** A primitive that is the same for values that SQL Server holds equal. */
export function keyOf(value, type) {
  if (type.opaque) throw sqlError(306, type.name);
  if (value === null) return null;
  if (type.family === "variant") return keyOf(value.value, value.type);
  if (type.family === "temporal") return value.ticks;
  if (type.family === "text") return type.collation.key(value);
  if (type.family === "binary") return value.toString("hex").replace(/(00)+$/, "");
  // A uniqueidentifier sorts by its last group first.
  return type.family === "uuid" ? value.split("-").reverse().join("") : value;
}

export function keyOfAll(values, types) {
  return JSON.stringify(values.map((value, at) => keyOf(value, types[at])?.toString()));
}

/** Nulls come first. */
export function compare(a, b, type) {
  if (a === null || b === null) return Number(b === null) - Number(a === null);
  const [left, right] = [keyOf(a, type), keyOf(b, type)];
  return left === right ? 0 : (type.collation?.order ?? natural)(left, right);
}
