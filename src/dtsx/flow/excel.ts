import { formulaOf } from "../values/formula.js";
import { BOOLEAN, columnCode, isText, type SsisType, TEXT, typeOfColumn, unbounded } from "../values/types.js";
import { Code, call, js, type Value } from "../write/code.js";
import { conditionOf, partsOfQuery } from "./excel-query.js";
import { load } from "./load.js";
import type { Part } from "./part.js";
import { columnsRead, giveRead } from "./sources.js";
import { Stream } from "./stream.js";

/** What a source reads. */
export interface Subject {
  readonly kind: "table" | "query";
  readonly text: string | Code;
}

/** `Sheet1$` is a sheet, `Sheet1$B2:F9` a range of one, and any other name a named range. */
function placeOf(name: string | Code): Record<string, Value> {
  if (name instanceof Code)
    return {
      sheet: call("computed", js`t.string()`, { name }, call("expr", 'REPLACE(REPLACE(@name, "$", ""), "\'", "")')),
    };
  const [sheet, range] = name
    .trim()
    .replace(/^[['`]+|[\]'`]+$/g, "")
    .split(/\$(.*)/s);
  return range === undefined ? { range: sheet } : { sheet, range: range.replace(/^'/, "") || undefined };
}

const hasHeader = (part: Part) => !/HDR\s*=\s*NO/i.test(part.connection.saved);

/** The driver gives null for a cell of another type than its column's. */
const cellCode = (type: SsisType) => (isText(type) ? columnCode(type) : js`${columnCode(type)}.onError("null")`);

/**
 * @param wanted The columns that must be read.
 * @param all Those that the sheet has, in order.
 */
function sheetRows(
  part: Part,
  { kind, text }: Subject,
  wanted: ReadonlyMap<string, SsisType>,
  all: ReadonlyMap<string, SsisType>,
): Stream {
  const { table, where } = kind === "table" ? { table: text, where: undefined } : partsOfQuery(text);
  const condition = where === undefined ? undefined : conditionOf(where, new Map([...all, ...wanted]));
  const types = new Map([...(condition?.columns ?? []), ...wanted]);
  // The driver calls a column without a heading F1, F2 and so on, and respells some signs, so such columns go by position.
  const isByPosition = !hasHeader(part) || [...types.keys()].some((name) => /^F\d+$|[#(]|_$/.test(name));
  const names = [...(isByPosition ? all : types).keys()];
  const options = {
    ...placeOf(table),
    merged: "once",
    ...(isByPosition && { header: false, skipRows: hasHeader(part) ? 1 : undefined }),
  };
  const declared = new Map(names.map((name) => [name, cellCode(types.get(name) ?? TEXT)]));
  const endpoint = call("excel", part.connection.path(), declared, options);
  const source = call("source", part.define(`${part.name} sheet`, "sheet", endpoint));
  const rows = new Stream(source, names).knowing(Array.from(types, ([name, type]) => [name, { name, type }]));
  if (condition === undefined) return rows;
  return rows.step("filter", formulaOf(condition.text, part.scope, { result: BOOLEAN, columns: rows }).code);
}

export function excelSource(part: Part, subject: Subject): void {
  const columns = columnsRead(part);
  const all = part.output
    .all("externalMetadataColumn")
    .map((column) => [column.name, unbounded(typeOfColumn(column))] as const);
  const rows = sheetRows(part, subject, new Map(columns.map(({ name, type }) => [name, type])), new Map(all));
  giveRead(part, rows.knowing([], true).named(part.name), columns);
}

/** A lookup's reference. @param saved The types of all its columns, if the package has them. */
export const excelReference = (
  part: Part,
  wanted: ReadonlyMap<string, SsisType>,
  saved: ReadonlyMap<string, SsisType>,
): Code =>
  sheetRows(part, { kind: "query", text: part.text("SqlCommand") }, wanted, new Map([...saved, ...wanted])).code;

export function excelDestination(part: Part, table: string | Code): void {
  const { sheet, range } = placeOf(table);
  if (/\.xls\b/i.test(part.connection.saved)) part.note("An .xls cannot be written. Give its path an .xlsx name.");
  load(
    part,
    call("excel", part.connection.path(), {
      sheet: sheet ?? range,
      append: true,
      header: hasHeader(part) ? undefined : false,
    }),
  );
}
