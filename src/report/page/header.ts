import type { FailureDescription, PlanDescription } from "../../../compiler/explain/description.js";
import { countText, timeText } from "../figures.js";
import { visible } from "../labels.js";
import { inlineIcon } from "./icons.js";
import { html, type Markup } from "./markup.js";

const STATUS_ICONS = { done: "succeeded", failed: "failed", cancelled: "skipped" } as const;

const KEYS = [
  ["Tab", "The next step or task"],
  ["↑ ↓ ← →", "Along an arrow, or to a neighbour"],
  ["Enter", "Show its details"],
  ["Esc", "Close them, or clear the search"],
  ["/", "Search by name or column"],
  ["+ − 0", "Zoom in, out, or to full size"],
  ["F", "Fit the whole graph"],
];

export function header({ task, run }: PlanDescription): Markup {
  return html`
    <header>
      <span class="brand">rowfuse</span>
      <h1><bdi>${visible(task.name)}</bdi></h1>
      ${
        run
          ? html`
            <span class="status ${run.status}">${inlineIcon(STATUS_ICONS[run.status])}${run.status}</span>
            <span class="muted">
              ${timeText(run.milliseconds)} · <time>${run.started.slice(0, 19).replace("T", " ")}</time> UTC
            </span>`
          : html`<span class="status">plan</span><span class="muted">Nothing was run</span>`
      }
      <button type="button" class="push" popovertarget="keys">Keys</button>
      <button type="button" id="theme" aria-label="Dark theme" title="Dark theme">${inlineIcon("theme")}</button>
      <dl id="keys" popover>${KEYS.map(([keys, effect]) => html`<dt><kbd>${keys}</kbd></dt><dd>${effect}</dd>`)}</dl>
    </header>`;
}

export function failureBanner(failure: FailureDescription, item: string | undefined): Markup {
  const { code, task, step, file, line, column, message } = failure;
  const places = Object.entries({ task, step, file, [file ? "line" : "row"]: line && countText(line), column });
  const [reason, ...rest] = message?.split("\n") ?? [];
  const particulars = rest.filter((text) => !/^ +(task|file|line|row|column):/.test(text));
  return html`
    <section id="failure" aria-label="Failure" tabindex="0">
      ${inlineIcon("warning")}
      <div>
        <strong>Failed with <code>${code}</code></strong>
        ${places.map(([what, name]) => typeof name === "string" && html` <span>${what} <bdi>${visible(name)}</bdi></span>`)}
        ${reason && html`<p>${visible(reason)}</p>`}
        ${particulars.map((text) => html`<p class="muted">${visible(text)}</p>`)}
      </div>
      ${item && html`<button type="button" data-item="${item}">Show where</button>`}
    </section>`;
}
