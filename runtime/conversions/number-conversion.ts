import { describeValueType, type ExactType, scaleOf, type ValueType } from "../../dsl/columns/column-type.js";
import { Decimal } from "../../dsl/values/decimal.js";
import { compareUnits } from "../../dsl/values/decimal-arithmetic.js";
import { type DecimalParts, parseDecimal } from "../../dsl/values/decimal-text.js";
import { fitsPrecision, type Units } from "../../dsl/values/units.js";
import { codecOf, NUMBERS } from "../values/codecs.js";
import { floatCodec, rangeOf, refuseRange } from "../values/number-codecs.js";
import { refuse } from "../values/problem.js";
import { CUT_OR_ROUND, exceedsScale, type Shortening, unitsAtScale } from "./truncation.js";

type FloatType = Extract<ValueType, { kind: "float" }>;
export type NumberType = ExactType | FloatType;

/** Reads a number as the codecs write it. `given` is what a message calls it. */
type NumberParser = (text: string, given?: unknown) => Units;

/** The most digits that `toPrecision` gives. */
const MOST_FLOAT_DIGITS = 100;

export const isNumber = (type: ValueType): type is NumberType => NUMBERS.includes(type.kind);

/** Like the type's codec, except that it tells digits that would be lost from text that is no number. */
export function numberParser(to: NumberType, shortening: Shortening): NumberParser {
  if (to.kind === "float") return floatParser(to, shortening);
  const { parse } = codecOf(to);
  const fitted = exactFitter(to, shortening);
  return (text, given = text) => {
    const parts = parseDecimal(text);
    return parts ? fitted(parts, given) : (parse(text) as Units);
  };
}

export function numberToNumber(from: NumberType, to: NumberType, shortening: Shortening): (value: Units) => Units {
  if (from.kind !== "float" && to.kind !== "float") {
    const [fitted, scale] = [exactFitter(to, shortening), scaleOf(from)];
    return (units) => fitted({ units, scale });
  }
  const { format, box } = codecOf(from);
  const parse = numberParser(to, shortening);
  // A whole float's shortest text may end in zeros where it has other digits, and an integer must get those.
  const isWholeFloat = (value: Units) =>
    from.kind === "float" && Number.isInteger(value) && value !== 0 && Math.abs(value as number) <= 2 ** 64;
  return (value) => parse(isWholeFloat(value) ? String(BigInt(value)) : format(value), box(value));
}

export function numberToBoolean(from: NumberType): (value: Units) => number {
  const { parse, box } = codecOf(from.kind === "decimal" ? { ...from, precision: from.scale + 1 } : from);
  const one = parse("1");
  const hint = "Derive the boolean, as in (row) => row.count !== 0.";
  return (value) => (value === one ? 1 : value === 0 ? 0 : refuse("out_of_range", box(value), "is not 1 or 0", hint));
}

export function exactFitter(to: ExactType, shortening: Shortening): (parts: DecimalParts, given?: unknown) => Units {
  const [least, most] = rangeOf(to);
  const scale = scaleOf(to);
  const complaint = scale === 0 ? "is not a whole number" : `has more than ${scale} fraction digits`;
  return (parts, given) => {
    const units = unitsAtScale(parts, scale, shortening);
    const isInRange = units >= least && units <= most;
    if (isInRange && (shortening || !exceedsScale(parts, scale))) return units;
    const shown = given ?? new Decimal(parts.units, parts.scale);
    return isInRange ? refuse("lost_digits", shown, complaint, CUT_OR_ROUND) : refuseRange(shown, to);
  };
}

/** A float stands for a number if it gives back all of that number's digits. So 0.1 loses none, and 2⁵³ + 1 does. */
function floatParser(to: FloatType, shortening: Shortening): NumberParser {
  const { parse, format } = floatCodec(to);
  if (shortening) return parse;
  const [sureDigits, leastNormal] = to.bits === 32 ? [6, 2 ** -126] : [15, 2 ** -1022];
  const complaint = `has more digits than ${describeValueType(to)} holds`;

  function keepsDigits(value: number, { units, scale }: DecimalParts): boolean {
    if (units === 0 || (fitsPrecision(units, sureDigits) && Math.abs(value) >= leastNormal)) return true;
    const digits = Math.min(String(units).replace(/^-|0+$/g, "").length, MOST_FLOAT_DIGITS);
    return [format(value), value.toPrecision(digits)].some((text) => {
      const kept = parseDecimal(text) as DecimalParts;
      return compareUnits(kept.units, units, kept.scale - scale) === 0;
    });
  }

  return (text, given = text) => {
    const value = parse(text);
    const parts = parseDecimal(text);
    if (parts === undefined || keepsDigits(value, parts)) return value;
    return refuse("lost_digits", given, complaint, 'Take the nearest float with { onTruncation: "round" }.');
  };
}
