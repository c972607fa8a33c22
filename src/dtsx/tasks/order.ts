// The order that precedence constraints give a container's tasks.
import { unmapped } from "../findings.js";
import { inOrderOfNeed } from "../in-order.js";
import type { Xml } from "../read/xml.js";

export const [EXPRESSION, CONSTRAINT, BOTH, EITHER] = [1, 2, 3, 4];

export interface Link {
  readonly from: Xml;
  readonly to: Xml;
  readonly constraint: Xml;
}

/** One that the importer adds. Its ends are places among their container's tasks, as the package saves them. */
export interface AddedLink {
  readonly from: number;
  readonly to: number;
  readonly reason: string;
}

export interface Order {
  /** Each after those that it waits for. */
  readonly tasks: readonly Xml[];
  readonly links: readonly Link[];
  readonly added: readonly { readonly from: Xml; readonly to: Xml; readonly reason: string }[];
}

export function orderOf(container: Xml, places: readonly AddedLink[]): Order {
  const tasks = container.all("Executable");
  const byId = new Map(
    tasks.flatMap((task) => [task.id, task.get("DTSID") ?? ""].map((id) => [id.toUpperCase(), task])),
  );
  const links = container.all("PrecedenceConstraint").map((constraint) => {
    // The oldest formats name the two ends in elements that look like tasks.
    const end = (side: "From" | "To") => {
      const id =
        constraint.get(side) ??
        constraint
          .all("Executable")
          .find((task) => task.flag("IsFrom") === (side === "From"))
          ?.get("IDREF");
      return (
        byId.get(id?.toUpperCase() ?? "") ??
        unmapped(`A precedence constraint names ${id || "something"}, which is not one of its tasks.`)
      );
    };
    return { from: end("From"), to: end("To"), constraint };
  });
  const added = places.map(({ from, to, reason }) => ({ from: tasks[from], to: tasks[to], reason }));
  return { tasks: inOrderOfNeed(tasks, [...links, ...added], "precedence constraints"), links, added };
}

export const isPlain = ({ constraint }: Link) =>
  constraint.number("EvalOp", CONSTRAINT) === CONSTRAINT && constraint.number("Value") === 0;

/** A sequence would go on after a task that may fail, where a link for success does not. */
export function isChain({ tasks, links }: Order): boolean {
  const follows = (task: Xml, place: number) =>
    place === 0 || links.some(({ from, to }) => to === task && from === tasks[place - 1]);
  const hasErrorHandler = (task: Xml) =>
    task.all("EventHandler").some((handler) => handler.get("EventName") === "OnError");
  return (
    links.length === Math.max(0, tasks.length - 1) &&
    links.every(isPlain) &&
    tasks.every(follows) &&
    !tasks.slice(0, -1).some(hasErrorHandler)
  );
}
