// What a job leaves for sorts, joins, tables and aggregates: a raw file with a row for each batch. A batch is stored as
// it lay in the heap, keys and positions included, so that the job which merges it has nothing to decode.
import type { Schema } from "../../dsl/columns/column-type.js";
import { type Block, sizeOf } from "../batch/block.js";
import { integers } from "../connectors/raw/vector-encodings.js";
import { checksumOf, FrameWriter } from "../connectors/stored/frames.js";
import { encodeHeader } from "../connectors/stored/header.js";
import { RAW } from "../connectors/stored/stored-format.js";
import type { Heap } from "../memory/heap.js";
import { align } from "../memory/record-header.js";
import type { SpilledBlock } from "../spill/spill-file.js";
import { Appender, type SharedInput, stagingFailed } from "./shared-files.js";

const COLUMNS: Schema = [
  { name: "lane", type: { kind: "string", nullable: false } },
  { name: "batch", type: { kind: "bytes", nullable: false } },
];

export interface ShuffledBlock extends SpilledBlock {
  /** The file's running checksum before and after it, by which it can be checked without the rest. */
  readonly checksums: readonly [number, number];
  /** For a page of a sorted run: its first record, as far as the end of its key. */
  readonly first?: Uint8Array;
}

const lengthPart = (length: number) => integers(Float64Array.of(length));
const paddingAfter = (length: number) => new Uint8Array(align(length) - length);

export class ShuffleWriter extends Appender {
  readonly #heap: Heap;
  readonly #frames = new FrameWriter();
  /** What follows a batch waits to be written with what comes before the next. */
  #waiting: Uint8Array[];

  constructor(heap: Heap, path: string) {
    super(path);
    this.#heap = heap;
    this.#waiting = [this.#frames.preamble(RAW), this.#frames.frame(encodeHeader(COLUMNS, { order: [] }), 0)];
  }

  add(lane: string, block: Block): { place: ShuffledBlock; written: Promise<unknown> } {
    const [frames, name, size] = [this.#frames, Buffer.from(lane), sizeOf(block)];
    const opening = Buffer.concat([lengthPart(name.length), name, paddingAfter(name.length), lengthPart(size)]);
    const head = frames.head(opening.length + align(size), 1);
    const opened = this.append(Buffer.concat([...this.#waiting, head, frames.counted(opening)]));
    const [offset, before] = [this.size, frames.checksum];
    const filled = this.append(frames.counted(this.#heap.u8.subarray(block.start, block.end)));
    const place = { offset, size, count: block.count, checksums: [before, frames.checksum] as const };
    this.#waiting = [frames.counted(paddingAfter(size)), frames.seal()];
    return { place, written: Promise.all([opened, filled]) };
  }

  end(): Promise<void> {
    return this.append(Buffer.concat([...this.#waiting, this.#frames.endMarker()]));
  }
}

export function checkShuffled(
  file: SharedInput,
  { offset, checksums: [before, after] }: ShuffledBlock,
  bytes: Uint8Array,
): void {
  if (checksumOf(bytes, before) !== after)
    throw stagingFailed(new Error(`the batch at byte ${offset} of ${file.path} fails its checksum.`));
}
