import script from "embedded:report-script";
import style from "embedded:report-style";
import { createHash } from "node:crypto";
import type { PlanDescription } from "../../compiler/explain/description.js";
import type { PageData } from "./browser/page-data.js";
import { briefly } from "./labels.js";
import { ColumnStore } from "./page/column-store.js";
import { failureBanner, header } from "./page/header.js";
import { iconDefinitions } from "./page/icons.js";
import { assetElement, html, jsonElement } from "./page/markup.js";
import { outline } from "./page/outline.js";
import { viewSection } from "./page/view-section.js";
import { viewsOf } from "./page/views.js";

/** The plan as one page that needs no other file, and may fetch none. */
export function pageOf(plan: PlanDescription): string {
  const store = new ColumnStore();
  const { views, failedItem } = viewsOf(plan, store);
  const data: PageData = {
    items: views.flatMap(({ items }) => items),
    links: Object.fromEntries(views.map(({ id, links }) => [id, links])),
    columns: store.columns.values,
    columnLists: store.lists.values,
  };
  const policy = `default-src 'none'; script-src ${hashOf(script)}; style-src ${hashOf(style)}; base-uri 'none'; form-action 'none'`;
  const page = html`
    <!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8">
        <meta http-equiv="Content-Security-Policy" content="${policy}">
        <meta name="viewport" content="width=device-width, initial-scale=1">
        <title>${briefly(plan.task.name)} · rowfuse</title>
        ${assetElement("style", style)}
      </head>
      <body>
        <svg class="definitions" aria-hidden="true"><defs>${iconDefinitions()}</defs></svg>
        ${header(plan)}
        ${plan.run?.failure && failureBanner(plan.run.failure, failedItem)}
        ${outline(views)}
        <main>${views.map(viewSection)}</main>
        <aside id="details" aria-label="Details" tabindex="-1" hidden></aside>
        ${jsonElement("data", data)}
        ${assetElement("script", script)}
      </body>
    </html>`;
  return `${page.text}\n`;
}

const hashOf = (source: string): string => `'sha256-${createHash("sha256").update(source).digest("base64")}'`;
