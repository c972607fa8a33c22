import { groupedBy, largest, middleOf, type Placement, type Point, type Sketch, type Way } from "./geometry.js";

const PORT_GAP = 14;
const LANE_GAP = 12;
/** How far an edge runs straight from a node before it turns. */
const STEM = 7;

/** Each edge from end to end, and the width that they take. */
export function route(sketch: Sketch, placement: Placement): { ways: Way[]; width: number } {
  const { edges } = sketch;
  const { nodes } = placement;
  const lanes = lanesOf(sketch, placement);
  const levelHeights = new Map(
    Array.from(
      groupedBy(nodes, (node) => Math.round(middleOf(node).y)),
      ([y, level]) => [y, largest(level.map(({ height }) => height))],
    ),
  );
  /** Straight through a level of nodes, so that no curve cuts a corner of one. */
  function through({ x, y }: Point): Point[] {
    const half = (levelHeights.get(Math.round(y)) ?? 0) / 2;
    return half === 0 ? [{ x, y }] : [-half, half].map((offset) => ({ x, y: y + offset }));
  }

  function portsOf(end: "from" | "to"): number[] {
    const ports: number[] = [];
    const headingOf = (edge: number) => placement.ways.get(edge)?.points.at(end === "from" ? 0 : -1)?.x ?? lanes.width;
    for (const [node, meeting] of groupedBy(edges.keys(), (edge) => edges[edge][end])) {
      const headings = [...new Set(meeting.map(headingOf))].sort((a, b) => a - b);
      const gap = Math.min(PORT_GAP, (nodes[node].width * 0.6) / headings.length);
      const { x } = middleOf(nodes[node]);
      // An edge that goes straight on keeps the middle, if that leaves the others room.
      const straight = headings.length < 6 ? headings.findIndex((heading) => Math.abs(heading - x) < 1) : -1;
      const centre = straight < 0 ? (headings.length - 1) / 2 : straight;
      for (const edge of meeting) ports[edge] = x + (headings.indexOf(headingOf(edge)) - centre) * gap;
    }
    return ports;
  }

  const [starts, ends] = [portsOf("from"), portsOf("to")];
  const ways = edges.map(({ from, to, label }, edge): Way => {
    const start = { x: starts[edge], y: nodes[from].y + nodes[from].height };
    const end = { x: ends[edge], y: nodes[to].y };
    const below = { x: start.x, y: through(middleOf(nodes[from]))[1].y };
    const above = { x: end.x, y: through(middleOf(nodes[to]))[0].y - STEM };
    const way = placement.ways.get(edge);
    if (way) return { ...way, points: [start, below, ...way.points.flatMap(through), above, end] };
    const { x, sharesStart } = lanes.of(edge);
    const [top, bottom] = [below.y + STEM, above.y - STEM];
    return {
      points: [start, { x: start.x, y: top }, { x, y: top }, { x, y: bottom }, { x: end.x, y: bottom }, end],
      label: { x: placement.width + LANE_GAP + label.width / 2, y: sharesStart ? bottom : top },
    };
  });
  return { ways, width: lanes.width };
}

/** Lanes to the right of the nodes, for the edges that were left out. Those with an end in common share one. */
function lanesOf({ edges }: Sketch, { ways, width }: Placement) {
  const aside = [...edges.keys()].filter((edge) => !ways.has(edge));
  const leaving = groupedBy(aside, (edge) => edges[edge].from);
  const arriving = groupedBy(aside, (edge) => edges[edge].to);
  const sharesStart = (edge: number) =>
    (leaving.get(edges[edge].from)?.length ?? 0) > (arriving.get(edges[edge].to)?.length ?? 0);
  const keyOf = (edge: number) => (sharesStart(edge) ? `from ${edges[edge].from}` : `to ${edges[edge].to}`);
  const keys = [...new Set(aside.map(keyOf))];
  const first = width + largest(aside.map((edge) => edges[edge].label.width)) + 3 * LANE_GAP;
  return {
    width: aside.length === 0 ? width : first + keys.length * LANE_GAP,
    of: (edge: number) => ({ x: first + keys.indexOf(keyOf(edge)) * LANE_GAP, sharesStart: sharesStart(edge) }),
  };
}
