import { groupedBy } from "../grouped-by.js";
import { depthsOf, longEdgesOf } from "./depths.js";
import { type Box, largest, type Point, type Size, type Sketch, type Way } from "./geometry.js";
import { place } from "./place.js";
import { route } from "./route.js";

/** More abreast than this would not fit a screen. */
const MOST_ABREAST = 8;
// These leave room for a group's frame and its heading.
const DOWNWARDS = { ranksep: 38, nodesep: 20, edgesep: 16 };
const SIDEWAYS = { ranksep: 88, nodesep: 14, edgesep: 14 };
const SIDEWAYS_IN_GROUPS = { ranksep: 64, nodesep: 14, edgesep: 28 };

interface Layout extends Size {
  /** Whether edges run from left to right, and not downwards. */
  readonly isSideways: boolean;
  readonly nodes: readonly Box[];
  readonly ways: readonly Way[];
}

/** A long chain runs down the page and a wide split runs across it, so that either is read by scrolling down. */
export function layOut(sketch: Sketch): Layout {
  const depths = depthsOf(sketch);
  const leftOut = longEdgesOf(sketch, depths);
  const levels = [...groupedBy(depths, (depth) => depth).values()];
  const abreast = largest(levels.map(({ length }) => length));
  if (abreast <= Math.max(MOST_ABREAST, levels.length)) {
    const placement = place(sketch, leftOut, DOWNWARDS);
    return { ...placement, ...route(sketch, placement), isSideways: false };
  }

  const turned = {
    nodes: sketch.nodes.map(turnedSize),
    edges: sketch.edges.map((edge) => ({ ...edge, label: turnedSize(edge.label) })),
  };
  const hasGroups = sketch.nodes.some(({ group }) => group !== undefined);
  const placement = place(turned, leftOut, hasGroups ? SIDEWAYS_IN_GROUPS : SIDEWAYS);
  const { ways, width } = route(turned, placement);
  return {
    width: placement.height,
    height: width,
    nodes: placement.nodes.map((box) => ({ ...turnedSize(box), ...turnedPoint(box) })),
    ways: ways.map(({ points, label }) => ({ points: points.map(turnedPoint), label: turnedPoint(label) })),
    isSideways: true,
  };
}

const turnedPoint = ({ x, y }: Point): Point => ({ x: y, y: x });

const turnedSize = <Sized extends Size>(size: Sized): Sized => ({ ...size, width: size.height, height: size.width });
