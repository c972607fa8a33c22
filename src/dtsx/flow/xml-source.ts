import { DEFAULT_LOCALE } from "../../../runtime/conversions/locale.js";
import type { Xml } from "../read/xml.js";
import { columnCode, isText, kindOf, TEXT } from "../values/types.js";
import { call, js, member } from "../write/code.js";
import { camelCase, Names } from "../write/names.js";
import type { Part } from "./part.js";
import { columnsRead, declarationOf, giveRead } from "./sources.js";
import { Stream } from "./stream.js";

const [PATH_IN_VARIABLE, TEXT_IN_VARIABLE] = [1, 2];
const OWN_TEXT = "own text";

const rowsetOf = (output: Xml) => output.get("RowsetID") ?? output.name.replace(/ Error Output$/, "");
const elementOf = (output: Xml) => rowsetOf(output).replace(/^\{[^}]*\}/, "");
const idOf = (output: Xml) => `${elementOf(output)}_Id`;

export function xmlSource(part: Part): void {
  const mode = part.element.number("AccessMode");
  const document =
    mode === TEXT_IN_VARIABLE
      ? { text: part.variableText("XMLDataVariable") }
      : call("windowsPath", mode === PATH_IN_VARIABLE ? part.variableText("XMLDataVariable") : part.path("XMLData"));
  part.element.passOver("XMLData", "XMLDataVariable", "XMLSchemaDefinition", "UseInlineSchema", "XMLIntegerMapping");
  const isNeeded = (output: Xml) =>
    part.isConnected(output) ||
    part.outputs.some(
      (other) => part.isConnected(other) && other.all("outputColumn").some(({ name }) => name === idOf(output)),
    );
  const keys = new Names("", ["errors"]);
  const tables = part.outputs.filter(isNeeded).map((output) => ({
    output,
    key: keys.fresh(camelCase(elementOf(output), "table")),
    ...tableOf(part, output),
  }));
  if (tables.length === 0) return;
  const options = { name: part.name, allowEmpty: true };
  const read = part.define(
    part.name,
    "tables",
    call("xmlTables", document, new Map(tables.map(({ key, table }) => [key, table])), options),
  );
  for (const { output, columns, key, table } of tables) {
    const errors = part.element
      .all("output")
      .find((other) => other.flag("isErrorOut") && rowsetOf(other) === rowsetOf(output));
    let rows = new Stream(member(read, key), [...table.columns.keys()]);
    const text = columns.find(({ name }) => name === "text");
    if (text) {
      const own = member(js`row`, OWN_TEXT);
      const otherwise = isText(text.type) ? js`(${own}?.trim() ? ${own} : null)` : own;
      rows = rows.step("derive", text.name, columnCode(text.type), js`(row) => row.text ?? ${otherwise}`);
    }
    giveRead(part, rows, columns, { output, errors, locale: DEFAULT_LOCALE });
  }
}

function tableOf(part: Part, output: Xml) {
  const row = elementOf(output);
  // A timestamp may have an offset, which only a conversion takes away.
  const columns = columnsRead(part, output, () => TEXT).map((column) =>
    kindOf(column.type) === "timestamp" ? { ...column, type: TEXT } : column,
  );
  const named = (isIt: (name: string) => boolean) => columns.find(({ name }) => isIt(name))?.name;
  const declared = declarationOf(columns);
  // SSIS calls an element's own text "text", which may as well be a child's name. So both are read.
  const eitherText = declared.get("text");
  if (eitherText) declared.set(OWN_TEXT, eitherText);
  const text = eitherText ? OWN_TEXT : named((name) => [`${row}_text`, `${row}_Text`, row].includes(name));
  const table = {
    row,
    columns: declared,
    paths: text && { [text]: "text()" },
    id: named((name) => name === idOf(output)),
    parentId: named((name) => name !== idOf(output) && part.outputs.map(idOf).includes(name)),
  };
  return { columns, table };
}
