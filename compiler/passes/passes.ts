import { produce } from "immer";
import type { Graph } from "../graph/graph.js";
import { cacheCallbacks } from "./cache-callbacks.js";
import { fuseSteps } from "./fuse-steps.js";
import type { GraphDraft, Pass } from "./pass.js";
import { probeAhead } from "./probe-ahead.js";
import { pruneUnused } from "./prune-unused.js";
import { renderBeforeSort } from "./render-before-sort.js";
import { useStoredOrder } from "./use-stored-order.js";
import { workOnBytes } from "./work-on-bytes.js";

const PASSES: readonly Pass[] = [
  useStoredOrder,
  pruneUnused,
  renderBeforeSort,
  cacheCallbacks,
  workOnBytes,
  probeAhead,
  fuseSteps,
];

/** Runs each pass once, in order. None may change a flow's rows, their order, its rejects or its first failure. */
export const optimize = (graph: Graph): Graph => PASSES.reduce(apply, graph);

/** In place of `optimize`. A database's column is checked only if it is fetched, so that must not depend on tuning. */
export function settleColumns(graph: Graph): Graph {
  return graph.steps.some(({ behavior }) => behavior.database?.does === "read") ? withUnusedPruned(graph) : graph;
}

export const withUnusedPruned = (graph: Graph): Graph => apply(graph, pruneUnused);

const apply = (graph: Graph, pass: Pass): Graph =>
  produce(graph, (draft) => pass(graph, draft as unknown as GraphDraft));
