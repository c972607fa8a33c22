import { mkdir, rm, stat } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import type Libsql from "libsql";
import { sql } from "../../../dsl/endpoints/sql.js";
import { RunError } from "../../../dsl/errors.js";
import { ignoreMissing } from "../../commit/file-system.js";
import { resolveTarget } from "../../commit/resolve-target.js";
import { refuseMisleadingName } from "../../connectors/file-names.js";
import { loadPeer } from "../../execution/load-peer.js";
import { invalidConnection } from "../../values/invalid-connection.js";
import type { ConnectionSettings } from "../connection-settings.js";
import type { Dialect, Driver } from "../dialect.js";
import { JOINED_CHANGES, SAVEPOINT } from "../standard-sql.js";
import { doubleQuoted } from "../statement.js";
import { beforeLoad, findTable, referrers, statistics } from "./catalog.js";
import { isRowFault, SqliteSession } from "./session.js";
import { columnOf, nativeOf } from "./types.js";

const SQLITE: Dialect = {
  name: "SQLite",
  quote: doubleQuoted,
  placeholder: () => "?",
  nestsAnyQuery: true,
  takesOneStatement: true,
  hasOneWriter: true,
  nativeOf,
  columnOf,
  inOrder(value, { kind }) {
    if (["date", "time", "timestamp", "timestampOffset"].includes(kind)) return sql`julianday(${value})`;
    return kind === "decimal" ? sql`cast(${value} as real)` : undefined;
  },
  findTable,
  statistics,
  referrers,
  staging: {
    ...JOINED_CHANGES,
    nameOf: (name) => name,
    create: (stage, columns) => sql`create temporary table ${stage} (${columns})`,
    orDefault: (value, fallback) => sql`coalesce(${value}, ${fallback})`,
    ordinalType: "integer primary key",
    numberedKey: "integer primary key autoincrement",
    planning: { once: (query) => sql`(${query} limit -1 offset 0)`, unindexed: (condition) => sql`+(${condition})` },
    differ: (one, other) => sql`${one} is not ${other} collate binary`,
  },
  savepoint: SAVEPOINT,
  canSkip: ["checkConstraints", "fireTriggers"],
  beforeLoad,
  commitsFirst: true,
  faultOf: (error) => ({ reason: error.message, isRowFault: isRowFault(error) }),
};

export async function sqliteDriver({ connection: name }: ConnectionSettings, folder: string): Promise<Driver> {
  if (
    name === ":memory:" ||
    /^[a-z]{2,}:\/\/|(^|;)\s*(data source|server|dsn|driver|provider|password|pwd)\s*=/i.test(name)
  )
    throw invalidConnection("sqlite() takes the path of a file.");
  const path = await resolveTarget(resolve(folder, name)).catch(() => resolve(folder, name));
  const Database = await loadPeer<typeof Libsql>("libsql", SQLITE.name);
  const openEmpty = () => new Database(":memory:");

  async function connect(mayCreate: boolean): Promise<SqliteSession> {
    const stats = await stat(path).catch(ignoreMissing);
    const isNew = stats === undefined;
    if (stats?.isFile() === false)
      throw new RunError({ code: "connection_failed", reason: "The database is not a file.", file: name });
    if (isNew && !mayCreate)
      throw new RunError({
        code: "missing_file",
        reason: "The database does not exist.",
        file: name,
        hint: `Check the path, or load a table first. Relative paths start at ${folder}.`,
      });
    if (isNew) refuseMisleadingName(name, "sqlite");
    if (isNew) await mkdir(dirname(path), { recursive: true });
    return new SqliteSession(new Database(path), openEmpty, async () => {
      // A load that failed leaves no database where there was none.
      if (isNew && (await stat(path)).size === 0) await rm(path);
    });
  }

  return { dialect: SQLITE, identity: path, place: [path], secrets: [], connect };
}
