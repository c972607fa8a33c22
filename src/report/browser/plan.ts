import type { Column, Item, Link, PageData, Table, TablePlace } from "./page-data.js";

/** The page's data, by id. */
export class Plan {
  readonly items: readonly Item[];
  readonly #data: PageData;
  readonly #byId: ReadonlyMap<string, Item>;
  readonly #links: readonly Link[];

  constructor(data: PageData) {
    this.items = data.items;
    this.#data = data;
    this.#byId = new Map(data.items.map((item) => [item.id, item]));
    this.#links = Object.values(data.links).flat();
  }

  item(id: string): Item {
    const item = this.#byId.get(id);
    if (item === undefined) throw new Error(`The page has no item ${id}.`);
    return item;
  }

  table([id, index]: TablePlace): Table | undefined {
    return this.item(id).tables?.[index];
  }

  columnsOf({ columns }: Table): Column[] {
    return this.#data.columnLists[columns].map((index) => this.#data.columns[index]);
  }

  linksIn(view: string): readonly Link[] {
    return this.#data.links[view];
  }

  /** The items at the other ends of the links that come to one, or leave it. */
  neighbours(id: string, side: "before" | "after"): { id: string; text: string }[] {
    const [near, far] = side === "before" ? (["to", "from"] as const) : (["from", "to"] as const);
    return this.#links.filter((link) => link[near] === id).map((link) => ({ id: link[far], text: link.text }));
  }
}
