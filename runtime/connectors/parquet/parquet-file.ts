import { isUtf8 } from "node:buffer";
import { type FileHandle, open } from "node:fs/promises";
import {
  type AsyncBuffer,
  type ColumnData,
  cachedAsyncBuffer,
  type FileMetaData,
  parquetMetadataAsync,
  parquetRead,
  parquetSchema,
  type RowGroup,
  type SchemaElement,
} from "hyparquet";
import { compressors } from "hyparquet-compressors";
import { RowfuseError, RunError } from "../../../dsl/errors.js";
import type { InputFile } from "../input-files.js";
import { emptyFile, unreadable } from "../read-errors.js";
import { checkPages } from "./page-checksums.js";
import type { Physical, StoredType } from "./stored-types.js";

/** Values are JavaScript's while they wait, so a large row group is decoded in parts. DuckDB's groups fit in one. */
const WINDOW_ROWS = 131_072;
const MOST_GROUP_BYTES = 2 ** 30;

export interface FileColumn {
  readonly element: SchemaElement;
  /** A list, a map or a struct. */
  readonly isNested: boolean;
}

/** Some consecutive rows: the values of each column that was asked for. */
export interface Window {
  readonly count: number;
  readonly columns: readonly (readonly (Physical | null)[])[];
  /** How much of the file it stands for. */
  readonly bytes: number;
}

const parsers = {
  timestampFromNanoseconds: (nanoseconds: bigint) => nanoseconds,
  stringFromBytes(bytes: Uint8Array) {
    const text = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString();
    return text.includes("\uFFFD") && !isUtf8(bytes) ? bytes : text;
  },
};

/** An open Parquet file, of which only the footer has been read. */
export class ParquetFile {
  readonly columns: readonly FileColumn[];
  readonly #name: string;
  readonly #handle: FileHandle;
  readonly #bytes: AsyncBuffer;
  readonly #metadata: FileMetaData;

  static async open({ name, path, size }: InputFile): Promise<ParquetFile> {
    if (size === undefined) {
      throw unreadable(
        name,
        new Error("Parquet is read from its end, so it must be a local file, not a pipe or a URL."),
      );
    }
    const handle = await open(path).catch((cause) => Promise.reject(unreadable(name, cause)));
    try {
      const bytes = bytesOf(handle, (await handle.stat()).size);
      await refuseOtherFile(name, bytes);
      return new ParquetFile(name, handle, bytes, await parquetMetadataAsync(bytes, { geoparquet: false }));
    } catch (error) {
      await handle.close();
      throw invalidParquet(name, error);
    }
  }

  private constructor(name: string, handle: FileHandle, bytes: AsyncBuffer, metadata: FileMetaData) {
    this.#name = name;
    this.#handle = handle;
    this.#bytes = bytes;
    this.#metadata = metadata;
    this.columns = parquetSchema(metadata).children.map(({ element }) => ({
      element,
      isNested: element.type === undefined || element.repetition_type === "REPEATED",
    }));
    if (this.columns.some(({ element }) => typeof element.name !== "string")) throw new Error("a column has no name");
    const counted = metadata.row_groups.reduce((sum, group) => sum + group.num_rows, 0n);
    if (counted !== metadata.num_rows) throw new Error("its row groups do not add up to its number of rows");
  }

  get rows(): number {
    return Number(this.#metadata.num_rows);
  }

  /** Reads only the columns that are named. */
  async *windows(wanted: ReadonlyMap<string, StoredType>): AsyncGenerator<Window> {
    const elements = new Set(this.columns.map(({ element }) => element));
    const schema = this.#metadata.schema.map((element): SchemaElement => {
      const stored = elements.has(element) ? wanted.get(element.name) : undefined;
      return stored
        ? { ...element, converted_type: undefined, logical_type: undefined, ...stored.annotation }
        : element;
    });
    const names = [...wanted.keys()];
    for (const group of this.#metadata.row_groups) {
      this.#refuseHuge(group, wanted);
      const rows = Number(group.num_rows);
      const metadata = { ...this.#metadata, schema, row_groups: [group], num_rows: group.num_rows };
      const file = cachedAsyncBuffer(this.#bytes, { minSize: 0 });
      for (const { meta_data: chunk } of group.columns) {
        if (rows === 0 || !chunk || !wanted.has(chunk.path_in_schema[0])) continue;
        await checkPages(file, chunk).catch((error) => Promise.reject(invalidParquet(this.#name, error)));
      }
      for (let start = 0; start < rows; start += WINDOW_ROWS) {
        const count = Math.min(WINDOW_ROWS, rows - start);
        const columns = await readWindow(file, metadata, names, start, count).catch((error) => {
          throw invalidParquet(this.#name, error);
        });
        yield { count, columns, bytes: (this.#bytes.byteLength * count) / this.rows };
      }
    }
  }

  close(): Promise<void> {
    return this.#handle.close();
  }

  #refuseHuge({ columns }: RowGroup, wanted: ReadonlyMap<string, StoredType>): void {
    const size = columns.reduce(
      (sum, { meta_data: chunk }) =>
        chunk && wanted.has(chunk.path_in_schema[0]) ? sum + Number(chunk.total_uncompressed_size) : sum,
      0,
    );
    if (size <= MOST_GROUP_BYTES) return;
    const reason = "The columns to read take more than 1 GB in one row group.";
    const hint = "Declare fewer columns, or write the file with smaller row groups.";
    throw new RunError({ code: "row_group_too_large", reason, hint, file: this.#name });
  }
}

async function readWindow(file: AsyncBuffer, metadata: FileMetaData, columns: string[], start: number, count: number) {
  const pages = new Map(columns.map((name) => [name, [] as ColumnData[]]));
  const onChunk = (page: ColumnData) => void pages.get(page.columnName)?.push(page);
  const options = { file, metadata, columns, compressors, parsers, utf8: false, onChunk };
  if (columns.length > 0) await parquetRead({ ...options, rowStart: start, rowEnd: start + count });
  return Array.from(pages, ([name, list]) => {
    const values: (Physical | null)[] = [];
    for (const { columnData, rowStart, rowEnd } of list) {
      const end = Math.min(rowEnd, start + count);
      for (let row = start + values.length; row < end; row++) values.push(columnData[row - rowStart]);
    }
    if (values.length === count && !values.includes(undefined as never)) return values;
    throw new Error(`the column ${JSON.stringify(name)} lacks some of its values`);
  });
}

function bytesOf(handle: FileHandle, byteLength: number): AsyncBuffer {
  return {
    byteLength,
    async slice(start, end = byteLength) {
      if (!(start >= 0 && start <= end && end <= byteLength))
        throw new Error("it refers to bytes that it does not have");
      const bytes = new Uint8Array(end - start);
      for (let done = 0; done < bytes.length; ) {
        const { bytesRead } = await handle.read(bytes, done, bytes.length - done, start + done);
        if (bytesRead === 0) throw new Error("it was cut short while it was being read");
        done += bytesRead;
      }
      return bytes.buffer;
    },
  };
}

async function refuseOtherFile(file: string, bytes: AsyncBuffer): Promise<void> {
  const size = bytes.byteLength;
  if (size === 0) throw emptyFile(file);
  const textAt = async (start: number) => Buffer.from(await bytes.slice(start, Math.min(start + 4, size))).toString();
  const [first, last] = [await textAt(0), await textAt(Math.max(0, size - 4))];
  if (first === "PARE") throw new Error("it is encrypted");
  if (first !== "PAR1") throw new Error("it does not start as a Parquet file does");
  if (last !== "PAR1" || size < 12) throw new Error("it is cut short, or is still being written");
}

export function invalidParquet(file: string, cause: unknown): RowfuseError {
  if (cause instanceof RowfuseError) return cause;
  const reason = `The file cannot be read as Parquet: ${(cause as Error).message}.`;
  return new RunError({ code: "invalid_parquet", reason, file }, { cause });
}
