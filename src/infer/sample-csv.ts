// Reads a delimited file as text, with no declared names to find its header by.

import { t } from "../../dsl/columns/t.js";
import { csv } from "../../dsl/endpoints/flat-file.js";
import type { CsvOptions } from "../../dsl/endpoints/flat-file-spec.js";
import { RunError } from "../../dsl/errors.js";
import { dataFlow } from "../../dsl/flow/data-flow.js";
import { source } from "../../dsl/flow/source.js";
import { HEADER_LINES } from "../../runtime/connectors/column-names.js";
import { FileHead } from "../../runtime/connectors/flat/file-head.js";
import { ambiguousDelimiter, type Candidate, candidateOf } from "../../runtime/connectors/flat/header.js";
import type { InputFile } from "../../runtime/connectors/input-files.js";
import { DEFAULT_MAX_ROW_SIZE } from "../../runtime/connectors/raw-text.js";
import { emptyFile, fileError } from "../../runtime/connectors/read-errors.js";
import { readPieces } from "../../runtime/connectors/read-pieces.js";
import type { TextSample } from "../../runtime/connectors/sample.js";
import type { ReadContext } from "../../runtime/plan/connectors.js";
import type { DelimitedDialect } from "../../runtime/plan/flat-file.js";
import { encodingOf } from "../run/connector-settings.js";
import { delimitedDialects } from "../run/formats/delimited-dialects.js";
import { run } from "../run/run.js";
import { TypeGuess } from "./type-guess.js";

export interface CsvRequest {
  readonly delimiter?: string;
  readonly encoding?: string;
  readonly header?: boolean;
  readonly skipRows?: number;
  readonly skipFooter?: number;
}

type Line = Candidate & { readonly line: number };

interface Table {
  readonly first: Line;
  /** Its first rows. */
  readonly rows: readonly Line[];
  /** Another line that might as well be its header. */
  readonly rival?: Line;
}

/** Passes every row on, read just as the options that it returns will read it. */
export async function sampleCsv(
  path: string,
  file: InputFile,
  request: CsvRequest,
  context: ReadContext,
  take: (sample: TextSample) => void,
): Promise<{ options: CsvOptions; remarks: string[] }> {
  const table = await findTable(file, request, context);
  const { dialect, names: first } = table.first;
  const names = request.header === false ? first.map((_, index) => `column${index + 1}`) : namesOf(first, file);
  const { header, encoding, skipRows, skipFooter } = request;
  const options = {
    header,
    encoding,
    skipRows,
    skipFooter,
    delimiter: dialect.delimiter === "," ? undefined : dialect.delimiter,
  };
  const columns = names.map((name) => [name, t.string().nullable()] as const);
  take({ names, rows: [] });
  const rows = source(csv(path, columns, options)).filter((row: Record<string, unknown>) => {
    take({ names, rows: [names.map((name) => row[name] as string | null)] });
    return false;
  });
  await run(dataFlow("infer", [rows.discard()])).catch((error) => {
    // The step and its place in rowfuse's own code would mean nothing to the user.
    const { code, reason, hint, file, line, column, value } = error;
    const flag = hint?.replace(
      /set \{ skip(Rows|Footer): (\d+) \}/i,
      (_: string, what: string, count: string) => `give --skip-${what.toLowerCase()} ${count}`,
    );
    throw error instanceof RunError ? new RunError({ code, reason, hint: flag, file, line, column, value }) : error;
  });
  const isLeftOut = (name: string, field: number) =>
    header !== false && name.trim() === "" && table.rows.some((row) => row.names[field]?.trim());
  const remarks = first.flatMap((name, field) =>
    isLeftOut(name, field) ? `Field ${field + 1} has values but no name, so it is left out.` : [],
  );
  return { options, remarks };
}

/** The delimiter is the one that gives the most rows the same number of fields. */
async function findTable(file: InputFile, request: CsvRequest, context: ReadContext): Promise<Table> {
  const tables: Table[] = [];
  for (const dialect of delimitedDialects({ ...request }, "source", false)) {
    const rows = await firstRows(file, dialect, request, context);
    if (rows.length === 0) throw emptyFile(file.name);
    tables.push(tableIn(rows, request));
  }
  const sizeOf = ({ first, rows }: Table) => (first.names.length > 1 ? rows.length : 0);
  const [best, rival] = tables.toSorted(
    (one, other) => sizeOf(other) - sizeOf(one) || other.rows.length - one.rows.length,
  );
  if (sizeOf(best) > 0 && rival !== undefined && sizeOf(best) === sizeOf(rival)) {
    throw fileError(ambiguousDelimiter(best.first.dialect, rival.first.dialect), file.name, 1);
  }
  if (best.rival === undefined) return best;
  const [first, second] = [best.first.line, best.rival.line].sort((one, other) => one - other);
  const reason = `Line ${first} and line ${second} could both be the header.`;
  const hint = `Give --skip-rows ${first - 1} or --skip-rows ${second - 1}.`;
  throw new RunError({ code: "ambiguous_header", reason, hint, file: file.name, line: first });
}

const filledIn = ({ names }: Candidate) => names.filter((name) => name.trim() !== "").length;

/** With `skipRows`, the table starts at the first of the lines. */
function tableIn(lines: readonly Line[], { header = true, skipRows }: CsvRequest): Table {
  const alike = ({ names }: Candidate) => lines.filter((other) => other.names.length === names.length);
  if (skipRows !== undefined) return { first: lines[0], rows: alike(lines[0]) };
  const [rows] = lines.map(alike).sort((one, other) => other.length - one.length);
  if (rows[0].names.length === 1) return { first: lines[0], rows };
  if (!header) return { first: rows[0], rows };
  // Unlike a title, a header names most of the columns that have values, or all but an index.
  const most = Math.max(...rows.map(filledIn));
  const namesAllButIndex = (row: Candidate) => row.names[0] === "" && filledIn(row) > 0 && filledIn(row) === most - 1;
  const isHeader = (row: Candidate) =>
    Math.abs(row.names.length - rows[0].names.length) <= 1 && (2 * filledIn(row) > most || namesAllButIndex(row));
  const first = lines.find(isHeader) ?? rows[0];
  // Where all is text, a row of data looks just like a header. And a title may name some columns.
  const isAllText = !rows.some(({ names }) => names.some(isValue));
  const above = lines.find((row) => isAllText && row.line === first.line - 1 && filledIn(row) > 0);
  const isPartial = filledIn(first) < most && !namesAllButIndex(first);
  const below = rows.find(
    (row) => isPartial && row.line > first.line && filledIn(row) === most && !row.names.some(isValue),
  );
  return { first, rows, rival: above ?? below };
}

async function firstRows(
  file: InputFile,
  dialect: DelimitedDialect,
  { encoding, skipRows = 0 }: CsvRequest,
  context: ReadContext,
) {
  const pieces = readPieces(file, context, await encodingOf(encoding));
  const head = new FileHead(context.heap, pieces, DEFAULT_MAX_ROW_SIZE);
  const rows: Line[] = [];
  try {
    while (rows.length < 2 * HEADER_LINES) {
      const candidate = await candidateOf(head, dialect, true);
      if (candidate === undefined) break;
      if (candidate.row.end > 0 && head.line > skipRows) rows.push({ ...candidate, line: head.line });
      head.drop(candidate.row, 0);
    }
    return rows;
  } finally {
    await pieces.return(undefined);
  }
}

function isValue(text: string): boolean {
  const guess = new TypeGuess();
  guess.add(text);
  return guess.column(text).type.kind !== "string" && !/^(19|20)\d\d$/.test(text);
}

/** Fields without a name, and those that share one, cannot be declared. */
function namesOf(header: readonly string[], { name: file }: InputFile): string[] {
  const names = header.map((name) => name.trim()).filter((name) => name !== "");
  const repeated = names.find((name, index) => names.indexOf(name) !== index);
  const value = names.find(isValue);
  if (repeated === undefined && value === undefined) return names;
  const reason = `The file's first row has ${JSON.stringify(value ?? repeated)}${value ? ", which is no name" : " twice"}.`;
  const hint =
    "If that row is a title, give --skip-rows. If there is no header, give --no-header. Otherwise rename that column.";
  throw new RunError({ code: value ? "missing_column" : "duplicate_column", reason, file, hint });
}
