import type { OnError } from "../columns/column-type.js";
import type { Flat } from "../columns/columns.js";
import type { Source } from "../endpoints/endpoint.js";
import type { FuzzyColumnOptions, FuzzyNames, FuzzyOn, FuzzyOptions, Similarities } from "../steps/fuzzy-types.js";
import type { AddedColumns, AddOption, LookupOptions, ReferenceRow, ShadowCheck } from "../steps/lookup-types.js";
import type { Ref } from "../workflow/ref.js";
import type { Flow } from "./flow.js";
import type { ColumnName, WithColumns } from "./row-types.js";
import type { ErrorOutput, ErrorRow, FailOrRedirect, NoMatchOutput, NullFor, Route } from "./side-outputs.js";

interface FuzzyLookupOptions<Row, Using, On, Add, Replace, NoMatch, Mode>
  extends FuzzyOptions<On>,
    LookupOptions<Row, Using, Add, Replace, NoMatch, Mode> {
  /** How many of its best matches a row is given with, each in a row of its own. The default is 1. */
  readonly maxMatches?: number;
  /**
   * What a row that is like none does. `"null"`, the default, adds nulls and scores of 0. `"redirect"` sends it to
   * `.noMatch`. `"fail"` makes it an error, which follows `onError`. A function is given those rows.
   */
  readonly noMatch?: NoMatch | Route<Row, Using>;
  /** A file to keep the index in, for later runs. */
  readonly index?: string | Ref<string>;
  /** What to do if that index is not of this reference. The default is `"refresh"`. */
  readonly staleIndex?: "refresh" | "fail";
}

type LookupOn<Row, Match> = FuzzyOn<
  Row,
  ColumnName<Row> & keyof Match,
  ColumnName<Match> | (FuzzyColumnOptions & { readonly reference?: ColumnName<Match> })
>;

type Scores<On> = { _similarity: number; _confidence: number } & Similarities<On>;

type GroupColumns<Row, On> = { _key_in: number; _key_out: number; _score: number } & {
  [Name in FuzzyNames<On> as `${Name}_clean`]: Row[Name & keyof Row];
} & Similarities<On>;

export interface FuzzySteps<Row, Using> {
  /**
   * Finds the reference row that is most like each row. Adds columns from it, `_similarity` and `_confidence`.
   * @example invoices.fuzzyLookup(vendors, { on: { vendor: "name" }, add: { vendor_id: "id" }, minSimilarity: 0.8 })
   */
  fuzzyLookup<
    Reference extends Source<unknown> | Flow<unknown>,
    const On extends LookupOn<Row, ReferenceRow<Reference>>,
    const Add extends AddOption<ReferenceRow<Reference>> = never,
    Replace extends boolean = false,
    NoMatch extends OnError | Route<Row, Using> = "null",
    Mode extends FailOrRedirect<ErrorRow<Row>, Using> = "fail",
  >(
    reference: Reference,
    options: FuzzyLookupOptions<Row, Using, On, Add, Replace, NoMatch, Mode> & ShadowCheck<Row, Add, Replace>,
  ): Flow<WithColumns<Row, Flat<AddedColumns<ReferenceRow<Reference>, Add, NullFor<NoMatch>> & Scores<On>>>, Using> &
    NoMatchOutput<NoMatch, Row, Using> &
    ErrorOutput<Mode, ErrorRow<Row>, Using>;

  /**
   * Finds the rows that are likely copies of each other. Each keeps its place, and gets its group's canonical values.
   * @example source(customers).fuzzyGrouping({ on: ["name", "street"] }).filter((row) => row._key_in === row._key_out)
   */
  fuzzyGrouping<const On extends FuzzyOn<Row, ColumnName<Row>, FuzzyColumnOptions>>(
    options: FuzzyOptions<On> & {
      /** Lets the added columns take the places of those that an earlier step added. */
      readonly replace?: boolean;
    },
  ): Flow<WithColumns<Row, Flat<GroupColumns<Row, On>>>, Using>;
}
