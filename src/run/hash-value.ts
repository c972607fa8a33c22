// A hash of what builders were given, in which values that differ in any way that a step could see differ.
import { createHash, type Hash } from "node:crypto";
import type { Step } from "../../compiler/graph/graph.js";
import { Endpoint } from "../../dsl/endpoints/endpoint.js";
import { Ref } from "../../dsl/workflow/ref.js";
import { VALUE_CLASSES } from "../../runtime/values/portable.js";

/** @param standInFor Gives what counts of a Ref, a function or an endpoint. */
export function hashOf(root: unknown, standInFor: (value: Ref | Endpoint | (() => unknown)) => unknown): string {
  const hash = createHash("sha256");
  const addText = (kind: string, text: string) => hash.update(`${kind} ${JSON.stringify(text)}`);
  /** Many steps share one set of values. */
  const seen = new Map<object, number>();

  function add(value: unknown): Hash {
    if (value instanceof Ref || value instanceof Endpoint || typeof value === "function")
      return add(standInFor(value as never));
    if (typeof value !== "object" || value === null)
      return addText(typeof value, Object.is(value, -0) ? "-0" : String(value));
    if (seen.has(value)) return addText("seen", String(seen.get(value)));
    seen.set(value, seen.size);
    if (value instanceof Uint8Array) return addText("bytes", String(value.length)).update(value);
    const [kind] = Object.entries({ ...VALUE_CLASSES, RegExp, Date }).find(([, Class]) => value instanceof Class) ?? [];
    if (kind !== undefined) return addText(kind, String(value instanceof Date ? value.getTime() : value));
    addText("start", Object.prototype.toString.call(value));
    const isList = Array.isArray(value) || value instanceof Map || value instanceof Set;
    for (const part of isList ? value : Object.entries(value).flat()) add(part);
    return addText("end", "");
  }
  return add(root).digest("hex");
}

/** A step as it was declared, without where. */
export function declarationOf({ name, kind, inputs, using, declared }: Step) {
  const { inputs: links, attached, site, ...given } = declared.node;
  return { name, kind, inputs, using, given };
}

/** An endpoint's settings, without what runs and lookups have hung on it. */
export function settingsOfEndpoint({ spec }: Endpoint): Record<string, unknown> {
  const { memory, table, holder, once, ...settings } = spec as unknown as Record<string, unknown>;
  return settings;
}
