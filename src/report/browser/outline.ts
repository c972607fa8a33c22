import { find, markOnly } from "./dom.js";
import { changeAt } from "./lineage.js";
import type { Item } from "./page-data.js";
import type { Plan } from "./plan.js";

/** Has the search box filter the outline, and the arrow keys move through it. */
export function startOutline(plan: Plan): void {
  const search = find<HTMLInputElement>("#search");
  const entries = [...document.querySelectorAll<HTMLButtonElement>("#outline button")];
  const shown = () => entries.filter((entry) => !entry.closest("[hidden]"));
  function makeTabStop(stop: Element | undefined): void {
    for (const entry of entries) entry.tabIndex = entry === stop ? 0 : -1;
  }
  makeTabStop(entries[0]);

  search.addEventListener("input", () => {
    const query = search.value.trim().toLowerCase();
    const found = new Set(query ? plan.items.filter((item) => matches(item, query, plan)).map(({ id }) => id) : []);
    const isFound = ({ dataset }: HTMLElement) => found.has(dataset.item ?? "");
    for (const row of document.querySelectorAll<HTMLElement>("#outline li"))
      row.hidden = query !== "" && ![...row.querySelectorAll("button")].some(isFound);
    const ids = entries.filter(isFound).map(({ dataset }) => dataset.item);
    markOnly(
      "found",
      ids.map((id) => find(`#${id}`)),
    );
    find("#matches").textContent = query && `${ids.length || "No"} ${ids.length === 1 ? "match" : "matches"}`;
    makeTabStop(shown()[0]);
  });

  find("nav").addEventListener("keydown", (event) => {
    const stops: HTMLElement[] = [search, ...shown()];
    const place = stops.indexOf(event.target as HTMLElement);
    const ends = place > 0 ? { Home: 1, End: stops.length - 1 } : {};
    const next = new Map(Object.entries({ ArrowDown: place + 1, ArrowUp: place - 1, ...ends })).get(event.key);
    if (next !== undefined) {
      event.preventDefault();
      stops[next]?.focus();
    } else if (event.key === "Enter" && place === 0) {
      event.preventDefault();
      bestOf(
        stops.filter(({ dataset }) => dataset.item),
        search.value.trim().toLowerCase(),
      )?.click();
    }
  });
  find("#outline").addEventListener("focusin", ({ target }) => makeTabStop(target as Element));
}

export function clearSearch(): void {
  const search = find<HTMLInputElement>("#search");
  search.value = "";
  search.dispatchEvent(new Event("input"));
}

/** A name that starts so, or else one that has it, comes before a step that only has such a column. */
const bestOf = (entries: readonly HTMLElement[], query: string): HTMLElement | undefined =>
  entries.find(({ title }) => title.toLowerCase().startsWith(query)) ??
  entries.find(({ title }) => title.toLowerCase().includes(query)) ??
  entries.at(0);

/** A column is found at the steps that make it, not at all those that pass it on. */
function matches({ title, tables = [] }: Item, query: string, plan: Plan): boolean {
  const has = (text: string) => text.toLowerCase().includes(query);
  return (
    has(title) || tables.some((table) => plan.columnsOf(table).some((column) => has(column.name) && changeAt(column)))
  );
}
