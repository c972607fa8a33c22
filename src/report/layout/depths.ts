import { groupedBy } from "../grouped-by.js";
import type { Sketch } from "./geometry.js";

const LONG_SPAN = 8;
const MOST_LEVELS_CROSSED = 300;

/** For each node, the most edges on a way that leads to it. */
export function depthsOf({ nodes, edges }: Sketch): number[] {
  const depths = nodes.map(() => 0);
  const waiting = nodes.map(() => 0);
  for (const { to } of edges) waiting[to]++;
  const leaving = groupedBy(edges, ({ from }) => from);
  const ready = nodes.flatMap((_, node) => (waiting[node] === 0 ? node : []));
  for (const node of ready) {
    for (const { to } of leaving.get(node) ?? []) {
      depths[to] = Math.max(depths[to], depths[node] + 1);
      if (--waiting[to] === 0) ready.push(to);
    }
  }
  return depths;
}

/**
 * The edges to send round the side. dagre makes a node of an edge at each level that it crosses, so a long chain whose
 * rejects all go to one union would take it minutes, and be a wall of lines.
 */
export function longEdgesOf({ nodes, edges }: Sketch, depths: readonly number[]): Set<number> {
  const spans = edges.map(({ from, to }) => depths[to] - depths[from]);
  const leaders = nodes.map((_, node) => node);
  function leaderOf(node: number): number {
    let leader = node;
    while (leaders[leader] !== leader) leader = leaders[leader];
    leaders[node] = leader;
    return leader;
  }
  // An edge that alone ties two parts together will be short, as dagre moves one part up to the other.
  const long = [...edges.keys()]
    .sort((a, b) => spans[a] - spans[b])
    .filter((edge) => {
      const [from, to] = [leaderOf(edges[edge].from), leaderOf(edges[edge].to)];
      leaders[to] = from;
      return from === to && spans[edge] >= LONG_SPAN;
    });
  return new Set(long.reduce((sum, edge) => sum + spans[edge], 0) > MOST_LEVELS_CROSSED ? long : []);
}
