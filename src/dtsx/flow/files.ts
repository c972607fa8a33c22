// Raw files, recordsets, and files in columns.
import { unmapped } from "../findings.js";
import type { Xml } from "../read/xml.js";
import { encodingOf } from "../values/locales.js";
import { columnCode, type Field, isText, typeOfColumn } from "../values/types.js";
import { type Code, call, type Value } from "../write/code.js";
import { ColumnSteps } from "./column-steps.js";
import { targetsOf } from "./load.js";
import { columnOf, dispositionOf, lineageIn, ON_ERROR, type Part } from "./part.js";
import { ignoringRejects } from "./rejects.js";
import { columnsRead, declarationOf, giveRead } from "./sources.js";
import { lineageOf } from "./stream.js";

const WRITE_OPTIONS = [undefined, "createOnce", "append", "truncateAndAppend"];
const IN_VARIABLE = 1;

function rawPath(part: Part): Code {
  part.element.passOver("FileName", "FileNameVariable");
  return call(
    "windowsPath",
    part.element.number("AccessMode") === IN_VARIABLE ? part.variableText("FileNameVariable") : part.path("FileName"),
  );
}

export function rawSource(part: Part): void {
  const columns = columnsRead(part);
  part.note("SSIS's own raw files cannot be read. Rebuild the file by running the flow that writes it.");
  giveRead(part, call("source", call("raw", rawPath(part), declarationOf(columns))), columns);
}

export function rawDestination(part: Part): void {
  const mapped = targetsOf(part);
  const targets =
    mapped.length > 0
      ? mapped
      : part.inputColumns.map((column) => {
          const from = part.source(column);
          return { ...from, name: column.name || (part.pipeline.savedNames.get(lineageIn(column)) ?? from.name), from };
        });
  part.note("The file is in rowfuse's format, which SSIS cannot read. One that SSIS wrote must be rebuilt.");
  part.end(
    part.input.shaped(targets),
    call("raw", rawPath(part), { mode: WRITE_OPTIONS[part.element.number("WriteOption")] }),
  );
}

export function recordsetDestination(part: Part): void {
  const variable = part.scope.variable(part.element.get("VariableName") ?? "");
  const targets = part.inputColumns.map((column, place) => {
    const from = part.source(column);
    // A loop that was converted first has named the columns that it reads.
    variable.fields[place] ??= { name: from.name, type: from.type };
    return { ...variable.fields[place], from };
  });
  part.end(part.input.shaped(targets), variable.recordsetIn(part.scope));
}

export function readerDestination(part: Part): void {
  part.element.passOver("DataReader", "ReadTimeout");
  part.note("No program reads its rows, so they are discarded. To have them, give the flow to collect().");
  part.discard(part.input);
}

/** Paths come from data, so they are held to a folder that each run must name. */
function fileOptions(part: Part, path: Xml, data: Field): Record<string, Value> {
  const { unit } = part.scope;
  const name = unit.parameterName(`${part.name} folder`);
  part.note(`Its files must all be inside one folder. Give that as the parameter "${name}".`);
  const isWide = data.type.name === "NTEXT" || data.type.name === "WSTR";
  return {
    path: part.source(path).name,
    folder: call("windowsPath", unit.parameter(name, undefined)),
    windowsPaths: true,
    encoding: isText(data.type) ? encodingOf(isWide ? 1200 : data.type.codePage || 1252) : undefined,
  };
}

export function importColumn(part: Part): void {
  const steps = new ColumnSteps(part);
  for (const path of part.inputColumns) {
    const column =
      part.outputColumns.find((each) => [each.id, lineageIn(each)].includes(lineageOf(path.get("FileDataColumnID")))) ??
      unmapped("A path has no column to fill.");
    const [id, data] = columnOf(column, steps.stream.freshName(column.name));
    const disposition = dispositionOf(path, "error");
    const options = {
      ...fileOptions(part, path, data),
      expectBom: ((path.flag("ExpectBOM") || column.flag("ExpectBOM")) && data.type.name === "NTEXT") || undefined,
      onError: ON_ERROR[disposition],
    };
    steps.add(data.name, [disposition], "importColumn", data.name, columnCode(typeOfColumn(column)), options);
    steps.stream = steps.stream.knowing([[id, data]]);
  }
  steps.finish("other");
}

export function exportColumn(part: Part): void {
  const steps = new ColumnSteps(part);
  for (const path of part.inputColumns) {
    // The data's own column has the property too, and it names nothing.
    const column = part.inputColumns.find((each) =>
      [each.id, each.get("lineageId")].includes(lineageOf(path.get("FileDataColumnID"))),
    );
    if (column === undefined) continue;
    const [data, disposition] = [part.source(column), dispositionOf(path, "error")];
    part.element.passOver("ForceTruncate");
    const ifExists = path.flag("AllowAppend") ? "append" : path.flag("ForceTruncate") ? "truncate" : undefined;
    const options = {
      ...fileOptions(part, path, data),
      ifExists,
      bom: (path.flag("WriteBOM") && data.type.name === "NTEXT") || undefined,
      onError: disposition === "fail" ? undefined : "redirect",
    };
    const entered = steps.stream;
    steps.add(data.name, [disposition], "exportColumn", data.name, options);
    if (disposition === "ignore") steps.stream = ignoringRejects(part, steps.stream, entered);
  }
  steps.finish("other");
}
