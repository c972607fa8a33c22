import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel } from "@dagrejs/dagre";
import { leastSpansOf } from "./depths.js";
import { type Box, groupedBy, largest, type Placement, type Sketch, type Way } from "./geometry.js";

const COLUMN_GAP = 72;

export type Spacing = Required<Pick<GraphLabel, "ranksep" | "nodesep" | "edgesep">>;

export function place(sketch: Sketch, leftOut: ReadonlySet<number>, spacing: Spacing): Placement {
  try {
    return inLevels(sketch, leftOut, spacing);
  } catch {
    // dagre recurses along a chain, and runs out of stack near 1,000 steps. A run should not lose its report to that.
    return inOneColumn(sketch);
  }
}

function inLevels(sketch: Sketch, leftOut: ReadonlySet<number>, spacing: Spacing): Placement {
  const { nodes, edges } = sketch;
  const spans = leastSpansOf(sketch);
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>({ multigraph: true, compound: true });
  graph.setGraph({ ...spacing });
  for (const [index, { width, height, group }] of nodes.entries()) {
    graph.setNode(`n${index}`, { width, height });
    if (group !== undefined) graph.setNode(`g${group}`, { width: 0, height: 0 }).setParent(`n${index}`, `g${group}`);
  }
  const kept = [...edges.entries()].filter(([index]) => !leftOut.has(index));
  for (const [index, { from, to, label }] of kept)
    graph.setEdge(`n${from}`, `n${to}`, { ...label, labelpos: "c", minlen: spans[index] }, `${index}`);
  layout(graph);

  const boxes = nodes.map(({ width, height }, index): Box => {
    const { x = 0, y = 0 } = graph.node(`n${index}`);
    return { x: x - width / 2, y: y - height / 2, width, height };
  });
  const ways = kept.map(([index, { from, to }]): [number, Way] => {
    const { points = [], x = 0, y = 0 } = graph.edge(`n${from}`, `n${to}`, `${index}`);
    return [index, { points: points.slice(1, -1), label: { x, y } }];
  });
  const { width = 0, height = 0 } = graph.graph();
  return { width, height, nodes: boxes, ways: new Map(ways) };
}

function inOneColumn({ nodes, edges }: Sketch): Placement {
  const width = largest(nodes.map((node) => node.width));
  const order = [...groupedBy(nodes.keys(), (node) => nodes[node].group ?? -1 - node).values()].flat();
  const boxes: Box[] = [];
  let height = 0;
  for (const node of order) {
    boxes[node] = { ...nodes[node], x: (width - nodes[node].width) / 2, y: height };
    height += nodes[node].height + COLUMN_GAP;
  }
  const ways = new Map<number, Way>();
  const linked = new Set<number>();
  for (const [index, { from, to }] of edges.entries()) {
    if (linked.has(from) || boxes[to].y !== boxes[from].y + boxes[from].height + COLUMN_GAP) continue;
    const label = { x: width / 2, y: boxes[to].y - COLUMN_GAP * 0.6 };
    ways.set(index, { points: [label], label });
    linked.add(from);
  }
  return { width, height, nodes: boxes, ways };
}
