import type { Schema } from "../../../dsl/columns/column-type.js";
import type { StoredOrder } from "../../../dsl/endpoints/raw-spec.js";
import type { Block } from "../../batch/block.js";
import type { Heap } from "../../memory/heap.js";
import type { InputFile } from "../input-files.js";
import { Malformed } from "../stored/cursor.js";
import type { FrameReader } from "../stored/frames.js";
import { decodeHeader } from "../stored/header.js";
import { openFrames } from "../stored/open-frames.js";
import { damaged, RAW } from "../stored/stored-format.js";
import { Frame } from "./frame.js";
import { OrderCheck } from "./order-check.js";
import { decodeOrder } from "./stored-order.js";

export interface RawHeader {
  readonly schema: Schema;
  readonly order: StoredOrder;
}

export interface CheckedFrame {
  readonly frame: Frame;
  readonly body: Block;
  /** How many rows came before it. */
  readonly before: number;
  /** How much of the file it stands for. */
  readonly bytes: number;
}

export async function readHeader(file: InputFile, heap: Heap): Promise<RawHeader> {
  const { header, close } = await openRaw(file, heap);
  await close();
  return header;
}

/** Reads as far as the first row. */
export async function openRaw(file: InputFile, heap: Heap) {
  const { header, reader, close } = await openFrames(RAW, file, heap, decodeRawHeader);
  const orderCheck = new OrderCheck(header.schema, header.order, heap);
  return {
    header,
    orderCheck,
    frames: () => checkedFrames(reader, header.schema, orderCheck, file.name, heap),
    close() {
      orderCheck.free();
      return close();
    },
  };
}

function decodeRawHeader(text: string, file: string | undefined): RawHeader {
  const schema = decodeHeader(text);
  const order = schema && decodeOrder(JSON.parse(text).order, schema);
  if (schema !== undefined && order !== undefined) return { schema, order };
  throw damaged(RAW, file, "its header does not describe columns and their order");
}

/** Each frame is valid until the next is asked for. The next is read from the disk meanwhile. */
async function* checkedFrames(reader: FrameReader, schema: Schema, orderCheck: OrderCheck, file: string, heap: Heap) {
  let [before, reported] = [0, 0];
  for (let body = await reader.next(); body !== undefined; ) {
    const bytes = reader.offset - reported;
    reported = reader.offset;
    reader.handOver();
    const next = reader.next();
    const settled = next.catch(() => {});
    const frame = new Frame(heap, body);
    try {
      frame.check(schema);
      if (!orderCheck.accepts(frame)) throw damaged(RAW, file, "its rows are not in the order that its header gives");
      yield { frame, body, before, bytes } satisfies CheckedFrame;
    } catch (error) {
      throw error instanceof Malformed
        ? damaged(RAW, file, `the rows from ${before + 1} on do not fit its header`)
        : error;
    } finally {
      frame.free();
      heap.free(body.allocation);
      await settled;
    }
    before += body.count;
    body = await next;
  }
}
