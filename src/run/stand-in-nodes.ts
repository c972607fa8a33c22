// What swaps and dry runs share: which steps are ends of a flow, and how a destination's rows are sent elsewhere.
import { Endpoint, type EndpointSpec } from "../../dsl/endpoints/endpoint.js";
import type { StepNode } from "../../dsl/steps/nodes.js";

/** A script with no input is a source, and one with no output a destination. */
export function roleOf(node: StepNode): "source" | "destination" | undefined {
  if (node.kind === "source" || node.kind === "destination") return node.kind;
  if (node.kind !== "script") return undefined;
  if (node.inputs.length === 0) return "source";
  const { columns, outputs } = Object(node.definition);
  return (node.columns ?? columns ?? outputs) === undefined ? "destination" : undefined;
}

export function standingIn(destination: StepNode, standIn: EndpointSpec): StepNode {
  if (destination.kind === "destination") return { ...destination, standIn };
  const options = { onError: destination.options.onError };
  return { ...destination, kind: "destination", endpoint: new Endpoint(standIn), options };
}
