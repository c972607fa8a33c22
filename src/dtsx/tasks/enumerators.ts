// What a Foreach loop goes through.
import { Connection } from "../connection.js";
import { unmapped } from "../findings.js";
import type { Xml } from "../read/xml.js";
import type { Scope } from "../scope.js";
import { literalOf } from "../values/literals.js";
import { hasSecret } from "../values/secrets.js";
import { BOOLEAN, TEXT, typeCode, typeOfVariable } from "../values/types.js";
import type { Variable } from "../values/variable.js";
import { type Code, call, js, member, type Value } from "../write/code.js";
import { assignment } from "./assignments.js";

interface Enumerator {
  readonly items: Value;
  readonly itemName: Code;
  /** The task that gives a variable the value at an index of an item. */
  assign(variable: Variable, index: number): Code;
}

const FILE_FIELDS = ["path", "name", "stem"];
const MOST_COLUMNS = 10_000;
const PLAIN_PATH = /^((?:\/\/?[\w.-]+)(?:\/[\w.-]+)*)(?:\/(@[\w.-]+|text\(\)))?$/;

export function enumeratorOf(element: Xml, scope: Scope): Enumerator {
  const { data } = element;
  switch (data.tag) {
    case "ForEachFileEnumeratorProperties":
      return filesOf(element, scope);
    case "FEEADO":
      if (data.get("EnumType") === "EnumerateAllTables") unmapped("It goes through the tables of a dataset.");
      return recordsOf(scope.variable(data.get("VarName") ?? ""), scope);
    case "FEEFVE":
      return listOf(scope.variable(data.get("VariableName") ?? ""), scope);
    case "FEIEItems":
      return itemsOf(data, scope);
    case "FEENODELIST":
      return nodesOf(data, scope);
    default:
      return unmapped(
        `There is no counterpart of the enumerator ${element.get("CreationName")?.split(",")[0] ?? data.tag}.`,
      );
  }
}

function filesOf(element: Xml, scope: Scope): Enumerator {
  const saved = (name: string) =>
    element.data.children.map((property) => property.get(name)).find((value) => value !== undefined);
  const parameter = scope.unit.parameterName(`${scope.name} folder`);
  const folder = scope.pathSetting("Directory", saved("Folder"), parameter, element);
  const mask = scope.setting("FileSpec", saved("FileSpec") ?? "*", TEXT, element);
  const subfolders = scope.setting("Recurse", saved("Recurse"), BOOLEAN, element) || undefined;
  const field = FILE_FIELDS[Number(element.get("FileNameRetrieval") ?? saved("FileNameRetrievalType") ?? 0)] ?? "path";
  return {
    items: call("windowsFiles", folder, mask, { subfolders }),
    itemName: js`file`,
    assign: (variable) => assignment(variable.setIn(scope), { type: TEXT, code: member(js`file`, field) }),
  };
}

function recordsOf(recordset: Variable, scope: Scope): Enumerator {
  return {
    items: recordset.recordsetIn(scope),
    itemName: js`row`,
    assign(variable, index) {
      if (!Number.isInteger(index) || index < 0 || index > MOST_COLUMNS) unmapped(`It maps the column ${index}.`);
      const target = variable.setIn(scope);
      // A query's columns are known only by the variables that take them.
      recordset.fields[index] ??= { name: `#${index}`, type: target.type };
      const { name, type } = recordset.fields[index];
      return assignment(target, { type, code: member(js`row`, name) }, true);
    },
  };
}

/** Only a script can put a list in a variable. Here that list is a recordset. */
function listOf(list: Variable, scope: Scope): Enumerator {
  scope.unit.findings.note(scope.path, `Its list, ${list.element.name}, is a recordset. Give it a row for each item.`);
  return recordsOf(list, scope);
}

function itemsOf(data: Xml, scope: Scope): Enumerator {
  const rows = data.children.map((item) => item.children);
  const typeAt = (index: number) => typeOfVariable(rows[0]?.[index]?.number("Type", 8) ?? 8, false) ?? TEXT;
  const nameAt = (index: number) => `column${index}`;
  const columns = (rows[0] ?? [data]).map((_, index) => [nameAt(index), typeCode(typeAt(index))]);
  const refuseSecrets = () => unmapped("Its items hold passwords. Read them from a table or a file.");
  if (rows.flat().some((cell) => hasSecret(cell.get("Value") ?? ""))) refuseSecrets();
  const values = rows.map((row) =>
    Object.fromEntries(
      columns.map(([name], index) => [name, literalOf(row[index]?.get("Value") ?? "", typeAt(index), "An item")]),
    ),
  );
  return {
    items: call("rows", values, Object.fromEntries(columns)),
    itemName: js`item`,
    assign(variable, index) {
      if (!columns[index]) unmapped(`Its items have no column ${index}.`);
      if (variable.isSecret) refuseSecrets();
      return assignment(variable.setIn(scope), { type: typeAt(index), code: member(js`item`, nameAt(index)) });
    },
  };
}

/** Only the text of the elements or attributes that a plain path leads to. */
function nodesOf(data: Xml, scope: Scope): Enumerator {
  const source = settingLike(data, /^(Source|Document)(?!.*Type$)/) ?? "";
  const kind = settingLike(data, /^(Source|Document).*Type$/) ?? "";
  const [, row, last = "text()"] = PLAIN_PATH.exec(data.get("OuterXPathString") ?? "") ?? [];
  if (
    row === undefined ||
    !/NodeText/i.test(data.get("EnumerationType") ?? "") ||
    !/Direct/i.test(settingLike(data, /^Outer.*Type$/) ?? "Direct")
  )
    unmapped("A NodeList is mapped only for the text of elements or attributes at a plain path.");
  const document = /Variable/i.test(kind)
    ? { text: scope.read(source).code }
    : /File/i.test(kind)
      ? new Connection(source, scope).path()
      : { text: scope.text(source) };
  const paths = { text: last === "text()" ? ".//text()" : last };
  return {
    items: call("xml", document, { text: typeCode(TEXT) }, { row: row.replace(/^\/\//, ""), paths, allowEmpty: true }),
    itemName: js`item`,
    assign: (variable) => assignment(variable.setIn(scope), { type: TEXT, code: js`item.text` }),
  };
}

/** For settings whose saved names may be shorter than their documented ones. */
const settingLike = ({ attributes }: Xml, name: RegExp) => [...attributes].find(([key]) => name.test(key))?.[1];
