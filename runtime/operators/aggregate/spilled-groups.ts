import { type Block, BlockWriter, type Span, sizeOf } from "../../batch/block.js";
import type { ExecutionContext } from "../../execution/context.js";
import { Pacer } from "../../execution/pacer.js";
import type { Address } from "../../kernels/kernels.js";
import { Arena } from "../../memory/arena.js";
import { keyEndOf, nextRecord } from "../../memory/record-header.js";
import type { OperatorSettings } from "../../plan/plan.js";
import { EnvelopeSorter } from "../../sorting/envelope-sorter.js";
import { GROUP_SEQUENCE, GROUP_TAG, twinLink, VALUE_GROUP_SIZE, VALUE_KEY, VALUE_TAG } from "./group-layout.js";
import { GroupStates } from "./group-states.js";
import type { HandedOver } from "./group-table.js";

/** A place as a key: three words, high byte first. */
const PLACE_KEY_SIZE = 12;

/**
 * An aggregate's groups once they have outgrown memory. Sorted by key, the records of one group come together, the
 * earliest first, followed by its distinct values. Merged, they are sorted again, by where their first rows came.
 */
export class SpilledGroups {
  count = 0;
  /** Its envelopes hold no address, so another process can merge them. */
  readonly byKey: EnvelopeSorter;
  readonly #context: ExecutionContext;
  readonly #settings: OperatorSettings["aggregate"];
  readonly #byPlace: EnvelopeSorter;
  /** Holds the group that is being merged. */
  readonly #arena: Arena;
  readonly #states: GroupStates;
  readonly #view: DataView;
  readonly #pacer = new Pacer();

  constructor(context: ExecutionContext, settings: OperatorSettings["aggregate"]) {
    this.#context = context;
    this.#settings = settings;
    this.byKey = new EnvelopeSorter(context);
    this.#byPlace = new EnvelopeSorter(context);
    this.#arena = new Arena(context.heap);
    this.#states = new GroupStates(context.heap, this.#arena, settings.columns);
    this.#view = new DataView(context.heap.u8.buffer);
  }

  /** Takes over a thread's groups. */
  async addGroups({ groupPages, outlyingPages }: HandedOver): Promise<void> {
    const { heap } = this.#context;
    await this.#addPages(groupPages, (group) => {
      const [key, keyEnd] = [group + this.#settings.groups.fixedSize, keyEndOf(heap, group)];
      const writeKey = (at: Address) => {
        const tag = heap.kernels.keyOfText(at, key, keyEnd);
        heap.u8[tag] = GROUP_TAG;
        return this.#writePlace(tag + 1, group);
      };
      this.#states.pack(
        group,
        this.byKey.add(2 * (keyEnd - key) + 2 + PLACE_KEY_SIZE, writeKey, this.#states.packedSize(group)),
      );
    });
    for (const { start } of outlyingPages) heap.free(start);
  }

  /** Takes over pages of distinct values. */
  addValues(pages: readonly Span[]): Promise<void> {
    const { heap } = this.#context;
    return this.#addPages(pages, (value) => {
      const [key, keyEnd] = [value + VALUE_KEY, keyEndOf(heap, value)];
      const groupKey = keyEnd - heap.i32[(value + VALUE_GROUP_SIZE) >> 2];
      const writeKey = (at: Address) => {
        const tag = heap.kernels.keyOfText(at, groupKey, keyEnd);
        heap.u8[tag] = VALUE_TAG;
        return heap.kernels.copyBytes(tag + 1, key, groupKey);
      };
      this.byKey.add(2 * (keyEnd - key) + 2, writeKey, 0);
    });
  }

  /** Makes one record of each group, and sets `count`. */
  async merge(): Promise<void> {
    const { heap, budget } = this.#context;
    const { u8, f64, kernels } = heap;
    const { columns } = this.#settings;
    const counts = columns.filter((column) => column.function === "countDistinct");
    const latest = new BlockWriter(heap);
    let group = 0;
    /** Of the group's key as text, with which the keys of all its envelopes start. */
    let keySize = 0;

    const visit = (envelope: Address) => {
      const key = this.byKey.keyOf(envelope);
      const contents = this.byKey.contentsOf(envelope);
      if (contents === nextRecord(heap, envelope)) {
        const isNew = kernels.compareBytes(key.start, key.end, latest.start, latest.start + latest.size) !== 0;
        const column = 256 * u8[key.start + keySize + 1] + u8[key.start + keySize + 2];
        if (isNew) f64[(group + columns[column].offset) >> 3]++;
      } else if (
        group !== 0 &&
        sizeOf(key) === keySize + 1 + PLACE_KEY_SIZE &&
        kernels.sameBytes(key.start, latest.start, keySize)
      ) {
        this.#states.unpack(contents);
        this.#states.merge(group, this.#withoutCounts(contents, counts));
      } else {
        if (group !== 0) this.#addMerged(group);
        group = this.#withoutCounts(this.#startGroup(contents, nextRecord(heap, envelope)), counts);
        keySize = sizeOf(key) - 1 - PLACE_KEY_SIZE;
      }
      latest.clear();
      latest.addCopy(key.start, key.end);
    };
    await this.byKey.visitAll(visit, () => budget.relieve());
    if (group !== 0) this.#addMerged(group);
  }

  /** Lists of the merged groups in the order of their first rows. Each list and its batch are the caller's to free. */
  async *inOrder(batchBytes: () => number): AsyncGenerator<{ list: Block; batch: Block }> {
    const { heap } = this.#context;
    const list = new BlockWriter(heap);
    for await (const batch of this.#byPlace.batches(batchBytes)) {
      for (let envelope = batch.start; envelope < batch.end; envelope = nextRecord(heap, envelope)) {
        const group = this.#byPlace.contentsOf(envelope);
        this.#states.unpack(group);
        heap.i32[twinLink(group)] = 0;
        list.addAddress(group);
      }
      yield { list: list.take() as Block, batch };
    }
  }

  async #addPages(pages: readonly Span[], add: (record: Address) => void): Promise<void> {
    const { heap, signal } = this.#context;
    for (const { start, end } of pages) {
      for (let record = start; record < end; record = nextRecord(heap, record)) add(record);
      heap.free(start);
      await Promise.all([this.byKey.spillIfLarge(), this.#pacer.breathe()]);
      signal.throwIfAborted();
    }
  }

  #startGroup(packed: Address, end: Address): Address {
    this.#arena.reset();
    const group = this.#arena.take(end - packed);
    this.#context.heap.kernels.moveBytes(group, packed, end);
    this.#states.unpack(group);
    return group;
  }

  /** Values that were counted before the spill are counted again, with the rest. */
  #withoutCounts(group: Address, counts: readonly { offset: number }[]): Address {
    for (const { offset } of counts) this.#context.heap.f64[(group + offset) >> 3] = 0;
    return group;
  }

  #addMerged(group: Address): void {
    const size = this.#states.packedSize(group);
    this.#states.pack(
      group,
      this.#byPlace.add(PLACE_KEY_SIZE, (at) => this.#writePlace(at, group), size),
    );
    this.count++;
  }

  #writePlace(at: Address, group: Address): Address {
    const { i32 } = this.#context.heap;
    const state = (group + this.#settings.groups.stateOffset) >> 2;
    this.#view.setInt32(at, i32[(group + GROUP_SEQUENCE) >> 2]);
    this.#view.setInt32(at + 4, i32[state]);
    this.#view.setInt32(at + 8, i32[state + 1]);
    return at + PLACE_KEY_SIZE;
  }
}
