// Whether a database's column holds a value exactly. Left to themselves, databases round, cut and pad in silence.
import type { ColumnType, Kind, ValueType } from "../../dsl/columns/column-type.js";
import { TICKS_PER_MILLISECOND } from "../../dsl/values/calendar.js";
import type { OffsetDateTime } from "../../dsl/values/offset-date-time.js";
import type { DatabaseColumn, Limits } from "../plan/database-column.js";
import type { Scalar, Stamp } from "./codec.js";
import { castOf, codecOf, isCastable, NUMBERS, parserOf } from "./codecs.js";
import { Problem, problemOf, showValue } from "./problem.js";
import { isRounded, roundedText } from "./rounding.js";

const INTEGERS: readonly Kind[] = ["int", "bigint"];
const LOOKS_LIKE_NUMBER = /^\s*[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?\s*$/i;
const UTC_HINT = "Derive the column as row.at.withOffset(0), or store it in a text column.";

/** Whether values of one kind can be tried as another. Bytes are not text, and a boolean is also 0 or 1. */
export function canMeet(from: Kind, to: Kind): boolean {
  const kinds = [from, to];
  if (kinds.includes("bytes")) return from === to;
  return isCastable(from, to) || (kinds.includes("boolean") && kinds.some((kind) => INTEGERS.includes(kind)));
}

/** Whether values go to the column as they are, once checked, and not as its own type. */
function isSentAsItIs(from: ValueType, column: DatabaseColumn): boolean {
  const [{ kind }, { type, takes }] = [from, column];
  if (isRounded(from, column)) return false;
  if (kind === type.kind || takes === "anything") return true;
  if (takes === "any number") return NUMBERS.includes(kind);
  return INTEGERS.includes(kind) && (INTEGERS.includes(type.kind) || type.kind === "decimal");
}

export function sentType(from: ColumnType, column: DatabaseColumn): ColumnType {
  // A 32-bit float's shortest text is another number to a wider column.
  const isWidened = from.kind === "float" && column.type.kind === "float" && from.bits < column.type.bits;
  return isSentAsItIs(from, column) && !isWidened ? from : { ...column.type, nullable: from.nullable };
}

/** Makes the function that gives a value as its `sentType`, or throws a Problem if the column would change it. */
export function fitterOf(from: ValueType, column: DatabaseColumn): (scalar: Scalar) => Scalar {
  const isAsItIs = isSentAsItIs(from, column);
  const held = isAsItIs && column.takes !== undefined ? from : column.type;
  const [source, target] = [codecOf(from), codecOf(held)];
  const parse = isRounded(from, column) && parserOf(notNull(held));
  const exactCast = from.kind === "boolean" && INTEGERS.includes(held.kind) ? undefined : castOf(from, notNull(held));
  const cast = parse ? (scalar: Scalar) => parse(roundedText(source.format(scalar), column)) : exactCast;
  const mayBeBinary = column.rounds && NUMBERS.includes(held.kind);
  const complaintOf = limitsCheck(held, { ...column.limits, ...(mayBeBinary && { keepsNumbersInBinary: false }) });
  const mayRound = !parse && held.kind === "float" && !(from.kind === "float" && from.bits <= held.bits);

  function refuse(scalar: Scalar, code: string, complaint: string, hint?: string): never {
    const value = showValue(source.box(scalar));
    const reason = `${value} does not fit the table's column, which is ${column.native || "untyped"}${complaint}.`;
    throw new Problem(code, reason, { value, hint: hint ?? "Change the value in the flow, or the column's type." });
  }

  return (scalar) => {
    let result = scalar;
    try {
      if (cast !== undefined && (parse || held !== from)) result = cast(scalar) as Scalar;
    } catch (thrown) {
      const { code } = problemOf(thrown);
      const hasFraction =
        code === "invalid_value" && NUMBERS.includes(from.kind) && source.format(scalar).includes(".");
      refuse(scalar, hasFraction ? "lost_digits" : code === "unexpected_null" ? "invalid_value" : code, "");
    }
    if (mayRound && result !== scalar && digitsOf(source.format(scalar)) !== digitsOf(target.format(result)))
      refuse(scalar, "lost_digits", " and would round it");
    const complaint = complaintOf(result);
    if (complaint !== undefined) refuse(scalar, ...complaint);
    return isAsItIs ? scalar : result;
  };
}

const notNull = (type: ValueType): ColumnType => ({ ...type, nullable: false });

/** A number's significant digits. */
const digitsOf = (text: string) => text.replace(/e.*|\D/gi, "").replace(/^0+|0+$/g, "");

type Complaint = readonly [code: string, complaint: string, hint?: string];

function limitsCheck(type: ValueType, limits: Limits): (scalar: Scalar) => Complaint | undefined {
  const { length, range, step, countsThirds, isUtcOnly, keepsNumbersInBinary, refuses = [] } = limits;
  const { parse, format } = codecOf(type);
  // Numbers are ordered as scalars, and dates as text.
  const rank = (scalar: Scalar) => (typeof scalar === "object" ? format(scalar) : scalar);
  const [least, most] = range?.map((text) => rank(parse(text))) ?? [];
  const ticksOf = (scalar: Scalar) => (typeof scalar === "object" ? (scalar as Stamp).ticks : (scalar as number));

  return (scalar) => {
    if (length !== undefined) {
      const size = length.unit === "bytes" ? Buffer.byteLength(scalar as string) : (scalar as string).length;
      if (size > length.most) return ["too_long", ` and holds ${length.most} ${length.unit}`];
      if (size < length.most && length.isFixed) return ["invalid_value", " and would pad it"];
    }
    if (range !== undefined && (rank(scalar) < least || rank(scalar) > most))
      return ["out_of_range", ` and holds ${range[0]} to ${range[1]}`];
    if (step !== undefined && BigInt(ticksOf(scalar)) % BigInt(step) !== 0n)
      return ["lost_digits", " and would round it"];
    if (countsThirds && ![0, 3, 7].includes((ticksOf(scalar) / TICKS_PER_MILLISECOND) % 10))
      return ["lost_digits", " and would round it"];
    if (isUtcOnly && (scalar as OffsetDateTime).offsetMinutes !== 0)
      return ["lost_part", " and keeps no offset", UTC_HINT];
    if (keepsNumbersInBinary && !survivesAsBinary(type, format(scalar)))
      return ["lost_digits", " and would keep it as a binary number", "Store it in a TEXT column."];
    const isRefused =
      typeof scalar === "string"
        ? refuses.includes("NUL") && scalar.includes("\0")
        : typeof scalar === "number" &&
          !Number.isFinite(scalar) &&
          refuses.includes(Number.isNaN(scalar) ? "NaN" : "infinity");
    return isRefused ? ["invalid_value", ""] : undefined;
  };
}

/** Whether the nearest double prints with the same digits as this number. */
export const survivesAsDouble = (text: string): boolean => digitsOf(String(Number(text))) === digitsOf(text);

function survivesAsBinary({ kind }: ValueType, text: string): boolean {
  if (kind === "string") return !LOOKS_LIKE_NUMBER.test(text);
  if (kind !== "decimal" && kind !== "bigint") return true;
  return int64Of(text) !== undefined || survivesAsDouble(text);
}

/** The value of a decimal's text, if it is an integer of 64 bits. */
export function int64Of(text: string): bigint | undefined {
  const whole = /^(-?\d+)(\.0+)?$/.exec(text)?.[1];
  return whole !== undefined && BigInt.asIntN(64, BigInt(whole)) === BigInt(whole) ? BigInt(whole) : undefined;
}
