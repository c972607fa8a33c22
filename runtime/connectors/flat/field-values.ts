// Between one field's text and its value, by the column's rules.

import type { ColumnType } from "../../../dsl/columns/column-type.js";
import { conversionOf } from "../../conversions/conversion.js";
import type { Notation } from "../../conversions/notation.js";
import type { FieldRules } from "../../plan/flat-file.js";
import type { Scalar } from "../../values/codec.js";
import { type Converter, codecOf, parserOf } from "../../values/codecs.js";
import { fileParserOf } from "../../values/file-parser.js";
import { looksLikeNull, Problem, refuse, withHint } from "../../values/problem.js";

const TEXT = { kind: "string", nullable: false } as const;
const LOCALES = ['{ locale: "en-US" }', ' for 1,234.5, or "de-DE" for 1.234,5'];
/** A setting, and what else it might be: the file does not say which is right. */
const EXAMPLES: Partial<Record<ColumnType["kind"], readonly string[]>> = {
  int: LOCALES,
  bigint: LOCALES,
  decimal: LOCALES,
  float: LOCALES,
  boolean: ['"Y/N"', ""],
  date: ['"dd/MM/yyyy"', ', or "MM/dd/yyyy"'],
  time: ['"h:mm tt"', ""],
  timestamp: ['"dd/MM/yyyy HH:mm"', ', or "MM/dd/yyyy HH:mm"'],
};

export const hasNotation = ({ format, locale, twoDigitYearMax }: Notation): boolean =>
  (format ?? locale ?? twoDigitYearMax) !== undefined;

const notationOf = ({ format, locale, twoDigitYearMax }: Notation): Notation => ({ format, locale, twoDigitYearMax });

/** The reader takes null for a field that is empty and not quoted. */
export function fieldReaderOf(name: string, type: ColumnType, rules: FieldRules): Converter<string | null> {
  const plain = parserOf(type);
  const parse = hasNotation(rules) ? conversionOf({ ...notationOf(rules), from: TEXT, to: type }) : fileParserOf(type);
  const { nulls = [], whenEmpty } = rules;
  const isText = type.kind === "string";
  const ofEmpty = whenEmpty ?? (isText && !type.nullable ? "" : null);
  return (given) => {
    const text = isText || given === null ? given : given.trim();
    if (text !== null && nulls.includes(text)) return plain(null);
    if (given === null || (text === "" && whenEmpty !== undefined)) return plain(ofEmpty);
    if (text === "" && !isText) return plain(given);
    try {
      return parse(given);
    } catch (thrown) {
      throw thrown instanceof Problem && !hasNotation(rules) ? withOptionToSet(thrown, name, type, given) : thrown;
    }
  };
}

function withOptionToSet(problem: Problem, name: string, type: ColumnType, given: string): Problem {
  const [text, example] = [given.trim(), EXAMPLES[type.kind]];
  if (problem.code !== "invalid_value") return problem;
  if (looksLikeNull(text)) {
    return withHint(
      problem,
      `If it stands for null, set { nulls: [${JSON.stringify(text)}] } and declare the column .nullable().`,
    );
  }
  const mayBeNotation = type.kind === "boolean" || (/\d/.test(text) && !/^\d{4}-\d\d-\d\d|^[+-]?[\d.]+e/i.test(text));
  if (example === undefined || !mayBeNotation) return problem;
  return withHint(
    problem,
    `Correct the value, or give its format, such as { formats: { ${JSON.stringify(name)}: ${example[0]} } }${example[1]}.`,
  );
}

/**
 * The writer gives null for an empty field.
 * @param isChecked Whether it refuses a value that is spelled like a null.
 */
export function fieldWriterOf(
  type: ColumnType,
  rules: FieldRules,
  isChecked = true,
): (value: Scalar | null) => string | null {
  const { nulls = [] } = rules;
  const format = hasNotation(rules)
    ? conversionOf({ ...notationOf(rules), from: type, to: TEXT })
    : codecOf(type).format;
  return (value) => {
    if (value === null) return nulls[0] ?? null;
    const text = format(value) as string;
    if (isChecked && nulls.includes(text))
      refuse("invalid_value", text, "would be read back as null", "Choose another null marker.");
    return text;
  };
}
