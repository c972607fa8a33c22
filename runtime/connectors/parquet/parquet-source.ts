import type { Schema } from "../../../dsl/columns/column-type.js";
import type { Delivery, EndpointFacts, ReadRequest, SourceConnector } from "../../plan/connectors.js";
import type { GuardedColumn } from "../../plan/guarded-column.js";
import { type Converter, parserOf } from "../../values/codecs.js";
import { type InputFile, type InputPlace, totalSize } from "../input-files.js";
import { RowBatcher } from "../row-batcher.js";
import { type FoundColumn, findDeclared, textOf } from "./declared-columns.js";
import { ParquetFile, type Window } from "./parquet-file.js";

/** Reads Parquet files a row group at a time. A row's position is its number in its file. */
export class ParquetSource implements SourceConnector<InputFile> {
  readonly paths: readonly string[];
  readonly format = { kind: "batches" } as const;
  readonly readsByFile = true;
  readonly #place: InputPlace;
  /** Those that the file must have. */
  readonly #declared: Schema;
  readonly #fileColumn: string | undefined;
  #files: readonly InputFile[] = [];

  constructor(place: InputPlace, declared: Schema, fileColumn: string | undefined) {
    this.paths = place.paths;
    this.#place = place;
    this.#declared = declared.filter(({ name }) => name !== fileColumn);
    this.#fileColumn = fileColumn;
  }

  async probe(): Promise<EndpointFacts> {
    const files = await this.#place.find();
    let rows = 0;
    for (const file of files) {
      const parquet = await ParquetFile.open(file);
      await parquet.close();
      findDeclared(parquet.columns, this.#declared, file.name);
      rows += parquet.rows;
    }
    this.#files = files;
    return { format: this.format, bytes: totalSize(files), files: files.length, rows };
  }

  partitions(): readonly InputFile[] {
    return this.#files;
  }

  async *read(file: InputFile, request: ReadRequest): AsyncGenerator<Delivery> {
    const parquet = await ParquetFile.open(file);
    try {
      const found = findDeclared(parquet.columns, this.#declared, file.name);
      const read = [...found].filter(([name, column]) => isNeeded(name, column, request));
      let values: Window["columns"] = [];
      const readerOf = ({ name, type }: GuardedColumn): Converter<number> => {
        if (name === this.#fileColumn) return parserOf(type).bind(undefined, file.name);
        const index = read.findIndex(([declared]) => declared === name);
        if (index < 0) return () => null;
        const { convert } = read[index][1];
        return (row) => convert(values[index][row]);
      };
      const rawOf = (row: number) =>
        JSON.stringify(
          Object.fromEntries(read.map(([, { name, stored }], index) => [name, textOf(stored, values[index][row])])),
        );
      const batcher = new RowBatcher(request, file.name, readerOf);
      let position = 0;
      for await (const window of parquet.windows(new Map(read.map(([, { name, stored }]) => [name, stored])))) {
        values = window.columns;
        for (let row = 0; row < window.count; row++) {
          batcher.add(++position, row, rawOf);
          if (!batcher.full) continue;
          yield batcher.take();
          if (batcher.failed || request.signal.aborted) return;
        }
        yield { ...batcher.take(), bytes: Math.floor(window.bytes) };
      }
    } finally {
      await parquet.close();
    }
  }
}

/** An unused column is left undecoded only if it can neither refuse a row nor appear in a reject's text. */
function isNeeded(name: string, { canFail }: FoundColumn, { layout, rules }: ReadRequest): boolean {
  if (layout.fields.some((field) => field.name === name)) return true;
  return rules.columns.some(
    ({ name: other, onError }) => onError === "redirect" || (other === name && canFail && onError === "fail"),
  );
}
