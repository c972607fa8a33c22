import type { Chunk } from "../execution/chunk.js";
import type { Address } from "../kernels/kernels.js";
import { ACCOUNT_SIZE } from "../memory/heap.js";
import { type SegmentStage, TALLIES } from "../plan/plan.js";
import type { Operator, OperatorServices } from "./operator.js";

/** Sends each chunk through a segment's generated code, on whichever thread is free unless it holds closures. */
export class SegmentOperator implements Operator {
  readonly overlaps: boolean;
  /** Time spent in the code, on all threads together. */
  milliseconds = 0;
  peakBytes = 0;
  readonly #index: number;
  readonly #account: Address;
  readonly #stage: SegmentStage;
  readonly #services: OperatorServices;

  constructor(stage: SegmentStage, services: OperatorServices) {
    this.overlaps = !stage.onCallingThread;
    this.#index = services.plan.stages.indexOf(stage);
    this.#account = services.context.heap.allocateZeroed(ACCOUNT_SIZE);
    this.#stage = stage;
    this.#services = services;
  }

  async process(chunk: Chunk): Promise<void> {
    const { context, tallies } = this.#services;
    const { inputs, outputs, counters, delimited, onCallingThread } = this.#stage;
    const input = chunk.rowsBeforeFailure(inputs[0]);
    if (input === undefined) return;
    const part = chunk.nextPartAt(this.#index);
    const { sequence, resumption } = chunk;
    const { outputLimit } = context;
    const job = { stage: this.#index, account: this.#account, sequence, part, input, outputLimit, resumption };
    chunk.resumption = undefined;
    const result = await context.pool.run("segment", job, onCallingThread);
    this.milliseconds += result.milliseconds;
    this.peakBytes = context.heap.mostUsed(this.#account);
    if (result.unread) chunk.cutText(inputs[0], result.unread);
    if (result.cut) chunk.cutAt(result.cut).resumption = result.resumption;
    for (const [index, channel] of outputs.entries()) chunk.put(channel, result.blocks[index]);
    for (const [index, count] of result.counts.entries()) {
      for (const { step, name } of counters[index]) tallies.add(step, name, count);
    }
    if (delimited !== undefined) {
      tallies.add(delimited.step, TALLIES.in, result.skipped);
      tallies.add(delimited.step, TALLIES.filtered, result.skipped);
    }
    if (result.failure !== undefined) chunk.fail(result.failure);
  }
}
