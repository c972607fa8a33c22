// Settles, once for each file, all that its first lines show of its layout.

import { RunError } from "../../../dsl/errors.js";
import type { DelimitedDialect, Dialect } from "../../plan/flat-file.js";
import { HEADER_LINES } from "../column-names.js";
import { rowTooLarge } from "../raw-text.js";
import { fileError } from "../read-errors.js";
import { isBare, syntaxOf } from "./dialects.js";
import type { FileHead } from "./file-head.js";
import { type FileLayout, type FlatSettings, fieldsOfColumns, namesInFile } from "./file-layout.js";
import { checkFixedHeader } from "./fixed-header.js";
import { ambiguousDelimiter, readHeader } from "./header.js";
import { withQuoting } from "./quoted-nulls.js";
import type { ParsedRow } from "./row-syntax.js";

/** Leaves the head at the first row of data. There is no layout if the file is empty, and may be. */
export async function findLayout(
  head: FileHead,
  file: string,
  settings: FlatSettings,
): Promise<FileLayout | undefined> {
  const [first] = settings.dialects;
  if (!(await skipLines(head, file, settings))) {
    if (settings.allowEmpty) return undefined;
    const reason =
      head.skipped === 0 ? "The file is empty." : "The file is empty, but for lines that are blank or skipped.";
    const hint = "A file with no rows still has its header. If it may lack one, set { allowEmpty: true }.";
    throw new RunError({ code: "empty_file", reason, file, hint });
  }
  const places = namesInFile(settings).map((_, index) => index);
  const fieldOfColumn = fieldsOfColumns(settings, places);
  const byPosition = { name: file, dialect: first, fieldCount: places.length, fieldOfColumn, endsWithSeparator: false };
  if (first.kind === "fixed") {
    if (settings.header) await checkFixedHeader(head, file, first, settings);
    return byPosition;
  }
  if (settings.header) {
    const { layout, header } = await readHeader(head, file, settings);
    if (first.isRagged) return layout;
    const { names } = header;
    const mayLack = names.at(-1) === "" && !layout.fieldOfColumn.includes(names.length - 1);
    return withQuoting(head, await withRowEnding(head, layout, mayLack), settings, header);
  }
  const dialect = await dialectByCounts(head, file, places.length, settings);
  if (first.isRagged) return { ...byPosition, dialect };
  return withQuoting(head, await withRowEnding(head, { ...byPosition, dialect }), settings);
}

/** Drops `skipRows` lines, and blank ones before a header. Returns whether anything is left. */
async function skipLines(head: FileHead, file: string, settings: FlatSettings): Promise<boolean> {
  const syntax = syntaxOf(settings.dialects[0]);
  for (let count = 0; ; count++) {
    const line = await head.rowAt(0, syntax.parseLine.bind(syntax));
    if (line === undefined) return false;
    if (count >= settings.skipRows && (line.end > 0 || !settings.header)) return true;
    if (line.end > settings.maxRowSize) throw fileError(rowTooLarge(settings.maxRowSize), file, head.line);
    head.drop(line, 1);
  }
}

/** The first rows that have something in them, read only as they are asked for. */
async function* firstRows(head: FileHead, dialect: Dialect, fieldLimit: number): AsyncGenerator<ParsedRow> {
  const syntax = syntaxOf(dialect);
  for (let start = 0, count = 0; count < HEADER_LINES; count++) {
    const row = await head.rowAt(start, (...text) => syntax.parse(...text, fieldLimit));
    if (row === undefined) return;
    if (row.fieldCount > 1 || !isBare(head.text, start, row, dialect)) yield row;
    if (!row.isWhole) return;
    start = row.next;
  }
}

const endsWithSeparator = ({ fields, fieldCount }: ParsedRow, count: number) =>
  fieldCount === count + 1 && fields[count].start === fields[count].end && !fields[count].quoted;

/** Most of the first rows may end with a separator that the header lacks, or lack one that it has. */
async function withRowEnding(head: FileHead, layout: FileLayout, mayLack = false): Promise<FileLayout> {
  const { dialect, fieldCount } = layout;
  let [rows, longer, shorter] = [0, 0, 0];
  for await (const row of firstRows(head, dialect, fieldCount + 1)) {
    if (rows++ === 0 && row.fieldCount === fieldCount) {
      const last = row.fields[fieldCount - 1];
      return { ...layout, endsWithSeparator: mayLack && last.start === last.end };
    }
    if (endsWithSeparator(row, fieldCount)) longer++;
    else if (mayLack && row.fieldCount === fieldCount - 1) shorter++;
  }
  if (2 * longer > rows) return { ...layout, fieldCount: fieldCount + 1, endsWithSeparator: true };
  return 2 * shorter > rows ? { ...layout, fieldCount: fieldCount - 1 } : layout;
}

/** Without a header, the delimiter is the one that gives most of the first rows a field for each column. */
async function dialectByCounts(head: FileHead, file: string, count: number, settings: FlatSettings): Promise<Dialect> {
  const dialects = settings.dialects as readonly DelimitedDialect[];
  if (count === 1 || dialects.length === 1) return dialects[0];
  async function scoresOver(rowLimit: number): Promise<number[]> {
    const scores = dialects.map(() => 0);
    for (const [index, dialect] of dialects.entries()) {
      let rows = 0;
      for await (const row of firstRows(head, dialect, count + 1)) {
        if (!row.flaw && (row.fieldCount === count || endsWithSeparator(row, count))) scores[index]++;
        if (++rows === rowLimit) break;
      }
    }
    return scores;
  }
  const [usual, ...others] = await scoresOver(1);
  if (usual > 0 && !others.includes(1)) return dialects[0];
  const scores = await scoresOver(HEADER_LINES);
  const most = Math.max(...scores);
  const [best, rival] = dialects.filter((_, index) => scores[index] === most);
  if (rival !== undefined && most > 0) throw fileError(ambiguousDelimiter(best, rival), file, head.line);
  return best;
}
