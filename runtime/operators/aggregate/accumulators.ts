import { type ColumnType, scaleOf } from "../../../dsl/columns/column-type.js";
import type { Collation } from "../../../dsl/steps/collation.js";
import { Decimal } from "../../../dsl/values/decimal.js";
import type { Units } from "../../../dsl/values/units.js";
import type { Span } from "../../batch/block.js";
import type { Stored } from "../../batch/records.js";
import { STAMP_DAY, STAMP_TICKS } from "../../kernels/assembly/layout.js";
import type { Address, Kernels } from "../../kernels/kernels.js";
import type { Arena } from "../../memory/arena.js";
import type { Heap } from "../../memory/heap.js";
import { offsetOf } from "../../memory/heap-values.js";
import { slotOf } from "../../memory/slots.js";
import type { AggregateColumn } from "../../plan/plan.js";
import { type Scalar, type Stamp, storageOf } from "../../values/codec.js";
import { codecOf } from "../../values/codecs.js";
import { comparerOf } from "../../values/collation.js";
import { Problem } from "../../values/problem.js";
import { exactSums, SUM_SIZE } from "./exact-sum.js";

/** Every accumulator's state starts, zeroed, with the number of values that it has seen. */
export const VALUE = 8;

export function stateSizeOf({ function: name, type }: Pick<AggregateColumn, "function" | "type">): number {
  const extreme = storageOf(type) === "number" ? 8 : 16;
  return VALUE + { count: 0, countDistinct: 0, sum: SUM_SIZE, average: SUM_SIZE, min: extreme, max: extreme }[name];
}

/** One aggregate column's arithmetic, on state that lies in a group's record. Merging is order-independent. */
export interface Accumulator {
  /** Takes a value that is not null: a scalar, or a span's start and end. */
  add(state: Address, value: never, end: never): void;
  /** Like `add`, for a value that lies in the heap. */
  addSlot?(state: Address, slot: Address): void;
  /** Folds in another thread's state, which has seen at least one value. */
  merge(into: Address, from: Address): void;
  /** Called if at least one value was seen. Throws a Problem if the result does not fit. */
  result(state: Address): Stored;
  /** What the state points to outside its record, if anything. */
  outlying?(state: Address): Span | undefined;
  /** Points the state at a copy of that. */
  relocate?(state: Address, start: Address): void;
}

export function accumulatorOf(heap: Heap, arena: Arena, column: AggregateColumn): Accumulator {
  const input = column.input as ColumnType;
  switch (column.function) {
    case "count":
    case "countDistinct":
      return counter(heap);
    case "sum":
    case "average":
      return summer(heap, arena, column, input);
    default: {
      const sign = column.function === "min" ? -1 : 1;
      if (storageOf(input) !== "span") return extremeScalar(heap, input, sign);
      return extremeSpan(heap, arena, sign, spanOrderOf(heap, column.collation));
    }
  }
}

function counter({ f64 }: Heap): Accumulator {
  return {
    add(state) {
      f64[state >> 3]++;
    },
    merge(into, from) {
      f64[into >> 3] += f64[from >> 3];
    },
    result: (state) => f64[state >> 3],
  };
}

function summer(heap: Heap, arena: Arena, column: AggregateColumn, input: ColumnType): Accumulator {
  const { f64 } = heap;
  const sums = exactSums(heap, arena);
  const addTerm = storageOf(input) === "units" ? sums.addUnits : sums.add;
  const { accept } = codecOf(column.type);
  return {
    add(state, value: number) {
      f64[state >> 3]++;
      addTerm(state + VALUE, value);
    },
    merge(into, from) {
      f64[into >> 3] += f64[from >> 3];
      sums.merge(into + VALUE, from + VALUE);
    },
    outlying: (state) => sums.outlying(state + VALUE),
    relocate: (state, start) => sums.relocate(state + VALUE, start),
    result(state) {
      const divisor = column.function === "average" ? f64[state >> 3] : 1;
      if (column.type.kind === "float") {
        const total = sums.quotient(state + VALUE, divisor);
        if (total === undefined) throw new Problem("out_of_range", "The sum is too large for a float.");
        return total;
      }
      const units = sums.units(state + VALUE);
      if (column.type.kind !== "decimal") return accept(units);
      const total = new Decimal(units, scaleOf(input));
      return accept(divisor === 1 ? total : total.dividedBy(divisor, column.type.scale));
    },
  };
}

/** Key order, with ties between spellings of one value broken too, so that no thread's luck decides. */
function orderOf(type: ColumnType): (one: never, other: never) => number {
  if (storageOf(type) === "stamp") {
    return (one: Stamp, other: Stamp) =>
      (one.lt(other as never) ? -1 : Number(one.gt(other as never))) || offsetOf(one) - offsetOf(other);
  }
  return (one: Units, other: Units) => (one < other ? -1 : one > other ? 1 : tieRank(one) - tieRank(other));
}

const tieRank = (value: Units) => (Number.isNaN(value) ? 1 : Object.is(value, -0) ? -1 : 0);

/** The same order for values where they lie, for the types that would each take an object to load. */
function slotOrderOf({ i32, f64 }: Heap, type: ColumnType): ((one: Address, other: Address) => number) | undefined {
  if (type.kind === "timestamp") {
    return (one, other) =>
      i32[(one + STAMP_DAY) >> 2] - i32[(other + STAMP_DAY) >> 2] ||
      f64[(one + STAMP_TICKS) >> 3] - f64[(other + STAMP_TICKS) >> 3];
  }
  if (storageOf(type) !== "units") return undefined;
  const unsigned = (at: Address) => i32[at >> 2] >>> 0;
  return (one, other) =>
    i32[(one >> 2) + 3] - i32[(other >> 2) + 3] ||
    unsigned(one + 8) - unsigned(other + 8) ||
    unsigned(one + 4) - unsigned(other + 4) ||
    unsigned(one) - unsigned(other);
}

/** Whether the least or greatest of a type has `addSlot`. */
export const takesSlots = (type: ColumnType): boolean => type.kind === "timestamp" || storageOf(type) === "units";

function extremeScalar(heap: Heap, type: ColumnType, sign: number): Accumulator {
  const { i32, f64 } = heap;
  const { load, store } = slotOf(heap, type);
  const order = orderOf(type) as (one: Scalar, other: Scalar) => number;
  const slotOrder = slotOrderOf(heap, type);
  const result = (state: Address) => load(state + VALUE);
  function add(state: Address, value: Scalar): void {
    if (f64[state >> 3]++ === 0 || sign * order(value, load(state + VALUE)) > 0) store(state + VALUE, value);
  }
  if (slotOrder === undefined) return { add, merge: (into, from) => add(into, load(from + VALUE)), result };
  const addSlot = (state: Address, slot: Address) => {
    if (f64[state >> 3]++ !== 0 && sign * slotOrder(slot, state + VALUE) <= 0) return;
    for (let word = 0; word < 4; word++) i32[((state + VALUE) >> 2) + word] = i32[(slot >> 2) + word];
  };
  return { add, addSlot, merge: (into, from) => addSlot(into, from + VALUE), result };
}

type SpanOrder = Kernels["compareBytes"];

function spanOrderOf({ kernels, values }: Heap, collation: Collation | undefined): SpanOrder {
  if (collation === undefined) return kernels.compareBytes;
  const compare = comparerOf(collation);
  return (one, oneEnd, other, otherEnd) =>
    compare(values.decodeText(one, oneEnd), values.decodeText(other, otherEnd)) ||
    kernels.compareBytes(one, oneEnd, other, otherEnd);
}

/** The state is a copy's start and end, and the end of the room that the copy has. */
function extremeSpan({ i32, f64, kernels }: Heap, arena: Arena, sign: number, order: SpanOrder): Accumulator {
  const spanOf = (state: Address) => ({ start: i32[(state + VALUE) >> 2], end: i32[((state + VALUE) >> 2) + 1] });
  function add(state: Address, start: Address, end: Address): void {
    const word = (state + VALUE) >> 2;
    if (f64[state >> 3]++ !== 0 && sign * order(start, end, i32[word], i32[word + 1]) <= 0) return;
    if (i32[word] + end - start > i32[word + 2]) {
      i32[word] = arena.take(2 * (end - start));
      i32[word + 2] = i32[word] + 2 * (end - start);
    }
    kernels.moveBytes(i32[word], start, end);
    i32[word + 1] = i32[word] + end - start;
  }
  return {
    add,
    merge: (into, from) => add(into, spanOf(from).start, spanOf(from).end),
    result: spanOf,
    outlying: (state) => (f64[state >> 3] > 0 ? spanOf(state) : undefined),
    relocate(state, start) {
      const word = (state + VALUE) >> 2;
      i32[word + 1] = i32[word + 2] = start + i32[word + 1] - i32[word];
      i32[word] = start;
    },
  };
}
