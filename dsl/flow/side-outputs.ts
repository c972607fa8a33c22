import type { AsObject, Flat, ValueOf } from "../columns/columns.js";
import type { DeclaredType } from "../columns/declared-type.js";
import type { Ref } from "../workflow/ref.js";
import type { Flow, Sink } from "./flow.js";
import type { WithColumns } from "./row-types.js";

/** Sends a side output to its destinations on the spot, so that the chain can go on. */
export type Route<Row, Using> = (rows: Flow<Row, Using>) => Sink | readonly Sink[];

/**
 * A row that a step rejected: the row as it entered the step, and what went wrong.
 * @example function keep(rejects: Flow<ErrorRow<Order>>) { return rejects.to(csv("rejects.csv")); }
 */
export type ErrorRow<Row> = WithColumns<
  Row,
  { error_step: string; error_column: string | null; error_code: string; error_message: string }
>;

export type SourceErrorRow = ErrorRow<{ error_file: string | null; error_line: number; error_raw: string }>;

/** The `onError` of a step that has no column to put a null in. */
export type FailOrRedirect<Rejected, Using> = "fail" | "redirect" | Route<Rejected, Using>;

export interface ErrorOptions<Mode, Rejected, Using> {
  /**
   * What a row that the step cannot process does. `"fail"`, the default, stops the run. `"redirect"` sends the row to
   * `.errors`. `"null"`, in a step that makes columns, makes them null. A function is given the error rows and says
   * where they go. A column's own `.onError()` comes first.
   * @example source(orders, { onError: (errors) => errors.to(csv("rejects.csv")) })
   */
  readonly onError?: Mode | Route<Rejected, Using>;
}

/** Null if `Mode` may be `"null"`. */
export type NullFor<Mode> = "null" extends Mode ? null : never;

type OwnMode<Type> = Type extends DeclaredType<unknown, infer Mode> ? Mode : never;

/** What a declared column holds, in a step whose `onError` is `Mode`. */
export type DeclaredValue<Type, Mode> = undefined extends OwnMode<Type> ? ValueOf<Type> | NullFor<Mode> : ValueOf<Type>;

export type DeclaredRow<C, Mode> = Flat<{
  -readonly [Name in keyof AsObject<C>]: DeclaredValue<AsObject<C>[Name], Mode>;
}>;

/** The mode that decides whether a step with these column types has `.errors`. A `Route` takes all the errors. */
export type ModeWithColumns<Mode, Types> = Mode extends string
  ? Mode | (Types extends DeclaredType<unknown, "redirect"> ? "redirect" : never)
  : Mode;

export type TypesOf<C> = AsObject<C>[keyof AsObject<C>];

export type ErrorOutput<Mode, Row, Using> = "redirect" extends Mode
  ? {
      /** The rows that the step rejected. They must go to a destination, or be discarded. */
      readonly errors: Flow<Row, Using>;
    }
  : unknown;

export type NoMatchOutput<Mode, Row, Using> = "redirect" extends Mode
  ? {
      /** The rows that matched no reference row. They must go to a destination, or be discarded. */
      readonly noMatch: Flow<Row, Using>;
    }
  : unknown;

export type UnselectedOutput<Mode, Row, Using> = "redirect" extends Mode
  ? {
      /** The rows that are not in the sample. They must go to a destination, or be discarded. */
      readonly unselected: Flow<Row, Using>;
    }
  : unknown;

export interface Counted {
  /** How many rows came through. It has a value once the data flow has run: `report.value(count)`. */
  readonly count: Ref<number>;
}

/** The side outputs that `Step` has, with other values for their callbacks. */
export type SideOutputsOf<Step, Using> = (Step extends { readonly errors: { readonly "~row": infer Row } }
  ? ErrorOutput<"redirect", Row, Using>
  : unknown) &
  (Step extends { readonly noMatch: { readonly "~row": infer Row } }
    ? NoMatchOutput<"redirect", Row, Using>
    : unknown) &
  (Step extends { readonly unselected: { readonly "~row": infer Row } }
    ? UnselectedOutput<"redirect", Row, Using>
    : unknown) &
  (Step extends Counted ? Counted : unknown);
