import { detailsOf } from "./details.js";
import { find, markOnly } from "./dom.js";
import type { Lineage } from "./lineage.js";
import type { Link } from "./page-data.js";
import type { Plan } from "./plan.js";
import { Viewport } from "./viewport.js";

/** Which view is showing, and what is selected in it. */
export class Stage {
  readonly #plan: Plan;
  readonly #details = find("#details");
  readonly #viewports = new Map<HTMLElement, Viewport>();
  #view = find(".view");
  #selected: string | undefined;

  constructor(plan: Plan) {
    this.#plan = plan;
    this.show(this.#view.id);
  }

  get viewport(): Viewport {
    const viewport = this.#viewports.get(this.#view) ?? new Viewport(this.#view);
    this.#viewports.set(this.#view, viewport);
    return viewport;
  }

  get selected(): string | undefined {
    return this.#selected;
  }

  show(id: string): Viewport {
    if (id !== this.#view.id) this.deselect();
    this.#view.hidden = true;
    this.#view = find(`#${id}`);
    this.#view.hidden = false;
    markOnly("showing", [find(`#outline [data-view="${id}"]`)]);
    return this.viewport;
  }

  select(id: string): void {
    const item = find(`#${id}`);
    const viewport = this.show(item.closest(".view")?.id ?? this.#view.id);
    this.#selected = id;
    this.#highlight(undefined);
    this.#details.replaceChildren(detailsOf(this.#plan.item(id), this.#plan, (lineage) => this.#highlight(lineage)));
    this.#details.hidden = false;
    this.#details.scrollTo(0, 0);
    const links = this.#elementsOf(({ from, to }) => from === id || to === id);
    markOnly("selected", [item, ...links, ...document.querySelectorAll(`:is(#outline, .graph) [data-item="${id}"]`)]);
    document.querySelector("#outline .selected")?.scrollIntoView({ block: "nearest" });
    viewport.reveal(item);
  }

  deselect(): void {
    this.#selected = undefined;
    this.#details.hidden = true;
    this.#details.replaceChildren();
    this.#highlight(undefined);
    markOnly("selected", []);
  }

  focus(id: string): void {
    const item = find(`#${id}`);
    item.focus({ preventScroll: true });
    this.viewport.reveal(item);
  }

  #highlight(lineage: Lineage | undefined): void {
    const steps = lineage?.stops.map(({ place: [id] }) => find(`#${id}`)) ?? [];
    markOnly("traced", lineage ? [this.#view, ...steps, ...this.#elementsOf(lineage.carries)] : []);
  }

  #elementsOf(isWanted: (link: Link) => boolean): SVGElement[] {
    const links = this.#plan.linksIn(this.#view.id);
    const drawn = [...this.#view.querySelectorAll<SVGElement>("[data-link]")];
    return drawn.filter(({ dataset }) => isWanted(links[Number(dataset.link)]));
  }
}
