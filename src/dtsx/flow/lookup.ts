import { unmapped } from "../findings.js";
import { embeddedXml, unescaped, type Xml } from "../read/xml.js";
import { SQL_SERVER_COLLATION } from "../values/locales.js";
import { statementOf } from "../values/statement.js";
import { columnCode, isText, kindOf, type SsisType, typeOfColumn, unbounded } from "../values/types.js";
import { type Code, call, member, type Value } from "../write/code.js";
import { excelReference } from "./excel.js";
import { hasEditedQuery, lookupByQuery } from "./lookup-query.js";
import { dispositionOf, lineageIn, type Part } from "./part.js";
import { giveRejects, withRejects } from "./rejects.js";
import type { Column } from "./stream.js";

const [FULL_CACHE, CACHE_CONNECTION] = [0, 1];

/** Its columns' types. The oldest format does not save them. */
export function referenceTypes(component: Xml): Map<string, SsisType> {
  const columns = embeddedXml(unescaped(component.get("ReferenceMetadataXml"))).descendants("referenceColumn");
  return new Map(
    columns
      .filter((column) => /^DT_|^\d/.test(column.get("dataType") ?? ""))
      .map((column) => [column.name, typeOfColumn(column)]),
  );
}

export function lookup(part: Part): void {
  const { element, input } = part;
  const saved = referenceTypes(element);
  const declared = new Map<string, SsisType>();
  const add = new Map<string, string>();
  const added = [...part.outputColumns, ...part.inputColumns].flatMap((column): [string, Column][] => {
    const from = column.get("CopyFromReferenceColumn");
    if (!from) return [];
    const old = column.tag === "inputColumn" ? part.source(column) : undefined;
    const [name, type] = [
      input.freshName(old?.name ?? column.name, [...add.keys()]),
      old?.type ?? typeOfColumn(column),
    ];
    add.set(name, from);
    declared.set(from, type);
    return [[lineageIn(column), { ...old, name, type }]];
  });
  const keys = part.inputColumns.flatMap((column) =>
    column.get("JoinToReferenceColumn")
      ? [[part.source(column), column.get("JoinToReferenceColumn") as string] as const]
      : [],
  );
  if (keys.length === 0) unmapped("It has no key.");
  for (const [{ type }, name] of keys) {
    const theirs = declared.get(name) ?? saved.get(name) ?? type;
    declared.set(name, unbounded(kindOf(theirs) === kindOf(type) ? theirs : type));
  }

  const [match, noMatch] = part.outputs;
  const onMiss = element.number("NoMatchBehavior") === 1 ? "noMatch" : dispositionOf(match, "error");
  part.element.passOver("SqlCommandParam", "ParameterMap", "SqlCommand", "CachePolicy");
  if (
    element.number("CacheType") !== FULL_CACHE &&
    element.number("ConnectionType") !== CACHE_CONNECTION &&
    hasEditedQuery(part)
  ) {
    lookupByQuery(
      part,
      added.map(([id, column]) => ({ ...column, id, from: add.get(column.name) as string })),
      onMiss,
    );
    return;
  }
  const { reference, options } = referenceOf(
    part,
    declared,
    keys.some(([{ type }]) => isText(type)),
  );
  const step = input
    .step("lookup", reference, {
      on: Object.fromEntries(keys.map(([{ name }, theirs]) => [name, theirs])),
      add: add.size === 0 ? undefined : [...add].every(([name, from]) => name === from) ? [...add.keys()] : add,
      noMatch: { noMatch: "redirect", ignore: "null", fail: undefined, redirect: undefined }[onMiss],
      onError: onMiss === "redirect" ? "redirect" : undefined,
      ...options,
    })
    .named(part.name)
    .withNames([...input.names, ...add.keys()])
    .knowing(added);
  const [rows, rejects] = onMiss === "redirect" || onMiss === "noMatch" ? withRejects(part, step, input) : [step];
  part.give(match, rows);
  if (onMiss === "noMatch") part.give(noMatch, input.asOutputOf(rows, "noMatch"));
  giveRejects(part, onMiss === "redirect" && rejects ? [rejects] : [], "lookup");
}

function referenceOf(
  part: Part,
  columns: ReadonlyMap<string, SsisType>,
  hasTextKey: boolean,
): { reference: Code; options: Record<string, Value> } {
  const { element, scope, connection } = part;
  const isFull = element.number("CacheType") === FULL_CACHE;
  if (element.number("ConnectionType") === CACHE_CONNECTION) return { reference: connection.cache(), options: {} };
  const declaration = new Map(Array.from(columns, ([name, type]) => [name, columnCode(type)]));
  const query =
    connection.kind === "EXCEL"
      ? excelReference(part, columns, referenceTypes(element))
      : call(member(connection.database(), "query"), statementOf(part.text("SqlCommand"), [], scope), declaration);
  const duplicates = element.flag("TreatDuplicateKeysAsError") ? undefined : "first";
  // Without a full cache the database compares, as SQL Server's usual collation does here.
  const options = isFull
    ? { matchNulls: true, cache: connection.kind === "EXCEL" ? undefined : "full" }
    : { collation: hasTextKey ? SQL_SERVER_COLLATION : undefined };
  if (!isFull && hasTextKey)
    part.note(
      "Its keys are compared without regard to case or trailing spaces, as under SQL Server's default collation.",
    );
  if (!isFull && isWrittenByFlow(part))
    part.note("It does not see the rows that its own data flow writes, as SSIS's may without a full cache.");
  return {
    reference: part.define(`${part.name} reference`, "reference", query),
    options: { duplicates, ...options },
  };
}

function isWrittenByFlow({ element, pipeline }: Part): boolean {
  const managerOf = (component: Xml) => component.all("connection")[0]?.get("connectionManagerID");
  const writes = (component: Xml) =>
    component.all("input").some((input) => input.flag("hasSideEffects")) && managerOf(component) === managerOf(element);
  return pipeline.components.some((component) => component !== element && writes(component));
}

export function cacheTransform(part: Part): void {
  const input = part.isConnected(part.outputs[0]) ? part.hold(part.input, `${part.name} input`) : part.input;
  const targets = part.inputColumns.map((column) => ({
    ...part.source(column),
    name: column.get("CacheColumnName") ?? "",
    from: part.source(column),
  }));
  part.end(input.shaped(targets.filter(({ name }) => name !== "")), part.connection.cache());
  if (part.isConnected(part.outputs[0])) part.give(part.output, input);
}
