import { type Block, BlockWriter } from "../batch/block.js";
import { layoutOf } from "../batch/record-layout.js";
import type { TextChunk } from "../connectors/flat/framer.js";
import { type RowConsumer, TextReader } from "../connectors/flat/text-reader.js";
import type { Address } from "../kernels/kernels.js";
import { Arena } from "../memory/arena.js";
import type { Heap } from "../memory/heap.js";
import { inputText } from "../memory/input-text.js";
import { MOST_ROWS_IN_A_SLICE } from "../memory/look-ahead.js";
import { nextCut, nextRecord } from "../memory/record-header.js";
import { type Failure, RowFailed } from "../plan/failure.js";
import type { SegmentStage } from "../plan/plan.js";
import { type Cut, cutBeforeRow, cutWithinRow, type Resumption, WITHIN_ROW_ALLOWANCE } from "./chunk.js";
import type { Closures, CodeCache, Program } from "./program.js";
import { type SegmentState, segmentLibrary } from "./segment-library.js";

/** A batch is processed in slices of this size, between which scratch memory is reused. */
const SLICE_BYTES = MOST_ROWS_IN_A_SLICE * layoutOf([]).fixedSize;

const SCRATCH_LIMIT = 16 * 2 ** 20;

/** A segment that makes several rows of one may write nothing, so its turns are limited as well as its output. */
const TURN_LIMIT = 2 ** 19;

/** Groups grow a page at a time, and a cut costs their thread its table, so they count for less than other output. */
const WEIGHT_OF_GROUPS = 1 / 8;

export interface SegmentJob {
  readonly stage: number;
  /** What the memory that it takes is charged to. */
  readonly account: Address;
  readonly sequence: number;
  readonly part: number;
  readonly input: Block;
  readonly outputLimit: number;
  readonly resumption?: Resumption;
}

export interface SegmentResult {
  readonly blocks: readonly (Block | undefined)[];
  readonly counts: readonly number[];
  /** If its outputs reached their limit: the text that it did not get to, or where it stopped in its batch. */
  readonly unread?: Block;
  readonly cut?: Cut;
  readonly resumption?: Resumption;
  readonly skipped: number;
  readonly milliseconds: number;
  /** The blocks then hold what came of the rows before it. */
  readonly failure?: Failure;
}

/** One thread's instance of a segment's generated code. */
export class SegmentRunner {
  readonly groupTables: SegmentState["groupTables"] = new Map();
  readonly #state: SegmentState;
  /** Processes rows that start before `end`, until it has to allocate. Returns where the next one starts. */
  readonly #processRows: (first: Address, end: Address) => Address;

  constructor(heap: Heap, program: Program, stageIndex: number, closures: Closures, cache: CodeCache) {
    const stage = program.plan.stages[stageIndex] as SegmentStage;
    const scratch = new Arena(heap);
    this.#state = {
      heap,
      scratch,
      text: inputText(heap),
      outputs: stage.outputs.map(() => new BlockWriter(heap)),
      counts: new Int32Array(stage.counters.length),
      chunk: { sequence: 0, part: 0, file: "" },
      groupTables: this.groupTables,
      expansion: { cursor: 0, position: 0, turns: 0 },
      reader: stage.delimited && new TextReader(heap, scratch, stage.delimited, program.fastPath),
    };
    // V8 shares what it learns between functions of the same text, and then treats none of their context as constant.
    const instance = `\n// instance ${stageIndex} ${performance.now()}`;
    const instantiate =
      (program.reusesCode && cache.get(stage.code)) ||
      (new Function("library", stage.code + instance) as (library: unknown) => unknown);
    if (program.reusesCode) cache.set(stage.code, instantiate);
    this.#processRows = instantiate(segmentLibrary(this.#state, program, closures)) as never;
  }

  run({ input, sequence, part, outputLimit, resumption }: SegmentJob): SegmentResult {
    const { outputs, counts, chunk, groupTables, reader, expansion, text } = this.#state;
    const started = performance.now();
    // The rest of a chunk that was cut can come after later chunks. Its groups may still be the first of their kind.
    if (sequence < chunk.sequence) for (const table of groupTables.values()) table.forget();
    Object.assign(chunk, { sequence, part, file: reader ? (input as TextChunk).layout.name : "" });
    Object.assign(expansion, { cursor: resumption?.cursor ?? 0, position: 0, turns: 0 });
    counts.fill(0);
    text.open(input.start, input.end);
    const consumer: RowConsumer = {
      isFull: () => this.#hasMade(outputLimit, TURN_LIMIT),
      take: (first, end) => this.#processSlice(first, end, consumer),
    };
    let failure: Failure | undefined;
    let rest: Pick<SegmentResult, "unread" | "cut" | "resumption"> = {};
    try {
      rest = reader
        ? { unread: reader.read(input as TextChunk, consumer) }
        : this.#readBatch({ ...input, start: resumption?.record ?? input.start }, consumer, outputLimit);
    } catch (thrown) {
      if (!(thrown instanceof RowFailed)) throw thrown;
      failure = thrown.failure;
    }
    for (const table of groupTables.values()) table.reportGrowth();
    const blocks = outputs.map((output) => output.take());
    const milliseconds = performance.now() - started;
    return { blocks, counts: Array.from(counts), ...rest, skipped: reader?.skipped ?? 0, milliseconds, failure };
  }

  #hasMade(bytes: number, turns: number): boolean {
    const { outputs, expansion, groupTables } = this.#state;
    let made = outputs.reduce((size, output) => size + output.size, 0);
    for (const table of groupTables.values()) made += table.growth * WEIGHT_OF_GROUPS;
    return made > bytes || expansion.turns > turns;
  }

  /** Stops early once outputs or scratch memory are full, and returns where. */
  #processSlice(first: Address, end: Address, consumer: RowConsumer): Address {
    let at = this.#processRows(first, end);
    while (at < end && !consumer.isFull() && this.#state.scratch.size < SCRATCH_LIMIT) at = this.#processRows(at, end);
    return at;
  }

  #readBatch(batch: Block, consumer: RowConsumer, outputLimit: number): Pick<SegmentResult, "cut" | "resumption"> {
    const { heap, scratch, expansion } = this.#state;
    /** Once the outputs are full: where the row that it is on ends. */
    let stop: Address | undefined;
    for (let at = batch.start; at < (stop ?? batch.end); ) {
      scratch.reset();
      at = consumer.take(at, Math.min(at + SLICE_BYTES, stop ?? batch.end));
      if (at === (stop ?? batch.end) || !consumer.isFull()) continue;
      if (this.#hasMade(outputLimit + WITHIN_ROW_ALLOWANCE, 2 * TURN_LIMIT)) {
        return {
          cut: cutWithinRow(heap, at, expansion.turns > 0),
          resumption: { record: at, cursor: expansion.cursor },
        };
      }
      stop ??= nextCut(heap, expansion.cursor === 0 ? at : nextRecord(heap, at), batch.end);
    }
    return stop !== undefined && stop < batch.end ? { cut: cutBeforeRow(heap, stop) } : {};
  }
}
