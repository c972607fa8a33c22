import { refuseText, showValue } from "../values/problem.js";
import { type NumberSymbols, numberSymbolsOf, separatorPattern, withOrdinarySpaces } from "./locale.js";
import type { Notation } from "./notation.js";
import { type Affixes, type NumberPattern, parseNumberPattern } from "./number-pattern.js";
import { numberWriter } from "./number-writer.js";
import { literally } from "./pattern-text.js";

const SIGN = "([+\\-\u2212]?)";

/** Rewrites a number, which has no spaces around it, as the codecs read it. The digits stay text, so none is lost. */
export function numberReader(notation: Notation): (text: string) => string {
  const pattern = notation.format === undefined ? undefined : parseNumberPattern(notation.format);
  const symbols = numberSymbolsOf(notation.locale);
  const exponent = pattern ? "()" : "([eE][+-]?\\d+)?";
  const digits = `(${wholeDigits(symbols, pattern)})(?:${literally(symbols.point)}(\\d+))?${exponent}`;
  const formOf = ([prefix, suffix]: Affixes, sign: string) => {
    const [before, after] = [prefix.trimStart(), suffix.trimEnd()].map((affix) => literally(withOrdinarySpaces(affix)));
    return new RegExp(`^${sign}${before}${sign}${digits}${after}$`);
  };
  const negativeForm = pattern?.negativeAffixes && formOf(pattern.negativeAffixes, "()");
  const signedForm = formOf(pattern?.affixes ?? ["", ""], SIGN);
  const scaling = pattern?.isPercent ? "e-2" : "";
  const complaint = `is not a number written like ${showValue(numberWriter(notation, "round")("1234.5"))}`;

  return (given) => {
    const text = withOrdinarySpaces(given);
    const negative = negativeForm?.exec(text);
    const [, outerSign, innerSign, whole = "", fraction = "", power = ""] = negative ?? signedForm.exec(text) ?? [];
    if (whole + fraction === "" || (outerSign && innerSign)) {
      if (!pattern && /^(nan|[+-]?inf(inity)?)$/i.test(text)) return text;
      refuseText(given, complaint, "Correct the value, or give the format and locale that it is written in.");
    }
    const sign = outerSign || innerSign;
    const minus = negative || (sign && sign !== "+") ? "-" : "";
    return `${minus}${whole.replace(/\D/g, "") || "0"}${fraction && `.${fraction}`}${power}${scaling}`;
  };
}

/** Separators are all in their places or all absent, so that another locale's point is never taken for one. */
function wholeDigits({ separator, lastGroup, otherGroups }: NumberSymbols, pattern: NumberPattern | undefined): string {
  if (pattern?.isGrouped === false) return "\\d*";
  const mark = separatorPattern(separator);
  // "0,125" is an eighth in another locale, unless the pattern pads that far.
  const first = (pattern?.leastWholeDigits ?? 0) > lastGroup ? "\\d" : "[1-9]";
  return `${first}\\d{0,${otherGroups - 1}}(?:${mark}\\d{${otherGroups}})*${mark}\\d{${lastGroup}}|\\d*`;
}
