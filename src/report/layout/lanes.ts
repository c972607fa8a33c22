import { groupedBy } from "../grouped-by.js";
import { largest, type Placement, type Sketch } from "./geometry.js";

const LANE_GAP = 12;

/** Lanes to the right of the nodes, for the edges that were left out. Those with an end in common share one. */
export function lanesOf({ edges }: Sketch, { ways, width }: Placement) {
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
    of: (edge: number) => ({
      labelX: width + LANE_GAP + edges[edge].label.width / 2,
      x: first + keys.indexOf(keyOf(edge)) * LANE_GAP,
      sharesStart: sharesStart(edge),
    }),
  };
}
