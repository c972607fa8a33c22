import { visible } from "../labels.js";
import { html, type Markup } from "./markup.js";
import type { View } from "./view.js";

/** Room for the frames and badges that reach past the nodes. */
const MARGIN = 28;

const line = (classes: string) => html`<g class="arrow ${classes}"><path class="line" d="M1 8H25"/></g>`;

const card = (classes: string, bar?: string) => html`
  <g class="card ${classes}">
    <rect class="face" x="1" y="2" width="24" height="11" rx="3"/>
    ${bar && html`<path class="bar ${bar}" d="M2 13H24"/>`}
  </g>`;

function legendOf({ kind }: View): Markup[] {
  const entries =
    kind === "flow"
      ? {
          rows: line(""),
          "error path": line("error"),
          reference: line("reference"),
          "fused segment": html`<rect class="frame" x="1" y="1" width="24" height="14" rx="4"/>`,
          blocking: card("", "whole"),
          "partly blocking": card("", "broken"),
          "added by the compiler": card("helper"),
        }
      : {
          success: line("success"),
          failure: line("failure"),
          completion: line("completion"),
          "any one will do": line("alternative"),
          "event handler": line("event"),
        };
  return Object.entries(entries).map(
    ([name, sample]) => html`<li><svg width="26" height="16" aria-hidden="true">${sample}</svg>${name}</li>`,
  );
}

/** A view with its title, controls and legend. Only the first is shown, with or without the script. */
export function viewSection(view: View, index: number): Markup {
  const { id, title, summary, isSideways, picture } = view;
  const [width, height] = [view.width + 2 * MARGIN, view.height + 2 * MARGIN];
  return html`
    <section id="${id}" class="view" aria-labelledby="${id}-title" ${index > 0 && html`hidden`}>
      <div class="toolbar">
        ${index > 0 && html`<button type="button" data-view="workflow">‹ Workflow</button>`}
        <h2 id="${id}-title" tabindex="-1"><bdi>${visible(title)}</bdi></h2>
        <span class="muted">${summary}</span>
        <button type="button" class="push" data-zoom="-" aria-label="Zoom out">−</button>
        <button type="button" class="scale" data-zoom="0" title="Zoom to full size">100%</button>
        <button type="button" data-zoom="+" aria-label="Zoom in">+</button>
        <button type="button" data-zoom="f" title="Fit the whole graph">Fit</button>
      </div>
      <div class="canvas">
        <svg class="graph ${isSideways ? "sideways" : "downwards"}" role="group" aria-label="Graph"
          width="${width}" height="${height}" viewBox="${-MARGIN} ${-MARGIN} ${width} ${height}">${picture}</svg>
      </div>
      <ul class="legend" aria-label="Legend">${legendOf(view)}</ul>
    </section>`;
}
