import type { Xml } from "../read/xml.js";
import { typeCode } from "../values/types.js";
import { call, member } from "../write/code.js";
import { assignment } from "./assignments.js";
import type { Task, Work } from "./task.js";

/** The designer writes the rest. */
export const isOwnCode = (name: string): boolean =>
  /\.(cs|vb|vbs|vsaitem)$/i.test(name) && !/^(Properties|My Project)\\|(Buffer|Component)Wrapper\./i.test(name);

export const languageOf = (name = "VisualBasic"): string => (/CSharp/i.test(name) ? "C#" : "VB");

const COMMON_SYSTEM_VALUE = /^System::((Package|Task|Machine|User)Name|StartTime|ExecutionInstanceGUID)$/;

const listed = (data: Xml, setting: string) =>
  (data.get(setting) ?? "").split(",").filter((name) => name.trim() !== "");

/** A placeholder that is given the variables that the script reads, and whose results set those that it writes. */
export function scriptTaskOf(task: Task): Work {
  const { scope } = task;
  const { unit, element, name } = scope;
  const { data } = element;
  const items = element.descendants("ProjectItem").filter((item) => isOwnCode(item.name));
  const activeX = data.get("ScriptText");
  const files = unit.saveScript(
    name,
    activeX ? [["script.vbs", activeX]] : items.map((item) => [item.name, item.text]),
  );
  task.leave({ kind: "script", message: `Port its ${languageOf(data.get("Language"))} script.` }, undefined, files);

  const hasValue = (reference: string) => scope.find(reference)?.type !== undefined;
  const written = listed(data, "ReadWriteVariables").filter(
    (reference) => hasValue(reference) && !reference.includes("$"),
  );
  const read = [...listed(data, "ReadOnlyVariables"), ...listed(data, "ReadWriteVariables")]
    .filter((reference) => hasValue(reference) || COMMON_SYSTEM_VALUE.test(reference.trim()))
    .map((reference) => scope.read(reference.trim()).code);
  const results = written.map((reference) => scope.variable(reference).setIn(scope));
  const using = read.length > 0 ? new Map(read.map((code) => [code.text, code])) : undefined;
  const result = results.length > 0 ? new Map(results.map(({ code, type }) => [code.text, typeCode(type)])) : undefined;
  const script = call("scriptTask", name, ...(using || result ? [{ using, result }] : []), unit.notPorted);
  if (result === undefined) return { code: script, isNamed: true };
  const held = unit.module.define("tasks", `${name} script`, "task", script);
  const assignments = results.map((target) =>
    assignment(target, { ...target, code: member(member(held, "result"), target.code.text) }),
  );
  return { code: scope.asOneTask([held, ...assignments]), isNamed: true };
}
