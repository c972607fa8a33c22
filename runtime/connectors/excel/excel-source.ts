import type { Delivery, EndpointFacts, ReadContext, ReadRequest, SourceConnector } from "../../plan/connectors.js";
import { Problem } from "../../values/problem.js";
import type { ValueReader } from "../../values/row-converter.js";
import { type InputFile, type InputPlace, totalSize } from "../input-files.js";
import { RowBatcher } from "../row-batcher.js";
import { type Area, cellName } from "./addresses.js";
import { cellConverterOf, textOfCell } from "./cell-values.js";
import { checkWhereabouts } from "./check-whereabouts.js";
import { DataRows, looksEmpty, totalsFinder } from "./data-rows.js";
import { findTable, type Table } from "./find-table.js";
import { mergeRepeater, refuseTallMerges } from "./merged-cells.js";
import { openWorkbook } from "./open-workbook.js";
import { rowsIn, type Whereabouts } from "./regions.js";
import { hintFor } from "./row-hints.js";
import type { SheetRow, Workbook } from "./workbook.js";

interface ExcelSourceSettings extends Whereabouts {
  readonly header: boolean;
  readonly skipFooter?: number;
  readonly merged?: "repeat" | "once";
  readonly fileColumn?: string;
}

/** Reads one table from each workbook. A row's position is its number on the sheet. */
export class ExcelSource implements SourceConnector<InputFile> {
  readonly paths: readonly string[];
  readonly format = { kind: "batches" } as const;
  readonly readsByFile = true;
  readonly #place: InputPlace;
  readonly #settings: ExcelSourceSettings;
  #files: readonly InputFile[] = [];

  constructor(place: InputPlace, settings: ExcelSourceSettings) {
    this.paths = place.paths;
    this.#place = place;
    this.#settings = settings;
  }

  async probe({ signal }: ReadContext): Promise<EndpointFacts> {
    this.#files = await this.#place.find();
    await checkWhereabouts(this.#files, this.#settings, signal);
    return { format: this.format, bytes: totalSize(this.#files), files: this.#files.length };
  }

  partitions(): readonly InputFile[] {
    return this.#files;
  }

  async *read(file: InputFile, request: ReadRequest): AsyncGenerator<Delivery> {
    const workbook = await openWorkbook(file, request.signal);
    try {
      yield* deliveries(workbook, request, this.#settings);
      yield { blocks: [], bytes: file.size };
    } finally {
      workbook.close();
    }
  }
}

async function* deliveries(workbook: Workbook, request: ReadRequest, settings: ExcelSourceSettings) {
  const { header, merged, skipFooter = 0 } = settings;
  const columns = request.rules.columns.filter(({ name }) => name !== settings.fileColumn);
  const table = await findTable(workbook, columns, settings);
  const places = new Map(columns.map(({ name }, index) => [name, table.places[index]]));
  const batcher = new RowBatcher(request, workbook.file, readerOf(workbook, table, places));
  const repeat = merged === "repeat" ? await mergeRepeater(table, request.signal) : undefined;
  const rawOf = ({ cells }: SheetRow) => Array.from(cells, (cell) => asField(textOfCell(cell, workbook.is1904))).join();
  const data = new DataRows(table, columns, skipFooter);
  const totals = totalsFinder(table);
  const merges: Area[] = [];
  let lastGiven = table.area.top - 1;
  let skipped = 0;

  function take(): Delivery {
    const delivery = { ...batcher.take(), skipped };
    skipped = 0;
    return delivery;
  }

  for await (const rows of rowsIn(table, merges)) {
    request.signal.throwIfAborted();
    for (const row of data.from(rows)) {
      skipped += row.number - lastGiven - 1;
      lastGiven = row.number;
      repeat?.(row);
      const extra = header ? -1 : row.cells.findLastIndex((cell) => !looksEmpty(cell));
      if (totals(row) === "partly") batcher.reject(row.number, besideTotals(row), rawOf(row));
      else if (extra < columns.length) batcher.add(row.number, row, rawOf);
      else batcher.reject(row.number, longRow(table, extra, row), rawOf(row));
      if (batcher.full) yield take();
      if (batcher.failed) return;
    }
  }
  skipped += data.last - lastGiven;
  yield take();
  if (merged === undefined) refuseTallMerges(workbook.file, table, merges, lastGiven);
}

/** @param places Where each column's cell is. The one that has none takes the file's name. */
function readerOf(workbook: Workbook, table: Table, places: ReadonlyMap<string, number>): ValueReader<SheetRow> {
  return ({ name, type }) => {
    const convert = cellConverterOf(type, workbook.is1904);
    const place = places.get(name);
    if (place === undefined) return () => convert(workbook.file);
    return (row) => {
      try {
        return convert(row.cells[place]);
      } catch (thrown) {
        if (!(thrown instanceof Problem)) throw thrown;
        const hint = hintFor(table, row, thrown.details.hint);
        throw new Problem(thrown.code, `${nameOf(table, place, row)}: ${thrown.reason}`, { ...thrown.details, hint });
      }
    };
  };
}

function longRow(table: Table, place: number, row: SheetRow): Problem {
  const hint = "Declare a column for it, or choose the cells with the option range.";
  return new Problem("long_row", `${nameOf(table, place, row)}: The cell is past the last declared column.`, { hint });
}

function besideTotals({ number }: SheetRow): Problem {
  const hint = "Give the table's name as range, or set skipFooter.";
  return new Problem("totals_row", `Row ${number} has a table's totals, and other values beside them.`, { hint });
}

const nameOf = ({ sheet, area }: Table, place: number, { number }: SheetRow) =>
  cellName(sheet.name, area.left + place, number);

const asField = (text: string) => (/[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text).toWellFormed();
