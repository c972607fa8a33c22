import type { ColumnType, Schema } from "../../../dsl/columns/column-type.js";
import { didYouMean } from "../../../dsl/did-you-mean.js";
import type { FieldFormat } from "../../../dsl/endpoints/flat-file-spec.js";
import { CompileError } from "../../../dsl/errors.js";
import { fieldReaderOf, fieldWriterOf } from "../../../runtime/connectors/flat/field-values.js";
import { isTypeFormat } from "../../../runtime/conversions/ssis/type-format.js";
import type { FieldRules } from "../../../runtime/plan/flat-file.js";
import { NUMBERS } from "../../../runtime/values/codecs.js";
import { invalidOption } from "../../../runtime/values/invalid-option.js";
import { ZEROS } from "../../../runtime/values/zeros.js";
import type { Given, Role } from "../connector-settings.js";
import { flagOf, refuseUnknownOptions } from "../options.js";

/** The entries of an option that has one for each column. */
export function byColumn(option: string, given: unknown, columns: Schema): Map<string, unknown> {
  if (typeof given !== "object" || given === null || Array.isArray(given)) {
    throw invalidOption(option, given, "Give an object whose keys are the columns' names.");
  }
  const names = columns.map(({ name }) => name);
  const unknown = Object.keys(given).find((name) => !names.includes(name));
  if (unknown === undefined) return new Map(Object.entries(given));
  const reason = `The option ${option} names ${JSON.stringify(unknown)}, which is not a column.`;
  throw new CompileError({ code: "unknown_column", reason, hint: didYouMean(unknown, names) });
}

export function fieldRulesOf(given: Given, columns: Schema, role: Role, fileColumn?: string): FieldRules[] {
  const formats = byColumn("formats", given.formats ?? {}, columns);
  const fileNulls = markersOf(given.nulls);
  const fillsEmpty = !flagOf("retainNulls", given.retainNulls) && role === "source";
  return columns.map(({ name, type }) => {
    if (name === fileColumn) return {};
    const { nulls, ...notation } = formatOf(formats.get(name));
    const rules = {
      ...notation,
      locale: notation.locale ?? (takesLocale(type, notation) ? (given.locale as string | undefined) : undefined),
      // Where no null can be, a marker is text like any other: NA is also Namibia.
      nulls: markersOf(nulls) ?? (type.nullable ? fileNulls : undefined),
      whenEmpty: fillsEmpty ? ZEROS[type.kind] : undefined,
    };
    // Making a reader or a writer checks its format.
    if (role === "source") fieldReaderOf(name, type, rules);
    else fieldWriterOf(type, rules);
    return rules;
  });
}

const takesLocale = ({ kind }: ColumnType, { format }: FieldFormat) =>
  NUMBERS.includes(kind) || (format !== undefined && (kind !== "boolean" || isTypeFormat(format)));

function formatOf(given: unknown = {}): FieldFormat {
  if (typeof given === "string") return { format: given };
  if (typeof given !== "object" || given === null) throw invalidOption("formats", given, "Give text, or an object.");
  refuseUnknownOptions(given, ["format", "locale", "twoDigitYearMax", "nulls"]);
  return given;
}

function markersOf(given: unknown): readonly string[] | undefined {
  const isMarker = (marker: unknown) => typeof marker === "string" && marker === marker.trim();
  if (given === undefined || (Array.isArray(given) && given.every(isMarker))) return given as string[] | undefined;
  throw invalidOption("nulls", given, 'Give a list of texts with no spaces at their edges, such as ["NULL"].');
}
