// Numbers as SSIS's standard parse reads them, which is by the rules of OLE Automation.

import type { ValueType } from "../../../dsl/columns/column-type.js";
import { type DecimalParts, parseDecimal } from "../../../dsl/values/decimal-text.js";
import type { Units } from "../../../dsl/values/units.js";
import { type DataType, scaleOf } from "../../expressions/data-types.js";
import { rangeOfExact, rescale } from "../../expressions/numbers.js";
import { floatCodec } from "../../values/number-codecs.js";
import { refuse, refuseText } from "../../values/problem.js";
import type { ConversionPlan } from "../conversion-plan.js";
import { knownLocale, numberSymbolsOf, separatorPattern, withOrdinarySpaces } from "../locale.js";
import { exactFitter, type NumberType } from "../number-conversion.js";
import { literally } from "../pattern-text.js";
import { exceedsScale } from "../truncation.js";
import { currencySignOf } from "./currency-signs.js";

/** What may stand around the digits, once spaces and the currency sign are gone. The digits are the `#`. */
const MINUS_BY_FRAME = new Map([
  ...["#", "+#", "#+"].map((frame) => [frame, ""] as const),
  ...["-#", "#-", "(#)"].map((frame) => [frame, "-"] as const),
]);
const HINT = "Correct the value, or give the locale that it is written in.";

/** Rewrites a number as the codecs read it, or gives undefined. Group separators count for nothing, wherever they are. */
function numberRewriter(locale: string | undefined): (text: string) => string | undefined {
  const { point, separator } = numberSymbolsOf(locale);
  const mark = separatorPattern(separator);
  const around = `[-+() ]*(?:${currencySignOf(locale)})?[-+() ]*`;
  const digits = `(\\d(?:\\d|${mark})*)?(?:${literally(point)}(\\d*))?([eE][+-]?\\d+)?`;
  const form = new RegExp(`^(?=.{1,1000}$)(${around})${digits}(${around})$`, "u");
  const signsOf = (affix: string) => affix.replace(/[^-+()]/g, "");
  return (text) => {
    if (/^-?\d+$/.test(text)) return text;
    const [, before = "", whole = "", fraction = "", power = "", after = ""] =
      form.exec(withOrdinarySpaces(text).replace(/ +/g, " ")) ?? [];
    const minus = MINUS_BY_FRAME.get(`${signsOf(before)}#${signsOf(after)}`);
    if (whole + fraction === "" || minus === undefined) return undefined;
    return `${minus}${whole.replace(/\D/g, "")}.${fraction}${power}`;
  };
}

/** The same for an expression's casts, to which a point at the end would make an integer a fraction. */
export function plainNumberIn(locale: string): (text: string) => string {
  const rewrite = numberRewriter(locale);
  return (text) => rewrite(text.trim())?.replace(/\.$/, "") ?? refuseText(text, `is not a number in ${locale}`, HINT);
}

export function standardNumberReader(
  type: DataType,
  { to, locale, shortening }: ConversionPlan,
): (text: string) => Units {
  const rewrite = numberRewriter(locale);
  const complaint = `is not a number in ${knownLocale(locale)}`;
  const refuseNumber = (text: string) => refuseText(text, complaint, HINT);
  const column = to as NumberType;
  if (column.kind === "float") {
    const { parse } = floatCodec(type.name === "DT_R4" ? { kind: "float", bits: 32 } : column);
    return (text) => parse(rewrite(text) ?? refuseNumber(text));
  }
  const fitted = exactFitter(column, shortening ?? "cut");
  const prepared = type.name === "DT_CY" ? moneyRounder(type, column) : type.name === "DT_I8" ? whole : undefined;
  return (text) => {
    const parts = parseDecimal(rewrite(text) ?? "") ?? refuseNumber(text);
    return fitted(prepared?.(parts, text) ?? parts, text);
  };
}

function whole(parts: DecimalParts, text: string): DecimalParts {
  return exceedsScale(parts, 0) ? refuseText(text, "is not an integer", HINT) : parts;
}

function moneyRounder(type: DataType, column: ValueType): (parts: DecimalParts, text: string) => DecimalParts {
  const scale = Math.min(scaleOf(type), column.kind === "decimal" ? column.scale : 0);
  const [least, most] = rangeOfExact(type).map((units) => rescale(units, scaleOf(type), scale, "toward zero"));
  return (parts, text) => {
    const units = rescale(parts.units, parts.scale, scale, "half even");
    if (units >= least && units <= most) return { units, scale };
    return refuse("out_of_range", text, "does not fit DT_CY", "Read it as DT_NUMERIC.");
  };
}

/** Any number but zero is true. */
export function standardBooleanReader(locale: string | undefined): (text: string) => number {
  const rewrite = numberRewriter(locale);
  return (text) => {
    const word = text.toLowerCase();
    if (word === "true" || word === "false") return Number(word === "true");
    const hint = 'Correct the value, or give its words as the format, such as "Y/N".';
    const parts = parseDecimal(rewrite(text) ?? "") ?? refuseText(text, "is not true, false or a number", hint);
    return Number(parts.units !== 0);
  };
}
