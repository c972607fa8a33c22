import { BlockWriter } from "../../batch/block.js";
import { SOURCE_ERROR_COLUMNS, sourceErrorValues } from "../../batch/error-columns.js";
import { layoutOf } from "../../batch/record-layout.js";
import { Records } from "../../batch/records.js";
import type { Delivery, EndpointFacts, ReadRequest, SourceConnector } from "../../plan/connectors.js";
import type { GuardedColumn } from "../../plan/guarded-column.js";
import type { SourceTable } from "../../plan/plan.js";
import type { Converter } from "../../values/codecs.js";
import { fileParserOf } from "../../values/file-parser.js";
import { Problem } from "../../values/problem.js";
import { RowConverter } from "../../values/row-converter.js";
import { type InputFile, type InputPlace, totalSize } from "../input-files.js";
import { fileError } from "../read-errors.js";
import { type Cell, Stray } from "./capture.js";
import { type FinderSettings, RowFinder } from "./row-finder.js";
import type { TablePlan } from "./table-match.js";
import { piecesOfFile, piecesOfText } from "./xml-text.js";

type Place = InputPlace | { readonly text: string };
type Document = InputFile | string;

/** Reads XML documents as one table or several. A line can hold many rows, so a row's position is its number. */
export class XmlSource implements SourceConnector<Document> {
  readonly paths: readonly string[];
  readonly format = { kind: "batches" } as const;
  readonly #place: Place;
  readonly #settings: FinderSettings & { readonly encoding: string | undefined };
  readonly #ids = { last: 0 };
  #documents: readonly Document[] = [];
  #position = 0;

  constructor(place: Place, settings: FinderSettings & { readonly encoding: string | undefined }) {
    this.paths = "text" in place ? [] : place.paths;
    this.#place = place;
    this.#settings = settings;
  }

  async probe(): Promise<EndpointFacts> {
    const place = this.#place;
    if ("text" in place) {
      this.#documents = [place.text];
      return { format: this.format, bytes: place.text.length };
    }
    const files = await place.find();
    this.#documents = files;
    return { format: this.format, bytes: totalSize(files), files: files.length };
  }

  partitions(): readonly Document[] {
    return this.#documents;
  }

  fileOf(document: Document): InputFile | undefined {
    return typeof document === "string" ? undefined : document;
  }

  async *read(document: Document, request: ReadRequest): AsyncGenerator<Delivery> {
    const { heap, rules, layout, signal, stepName } = request;
    const [file, pieces] =
      typeof document === "string"
        ? [undefined, piecesOfText(document)]
        : [document.name, piecesOfFile(document, signal, this.#settings.encoding)];
    const tables = (request.tables ?? [{ columns: rules.columns, layout }]).map((table, index) =>
      outputOf(table, this.#settings.tables[index], request),
    );
    const rejects = { records: new Records(heap, layoutOf(SOURCE_ERROR_COLUMNS)), rows: new BlockWriter(heap) };
    const writers = [...tables, rejects].map(({ rows }) => rows);
    const take = (bytes?: number): Delivery => ({ blocks: writers.map((writer) => writer.take()), bytes });

    for await (const { rows, bytes } of new RowFinder(file, this.#settings, this.#ids).read(pieces)) {
      for (const { table, cells, line, source } of rows) {
        const { converter, places, records, rows: output } = tables[table];
        const converted = converter.convert(cells);
        if (Array.isArray(converted)) {
          records.write(
            output,
            ++this.#position,
            places.map((place) => converted[place]),
          );
        } else if (converted.onError === "redirect") {
          const raw = source.slice(source.indexOf("<"));
          const values = sourceErrorValues(stepName, converted.problem, file ?? null, line, raw);
          rejects.records.write(rejects.rows, ++this.#position, values);
        } else {
          yield take();
          throw fileError(converted.problem, file, line);
        }
        if (output.size + rejects.rows.size >= request.chunkSize) yield take();
      }
      yield take(bytes);
    }
  }
}

function outputOf({ columns, layout }: Omit<SourceTable, "port">, { fields }: TablePlan, { heap }: ReadRequest) {
  return {
    converter: new RowConverter(columns, (column) => readerOf(column, columns.indexOf(column), fields)),
    places: layout.fields.map((field) => columns.findIndex(({ name }) => name === field.name)),
    records: new Records(heap, layout),
    rows: new BlockWriter(heap),
  };
}

function readerOf({ type }: GuardedColumn, index: number, fields: TablePlan["fields"]): Converter<readonly Cell[]> {
  const parse = fileParserOf(type);
  const field = fields[index];
  return (cells) => {
    const cell = cells[index];
    if (typeof cell === "string" || cell === null) return parse(cell);
    if (cell instanceof Problem) throw cell;
    if (type.nullable || typeof field === "string") return parse(null);
    const meant = `Did you mean ${cell instanceof Stray ? "the path " : ""}${JSON.stringify(cell?.name)}?`;
    const hint = cell ? meant : "Check its path, or declare it .nullable().";
    const reason = `There is no ${JSON.stringify(field.path)}, and the column is not nullable.`;
    throw new Problem("unexpected_null", reason, { hint });
  };
}
