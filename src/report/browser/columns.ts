import { buttonTo, element, folded, markOnly, named, scrolling } from "./dom.js";
import { changeAt, type Lineage, type Stop, trace } from "./lineage.js";
import type { Item, Table } from "./page-data.js";
import type { Plan } from "./plan.js";

/** Shows a lineage in the graph, or none. */
export type Highlight = (lineage: Lineage | undefined) => void;

/** A step's outputs: their columns, each of which opens on its lineage, and their first rows. */
export function tablesOf(item: Item, plan: Plan, highlight: Highlight): HTMLElement[] {
  return (item.tables ?? []).map((table, index) => {
    const columns = plan.columnsOf(table);
    const pruned = columns.filter(({ isUsed }) => !isUsed).length;
    const size = [
      table.rows,
      `${columns.length} ${columns.length === 1 ? "column" : "columns"}`,
      pruned > 0 && `${pruned} pruned`,
    ];
    const rows = () => columns.map((column) => columnRow({ place: [item.id, index], column }, plan, highlight));
    return folded(
      [
        element("h3", table.isError ? "error" : "", named(table.heading)),
        element("span", "muted", size.filter(Boolean).join(" · ")),
      ],
      () => [element("ul", "columns", rows()), table.sample && sampleOf(table.sample)],
      index === 0 || Boolean(table.sample?.rows.length),
    );
  });
}

function columnRow(stop: Stop, plan: Plan, highlight: Highlight): HTMLElement {
  const { name, type, isUsed } = stop.column;
  const tag = !isUsed && element("span", "tag", "pruned");
  const button = element("button", isUsed ? "" : "pruned", named(name), tag, element("code", "muted", type));
  const row = element("li", "", button);
  button.ariaExpanded = "false";
  button.addEventListener("click", () => {
    const lineage = button.ariaExpanded === "true" ? undefined : trace(plan, stop);
    for (const open of document.querySelectorAll(".tracing > button")) open.ariaExpanded = "false";
    document.querySelector(".lineage")?.remove();
    markOnly("tracing", lineage ? [row] : []);
    button.ariaExpanded = String(lineage !== undefined);
    if (lineage) row.append(lineageOf(lineage, plan));
    highlight(lineage);
  });
  return row;
}

/** The steps that only pass a column on are lit in the graph, and left out here. */
function lineageOf({ stops }: Lineage, plan: Plan): HTMLElement {
  const changes = stops.flatMap(({ place: [id], column }) => {
    const change = changeAt(column);
    if (change === undefined) return [];
    const origins = change.columns.flatMap((name, index) => [
      index === 0 ? " from " : ", ",
      element("code", "", named(name)),
    ]);
    const step = buttonTo("item", id, plan.item(id).title);
    const line = [element("code", "", named(column.name)), ` ${change.how}`, ...origins, " at ", step];
    return element("li", change.columns.length === 0 ? "start" : "", line);
  });
  const list = element("ol", "lineage", changes);
  list.ariaLabel = "Lineage";
  return list;
}

function sampleOf({ columns, rows }: NonNullable<Table["sample"]>): HTMLElement | undefined {
  if (rows.length === 0) return undefined;
  const cellOf = (value: string | null) =>
    value === null ? element("td", "null", "null") : element("td", "", named(value));
  const head = element(
    "tr",
    "",
    columns.map((name) => element("th", "", named(name))),
  );
  const body = rows.map((row) => element("tr", "", row.map(cellOf)));
  const caption = element("caption", "", "First rows");
  return scrolling(element("table", "sample", caption, element("thead", "", head), element("tbody", "", body)));
}
