// Spares a sort its work where a file has recorded that its rows are in that order.
//
//   before: read a raw file that is in the order of id → sort by id → merge join
//   after:  read it → hold its rows as they come → merge join
//
// The step stays, and still blocks, so that phases and unions do not depend on what is in a file.

import { edgeKey } from "../graph/graph.js";
import { type Order, satisfies } from "../graph/order.js";
import { orderAfter } from "../graph/order-after.js";
import type { Pass } from "./pass.js";

export const useStoredOrder: Pass = ({ steps }, draft) => {
  if (!steps.some(({ facts }) => facts?.order?.length)) return;
  const orders = new Map<string, Order>();
  for (const { id, kind, inputs, behavior, facts } of steps) {
    const given = inputs.map((edge) => orders.get(edgeKey(edge)) ?? []);
    if (kind === "sort" || kind === "merge") {
      draft.steps[id].sortedInputs = given.map((order) => satisfies(order, behavior.order as Order));
    }
    for (const port of Object.keys(behavior.outputs)) {
      const stored = port === "main" ? facts?.order : undefined;
      orders.set(edgeKey({ step: id, port }), stored ?? orderAfter(behavior, port, given[0] ?? []));
    }
  }
};
