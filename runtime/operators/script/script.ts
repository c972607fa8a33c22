import { RunError } from "../../../dsl/errors.js";
import { layoutOf } from "../../batch/record-layout.js";
import { Records } from "../../batch/records.js";
import { type Chunk, cutBeforeRow, cutWithinRow, WITHIN_ROW_ALLOWANCE } from "../../execution/chunk.js";
import { Pacer } from "../../execution/pacer.js";
import type { Address } from "../../kernels/kernels.js";
import { nextCut, nextRecord } from "../../memory/record-header.js";
import type { Delivery } from "../../plan/connectors.js";
import type { Failure } from "../../plan/failure.js";
import type { OperatorStage } from "../../plan/plan.js";
import { Problem } from "../../values/problem.js";
import type { BatchTask, Demand, Operator, OperatorServices, RowTask } from "../operator.js";
import { Call } from "./call.js";
import { Hooks } from "./hooks.js";
import { ScriptOutputs } from "./outputs.js";
import { ResultReader } from "./results.js";
import { makesRows } from "./settings.js";

/** Results wait to be written in order, so rows are taken a bounded number at a time: enough to keep all calls busy. */
const LEAST_ROWS_IN_A_ROUND = 64;
const ROUNDS_OF_CALLS = 32;
const ROUND_BYTES = 16 * 2 ** 20;
/** Rows that come slowly from an end hook or a source go on after this long, without filling a chunk. */
const LONGEST_HOLD_MILLISECONDS = 100;

/** Calls a function that may wait, for up to `concurrency` rows at a time, and keeps what it gives in order. */
export class ScriptOperator implements Operator {
  milliseconds = 0;
  readonly #stage: OperatorStage<"script">;
  readonly #services: OperatorServices;
  readonly #hooks: Hooks;
  readonly #task: RowTask;
  /** It is also what is started and closed. */
  readonly #batchTask: BatchTask;
  readonly #input: Records;
  readonly #reads: readonly number[];
  readonly #reader: ResultReader;
  readonly #outputs: ScriptOutputs;
  readonly #pacer = new Pacer();
  /** The calls that have started and are not yet written, the next one last. A cut within a row leaves some. */
  #calls: Call[] = [];
  /** The first row that has had no call. */
  #at = 0;

  constructor(stage: OperatorStage<"script">, services: OperatorServices, builtIn?: RowTask | BatchTask) {
    const { input = layoutOf([]), reads, hooks } = stage.settings;
    this.#stage = stage;
    this.#services = services;
    this.#hooks = new Hooks(hooks, services);
    this.#task = builtIn && "row" in builtIn ? builtIn : this.#hooks;
    this.#batchTask = builtIn && "batch" in builtIn ? builtIn : this.#hooks;
    this.#input = new Records(services.context.heap, input);
    this.#reads = reads.map((name) => this.#input.indexOf(name));
    this.#reader = new ResultReader(stage.settings);
    this.#outputs = new ScriptOutputs(stage, services, this.#input);
  }

  async process(chunk: Chunk): Promise<void> {
    const { heap, outputLimit, signal } = this.#services.context;
    const { settings, inputs, outputs } = this.#stage;
    const block = chunk.rowsBeforeFailure(inputs[0]);
    if (block === undefined) return;
    const started = performance.now();
    await this.#batchTask.start();
    if (this.#calls.length === 0) this.#at = block.start;
    let failure: Failure | undefined;
    /** Once the outputs are full: where the row that it is on ends. */
    let stop: Address | undefined;
    while (!failure && !signal.aborted && (this.#calls.length > 0 || this.#at < (stop ?? block.end))) {
      if (this.#calls.length === 0) await this.#callRound(stop ?? block.end);
      const call = this.#calls.at(-1);
      if (call === undefined || this.#outputs.size > outputLimit + WITHIN_ROW_ALLOWANCE) break;
      if (call.hasMore) await Promise.all([call.readOn(), this.#pacer.breathe()]);
      failure = this.#outputs.write(call);
      if (!call.hasMore) this.#calls.pop();
      if (this.#outputs.size > outputLimit) stop ??= nextCut(heap, this.#at, block.end);
    }
    const unwritten = this.#calls.at(-1);
    if (failure) chunk.fail(failure);
    else if (unwritten) chunk.cutAt(cutWithinRow(heap, unwritten.record, makesRows(settings.gives)));
    else if (stop !== undefined && stop < block.end) chunk.cutAt(cutBeforeRow(heap, stop));
    this.milliseconds += performance.now() - started;
    for (const [index, made] of this.#outputs.take().entries()) chunk.put(outputs[index], made);
  }

  async finish(): Promise<void> {
    await this.#batchTask.start();
    const { hasTail, gives } = this.#stage.settings;
    if (hasTail) return;
    const result = await this.#hooks.end();
    // Where a script makes no rows, `end` may return anything. A generator, though, has not even run.
    const isGenerator = typeof (result as Iterator<unknown> | undefined)?.next === "function";
    const gaveRows = makesRows(gives) ? typeof result === "object" && result !== null : isGenerator;
    if (!gaveRows) return;
    const reason = "Its end hook gave rows, but the script has no place for them.";
    const hint = "To give rows at the end, write .script({ columns, row, end }), without `keep`.";
    throw new RunError({ code: "callback_error", reason, hint });
  }

  /** The rows of the end hook. */
  async *produce({ chunkSize, signal }: Demand): AsyncGenerator<Delivery> {
    await this.#hooks.start();
    const result = await this.#hooks.end();
    const call = new Call(0, this.#reader);
    this.#calls = [call];
    await call.start(() => result);
    for (let isLast = false; !isLast && !signal.aborted; ) {
      const started = performance.now();
      let failure: Failure | undefined;
      do {
        const waiting = call.readOn(1);
        if (waiting) await waiting;
        failure = this.#outputs.write(call);
        isLast = failure !== undefined || !call.hasMore;
      } while (!isLast && this.#outputs.size < chunkSize() && performance.now() - started < LONGEST_HOLD_MILLISECONDS);
      this.milliseconds += performance.now() - started;
      yield { blocks: this.#outputs.take(), failure };
    }
  }

  async close(): Promise<void> {
    // A generator that is stuck waiting cannot be closed until it moves again, so a cancelled run does not wait for it.
    const closing = Promise.all(this.#calls.splice(0).map((call) => call.close()));
    if (!this.#services.context.signal.aborted) await closing;
    await this.#batchTask.close();
  }

  /** Calls start in row order. None starts after one has failed the run, or while a generator is left half read. */
  async #callRound(stop: Address): Promise<void> {
    const { heap, signal } = this.#services.context;
    const { concurrency, batchSize } = this.#stage.settings;
    if (batchSize !== undefined) return this.#callBatch(stop, batchSize);
    const most = Math.max(LEAST_ROWS_IN_A_ROUND, ROUNDS_OF_CALLS * concurrency);
    const calls = this.#calls;
    let bytes = 0;
    let isOver = false;
    const canStart = () => this.#at < stop && calls.length < most && !isOver && !signal.aborted;
    const lane = async () => {
      while (canStart()) {
        const call = new Call(this.#at, this.#reader);
        this.#at = nextRecord(heap, this.#at);
        calls.push(call);
        const starting = call.start(() => this.#task.row(this.#input.row(call.record, this.#reads)));
        const waiting = starting ? starting.then(() => call.readOn()) : call.readOn();
        if (waiting) await waiting;
        bytes += call.bytes;
        isOver ||= call.fails || call.hasMore || bytes > ROUND_BYTES;
        const breath = this.#pacer.breathe();
        if (breath) await breath;
      }
    };
    const lanes: Promise<void>[] = [];
    while (lanes.length < concurrency && canStart()) lanes.push(lane());
    await Promise.all(lanes);
    calls.reverse();
  }

  async #callBatch(stop: Address, size: number): Promise<void> {
    const calls: Call[] = [];
    for (; this.#at < stop && calls.length < size; this.#at = nextRecord(this.#services.context.heap, this.#at))
      calls.push(new Call(this.#at, this.#reader));
    const results = await this.#batchTask.batch(calls.map(({ record }) => this.#input.row(record, this.#reads)));
    for (const [index, call] of calls.entries()) {
      const result = results[index];
      const waiting = call.start(() => {
        if (result instanceof Problem || result instanceof Error) throw result;
        return result;
      });
      if (waiting) await waiting;
    }
    this.#calls = calls.reverse();
    await this.#pacer.breathe();
  }
}
