// What each cast does to a value. Which casts exist is the compiler's business: ../../compiler/expressions/legal-casts.ts.

import { Decimal } from "../../dsl/values/decimal.js";
import { type DecimalParts, formatUnits, parseDecimal } from "../../dsl/values/decimal-text.js";
import { normalizeUnits, type Units } from "../../dsl/values/units.js";
import { numberSymbolsOf } from "../conversions/locale.js";
import { momentParserIn } from "../conversions/ssis/standard-dates.js";
import { plainNumberIn } from "../conversions/ssis/standard-numbers.js";
import type { Scalar, Stamp } from "../values/codec.js";
import { codecOf } from "../values/codecs.js";
import { bytesOfGuid, guidOfBytes } from "../values/guid-bytes.js";
import { refuse, showValue } from "../values/problem.js";
import { CodePage } from "./code-pages.js";
import {
  byteWidthOf,
  type DataType,
  familyOf,
  isExact,
  isInteger,
  isNumber,
  isTemporal,
  isUnsigned,
  scaleOf,
  valueTypeOf,
} from "./data-types.js";
import { formatMoment, type Moment, parseMoment } from "./moment-text.js";
import {
  type CastContext,
  daysOf,
  fileTimeOf,
  momentOf,
  momentOfDays,
  momentOfFileTime,
  scalarOf,
  truncation,
} from "./moments.js";
import { digitsOf, exactCheckOf, floatCheckOf, rescale } from "./numbers.js";

export type Operand = Scalar | boolean;
type Reader<Result> = (value: Operand) => Result;

const holdsText = (type: DataType) => valueTypeOf(type).kind === "string";

export function castBetween(from: DataType, to: DataType, context: CastContext): Reader<Operand> {
  const { locale } = context;
  const cast = plainCast(from, to, context);
  if (locale === undefined) return cast;
  if (holdsText(from) && isTemporal(to))
    return followedBy(momentParserIn(locale) as Reader<Moment>, (moment) => scalarOf(moment, to, context));
  if (holdsText(from) && isNumber(to)) return followedBy(plainNumberIn(locale) as Reader<string>, cast);
  if (!isNumber(from) || !holdsText(to)) return cast;
  const { point } = numberSymbolsOf(locale);
  return followedBy(cast, (text) => (text as string).replace(".", point));
}

/** Each cast reads its operand as what the target is made of, then fits that to the target. */
function plainCast(from: DataType, to: DataType, context: CastContext): Reader<Operand> {
  const { kind } = valueTypeOf(to);
  if (isExact(to)) {
    const rounding = isInteger(to) || to.name === "DT_CY" ? "half even" : "toward zero";
    const [read, check, scale] = [digitsReader(from, to), exactCheckOf(to), scaleOf(to)];
    return (value) => {
      const parts = read(value);
      return check(rescale(parts.units, parts.scale, scale, rounding));
    };
  }
  if (isTemporal(to)) return followedBy(momentReader(from, to), (moment) => scalarOf(moment, to, context));
  if (kind === "float") return followedBy(floatReader(from), floatCheckOf(to));
  if (kind === "string") return followedBy(textReader(from, to), textFitter(to, context));
  if (kind === "bytes") return followedBy(bytesReader(from, to), (bytes) => fitBytes(bytes, to, context));
  if (kind === "uuid")
    return from.name === "DT_BYTES" ? guidIn : followedBy((text) => String(text).trim(), codecOf({ kind }).parse);
  return booleanReader(from);
}

function followedBy<Middle>(first: Reader<Middle>, second: (value: Middle) => Operand): Reader<Operand> {
  return (value) => second(first(value));
}

function digitsReader(from: DataType, to: DataType): Reader<DecimalParts> {
  const whole = (units: Units) => ({ units, scale: 0 });
  const scale = scaleOf(from);
  if (isExact(from)) return (units) => ({ units: units as Units, scale });
  if (from.name === "DT_BOOL") return (flag) => whole(flag ? -1 : 0);
  if (from.name === "DT_FILETIME") return (stamp) => whole(fileTimeOf(stamp as Stamp));
  if (from.name === "DT_DATE") return (stamp) => digitsOf(daysOf(stamp as Stamp));
  if (from.name === "DT_BYTES") return (bytes) => whole(integerOfBytes(bytes as Uint8Array, to));
  const wantsInteger = isInteger(to);
  if (familyOf(from) === "float") {
    // Digits past those that a float holds are noise. Cut with them, 19.99 * 100 would be 1998.99.
    const digits = wantsInteger ? 17 : from.name === "DT_R4" ? 7 : 15;
    const format = (value: number) => value.toPrecision(digits);
    return (value) =>
      Number.isInteger(value) ? whole(normalizeUnits(BigInt(value as number))) : digitsOf(value as number, format);
  }
  return (text) => {
    const trimmed = (text as string).trim();
    const parts = wantsInteger && /[.e]/i.test(trimmed) ? undefined : parseDecimal(trimmed);
    return parts ?? refuse("invalid_value", text, wantsInteger ? "is not an integer" : "is not a number");
  };
}

function floatReader(from: DataType): Reader<number> {
  const scale = scaleOf(from);
  if (isExact(from)) return (units) => new Decimal(units as Units, scale).toNumber();
  if (from.name === "DT_BOOL") return (flag) => (flag ? -1 : 0);
  if (from.name === "DT_DATE") return (stamp) => daysOf(stamp as Stamp);
  if (from.name === "DT_BYTES") return (bytes) => padded(bytes as Uint8Array, { name: "DT_R4" }).readFloatLE();
  const { parse } = codecOf({ kind: "float", bits: 64 });
  return holdsText(from) ? (text) => parse((text as string).trim()) as number : (value) => value as number;
}

function booleanReader(from: DataType): Reader<boolean> {
  if (!holdsText(from)) return followedBy(floatReader(from), (value) => value !== 0) as Reader<boolean>;
  return (text) => {
    const word = (text as string).trim().toLowerCase();
    if (word === "true" || word === "false") return word === "true";
    return (parseDecimal(word) ?? refuse("invalid_value", text, "is not true, false or a number")).units !== 0;
  };
}

function momentReader(from: DataType, to: DataType): Reader<Moment> {
  if (isTemporal(from)) return (value) => momentOf(value as Scalar, from);
  if (holdsText(from)) return (text) => parseMoment(text as string);
  if (to.name === "DT_FILETIME") return (count) => momentOfFileTime(count as Units);
  const read = floatReader(from);
  return (days) => momentOfDays(read(days));
}

export function textReader(from: DataType, to: DataType): Reader<string> {
  const { format } = codecOf(valueTypeOf(from)) as { format: Reader<string> };
  if (isTemporal(from)) return (value) => formatMoment(momentOf(value as Scalar, from), from);
  if (from.name === "DT_BOOL") return (flag) => (flag ? "True" : "False");
  if (from.name === "DT_GUID") return (guid) => `{${(guid as string).toUpperCase()}}`;
  if (from.name === "DT_CY") return (units) => formatUnits(units as Units, scaleOf(from)).replace(/\.?0+$/, "");
  if (familyOf(from) === "float") return (value) => format((value as number) + 0).toUpperCase();
  if (holdsText(from) || familyOf(to) !== "blob") return format;
  if (to.codePage === undefined) return (bytes) => wideTextOf(bytes as Uint8Array);
  const codePage = new CodePage(to.codePage);
  return (bytes) => codePage.decode(bytes as Uint8Array);
}

function wideTextOf(bytes: Uint8Array): string {
  return bytes.length % 2 === 0
    ? Buffer.from(bytes).toString("utf16le")
    : refuse("invalid_value", bytes, "are not UTF-16");
}

/** A DT_STR's length counts its bytes, a DT_WSTR's its UTF-16 units. Both end at a NUL. */
function textFitter(to: DataType, { cuts }: CastContext): (text: string) => string {
  const codePage = to.codePage === undefined ? undefined : new CodePage(to.codePage);
  const sizeOf = (text: string) => codePage?.sizeOf(text) ?? text.length;
  const { length = Infinity } = to;
  const endsAtNul = familyOf(to) === "string";
  return (given) => {
    const text = endsAtNul && given.includes("\0") ? given.slice(0, given.indexOf("\0")) : given;
    if (sizeOf(text) <= length) return text;
    if (!cuts) throw truncation(showValue(text), to);
    let [kept, size] = ["", 0];
    for (const character of text) {
      size += sizeOf(character);
      if (size > length) break;
      kept += character;
    }
    return kept;
  };
}

function bytesReader(from: DataType, to: DataType): Reader<Uint8Array> {
  if (isInteger(from)) {
    const widest = (units: Units) => new Uint8Array(BigInt64Array.of(BigInt(units)).buffer);
    return (units) => widest(units as Units).slice(0, byteWidthOf(from));
  }
  if (from.name === "DT_GUID") return (guid) => bytesOfGuid(guid as string);
  if (!holdsText(from)) return (bytes) => bytes as Uint8Array;
  if (to.name === "DT_BYTES") return codecOf({ kind: "bytes" }).parse as Reader<Uint8Array>;
  if (from.codePage === undefined) return (text) => new Uint8Array(Buffer.from(text as string, "utf16le"));
  const codePage = new CodePage(from.codePage);
  return (text) => codePage.encode(text as string);
}

function fitBytes(bytes: Uint8Array, to: DataType, { cuts }: CastContext): Uint8Array {
  if (bytes.length <= (to.length ?? Infinity)) return bytes;
  if (!cuts) throw truncation(showValue(bytes), to);
  return bytes.slice(0, to.length);
}

/** Little-endian bytes, filled out to eight. */
function padded(bytes: Uint8Array, to: DataType): Buffer {
  if (bytes.length > byteWidthOf(to)) refuse("out_of_range", bytes, `do not fit ${to.name}`);
  return Buffer.concat([bytes], 8);
}

function integerOfBytes(bytes: Uint8Array, to: DataType): Units {
  return normalizeUnits(isUnsigned(to) ? padded(bytes, to).readBigUInt64LE() : padded(bytes, to).readBigInt64LE());
}

function guidIn(value: Operand): string {
  const bytes = value as Uint8Array;
  return bytes.length === 16 ? guidOfBytes(bytes) : refuse("invalid_value", bytes, "are not the 16 of a GUID");
}
