import { Connection } from "../connection.js";
import { unmapped } from "../findings.js";
import type { Xml } from "../read/xml.js";
import type { Scope } from "../scope.js";
import { type Code, call } from "../write/code.js";
import type { Work } from "./task.js";

const textAt = (holder: Xml, tag: string) => holder.child(tag)?.text.trim() ?? "";

export function childPackageOf(scope: Scope): Work {
  const { data } = scope.element;
  const child = scope.surroundings.neighbours.child(pathOf(scope), scope);
  scope.child = child;
  const params = new Map<string, Code>();
  for (const [variable, name] of child.surroundings.fromParent)
    if (scope.find(name) ?? scope.inherited(name))
      params.set(variable.parameterName, scope.read(name, variable.isSecret).code);
  for (const binding of data.all("ParameterAssignment")) {
    const name = textAt(binding, "ParameterName");
    const parameter = child.find(`$Package::${name}`);
    if (parameter === undefined)
      scope.unit.findings.warn(
        scope.path,
        `The package that it runs has no parameter ${name}, so that binding is left out.`,
      );
    else
      params.set(
        parameter.parameterName,
        scope.read(textAt(binding, "BindedVariableOrParameterName"), parameter.isSecret).code,
      );
  }
  return {
    code: call("childWorkflow", scope.unit.module.import(child.unit.module, "default"), Object.fromEntries(params)),
  };
}

function pathOf(scope: Scope): string {
  const { element } = scope;
  const isInProject = /true|1/i.test(textAt(element.data, "UseProjectReference"));
  const connection = isInProject ? undefined : new Connection(textAt(element.data, "Connection"), scope);
  const isFile = connection?.kind === "FILE";
  const saved = isFile ? connection.saved : (element.get("PackageName") ?? textAt(element.data, "PackageName"));
  const computed = (
    isFile ? connection.element.expression("ConnectionString") : element.expression("PackageName")
  )?.text.trim();
  if (computed)
    return (
      fixedNameIn(computed, saved) ??
      unmapped("An expression picks the package that it runs. Import each one, and choose with .when().")
    );
  if (saved !== "") return saved;
  return unmapped(connection?.kind === "" ? `Its connection, ${connection.name}, is missing.` : "It names no package.");
}

/** Most such expressions choose only the folder. */
function fixedNameIn(expression: string, saved: string): string | undefined {
  const [, folder, name] = /^[^?]*"([^"]*[\\/])?([^"\\/]+\.dtsx)"$/i.exec(expression) ?? [];
  return folder !== undefined || saved.split(/[\\/]/).at(-1) === name ? name : undefined;
}
