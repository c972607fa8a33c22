// What the compiler knows of the order of rows. It follows from the steps as written, so tuning cannot change it.
import type { Collation } from "../../dsl/steps/collation.js";

export interface OrderKey {
  readonly name: string;
  readonly descending: boolean;
  /** Only for text, and only if it is not the default. Its fields are always in one order. */
  readonly collation?: Collation;
}

export type Order = readonly OrderKey[];

const isSame = (one: OrderKey, other: OrderKey | undefined) =>
  one.name === other?.name &&
  one.descending === other.descending &&
  JSON.stringify(one.collation) === JSON.stringify(other.collation);

/** Whether rows in one order are also in another. */
export const satisfies = (order: Order, wanted: Order): boolean =>
  wanted.every((key, index) => isSame(key, order[index]));

/** The leading keys that are still there, under the names that they now have. */
export function surviving(order: Order, nameOf: (name: string) => string | undefined): Order {
  const keys = order.map((key) => ({ ...key, name: nameOf(key.name) }));
  const lost = keys.findIndex(({ name }) => name === undefined);
  return (lost < 0 ? keys : keys.slice(0, lost)) as Order;
}
