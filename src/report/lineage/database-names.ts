// Names tables and queries from their settings alone. Only the parts of a connection that say where it leads are used.
import { createHash } from "node:crypto";
import { resolve } from "node:path";
import type { DialectName, QuerySpec, TableSpec } from "../../../dsl/endpoints/database-spec.js";
import { addressOf, type ConnectionSettings, pairsOf } from "../../../runtime/databases/connection-settings.js";
import { loginOf } from "../../../runtime/databases/sql-server/connection-string.js";
import { partsOfName } from "../../../runtime/databases/table-name.js";
import { tableNameOf } from "../../../runtime/databases/transact/names.js";
import { POSTGRES_TARGET } from "../../../runtime/databases/transact/postgres-target.js";
import { SQLITE_TARGET } from "../../../runtime/databases/transact/sqlite-target.js";
import type { Surroundings } from "../../run/connector-settings.js";
import { Databases } from "../../run/databases.js";
import type { LineageName } from "./event.js";
import { textOfStatement } from "./sql-text.js";

interface Place {
  readonly namespace: string;
  readonly database?: string;
  /** For a table whose name has none. */
  readonly schema?: string;
}

type PlaceOf = (settings: ConnectionSettings, mask: (text: string) => string, folder: string) => Place;

const PLACES: Record<DialectName, PlaceOf> = {
  postgres({ connection, user }, mask) {
    const address = addressOf(connection, ["postgres", "postgresql"]);
    const { PGHOST, PGPORT, PGDATABASE, PGUSER } = process.env;
    const host = address.query.get("host") || address.host || PGHOST || "localhost";
    const port = address.query.get("port") || address.port || PGPORT || 5432;
    const database = address.database || PGDATABASE || user || address.query.get("user") || address.user || PGUSER;
    return { namespace: `postgres://${mask(`${hostOf(host)}:${port}`)}`, database, schema: "public" };
  },
  sqlServer(settings, mask) {
    const { server, port = 1433, database, options } = loginOf(settings);
    // An instance's port is known only to its server, and may change.
    const within = options.instanceName === undefined ? `:${port}` : `/${String(options.instanceName).toLowerCase()}`;
    return { namespace: `mssql://${mask(hostOf(server) + within)}`, database, schema: "dbo" };
  },
  sqlite: ({ connection }, mask, folder) => ({ namespace: `sqlite://${resolve(folder, mask(connection))}` }),
  odbc({ connection }, mask) {
    const pairs = new Map(pairsOf(connection));
    const first = (...keys: string[]) => keys.map((key) => pairs.get(key)).find(Boolean);
    const source = first("dsn", "filedsn", "server", "servername", "host", "hostname", "dbq", "driver");
    const address = [source, first("port")].filter(Boolean).join(":");
    return { namespace: `odbc://${mask(address)}`, database: first("database") };
  },
};

const hostOf = (host: string) => (host.includes(":") ? `[${host}]` : host).toLowerCase();

export function nameInDatabase(
  spec: Pick<TableSpec, "database" | "name"> | Pick<QuerySpec, "database" | "statement">,
  surroundings: Surroundings,
): LineageName {
  const { parameters, folder } = surroundings;
  const mask = (text: string) => parameters.inputs.secrets.mask(text);
  const { dialect, settings } = new Databases(surroundings).settled(spec.database);
  const { namespace, database, schema } = PLACES[dialect](settings, mask, folder);
  const named = (...parts: (string | undefined)[]) => ({ namespace, name: mask(parts.filter(Boolean).join(".")) });
  if ("statement" in spec) {
    const words = textOfStatement(spec.statement, parameters).split(/\s+/).join(" ");
    return named(database, `query-${createHash("sha256").update(words).digest("hex").slice(0, 12)}`);
  }
  // Without its quotes, a secret name may be spelled in a way that the mask does not know.
  const masked = (part: unknown) => mask(String(parameters.resolve(part)));
  const written = partsOfName(Array.isArray(spec.name) ? spec.name.map(masked) : masked(spec.name));
  const target = dialect === "postgres" ? POSTGRES_TARGET : dialect === "sqlite" ? SQLITE_TARGET : undefined;
  const parts = spec.database.dialect === "connection" && target ? target.newNameOf(tableNameOf(written)) : written;
  return named(...parts.slice(0, -3), parts.at(-3) ?? database, parts.at(-2) ?? schema, parts.at(-1));
}
