import type { OnError } from "../columns/column-type.js";
import type { ValueOf } from "../columns/columns.js";
import type { DeclaredType } from "../columns/declared-type.js";
import type { CharacterMapOptions, CharacterOperation, OperationsCheck } from "../steps/character-map-types.js";
import type { AsCheck, ChangedRow, ConvertOptions, ModeWithTruncation, PairCheck } from "../steps/convert-types.js";
import type { Flow } from "./flow.js";
import type { ColumnHolding, ColumnName } from "./row-types.js";
import type { DeclaredValue, ErrorOutput, ErrorRow, FailOrRedirect, ModeWithColumns, NullFor } from "./side-outputs.js";

/** The steps of a flow that change one column's type or characters. */
export interface ConversionSteps<out Row, out Using> {
  /**
   * Converts a column to another type, in place or as a new column. A value is converted exactly, or is an error or a
   * truncation. A null stays null.
   * @example flow.convert("price", t.decimal(10, 1), { onTruncation: "round" })
   * @example flow.convert("note", t.date(), { as: "due", format: "d MMMM yyyy", locale: "fr-FR", onError: "null" })
   */
  convert<
    Name extends ColumnName<Row>,
    Type extends DeclaredType,
    As extends string = never,
    Mode extends FailOrRedirect<ErrorRow<Row>, Using> | "null" = "fail",
    Truncation extends OnError | "cut" | "round" = never,
  >(
    column: Name,
    type: Type & PairCheck<Row, Name, ValueOf<Type>>,
    options?: ConvertOptions<Row, Using, As, Mode, Truncation> & AsCheck<Row, As>,
  ): Flow<ChangedRow<Row, Name, As, DeclaredValue<Type, Mode> | NullFor<Truncation>>, Using> &
    ErrorOutput<ModeWithTruncation<ModeWithColumns<Mode, Type>, Truncation>, ErrorRow<Row>, Using>;

  /**
   * Maps the characters of a text column, in place or as a new column.
   * @example flow.characterMap("note", "uppercase")
   * @example flow.characterMap("note", ["katakana", "halfWidth"], { as: "reading", length: 30, onTruncation: "cut" })
   */
  characterMap<
    Name extends ColumnHolding<Row, string | null>,
    const Operations extends CharacterOperation | readonly CharacterOperation[],
    As extends string = never,
    Mode extends FailOrRedirect<ErrorRow<Row>, Using> | "null" = "fail",
    Truncation extends OnError | "cut" = never,
  >(
    column: Name,
    operations: Operations & OperationsCheck<Operations>,
    options?: CharacterMapOptions<Row, Using, As, Mode, Truncation> & AsCheck<Row, As>,
  ): Flow<ChangedRow<Row, Name, As, string | NullFor<Mode | Truncation>>, Using> &
    ErrorOutput<ModeWithTruncation<Mode, Truncation>, ErrorRow<Row>, Using>;
}
