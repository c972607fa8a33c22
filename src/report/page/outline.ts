import { briefly, labelOf } from "../labels.js";
import { inlineIcon } from "./icons.js";
import { html, type Markup } from "./markup.js";
import type { OutlineEntry, View } from "./view.js";

const MOST_EMS = 15;
const DEEPEST_INDENT = 4;

/** Every view, with what is in it. The script makes the list one stop for Tab. */
export function outline(views: readonly View[]): Markup {
  const lists = views.map(
    ({ id, title, outline }) => html`
      <li>
        <button type="button" tabindex="-1" data-view="${id}" title="${briefly(title)}">
          <bdi>${labelOf(title, MOST_EMS)}</bdi>
        </button>
        <ul>${outline.map(entry)}</ul>
      </li>`,
  );
  return html`
    <nav aria-label="Outline">
      <input id="search" type="search" placeholder="Search  /" aria-label="Search by name or column" autocomplete="off">
      <p id="matches" class="muted" role="status"></p>
      <ul id="outline">${lists}</ul>
    </nav>`;
}

const entry = ({ id, title, icon, depth, classes }: OutlineEntry): Markup => html`
  <li>
    <button type="button" tabindex="-1" class="depth${Math.min(depth, DEEPEST_INDENT)} ${classes}" data-item="${id}"
      title="${briefly(title)}">
      ${inlineIcon(icon)}<bdi>${labelOf(title, MOST_EMS - Math.min(depth, DEEPEST_INDENT))}</bdi>
    </button>
  </li>`;
