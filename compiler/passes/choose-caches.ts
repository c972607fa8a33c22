// Settles, for each lookup in a database, whether its reference is read whole or asked for the keys that rows have.
//
//   before: source(5M rows) → table;  source(100 rows) → lookup, fused
//   after:  source(100 rows) → lookup, an operator that fetches 100 keys
//
// It runs without `optimize` too. No mode may change the result, so where one could, the cache is full whatever was asked.
import { listed } from "../../dsl/wording.js";
import type { DatabaseFacts } from "../../runtime/plan/connectors.js";
import { COLLATION_FLAGS } from "../../runtime/values/collation.js";
import { type Caching, type Graph, namesOf, type Step } from "../graph/graph.js";
import { followsLoad } from "../stages/load-order.js";
import { placeSteps } from "../stages/place-steps.js";
import { findRepeatingUnions } from "../stages/repeating-unions.js";
import { schedule } from "../stages/schedule.js";
import { type Choice, cheaper, estimatesOf, type Sizes, sizesOf, sizeText } from "./cache-costs.js";
import { estimateRows } from "./estimate-rows.js";

export function chooseCaches(graph: Graph, memoryLimit: number): Graph {
  const lookups = graph.steps.filter(({ behavior }) => behavior.caching !== undefined);
  if (lookups.length === 0) return graph;
  const rows = estimateRows(graph);
  const placement = placeSteps(graph, schedule(graph), findRepeatingUnions(graph));
  function obstacleAround({ id }: Step): string | undefined {
    if (placement[id]?.onCallingThread) return "waiting for a database would part the closures around it";
    return followsLoad(graph, id) ? "its rows come when a load has already begun" : undefined;
  }
  const plans = lookups.map((step) => {
    const caching = step.behavior.caching as Caching;
    const facts = graph.steps[caching.reference].facts?.database;
    const sizes = sizesOf(caching, facts, rows[step.id], rows[caching.reference], memoryLimit);
    const obstacle = obstacleTo(caching, facts) ?? obstacleAround(step);
    return { step, caching, sizes, choice: choose(caching, facts, sizes, obstacle) };
  });
  const read = new Set(plans.filter(({ choice }) => choice.mode === "full").map(({ caching }) => caching.reference));

  const steps: Step[] = [...graph.steps];
  for (const { step, caching, sizes, choice } of plans) {
    const isReadAnyway = choice.mode !== "full" && read.has(caching.reference);
    const { mode, reason }: Choice = isReadAnyway
      ? { mode: "full", reason: "another lookup reads the same reference whole" }
      : choice;
    const reasons = [
      `${mode === "none" ? "no" : mode} cache${mode === "partial" ? ` of ${sizeText(sizes.cacheBytes)}` : ""}: ${reason}`,
      estimatesOf(sizes),
    ];
    const behavior =
      mode === "full" ? step.behavior : caching.fetching(mode === "none" ? 0 : sizes.cacheBytes, sizes.keysAtATime);
    steps[step.id] = { ...step, behavior: Object.freeze(behavior), cache: { mode, reasons } };
    steps[caching.reference] = { ...steps[caching.reference], isSearched: mode !== "full" };
  }
  return { ...graph, steps };
}

function choose(
  caching: Caching,
  facts: DatabaseFacts | undefined,
  sizes: Sizes,
  obstacle: string | undefined,
): Choice {
  const { mode, hasQuery } = caching;
  if (hasQuery) return { mode: mode === "none" ? mode : "partial", reason: "it has a query of its own" };
  if (mode === "full") return { mode, reason: "as asked" };
  if (obstacle !== undefined)
    return { mode: "full", reason: mode === "auto" ? obstacle : `not "${mode}" as asked, since ${obstacle}` };
  if (mode !== "auto") return { mode, reason: "as asked" };
  if (facts?.kind !== "table") return { mode: "full", reason: "a query is run once, unless a lookup asks otherwise" };
  return cheaper(sizes);
}

/** Why fetching keys might not give the rows that a full cache would. */
function obstacleTo({ key }: Caching, facts: DatabaseFacts | undefined): string | undefined {
  if (facts === undefined) return "the reference does not exist yet";
  const names = namesOf(key.columns);
  const unsearchable = names.filter((name) => !facts.searchable.includes(name));
  const folds =
    COLLATION_FLAGS.some((flag) => key.collation?.[flag]) && key.columns.some(({ type }) => type.kind === "string");
  const settlesFirst = facts.indexes.some(
    ({ isPrimary, isUnique, columns }) =>
      isPrimary || (isUnique && !key.matchNulls && columns.every((name) => names.includes(name as string))),
  );
  if (facts.kind === "opaque") return "its statement can only be run as it is, once";
  if (unsearchable.length > 0) return `${facts.dialect} may not find every equal value of ${listed(unsearchable)}`;
  if (folds) return "only rowfuse can compare keys by its collation";
  if (key.duplicates === "first" && !settlesFirst) return "no primary key says which duplicate is first";
  return facts.isCommanded ? "a sqlCommand may change the reference while the flow runs" : undefined;
}
