// A hash of all that a data flow is told: its steps, their callbacks' text, and the value of each Ref.
import build from "embedded:build";
import { createHash, type Hash } from "node:crypto";
import type { Step } from "../../../compiler/graph/graph.js";
import { Endpoint } from "../../../dsl/endpoints/endpoint.js";
import { Ref } from "../../../dsl/workflow/ref.js";
import { VALUE_CLASSES } from "../../../runtime/values/portable.js";
import type { FlowJob } from "../flow-job.js";

export function definitionOf({ graph, surroundings: { parameters } }: FlowJob): string {
  const hash = createHash("sha256");
  const addText = (kind: string, text: string) => hash.update(`${kind} ${JSON.stringify(text)}`);
  /** Many steps share one set of values. */
  const seen = new Map<object, number>();

  function add(value: unknown): Hash {
    if (value instanceof Ref) return add(parameters.resolve(value));
    if (typeof value !== "object" || value === null)
      return addText(typeof value, Object.is(value, -0) ? "-0" : String(value));
    if (seen.has(value)) return addText("seen", String(seen.get(value)));
    seen.set(value, seen.size);
    if (value instanceof Uint8Array) return addText("bytes", String(value.length)).update(value);
    const [kind] = Object.entries({ ...VALUE_CLASSES, RegExp }).find(([, Class]) => value instanceof Class) ?? [];
    if (kind !== undefined) return addText(kind, String(value));
    addText("start", Object.prototype.toString.call(value));
    for (const part of partsOf(value)) add(part);
    return addText("end", "");
  }

  // Collation and case come from the engine's Unicode tables, and a callback's toLocaleString() from the machine's locale.
  add([build, process.version, process.versions.icu, new Intl.Collator().resolvedOptions().locale]);
  for (const step of graph.steps) if (step.kind !== "tap") add(essenceOf(step));
  return hash.digest("hex");
}

function partsOf(value: object): Iterable<unknown> {
  if (Symbol.iterator in value) return value as Iterable<unknown>;
  if (!(value instanceof Endpoint) || value.spec.kind !== "cache") return Object.entries(value).flat();
  // The rest is what runs and lookups have hung on it.
  const { kind, path, columns, key } = value.spec;
  return [kind, path, columns, key];
}

function essenceOf({ name, kind, inputs, using, declared }: Step): object {
  const { inputs: links, attached, site, ...given } = declared.node;
  return { name, kind, inputs, using, given };
}
