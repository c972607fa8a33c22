import { DEFAULT_LOCALE } from "../../../runtime/conversions/locale.js";
import { unmapped } from "../findings.js";
import { columnCode, formatOf, isText, TEXT, typeCode, typeOfColumn } from "../values/types.js";
import { call, js, type Value } from "../write/code.js";
import { Names } from "../write/names.js";
import { readingFormatOf } from "./column-steps.js";
import { Layout } from "./flat-layout.js";
import { columnOf, dispositionsOf, lineageIn, ON_ERROR, type Part } from "./part.js";
import { ERROR_COLUMNS, giveRejects } from "./rejects.js";
import { Stream } from "./stream.js";

function notationOf(
  part: Part,
  columns: readonly { name: string; format: string | undefined }[],
): Record<string, Value> {
  const formats = columns.flatMap(({ name, format }) => (format ? [[name, format]] : []));
  const locale = part.scope.locale(part.element.number("localeId"), Number(part.connection.get("LocaleID")));
  return formats.length === 0
    ? {}
    : { formats: Object.fromEntries(formats), locale: locale === DEFAULT_LOCALE ? undefined : locale };
}

export function flatFileSource(part: Part): void {
  const layout = new Layout(part);
  const retainsNulls = part.element.flag("RetainNulls") && layout.isDelimited;
  const fileColumn = part.outputColumns.find(({ name }) => name === part.element.get("FileNameColumnName"));
  const names = new Names(" ", fileColumn ? [fileColumn.name] : []);
  const columns = layout.columns.map((column) => {
    const saved = part.outputColumns.find((each) => part.externalOf(each, part.output)?.name === column.name);
    if (saved?.flag("UseBinaryFormat"))
      unmapped(`The column ${saved.name} is binary. Declare it with fixedWidth's option binary.`);
    const type = saved ? typeOfColumn(saved) : TEXT;
    const [error, truncation] = saved ? dispositionsOf(saved) : (["fail", "fail"] as const);
    const onError = isText(type) ? (truncation === "ignore" ? "fail" : truncation) : error;
    const code = typeCode(type, { nullable: retainsNulls || onError === "ignore", cuts: truncation === "ignore" });
    const format = readingFormatOf(type, saved?.flag("FastParse") ?? false);
    return { saved, type, onError, code, format, name: names.fresh((saved ?? column).name || "column") };
  });
  const lost = part.outputColumns.find(
    (saved) => saved !== fileColumn && !columns.some((column) => column.saved === saved),
  );
  if (lost) unmapped(`Its column ${lost.name} is not in the connection ${part.connection.name}.`);
  const redirects = columns.some(({ onError }) => onError === "redirect");
  const own = ({ onError, code, saved }: (typeof columns)[number]) =>
    !saved || onError === (redirects ? "redirect" : "fail")
      ? code
      : js`${code}.onError(${ON_ERROR[onError] ?? "fail"})`;
  const declaration = new Map(columns.map((column) => [column.name, own(column)]));
  if (fileColumn) declaration.set(fileColumn.name, typeCode(TEXT));
  const endpoint = layout.endpoint(declaration, {
    ...layout.reading(columns),
    trim: false,
    ...(retainsNulls ? { nulls: [""] } : { retainNulls: false }),
    ...notationOf(part, columns),
    fileColumn: fileColumn?.name,
  });
  const source = call("source", part.define(part.connection.name, "file", endpoint), {
    onError: redirects ? "redirect" : undefined,
  });
  const known = [
    ...columns.flatMap(({ saved, name }) => (saved ? [columnOf(saved, name)] : [])),
    ...(fileColumn ? [columnOf(fileColumn)] : []),
  ];
  const stream = new Stream(source, [...declaration.keys()]).named(part.name).knowing(known);
  const rows = redirects ? part.hold(stream) : stream;
  part.give(part.output, rows);
  if (!redirects) return;
  const rejects = new Stream(source, ["error_file", "error_line", "error_raw", ...ERROR_COLUMNS]);
  giveRejects(part, [withLine(part, rejects.asOutputOf(rows, "errors"), layout)], "flatFile");
}

/** SSIS gives a bad row as its line, with the line's end. */
function withLine(part: Part, rejects: Stream, { rowDelimiter }: Layout): Stream {
  const [line] = part.errorOutput?.all("outputColumn") ?? [];
  if (line === undefined || !part.pipeline.used.has(lineageIn(line))) return rejects;
  const [id, column] = columnOf(line, rejects.freshName(line.name));
  return rejects
    .adding(column.name, "derive", column.name, columnCode(TEXT), js`(row) => row.error_raw + ${rowDelimiter}`)
    .knowing([[id, column]]);
}

export function flatFileDestination(part: Part): void {
  const layout = new Layout(part);
  const names = new Names(" ");
  const targets = layout.columns.map((column) => {
    const mapped = part.inputColumns.find((each) => part.externalOf(each, part.port)?.name === column.name);
    const from = mapped && part.source(mapped);
    return {
      name: names.fresh(column.name || "column"),
      type: from?.type ?? TEXT,
      format: from && formatOf(from.type),
      from,
    };
  });
  const [overwrites, header] = [part.element.flag("Overwrite", true), part.text("Header")];
  const endpoint = layout.endpoint({
    ...layout.writing(targets.map(({ name }) => name)),
    escape: (part.element.flag("EscapeQualifier") && layout.isDelimited) || undefined,
    preamble: typeof header === "string" ? part.scope.text(header) || undefined : header,
    append: overwrites ? undefined : true,
    ...notationOf(part, targets),
  });
  part.end(part.input.shaped(targets), part.define(part.connection.name, "file", endpoint));
}
