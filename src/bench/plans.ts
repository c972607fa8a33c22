// The plans that a flow is timed under. Each differs from the default in one way.
import type { Graph } from "../../compiler/graph/graph.js";
import { didYouMean } from "../../dsl/did-you-mean.js";
import type { StepNode } from "../../dsl/steps/nodes.js";
import { counted } from "../../dsl/wording.js";
import { invalidOption } from "../../runtime/values/invalid-option.js";

export interface Alternative {
  readonly name: string;
  readonly threads: number;
  readonly optimize: boolean;
  vary?(node: StepNode, name: string): StepNode;
}

const CACHES = { "full cache": "full", "partial cache": "partial", "no cache": "none" } as const;

/** The default comes first, whether it is among those `wanted` or not, as the others are checked against it. */
export function alternativesFor(graph: Graph, threads: number, wanted: readonly string[] | undefined): Alternative[] {
  const usual = { threads, optimize: true };
  const lookups = new Set(graph.steps.flatMap(({ name, behavior }) => (behavior.caching ? name : [])));
  const fewer = [1, 2, 4, 8, 16, 32].filter((count) => count < threads);
  const all: Alternative[] = [
    { ...usual, name: "default" },
    { ...usual, name: "unfused", optimize: false },
    ...fewer.map((count) => ({ ...usual, name: counted(count, "thread"), threads: count })),
    ...Object.entries(lookups.size > 0 ? CACHES : {}).map(([name, mode]) => ({
      ...usual,
      name,
      vary: (node: StepNode, step: string) => (lookups.has(step) ? cachedAs(node, mode) : node),
    })),
  ];
  if (wanted === undefined) return all;
  const names = all.map(({ name }) => name);
  if (!Array.isArray(wanted)) throw invalidOption("plans", wanted, "Give a list of plans' names.");
  for (const name of wanted.filter((given) => !names.includes(given)))
    throw invalidOption("plans", name, didYouMean(String(name), names));
  return all.filter(({ name }, index) => index === 0 || wanted.includes(name));
}

function cachedAs(lookup: StepNode, cache: string): StepNode {
  const { query, cacheSize } = lookup.options;
  // A lookup with a query of its own has no way to read its reference whole.
  if (query !== undefined && cache === "full") return lookup;
  return { ...lookup, options: { ...lookup.options, cache, cacheSize: cache === "partial" ? cacheSize : undefined } };
}
