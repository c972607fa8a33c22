import { type OperatorStage, TALLIES } from "../../plan/plan.js";
import type { Operator, OperatorServices } from "../operator.js";
import type { TableOperator } from "./table.js";

/** The origin of the rows that a right or full join adds. */
export function unmatchedOperator(
  { steps: [step] }: OperatorStage<"unmatched">,
  { tallies }: OperatorServices,
  table: Pick<TableOperator, "unmatched">,
): Operator {
  return {
    async *produce() {
      for await (const batch of table.unmatched()) {
        for (const tally of [TALLIES.added, "main"]) tallies.add(step, tally, batch.count);
        yield { blocks: [batch] };
      }
    },
  };
}
