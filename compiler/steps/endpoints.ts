import { Endpoint, type EndpointSpec } from "../../dsl/endpoints/endpoint.js";
import type { StepCheck } from "../graph/step-check.js";

const ROLES: Record<EndpointSpec["kind"], readonly ("source" | "destination")[]> = {
  cache: ["source", "destination"],
  csv: ["source", "destination"],
  fixedWidth: ["source", "destination"],
  jsonLines: ["source", "destination"],
  excel: ["source", "destination"],
  xml: ["source"],
  raw: ["source", "destination"],
  parquet: ["source", "destination"],
  recordset: ["source", "destination"],
  arquero: ["source", "destination"],
  rows: ["source"],
  rowTables: ["source"],
  table: ["source", "destination"],
  query: ["source"],
  watermark: ["source"],
  changes: ["source"],
  array: ["destination"],
  unwritten: ["destination"],
};

/** The endpoint behind a step, if it can play that role. Its connector checks its options. */
export function checkEndpoint(endpoint: unknown, role: "source" | "destination", check: StepCheck): EndpointSpec {
  if (!(endpoint instanceof Endpoint) || !ROLES[endpoint.spec.kind].includes(role)) {
    const example = role === "source" ? 'csv("orders.csv", columns)' : 'csv("out/orders.csv")';
    check.fail("invalid_endpoint", `This is not a ${role}.`, `Give one such as ${example}.`);
  }
  return endpoint.spec;
}

/** Whether a file's format may be unable to hold a value that its column's type can. */
export function mayRefuseValues(spec: EndpointSpec): boolean {
  if (spec.kind !== "csv") return ["fixedWidth", "excel", "parquet"].includes(spec.kind);
  const { encoding, qualifier, nulls, formats } = spec.options;
  return (encoding ?? qualifier ?? nulls ?? formats) !== undefined;
}
