// Values as the XML of cells.
import type { ColumnType, Schema } from "../../../dsl/columns/column-type.js";
import { TICKS_PER_DAY, TICKS_PER_MILLISECOND } from "../../../dsl/values/calendar.js";
import type { PlainDateTime } from "../../../dsl/values/plain-date-time.js";
import type { Scalar } from "../../values/codec.js";
import { codecOf } from "../../values/codecs.js";
import { problemOf, refuse } from "../../values/problem.js";
import { escaped } from "./cell-text.js";
import { EXCEL_DIGITS } from "./cell-values.js";
import { MOST_CELL_CHARACTERS } from "./limits.js";
import { serialOfEpochDay } from "./serial-dates.js";
import { xmlOf } from "./xml-tree.js";

export interface CellConventions {
  readonly is1904: boolean;
  /** The index of a style with this number format. */
  styleOf(code: string): number;
}

/** Gives what follows a cell's address, or throws a Problem. */
type CellWriter = (scalar: Scalar) => string;

/** Excel takes anything nearer to zero for zero. */
const SMALLEST_NUMBER = 2.2250738585072014e-308;
const MOST_SHOWN_DECIMALS = 30;

/** The text is inline, never a formula, whatever it starts with. */
export function textCell(text: string): string {
  if (text.length > MOST_CELL_CHARACTERS) {
    const complaint = `is longer than the ${MOST_CELL_CHARACTERS} characters that a cell holds`;
    refuse("too_long", text, complaint, "Shorten it, or write another kind of file.");
  }
  return ` t="inlineStr"><is><t${/^\s|\s$|[\r\n]/.test(text) ? ' xml:space="preserve"' : ""}>${xmlOf(escaped(text))}</t></is></c>`;
}

/** Throws the Problem that writing a row to a new workbook would meet. */
export function cellChecker(columns: Schema, inexact: "fail" | "text"): (values: readonly (Scalar | null)[]) => void {
  const writers = columns.map(({ type }) => cellWriterOf(type, { is1904: false, styleOf: () => 0 }, inexact));
  return (values) => {
    for (const [column, value] of values.entries()) {
      try {
        if (value !== null) writers[column](value);
      } catch (thrown) {
        throw problemOf(thrown, columns[column].name);
      }
    }
  };
}

export function cellWriterOf(type: ColumnType, book: CellConventions, inexact: "fail" | "text"): CellWriter {
  const { format } = codecOf(type);

  const unheld = (scalar: Scalar, code: string, complaint: string) => {
    if (inexact === "text") return textCell(format(scalar));
    return refuse(code, format(scalar), complaint, 'Set inexact: "text" to write such values as text, or round them.');
  };
  const styled = (code: string) => {
    const start = ` s="${book.styleOf(code)}"><v>`;
    return (value: number | string) => `${start}${value}</v></c>`;
  };

  function exactNumbers(scale: number): CellWriter {
    const cell = styled(scale === 0 ? "0" : `0.${"0".repeat(Math.min(scale, MOST_SHOWN_DECIMALS))}`);
    return (units) => {
      const text = format(units);
      if (text.length <= EXCEL_DIGITS) return cell(text);
      // Zeros count before the point: a reader cannot tell them from digits that Excel cut.
      const digits = Math.max(String(units).replace(/^-|0+$/g, "").length, text.replace(/^-|\..*/g, "").length);
      if (digits <= EXCEL_DIGITS) return cell(text.replace(/\.0+$/, ""));
      return unheld(units, "lost_digits", `has more than the ${EXCEL_DIGITS} digits that Excel keeps`);
    };
  }

  /** @param code The number format. Milliseconds are added to it where a value has them. */
  function serials(code: string, partsOf: (scalar: Scalar) => { epochDay?: number; ticks?: number }): CellWriter {
    const cell = styled(code);
    const fineCell = type.kind === "date" ? cell : styled(`${code}.000`);
    return (scalar) => {
      const { epochDay, ticks = 0 } = partsOf(scalar);
      const days = epochDay === undefined ? 0 : serialOfEpochDay(epochDay, book.is1904);
      if (days === undefined) {
        return unheld(
          scalar,
          "out_of_range",
          `is before ${book.is1904 ? 1904 : 1900}, where the workbook's dates start`,
        );
      }
      const milliseconds = ticks / TICKS_PER_MILLISECOND;
      if (!Number.isInteger(milliseconds)) return unheld(scalar, "lost_digits", "is finer than Excel's milliseconds");
      return (milliseconds % 1000 === 0 ? cell : fineCell)(days + ticks / TICKS_PER_DAY);
    };
  }

  switch (type.kind) {
    case "int":
    case "bigint":
      return exactNumbers(0);
    case "decimal":
      return exactNumbers(type.scale);
    case "float":
      return (value) => {
        const size = Math.abs(value as number);
        const isHeld = size === 0 || (size >= SMALLEST_NUMBER && size < Infinity);
        return isHeld
          ? `><v>${format(value)}</v></c>`
          : unheld(value, "out_of_range", "is not a number that Excel has");
      };
    case "boolean":
      return (flag) => ` t="b"><v>${flag}</v></c>`;
    case "date":
      return serials("yyyy\\-mm\\-dd", (day) => ({ epochDay: day as number }));
    case "time":
      return serials("hh:mm:ss", (ticks) => ({ ticks: ticks as number }));
    case "timestamp":
      return serials("yyyy\\-mm\\-dd\\ hh:mm:ss", (stamp) => stamp as PlainDateTime);
    default:
      return (scalar) => textCell(format(scalar));
  }
}
