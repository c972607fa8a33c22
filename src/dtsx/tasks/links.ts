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

interface Order {
  /** Each after those that it waits for. */
  readonly tasks: readonly Xml[];
  readonly links: readonly Link[];
}

export function orderOf(container: Xml): Order {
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
  return { tasks: inOrderOfNeed(tasks, links, "precedence constraints"), links };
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
