import type { Heap } from "../memory/heap.js";
import { type KeyShape, localeOrdering } from "./locale-order.js";
import { byteOrdering, type Ordering } from "./ordering.js";

/** How keyed records are ordered. Their keys end with something that tells all rows apart, so no two are equal. */
export interface KeyOrder {
  readonly keyOffset: number;
  /** The key's parts up to the last that has a locale, if any has. Otherwise its bytes decide. */
  readonly shapes?: readonly KeyShape[];
}

export function orderingOf(heap: Heap, { keyOffset, shapes }: KeyOrder): Ordering {
  return shapes === undefined ? byteOrdering(heap, keyOffset) : localeOrdering(heap, keyOffset, shapes);
}
