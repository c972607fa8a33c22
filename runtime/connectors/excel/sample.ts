import type { ReadContext } from "../../plan/connectors.js";
import { HEADER_LINES } from "../column-names.js";
import type { InputFile } from "../input-files.js";
import type { Sample } from "../sample.js";
import { cutNumberIn, textOfCell } from "./cell-values.js";
import { totalsFinder } from "./data-rows.js";
import { ambiguousSheet, noCells } from "./find-table.js";
import { openWorkbook } from "./open-workbook.js";
import { firstRowsIn, hasValues, isEmpty, type Region, regionsOf, rowsIn } from "./regions.js";
import type { Cell, SheetRow, Workbook } from "./workbook.js";

/** A sheet's rows as text, under the names in its header. A column without a name cannot be declared, and is left out. */
export async function* sample(
  file: InputFile,
  options: { readonly sheet?: string },
  { signal }: ReadContext,
): AsyncGenerator<Sample> {
  const workbook = await openWorkbook(file, signal);
  try {
    const { region, header } = await findHeader(workbook, options.sheet);
    const textOf = (cell: Cell) => (isEmpty(cell) ? null : textOfCell(cell, workbook.is1904));
    const places = header.cells.flatMap((cell, place) => (textOf(cell)?.trim() ? [place] : []));
    const names = places.map((place) => textOfCell(header.cells[place], workbook.is1904).trim());
    const table = { ...region, area: { ...region.area, top: header.number + 1 }, places };
    const totals = totalsFinder(table);
    // Only a float takes a number that may have been cut, and only a float is guessed from an exponent.
    const sampleOf = (cell: Cell) => (isFailure(cell) ? null : (cutNumberIn(cell)?.toExponential() ?? textOf(cell)));
    for await (const stored of rowsIn(table)) {
      signal.throwIfAborted();
      const rows = stored.filter((row) => hasValues(row) && totals(row) === undefined);
      yield {
        names,
        rows: rows.map(({ cells }) => places.map((place) => sampleOf(cells[place]))),
        textual: places.map((place) => rows.some(({ cells }) => isTextual(cells[place]))),
      };
    }
  } finally {
    workbook.close();
  }
}

/** Text, or a number that its format makes a code. */
function isTextual(cell: Cell): boolean {
  if (typeof cell !== "object") return typeof cell === "string" && cell !== "";
  if (cutNumberIn(cell) !== undefined) return false;
  return cell.kind === "digits"
    ? cell.mask !== undefined
    : cell.kind === "formatted" && typeof cell.meaning === "object";
}

/** Such a cell is rejected whatever is declared, so it says nothing of the type. */
const isFailure = (cell: Cell) => typeof cell === "object" && ["error", "uncalculated"].includes(cell.kind);

/** A title is narrower than its table, so the header is the first row that is the widest, or is text and nearly so. */
async function findHeader(workbook: Workbook, sheet: string | undefined) {
  const found: { region: Region; header: SheetRow }[] = [];
  for (const region of regionsOf(workbook, { sheet })) {
    const rows = await firstRowsIn(region, HEADER_LINES);
    const widths = rows.map(({ cells }) => cells.filter((cell) => !isEmpty(cell)).length);
    const widest = Math.max(...widths);
    const isFull = (index: number) => widths[index] === widest;
    const isText = ({ cells }: SheetRow) => cells.every((cell) => cell === undefined || typeof cell === "string");
    const header = rows.find((row, index) => isFull(index) || (isText(row) && widths[index] > Math.max(widest / 2, 2)));
    if (header !== undefined) found.push({ region, header });
  }
  if (found.length === 0) throw noCells(workbook);
  if (found.length === 1) return found[0];
  throw ambiguousSheet(
    workbook.file,
    found.map(({ region }) => region),
  );
}
