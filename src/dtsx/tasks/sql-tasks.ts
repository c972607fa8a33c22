import { Connection } from "../connection.js";
import { unmapped } from "../findings.js";
import type { Xml } from "../read/xml.js";
import type { Scope } from "../scope.js";
import { SECRET_NAME } from "../values/secrets.js";
import { type Bindings, statementOf } from "../values/statement.js";
import { Code, call, member } from "../write/code.js";
import { type Work, withTimeout } from "./task.js";

export function executeSqlOf(scope: Scope): Work {
  const { data } = scope.element;
  const connection = new Connection(data.get("Connection"), scope);
  const database = connection.database();
  const isByName = /^ADO\.NET(?!.*(Odbc|OleDb))/i.test(connection.element.get("CreationName") ?? "");
  const bindings = bindingsOf(data, isByName, scope);
  const text = textOf(scope);
  const statement = statementOf(data.flag("IsStoredProc") ? procedureCall(text, data) : text, bindings, scope);
  const code = call(member(database, "execute"), statement, resultsOf(data, scope));
  return { code: withTimeout(code, data.number("TimeOut")) };
}

function textOf(scope: Scope): string | Code {
  const { element } = scope;
  const kind = element.data.get("SqlStmtSourceType") ?? "DirectInput";
  const saved = element.get("SqlStatementSource") ?? element.data.get("SqlStatementSource") ?? "";
  element.data.passOver("SqlStatementSource");
  if (kind === "Variable") return scope.read(saved).code;
  if (kind !== "FileConnection") return scope.expressionFor("SqlStatementSource") ?? saved;
  return call("fileText", new Connection(saved, scope).path());
}

function bindingsOf(data: Xml, isByName: boolean, scope: Scope): Bindings {
  const bindings = data.all("ParameterBinding").map((binding) => {
    const variable = binding.get("DtsVariableName") ?? "";
    const name = (binding.get("ParameterName") ?? "").replace(/^@/, "");
    const isInput = (binding.get("ParameterDirection") ?? "Input") === "Input";
    const code = isInput
      ? scope.read(variable, SECRET_NAME.test(name)).code
      : call("sql.output", scope.variable(variable).setIn(scope).code);
    return [name, code] as const;
  });
  if (isByName) return new Map(bindings);
  const areNumbered = bindings.every(([name]) => /^\d+$/.test(name));
  return (areNumbered ? bindings.sort(([one], [other]) => Number(one) - Number(other)) : bindings).map(
    ([, code]) => code,
  );
}

function procedureCall(name: string | Code, data: Xml): string {
  if (name instanceof Code) unmapped("The name of its procedure is not a constant.");
  const named = (direction: RegExp) =>
    data
      .all("ParameterBinding")
      .filter((binding) => direction.test(binding.get("ParameterDirection") ?? "Input"))
      .map((binding) => `@${binding.get("ParameterName")?.replace(/^@/, "")}`);
  const args = [
    ...named(/^Input/).map((each) => `${each} = ${each}`),
    ...named(/^Output/).map((each) => `${each} = ${each} output`),
  ];
  return `exec ${named(/^Return/).map((each) => `${each} = `)}${name} ${args.join(", ")}`;
}

function resultsOf(data: Xml, scope: Scope) {
  const kind = data.get("ResultType")?.replace("ResultSetType_", "") ?? "None";
  const bindings = data
    .all("ResultBinding")
    .map((binding) => [binding.get("ResultName") ?? "", scope.variable(binding.get("DtsVariableName") ?? "")] as const);
  if (kind === "None" || bindings.length === 0) return undefined;
  if (kind === "Rowset") return { into: bindings[0][1].recordsetIn(scope) };
  if (kind !== "SingleRow") unmapped(`A result of the kind ${kind} is not mapped.`);
  if (new Set(bindings.map(([name]) => name)).size < bindings.length)
    unmapped("One column of its result goes to several variables.");
  return {
    sets: new Map(
      bindings.map(([name, variable]) => [name.trim().replace(/^\d+$/, "#$&"), variable.setIn(scope).code]),
    ),
  };
}
