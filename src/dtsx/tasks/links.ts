// Writes precedence constraints as links.
import { unmapped } from "../findings.js";
import type { Xml } from "../read/xml.js";
import type { Scope } from "../scope.js";
import { formulaOf } from "../values/formula.js";
import { BOOLEAN } from "../values/types.js";
import { type Code, call, type Value } from "../write/code.js";
import { BOTH, CONSTRAINT, EITHER, EXPRESSION, isPlain, type Link, type Order } from "./order.js";

const OUTCOMES = [undefined, "failure", "completion"];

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
