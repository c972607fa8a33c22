import { type Area, columnOf, parseReference } from "./addresses.js";
import { TextRuns, unescaped } from "./cell-text.js";
import { MOST_COLUMNS, MOST_MERGES, MOST_ROWS } from "./limits.js";
import { localName, type PartReader, PLAIN_TEXT } from "./scan-part.js";
import { type CellTables, storedCell } from "./stored-cells.js";
import { type Cell, SheetRow } from "./workbook.js";
import { tooLarge } from "./workbook-errors.js";

const OTHER_ATTRIBUTES = String.raw`(?: [\w:]+="[^"<>]*"){0,20}`;
const PLAIN_ROW = String.raw`[\r\n]*<row r="(\d+)"${OTHER_ATTRIBUTES}>`;
const FORMULA = `(<f${OTHER_ATTRIBUTES}(?:/>|>[^<]*</f>))?`;
const VALUE = `(?:<v>${PLAIN_TEXT}</v>|<is><t(?: xml:space="preserve")?>${PLAIN_TEXT}</t></is>)?`;
const PLAIN_CELL = String.raw`<c r="([A-Z]{1,3})\d+"(?: s="(\d+)")?(?: t="(\w+)")?(?:/>|>${FORMULA}${VALUE}</c>)`;
const ROW_END = "</row>";

/** A cell whose end has not come yet. */
interface OpenCell {
  readonly attributes: Partial<Record<string, string>>;
  stored?: string;
  inline?: string;
  hasFormula: boolean;
}

/** Gathers a sheet's rows from its XML. */
export class SheetReader implements PartReader {
  readonly items = { name: "row", readPlain: (text: string, at: number) => this.#readPlain(text, at) };
  readonly #plainRow = new RegExp(PLAIN_ROW, "y");
  readonly #plainCell = new RegExp(PLAIN_CELL, "y");
  readonly #file: string;
  readonly #tables: CellTables;
  readonly #merges: Area[];
  readonly #runs = new TextRuns();
  #rows: SheetRow[] = [];
  #lastRow = 0;
  #row: SheetRow | undefined;
  #column = -1;
  #cell: OpenCell | undefined;
  #value: string | undefined;

  constructor(file: string, tables: CellTables, merges: Area[]) {
    this.#file = file;
    this.#tables = tables;
    this.#merges = merges;
  }

  take(): SheetRow[] {
    const rows = this.#rows;
    this.#rows = [];
    return rows;
  }

  open(prefixed: string, attributes: Partial<Record<string, string>>): void {
    const name = localName(prefixed);
    if (this.#cell !== undefined) {
      if (name === "v") this.#value = "";
      else if (name === "f") this.#cell.hasFormula = true;
      else this.#runs.open(name);
    } else if (name === "row") {
      if (this.#row !== undefined) throw new Error("a row is inside another");
      this.#row = new SheetRow(Number(attributes.r ?? this.#lastRow + 1));
      this.#column = -1;
    } else if (name === "c") {
      const letters = attributes.r === undefined ? undefined : /^[A-Z]*/i.exec(attributes.r)?.[0];
      this.#column = letters === undefined ? this.#column + 1 : columnOf(letters);
      this.#cell = { attributes, hasFormula: false };
    } else if (name === "mergeCell") {
      const area = parseReference(attributes.ref ?? "")?.area;
      if (area !== undefined && this.#merges.push(area) > MOST_MERGES) {
        throw tooLarge(this.#file, "The number of merged cells", String(MOST_MERGES));
      }
    }
  }

  text(text: string): void {
    if (this.#value === undefined) this.#runs.text(text);
    else this.#value += text;
  }

  close(prefixed: string): void {
    const name = localName(prefixed);
    const cell = this.#cell;
    if (cell === undefined) {
      if (name !== "row" || this.#row === undefined) return;
      this.#addRow(this.#row);
      this.#row = undefined;
    } else if (name === "c") {
      if (this.#row === undefined) throw new Error("a cell is in no row");
      const { attributes, stored, inline, hasFormula } = cell;
      const value = inline ?? storedCell(this.#tables, attributes.t, attributes.s, stored, hasFormula);
      place(this.#row.cells, this.#column, value);
      this.#cell = undefined;
    } else if (name === "v") [cell.stored, this.#value] = [this.#value, undefined];
    else if (name === "is") cell.inline = this.#runs.take();
    else this.#runs.close(name);
  }

  #readPlain(text: string, start: number): number | undefined {
    this.#plainRow.lastIndex = start;
    const opening = this.#plainRow.exec(text);
    if (opening === null) return undefined;
    const row = new SheetRow(Number(opening[1]));
    const plain = this.#plainCell;
    let at = this.#plainRow.lastIndex;
    plain.lastIndex = at;
    for (let match = plain.exec(text); match !== null; match = plain.exec(text)) {
      const inline = match[6];
      const cell =
        inline === undefined
          ? storedCell(this.#tables, match[3], match[2], match[5], match[4] !== undefined)
          : unescaped(inline);
      place(row.cells, columnOf(match[1]), cell);
      at = plain.lastIndex;
    }
    if (!text.startsWith(ROW_END, at)) return undefined;
    this.#addRow(row);
    return at + ROW_END.length;
  }

  #addRow(row: SheetRow): void {
    if (!Number.isInteger(row.number) || row.number <= this.#lastRow || row.number > MOST_ROWS) {
      throw new Error(`row ${row.number} cannot follow row ${this.#lastRow}`);
    }
    this.#lastRow = row.number;
    if (row.cells.length > 0) this.#rows.push(row);
  }
}

function place(cells: Cell[], column: number, cell: Cell): void {
  if (cell === undefined) return;
  if (column < 0 || column >= MOST_COLUMNS) throw new Error("a cell is outside the sheet");
  if (column < cells.length && cells[column] !== undefined) throw new Error("a cell is there twice");
  cells[column] = cell;
}
