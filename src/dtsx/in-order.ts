import { unmapped } from "./findings.js";

/** Puts each item after those that lead to it, and otherwise keeps a path's items together. */
export function inOrderOfNeed<Item>(
  items: readonly Item[],
  links: readonly { from: Item; to: Item }[],
  noun: string,
): Item[] {
  const waits = new Map(items.map((item) => [item, 0]));
  const followers = new Map(items.map((item): [Item, Item[]] => [item, []]));
  for (const { from, to } of links) {
    waits.set(to, (waits.get(to) as number) + 1);
    followers.get(from)?.unshift(to);
  }
  const ready = items.filter((item) => waits.get(item) === 0).reverse();
  const ordered: Item[] = [];
  for (let item = ready.pop(); item !== undefined; item = ready.pop()) {
    ordered.push(item);
    for (const next of followers.get(item) as Item[]) {
      const left = (waits.get(next) as number) - 1;
      waits.set(next, left);
      if (left === 0) ready.push(next);
    }
  }
  return ordered.length === items.length ? ordered : unmapped(`Its ${noun} form a cycle.`);
}
