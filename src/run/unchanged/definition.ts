// A hash of all that a data flow is told: its steps, their callbacks' text, and the value of each Ref.
import build from "embedded:build";
import { Endpoint } from "../../../dsl/endpoints/endpoint.js";
import { Ref } from "../../../dsl/workflow/ref.js";
import type { FlowJob } from "../flow-job.js";
import { declarationOf, hashOf, settingsOfEndpoint } from "../hash-value.js";

export function definitionOf({ graph, surroundings: { parameters } }: FlowJob): string {
  // Collation and case come from the engine's Unicode tables, and a callback's toLocaleString() from the machine's locale.
  const engine = [build, process.version, process.versions.icu, new Intl.Collator().resolvedOptions().locale];
  const steps = graph.steps.filter(({ kind }) => kind !== "tap").map(declarationOf);
  return hashOf([engine, steps], (value) => {
    if (value instanceof Ref) return parameters.resolve(value);
    return value instanceof Endpoint ? settingsOfEndpoint(value) : ["function", String(value)];
  });
}
