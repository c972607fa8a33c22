import type { Source } from "../endpoints/endpoint.js";
import type { ReferenceRow } from "../steps/lookup-types.js";
import type { Flow } from "./flow.js";
import type { ColumnHolding, WithColumns } from "./row-types.js";
import type { NullFor } from "./side-outputs.js";

interface TermExtractionOptions {
  /** The default is `"nouns"`. */
  readonly terms?: "nouns" | "phrases" | "both";
  /** The default is `"frequency"`. */
  readonly score?: "frequency" | "tfidf";
  /** A term that occurs less often is left out. The default is 2. */
  readonly minFrequency?: number;
  /** A phrase of more words is left out. The default is 12. */
  readonly maxWords?: number;
  readonly caseSensitive?: boolean;
  /** Terms to leave out, with every phrase that has one: a list, or a source or a flow of one column. */
  readonly exclude?: readonly string[] | Source<unknown> | Flow<unknown>;
}

interface TermLookupOptions<Text, Term, NoMatch> {
  /** The flow's column to search. */
  readonly text: Text;
  /** The reference's column of terms. */
  readonly term: Term;
  readonly caseSensitive?: boolean;
  /** What becomes of a row that has none of the terms. The default is `"drop"`. */
  readonly noMatch?: NoMatch;
}

type TextColumn<Row> = ColumnHolding<Row, string | null>;

export interface TermSteps<Row, Using> {
  /**
   * Gives a row for each noun or noun phrase in a column of English text, in the order of the terms.
   * @example reviews.termExtraction("text", { terms: "both", score: "tfidf", exclude: ["thing"] })
   */
  termExtraction(
    column: TextColumn<Row>,
    options?: TermExtractionOptions,
  ): Flow<{ term: string; score: number }, Using>;

  /**
   * Gives each row once for each of a reference's terms in its text, with that `term` and its `frequency` there.
   * @example reviews.termLookup(csv("parts.csv", { name: t.string() }), { text: "text", term: "name" })
   */
  termLookup<Reference extends Source<unknown> | Flow<unknown>, NoMatch extends "drop" | "null" = "drop">(
    reference: Reference,
    options: TermLookupOptions<TextColumn<Row>, TextColumn<ReferenceRow<Reference>>, NoMatch>,
  ): Flow<WithColumns<Row, { term: string | NullFor<NoMatch>; frequency: number | NullFor<NoMatch> }>, Using>;
}
