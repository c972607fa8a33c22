import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel } from "@dagrejs/dagre";
import { groupedBy } from "../grouped-by.js";
import { type Box, largest, middleOf, type Placement, type Point, type Sketch, type Way } from "./geometry.js";
import { leastSpansOf } from "./spans.js";

const COLUMN_GAP = 72;
const SCREEN_WIDTH = 1100;
const MOST_NODES_TO_RETRY = 250;

interface Spacing {
  readonly ranksep: number;
  readonly nodesep: number;
  readonly edgesep: number;
  readonly align?: "UL" | "UR";
}

export function place(sketch: Sketch, leftOut: ReadonlySet<number>, spacing: Spacing): Placement {
  try {
    const balanced = inLevels(sketch, leftOut, spacing);
    if (balanced.width <= SCREEN_WIDTH || sketch.nodes.length > MOST_NODES_TO_RETRY) return inWrittenOrder(balanced);
    // A chain that is fed from one side drifts that way at each step, unless it is aligned to the other.
    const aligned = (["UL", "UR"] as const).map((align) => inLevels(sketch, leftOut, { ...spacing, align }));
    const [narrowest] = aligned.sort((a, b) => a.width - b.width);
    return inWrittenOrder(narrowest.width < balanced.width * 0.85 ? narrowest : balanced);
  } catch {
    // dagre recurses along a chain, and runs out of stack past 1,000 steps or so. That must not cost the report.
    return inOneColumn(sketch);
  }
}

function inLevels(sketch: Sketch, leftOut: ReadonlySet<number>, spacing: Spacing): Placement {
  const { nodes, edges } = sketch;
  const spans = leastSpansOf(sketch);
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>({ multigraph: true, compound: true });
  graph.setGraph({ ...spacing });
  const groups = groupedBy(nodes, ({ group }) => group);
  for (const [index, { width, height, group }] of nodes.entries()) {
    // dagre is slow with hundreds of groups, so a group of one is only a larger node.
    const isAlone = group !== undefined && groups.get(group)?.length === 1;
    graph.setNode(
      `n${index}`,
      isAlone ? { width: width + spacing.edgesep, height: height + spacing.ranksep } : { width, height },
    );
    if (group !== undefined && !isAlone)
      graph.setNode(`g${group}`, { width: 0, height: 0 }).setParent(`n${index}`, `g${group}`);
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

/** dagre is as likely to give a graph's mirror image, with the last branch first. */
function inWrittenOrder(placement: Placement): Placement {
  const { nodes, ways, width } = placement;
  const levels = [...groupedBy(nodes, (node) => middleOf(node).y).values()];
  const turns = levels.flatMap((level) => level.slice(1).map(({ x }, index) => Math.sign(x - level[index].x)));
  if (turns.reduce((sum, turn) => sum + turn, 0) >= 0) return placement;
  const mirrored = ({ x, y }: Point): Point => ({ x: width - x, y });
  return {
    ...placement,
    nodes: nodes.map((box) => ({ ...box, x: width - box.x - box.width })),
    ways: new Map(
      Array.from(ways, ([edge, { points, label }]) => [edge, { points: points.map(mirrored), label: mirrored(label) }]),
    ),
  };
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
