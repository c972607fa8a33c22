import { resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { ByteWriter, ParquetWriter } from "hyparquet-writer";
import type { Block } from "../../batch/block.js";
import { Records } from "../../batch/records.js";
import type { Address } from "../../kernels/kernels.js";
import { nextRecord, positionOf } from "../../memory/record-header.js";
import type { DestinationConnector, DestinationWriter, WriteContext } from "../../plan/connectors.js";
import { UnwritableRow } from "../../plan/failure.js";
import type { Scalar } from "../../values/codec.js";
import { Problem, problemOf } from "../../values/problem.js";
import { stageOutput } from "../output-file.js";
import type { Physical } from "./stored-types.js";
import { type SchemaElement, type WriteSettings, type WrittenType, writtenTypeOf } from "./written-types.js";

/** A row group ends with the row that brings it to either size, so the bytes do not depend on how rows were batched. */
const GROUP_ROWS = 65_536;
const GROUP_RECORD_BYTES = 2 ** 24;
const CODECS = { snappy: "SNAPPY", gzip: "GZIP", none: "UNCOMPRESSED" } as const;

/** Writes a Parquet file, holding one row group at a time. */
export class ParquetDestination implements DestinationConnector {
  readonly paths: readonly string[];
  readonly format = { kind: "batches" } as const;
  readonly #name: string;
  readonly #settings: WriteSettings;

  constructor(name: string, folder: string, settings: WriteSettings) {
    this.paths = [resolve(folder, name)];
    this.#name = name;
    this.#settings = settings;
  }

  async open({ heap, layout, files }: WriteContext): Promise<DestinationWriter> {
    const staged = await stageOutput(files, { name: this.#name, path: this.paths[0] });
    const groups = new RowGroups(new Records(heap, layout), this.#settings);
    async function write({ start, end }: Block): Promise<void> {
      for (let record = start; record < end; record = nextRecord(heap, record)) {
        try {
          groups.add(record, nextRecord(heap, record) - record);
        } catch (thrown) {
          throw thrown instanceof Problem ? new UnwritableRow(positionOf(heap, record), thrown) : thrown;
        }
      }
      const bytes = groups.takeBytes();
      if (bytes.length > 0) await staged.write(bytes);
    }
    return {
      write,
      vetting: { check: (values) => groups.encode(values), write },
      async prepare() {
        groups.finish();
        await staged.write(groups.takeBytes());
        await staged.prepare();
      },
    };
  }
}

/** Gathers records into columns, and encodes them whenever they make a row group. */
class RowGroups {
  readonly #records: Records;
  readonly #types: readonly WrittenType[];
  readonly #bytes = new ByteWriter();
  readonly #writer: ParquetWriter;
  #columns: (Physical | null)[][];
  #size = 0;

  constructor(records: Records, settings: WriteSettings) {
    const { fields } = records.layout;
    this.#records = records;
    this.#types = fields.map(({ type }) => writtenTypeOf(type, settings));
    this.#columns = fields.map(() => []);
    const elements = fields.map(
      ({ name, type }, index): SchemaElement => ({
        ...this.#types[index].element,
        name,
        repetition_type: type.nullable ? "OPTIONAL" : "REQUIRED",
      }),
    );
    this.#writer = new ParquetWriter({
      writer: this.#bytes,
      schema: [{ name: "root", num_children: elements.length }, ...elements],
      codec: CODECS[settings.compression],
      compressors: { GZIP: (bytes) => gzipSync(bytes) },
    });
  }

  add(record: Address, size: number): void {
    const row = this.encode(this.#types.map((_, index) => this.#records.scalar(record, index)));
    for (let index = 0; index < row.length; index++) this.#columns[index].push(row[index]);
    this.#size += size;
    if (this.#columns[0].length === GROUP_ROWS || this.#size >= GROUP_RECORD_BYTES) this.#endGroup();
  }

  finish(): void {
    this.#endGroup();
    this.#writer.finish();
  }

  /** What has been encoded since the last call. */
  takeBytes(): Uint8Array {
    const bytes = new Uint8Array(this.#bytes.getBuffer());
    this.#bytes.index = 0;
    return bytes;
  }

  /** Throws a Problem for a value that the file cannot hold. */
  encode(values: readonly (Scalar | null)[]): (Physical | null)[] {
    return values.map((value, index) => {
      try {
        return value === null ? null : this.#types[index].encode(value);
      } catch (thrown) {
        throw thrown instanceof Problem ? problemOf(thrown, this.#records.layout.fields[index].name) : thrown;
      }
    });
  }

  #endGroup(): void {
    const columnData = this.#records.layout.fields.map(({ name, type }, index) => ({
      name,
      data: this.#columns[index],
      // A dictionary could merge -0 with 0, and bounds that leave out NaN make readers skip rows.
      ...(type.kind === "float" && { encoding: "PLAIN" as const, statistics: false }),
    }));
    this.#writer.write({ columnData, rowGroupSize: GROUP_ROWS });
    this.#columns = this.#columns.map(() => []);
    this.#size = 0;
  }
}
