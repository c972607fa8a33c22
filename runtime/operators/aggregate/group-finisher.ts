import { isCount } from "../../../dsl/steps/aggregate.js";
import { ADDRESS_SIZE } from "../../batch/address-list.js";
import { type Block, BlockWriter, type Span } from "../../batch/block.js";
import { Records, type Stored } from "../../batch/records.js";
import type { Address } from "../../kernels/kernels.js";
import { Arena } from "../../memory/arena.js";
import type { Heap } from "../../memory/heap.js";
import { type Failure, failureOf } from "../../plan/failure.js";
import type { OperatorStage, Plan } from "../../plan/plan.js";
import { problemOf, showRow } from "../../values/problem.js";
import { twinLink } from "./group-layout.js";
import { GroupStates } from "./group-states.js";

/** Twins lie all over the heap, so they are fetched this many at a time. */
const FETCH_SIZE = 64 * ADDRESS_SIZE;

export interface GroupsJob {
  readonly stage: number;
  /** Part of the list of groups' addresses. */
  readonly groups: Span;
  readonly firstPosition: number;
}

export interface FinishedGroups {
  readonly blocks: readonly [rows: Block | undefined];
  /** A group whose result does not fit, which comes after all those rows. */
  readonly failure: Failure | undefined;
}

/** Merges the threads' records of each group and makes its row. Any thread can take any part of the groups. */
export class GroupFinisher {
  readonly #heap: Heap;
  readonly #stage: OperatorStage<"aggregate">;
  readonly #arena: Arena;
  readonly #states: GroupStates;
  readonly #groups: Records;
  readonly #output: Records;
  readonly #writer: BlockWriter;
  /** The values of the output's fields, and one more place for those that nothing uses. */
  readonly #row: Stored[];
  /** For the group's columns and then the aggregates, each one's place in that. */
  readonly #places: readonly number[];
  /** Room for a list of twins. */
  readonly #twins: Address;

  constructor(heap: Heap, plan: Plan, stage: number) {
    this.#heap = heap;
    this.#stage = plan.stages[stage] as OperatorStage<"aggregate">;
    const { groups, columns, output } = this.#stage.settings;
    this.#arena = new Arena(heap);
    this.#states = new GroupStates(heap, this.#arena, columns);
    this.#groups = new Records(heap, groups);
    this.#output = new Records(heap, output);
    this.#writer = new BlockWriter(heap);
    this.#row = [...output.fields, null].map(() => null);
    const places = [...groups.fields, ...columns].map(({ name }) => this.#output.indexOf(name));
    this.#places = places.map((place) => (place < 0 ? output.fields.length : place));
    this.#twins = heap.allocate(FETCH_SIZE);
  }

  finish({ groups, firstPosition }: GroupsJob): FinishedGroups {
    const { i32 } = this.#heap;
    this.#arena.reset();
    let failure: Failure | undefined;
    for (let first = groups.start; first < groups.end && !failure; first += FETCH_SIZE) {
      const end = Math.min(first + FETCH_SIZE, groups.end);
      this.#fetchTwins(first, end);
      for (let at = first; at < end && !failure; at += ADDRESS_SIZE) {
        this.#mergeTwins(i32[at >> 2]);
        failure = this.#writeRow(i32[at >> 2], firstPosition + (at - groups.start) / ADDRESS_SIZE);
      }
    }
    return { blocks: [this.#writer.take()], failure };
  }

  #fetchTwins(first: Address, end: Address): void {
    const { i32, kernels } = this.#heap;
    for (let at = first; at < end; at += ADDRESS_SIZE)
      i32[(this.#twins + at - first) >> 2] = i32[twinLink(i32[at >> 2])];
    kernels.sizeOfRecords(this.#twins, this.#twins + end - first);
  }

  #mergeTwins(group: Address): void {
    const { i32 } = this.#heap;
    for (let twin = i32[twinLink(group)]; twin !== 0; twin = i32[twinLink(twin)]) this.#states.merge(group, twin);
  }

  #writeRow(group: Address, position: number): Failure | undefined {
    const { settings, steps } = this.#stage;
    const keyCount = settings.groups.fields.length;
    let column = 0;
    try {
      for (; column < settings.columns.length; column++)
        this.#row[this.#places[keyCount + column]] = this.#resultOf(group, column);
    } catch (thrown) {
      const failure = failureOf(steps[0], position, problemOf(thrown, settings.columns[column].name));
      const where = keyCount > 0 ? ` The group is ${showRow(this.#groups.row(group))}.` : "";
      const hint = failure.hint && "Derive the column as a wider type, such as t.decimal(38, 0), before aggregating.";
      return { ...failure, reason: failure.reason + where, hint };
    }
    for (let field = 0; field < keyCount; field++) this.#row[this.#places[field]] = this.#groups.stored(group, field);
    this.#output.write(this.#writer, position, this.#row);
    return undefined;
  }

  #resultOf(group: Address, index: number): Stored {
    const column = this.#stage.settings.columns[index];
    const isEmpty = this.#heap.f64[(group + column.offset) >> 3] === 0;
    return isEmpty && !isCount(column.function) ? null : this.#states.accumulators[index].result(group + column.offset);
  }
}
