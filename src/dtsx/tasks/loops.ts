import { unmapped } from "../findings.js";
import type { Xml } from "../read/xml.js";
import type { Scope } from "../scope.js";
import { refuseUnreadChanges } from "../unread.js";
import { formulaOf } from "../values/formula.js";
import { BOOLEAN } from "../values/types.js";
import { type Code, call, js, type Value } from "../write/code.js";
import { assignmentOf } from "./assignments.js";
import { enumeratorOf } from "./enumerators.js";

type Body = () => readonly Code[];

export function forLoopOf(scope: Scope, body: Body, limits: Record<string, Value>): Code {
  const [init, next] = ["InitExpression", "AssignExpression"].map((name) => {
    const text = scope.element.get(name)?.trim();
    return text ? assignmentOf(text, scope) : undefined;
  });
  const { using, code } = formulaOf(scope.element.get("EvalExpression") ?? "", scope, { result: BOOLEAN });
  return call(
    "forLoop",
    { init, using, while: code, next, ...limits, overwrites: mayOverwrite(scope) },
    js`() => ${passOf(body(), scope)}`,
  );
}

export function forEachOf(scope: Scope, body: Body, limits: Record<string, Value>): Code {
  const element = scope.element.child("ForEachEnumerator") ?? unmapped("The loop has no enumerator.");
  const { items, itemName, assign } = enumeratorOf(element, scope);
  refuseUnreadChanges(element);
  const assignments = scope.element
    .all("ForEachVariableMapping")
    .map((mapping) => assign(scope.variable(mapping.get("VariableName") ?? ""), mapping.number("ValueIndex")));
  const pass = js`(${assignments.length > 0 ? itemName : js``}) => ${passOf([...assignments.map((task) => scope.added(task)), ...body()], scope)}`;
  return call("forEach", items, pass, { ...limits, overwrites: mayOverwrite(scope) });
}

const passOf = (tasks: readonly Code[], scope: Scope): Value =>
  scope.isWatched ? scope.added(call("sequence", "pass", tasks)) : tasks;

/** SSIS lets each pass replace what the last one wrote. */
function mayOverwrite({ element }: Scope): true | undefined {
  const replaces = (setting: Xml) =>
    (setting.name === "Overwrite" && /true/i.test(setting.text)) || setting.name === "WriteOption";
  const copies = [...element.descendants("FileSystemData"), ...element.descendants("FtpData")].some(
    (task) => task.flag("TaskOverwriteDestFile") || task.flag("TaskOverwriteDest"),
  );
  return (
    copies ||
    element.descendants("PropertyExpression").some(({ name }) => name.startsWith("OverwriteDestination")) ||
    element.descendants("property").some(replaces) ||
    element.descendants("ExecutePackageTask").length > 0 ||
    undefined
  );
}
