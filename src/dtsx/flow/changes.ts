// The CDC source and splitter.
import { unmapped } from "../findings.js";
import type { Xml } from "../read/xml.js";
import { captureOf, tableOfSource } from "../tasks/change-capture.js";
import { columnText } from "../values/formula.js";
import { columnCode, INTEGER, TEXT, typeOfColumn } from "../values/types.js";
import { call, member } from "../write/code.js";
import { columnOf, lineageIn, type Part } from "./part.js";
import { declarationOf } from "./sources.js";
import { type Column, Stream } from "./stream.js";

const MODES = ["all", "allWithOldValues", "net", "netWithMask", "netWithMerge"];
const [OPERATION, POSITION] = ["__$operation", "__$start_lsn"];
const OPERATION_NUMBER =
  'change_operation == "delete" ? 1 : change_operation == "insert" ? 2 : change_operation == "before" ? 3 : change_operation == "update" ? 4 : 5';

export function changeSource(part: Part): void {
  const { element, scope } = part;
  const capture = captureOf(element.get("StateVariable") ?? "", scope);
  const isOwn = (column: Xml) => !column.name.startsWith("__$");
  const own = part.outputColumns.filter(isOwn).map((saved) => ({ saved, name: saved.name, type: typeOfColumn(saved) }));
  const saved = element.get("CdcProcessingMode") ?? "0";
  const mode =
    MODES[Number(saved)] ??
    MODES.find((name) => name.toLowerCase() === saved.replace("Update", "").toLowerCase()) ??
    unmapped(`Its mode ${saved} is unknown.`);
  part.element.passOver("ReprocessingIndicator");
  const masks = mode === "netWithMask" ? own.map(({ name }) => `${name}_changed`) : [];
  const names = [
    ...own.map(({ name }) => name),
    ...masks,
    "change_operation",
    "change_position",
    "change_time",
    "change_reprocessing",
  ];
  let stream = new Stream(
    call("source", call(member(capture, "changes"), tableOfSource(element), declarationOf(own), { mode })),
    names,
  ).named(part.name);
  const columns = part.outputColumns.flatMap((column): [string, Column][] => {
    const mask = /^__\$(.*?)__?Changed$/.exec(column.name)?.[1];
    if (isOwn(column)) return [columnOf(column)];
    if (mask !== undefined && masks.includes(`${mask}_changed`)) return [columnOf(column, `${mask}_changed`)];
    if (/reprocessing|initial_processing/.test(column.name)) return [columnOf(column, "change_reprocessing")];
    if (column.name === POSITION) {
      stream = stream
        .adding(POSITION, "derive", POSITION, columnCode(TEXT), call("expr", "SUBSTRING(change_position, 3, 20)"))
        .step("convert", POSITION, columnCode({ name: "BYTES" }), { format: "DT_BYTES" });
      return [columnOf(column)];
    }
    if (column.name !== OPERATION) return [];
    stream = stream.adding(OPERATION, "derive", OPERATION, columnCode(INTEGER), call("expr", OPERATION_NUMBER));
    return [columnOf(column)];
  });
  part.give(part.output, stream.knowing(columns));
}

export function changeSplitter(part: Part): void {
  const operation = columnText(
    (part.input.byName(OPERATION) ?? unmapped(`Its input has no column ${OPERATION}.`)).name,
  );
  const bySavedName = new Map(
    Array.from(part.input.columns, ([id, column]) => [part.pipeline.savedNames.get(id), column]),
  );
  const cases = { deletes: call("expr", `${operation} == 1`), inserts: call("expr", `${operation} == 2`) };
  const split = part.hold(part.input.step("conditionalSplit", cases, { name: part.name }));
  for (const [word, name] of Object.entries({ Insert: "inserts", Update: "otherwise", Delete: "deletes" })) {
    const output = part.outputs.find((each) => each.name.startsWith(word));
    const copies = (output?.all("outputColumn") ?? []).flatMap((column) => {
      const from = bySavedName.get(column.name);
      return from ? [[lineageIn(column), from] as const] : [];
    });
    part.give(output, part.input.asOutputOf(split, name).knowing(copies));
  }
}
