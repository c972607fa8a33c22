import { find } from "./dom.js";
import type { Plan } from "./plan.js";

const DIRECTIONS = new Map([
  ["ArrowDown", { x: 0, y: 1 }],
  ["ArrowUp", { x: 0, y: -1 }],
  ["ArrowRight", { x: 1, y: 0 }],
  ["ArrowLeft", { x: -1, y: 0 }],
]);

export const isArrowKey = (key: string): boolean => DIRECTIONS.has(key);

/** Where an arrow key leads: along a link if the graph runs that way, or else to the nearest card on that side. */
export function itemTowards(key: string, from: Element, plan: Plan): Element | undefined {
  const { x, y } = DIRECTIONS.get(key) ?? { x: 0, y: 0 };
  const start = middleOf(from);
  const offsetOf = (item: Element) => {
    const { x: right, y: down } = middleOf(item);
    return {
      item,
      ahead: (right - start.x) * x + (down - start.y) * y,
      aside: Math.abs((right - start.x) * y + (down - start.y) * x),
    };
  };
  const isAlong = from.closest(".sideways, .downwards")?.matches(".sideways") === (x !== 0);
  const neighbours = isAlong ? plan.neighbours(from.id, x + y > 0 ? "after" : "before") : [];
  const linked = neighbours.map(({ id }) => offsetOf(find(`#${id}`)));
  // A container's card is its upper edge, so down from it leads inside.
  const isContainer = from.previousElementSibling?.matches(".container") && y > 0;
  const candidates =
    linked.length > 0 && !isContainer
      ? linked
      : Array.from(from.closest(".graph")?.querySelectorAll(".card") ?? [], offsetOf).filter(({ ahead }) => ahead > 1);
  const distanceOf = ({ ahead, aside }: { ahead: number; aside: number }) =>
    Math.abs(ahead) + aside * (isAlong ? 1 : 8);
  return candidates.sort((a, b) => distanceOf(a) - distanceOf(b)).at(0)?.item;
}

function middleOf(item: Element): { x: number; y: number } {
  const { x, y, width, height } = find(".ring", item).getBoundingClientRect();
  return { x: x + width / 2, y: y + height / 2 };
}
