// The options of a flat file that are only for writing.
import type { Schema } from "../../../dsl/columns/column-type.js";
import type { WriteSettings } from "../../../runtime/connectors/flat/file-layout.js";
import type { Quoting } from "../../../runtime/connectors/flat/unchecked-lines.js";
import { invalidOption } from "../../../runtime/values/invalid-option.js";
import { choiceOf, type Given } from "../connector-settings.js";
import { flagOf } from "../options.js";
import { byColumn } from "./field-rules.js";

export function writeSettingsOf(given: Given, columns: Schema, encoding: string | undefined): WriteSettings {
  const [append, forExcel] = ["append", "forExcel"].map((option) => flagOf(option, given[option] ?? false));
  if (forExcel && (given.qualifier ?? '"') !== '"')
    throw invalidOption("qualifier", given.qualifier, "Excel needs the default.");
  if (forExcel && !/^utf-?(8|16)/i.test(encoding ?? "utf-8")) {
    throw invalidOption("encoding", encoding, "With forExcel, leave it out or give UTF-16.");
  }
  if (forExcel && given.quote !== undefined) throw invalidOption("quote", given.quote, "With forExcel, leave it out.");
  if (append && (given.skipFooter ?? 0) !== 0) {
    throw invalidOption("skipFooter", given.skipFooter, "New rows would come after the footer. Write another file.");
  }
  const preamble = given.preamble ?? "";
  if (typeof preamble !== "string" || !preamble.isWellFormed()) {
    throw invalidOption("preamble", preamble, "Give text, or a Ref to text.");
  }
  const cutsOverflow = choiceOf("overflow", given.overflow, ["fail", "cut"]) === "cut";
  return { append, forExcel, preamble, cutsOverflow, quoting: quotingOf(given, columns) };
}

function quotingOf(given: Given, columns: Schema): Quoting | undefined {
  const { quote } = given;
  const isUnchecked = flagOf("unchecked", given.unchecked ?? false);
  const escapes = flagOf("escape", given.escape ?? !isUnchecked);
  if (quote === undefined) {
    if (isUnchecked) throw invalidOption("unchecked", isUnchecked, "Set quote too. It may be [].");
    if (escapes) return undefined;
    throw invalidOption("escape", escapes, "Set quote too. Without it, a qualifier is always doubled.");
  }
  if (quote !== "all" && !Array.isArray(quote))
    throw invalidOption("quote", quote, 'Give a list of columns, or "all".');
  const named =
    quote === "all" ? undefined : byColumn("quote", Object.fromEntries(quote.map((name) => [name, true])), columns);
  // A field whose qualifiers are not doubled may not read back, so there is nothing to check it for.
  return {
    isQuoted: columns.map(({ name }) => named?.has(name) ?? true),
    escapes,
    isUnchecked: isUnchecked || !escapes,
  };
}
