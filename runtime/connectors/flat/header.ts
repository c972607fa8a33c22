// Finds a delimited file's header by the declared names, and with it the file's dialect.

import { isUtf8 } from "node:buffer";
import type { DelimitedDialect } from "../../plan/flat-file.js";
import { Problem, succeeds, withHint } from "../../values/problem.js";
import { findColumns, HEADER_LINES, namesFound } from "../column-names.js";
import { invalidUtf8, rowTooLarge } from "../raw-text.js";
import { fileError } from "../read-errors.js";
import { DelimitedSyntax } from "./delimited-syntax.js";
import { fieldReaderOf, hasNotation } from "./field-values.js";
import type { FileHead } from "./file-head.js";
import { type FileLayout, type FlatSettings, fieldsOfColumns, MAX_FIELDS, namesInFile } from "./file-layout.js";
import type { ParsedRow } from "./row-syntax.js";

/** One way to read one line as a header. */
export interface Candidate {
  readonly dialect: DelimitedDialect;
  readonly row: ParsedRow;
  readonly names: readonly string[];
}

export function ambiguousDelimiter(one: DelimitedDialect, other: DelimitedDialect): Problem {
  const [first, second] = [one, other].map(({ delimiter }) => JSON.stringify(delimiter));
  const hint = `Set { delimiter: ${first} } or { delimiter: ${second} }.`;
  return new Problem("ambiguous_delimiter", `Both ${first} and ${second} fit as the file's delimiter.`, { hint });
}

/** Drops the header and the lines above it from the head, which does not start with a blank line. */
export async function readHeader(
  head: FileHead,
  file: string,
  settings: FlatSettings,
): Promise<{ layout: FileLayout; header: Candidate }> {
  const columns = namesInFile(settings);
  const dialects = settings.dialects as readonly DelimitedDialect[];
  const lines = new DelimitedSyntax(dialects[0]);
  const above: { text: Buffer; line: number }[] = [];
  let best: { candidate: Candidate; found: number; problem: Problem; line: number } | undefined;

  while (above.length < HEADER_LINES) {
    const line = await head.rowAt(0, lines.parseLine.bind(lines));
    if (line === undefined) break;
    if (line.end > settings.maxRowSize) throw fileError(rowTooLarge(settings.maxRowSize), file, head.line);
    const fitting: [Candidate, number[]][] = [];
    for (const dialect of dialects) {
      const candidate = (await candidateOf(head, dialect, settings.mayBePadded)) as Candidate;
      const places = placesIn(head.text, candidate, columns, settings.maxRowSize);
      if (!(places instanceof Problem)) fitting.push([candidate, places]);
      const found = namesFound(candidate.names, columns);
      // Where no name is found, the delimiter that splits the first line shows its names best.
      const splitsMore =
        found === 0 &&
        best?.found === 0 &&
        best.line === head.line &&
        candidate.names.length > best.candidate.names.length;
      if (
        places instanceof Problem &&
        (found > (best?.found ?? -1) ||
          (splitsMore && places.code === "missing_column" && best?.problem.code === places.code))
      ) {
        best = { candidate, found, problem: places, line: head.line };
      }
    }
    if (fitting.length > 0) {
      // A header of one name shows no delimiter, and a comma may be part of numbers that have a locale.
      const mayHoldCommas = fitting.every(([{ names }]) => names.length === 1) && settings.fields.some(hasNotation);
      const [{ dialect, row, names }, places] = fitting[mayHoldCommas ? fitting.length - 1 : 0];
      const rival = fitting.find(([other]) => other.names.length > 1 && other.dialect !== dialect);
      if (rival) throw fileError(ambiguousDelimiter(dialect, rival[0].dialect), file, head.line);
      const fieldOfColumn = fieldsOfColumns(settings, places);
      const layout = { name: file, dialect, fieldCount: names.length, fieldOfColumn, endsWithSeparator: false };
      const lost = above.findLast(({ text }) => readsAsData(text, layout, settings));
      if (lost) throw fileError(dataAboveHeader(head.line), file, lost.line);
      const headerLine = head.line;
      head.drop(row, 0);
      const later = settings.trustsFirstHeader ? undefined : await laterHeader(head, names, settings);
      if (later !== undefined) throw fileError(twoHeaders(headerLine, later), file, headerLine);
      return { layout, header: { dialect, row, names } };
    }
    if (best?.found === columns.length) break;
    above.push({ text: head.text.subarray(0, line.end), line: head.line });
    head.drop(line, 1);
  }
  const { problem, found, line, candidate } = best as NonNullable<typeof best>;
  throw fileError(found > 0 || problem.code !== "missing_column" ? problem : noHeader(problem, candidate), file, line);
}

/** Where one column is declared, a title can pass for its header. Gives the line of a likelier one below. */
async function laterHeader(
  head: FileHead,
  names: readonly string[],
  settings: FlatSettings,
): Promise<number | undefined> {
  const columns = namesInFile(settings);
  if (columns.length > 1 || names.filter((name) => /\p{L}/u.test(name)).length > 1) return undefined;
  const syntaxes = settings.dialects.map((dialect) => new DelimitedSyntax(dialect as DelimitedDialect));
  for (let start = 0, line = head.line; line < head.line + HEADER_LINES; ) {
    const row = await head.rowAt(start, (...text) => syntaxes[0].parseLine(...text));
    if (row === undefined) return undefined;
    const splits = syntaxes.flatMap((syntax) => {
      const { fields } = syntax.parse(head.text, start, row.end, MAX_FIELDS);
      return fields.length > 1 ? [fields.map((field) => syntax.textOf(head.text, field))] : [];
    });
    if (splits.some((fields) => namesFound(fields, columns) > 0)) return line;
    if (splits.length === 0 && row.end > start) return undefined;
    [start, line] = [row.next, line + row.lineCount];
  }
  return undefined;
}

function twoHeaders(first: number, second: number): Problem {
  const hint = `Set { skipRows: ${first - 1} } or { skipRows: ${second - 1} }.`;
  return new Problem("ambiguous_header", `Line ${first} and line ${second} could both be the header.`, { hint });
}

/** The head's first row, if it has one. Its file is padded if most of its separators have a space beside them. */
export async function candidateOf(
  head: FileHead,
  given: DelimitedDialect,
  mayBePadded: boolean,
): Promise<Candidate | undefined> {
  async function read(dialect: DelimitedDialect): Promise<Candidate | undefined> {
    const syntax = new DelimitedSyntax(dialect);
    const row = await head.rowAt(0, (...text) => syntax.parse(...text, MAX_FIELDS));
    return row && { dialect, row, names: row.fields.map((field) => syntax.textOf(head.text, field)) };
  }
  if (!mayBePadded) return read(given);
  const padded = await read({ ...given, isPadded: true });
  const fields = padded?.row.fields ?? [];
  const [delimiter, qualifier] = [given.delimiter, given.qualifier].map((text) => Buffer.byteLength(text));
  const withPadding = fields.slice(1).filter(({ start, quoted }, before) => {
    const qualifiers = Number(quoted) + Number(fields[before].quoted);
    return start - fields[before].end > delimiter + qualifiers * qualifier;
  });
  return withPadding.length > 0 && 2 * withPadding.length >= fields.length - 1 ? padded : read(given);
}

function placesIn(text: Buffer, { row, names }: Candidate, columns: readonly string[], maxRowSize: number) {
  if (row.end > maxRowSize) return rowTooLarge(maxRowSize);
  if (!isUtf8(text.subarray(0, row.end))) return invalidUtf8(text.subarray(0, row.end));
  if (row.fieldCount <= MAX_FIELDS) return row.flaw?.problem ?? findColumns(names, columns);
  return new Problem("long_row", `The header has more than ${MAX_FIELDS} fields.`, { hint: "Check the delimiter." });
}

/** A line with nothing but one text is a title, though a table of text columns could hold it. */
function readsAsData(
  text: Buffer,
  { dialect, fieldCount, fieldOfColumn }: FileLayout,
  settings: FlatSettings,
): boolean {
  const syntax = new DelimitedSyntax(dialect as DelimitedDialect);
  const row = syntax.parse(text, 0, text.length, fieldCount);
  if (row.flaw || row.fieldCount !== fieldCount) return false;
  const fields = row.fields.map((field) => syntax.textOf(text, field).trim() || null);
  const filled = fields.flatMap((field, place) => (field === null ? [] : place));
  const firstKind = settings.columns[fieldOfColumn.indexOf(0)]?.type.kind ?? "string";
  const isTitle = fieldCount > 1 && filled.length === 1 && filled[0] === 0 && firstKind === "string";
  if (filled.length === 0 || isTitle) return false;
  return settings.columns.every(({ name, type }, column) => {
    const place = fieldOfColumn[column];
    return place < 0 || succeeds(() => fieldReaderOf(name, type, settings.fields[column])(fields[place]));
  });
}

function dataAboveHeader(headerLine: number): Problem {
  const reason = `The header is on line ${headerLine}, and this line above it reads as a row of data.`;
  return new Problem("data_above_header", reason, { hint: `If it is not data, set { skipRows: ${headerLine - 1} }.` });
}

function noHeader(problem: Problem, { names }: Candidate): Problem {
  const delimiters = names.length > 1 ? "" : " If the delimiter is none of , ; | and tab, set delimiter.";
  const hint = names.some((name) => name.includes("\0"))
    ? 'The file seems to be UTF-16. Set { encoding: "utf-16" }.'
    : `${problem.details.hint} If the file has no header, set { header: false }. If it is below line ${HEADER_LINES}, set skipRows.${delimiters}`;
  return withHint(problem, hint);
}
