import { labelOf, widthOf } from "../labels.js";
import type { Point, Size, Way } from "../layout/geometry.js";
import { html, type Markup } from "./markup.js";

const LABEL_SIZE = 11;
const LABEL_HEIGHT = 18;
const MOST_LABEL_EMS = 22;

/** A path or a link, as it is drawn. */
export interface Arrow {
  /** Its index among its view's links. */
  readonly link: number;
  readonly text: string;
  readonly classes: string;
}

export const labelSize = ({ text }: Arrow): Size =>
  text === ""
    ? { width: 1, height: 1 }
    : { width: Math.ceil(widthOf(labelOf(text, MOST_LABEL_EMS)) * LABEL_SIZE) + 8, height: LABEL_HEIGHT };

/** All the lines come first, so that none crosses a label. */
export function drawArrows(arrows: readonly Arrow[], ways: readonly Way[], isSideways: boolean): Markup {
  const lines = arrows.map(({ link, classes }, index) => {
    const { points } = ways[index];
    const tip = points[points.length - 1];
    const head = isSideways ? html`l-7 -4v8z` : html`l-4 -7h8z`;
    return html`
      <g class="arrow ${classes}" data-link="${link}">
        <path class="line" d="M${points[0].x} ${points[0].y}${curvesThrough(points, isSideways)}"/>
        <path class="head" d="M${tip.x} ${tip.y}${head}"/>
      </g>`;
  });
  const labels = arrows.map((arrow, index) => {
    const { width, height } = labelSize(arrow);
    const { x, y } = ways[index].label;
    return (
      arrow.text !== "" &&
      html`
        <g class="arrow-label ${arrow.classes}" data-link="${arrow.link}">
          <rect x="${x - width / 2}" y="${y - height / 2}" width="${width}" height="${height}" rx="9"/>
          <text x="${x}" y="${y + 4}">${labelOf(arrow.text, MOST_LABEL_EMS)}</text>
        </g>`
    );
  });
  return html`<g aria-hidden="true">${lines}${labels}</g>`;
}

function curvesThrough(points: readonly Point[], isSideways: boolean): Markup[] {
  return points.slice(1).map(({ x, y }, index) => {
    const last = points[index];
    if (last.x === x || last.y === y) return html`L${x} ${y}`;
    const middle = { x: (last.x + x) / 2, y: (last.y + y) / 2 };
    return isSideways
      ? html`C${middle.x} ${last.y} ${middle.x} ${y} ${x} ${y}`
      : html`C${last.x} ${middle.y} ${x} ${middle.y} ${x} ${y}`;
  });
}
