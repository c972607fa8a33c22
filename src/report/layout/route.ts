import { groupedBy } from "../grouped-by.js";
import { largest, middleOf, type Placement, type Point, type Sketch, type Way } from "./geometry.js";
import { lanesOf } from "./lanes.js";

const PORT_GAP = 14;
/** More edges than this share one trunk to a node's side, as a fan of them would be a smear. */
const MOST_PORTS = 6;
/** How far an edge runs straight from a node before it turns. */
const STEM = 7;
/** Where there is room, an edge makes its last turn this much earlier, above a group's heading. */
const HEADING = 18;

interface Port {
  readonly x: number;
  readonly isTrunk: boolean;
}

/** Each edge from end to end, and the width that they take. */
export function route(sketch: Sketch, placement: Placement): { ways: Way[]; width: number } {
  const { nodes } = placement;
  const lanes = lanesOf(sketch, placement);
  const levels = groupedBy(nodes, (node) => Math.round(middleOf(node).y));
  const heights = new Map(Array.from(levels, ([y, level]) => [y, largest(level.map(({ height }) => height))]));
  /** Straight through a level of nodes, or a label, so that no curve cuts a corner of one. */
  function through({ x, y }: Point, labelHeight = 0): Point[] {
    const half = (heights.get(Math.round(y)) ?? labelHeight) / 2;
    return half === 0 ? [{ x, y }] : [-half, half].map((offset) => ({ x, y: y + offset }));
  }

  const [starts, ends] = [portsOf("from", sketch, placement), portsOf("to", sketch, placement)];
  const ways = sketch.edges.map(({ from, to, label }, edge): Way => {
    const start = { x: starts[edge].x, y: nodes[from].y + nodes[from].height };
    const end = { x: ends[edge].x, y: nodes[to].y };
    const below = { x: start.x, y: through(middleOf(nodes[from]))[1].y };
    const above = { x: end.x, y: through(middleOf(nodes[to]))[0].y - STEM };
    const way = placement.ways.get(edge);
    if (way === undefined) {
      const { x, labelX, sharesStart } = lanes.of(edge);
      const [top, bottom] = [below.y + STEM, above.y - STEM];
      return {
        points: [start, { x: start.x, y: top }, { x, y: top }, { x, y: bottom }, { x: end.x, y: bottom }, end],
        label: { x: labelX, y: sharesStart ? bottom : top },
      };
    }
    // A low label hides the turn that is made behind it, but a long one, lying along the edge, would not.
    const labelLength = label.height > label.width ? label.height : 0;
    const between = way.points
      .filter(({ y }) => y <= way.label.y || y < above.y - HEADING)
      .flatMap((point) => through(point, point.y === way.label.y ? labelLength : 0));
    const last = between[between.length - 1];
    const turn = last.y < above.y - 1.5 * HEADING ? { x: above.x, y: above.y - HEADING } : above;
    const leaving = starts[edge].isTrunk ? cornersAt(below.y + 2 * STEM, below, between[0]) : [];
    const arriving = ends[edge].isTrunk ? cornersAt(turn.y - STEM / 2, last, turn) : [];
    return { ...way, points: [start, below, ...leaving, ...between, ...arriving, turn, end] };
  });
  return { ways, width: lanes.width };
}

const cornersAt = (y: number, ...ends: readonly Point[]): Point[] => ends.map(({ x }) => ({ x, y }));

/** Where each edge meets its node at one end, in the order of where the edges are heading. */
function portsOf(end: "from" | "to", { edges }: Sketch, { nodes, ways, width }: Placement): Port[] {
  const ports: Port[] = [];
  const headingOf = (edge: number) => ways.get(edge)?.points.at(end === "from" ? 0 : -1)?.x ?? width;
  for (const [node, meeting] of groupedBy(edges.keys(), (edge) => edges[edge][end])) {
    const headings = [...new Set(meeting.map(headingOf))].sort((a, b) => a - b);
    const isTrunk = headings.length > MOST_PORTS;
    const gap = isTrunk ? 0 : Math.min(PORT_GAP, (nodes[node].width * 0.4) / headings.length);
    const { x } = middleOf(nodes[node]);
    // An edge that goes straight on keeps the middle.
    const straight = headings.findIndex((heading) => Math.abs(heading - x) < 1);
    const centre = straight < 0 ? (headings.length - 1) / 2 : straight;
    for (const edge of meeting) ports[edge] = { x: x + (headings.indexOf(headingOf(edge)) - centre) * gap, isTrunk };
  }
  return ports;
}
