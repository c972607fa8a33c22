import type { NodeOf, StepNode } from "../../dsl/steps/nodes.js";
import { isAlike } from "./alike.js";

export function isSharedReference(node: StepNode): node is NodeOf<"source"> {
  return node.kind === "source" && node.reference?.isShared === true;
}

/** Whether two lookups' references would give the same rows, even if each was written out on its own. */
export function isSameReference(one: StepNode, other: StepNode): boolean {
  if (!isSharedReference(one) || !isSharedReference(other)) return false;
  if (one.endpoint.spec.kind === "rows") return one.endpoint === other.endpoint;
  return isAlike(essenceOf(one), essenceOf(other));
}

function essenceOf({ endpoint: { spec }, reference }: NodeOf<"source">): object {
  // Objects are equal whatever the order of their keys, but a file's columns may go by position.
  if (spec.kind !== "table" && spec.kind !== "query")
    return [spec, Object.keys("columns" in spec ? (spec.columns ?? {}) : {})];
  const { dialect, settings } = spec.database;
  return [dialect, settings(), spec.kind === "table" ? spec.name : spec.statement, spec.columns, reference];
}
