import type { Schema } from "../../../dsl/columns/column-type.js";
import { RunError } from "../../../dsl/errors.js";
import { Problem, succeeds } from "../../values/problem.js";
import { findColumns, HEADER_LINES, namesFound } from "../column-names.js";
import { cellConverterOf, textOfCell } from "./cell-values.js";
import { firstRowsIn, isEmpty, type Region, regionsOf, sheetNames, type Whereabouts } from "./regions.js";
import type { SheetRow, Workbook } from "./workbook.js";

/** The rows of data, which start below any header. */
export interface Table extends Region {
  /** For each column, its cell in a row. */
  readonly places: readonly number[];
}

/** A region, and the row in it that looks most like the header. */
interface Candidate {
  readonly region: Region;
  readonly rows: readonly SheetRow[];
  readonly best: number;
  readonly names: readonly string[];
  readonly found: number;
}

/** Finds the sheet and the header that the declared columns mean. Where two would do, it fails. */
export async function findTable(
  workbook: Workbook,
  columns: Schema,
  settings: Whereabouts & { readonly header: boolean },
): Promise<Table> {
  const { file } = workbook;
  const declared = columns.map(({ name }) => name);
  const regions = regionsOf(workbook, settings);
  const candidates: Candidate[] = [];
  for (const region of regions) {
    const rows = await firstRowsIn(region, HEADER_LINES);
    const headers = rows.map(({ cells }) => Array.from(cells, (cell) => textOfCell(cell, workbook.is1904)));
    const counts = headers.map((names) => (settings.header ? namesFound(names, declared) : declared.length));
    const found = Math.max(...counts);
    const best = counts.indexOf(found);
    if (rows.length > 0) candidates.push({ region, rows, best, names: headers[best], found });
  }
  const fitting = candidates.filter(({ found }) => found === declared.length).map(({ region }) => region);
  if (fitting.length > 1) throw ambiguousSheet(file, fitting);
  const [closest] = candidates.toSorted((one, other) => other.found - one.found);
  if (!settings.header && regions.length > 0) return { ...(fitting[0] ?? regions[0]), places: [...declared.keys()] };
  if (closest === undefined) throw noCells(workbook);

  const { region, rows, best, names } = closest;
  const onSheet = (reason: string) => `${reason.slice(0, -1)}, on the sheet ${JSON.stringify(region.sheet.name)}.`;
  const line = rows[best].number;
  const places = findColumns(names, declared);
  if (places instanceof Problem) {
    const lost = `None of the first ${HEADER_LINES} rows has a declared name. Set sheet, range, skipRows or header: false.`;
    const hint = closest.found === 0 ? `${lost} ${places.details.hint}` : places.details.hint;
    throw new RunError({ code: places.code, reason: onSheet(places.reason), ...places.details, hint, file, line });
  }
  const data = rows.slice(0, best).find((row) => readsAsData(row, columns, places, workbook.is1904));
  if (data !== undefined) {
    const reason = onSheet(`Row ${data.number} is above the header, but reads as data.`);
    const hint = `If it is not data, set skipRows: ${line - region.area.top + (settings.skipRows ?? 0)}.`;
    throw new RunError({ code: "data_above_header", reason, hint, file, line: data.number });
  }
  return { sheet: region.sheet, area: { ...region.area, top: line + 1 }, places };
}

/** Any title is valid text, so a row needs a value of another type or, if there is no such column, every value. */
function readsAsData({ cells }: SheetRow, columns: Schema, places: readonly number[], is1904: boolean): boolean {
  const filled = columns.filter((_, index) => !isEmpty(cells[places[index]]));
  const isFull = filled.length === columns.length && columns.length > 1;
  if (!isFull && filled.every(({ type }) => type.kind === "string")) return false;
  return columns.every(({ type }, index) => succeeds(() => cellConverterOf(type, is1904)(cells[places[index]])));
}

export function ambiguousSheet(file: string, regions: readonly Region[]): RunError {
  const reason = `Several sheets could be meant: ${sheetNames(regions.map(({ sheet }) => sheet))}.`;
  return new RunError({ code: "ambiguous_sheet", reason, file, hint: "Say which with the option sheet." });
}

export function noCells({ file, sheets }: Workbook): RunError {
  const hint = `Check sheet, range and skipRows. The sheets are ${sheetNames(sheets)}; a hidden one must be named.`;
  return new RunError({ code: "empty_file", reason: "There are no cells to read, not even a header.", file, hint });
}
