import type { ColumnType } from "../../../dsl/columns/column-type.js";
import type { Delivery, EndpointFacts, Ranges, ReadRequest, SourceConnector } from "../../plan/connectors.js";
import { type Converter, converterOf, parserOf } from "../../values/codecs.js";
import { fileParserOf } from "../../values/file-parser.js";
import { Problem, refuse } from "../../values/problem.js";
import { type FileRange, type InputFile, type InputPlace, totalSize } from "../input-files.js";
import { hasRanges } from "../read-pieces.js";
import { RowBatcher } from "../row-batcher.js";
import { isNested, textOf } from "./json-object.js";
import { type Found, KeyMatcher } from "./key-matcher.js";
import { readLines } from "./read-lines.js";
import { type LineSettings, readObjects } from "./read-objects.js";

type Settings = LineSettings & { readonly fileColumn: string | undefined };

/** Reads files of one JSON object a line. It deals in batches, so the compiler knows nothing of it. */
export class JsonLinesSource implements SourceConnector<InputFile> {
  readonly paths: readonly string[];
  readonly format = { kind: "batches" } as const;
  readonly readsByFile = true;
  readonly ranges: Ranges = {
    bodyOf: async (file) => ((await hasRanges(file, this.#settings.encoding)) ? { start: 0, firstLine: 1 } : undefined),
    survey: async (file, context) => {
      let count = 0;
      const { maxRowSize, encoding } = this.#settings;
      for await (const { lines } of readLines(file, context, maxRowSize, encoding)) count += lines.length;
      return { end: (file.range as FileRange).end, lines: count };
    },
  };
  readonly #place: InputPlace;
  readonly #settings: Settings;
  #files: readonly InputFile[] = [];

  constructor(place: InputPlace, settings: Settings) {
    this.paths = place.paths;
    this.#place = place;
    this.#settings = settings;
  }

  async probe(): Promise<EndpointFacts> {
    this.#files = await this.#place.find();
    return { format: this.format, bytes: totalSize(this.#files), files: this.#files.length };
  }

  partitions(): readonly InputFile[] {
    return this.#files;
  }

  async *read(file: InputFile, request: ReadRequest): AsyncGenerator<Delivery> {
    const names = request.rules.columns.map(({ name }) => name);
    const keys = new KeyMatcher(names);
    const batcher = new RowBatcher<readonly Found[]>(request, file.name, ({ name, type }) => {
      const [read, place] = [readerOf(type), names.indexOf(name)];
      return name === this.#settings.fileColumn ? () => read(JSON.stringify(file.name)) : (row) => read(row[place]);
    });
    for await (const { lines, bytes } of readObjects(file, request, this.#settings)) {
      let skipped = 0;
      for (const { number, text, members } of lines) {
        if (members === undefined) skipped++;
        else if (members instanceof Problem) batcher.reject(number, members, text);
        else batcher.add(number, keys.match(members), () => text);
        if (batcher.failed) break;
        if (batcher.full) yield batcher.take();
      }
      yield { ...batcher.take(), skipped, bytes };
    }
  }
}

function readerOf(type: ColumnType): Converter<Found> {
  const [parse, parseLoosely, convert] = [parserOf(type), fileParserOf(type), converterOf(type, "source")];
  const isText = type.kind === "string";
  const isWhole = type.kind === "int" || type.kind === "bigint";
  return (json = "null") => {
    if (json instanceof Problem) throw json;
    if (json === "null") return parse(null);
    if (json[0] === '"') return (isText ? convert : parseLoosely)(textOf(json));
    if (isNested(json))
      refuse("wrong_type", json, "is not a single value", "Flatten the file, or leave this key undeclared.");
    if (json === "true" || json === "false") return isText ? parse(json) : convert(json === "true");
    // A number's decimal digits would pass for hexadecimal ones, and NaN for a word.
    if (type.kind === "bytes" || (isText && !/\d/.test(json))) return convert(Number(json));
    // In a JSON number, a point is never a thousands separator.
    return isWhole && !/e/i.test(json) ? parse(json.replace(/\.0+$/, "")) : parseLoosely(json);
  };
}
