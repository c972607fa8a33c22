// Makes the connector for each kind of endpoint. A format's code, and its libraries, load only when a flow uses it.
import type { Schema } from "../../dsl/columns/column-type.js";
import type { EndpointSpec, UnwrittenSpec } from "../../dsl/endpoints/endpoint.js";
import { ArrayDestination } from "../../runtime/connectors/array-destination.js";
import { refuseMisleadingName } from "../../runtime/connectors/file-names.js";
import { hasScheme } from "../../runtime/connectors/input-files.js";
import { RowsSource } from "../../runtime/connectors/rows-source.js";
import type { DestinationConnector, SourceConnector } from "../../runtime/plan/connectors.js";
import { invalidOption } from "../../runtime/values/invalid-option.js";
import type { Connectors, Surroundings } from "./connector-settings.js";
import { connectors as flatFile } from "./formats/flat-file.js";

type Kind = Exclude<EndpointSpec["kind"], "table" | "query" | "watermark" | "changes">;

const CONNECTORS: { [K in Kind]: () => Promise<{ connectors: Connectors<Extract<EndpointSpec, { kind: K }>> }> } = {
  array: async () => ({ connectors: { destination: ({ rows }) => new ArrayDestination(rows) } }),
  rows: async () => ({ connectors: { source: (spec) => new RowsSource(spec) } }),
  rowTables: async () => {
    const { RowTablesSource } = await import("../../runtime/connectors/row-tables-source.js");
    return { connectors: { source: (spec) => new RowTablesSource(spec) } };
  },
  unwritten: async () => {
    const { unwrittenDestination } = await import("./formats/unwritten.js");
    const destination: Connectors<UnwrittenSpec>["destination"] = async (spec, around, columns) =>
      unwrittenDestination(
        spec,
        spec.real?.kind === "csv" ? (await destinationOf(spec.real, columns, around)).format : undefined,
      );
    return { connectors: { destination } };
  },
  csv: async () => ({ connectors: flatFile }),
  fixedWidth: async () => ({ connectors: flatFile }),
  cache: () => import("./formats/cache.js"),
  jsonLines: () => import("./formats/json-lines.js"),
  excel: () => import("./formats/excel.js"),
  xml: () => import("./formats/xml.js"),
  raw: () => import("./formats/raw.js"),
  parquet: () => import("./formats/parquet.js"),
  recordset: () => import("./formats/recordset.js"),
  arquero: () => import("./formats/arquero.js"),
};

async function connectorsOf({ kind }: EndpointSpec): Promise<Connectors<EndpointSpec>> {
  return (await CONNECTORS[kind as Kind]()).connectors as Connectors<EndpointSpec>;
}

function isPlainObject(data: unknown): data is object {
  return (
    typeof data === "object" && data !== null && Object.getPrototypeOf(Object.getPrototypeOf(data) ?? data) === null
  );
}

/** An endpoint with the value of each Ref in its options. */
function withValues(spec: EndpointSpec, { parameters }: Surroundings): EndpointSpec {
  function resolved(data: unknown): unknown {
    if (Array.isArray(data)) return data.map(resolved);
    if (!isPlainObject(data)) return parameters.resolve(data);
    return Object.fromEntries(Object.entries(data).map(([name, value]) => [name, resolved(value)]));
  }
  if (!("options" in spec)) return spec;
  return {
    ...spec,
    options: resolved(spec.options),
    ...("tables" in spec && { tables: resolved(spec.tables) }),
  } as EndpointSpec;
}

export async function sourceOf(spec: EndpointSpec, columns: Schema, around: Surroundings): Promise<SourceConnector> {
  const { source } = await connectorsOf(spec);
  if (source === undefined) throw new Error(`A ${spec.kind} endpoint is not a source.`);
  return source(withValues(spec, around), around, columns);
}

/** One column with no header is how a flow writes lines of XML or JSON that it has made itself. */
function isFreeText(spec: EndpointSpec, columns: Schema): boolean {
  if (columns.length !== 1) return false;
  return spec.kind === "csv" ? spec.options.header === false : spec.kind === "fixedWidth" && !spec.options.header;
}

export async function destinationOf(
  spec: EndpointSpec,
  columns: Schema,
  around: Surroundings,
): Promise<DestinationConnector> {
  const { destination } = await connectorsOf(spec);
  if (destination === undefined) throw new Error(`A ${spec.kind} endpoint is not a destination.`);
  const filled = withValues(spec, around);
  if ("path" in spec) {
    const path = String(around.parameters.resolve(spec.path));
    if (hasScheme(path)) throw invalidOption("path", "a URL", "A URL can only be read. Give a file's path.");
    refuseMisleadingName(path, spec.kind, isFreeText(filled, columns));
  }
  return destination(filled, around, columns);
}
