// Precedence constraints.
import { unmapped } from "../findings.js";
import { inOrderOfNeed } from "../in-order.js";
import type { Xml } from "../read/xml.js";
import type { Scope } from "../scope.js";
import { formulaOf } from "../values/formula.js";
import { BOOLEAN } from "../values/types.js";
import { type Code, call, type Value } from "../write/code.js";

const [EXPRESSION, CONSTRAINT, BOTH, EITHER] = [1, 2, 3, 4];
const OUTCOMES = [undefined, "failure", "completion"];

interface Link {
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

interface Order {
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

const isPlain = ({ constraint }: Link) =>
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

export function linksTo(task: Xml, { links }: Order, names: ReadonlyMap<Xml, Code>, container: Scope): Code[] {
  const own = links.filter(({ to }) => to === task);
  const nameOf = ({ from }: Link) => names.get(from) as Code;
  if (own.length > 1 && own.some(({ constraint }) => !constraint.flag("LogicalAnd"))) {
    const options = own.map((link) => optionsOf(link, container));
    const using = new Map(options.flatMap((each) => [...(each.using ?? [])]));
    const choices = own.map((link, place) =>
      isPlain(link) ? nameOf(link) : { task: nameOf(link), ...options[place], using: undefined },
    );
    return [call(".afterAny", choices, { using: using.size > 0 ? using : undefined })];
  }
  const plain = own.filter(isPlain).map(nameOf);
  return [
    ...(plain.length > 0 ? [call(".after", plain.length === 1 ? plain[0] : plain)] : []),
    ...own.filter((link) => !isPlain(link)).map((link) => call(".after", nameOf(link), optionsOf(link, container))),
  ];
}

/** Gives the added links to a task, which hold however the earlier one ends, and the comments that say why. */
export function addedLinksTo(task: Scope, { links, added }: Order, names: ReadonlyMap<Xml, Code>) {
  const own = added.filter(({ to }) => to === task.element);
  const notes = own.map(
    ({ from, reason }) =>
      `It waits for "${from.name.trim()}" because ${reason}. The package does not link them, so SSIS may run either first.`,
  );
  for (const note of notes) task.unit.findings.note(task.path, note);
  const linkFrom = (from: Xml) =>
    call(".after", names.get(from) as Code, {
      on: "completion",
      orSkipped: links.some(({ to }) => to === from) || undefined,
    });
  return { links: own.map(({ from }) => linkFrom(from)), notes };
}

function optionsOf(
  { constraint }: Link,
  container: Scope,
): { using?: ReadonlyMap<string, Code> } & Record<string, Value> {
  const [mode, outcome] = [constraint.number("EvalOp", CONSTRAINT), constraint.number("Value")];
  if (!(outcome in OUTCOMES) || ![EXPRESSION, CONSTRAINT, BOTH, EITHER].includes(mode))
    unmapped("A precedence constraint is of an unknown kind.");
  const on = mode === EXPRESSION ? "completion" : OUTCOMES[outcome];
  if (mode === CONSTRAINT) return { on };
  const { using, code } = formulaOf(constraint.get("Expression") ?? "", container, { result: BOOLEAN });
  return { on, using, [mode === EITHER ? "orWhen" : "when"]: code };
}
