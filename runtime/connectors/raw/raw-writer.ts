import type { StoredOrder } from "../../../dsl/endpoints/raw-spec.js";
import { type Block, BlockWriter } from "../../batch/block.js";
import { Records } from "../../batch/records.js";
import { nextRecord } from "../../memory/record-header.js";
import type { WriteContext } from "../../plan/connectors.js";
import { FrameWriter } from "../stored/frames.js";
import { encodeHeader } from "../stored/header.js";
import { RAW } from "../stored/stored-format.js";
import type { EarlierFile } from "./earlier-file.js";
import { encodeFrame } from "./encode-frame.js";
import type { RawHeader } from "./raw-file.js";
import { sharedOrder } from "./stored-order.js";

/** A frame ends with the row that brings it to either size, so the bytes do not depend on how rows were batched. */
const FRAME_ROWS = 16_384;
const FRAME_RECORD_BYTES = 2 ** 22;

/** Makes a raw file's bytes: its header, any rows that are kept, and the new rows. Call one method at a time. */
export class RawWriter {
  readonly #context: WriteContext;
  readonly #header: RawHeader;
  readonly #kept: EarlierFile | undefined;
  readonly #output: (bytes: Uint8Array) => Promise<void>;
  readonly #frames = new FrameWriter();
  readonly #waiting: BlockWriter;
  #hasStarted = false;

  /** @param header The file's columns, and the order of the new rows. */
  constructor(
    context: WriteContext,
    header: RawHeader,
    kept: EarlierFile | undefined,
    output: (bytes: Uint8Array) => Promise<void>,
  ) {
    this.#context = context;
    this.#header = header;
    this.#kept = kept;
    this.#output = output;
    this.#waiting = new BlockWriter(context.heap);
  }

  async write({ start, end }: Block): Promise<void> {
    const { heap } = this.#context;
    const waiting = this.#waiting;
    if (start < end && !this.#hasStarted) await this.#start(start);
    for (let record = start; record < end; record = nextRecord(heap, record)) {
      waiting.addCopy(record, nextRecord(heap, record));
      if (waiting.count === FRAME_ROWS || waiting.size >= FRAME_RECORD_BYTES) await this.#flush();
    }
  }

  async end(): Promise<void> {
    if (!this.#hasStarted) await this.#start(undefined);
    await this.#flush();
    await this.#output(this.#frames.endMarker());
  }

  free(): void {
    const rows = this.#waiting.take();
    if (rows !== undefined) this.#context.heap.free(rows.allocation);
  }

  /** The header waits for the first new row, on which the order of an appended file depends. */
  async #start(firstRecord: number | undefined): Promise<void> {
    this.#hasStarted = true;
    const header = encodeHeader(this.#header.schema, { order: await this.#orderOfAll(firstRecord) });
    await this.#output(Buffer.concat([this.#frames.preamble(RAW), this.#frames.frame(header, 0)]));
    for await (const { body } of this.#kept?.frames() ?? []) {
      await this.#output(this.#frames.frame(this.#context.heap.u8.subarray(body.start, body.end), body.count));
    }
  }

  async #orderOfAll(firstRecord: number | undefined): Promise<StoredOrder> {
    const { order } = this.#header;
    const kept = this.#kept;
    if (kept === undefined) return order;
    if (firstRecord === undefined) return kept.header.order;
    if (order.length === 0) return order;
    const left = await kept.orderBefore(new Records(this.#context.heap, this.#context.layout), firstRecord);
    return left === undefined ? order : sharedOrder(order, left);
  }

  async #flush(): Promise<void> {
    const { heap, layout } = this.#context;
    const rows = this.#waiting.take();
    if (rows === undefined) return;
    const body = encodeFrame(heap, layout, this.#header.schema, rows);
    heap.free(rows.allocation);
    await this.#output(this.#frames.frame(body, rows.count));
  }
}
