import { isDeepStrictEqual } from "node:util";
import type { Column, Schema } from "../../../dsl/columns/column-type.js";
import { layoutOf } from "../../batch/record-layout.js";
import { Records, type Stored } from "../../batch/records.js";
import type { Heap } from "../../memory/heap.js";
import { nextRecord, positionOf } from "../../memory/record-header.js";
import type { Delivery, EndpointFacts, ReadContext, ReadRequest, SourceConnector } from "../../plan/connectors.js";
import { type InputFile, type InputPlace, totalSize } from "../input-files.js";
import { changed } from "../read-errors.js";
import { RowBatcher } from "../row-batcher.js";
import { holdsAll, StoredColumns } from "../stored/stored-columns.js";
import { RAW } from "../stored/stored-format.js";
import { type CheckedFrame, openRaw, type RawHeader, readHeader } from "./raw-file.js";
import { leadingKeys } from "./stored-order.js";

interface Partition {
  readonly file: InputFile;
  readonly header: RawHeader;
}

/** Reads raw files. A row's position is its number in its file. */
export class RawSource implements SourceConnector<Partition> {
  readonly paths: readonly string[];
  readonly format = { kind: "batches" } as const;
  readonly #place: InputPlace;
  readonly #declared: Schema;
  readonly #fileColumn: string | undefined;
  #partitions: readonly Partition[] = [];

  constructor(place: InputPlace, declared: Schema, fileColumn: string | undefined) {
    this.paths = place.paths;
    this.#place = place;
    this.#declared = declared;
    this.#fileColumn = fileColumn;
  }

  async probe({ heap }: ReadContext): Promise<EndpointFacts> {
    const files = await this.#place.find();
    const partitions: Partition[] = [];
    for (const file of files) {
      const partition = { file, header: await readHeader(file, heap) };
      const columns = this.#columnsOf(partition, heap);
      for (const column of this.#declared) columns.indexOf(column);
      partitions.push(partition);
    }
    this.#partitions = partitions;
    const order = partitions.length === 1 ? this.#orderOf(partitions[0].header) : [];
    return { format: this.format, bytes: totalSize(files), files: files.length, order };
  }

  partitions(): readonly Partition[] {
    return this.#partitions;
  }

  fileOf({ file }: Partition): InputFile {
    return file;
  }

  async *read(partition: Partition, request: ReadRequest): AsyncGenerator<Delivery> {
    const { file } = partition;
    const { header, frames, close } = await openRaw(file, request.heap);
    try {
      if (!isDeepStrictEqual(header, partition.header)) throw changed(file);
      const columns = this.#columnsOf(partition, request.heap);
      const declared = request.rules.columns;
      const fit = declared.every((column) => holdsAll(columns.schema[columns.indexOf(column)].type, column.type));
      for await (const checked of frames()) {
        const { frame } = checked;
        if (this.#fileColumn !== undefined) frame.addConstant(this.#fileColumn, file.name);
        const isUnchanged = fit && declared.every(({ name, type }) => type.nullable || !frame.mayHaveNulls(name));
        const deliveries = isUnchanged
          ? direct(checked, file.name, request)
          : converted(checked, columns, file.name, request);
        let { bytes } = checked;
        for (const delivery of deliveries) {
          yield { ...delivery, bytes };
          if (request.signal.aborted || delivery.failure !== undefined) return;
          bytes = 0;
        }
      }
    } finally {
      await close();
    }
  }

  /** The file's name counts as a stored column. */
  #columnsOf({ file, header }: Partition, heap: Heap): StoredColumns {
    const name = this.#fileColumn;
    const type = { kind: "string", maxLength: [...file.name].length, nullable: false } as const;
    const schema: Column[] = header.schema.filter((column) => column.name !== name);
    return new StoredColumns(RAW, name === undefined ? schema : [...schema, { name, type }], file.name, heap);
  }

  /** A key counts only if it is read as it is stored: a value that is cut, or made null, would be out of place. */
  #orderOf({ order, schema }: RawHeader) {
    return leadingKeys(order, ({ name }) => {
      const [stored, declared] = [schema, this.#declared].map((columns) => columns.find((one) => one.name === name));
      return name !== this.#fileColumn && !!stored && !!declared && holdsAll(stored.type, declared.type);
    });
  }
}

function* direct({ frame, before }: CheckedFrame, file: string, request: ReadRequest): Generator<Delivery> {
  for (const rows of frame.batches(request.layout, before, request)) yield { blocks: [rows, undefined], file };
}

/** The careful path, for a frame in which some value may not fit its declared column. */
function* converted({ frame, before }: CheckedFrame, columns: StoredColumns, file: string, request: ReadRequest) {
  const { heap } = request;
  const stored = new Records(heap, layoutOf(columns.schema));
  const batcher = new RowBatcher<readonly Stored[]>(request, file, (column) => columns.readerOf(column));
  const rawOf = (row: readonly Stored[]) => columns.rawOf(row);
  for (const { start, end, allocation } of frame.batches(stored.layout, before, request)) {
    for (let record = start; record < end && !batcher.failed; record = nextRecord(heap, record)) {
      const row = columns.schema.map((_, index) => stored.stored(record, index));
      batcher.add(positionOf(heap, record), row, rawOf);
    }
    heap.free(allocation);
    yield batcher.take();
  }
}
