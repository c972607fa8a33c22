import type { OnError } from "../columns/column-type.js";
import type { Accepted, RowOf, ValueOf } from "../columns/columns.js";
import type { DeclaredType } from "../columns/declared-type.js";
import type { Destination, Source } from "../endpoints/endpoint.js";
import type { AuditColumns, AuditOption, AuditValue } from "../steps/audit.js";
import type { DestinationCheck, DestinationOptions } from "../steps/destination-types.js";
import type { Expression } from "../steps/expression.js";
import type { AddMap } from "../steps/lookup-types.js";
import type { NewNameCheck, RenameCheck, RenamedColumns } from "../steps/rename-types.js";
import type { SamplingOptions } from "../steps/sampling-types.js";
import type { SourceOrder } from "../steps/sort-types.js";
import type { Setting } from "../workflow/ref.js";
import type { ArqueroStep } from "./arquero-step.js";
import type { ConversionSteps } from "./conversion-steps.js";
import type { FileColumnSteps } from "./file-column-steps.js";
import type { FuzzySteps } from "./fuzzy-steps.js";
import type { JoinSteps } from "./join-steps.js";
import type { PredictStep } from "./predict-step.js";
import type { ByColumn, Callback, ColumnName, LiteralNames, WithColumns } from "./row-types.js";
import type { RowsetSteps } from "./rowset-steps.js";
import type { ScriptSteps } from "./script-steps.js";
import type {
  Counted,
  DeclaredRow,
  DeclaredValue,
  ErrorOptions,
  ErrorOutput,
  ErrorRow,
  FailOrRedirect,
  ModeWithColumns,
  Route,
  SideOutputsOf,
  SourceErrorRow,
  TypesOf,
  UnselectedOutput,
} from "./side-outputs.js";
import type { SqlCommandStep } from "./sql-command-step.js";
import type { TermSteps } from "./term-steps.js";
import type { SeenValues } from "./using-values.js";
import type { WarehouseSteps } from "./warehouse-steps.js";

/**
 * Rows on their way from sources to destinations. A flow is an immutable value: each method returns a new one, and
 * using one twice sends its rows both ways. `Using` is the second argument of its callbacks.
 * @example function recent<R extends { year: number }>(flow: Flow<R>) { return flow.filter((row) => row.year > 2020); }
 */
export interface Flow<out Row, out Using = unknown>
  extends ConversionSteps<Row, Using>,
    FileColumnSteps<Row, Using>,
    ArqueroStep<Row, Using>,
    RowsetSteps<Row, Using>,
    JoinSteps<Row, Using>,
    ScriptSteps<Row, Using>,
    FuzzySteps<Row, Using>,
    PredictStep<Row, Using>,
    TermSteps<Row, Using>,
    SqlCommandStep<Row, Using>,
    WarehouseSteps<Row, Using> {
  /** Exists for the type checker only. */
  readonly "~row": Row;

  /**
   * Names the step that made this flow, for errors and reports.
   * @example flow.filter((row) => row.quantity > 0).named("in stock")
   */
  named(name: string): this;

  /**
   * Hands constants and Refs to all later callbacks, which can then run on any thread, as a closure cannot.
   * @example flow.using({ limit: 2000 }).filter((row, { limit }) => row.price.gte(limit))
   */
  using<Values extends object>(
    values: Values,
  ): Flow<Row, WithColumns<Using & {}, SeenValues<Values>>> &
    SideOutputsOf<this, WithColumns<Using & {}, SeenValues<Values>>>;

  /**
   * Adds a computed column, or replaces the column of that name.
   * @example flow.derive("total", t.decimal(12, 2), (row) => row.price.times(row.quantity))
   */
  derive<
    Name extends string,
    Type extends DeclaredType,
    Mode extends FailOrRedirect<ErrorRow<Row>, Using> | "null" = "fail",
  >(
    name: Name,
    type: Type,
    callback: Callback<Row, Using, Accepted<ValueOf<Type>>> | Expression,
    options?: ErrorOptions<Mode, ErrorRow<Row>, Using>,
  ): Flow<WithColumns<Row, { [Key in Name as string extends Key ? never : Key]: DeclaredValue<Type, Mode> }>, Using> &
    ErrorOutput<ModeWithColumns<Mode, Type>, ErrorRow<Row>, Using>;

  /**
   * Keeps the rows for which the callback returns true.
   * @example flow.filter((row) => row.status !== "cancelled")
   */
  filter<Mode extends FailOrRedirect<ErrorRow<Row>, Using> = "fail">(
    callback: Callback<Row, Using, boolean> | Expression,
    options?: ErrorOptions<Mode, ErrorRow<Row>, Using>,
  ): Flow<Row, Using> & ErrorOutput<Mode, ErrorRow<Row>, Using>;

  /**
   * Keeps the rows in which none of these columns is null, and narrows their types.
   * @example flow.notNull("note").filter((row) => row.note.length > 3)
   */
  notNull<Name extends ColumnName<Row> = never>(
    ...columns: readonly Name[]
  ): Flow<WithColumns<Row, { [Key in Name]: NonNullable<Row[Key]> }>, Using>;

  /**
   * Keeps these columns, in this order.
   * @example flow.select("id", "price")
   */
  select<Name extends ColumnName<Row> = never>(
    ...columns: readonly Name[]
  ): Flow<WithColumns<unknown, Pick<Row, Name>>, Using>;

  /**
   * Removes these columns.
   * @example flow.drop("note", "status")
   */
  drop<Name extends ColumnName<Row> = never>(...columns: readonly Name[]): Flow<WithColumns<Row, unknown, Name>, Using>;

  /**
   * Renames columns, given as `{ oldName: "newName" }`.
   * @example flow.rename({ id: "order_id" })
   */
  rename<const Names extends ByColumn<Row, string> | Readonly<Record<string, string>>>(
    names: Names & RenameCheck<Row, Names>,
  ): Flow<WithColumns<Row, RenamedColumns<Row, Names>, keyof Names>, Using>;

  /**
   * Adds a copy of a column.
   * @example flow.copyColumn("price", "list_price")
   */
  copyColumn<Column extends ColumnName<Row>, Name extends string>(
    column: Column,
    name: Name & NewNameCheck<Row, Name>,
  ): Flow<WithColumns<Row, { [Key in LiteralNames<Name>]: Row[Column] }>, Using>;

  /**
   * Adds facts about the run: some by name, `{ newName: "fact" }`, or with no argument all nine.
   * @example flow.audit({ load_id: "executionInstanceGuid", loaded_at: "executionStartTime" })
   */
  audit<const Values extends AuditOption = AuditValue>(
    values?: Values & NoInfer<NewNameCheck<Row, keyof AddMap<Values>>>,
  ): Flow<WithColumns<Row, AuditColumns<AddMap<Values>>>, Using>;

  /**
   * Counts the rows, and passes them on.
   * @example const counted = flow.rowCount(); (await run(dataFlow("load", [counted.to(out)]))).value(counted.count);
   */
  rowCount(): Flow<Row, Using> & Counted;

  /**
   * On a terminal, shows the rows a page at a time, and pauses the run until told to go on. Elsewhere it does nothing.
   * @example flow.viewer().named("after the lookup")
   */
  viewer(): Flow<Row, Using>;

  /**
   * Adds a column that numbers the rows in their order, from 1 or from `start`.
   * @example flow.rowNumber("line", { start: 1000 })
   */
  rowNumber<Name extends string>(
    name: Name & NewNameCheck<Row, Name>,
    options?: { readonly start?: Setting<number> },
  ): Flow<WithColumns<Row, { [Key in LiteralNames<Name>]: number }>, Using>;

  /**
   * Selects each row with a chance of so many in a hundred.
   * @example const sample = flow.percentageSampling(10, { seed: 7, unselected: "redirect" });
   */
  percentageSampling<Unselected extends "discard" | "redirect" | Route<Row, Using> = "discard">(
    percentage: Setting<number>,
    options?: SamplingOptions<Row, Using, Unselected>,
  ): Flow<Row, Using> & UnselectedOutput<Unselected, Row, Using>;

  /**
   * Ends the chain at a destination. If that declares columns, it needs one for each of the flow's, and values are
   * converted to their types.
   * @example flow.to(csv("out/orders.csv"), { map: { order_id: "id" } })
   */
  to<
    C,
    const Mapping extends Readonly<Record<string, ColumnName<Row>>> = Record<never, never>,
    Mode extends FailOrRedirect<ErrorRow<Row>, Using> = "fail",
    Only extends ColumnName<Row> = never,
  >(
    destination: Destination<C> &
      DestinationCheck<[Only] extends [never] ? Row : Pick<Row, Only & keyof Row>, C, Mapping>,
    options?: DestinationOptions<Row, Using, Mapping, Mode, Only>,
  ): Sink & ErrorOutput<ModeWithColumns<Mode, TypesOf<C>>, ErrorRow<Row>, Using>;

  /**
   * Ends the chain by throwing its rows away, on purpose.
   * @example flow.filter((row) => row.quantity > 0, { onError: (errors) => errors.discard() })
   */
  discard(): Sink;
}

/** The end of a chain, which `dataFlow` takes. */
export interface Sink {
  /** Exists for the type checker only. */
  readonly "~sink": true;

  /**
   * Names the destination's step, for errors and reports.
   * @example flow.to(csv("out/orders.csv")).named("write orders")
   */
  named(name: string): this;
}

/**
 * The row type of a flow.
 * @example type Order = RowOfFlow<typeof flow>;
 */
export type RowOfFlow<F extends Flow<unknown>> = F["~row"];

export type SourceFunction = <C, Mode extends OnError | Route<SourceErrorRow, unknown> = "fail">(
  endpoint: Source<C>,
  options?: ErrorOptions<Mode, SourceErrorRow, unknown> & SourceOrder<NoInfer<ColumnName<RowOf<C>>>>,
) => Flow<DeclaredRow<C, Mode>> & ErrorOutput<ModeWithColumns<Mode, TypesOf<C>>, SourceErrorRow, unknown>;
