import type { Area } from "./addresses.js";
import type { Archive } from "./archive.js";
import { MOST_SHEET_BYTES } from "./limits.js";
import { meaningOfBuiltIn, meaningOfCode } from "./number-formats.js";
import { scanPart } from "./scan-part.js";
import { readSharedStrings } from "./shared-strings.js";
import { SheetReader } from "./sheet-reader.js";
import type { CellTables } from "./stored-cells.js";
import { readExcelTables } from "./table-parts.js";
import type { Sheet, Workbook } from "./workbook.js";
import { damaged } from "./workbook-errors.js";
import {
  countsFrom1904,
  hasFlag,
  partOfKind,
  readWorkbookParts,
  tabsOf,
  type WorkbookParts,
} from "./workbook-parts.js";
import { below, readTree } from "./xml-tree.js";

export async function readXlsx(archive: Archive): Promise<Workbook> {
  const { file } = archive;
  const parts = await readWorkbookParts(archive);
  // The shared texts can be most of the file, and a probe does not need them.
  let tables: Promise<CellTables> | undefined;

  async function* rowsOf(part: string | undefined, merges: Area[] = []) {
    if (part === undefined) throw damaged(file, new Error("a sheet has no part"));
    tables ??= readTables(archive, parts);
    const reader = new SheetReader(file, await tables, merges);
    for await (const _ of scanPart(archive, part, MOST_SHEET_BYTES, reader)) yield reader.take();
  }

  const sheets: Sheet[] = [];
  for (const { name, isVisible, link } of tabsOf(parts)) {
    sheets.push({
      name,
      isVisible,
      hasCells: (link?.kind ?? "worksheet") === "worksheet",
      tables: link === undefined ? [] : await readExcelTables(archive, link.part),
      rows: (merges) => rowsOf(link?.part, merges),
    });
  }

  return {
    file,
    is1904: countsFrom1904(parts),
    sheets,
    names: below(parts.book, "definedNames", "definedName").map(({ attributes, children }) => ({
      name: attributes.name ?? "",
      formula: children.join(""),
      scope: attributes.localSheetId === undefined ? undefined : Number(attributes.localSheetId),
    })),
    close: () => archive.close(),
  };
}

async function readTables(archive: Archive, parts: WorkbookParts): Promise<CellTables> {
  const [stylesPart, stringsPart] = ["styles", "sharedStrings"].map((kind) => partOfKind(parts, kind)?.part);
  const styles = stylesPart === undefined ? undefined : await readTree(archive, stylesPart);
  const custom = new Map(
    below(styles, "numFmts", "numFmt").map(({ attributes }) => [
      attributes.numFmtId,
      meaningOfCode(attributes.formatCode ?? ""),
    ]),
  );
  return {
    // Some programs link to this part and, having no texts to share, leave it out.
    strings: stringsPart !== undefined && archive.has(stringsPart) ? await readSharedStrings(archive, stringsPart) : [],
    meanings: below(styles, "cellXfs", "xf").map(({ attributes: { numFmtId } }) =>
      custom.has(numFmtId) ? custom.get(numFmtId) : meaningOfBuiltIn(Number(numFmtId)),
    ),
    is1904: countsFrom1904(parts),
    awaitsCalculation: hasFlag(parts, "calcPr", "fullCalcOnLoad"),
  };
}
