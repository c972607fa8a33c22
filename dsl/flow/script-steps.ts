import type { Columns } from "../columns/columns.js";
import type { Naming } from "../steps/naming.js";
import type {
  Eventually,
  Hooks,
  Keeping,
  NamedOutputs,
  RowsFor,
  ScriptFlows,
  ScriptOptions,
  ScriptResult,
  ScriptRow,
  Shape,
  ShapeCheck,
  TypesOfOutputs,
} from "../steps/script-types.js";
import type { Flow, Sink } from "./flow.js";
import type { Callback, ColumnName, WithColumns } from "./row-types.js";
import type { DeclaredRow, ErrorOutput, ErrorRow, FailOrRedirect, ModeWithColumns, TypesOf } from "./side-outputs.js";

/** What the step is: a flow, one for each output, or the end of a chain. */
type Made<Row, Using, Keep, C, Outputs, Mode> = [C] extends [never]
  ? [Outputs] extends [never]
    ? Sink & ErrorOutput<Mode, ErrorRow<Row>, Using>
    : ScriptFlows<Row, Using, Keep, Outputs, Mode> &
        ErrorOutput<ModeWithColumns<Mode, TypesOfOutputs<Outputs>>, ErrorRow<Row>, Using>
  : Flow<ScriptRow<Row, Keep, C, Mode>, Using> & ErrorOutput<ModeWithColumns<Mode, TypesOf<C>>, ErrorRow<Row>, Using>;

export interface ScriptSteps<Row, Using> {
  // Three forms share one signature because TypeScript reports only the last overload that fails.
  /**
   * With `columns`, makes any number of rows of each row, and more at the end. With `outputs`, does so for several
   * flows. With neither, ends the chain: what it does takes effect as it runs, and a failed run does not undo it.
   * @example reviews.script({ keep: "id", columns: { word: t.string() }, row: (row) => row.text.split(" ").map((word) => ({ word })) })
   * @example const { heads, lines } = flow.script({ outputs: { heads: { id: t.int() }, lines: { text: t.string() } }, *row(row) { yield { heads: { id: row.id } }; } });
   * @example flow.script({ start: () => connect(), row: (row, queue) => queue.send(row), close: (queue) => queue.end() })
   */
  script<
    const C extends Columns = never,
    const Outputs extends NamedOutputs = never,
    State = Readonly<Using>,
    Keep extends ColumnName<Row> = never,
    Mode extends FailOrRedirect<ErrorRow<Row>, Using> | "null" = "fail",
  >(
    script: Shape<C, Outputs> &
      Keeping<Keep> &
      Hooks<Row, Using, State, RowsFor<C, Outputs>, [Keep] extends [never] ? RowsFor<C, Outputs> : Eventually<void>> &
      NoInfer<ShapeCheck<C, Outputs, Keep, Mode>>,
    options?: ScriptOptions<Row, Using, Mode> & Naming,
  ): Made<Row, Using, Keep, C, Outputs, Mode>;

  /**
   * Adds or replaces several columns with one callback, which may be async, or with hooks that share a state.
   * @example flow.script({ rate: t.float() }, async (row) => ({ rate: await rateOf(row.id) }), { concurrency: 8 })
   * @example flow.script({ total: t.int() }, { start: () => ({ sum: 0 }), row: (row, state) => ({ total: (state.sum += row.id) }) })
   */
  script<
    const C extends Columns,
    Mode extends FailOrRedirect<ErrorRow<Row>, Using> | "null" = "fail",
    State = Readonly<Using>,
  >(
    columns: C,
    callback: Callback<Row, Using, NoInfer<ScriptResult<C>>> | Hooks<Row, Using, State, ScriptResult<C>>,
    options?: ScriptOptions<Row, Using, Mode>,
  ): Flow<WithColumns<Row, DeclaredRow<C, Mode>>, Using> &
    ErrorOutput<ModeWithColumns<Mode, TypesOf<C>>, ErrorRow<Row>, Using>;
}
