import { groupedBy } from "../grouped-by.js";
import { depthsOf } from "./depths.js";
import { largest, type Sketch } from "./geometry.js";

const MOST_LEVELS = 4;

type Edge = Sketch["edges"][number];

/** How many levels each edge should span at least. A longer graph is easier to scroll than a wider one. */
export function leastSpansOf(sketch: Sketch): number[] {
  const { nodes, edges } = sketch;
  const groupOf = (node: number) => nodes[node].group ?? -1 - node;
  const isInside = ({ from, to }: Edge) => groupOf(from) === groupOf(to);
  const depths = depthsOf(sketch);
  const insideDepths = depthsOf({ nodes, edges: edges.filter(isInside) });
  const members = groupedBy(nodes.keys(), groupOf);
  const heights = new Map(
    Array.from(members, ([group, all]) => [group, largest(all.map((node) => insideDepths[node]))]),
  );
  const entering = groupedBy(
    edges.filter((edge) => !isInside(edge)),
    ({ to }) => groupOf(to),
  );

  /** It puts a group wholly below the one that feeds it. */
  const stackingSpan = ({ from, to }: Edge) =>
    (heights.get(groupOf(from)) ?? 0) - insideDepths[from] + 1 + insideDepths[to];
  const isStacked = (group: number) => entering.get(group)?.every((edge) => stackingSpan(edge) <= MOST_LEVELS) ?? true;
  const stacked = new Set([...members.keys()].filter(isStacked));

  /** In a chain of lookups, it leaves room beside each for its reference. They would otherwise make a staircase. */
  function roomySpan({ to }: Edge): number {
    const sides = entering.get(groupOf(to))?.filter((side) => side.to === to) ?? [];
    return Math.min(largest(sides.map(({ from }) => depths[from])) + 1, MOST_LEVELS);
  }

  return edges.map((edge) => {
    if (stacked.has(groupOf(edge.to))) return isInside(edge) ? 1 : stackingSpan(edge);
    return isInside(edge) ? roomySpan(edge) : 1;
  });
}
