import type { DialectName } from "../../dsl/endpoints/database-spec.js";
import type { ConnectionSettings } from "./connection-settings.js";
import type { Driver } from "./dialect.js";
import { odbcDriver } from "./odbc/odbc.js";
import { postgresDriver } from "./postgres/postgres.js";
import { sqlServerDriver } from "./sql-server/sql-server.js";
import { sqliteDriver } from "./sqlite/sqlite.js";

/** Each loads its package when it is called. `folder` is where relative paths start. */
export const DRIVERS: Record<DialectName, (settings: ConnectionSettings, folder: string) => Promise<Driver>> = {
  sqlServer: sqlServerDriver,
  postgres: postgresDriver,
  sqlite: sqliteDriver,
  odbc: odbcDriver,
};
