import type { AcceptedRow, AsObject, Columns, RowOf } from "../columns/columns.js";
import type { Flow } from "../flow/flow.js";
import type { Refuse } from "../flow/refusal.js";
import type { LiteralNames, WithColumns } from "../flow/row-types.js";
import type { DeclaredRow, ErrorOptions, ErrorRow, NullFor, TypesOf } from "../flow/side-outputs.js";

export type Eventually<Value> = Value | PromiseLike<Value>;

export interface ScriptOptions<Row, Using, Mode> extends ErrorOptions<Mode, ErrorRow<Row>, Using> {
  /** How many calls may be waiting at once. Rows keep their order. */
  readonly concurrency?: number;
}

export type ScriptResult<C> = Eventually<AcceptedRow<RowOf<C>>>;

/** No row, one, or any number in a list or from a generator. */
// biome-ignore lint/suspicious/noConfusingVoidType: a hook that gives no rows need not return anything.
type Rows<Row> = Eventually<Row | Iterable<Row> | AsyncIterable<Row> | null | undefined | void>;

type OneOutput<C> = AcceptedRow<RowOf<C>>;

/** A row for any of the outputs, by name. */
type ByOutput<Outputs> = { readonly [Name in keyof AsObject<Outputs>]?: OneOutput<AsObject<Outputs>[Name]> };

export type NamedOutputs = { readonly [name: string]: Columns };

export interface Lifetime<Using, State> {
  /** Called once, before any other hook. It gives the state that they get. Without it they get the `.using()` values. */
  start?(using: Readonly<Using>): Eventually<State>;
  /** Called last if `start` succeeded, also when the run fails or is cancelled. */
  close?(state: NoInfer<State>): unknown;
}

export interface Hooks<Row, Using, State, Result, EndResult = unknown> extends Lifetime<Using, State> {
  /** Called for each row, in order. */
  row(row: Readonly<Row>, state: NoInfer<State>): NoInfer<Result>;
  /** Called after the last row. */
  end?(state: NoInfer<State>): NoInfer<EndResult>;
}

export interface Keeping<Keep> {
  /** The input row's columns that each row made of it starts with. `end` then gives no rows. */
  readonly keep?: Keep | readonly Keep[];
}

export interface Shape<C, Outputs> {
  /** The columns of the rows that the script gives. */
  readonly columns?: C;
  /** In place of `columns`: those of each output. Each thing that a hook gives holds rows by their outputs' names. */
  readonly outputs?: Outputs;
}

/** What a hook may return. A script with no output ignores it. */
export type RowsFor<C, Outputs> = [C] extends [never]
  ? [Outputs] extends [never]
    ? unknown
    : Rows<ByOutput<Outputs>>
  : Rows<OneOutput<C>>;

export type ScriptRow<Row, Keep, C, Mode> = Row extends infer Input
  ? WithColumns<Pick<Input, Keep & keyof Input>, DeclaredRow<C, Mode>>
  : never;

type KeptTwice<Keep, C> = C extends unknown
  ? `The column '${LiteralNames<Keep> & LiteralNames<keyof AsObject<C>>}' is both kept and declared. Leave it out of keep.`
  : never;

export type ShapeCheck<C, Outputs, Keep, Mode> = Refuse<
  [Outputs] extends [never]
    ? [C] extends [never]
      ? [Keep | NullFor<Mode>] extends [never]
        ? never
        : "The script has no output. Declare its columns."
      : KeptTwice<Keep, C>
    : [C] extends [never]
      ?
          | KeptTwice<Keep, Outputs[keyof Outputs]>
          | `An output cannot be called '${Extract<keyof Outputs, "errors">}': the script has an output of that name.`
      : "The script has both columns and outputs. Give only one."
>;

// `infer` keeps TypeScript from guessing outputs from the type that the caller expects, such as a Sink.
export type ScriptFlows<Row, Using, Keep, Outputs, Mode> = Outputs extends infer Given
  ? {
      readonly [Name in keyof Given]: Flow<ScriptRow<Row, Keep, Given[Name], Mode>, Using>;
    }
  : never;

export type TypesOfOutputs<Outputs> = { [Name in keyof Outputs]: TypesOf<Outputs[Name]> }[keyof Outputs];
