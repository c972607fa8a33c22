// What all tasks and containers have: their contents, their controls and their handlers.
import { unmapped } from "../findings.js";
import type { Xml } from "../read/xml.js";
import { isAlwaysDisabled, type Scope } from "../scope.js";
import { refuseUnreadChanges } from "../unread.js";
import { BOOLEAN, INTEGER } from "../values/types.js";
import { type Code, call, chain, js, type Value } from "../write/code.js";
import { workOf } from "./kinds.js";
import { addedLinksTo, linksTo } from "./links.js";
import { forEachOf, forLoopOf } from "./loops.js";
import { isChain, orderOf } from "./order.js";
import { Task, type Work } from "./task.js";

const [NOT_SUPPORTED, SUPPORTED, REQUIRED] = [0, 1, 2];
const [NOT_FORCED, SUCCESS, FAILURE] = [-1, 0, 1];
const HANDLERS: Record<string, [method: string, options?: Value]> = {
  OnPreExecute: [".onStart", { nested: true }],
  OnPostExecute: [".onEnd", { nested: true }],
  OnError: [".onError"],
  OnTaskFailed: [".onError"],
  OnWarning: [".onWarning"],
};
/** The designer's own descriptions only name the kind of task. */
const LEAST_WORDS_IN_A_DESCRIPTION = 6;

interface Contents {
  readonly tasks: readonly Code[];
  /** Whether they run one after another, and so have no links. */
  readonly isInOrder: boolean;
}

/** Declares each task in a container. @param mayBeInOrder Whether the container can be a sequence. */
export function contentsOf(container: Task, mayBeInOrder = true): Contents {
  const { scope } = container;
  const { module } = scope.unit;
  const order = container.attempt(() => orderOf(scope.element, scope.unit.project.addedLinks.within(scope))) ?? {
    tasks: scope.element.all("Executable"),
    links: [],
    added: [],
  };
  const isInOrder = mayBeInOrder && isChain(order);
  const names = new Map<Xml, Code>();
  for (const element of order.tasks) {
    const task = new Task(scope.of(element));
    scope.inner.set(element, task.scope);
    const { code, isNamed } = task.attempt(() => kindOf(task)) ?? placeholderOf(task.scope);
    const controls = [...(isNamed ? [] : [call(".named", task.scope.name)]), ...withControls(task)];
    // Links are the container's, as even a disabled task keeps others waiting.
    const saved = isInOrder
      ? []
      : (container.attempt(() => linksTo(element, order, names, scope), task.scope.name) ?? []);
    const added = addedLinksTo(task.scope, order, names);
    const links = [...saved, ...added.links];
    const forced = task.attempt(() => forcing(task.scope));
    const value = forced
      ? task.finished(forced(chain(code, controls)), links)
      : task.finished(code, [...controls, ...links]);
    names.set(
      element,
      module.define("tasks", task.scope.name, "task", value, [...notesOf(task.scope), ...added.notes]),
    );
  }
  return { tasks: [...names.values()], isInOrder };
}

function kindOf(task: Task): Work {
  const { element, name } = task.scope;
  const type = (element.get("ExecutableType") ?? element.get("CreationName") ?? "").toUpperCase();
  const group = ({ tasks, isInOrder }: Contents, options?: Value) =>
    call(isInOrder ? "sequence" : "parallel", name, tasks, options);
  if (type === "STOCK:SEQUENCE") return { code: group(contentsOf(task), limitsOf(task.scope)), isNamed: true };
  if (type !== "STOCK:FOREACHLOOP" && type !== "STOCK:FORLOOP") return workOf(task);
  if (
    element.all("Executable").length === 0 &&
    element.all("ForEachVariableMapping").length === 0 &&
    type !== "STOCK:FORLOOP"
  )
    return { code: call("sequence", name, []), isNamed: true };
  // The contents are kept even if the loop itself is not mapped.
  let contents: Contents | undefined;
  const body = () => {
    contents ??= contentsOf(task);
    return contents.isInOrder ? contents.tasks : [task.scope.added(group(contents))];
  };
  const loop = task.attempt(() =>
    (type === "STOCK:FORLOOP" ? forLoopOf : forEachOf)(task.scope, body, limitsOf(task.scope)),
  );
  return loop ? { code: loop } : { code: call("sequence", name, body()), isNamed: true };
}

const placeholderOf = ({ name, unit }: Scope): Work => ({
  code: call("scriptTask", name, unit.notPorted),
  isNamed: true,
});

export function limitsOf(scope: Scope): { maxErrors?: Value } {
  const limit = scope.setting("MaximumErrorCount", scope.element.get("MaxErrorCount") ?? "1", INTEGER);
  return { maxErrors: limit === 1 ? undefined : limit === 0 ? Number.POSITIVE_INFINITY : limit };
}

export function notesOf({ element, unit, name }: Scope): string[] {
  const description = element.get("Description")?.trim() ?? "";
  const isOwn = description.split(/\s+/).length >= LEAST_WORDS_IN_A_DESCRIPTION && description !== name;
  return [...(isOwn ? [description] : []), ...(unit.annotations.get(element.id) ?? [])];
}

/** The methods that say when and how it runs. Call it after all else has read its settings. */
export function withControls(task: Task): Code[] {
  const { scope } = task;
  const { element } = scope;
  const controls: Code[] = [];
  const disabled = task.attempt(() => scope.expressionFor("Disable", BOOLEAN));
  if (isAlwaysDisabled(element)) controls.push(call(".disabled"));
  else if (disabled) controls.push(call(".disabled", disabled));
  controls.push(...transactionOf(scope));
  if (!element.flag("DisableEventHandlers"))
    for (const handler of element.all("EventHandler")) controls.push(...handlerOf(handler, task));
  task.attempt(() => refuseForcedFailures(scope));
  task.attempt(() => refuseExecutionValue(scope));
  if (!task.isUnfinished) task.attempt(() => refuseUnreadChanges(element));
  return controls;
}

function transactionOf(scope: Scope): Code[] {
  const options = scope.lineage.map(({ element }) => element.number("TransactionOption", SUPPORTED));
  const [own, around] = [options.pop(), options.findLast((option) => option !== SUPPORTED)];
  if (own === NOT_SUPPORTED && around === REQUIRED) return [call(".outsideTransaction")];
  if (own !== REQUIRED) return [];
  scope.unit.findings.note(
    scope.path,
    "Each database has a transaction of its own, at its default isolation level. There is no DTC.",
  );
  return [call(".inTransaction")];
}

function handlerOf(element: Xml, owner: Task): Code[] {
  const scope = owner.scope.of(element);
  const mayFail = stopsErrors(scope, owner) ? [call(".mayFail")] : [];
  if (element.all("Executable").length === 0) return mayFail;
  owner.scope.inner.set(element, scope);
  const handler = new Task(scope);
  const { tasks, isInOrder } = contentsOf(handler);
  const [method, options] = Object.hasOwn(HANDLERS, scope.name) ? HANDLERS[scope.name] : [".onStart"];
  if (!Object.hasOwn(HANDLERS, scope.name))
    handler.leave({ kind: "unmapped", message: `There is no event like ${scope.name}.` });
  const group = call(
    isInOrder ? "sequence" : "parallel",
    scope.name,
    tasks,
    handler.attempt(() => limitsOf(scope)),
  );
  return [call(method, handler.finished(group, withControls(handler)), options), ...mayFail];
}

function stopsErrors(handler: Scope, owner: Task): boolean {
  const propagate = handler.element.all("Variable").find(({ name }) => name === "Propagate");
  if (!/^(0|false)$/i.test(propagate?.child("VariableValue")?.text.trim() ?? "")) return false;
  const { element, lineage } = owner.scope;
  if (handler.name === "OnError")
    return lineage.length > 1 && !element.flag("FailPackageOnFailure") && !element.flag("FailParentOnFailure");
  const hearsIt = (other: Xml) => other.get("EventName") === handler.name && other.all("Executable").length > 0;
  if (lineage.slice(0, -1).some((around) => around.element.all("EventHandler").some(hearsIt)))
    owner.leave({ kind: "unmapped", message: `Propagate is mapped only for OnError, and not for ${handler.name}.` });
  return false;
}

function refuseExecutionValue(scope: Scope): void {
  const variable = scope.find(scope.element.get("ExecValueVariable") || "-");
  if (variable) unmapped(`It keeps its ExecutionValue in ${variable.element.name}, which is not mapped.`);
}

/** A container that fails at its first error fails with its task anyway. */
function refuseForcedFailures({ element, lineage }: Scope): void {
  const isLenient = (around: readonly Scope[]) =>
    around.some((scope) => scope.element.number("MaxErrorCount", 1) !== 1);
  if (element.flag("FailPackageOnFailure") && isLenient(lineage.slice(0, 1)) && lineage.length > 1)
    unmapped("FailPackageOnFailure is not mapped where the package allows more than one error.");
  if (element.flag("FailParentOnFailure") && isLenient(lineage.slice(-2, -1)))
    unmapped("FailParentOnFailure is not mapped where the parent allows more than one error.");
}

/** ForceExecutionResult decides only how the links from a task see it. Its errors count all the same. */
function forcing(scope: Scope): ((task: Code) => Code) | undefined {
  const { element, name } = scope;
  const result = element.number("ForceExecutionResult", NOT_FORCED);
  if (result === NOT_FORCED || isAlwaysDisabled(element)) return undefined;
  if (result === SUCCESS)
    return (task) =>
      scope.added(call("parallel", `${name}, as a success`, [task], { maxErrors: Number.POSITIVE_INFINITY }));
  if (result !== FAILURE) unmapped("ForceExecutionResult is mapped only for Success and Failure.");
  const fail = call("scriptTask", "fail", js`() => {\nthrow new Error("Its result is forced to be a failure.");\n}`);
  return (task) => scope.added(call("sequence", `${name}, as a failure`, [task, scope.added(fail)]));
}
