// Any database, in nothing but standard SQL.

import { sql } from "../../../dsl/endpoints/sql.js";
import { loadPeer } from "../../execution/load-peer.js";
import { braced, type ConnectionSettings, pairsOf } from "../connection-settings.js";
import type { Dialect, Driver } from "../dialect.js";
import { indexesOf, referrersOf, SAVEPOINT } from "../standard-sql.js";
import { doubleQuoted, nameOfTable } from "../statement.js";
import { type OdbcConnection, OdbcSession, statesOf } from "./session.js";
import { columnOf, nativeOf, selectExactly } from "./types.js";

/** ODBC's own state for a missing table, then those of PostgreSQL and DB2. */
const MISSING_TABLE = /\(state (42S02|42P01|42704)\)/;
/** Cascade, set null and set default. */
const CASCADING_RULES = [0, 2, 4];
const ROW_FAULTS = /^(22|23|44|P0)/;

const ODBC: Dialect = {
  name: "ODBC",
  quote: doubleQuoted,
  placeholder: () => "?",
  nativeOf,
  columnOf,
  selectExactly,
  findTable: (connection, name) =>
    connection.columnsOf(sql`select * from ${nameOfTable(name)} where 1 = 0`).then(
      (columns) => ({ name, columns: columns.map((column) => ({ ...column, default: null })) }),
      (error) => (MISSING_TABLE.test(error.reason) ? undefined : Promise.reject(error)),
    ),
  // Not every driver has these calls. Their rows start with a catalogue, a schema, a table and a column.
  async statistics(connection, { name }) {
    const rows = await connection.keys("primary", name).catch(() => []);
    const isOneTable = new Set(rows.map(([, schema]) => schema)).size === 1;
    return { indexes: isOneTable ? indexesOf(rows.map((row) => [0, true, true, row[3]])) : [] };
  },
  async referrers(connection, { name }) {
    const rows = await connection.keys("referring", name).catch(() => []);
    return referrersOf(
      rows.map(([, schema, table, , , ownSchema, own, , , , rule]) => [
        ownSchema,
        own,
        schema === ownSchema && table === own,
        CASCADING_RULES.includes(Number(rule)),
      ]),
    );
  },
  savepoint: {
    // DB2 wants the longer form, and Oracle has no release.
    set: (connection) =>
      SAVEPOINT.set(connection).catch(() => connection.run(sql`savepoint rowfuse_rows on rollback retain cursors`)),
    rollBack: SAVEPOINT.rollBack,
    release: (connection) => SAVEPOINT.release(connection).catch(() => {}),
  },
  canSkip: [],
  faultOf(error) {
    const [first] = statesOf(error);
    if (first === undefined) return { reason: error.message };
    return {
      reason: `${first.message.replace(/\s+/g, " ").trim()} (state ${first.state})`,
      isRowFault: ROW_FAULTS.test(first.state),
    };
  },
};

const SECRET_KEY = /pwd|pass|secret|token|key/;

export async function odbcDriver({ connection, user, password }: ConnectionSettings): Promise<Driver> {
  const pairs = pairsOf(connection);
  const login = Object.entries({ UID: user, PWD: password }).filter(
    (pair): pair is [string, string] => pair[1] !== undefined,
  );
  const quoted = (value: string) => (/^[\w.@-]*$/.test(value) ? value : braced(value));
  // Drivers differ on whether the first or the last of two counts.
  const kept = login.reduce(
    (text, [key]) => text.replace(new RegExp(`(^|;)\\s*${key}\\s*=\\s*(\\{(?:[^}]|\\}\\})*\\}|[^;]*)`, "gi"), ""),
    connection.replace(/;\s*$/, ""),
  );
  const connectionString = [kept, ...login.map(([key, value]) => `${key}=${quoted(value)}`)].join(";");
  const odbc = await loadPeer<{ connect(options: object): Promise<OdbcConnection> }>("odbc", ODBC.name);
  return {
    dialect: ODBC,
    identity: connectionString,
    // There is no telling where a data source leads.
    place: [
      "",
      pairsOf(connectionString)
        .flatMap(([key, value]) => (SECRET_KEY.test(key) ? [] : `${key}=${value}`))
        .join(";"),
    ],
    secrets: [connection, password ?? "", ...pairs.filter(([key]) => SECRET_KEY.test(key)).map(([, value]) => value)],
    connect: async () => new OdbcSession(await odbc.connect({ connectionString, fetchArray: true })),
  };
}
