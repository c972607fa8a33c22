// The script of the report page.
import { isArrowKey, itemTowards } from "./arrow-keys.js";
import { closestTo, find } from "./dom.js";
import { clearSearch, startOutline } from "./outline.js";
import { Plan } from "./plan.js";
import { Stage } from "./stage.js";
import { startTheme } from "./theme.js";

const plan = new Plan(JSON.parse(find("#data").textContent));
const stage = new Stage(plan);
startOutline(plan);
startTheme();

addEventListener("click", (event) => {
  const target = closestTo(event, ".item, .close, [data-item], [data-view], [data-zoom]");
  if (target === null) return;
  const { item = target.id, view, zoom } = target.dataset;
  if (zoom) stage.viewport.zoom(zoom);
  else if (view) open(view);
  else if (target.matches(".close")) closeDetails();
  else {
    stage.select(item);
    stage.focus(item);
  }
});

addEventListener("dblclick", (event) => {
  const item = closestTo(event, ".item");
  const view = item && plan.item(item.id).opens;
  if (view) open(view);
});

addEventListener("keydown", (event) => {
  if (!event.ctrlKey && !event.metaKey && !event.altKey && press(event)) event.preventDefault();
});

/** Tells whether the key meant anything. */
function press(event: KeyboardEvent): boolean {
  const { key } = event;
  const item = closestTo(event, ".item");
  const isTyping = closestTo(event, "input") !== null;
  if (key === "Escape") {
    if (document.querySelector(":popover-open")) return false;
    if (stage.selected !== undefined && !isTyping) closeDetails();
    else clearSearch();
  } else if (isTyping) return false;
  else if (key === "/") find("#search").focus();
  else if (item && (key === "Enter" || key === " ")) {
    stage.select(item.id);
    find("#details").focus();
  } else if (item && isArrowKey(key)) {
    const { id } = itemTowards(key, item, plan) ?? item;
    if (stage.selected !== undefined) stage.select(id);
    stage.focus(id);
  } else return stage.viewport.zoom(key);
  return true;
}

function open(view: string): void {
  stage.show(view);
  find(`#${view} h2`).focus();
}

function closeDetails(): void {
  const { selected } = stage;
  stage.deselect();
  if (selected !== undefined) stage.focus(selected);
}
