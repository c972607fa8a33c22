import type { Numerals } from "../../../dsl/steps/fuzzy-types.js";
import type { RecordLayout } from "../../batch/record-layout.js";
import type { ColumnRule } from "../../fuzzy/rules.js";

/** A column of the flow, and the column of the entries that it is compared with. */
export interface Compared {
  readonly name: string;
  readonly reference: string;
}

export interface FuzzyColumn extends Compared, ColumnRule {
  readonly numerals: Numerals | undefined;
}

export interface Comparison {
  readonly exact: readonly Compared[];
  readonly fuzzy: readonly FuzzyColumn[];
  readonly delimiters: string | undefined;
  readonly exhaustive: boolean;
  readonly favoursRareValues: boolean;
}

/** The part of a search's rules that every fuzzy step takes from its settings. */
export function comparisonRulesOf({ fuzzy, delimiters, exhaustive, favoursRareValues }: Comparison) {
  return { columns: fuzzy, delimiters, exhaustive, favoursRareValues };
}

/** Its `using` has `minSimilarity`, and `index` if that is saved. */
export interface FuzzyLookupSettings extends Comparison {
  readonly kind: "fuzzyLookup";
  /** The step whose table has the reference. */
  readonly table: number;
  readonly added: readonly { readonly name: string; readonly from: string }[];
  readonly maxMatches: number;
  readonly noMatch: "null" | "redirect" | "fail";
  readonly staleIndex: "refresh" | "fail";
  /** What the script operator expects for a row. */
  readonly gives: "columns" | "named rows";
}

/** Its `using` has `minSimilarity`. */
export interface FuzzyGroupingSettings extends Comparison {
  readonly input: RecordLayout;
  readonly output: RecordLayout;
  /** `_key_in`, `_key_out`, `_score`, each fuzzy column's canonical value, then each one's similarity. */
  readonly added: readonly { readonly name: string }[];
}

export const SIMILARITY = "_similarity";
export const CONFIDENCE = "_confidence";
export const similarityColumnOf = ({ name }: Compared): string => `${SIMILARITY}_${name}`;
