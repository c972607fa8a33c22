import type { Refuse } from "../flow/refusal.js";
import type { LiteralNames, WithColumns } from "../flow/row-types.js";
import type { MatchOptions } from "./cache-types.js";
import type { AddedColumns, AddMap } from "./lookup-types.js";

/** Which side's rows a join keeps though they match nothing. */
export type JoinType = "inner" | "left" | "right" | "full";

export interface JoinOptions<Type, On, Add> extends MatchOptions {
  /** Which rows are kept though they match nothing. The default, `"inner"`, keeps none. `"cross"` has no key. */
  readonly type?: Type;
  /** The key: a column that both sides have, a list of them, or `{ leftColumn: "rightColumn" }`. */
  readonly on?: On;
  /** The right input's columns to add: a name, a list, or `{ newName: "rightColumn" }`. The default is all but the key. */
  readonly add?: Add;
}

export interface MergeJoinOptions<Type, On, Add> extends JoinOptions<Type, On, Add> {
  readonly on: On;
  /** The order of the result, for all keys or for each. The default is ascending. */
  readonly direction?: "asc" | "desc" | readonly ("asc" | "desc")[];
}

type Pairs<On> = [On] extends [never] ? Record<never, never> : AddMap<On>;

type Added<Right, On, Add> = [Add] extends [never] ? Exclude<keyof Right & string, Pairs<On>[keyof Pairs<On>]> : Add;

/** In a row of the right input's that matched nothing, the key is its own, and the left's other columns are null. */
type WithUnmatched<Row, Right, On> = {
  [Name in keyof Row]: Name extends keyof Pairs<On>
    ? Row[Name] | Right[Pairs<On>[Name] & keyof Right]
    : Row[Name] | null;
};

export type JoinedRow<Row, Right, Type, On, Add> = Row extends infer Left
  ? WithColumns<
      [Extract<Type, "right" | "full">] extends [never] ? Left : WithUnmatched<Left, Right, On>,
      AddedColumns<Right, Added<Right, On, Add>, [Extract<Type, "left" | "full">] extends [never] ? never : null>
    >
  : never;

type KeyProblem<Type, On> = [On] extends [never]
  ? Type extends "cross"
    ? never
    : "This join needs a key, as in on: 'id'."
  : Type extends "cross"
    ? "A cross join has no key. Remove on, or choose another type."
    : never;

export type JoinCheck<Row, Right, Type, On, Add> = (Row extends unknown
  ? [
      Refuse<
        | KeyProblem<Type, On>
        | `The flow has no column '${Exclude<LiteralNames<keyof Pairs<On>>, keyof Row>}'. Write on: { leftColumn: 'rightColumn' }.`
        | `Both inputs have a column '${LiteralNames<keyof Row> & LiteralNames<keyof AddMap<Added<Right, On, Add>>>}'. Choose the right input's columns with add, as in add: { newName: 'rightColumn' }.`
      >,
    ]
  : never)[0];
