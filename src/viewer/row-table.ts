// Rows as a table of text for a terminal.
import { describeType, type Schema } from "../../dsl/columns/column-type.js";
import { printable } from "../../dsl/wording.js";
import type { TextRow } from "../../runtime/operators/operator.js";
import { NUMBERS } from "../../runtime/values/codecs.js";

const LONGEST_CELL = 60;
const GAP = "  ";
/** These take two cells of a terminal, and marks none. */
const WIDE = /[\p{sc=Han}\p{sc=Hangul}\p{sc=Hiragana}\u30a0-\u30ff\u3000-\u303f\uff01-\uff60\p{Emoji_Presentation}]/gu;
const UNSEEN = /[\p{Mn}\p{Me}]/gu;

const widthOf = (text: string) => [...text.replace(UNSEEN, "")].length + (text.match(WIDE)?.length ?? 0);

/** Text is quoted where it could be taken for a null, or its edges could not be seen. */
function cellOf(value: string | null): string {
  if (value === null) return "null";
  const cut = value.length > LONGEST_CELL ? `${value.slice(0, LONGEST_CELL - 1).toWellFormed()}…` : value;
  const shown = printable(cut).replace(/\p{Cf}/gu, (mark) => `\\u{${mark.codePointAt(0)?.toString(16)}}`);
  return /^(null|)$|^[\s"]|\s$/.test(value) ? `"${shown}"` : shown;
}

/**
 * Columns that do not fit the width go on in further tables, in which the rows have the same numbers.
 * @param first The number of the first row.
 */
export function rowTable(columns: Schema, rows: readonly TextRow[], first: number, width: number): string {
  const numbers = padded(["", "", ...rows.map((_, index) => String(first + index))], true);
  const tables: string[][] = [];
  let room = 0;
  for (const [index, { name, type }] of columns.entries()) {
    const heading = [cellOf(name), describeType(type).slice(2).replace(".nullable()", "?").replace("()", "")];
    const cells = padded([...heading, ...rows.map((row) => cellOf(row[index]))], NUMBERS.includes(type.kind));
    const needed = GAP.length + widthOf(cells[0]);
    if (needed > room) {
      tables.push([...numbers]);
      room = width - numbers[0].length;
    }
    const lines = tables[tables.length - 1];
    for (const [line, cell] of cells.entries()) lines[line] += GAP + cell;
    room -= needed;
  }
  return tables.map((lines) => lines.map((line) => `${line.trimEnd()}\n`).join("")).join("\n");
}

function padded(cells: readonly string[], isNumber: boolean): string[] {
  const widths = cells.map(widthOf);
  const widest = widths.reduce((most, width) => Math.max(most, width));
  return cells.map((cell, index) => {
    const space = " ".repeat(widest - widths[index]);
    return isNumber ? space + cell : cell + space;
  });
}
