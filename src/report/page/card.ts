import { dotted } from "../figures.js";
import { briefly, labelOf, visible, widthOf } from "../labels.js";
import { type Box, largest } from "../layout/geometry.js";
import type { Outcome } from "../task-links.js";
import { type IconName, iconAt } from "./icons.js";
import { html, type Markup } from "./markup.js";

export const CARD_HEIGHT = 44;
const [LEAST_WIDTH, MOST_WIDTH] = [176, 288];
const [TEXT_LEFT, TEXT_RIGHT] = [42, 8];
/** The sizes of the two lines in graph.css, with a little more for the bold one. */
const [TITLE_SIZE, CAPTION_SIZE] = [13.5, 11];

/** A step or a task, as it is drawn. */
export interface Card {
  readonly id: string;
  readonly title: string;
  readonly caption: string;
  /** What only its look says, in words for a screen reader. */
  readonly spoken: string;
  readonly icon: IconName;
  readonly classes: string;
  /** How much of its lower edge is a bar that rows wait behind. */
  readonly bar?: "whole" | "broken";
  readonly badge?: Outcome;
}

export function cardWidth(cards: readonly Card[]): number {
  const texts = cards.flatMap(({ title, caption }) => [
    widthOf(visible(title)) * TITLE_SIZE,
    widthOf(visible(caption)) * CAPTION_SIZE,
  ]);
  return Math.min(Math.max(Math.ceil(largest(texts)) + TEXT_LEFT + TEXT_RIGHT, LEAST_WIDTH), MOST_WIDTH);
}

export function drawCard(card: Card, { x, y, width, height }: Box): Markup {
  const { id, title, caption, spoken, icon, classes, bar, badge } = card;
  const room = width - TEXT_LEFT - TEXT_RIGHT;
  const name = briefly(title);
  // The inner svg clips, whatever font the reader has.
  return html`
    <g id="${id}" class="item card ${classes}" transform="translate(${x} ${y})" tabindex="0" role="button"
      aria-label="${dotted(name, visible(caption), spoken)}">
      <title>${name}</title>
      <rect class="ring" x="-4" y="-4" width="${width + 8}" height="${height + 8}" rx="11"/>
      <rect class="face" width="${width}" height="${height}" rx="8"/>
      <rect class="tile" x="8" y="9" width="26" height="26" rx="6"/>
      ${iconAt(icon, 13, 14)}
      <svg x="${TEXT_LEFT}" width="${room + TEXT_RIGHT / 2}" height="${height}">
        <text class="name" y="20">${labelOf(title, room / TITLE_SIZE)}</text>${" "}
        <text class="caption" y="35">${labelOf(caption, room / CAPTION_SIZE)}</text>
      </svg>
      ${bar && html`<path class="bar ${bar}" d="M8 ${height}H${width - 8}"/>`}
      ${badge && html`<g class="badge ${badge}"><circle cx="${width - 3}" cy="3" r="9"/>${iconAt(badge, width - 11, -5)}</g>`}
    </g>`;
}
