import { compileWorkflow } from "../../compiler/workflow/compile-workflow.js";
import { describeType } from "../../dsl/columns/column-type.js";
import { printable } from "../../dsl/wording.js";
import type { Parameter } from "../../dsl/workflow/ref.js";
import type { Task } from "../../dsl/workflow/task.js";
import { showValue } from "../../runtime/values/problem.js";
import { LOGIN, MASK } from "../../runtime/values/secrets.js";
import { variableFor } from "../../runtime/workflow/values/inputs.js";
import { tableOf } from "./summary.js";

export function parameterHelp(file: string, task: Task): string {
  const {
    parameters: { open },
    secrecy,
  } = compileWorkflow(task);
  const usage = `Usage: rowfuse run ${printable(file)} [--param NAME=VALUE]... [--params FILE] [options]\n\n`;
  const ending = "\nFor the options, see rowfuse --help.\n";
  if (open.length === 0) return `${usage}${printable(task.name)} has no parameters.\n${ending}`;
  const isSecret = (name: string) => open.some((other) => other.name === name && secrecy.isSecret(other));
  const rows = open.map((parameter) => {
    const { name, type, description = "" } = parameter;
    return [name, describeType(type), defaultOf(parameter, isSecret(name)), variableFor(name), description].map(
      printable,
    );
  });
  const names = [...new Set(rows.map(([name]) => name))];
  // Parameters of one name may differ in type or default, and so stand together.
  const distinct = [...new Map(rows.map((row) => [JSON.stringify(row), row])).values()].sort(
    ([one], [other]) => names.indexOf(one) - names.indexOf(other),
  );
  const note = distinct.length > names.length ? "\nA value sets every parameter of its name.\n" : "";
  return `${usage}${tableOf([["parameter", "type", "default", "environment", ""], ...distinct], () => true)}${note}${ending}`;
}

function defaultOf({ default: value, type }: Parameter, isSensitive: boolean): string {
  if (value === undefined) return `${type.nullable ? "null" : "required"}${isSensitive ? ", sensitive" : ""}`;
  return isSensitive ? MASK : showValue(typeof value === "string" ? value.replace(LOGIN, MASK) : value);
}
