// Typed stand-ins for components that are left to finish, so that the rest of the flow is converted and checked.
import type { Xml } from "../read/xml.js";
import { isOwnCode, languageOf } from "../tasks/script-task.js";
import type { Task } from "../tasks/task.js";
import { columnCode, INTEGER } from "../values/types.js";
import { call } from "../write/code.js";
import { columnOf, isSynchronous, type Part } from "./part.js";
import { Stream } from "./stream.js";

const NOTHING = new Stream(call("rows"), []);

export function scriptComponent(part: Part, task: Task): void {
  const { element, scope, name } = part;
  // Each file is a name, in later formats an encoding, and then its text.
  const pieces =
    element
      .property("SourceCode")
      ?.descendants("arrayElement")
      .map(({ text }) => text) ?? [];
  const size = /^UTF/.test(pieces[1] ?? "") ? 3 : 2;
  const files = pieces.flatMap((file, place) =>
    place % size === 0 && isOwnCode(file) ? [[file, pieces[place + size - 1] ?? ""] as const] : [],
  );
  const message = `Port its ${languageOf(element.get("ScriptLanguage"))} script.`;
  task.leave({ kind: "script", message }, name, scope.unit.saveScript(name, files));
  part.passOverAll();
  standIn(part);
}

function declaredIn(output: Xml, before: Stream) {
  const names: string[] = [];
  const columns = output.all("outputColumn").map((column) => {
    names.push(before.freshName(column.name, names));
    return columnOf(column, names.at(-1));
  });
  return { names, columns, declared: new Map(columns.map(([, { name, type }]) => [name, columnCode(type)])) };
}

export function standIn(part: Part): Part {
  const { notPorted } = part.scope.unit;
  const outputs = part.element.all("output").filter((output) => part.isConnected(output));
  const [first, ...others] = part.inputs.map(({ stream }) => stream);
  const input = first && outputs.length > 1 ? part.hold(first, `${part.name} input`) : first;
  for (const stream of others) part.discard(stream);
  if (input && outputs.length === 0)
    part.sinks.push(part.hold(input.step("script", { row: notPorted }).named(part.name)).code);
  for (const output of outputs) {
    const passesOn = input !== undefined && isSynchronous(output);
    const { names, columns, declared } = declaredIn(output, passesOn ? input : NOTHING);
    if (!passesOn && declared.size === 0) declared.set("row", columnCode(INTEGER));
    const stream = passesOn
      ? input.step("script", declared, notPorted).withNames([...input.names, ...names])
      : (
          input?.step("script", { columns: declared, row: notPorted }) ??
          new Stream(call("script", { columns: declared, rows: notPorted }), [])
        ).withNames([...declared.keys()]);
    part.give(output, stream.named(part.name).knowing(columns, !passesOn));
  }
  return part;
}

/** A path may leave an output that no row is ever sent to, such as an error output of a component that fails instead. */
export function emptyOutputs(part: Part): void {
  for (const output of part.element.all("output").filter((each) => part.isConnected(each) && !part.streams.has(each))) {
    const passed = isSynchronous(output) ? [...(part.inputs[0]?.stream.columns ?? [])] : [];
    const before = NOTHING.withNames(passed.map(([, { name }]) => name));
    const columns = [...passed, ...declaredIn(output, before).columns];
    const declared = new Map(columns.map(([, { name, type }]) => [name, columnCode(type)]));
    if (declared.size === 0) declared.set("row", columnCode(INTEGER));
    part.give(output, new Stream(call("source", call("rows", [], declared)), [...declared.keys()]).knowing(columns));
  }
}
