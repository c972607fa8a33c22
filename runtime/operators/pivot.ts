import type { RunError } from "../../dsl/errors.js";
import { BlockWriter } from "../batch/block.js";
import { ERROR_COLUMNS, errorValues } from "../batch/error-columns.js";
import { Records, type Stored } from "../batch/records.js";
import { type RowExtender, rowExtender } from "../batch/row-extender.js";
import type { Chunk } from "../execution/chunk.js";
import { errorOfFailure } from "../execution/step-errors.js";
import type { Address } from "../kernels/kernels.js";
import { Arena } from "../memory/arena.js";
import { haveSameKey, nextRecord, positionOf } from "../memory/record-header.js";
import type { Delivery } from "../plan/connectors.js";
import { type Failure, failureOf } from "../plan/failure.js";
import { type OperatorStage, TALLIES } from "../plan/plan.js";
import { EnvelopeSorter } from "../sorting/envelope-sorter.js";
import { keyTextOf } from "../values/key-text.js";
import { Problem, showRow, showValue } from "../values/problem.js";
import { deliverByPosition } from "./deliver-by-position.js";
import type { Demand, Operator, OperatorServices } from "./operator.js";

/** While finished rows are being put in order, a record's position is the output that it is for. */
const [MAIN, ERRORS] = [0, 1];

/**
 * Sorts rows by their set, so that each set's come together in the order that they arrived. The row that a set makes,
 * and each reject, are then sorted back by the number of their first row.
 */
export class PivotOperator implements Operator {
  readonly #stage: OperatorStage<"pivot">;
  readonly #services: OperatorServices;
  readonly #input: Records;
  readonly #bySet: EnvelopeSorter;
  readonly #byNumber: EnvelopeSorter;
  readonly #writeRow: RowExtender;
  readonly #writeReject: RowExtender | undefined;
  readonly #keyField: number;
  readonly #keyOf: (value: unknown) => string | null;
  readonly #keys: ReadonlyMap<string | null, number>;
  readonly #valueFields: readonly number[];
  /** Each file that rows came from, and the number of its first row. */
  readonly #files: { file: string | undefined; from: number }[] = [];
  /** Holds the current set's records: its first, and the one for each key. */
  readonly #arena: Arena;
  readonly #cells: Int32Array;
  readonly #rejectRoom: BlockWriter;
  #first = 0;
  #rowCount = 0;
  #failed: { number: number; failure: Failure } | undefined;

  constructor(stage: OperatorStage<"pivot">, services: OperatorServices) {
    const { context } = services;
    const { input, output, rejects, key, keys, cells, collation } = stage.settings;
    this.#stage = stage;
    this.#services = services;
    this.#input = new Records(context.heap, input);
    this.#bySet = new EnvelopeSorter(context);
    this.#byNumber = new EnvelopeSorter(context);
    this.#writeRow = rowExtender(context.heap, this.#input, output, cells);
    this.#writeReject = rejects && rowExtender(context.heap, this.#input, rejects, ERROR_COLUMNS);
    this.#keyField = this.#input.indexOf(key);
    this.#keyOf = keyTextOf(collation);
    this.#keys = new Map(keys.map((text, index) => [text, index]));
    this.#valueFields = cells.map(({ value }) => this.#input.indexOf(value));
    this.#arena = new Arena(context.heap);
    this.#cells = new Int32Array(keys.length);
    this.#rejectRoom = new BlockWriter(context.heap);
  }

  process(chunk: Chunk): Promise<void> | undefined {
    const { heap, budget } = this.#services.context;
    const { stateOffset, fixedSize } = this.#stage.settings.input;
    const { start = 0, end = 0 } = chunk.read(this.#stage.inputs[0]) ?? {};
    if (this.#files.at(-1)?.file !== chunk.file) this.#files.push({ file: chunk.file, from: this.#rowCount });
    for (let record = start; record < end; record = nextRecord(heap, record)) {
      heap.f64[(record + stateOffset) >> 3] = this.#rowCount++;
      this.#bySet.addKeyed(record, fixedSize);
    }
    return budget.relieve();
  }

  async *produce({ chunkSize }: Demand): AsyncGenerator<Delivery> {
    const { context, tallies } = this.#services;
    const [step] = this.#stage.steps;
    await this.#bySet.visitAll(
      (envelope) => this.#take(this.#bySet.contentsOf(envelope)),
      () => context.budget.relieve(),
    );
    this.#endSet();
    if (this.#failed !== undefined) throw this.#errorOf(this.#failed);

    const given = yield* deliverByPosition(this.#byNumber, ["main", "errors"], step, this.#services, chunkSize);
    tallies.add(step, TALLIES.merged, this.#rowCount - given);
  }

  #take(record: Address): void {
    const { heap } = this.#services.context;
    const { input, ignoresUnknown, key: column } = this.#stage.settings;
    if (this.#first !== 0 && !haveSameKey(heap, this.#first, record, input.fixedSize)) this.#endSet();
    const value = this.#input.value(record, this.#keyField);
    const key = this.#keys.get(this.#keyOf(value));
    if (key === undefined && !ignoresUnknown) {
      const hint = 'Give that key a column, or set unknown: "ignore".';
      const details = { column, value: showValue(value), hint };
      this.#raise(
        record,
        new Problem("unknown_key", `There is no column for ${showRow({ [column]: value })}.`, details),
      );
    } else if (key !== undefined && this.#cells[key] !== 0) {
      this.#raise(record, this.#duplicateAt(record, value));
    } else if (key !== undefined || this.#first === 0) {
      const copy = this.#arena.addCopy(record, nextRecord(heap, record));
      this.#first ||= copy;
      if (key !== undefined) this.#cells[key] = copy;
    }
  }

  #duplicateAt(record: Address, value: unknown): Problem {
    const { by, key } = this.#stage.settings;
    const names = [...by, key].map((name) => this.#input.indexOf(name));
    const reason = `An earlier row has ${showRow(this.#input.row(record, names))} too.`;
    const hint = "Aggregate before the pivot, so that each cell has one row.";
    return new Problem("duplicate_key", reason, { column: key, value: showValue(value), hint });
  }

  #endSet(): void {
    if (this.#first === 0) return;
    const values = this.#stage.settings.cells.map(({ key }, index): Stored => {
      const record = this.#cells[key];
      return record === 0 ? null : this.#input.stored(record, this.#valueFields[index]);
    });
    this.#byNumber.addNumbered(this.#writeRow(this.#arena, MAIN, this.#first, values), this.#numberOf(this.#first));
    this.#arena.reset();
    this.#cells.fill(0);
    this.#first = 0;
  }

  #raise(record: Address, problem: Problem): void {
    const { context, plan } = this.#services;
    const [step] = this.#stage.steps;
    const number = this.#numberOf(record);
    if (this.#writeReject !== undefined) {
      const reject = this.#writeReject(this.#rejectRoom, ERRORS, record, errorValues(plan.steps[step].name, problem));
      this.#byNumber.addNumbered(reject, number);
      this.#rejectRoom.clear();
    } else if (this.#failed === undefined || number < this.#failed.number) {
      this.#failed = { number, failure: failureOf(step, positionOf(context.heap, record), problem) };
    }
  }

  #numberOf(record: Address): number {
    return this.#services.context.heap.f64[(record + this.#stage.settings.input.stateOffset) >> 3];
  }

  #errorOf({ number, failure }: { number: number; failure: Failure }): RunError {
    const file = this.#files.findLast(({ from }) => from <= number)?.file;
    return errorOfFailure(failure, this.#services.plan.steps[failure.step], file);
  }
}
