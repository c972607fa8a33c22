import { CallSite } from "../call-site.js";
import type { OnError } from "../columns/column-type.js";
import type { Columns } from "../columns/columns.js";
import { Endpoint } from "../endpoints/endpoint.js";
import { placeOfXml, type XmlInput, type XmlOptions, type XmlRows, type XmlSpec } from "../endpoints/xml-spec.js";
import type { Naming } from "../steps/naming.js";
import type { GivenOptions } from "../steps/nodes.js";
import type { TypesOfOutputs } from "../steps/script-types.js";
import type { Flow } from "./flow.js";
import { branchesOf, FlowBuilder } from "./flow-builder.js";
import type { DeclaredRow, ErrorOptions, ErrorOutput, ModeWithColumns, Route, SourceErrorRow } from "./side-outputs.js";
import { namesIn } from "./step-node.js";

type XmlTablesFunction = <
  Tables extends Readonly<Record<string, Columns>>,
  Mode extends OnError | Route<SourceErrorRow, unknown> = "fail",
>(
  input: XmlInput,
  tables: { readonly [Name in keyof Tables]: { readonly columns: Tables[Name] } & NoInfer<XmlRows<Tables[Name]>> },
  options?: XmlOptions & Naming & ErrorOptions<Mode, SourceErrorRow, unknown>,
) => { readonly [Name in keyof Tables]: Flow<DeclaredRow<Tables[Name], Mode>> } & ErrorOutput<
  ModeWithColumns<Mode, TypesOfOutputs<Tables>>,
  SourceErrorRow,
  unknown
>;

/**
 * Starts a flow for each of several tables in an XML document, which is read once.
 * @example
 * const { orders, lines } = xmlTables("orders.xml", {
 *   orders: { row: "order", columns: { key: t.int(), customer: t.string() }, id: "key" },
 *   lines: { row: "line", columns: { order_key: t.int(), sku: t.string() }, parentId: "order_key" },
 * });
 */
export const xmlTables = function xmlTables(input: XmlInput, tables: XmlSpec["tables"] = {}, given: GivenOptions = {}) {
  const { onError, name, ...options } = given;
  const endpoint = new Endpoint({ kind: "xml", ...placeOfXml(input), tables, options });
  const { link } = FlowBuilder.source(endpoint, { onError }, new CallSite(xmlTables));
  return branchesOf(link, namesIn(tables), { name }, {});
} as XmlTablesFunction;
