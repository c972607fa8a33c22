// A sheet that keeps its rows, and gets more below them.
import { RunError } from "../../../dsl/errors.js";
import { Problem } from "../../values/problem.js";
import { findColumns, HEADER_LINES, namesFound } from "../column-names.js";
import { lettersOf, parseReference } from "./addresses.js";
import type { Archive } from "./archive.js";
import { textOfCell } from "./cell-values.js";
import { MOST_ROWS, MOST_SHEET_BYTES } from "./limits.js";
import { localName, scanPart } from "./scan-part.js";
import type { Placement, WaitingSheet } from "./sheet-xml.js";
import { isSameName, type SheetRow } from "./workbook.js";
import { sheetFull } from "./workbook-errors.js";
import { readXlsx } from "./xlsx-workbook.js";
import { startTagOf, XML_DECLARATION, xmlOf } from "./xml-tree.js";

/** Where new rows go on the old sheet of that name. Undefined if it has no cells. */
export async function placementBelow(archive: Archive, sheet: WaitingSheet): Promise<Placement | undefined> {
  const { sheets, is1904 } = await readXlsx(archive);
  const first: SheetRow[] = [];
  let after = 0;
  for await (const rows of sheets.find(({ name }) => isSameName(name, sheet.name))?.rows() ?? []) {
    first.push(...rows.slice(0, HEADER_LINES - first.length));
    after = rows.at(-1)?.number ?? after;
  }
  if (after === 0) return undefined;
  if (after + addedRows(sheet) > MOST_ROWS) throw sheetFull(sheet.file, sheet.name, MOST_ROWS, "rows");
  const columns = sheet.records.layout.fields.map(({ name }) => name);
  if (!sheet.header) return { after, places: [...columns.keys()] };

  const headers = first.map(({ cells }) => Array.from(cells, (cell) => textOfCell(cell, is1904)));
  const counts = headers.map((names) => namesFound(names, columns));
  const best = counts.indexOf(Math.max(...counts));
  const places = findColumns(headers[best], columns);
  if (!(places instanceof Problem)) return { after, places };
  const reason = `Rows cannot be added to the sheet ${JSON.stringify(sheet.name)}. ${places.reason}`;
  throw new RunError({
    code: "append_mismatch",
    reason,
    ...places.details,
    file: sheet.file,
    line: first[best].number,
  });
}

const addedRows = ({ rowCount, header }: WaitingSheet) => rowCount - Number(header);

/** The old part with the new rows in it. They take the place of any rows below the last that has a value. */
export async function* withRowsAdded(
  archive: Archive,
  part: string,
  sheet: WaitingSheet,
  { after, places }: Placement,
  added: AsyncIterable<string>,
): AsyncGenerator<string> {
  const output: (string | AsyncIterable<string>)[] = [];
  let xml = XML_DECLARATION;
  let row = 0;
  let [isInData, isDropping] = [false, false];

  function extended(ref = ""): string {
    const right = Math.max(parseReference(ref)?.area.right ?? 0, ...places);
    return `A1:${lettersOf(right)}${after + addedRows(sheet)}`;
  }

  const copier = {
    open(name: string, attributes: Record<string, string>): void {
      if (localName(name) === "sheetData") isInData = true;
      // A drawing's anchor has a row too.
      if (isInData && localName(name) === "row") {
        row = Number(attributes.r ?? row + 1);
        isDropping = row > after;
      }
      const changed = localName(name) === "dimension" ? { ref: extended(attributes.ref) } : attributes;
      if (!isDropping) xml += `${startTagOf(name, changed)}>`;
    },
    text(text: string): void {
      if (!isDropping) xml += xmlOf(text);
    },
    close(name: string): void {
      if (localName(name) === "sheetData") {
        output.push(xml, added);
        [xml, isInData, isDropping] = ["", false, false];
      }
      if (!isDropping) xml += `</${name}>`;
    },
  };

  for await (const _ of scanPart(archive, part, MOST_SHEET_BYTES, copier)) {
    for (const piece of [...output.splice(0), xml]) yield* typeof piece === "string" ? [piece] : piece;
    xml = "";
  }
  yield xml;
}
