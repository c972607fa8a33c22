import type { Refuse } from "../flow/refusal.js";
import type { LiteralNames, WithColumns } from "../flow/row-types.js";
import type { ErrorOptions, ErrorRow } from "../flow/side-outputs.js";
import type { Decimal } from "../values/decimal.js";
import type { OffsetDateTime } from "../values/offset-date-time.js";
import type { PlainDate } from "../values/plain-date.js";
import type { PlainDateTime } from "../values/plain-date-time.js";
import type { PlainTime } from "../values/plain-time.js";

export interface ChangeOptions<Row, Using, As, Mode, Truncation> extends ErrorOptions<Mode, ErrorRow<Row>, Using> {
  /** Puts the result in a new column of this name. By default it takes the column's place. */
  readonly as?: As;
  /**
   * What a valid value that the result has no room for does. `"cut"` drops the excess, and `"round"` rounds a number
   * half away from zero. By default it does what an error does.
   */
  readonly onTruncation?: Truncation;
}

export interface ConvertOptions<Row, Using, As, Mode, Truncation>
  extends ChangeOptions<Row, Using, As, Mode, Truncation> {
  /** How the text is written: a date pattern (`"dd/MM/yyyy"`), a number pattern (`"#,##0.00"`) or words (`"Y/N"`). */
  readonly format?: string;
  /** A BCP 47 tag such as `"de-DE"`, for separators and the names in dates. The machine's own is never used. */
  readonly locale?: string;
  /** `"Z"` or such as `"+01:00"`. Values without an offset are taken to have it, and others are moved to it. */
  readonly offset?: string;
  /** The latest year that `yy` can mean: 2049 reads 1950 to 2049. */
  readonly twoDigitYearMax?: number;
}

/** `Row` with the result of changing its column `Name`, in place or as `As`. A null stays null. */
export type ChangedRow<Row, Name, As extends string, Value> = Row extends infer Old
  ? WithColumns<
      Old,
      { [Key in LiteralNames<[As] extends [never] ? Name : As>]: Value | Extract<Old[Name & keyof Old], null> }
    >
  : never;

/** The mode that decides whether the step has `.errors`. A function as `onError` takes the truncations too. */
export type ModeWithTruncation<Mode, Truncation> = Mode extends string ? Mode | Truncation : Mode;

export type AsCheck<Row, As> = (Row extends unknown
  ? [Refuse<`There is already a column '${LiteralNames<keyof Row> & LiteralNames<As>}'. Give 'as' a new name.`>]
  : never)[0];

type Numeric = number | bigint | Decimal | boolean;
type Dated = PlainDate | PlainDateTime | OffsetDateTime;

/** What a value can become, as far as types can tell. A UUID is a string here. */
type TargetsOf<Value> = Value extends Numeric
  ? Numeric | string
  : Value extends PlainDateTime | OffsetDateTime
    ? Dated | PlainTime | string
    : Value extends PlainDate
      ? Dated | string
      : Value extends PlainTime | Uint8Array
        ? Value | string
        : unknown;

export type PairCheck<Row, Name extends string, Target> = (Row extends unknown
  ? [
      [NonNullable<Target>] extends [TargetsOf<NonNullable<Row[Name & keyof Row]>>]
        ? unknown
        : Refuse<`The column '${Name}' cannot become this type. Derive the value instead.`>,
    ]
  : never)[0];
