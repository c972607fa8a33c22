import { isLocale } from "../../dsl/values/locale-tag.js";
import { showValue } from "../values/problem.js";
import { refuseSetting } from "./notation.js";
import { literally } from "./pattern-text.js";

export const DEFAULT_LOCALE = "en-US";

export function knownLocale(tag = DEFAULT_LOCALE): string {
  if (isLocale(tag)) return tag;
  const hyphenated = tag.replaceAll("_", "-");
  const hint = isLocale(hyphenated) ? `Write ${showValue(hyphenated)}.` : 'Give a BCP 47 tag such as "de-DE".';
  refuseSetting("invalid_locale", `There is no locale ${showValue(tag)}.`, hint);
}

/** Locales use no-break spaces where people type ordinary ones. */
export const withOrdinarySpaces = (text: string): string => text.replace(/[\u00a0\u202f]/g, " ");

export interface NumberSymbols {
  readonly point: string;
  readonly separator: string;
  /** The digits in the group before the point. */
  readonly lastGroup: number;
  /** The digits in each earlier group: 2 in India. */
  readonly otherGroups: number;
}

export function numberSymbolsOf(locale: string | undefined): NumberSymbols {
  const options = { numberingSystem: "latn", useGrouping: true };
  const parts = new Intl.NumberFormat(knownLocale(locale), options).formatToParts(1234567890.5);
  const textsOf = (wanted: string) => parts.filter(({ type }) => type === wanted).map(({ value }) => value);
  const [lastGroup, otherGroups] = textsOf("integer")
    .map(({ length }) => length)
    .reverse();
  return { point: textsOf("decimal")[0], separator: textsOf("group")[0], lastGroup, otherGroups };
}

/** A regular expression for a group separator as people type it. */
export const separatorPattern = (separator: string): string =>
  separator === "’" ? "['’]" : literally(withOrdinarySpaces(separator));
