import type { Kind } from "../../../dsl/columns/column-type.js";
import { RunError } from "../../../dsl/errors.js";
import type { Records } from "../../batch/records.js";
import type { Heap } from "../../memory/heap.js";
import { nextRecord } from "../../memory/record-header.js";
import type { BatchStore } from "../../spill/batch-store.js";
import { Problem } from "../../values/problem.js";
import { cellName, lettersOf } from "./addresses.js";
import { type CellConventions, cellWriterOf, textCell } from "./cell-xml.js";
import { MOST_SHEET_BYTES } from "./limits.js";
import { megabytes, tooLarge } from "./workbook-errors.js";
import { XML_DECLARATION, xmlOf } from "./xml-tree.js";

/** A sheet's rows, which wait until the workbook's turn comes to them. */
export interface WaitingSheet {
  readonly file: string;
  readonly name: string;
  readonly header: boolean;
  readonly inexact: "fail" | "text";
  readonly keepOtherSheets: boolean;
  readonly append: boolean;
  readonly heap: Heap;
  readonly records: Records;
  readonly store: BatchStore;
  /** With the header. */
  rowCount: number;
}

/** Where rows are written. */
export interface Placement {
  /** The last row that is taken, or 0. */
  readonly after: number;
  /** Each field's column. */
  readonly places: readonly number[];
}

const PIECE_CHARACTERS = 128 * 1024;
/** In characters. Excel shows a number or a date that is too wide as ####. */
const WIDTHS: Partial<Record<Kind, number>> = { string: 20, uuid: 38, bigint: 20, timestamp: 24, timestampOffset: 28 };
const USUAL_WIDTH = 13;
const WIDEST = 50;

/** A new sheet's part, in pieces. Its styles are in the workbook as soon as this returns. */
export function sheetXml(sheet: WaitingSheet, namespace: string, book: CellConventions): AsyncIterable<string> {
  const rows = rowsXml(sheet, book, { after: 0, places: [...sheet.records.layout.fields.keys()] });
  async function* pieces() {
    yield `${XML_DECLARATION}<worksheet xmlns="${xmlOf(namespace)}">${frameOf(sheet)}<sheetData>`;
    yield* rows;
    yield "</sheetData></worksheet>";
  }
  return pieces();
}

/**
 * The rows alone, with the header if they start the sheet.
 * @param namespace Each row states it, for a part in which it may not be the default one.
 */
export function rowsXml(
  sheet: WaitingSheet,
  book: CellConventions,
  { after, places }: Placement,
  namespace?: string,
): AsyncIterable<string> {
  const { file, heap, records } = sheet;
  const { fields } = records.layout;
  const writers = fields.map(({ type }) => cellWriterOf(type, book, sheet.inexact));
  const starts = places.map((place) => `<c r="${lettersOf(place)}`);
  const leftToRight = [...places.keys()].sort((one, other) => places[one] - places[other]);
  const declaration = namespace === undefined ? "" : ` xmlns="${xmlOf(namespace)}"`;
  let row = after;

  function rowXml(cellOf: (column: number) => string | undefined): string {
    const rest = `${++row}"`;
    let xml = `<row r="${rest}${declaration}>`;
    let column = 0;
    try {
      for (column of leftToRight) {
        const cell = cellOf(column);
        if (cell !== undefined) xml += starts[column] + rest + cell;
      }
    } catch (thrown) {
      if (!(thrown instanceof Problem)) throw thrown;
      const reason = `${cellName(sheet.name, places[column], row)}: ${thrown.reason}`;
      throw new RunError({
        code: thrown.code,
        reason,
        ...thrown.details,
        file,
        line: row,
        column: fields[column].name,
      });
    }
    return `${xml}</row>`;
  }

  async function* pieces() {
    let xml = sheet.header && after === 0 ? rowXml((column) => textCell(fields[column].name)) : "";
    for await (const { start, end } of sheet.store.lend()) {
      for (let record = start; record < end; record = nextRecord(heap, record)) {
        xml += rowXml((column) => {
          const scalar = records.scalar(record, column);
          return scalar === null ? undefined : writers[column](scalar);
        });
        if (xml.length < PIECE_CHARACTERS) continue;
        yield xml;
        xml = "";
      }
    }
    yield xml;
  }

  return pieces();
}

export async function* sheetBytes({ file, name }: WaitingSheet, xml: AsyncIterable<string>): AsyncGenerator<Buffer> {
  let size = 0;
  for await (const piece of xml) {
    const bytes = Buffer.from(piece);
    size += bytes.length;
    if (size > MOST_SHEET_BYTES) throw tooLarge(file, `Unzipped, the sheet ${name}`, megabytes(MOST_SHEET_BYTES));
    yield bytes;
  }
}

/** The sheet's extent, and its columns' widths. */
function frameOf({ records: { layout }, rowCount }: WaitingSheet): string {
  const widths = layout.fields.map(({ name, type }, column) => {
    const values = type.kind === "decimal" ? type.precision + 3 : (WIDTHS[type.kind] ?? USUAL_WIDTH);
    const width = Math.min(Math.max(values, name.length + 2), WIDEST);
    return `<col min="${column + 1}" max="${column + 1}" width="${width}" customWidth="1"/>`;
  });
  const last = `${lettersOf(widths.length - 1)}${Math.max(rowCount, 1)}`;
  return `<dimension ref="A1:${last}"/><cols>${widths.join("")}</cols>`;
}
