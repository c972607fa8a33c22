import { resolve } from "node:path";
import { BlockWriter } from "../../batch/block.js";
import { Records } from "../../batch/records.js";
import { nextRecord } from "../../memory/record-header.js";
import type { DestinationConnector, DestinationWriter, WriteContext } from "../../plan/connectors.js";
import { Cursor } from "../stored/cursor.js";
import { FrameWriter } from "../stored/frames.js";
import { encodeHeader } from "../stored/header.js";
import { CACHE } from "../stored/stored-format.js";
import { openCacheOutput } from "./cache-output.js";
import type { CachePlace } from "./cache-place.js";
import { RowEncoding } from "./row-encoding.js";

/** A frame ends with the row that brings it to this size, so the bytes do not depend on how rows were batched. */
const FRAME_BYTES = 64 * 1024;

/** Saves rows in the format of docs/cache-files.md. They replace the cache's old rows when the flow commits. */
export class CacheDestination implements DestinationConnector {
  readonly paths: readonly string[];
  readonly format = { kind: "batches" } as const;
  readonly #place: CachePlace;

  constructor(place: CachePlace) {
    this.paths = "memory" in place ? [] : [resolve(place.folder, place.name)];
    this.#place = place;
  }

  async open({ heap, layout, files }: WriteContext): Promise<DestinationWriter> {
    const output = await openCacheOutput(this.#place, files);
    const frames = new FrameWriter();
    const records = new Records(heap, layout);
    const encoding = new RowEncoding(layout.fields, heap);
    const cursor = new Cursor(heap);
    const body = new BlockWriter(heap);

    /** The rows that are waiting, if any, as a frame. */
    function takeFrame(): Uint8Array[] {
      const rows = body.take();
      if (rows === undefined) return [];
      const frame = frames.frame(heap.u8.subarray(rows.start, rows.end), rows.count);
      heap.free(rows.allocation);
      return [frame];
    }

    await output.write([frames.preamble(CACHE), frames.frame(encodeHeader(layout.fields), 0)]);
    return {
      write({ start, end }) {
        const full: Uint8Array[] = [];
        for (let record = start; record < end; record = nextRecord(heap, record)) {
          encoding.write(cursor, body, records, record);
          if (body.size >= FRAME_BYTES) full.push(...takeFrame());
        }
        return output.write(full);
      },
      async prepare() {
        await output.write([...takeFrame(), frames.endMarker()]);
        await output.prepare?.();
      },
      commit: output.commit,
      abort() {
        const rows = body.take();
        if (rows !== undefined) heap.free(rows.allocation);
      },
    };
  }
}
