import { Records } from "../batch/records.js";
import type { OperatorStage } from "../plan/plan.js";
import type { Operator, OperatorServices, Watcher } from "./operator.js";

/** Shows a watcher copies of some rows. It sees those before a failure too. */
export function tapOperator(
  { settings: { layout }, inputs }: OperatorStage<"tap">,
  { context: { heap, signal } }: OperatorServices,
  watcher: Watcher,
): Operator {
  const records = new Records(heap, layout);
  return {
    isInNoHurry: watcher.isInNoHurry,
    process(chunk) {
      const block = chunk.rowsBeforeFailure(inputs[0]);
      return block && watcher.see(records.textsIn(block), signal);
    },
    finish: async () => watcher.end?.(signal),
  };
}
