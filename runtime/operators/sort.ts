import { sizeOf } from "../batch/block.js";
import type { Chunk } from "../execution/chunk.js";
import { type OperatorStage, TALLIES } from "../plan/plan.js";
import { Sorter } from "../sorting/sorter.js";
import { type Operator, type OperatorServices, pendingDelivery } from "./operator.js";

/** Gives the keyed records of all its inputs in key order. An input that is in order already is only merged. */
export function sortOperator(
  { settings, inputs, steps: [step] }: OperatorStage<"sort">,
  { context, tallies }: OperatorServices,
  sorter = new Sorter(context, settings.order),
): Operator {
  return {
    get totalBytes() {
      return sorter.totalBytes;
    },

    process(chunk: Chunk) {
      for (const [index, channel] of inputs.entries()) {
        const batch = chunk.take(channel);
        if (batch === undefined) continue;
        if (settings.countsInput) tallies.add(step, TALLIES.in, batch.count);
        if (settings.inOrder[index]) sorter.extendRun(index, batch);
        else sorter.add(batch);
      }
      return context.budget.relieve();
    },

    async *produce({ chunkSize }) {
      for await (const { batch } of sorter.batches(chunkSize)) {
        const pending = batch.then((block) => {
          tallies.add(step, "main", block.count);
          return { blocks: [block], bytes: sizeOf(block) };
        });
        yield pendingDelivery(pending);
      }
    },
  };
}
