import { RECORD_TEXT_ENDS } from "../kernels/assembly/layout.js";
import type { Address } from "../kernels/kernels.js";
import { Arena } from "./arena.js";
import type { Heap } from "./heap.js";
import { KeyTable } from "./key-table.js";

/** Longer keys and results are not worth remembering. */
export const MEMO_LIMIT = 512;

/** An entry is a keyed record whose first word is its place in `results`. */
const KEY_OFFSET = RECORD_TEXT_ENDS + 4;

/**
 * One thread's bounded cache of a pure function's results, by the bytes of its arguments. Generated code probes
 * `table` itself. When the cache is full it starts again, or retires if arguments seldom repeat.
 */
export class Memo {
  readonly table: Address;
  /** Room to build a key in. */
  readonly key: Address;
  readonly results: unknown[] = [];
  active = true;
  lookups = 0;
  readonly #heap: Heap;
  readonly #entries: Arena;
  readonly #keys: KeyTable;
  readonly #capacity: number;

  constructor(heap: Heap, capacity: number) {
    this.#heap = heap;
    this.#capacity = capacity;
    this.#entries = new Arena(heap);
    this.#keys = new KeyTable(heap, KEY_OFFSET);
    this.table = this.#keys.address;
    this.key = heap.allocate(MEMO_LIMIT);
  }

  remember<Result>(start: Address, end: Address, result: Result): Result {
    if (this.#makeRoom()) this.#add(start, end, result);
    return result;
  }

  /** For a result that is the address of counted bytes in scratch memory (0 for null), which must be copied. */
  rememberBytes(start: Address, end: Address, counted: Address): Address {
    const size = 4 + this.#heap.i32[counted >> 2];
    if (size > MEMO_LIMIT || !this.#makeRoom()) return counted;
    const copy = counted === 0 ? 0 : this.#entries.take(size);
    if (copy !== 0) this.#heap.kernels.copyBytes(copy, counted, counted + size);
    this.#add(start, end, copy);
    return counted;
  }

  #makeRoom(): boolean {
    if (this.results.length < this.#capacity) return true;
    // A miss costs about as much as a hit saves.
    this.active = this.lookups > 2 * this.#capacity;
    this.lookups = 0;
    this.results.length = 0;
    this.#keys.clear();
    this.#entries.reset();
    return this.active;
  }

  #add(start: Address, end: Address, result: unknown): void {
    const { i32, kernels } = this.#heap;
    const entry = this.#entries.take(KEY_OFFSET + end - start);
    i32[entry >> 2] = this.results.push(result) - 1;
    i32[(entry + RECORD_TEXT_ENDS) >> 2] = kernels.copyBytes(entry + KEY_OFFSET, start, end) - entry;
    this.#keys.insert(entry);
  }
}
