import type { SegmentDescription } from "../../../compiler/explain/description.js";
import { costText, dotted } from "../figures.js";
import { type Box, boxAround, type Size } from "../layout/geometry.js";
import { html, type Markup } from "./markup.js";

const PADDING = 10;
const HEADING_HEIGHT = 25;
/** In a wide frame the far corner could be off the screen. */
const WIDE_FRAME = 560;
const HEADING_WIDTH = 196;

export function frameAround(cards: readonly Box[]): Box {
  const { x, y, width, height } = boxAround(cards);
  return {
    x: x - PADDING,
    y: y - HEADING_HEIGHT,
    width: width + 2 * PADDING,
    height: height + HEADING_HEIGHT + PADDING,
  };
}

/** A segment that only lays batches out has no step to go round. These are listed under the graph. */
export const emptyFrame = (index: number, graph: Size): Box => ({
  x: (graph.width - HEADING_WIDTH) / 2,
  y: graph.height + HEADING_HEIGHT + index * (HEADING_HEIGHT + PADDING),
  width: HEADING_WIDTH,
  height: HEADING_HEIGHT,
});

export const drawFrame = (id: string, { x, y, width, height }: Box): Markup =>
  html`<rect class="frame" data-item="${id}" x="${x}" y="${y}" width="${width}" height="${height}" rx="12"/>`;

/** It goes over the arrows. Its two texts keep to the corners, as one usually comes in at the middle. */
export function drawHeading(id: string, segment: SegmentDescription, box: Box): Markup {
  const { x, y } = box;
  const width = box.width > WIDE_FRAME ? HEADING_WIDTH : box.width;
  const [title, cost] = [`Segment ${segment.number}`, costText(segment)];
  const remark = cost ?? (segment.onCallingThread && "calling thread");
  return html`
    <g id="${id}" class="item heading" transform="translate(${x} ${y})" tabindex="0" role="button"
      aria-label="${dotted(title, remark)}">
      <rect class="ring" x="2" y="2" width="${width - 4}" height="${HEADING_HEIGHT - 4}" rx="10"/>
      <text class="name" x="${PADDING + 2}" y="16">${title}</text>${" "}
      <text class="cost" x="${width - PADDING}" y="16">${remark}</text>
    </g>`;
}
