import type { Collation } from "../../dsl/steps/collation.js";
import { Decimal } from "../../dsl/values/decimal.js";
import { PlainDate } from "../../dsl/values/plain-date.js";
import { PlainTime } from "../../dsl/values/plain-time.js";
import type { BlockWriter } from "../batch/block.js";
import { ERROR_COLUMNS, errorValues, SOURCE_ERROR_COLUMNS, sourceErrorValues } from "../batch/error-columns.js";
import { layoutOf, type RecordLayout } from "../batch/record-layout.js";
import { Records } from "../batch/records.js";
import { badReference } from "../batch/reference-columns.js";
import type { TextReader } from "../connectors/flat/text-reader.js";
import { conversions } from "../conversions/library.js";
import { clockAt } from "../expressions/clock.js";
import { ssis } from "../expressions/library.js";
import type { Address } from "../kernels/kernels.js";
import { Arena } from "../memory/arena.js";
import type { Heap } from "../memory/heap.js";
import type { InputText } from "../memory/input-text.js";
import { LookAhead } from "../memory/look-ahead.js";
import { Memo } from "../memory/memo.js";
import { positionAfter, positionOf } from "../memory/record-header.js";
import { textFolder } from "../memory/text-folder.js";
import { accumulatorOf } from "../operators/aggregate/accumulators.js";
import { HINTED_SHARE } from "../operators/aggregate/group-layout.js";
import { GroupTable } from "../operators/aggregate/group-table.js";
import { TableReader } from "../operators/table/table-reader.js";
import { failureOf, RowFailed } from "../plan/failure.js";
import type { AggregateColumn, StepId } from "../plan/plan.js";
import { operationIndexOf, unknownOperation } from "../values/change-operations.js";
import { acceptCondition, castOf, codecOf } from "../values/codecs.js";
import { fitterOf } from "../values/column-fit.js";
import { duplicateKey, noMatch, nullKey } from "../values/key-problems.js";
import { fromPortable } from "../values/portable.js";
import { type Problem, problemOf } from "../values/problem.js";
import type { Closures, Program } from "./program.js";

/** How far a step that makes several rows of one has got. The row loop takes one turn for each. */
export interface Expansion {
  /** Where the step goes on in the current row, or 0 once it is done with it. */
  cursor: number;
  /** The last that it gave a row. */
  position: number;
  turns: number;
}

/** What one thread's instance of a segment works with. */
export interface SegmentState {
  readonly heap: Heap;
  /** For values that live no longer than their row. */
  readonly scratch: Arena;
  readonly text: InputText;
  readonly outputs: readonly BlockWriter[];
  readonly counts: Int32Array;
  /** The chunk that is being processed. */
  readonly chunk: { sequence: number; part: number; file: string };
  readonly groupTables: Map<StepId, GroupTable>;
  /** For a segment that makes several rows of one. */
  readonly expansion: Expansion;
  readonly reader: TextReader | undefined;
}

export type SegmentLibrary = ReturnType<typeof segmentLibrary>;

/** Everything that generated code can name. */
export function segmentLibrary(state: SegmentState, program: Program, closures: Closures) {
  const { plan, usings, tables, startTime } = program;
  const { heap, scratch, outputs, counts, chunk, reader } = state;
  const errorRecords = new Records(heap, layoutOf(ERROR_COLUMNS));
  const sourceErrorRecords = new Records(heap, layoutOf(SOURCE_ERROR_COLUMNS));
  const lasting = new Arena(heap);

  /** What to throw to stop the run at this row. */
  function failure(step: StepId, position: number, problem: Problem, inputs?: object): RowFailed {
    return new RowFailed(failureOf(step, position, problem, inputs));
  }

  return {
    ...heap.kernels,
    ...heap.values,
    decodeBriefly: state.text.decode,
    u8: heap.u8,
    i32: heap.i32,
    f64: heap.f64,
    allocated: heap.allocated,
    scratch,
    outputs,
    counts,
    chunk,
    closures,
    expansion: state.expansion,
    positionAfter,
    ssis,
    conversions,
    clock: clockAt(startTime),
    Decimal,
    PlainDate,
    PlainTime,
    acceptCondition,
    castOf,
    fitterOf,
    nullKey,
    operationIndexOf,
    unknownOperation,
    badReference,
    codecOf,
    problemOf,
    failure,
    noMatch,
    duplicateKey,
    /** What `trim` takes off. */
    isAsciiSpace: (byte: number) => byte === 32 || (byte >= 9 && byte <= 13),
    usingOf: (step: StepId) => fromPortable(usings[step]),
    /** Where the bytes of some text now lie, for good. */
    keepText: (text: string): Address => lasting.addCounted(text) + 4,
    newTextFolder: (collation: Collation) => textFolder(heap, scratch, collation),
    newTableReader: (step: StepId) => new TableReader(heap, tables[step]),
    newLookAhead: () => new LookAhead(heap),
    newMemo: (capacity: number) => new Memo(heap, capacity),
    newGroupTable: (step: StepId, layout: RecordLayout, newGroups: BlockWriter, expectedKeys: number) => {
      const table = new GroupTable(heap, layout, newGroups, chunk, program.memoryLimit);
      table.keys.expect(expectedKeys, (program.memoryLimit * HINTED_SHARE) / program.threads);
      state.groupTables.set(step, table);
      return table;
    },
    accumulatorOf: ({ outlying }: GroupTable, column: AggregateColumn) => accumulatorOf(heap, outlying, column),

    /** A record of ERROR_COLUMNS. */
    reject: (step: StepId, problem: Problem): Address =>
      errorRecords.write(scratch, 0, errorValues(plan.steps[step].name, problem)),

    /** For a scanned row that is flagged: a record of SOURCE_ERROR_COLUMNS, unless the row fails the run. */
    rejectScanned(step: StepId, row: Address): Address {
      const { problem, onError, raw } = (reader as TextReader).rejectionOf(row);
      const line = positionOf(heap, row);
      if (onError === "fail") throw failure(step, line, problem);
      return sourceErrorRecords.write(
        scratch,
        0,
        sourceErrorValues(plan.steps[step].name, problem, chunk.file, line, raw),
      );
    },
  };
}
