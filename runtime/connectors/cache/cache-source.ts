import { resolve } from "node:path";
import type { Schema } from "../../../dsl/columns/column-type.js";
import { RunError } from "../../../dsl/errors.js";
import type { Stored } from "../../batch/records.js";
import type { Heap } from "../../memory/heap.js";
import type { Delivery, EndpointFacts, ReadContext, ReadRequest, SourceConnector } from "../../plan/connectors.js";
import { findFiles, type InputFile, totalSize } from "../input-files.js";
import { RowBatcher } from "../row-batcher.js";
import { Cursor, Malformed, malformed } from "../stored/cursor.js";
import { decodeHeader } from "../stored/header.js";
import { openFrames } from "../stored/open-frames.js";
import type { StoredFile } from "../stored/stored-bytes.js";
import { StoredColumns } from "../stored/stored-columns.js";
import { CACHE, damaged } from "../stored/stored-format.js";
import type { CachePlace } from "./cache-place.js";
import { RowEncoding } from "./row-encoding.js";

/** Reads the rows that a cache destination wrote. A row's position is its number. */
export class CacheSource implements SourceConnector<StoredFile> {
  readonly paths: readonly string[];
  readonly format = { kind: "batches" } as const;
  readonly #place: CachePlace;
  readonly #declared: Schema;
  #caches: readonly StoredFile[] = [];

  /** @param declared The columns to check at the probe. Those of the request are checked before the first row. */
  constructor(place: CachePlace, declared: Schema) {
    this.paths = "memory" in place ? [] : [resolve(place.folder, place.name)];
    this.#place = place;
    this.#declared = declared;
  }

  async probe({ heap }: ReadContext): Promise<EndpointFacts> {
    const place = this.#place;
    if ("memory" in place) {
      const { pieces = refuseUnfilled() } = place.memory;
      const size = pieces.reduce((sum, piece) => sum + piece.length, 0);
      await this.#check([{ pieces, size }], heap);
      return { format: this.format, bytes: size };
    }
    const files = await findFiles(place.name, place.folder).catch((error) => {
      if (error.code !== "missing_file") throw error;
      throw new RunError({ ...error, hint: `First run a data flow that ends with .to() this cache. ${error.hint}` });
    });
    await this.#check(files, heap);
    return { format: this.format, bytes: totalSize(files), files: files.length };
  }

  partitions(): readonly StoredFile[] {
    return this.#caches;
  }

  fileOf(cache: StoredFile): InputFile | undefined {
    return "pieces" in cache ? undefined : cache;
  }

  async *read(cache: StoredFile, request: ReadRequest): AsyncGenerator<Delivery> {
    const { reader: frames, header: columns, file, close } = await openCache(cache, request.heap);
    try {
      const batcher = new RowBatcher<readonly Stored[]>(request, file, (column) => columns.readerOf(column));
      const encoding = new RowEncoding(columns.schema, request.heap);
      const cursor = new Cursor(request.heap);
      const row: Stored[] = columns.schema.map(() => null);
      const rawOf = () => columns.rawOf(row);
      let position = 0;
      let reported = 0;
      const take = (): Delivery => {
        const bytes = frames.offset - reported;
        reported = frames.offset;
        return { ...batcher.take(), bytes };
      };
      /** Returns how many of the frame's rows are left once the batch is full. */
      const addRows = (count: number): number => {
        let left = count;
        for (; left > 0 && !batcher.full; left--) {
          encoding.read(cursor, row);
          batcher.add(++position, row, rawOf);
        }
        return left;
      };

      try {
        for (let frame = await frames.next(); frame && !request.signal.aborted; frame = await frames.next()) {
          [cursor.at, cursor.end] = [frame.start, frame.end];
          for (let left = addRows(frame.count); batcher.full; left = addRows(left)) {
            yield take();
            if (batcher.failed) return;
          }
          if (cursor.at !== frame.end) malformed();
        }
      } catch (error) {
        // A bad row before this point is the run's first failure.
        yield take();
        throw error instanceof Malformed ? damaged(CACHE, file, `row ${position + 1} does not fit its header`) : error;
      }
      yield take();
    } finally {
      await close();
    }
  }

  async #check(caches: readonly StoredFile[], heap: Heap): Promise<void> {
    for (const cache of caches) {
      const { header: columns, close } = await openCache(cache, heap);
      await close();
      for (const column of this.#declared) columns.indexOf(column);
    }
    this.#caches = caches;
  }
}

function openCache(cache: StoredFile, heap: Heap) {
  return openFrames(CACHE, cache, heap, (text, file) => {
    const schema = decodeHeader(text);
    if (schema === undefined) throw damaged(CACHE, file, "its header does not describe columns");
    return new StoredColumns(CACHE, schema, file, heap);
  });
}

/** The code is that of a file which is not there yet, so that `explain` plans for this cache in the same way. */
function refuseUnfilled(): never {
  const hint = "First run a data flow that ends with .to() this cache. To keep it between processes, give it a file.";
  throw new RunError({ code: "missing_file", reason: "The cache has no file, and no flow has filled it yet.", hint });
}
