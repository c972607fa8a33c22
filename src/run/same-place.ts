// Whether two endpoints are one file or table, however each is spelled.
import { normalize } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { TableName } from "../../dsl/endpoints/database-options.js";
import type { DatabaseSpec } from "../../dsl/endpoints/database-spec.js";
import type { Endpoint, EndpointSpec } from "../../dsl/endpoints/endpoint.js";
import { labelOfRef } from "../../dsl/workflow/ref.js";
import { pathOfEndpoint } from "../../runtime/workflow/targets.js";

/** @param place Another endpoint, or a path or a table's name. A name says nothing of its database. */
export function isAt(endpoint: Endpoint, place: Endpoint | string): boolean {
  const [path, table] = [pathIn(endpoint.spec), tableIn(endpoint.spec)];
  if (typeof place === "string") return path === normalize(place) || table?.name === plainName(place);
  if (endpoint === place || (path !== undefined && path === pathIn(place.spec))) return true;
  const other = tableIn(place.spec);
  return (
    table !== undefined &&
    table.name === other?.name &&
    isDeepStrictEqual(table.database.settings(), other.database.settings())
  );
}

function pathIn(spec: EndpointSpec): string | undefined {
  const path = pathOfEndpoint(spec);
  return path === undefined ? undefined : normalize(labelOfRef(path));
}

function tableIn(spec: EndpointSpec): { database: DatabaseSpec; name: string } | undefined {
  const table = spec.kind === "watermark" ? spec.origin : spec;
  return "database" in table && "name" in table ? { database: table.database, name: plainName(table.name) } : undefined;
}

/** Without quotes, letter case or a default schema. */
const plainName = (name: TableName) =>
  [name]
    .flat()
    .map(labelOfRef)
    .join(".")
    .replace(/[[\]"]/g, "")
    .toLowerCase()
    .replace(/^(public|dbo|main)\./, "");
