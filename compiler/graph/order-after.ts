import type { Behavior } from "./graph.js";
import { type Order, surviving } from "./order.js";

/** The order of one of a step's outputs, given its first input's. */
export function orderAfter({ order, changes, projection, outputs }: Behavior, port: string, input: Order): Order {
  if (order !== undefined) return order;
  if (projection !== undefined)
    return surviving(input, (name) => [...projection].find(([, from]) => from === name)?.[0]);
  const isKept = (name: string) => !changes?.includes(name) && outputs[port].some((column) => column.name === name);
  return changes === undefined ? [] : surviving(input, (name) => (isKept(name) ? name : undefined));
}
