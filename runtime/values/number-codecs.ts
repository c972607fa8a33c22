import { describeValueType, type ExactType, type ValueType } from "../../dsl/columns/column-type.js";
import { Decimal, type DecimalLike } from "../../dsl/values/decimal.js";
import { type DecimalParts, formatUnits, parseDecimal } from "../../dsl/values/decimal-text.js";
import { isInstance } from "../../dsl/values/is-instance.js";
import { fitsPrecision, normalizeUnits, rescaleUnits, type Units } from "../../dsl/values/units.js";
import type { Codec } from "./codec.js";
import { Problem, refuse, refuseText, refuseType, showValue } from "./problem.js";

type Of<Kind> = Extract<ValueType, { kind: Kind }>;

const INTEGER = /^[+-]?\d{1,1000}$/;
const FLOAT = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

function hintFor(text: string, form: string): string {
  if (!/\p{Nd}/u.test(text)) return "Correct the value, or declare another type.";
  return `Write it ${form} and no symbols or thousands separators, or declare another type.`;
}

const refuseNumber = (text: string): never =>
  refuseText(text, "is not a number", hintFor(text, "with a decimal point"));

/** The least and greatest units that an exact type holds. */
export function rangeOf(type: ExactType): [Units, Units] {
  if (type.kind === "decimal") {
    const most = 10n ** BigInt(type.precision) - 1n;
    return [normalizeUnits(-most), normalizeUnits(most)];
  }
  const bits = type.kind === "bigint" ? 64 : type.bits;
  if (bits === undefined) return [Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER];
  const count = 1n << BigInt(bits);
  const least = type.unsigned ? 0n : -count / 2n;
  return [normalizeUnits(least), normalizeUnits(least + count - 1n)];
}

export function refuseRange(value: unknown, type: ValueType): never {
  const complaint = `does not fit ${describeValueType(type)}`;
  refuse("out_of_range", value, complaint, "Declare a wider type.");
}

export function integerCodec(type: Of<"int" | "bigint">): Codec<Units> {
  const [least, most] = rangeOf(type);
  const inRange = (units: Units, given: unknown) =>
    units >= least && units <= most ? units : refuseRange(given, type);

  function acceptOther(value: unknown): Units {
    if (typeof value === "bigint") return inRange(normalizeUnits(value), value);
    if (typeof value !== "number") refuseType(value, "an integer");
    if (!Number.isInteger(value)) refuse("invalid_value", value, "is not an integer", "Round it, or use t.float().");
    if (Number.isSafeInteger(value)) refuseRange(value, type);
    refuse("out_of_range", value, "is too large for a number to hold exactly", "Use t.bigint() and bigint values.");
  }

  return {
    parse(text) {
      if (!INTEGER.test(text)) {
        refuseText(text, "is not an integer", hintFor(text, "as digits, with no point, no exponent"));
      }
      return inRange(text.length <= 15 ? Number(text) + 0 : normalizeUnits(BigInt(text)), text);
    },
    accept: (value) =>
      Number.isSafeInteger(value) && (value as number) >= least && (value as number) <= most
        ? (value as number) + 0
        : acceptOther(value),
    box: type.kind === "bigint" ? BigInt : Number,
    format: String,
  };
}

export function decimalCodec(type: Of<"decimal">): Codec<Units> {
  const { precision, scale } = type;
  const limit = Math.min(10 ** precision, Number.MAX_SAFE_INTEGER);

  function rounded(units: Units, from: number): Units {
    const result = rescaleUnits(units, from, scale);
    return fitsPrecision(result, precision) ? result : refuseRange(new Decimal(units, from), type);
  }

  function exact(parts: DecimalParts, given: unknown): Units {
    const units = rescaleUnits(parts.units, parts.scale, scale);
    if (parts.scale > scale && rescaleUnits(units, scale, parts.scale) !== parts.units) {
      refuse("lost_digits", given, `has more than ${scale} fraction digits`, "Declare a larger scale.");
    }
    return fitsPrecision(units, precision) ? units : refuseRange(given, type);
  }

  function acceptOther(value: unknown): Units {
    // A float's digits past the 15th are noise, but harmless where rounding to the column's scale drops them.
    const digits = typeof value === "number" ? parseDecimal(String(value)) : undefined;
    const isHarmless = digits !== undefined && fitsPrecision(rescaleUnits(digits.units, digits.scale, scale), 15);
    const decimal = isHarmless ? digits : toDecimal(value);
    return rounded(decimal.units, decimal.scale);
  }

  return {
    parse: (text) => exact(parseDecimal(text) ?? refuseNumber(text), text),
    accept(value) {
      if (!isInstance(value, Decimal)) return acceptOther(value);
      const { units } = value;
      const fits = value.scale === scale && typeof units === "number" && Math.abs(units) < limit;
      return fits ? units : rounded(units, value.scale);
    },
    receive: (value) => exact(toDecimal(value), value),
    box: (units) => new Decimal(units, scale),
    format: (units) => formatUnits(units, scale),
  };
}

function toDecimal(value: unknown): Decimal {
  if (!(value instanceof Decimal) && !["string", "number", "bigint"].includes(typeof value)) {
    refuseType(value, "a decimal");
  }
  try {
    return Decimal.from(value as DecimalLike);
  } catch (error) {
    throw new Problem("invalid_value", (error as Error).message, { value: showValue(value) });
  }
}

export function floatCodec(type: Of<"float">): Codec<number> {
  const single = type.bits === 32;

  function narrowed(value: number, given: unknown): number {
    const result = single ? Math.fround(value) : value;
    const lost = (result === 0 && value !== 0) || (Number.isFinite(value) && !Number.isFinite(result));
    return lost ? refuseRange(given, type) : result;
  }

  return {
    parse(text) {
      if (/^nan$/i.test(text)) return Number.NaN;
      if (/^[+-]?inf(inity)?$/i.test(text)) return text[0] === "-" ? -Infinity : Infinity;
      const digits = FLOAT.exec(text)?.[1] ?? refuseNumber(text);
      const value = Number(text);
      if (!Number.isFinite(value) || (value === 0 && /[1-9]/.test(digits))) refuseRange(text, type);
      return narrowed(value, text);
    },
    accept: (value) => {
      if (typeof value !== "number") refuseType(value, "a number");
      return single ? narrowed(value, value) : value;
    },
    box: (value) => value,
    format: (value) => (Object.is(value, -0) ? "-0" : String(single ? shortestSingle(value) : value)),
  };
}

/** The double with the fewest digits that is still this 32-bit float. */
function shortestSingle(value: number): number {
  for (let digits = 1; digits < 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return short;
  }
  return Number(value.toPrecision(9));
}

export function booleanCodec(): Codec<number> {
  return {
    parse(text) {
      if (/^(true|1)$/i.test(text)) return 1;
      if (/^(false|0)$/i.test(text)) return 0;
      return refuseText(
        text,
        "is not true, false, 1 or 0",
        'Read it as t.string(), and convert it with a format such as "Y/N".',
      );
    },
    accept: (value) => (value === true ? 1 : value === false ? 0 : refuseType(value, "a boolean")),
    box: (scalar) => scalar === 1,
    format: (scalar) => String(scalar === 1),
  };
}
