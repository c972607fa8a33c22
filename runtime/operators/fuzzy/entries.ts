import { createHash } from "node:crypto";
import type { Span } from "../../batch/block.js";
import type { Records } from "../../batch/records.js";
import type { ExecutionContext } from "../../execution/context.js";
import { Pacer } from "../../execution/pacer.js";
import { buildIndex } from "../../fuzzy/build-index.js";
import type { FuzzyIndex } from "../../fuzzy/fuzzy-index.js";
import { HeldMemory } from "../../fuzzy/held-memory.js";
import { wordingReader } from "../../fuzzy/wording.js";
import type { Address } from "../../kernels/kernels.js";
import { Arena } from "../../memory/arena.js";
import { byteBound } from "../../memory/heap-values.js";
import { nextRecord, positionOf } from "../../memory/record-header.js";
import { EnvelopeSorter } from "../../sorting/envelope-sorter.js";
import { firstWhere } from "../../sorting/first-where.js";
import { type RowKey, rowKeyReader } from "./row-key.js";
import type { Comparison } from "./settings.js";

/** What the sort puts around a record and its key. */
const ENVELOPE_BYTES = 32;
const VISITS_BETWEEN_BREATHS = 64;

/**
 * Rows, sorted by their compared values. Those that have the same make one entry, and entries whose exact columns match
 * lie together. A record's position is its row's number.
 */
export class Entries {
  readonly records: Records;
  readonly memory: HeldMemory;
  count = 0;
  /** For each entry, the number of its first row. */
  firstRows: Int32Array = new Int32Array(0);
  readonly #context: ExecutionContext;
  readonly #comparison: Comparison;
  readonly #sorter: EnvelopeSorter;
  readonly #scratch: Arena;
  readonly #readKey: ReturnType<typeof rowKeyReader>;
  #rowCount = 0;
  #envelopes: Int32Array = new Int32Array(0);
  /** Where each entry's envelopes start, and the last one's end. */
  #starts: Int32Array = new Int32Array(0);

  constructor(context: ExecutionContext, comparison: Comparison, records: Records, isFolded = false) {
    this.records = records;
    this.memory = new HeldMemory(context.heap, context.memoryLimit);
    this.#context = context;
    this.#comparison = comparison;
    this.#sorter = new EnvelopeSorter(context);
    this.#scratch = new Arena(context.heap);
    this.#readKey = rowKeyReader(comparison, "reference", isFolded);
  }

  add(record: Address): void {
    const { start, end } = this.#bytesOf(this.#keyOfRecord(record).text);
    this.memory.count(ENVELOPE_BYTES + end - start + nextRecord(this.#context.heap, record) - record);
    this.#sorter.addUnderText(record, start, end);
    this.#rowCount++;
  }

  /** Call it once all rows are added. */
  async sort(): Promise<void> {
    const { heap } = this.#context;
    this.#envelopes = this.memory.array(Int32Array, this.#rowCount);
    this.#starts = this.memory.array(Int32Array, this.#rowCount + 1);
    this.firstRows = this.memory.array(Int32Array, this.#rowCount);
    let row = 0;
    for await (const { start, end } of this.#sorter.batches()) {
      for (let envelope = start; envelope < end; envelope = nextRecord(heap, envelope)) {
        this.#envelopes[row] = envelope;
        if (row === 0 || this.#compare(this.count - 1, this.#sorter.keyOf(envelope)) !== 0)
          this.firstRows[this.count++] = positionOf(heap, this.#sorter.contentsOf(envelope));
        this.#starts[this.count] = ++row;
      }
    }
  }

  buildIndex(): Promise<FuzzyIndex> {
    const read = wordingReader(this.#comparison.delimiters);
    const wordingsOf = (entry: number) => this.keyOf(entry).values.map(read);
    const columnCount = this.#comparison.fuzzy.length;
    return buildIndex({ entryCount: this.count, columnCount, wordingsOf, visitAll: this.visitAll }, this.memory);
  }

  /** Equal for entries that would make the same index. */
  async fingerprint(): Promise<string> {
    const { fuzzy, delimiters } = this.#comparison;
    const hash = createHash("sha256").update(JSON.stringify([fuzzy.length, delimiters]));
    await this.visitAll((entry) => hash.update(JSON.stringify(this.keyOf(entry).values)));
    return hash.digest("hex");
  }

  readonly visitAll = async (visit: (entry: number) => void): Promise<void> => {
    const pacer = new Pacer();
    for (let entry = 0; entry < this.count; entry++) {
      visit(entry);
      if (entry % VISITS_BETWEEN_BREATHS > 0) continue;
      await pacer.breathe();
      this.#context.signal.throwIfAborted();
    }
  };

  rowCountOf(entry: number): number {
    return this.#starts[entry + 1] - this.#starts[entry];
  }

  /** An entry's rows are in their first order. */
  recordOf(entry: number, place = 0): Address {
    return this.#sorter.contentsOf(this.#envelopes[this.#starts[entry] + place]);
  }

  keyOf(entry: number): RowKey {
    return this.#keyOfRecord(this.recordOf(entry));
  }

  /** The entries of a block. Their keys go on with a line feed, and a vertical tab is the next character. */
  rangeOf(block: string): { from: number; to: number } {
    // With nothing that must match exactly, there is one block.
    if (block === "[]") return { from: 0, to: this.count };
    return { from: this.#firstFrom(this.#sortKeyOf(`${block}\n`)), to: this.#firstFrom(this.#sortKeyOf(`${block}\v`)) };
  }

  find({ text }: RowKey): number | undefined {
    const key = this.#sortKeyOf(text);
    const entry = this.#firstFrom(key);
    return entry < this.count && this.#compare(entry, key) === 0 ? entry : undefined;
  }

  #keyOfRecord(record: Address): RowKey {
    return this.#readKey((name) => this.records.value(record, this.records.indexOf(name)));
  }

  #firstFrom(key: Span): number {
    return firstWhere(0, this.count, (entry) => this.#compare(entry, key) >= 0);
  }

  #compare(entry: number, key: Span): number {
    const { start, end } = this.#sorter.keyOf(this.#envelopes[this.#starts[entry]]);
    return this.#context.heap.kernels.compareBytes(start, end, key.start, key.end);
  }

  /** Valid until the next call, and followed by room for its sort key. */
  #bytesOf(text: string): Span {
    const start = this.#scratch.reserve(3 * byteBound(text) + ENVELOPE_BYTES);
    return { start, end: this.#context.heap.values.writeValue(start, text) };
  }

  #sortKeyOf(text: string): Span {
    const { start, end } = this.#bytesOf(text);
    return { start: end, end: this.#context.heap.kernels.keyOfText(end, start, end) };
  }
}
