// The OLE DB, ADO NET, ODBC and SQL Server components. Excel's are the same but for their connection.
import { unmapped } from "../findings.js";
import { markerCount, statementOf, tableNameOf } from "../values/statement.js";
import { columnCode } from "../values/types.js";
import { Code, call, js, member, type Value } from "../write/code.js";
import { excelDestination, excelSource, type Subject } from "./excel.js";
import { load } from "./load.js";
import { dispositionOf, lineageIn, type Part } from "./part.js";
import { giveRejects, ignoringRejects, withRejects } from "./rejects.js";
import { columnsRead, declarationOf, giveRead } from "./sources.js";
import type { Stream } from "./stream.js";

const TABLE_SETTINGS = ["OpenRowset", "TableOrViewName", "TableName", "BulkInsertTableName"];
const MODE_SETTINGS = [...TABLE_SETTINGS, "OpenRowsetVariable", "SqlCommand", "SqlCommandVariable", "ParameterMapping"];
const [TABLE, TABLE_IN_VARIABLE, QUERY, QUERY_IN_VARIABLE] = [0, 1, 2, 3];
const [FAST_LOAD, FAST_LOAD_IN_VARIABLE] = [3, 4];

const tableOf = (part: Part) =>
  part.text(TABLE_SETTINGS.find((setting) => part.element.get(setting) !== undefined) ?? "OpenRowset");

const nameOf = (text: string | Code) => (text instanceof Code ? text : tableNameOf(text));

export function tableSource(part: Part): void {
  const isOdbc = part.element.get("TableName") !== undefined;
  const mode = part.element.number("AccessMode", QUERY) * (isOdbc ? QUERY : 1);
  const subjects: Record<number, () => Subject> = {
    [TABLE]: () => ({ kind: "table", text: tableOf(part) }),
    [TABLE_IN_VARIABLE]: () => ({ kind: "table", text: part.variableText("OpenRowsetVariable") }),
    [QUERY_IN_VARIABLE]: () => ({ kind: "query", text: part.variableText("SqlCommandVariable") }),
  };
  const subject = subjects[mode]?.() ?? { kind: "query", text: part.text("SqlCommand") };
  part.element.passOver(...MODE_SETTINGS);
  const { connection, scope } = part;
  if (connection.kind === "EXCEL") {
    excelSource(part, subject);
    return;
  }
  const mapping = part.element.get("ParameterMapping") ?? "";
  // A mapping outlives the markers that it was for.
  const markers = subject.kind === "table" ? 0 : subject.text instanceof Code ? undefined : markerCount(subject.text);
  const bindings = [...mapping.matchAll(/",\s*([^;]+)/g)]
    .slice(0, markers)
    .map(([, variable]) => scope.read(variable).code);
  if (/:(In)?Output"/i.test(mapping)) unmapped("A source's output parameters are not mapped.");
  const columns = columnsRead(part);
  const what = subject.kind === "table" ? nameOf(subject.text) : statementOf(subject.text, bindings, scope);
  const endpoint = call(member(connection.database(), subject.kind), what, declarationOf(columns));
  giveRead(part, call("source", part.define(`${part.name} ${subject.kind}`, subject.kind, endpoint)), columns);
}

export function tableDestination(part: Part): void {
  const mode = part.element.number("AccessMode");
  const isInVariable =
    part.element.get("OpenRowsetVariable") !== undefined && [TABLE_IN_VARIABLE, FAST_LOAD_IN_VARIABLE].includes(mode);
  const table = isInVariable
    ? part.variableText("OpenRowsetVariable")
    : mode === QUERY
      ? tableOfQuery(part.text("SqlCommand"))
      : tableOf(part);
  // A limit that is not set is -1.
  const limits = ["BulkInsertFirstRow", "BulkInsertLastRow", "BulkInsertMaxErrors"];
  const limit = limits.find((setting) => part.element.number(setting) > 0);
  if (limit) unmapped(`It has the setting ${limit}, which is not mapped.`);
  part.element.passOver(...MODE_SETTINGS);
  if (part.connection.kind === "EXCEL") excelDestination(part, table);
  else
    load(
      part,
      call(member(part.connection.database(), "table"), nameOf(table), loadOptionsOf(part, mode >= FAST_LOAD)),
    );
}

function tableOfQuery(query: string | Code): string {
  const [, table] =
    /^\s*select\s[^()]*?\sfrom\s+((?:\[[^\]]*\]|[\w.$])+)\s*;?\s*$/is.exec(query instanceof Code ? "" : query) ??
    unmapped("It loads through a query that is more than a table's columns.");
  return table;
}

function loadOptionsOf({ element, scope }: Part, isFast: boolean): Code {
  const hints = element.get("FastLoadOptions") ?? "";
  const [keepNulls, keepIdentity] = ["Nulls", "Identity"].map(
    (what) => element.flag(`FastLoadKeep${what}`) || element.flag(`BulkInsertKeep${what}`),
  );
  const has = (hint: string, setting: string) =>
    hints.toUpperCase().includes(hint) || element.flag(`BulkInsert${setting}`);
  const isBulk = isFast || element.get("BulkInsertTableName") !== undefined;
  const bulk = {
    keepNulls,
    keepIdentity,
    checkConstraints: has("CHECK_CONSTRAINTS", "CheckConstraints"),
    fireTriggers: has("FIRE_TRIGGERS", "FireTriggers"),
    tableLock: has("TABLOCK", "Tablock"),
  };
  const options = Object.entries({ ...(isBulk ? bulk : { keepIdentity: false }), rounds: true });
  return scope.unit.module.constant(isBulk ? "fast load" : "plain load", Object.fromEntries(options));
}

export function command(part: Part): void {
  const text = part.text("SqlCommand");
  const externals = part.port.all("externalMetadataColumn");
  // A procedure's return value is listed whether or not it has a marker.
  const hasSpare =
    externals[0]?.name === "@RETURN_VALUE" && (text instanceof Code || markerCount(text) < externals.length);
  const results = new Map<string, Value>();
  let stream: Stream = part.input;
  const bindings = externals.slice(hasSpare ? 1 : 0).map((external) => {
    const column =
      part.inputColumns.find((each) => part.externalOf(each, part.port) === external) ??
      unmapped(`No column fills its parameter ${external.name}.`);
    const from = part.source(column);
    if (column.get("usageType") !== "readWrite") return member(js`row`, from.name);
    const name = stream.freshName(from.name);
    results.set(name, columnCode(from.type));
    stream = stream.withNames([...stream.names, name]).knowing([[lineageIn(column), { name, type: from.type }]]);
    return member(js`out`, name);
  });
  const disposition = dispositionOf(part.port, "error");
  const statement = statementOf(text, bindings, part.scope);
  const options = {
    outputs: results.size > 0 ? results : undefined,
    onError: disposition === "fail" ? undefined : "redirect",
  };
  const write = results.size > 0 ? js`(row, out) => ${statement}` : js`(row) => ${statement}`;
  const step = stream.step("sqlCommand", part.connection.database(), write, options).named(part.name);
  const [rows, rejects] = disposition === "redirect" ? withRejects(part, step, part.input) : [step];
  part.give(part.output, disposition === "ignore" ? ignoringRejects(part, rows, part.input) : rows);
  giveRejects(part, rejects ? [rejects] : [], "command");
}
