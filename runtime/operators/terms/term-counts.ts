import type { Span } from "../../batch/block.js";
import { layoutOf } from "../../batch/record-layout.js";
import { Records } from "../../batch/records.js";
import type { ExecutionContext } from "../../execution/context.js";
import { Arena } from "../../memory/arena.js";
import { nextRecord } from "../../memory/record-header.js";
import { EnvelopeSorter } from "../../sorting/envelope-sorter.js";

interface TermCount {
  readonly term: string;
  frequency: number;
  /** How many rows have it. */
  rows: number;
}

/** The counts in memory are not in the heap, so the budget cannot see them. This keeps them to a small part of it. */
const BUDGET_BYTES_PER_TERM = 4096;

/** Counts terms in a map, which is emptied into a sort whenever it is full. */
export class TermCounts {
  readonly #context: ExecutionContext;
  readonly #sorter: EnvelopeSorter;
  readonly #records: Records;
  readonly #arena: Arena;
  readonly #counts = new Map<string, TermCount>();

  constructor(context: ExecutionContext) {
    const number = { kind: "float", bits: 64, nullable: false } as const;
    const columns = [
      { name: "term", type: { kind: "string", nullable: false } },
      { name: "frequency", type: number },
      { name: "rows", type: number },
    ] as const;
    this.#context = context;
    this.#sorter = new EnvelopeSorter(context);
    this.#records = new Records(context.heap, layoutOf(columns));
    this.#arena = new Arena(context.heap);
  }

  /** Adds one row's terms. */
  add(frequencies: ReadonlyMap<string, number>): Promise<void> | undefined {
    for (const [term, frequency] of frequencies) {
      const count = this.#counts.get(term) ?? { term, frequency: 0, rows: 0 };
      count.frequency += frequency;
      if (count.rows++ === 0) this.#counts.set(term, count);
    }
    if (this.#counts.size * BUDGET_BYTES_PER_TERM < this.#context.memoryLimit) return undefined;
    this.#flush();
    return this.#context.budget.relieve();
  }

  /** Each term once, in order, some at a time. */
  async *totals(batchBytes: () => number): AsyncGenerator<TermCount[]> {
    const { heap } = this.#context;
    this.#flush();
    const totals: TermCount[] = [];
    for await (const { allocation, start, end } of this.#sorter.batches(batchBytes)) {
      for (let envelope = start; envelope < end; envelope = nextRecord(heap, envelope)) {
        const count = this.#records.row(this.#sorter.contentsOf(envelope)) as unknown as TermCount;
        const last = totals.at(-1);
        if (last?.term !== count.term) totals.push(count);
        else Object.assign(last, { frequency: last.frequency + count.frequency, rows: last.rows + count.rows });
      }
      heap.free(allocation);
      // The last may go on in the next batch.
      yield totals.splice(0, totals.length - 1);
    }
    yield totals;
  }

  #flush(): void {
    for (const count of this.#counts.values()) {
      const values = this.#records.layout.fields.map(({ name }) => count[name as keyof TermCount]);
      const record = this.#records.write(this.#arena, 0, values);
      const { start, end } = this.#records.stored(record, this.#records.indexOf("term")) as Span;
      this.#sorter.addUnderText(record, start, end);
      this.#arena.reset();
    }
    this.#counts.clear();
  }
}
