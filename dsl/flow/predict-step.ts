import type { AcceptedRow, Columns, RowOf } from "../columns/columns.js";
import type { OneOrMore } from "../endpoints/dimension-options.js";
import type { Eventually } from "../steps/script-types.js";
import type { Setting } from "../workflow/ref.js";
import type { Flow } from "./flow.js";
import type { ColumnName, WithColumns } from "./row-types.js";
import type {
  DeclaredRow,
  ErrorOptions,
  ErrorOutput,
  ErrorRow,
  FailOrRedirect,
  ModeWithColumns,
  TypesOf,
} from "./side-outputs.js";

/** Gives each row's new columns, in order. An Error in a row's place is that row's error. */
type Scorer<Input, Using, C> = (
  rows: readonly Input[],
  using: Readonly<Using>,
) => Eventually<readonly (AcceptedRow<RowOf<C>> | Error)[]>;

interface PredictOptions<Name, C> {
  /** The columns that the model is given. For an ONNX model with several inputs: those for each, by its name. */
  readonly inputs: OneOrMore<Name> | { readonly [input: string]: OneOrMore<Name> };
  /** The columns to add or replace. */
  readonly columns: C;
  /** For an ONNX model: the output for each column that is not named like one, with a place in it if it has several. */
  readonly outputs?: {
    readonly [Column in keyof RowOf<NoInfer<C>>]?: string | readonly [output: string, index: number];
  };
  /** The most rows in one call. The default is 1,024. */
  readonly batchSize?: number;
}

export interface PredictStep<Row, Using> {
  /**
   * Scores rows in batches, with an ONNX model's file or with a function that may be async.
   * @example source(customers).predict("churn.onnx", { inputs: ["age", "spend"], columns: { risk: t.float(32) }, outputs: { risk: ["probabilities", 1] } })
   * @example reviews.predict((rows) => service.rate(rows), { inputs: "text", columns: { stars: t.int() } })
   */
  predict<
    Name extends ColumnName<Row>,
    const C extends Columns,
    Mode extends FailOrRedirect<ErrorRow<Row>, Using> | "null" = "fail",
  >(
    model: Setting<string> | NoInfer<Scorer<Readonly<Pick<Row, Name & keyof Row>>, Using, C>>,
    options: PredictOptions<Name, C> & ErrorOptions<Mode, ErrorRow<Row>, Using>,
  ): Flow<WithColumns<Row, DeclaredRow<C, Mode>>, Using> &
    ErrorOutput<ModeWithColumns<Mode, TypesOf<C>>, ErrorRow<Row>, Using>;
}
