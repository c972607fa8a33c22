import { isIP } from "node:net";
import { sql } from "../../../dsl/endpoints/sql.js";
import type { ConnectionSettings } from "../connection-settings.js";
import type { Dialect, Driver } from "../dialect.js";
import { JOINED_CHANGES } from "../standard-sql.js";
import { bracketed } from "../table-name.js";
import { findTable, referrers, statistics } from "./catalog.js";
import { loginOf } from "./connection-string.js";
import { IS_EXACT, installExactReader } from "./exact-reader.js";
import { SqlServerSession } from "./session.js";
import { loadTedious, type Pool, type TediousConnection } from "./tedious.js";
import { columnOf, differ, nativeOf } from "./types.js";

/** Overflows, failed conversions, nulls, constraints, duplicates, truncation, keys too long to index, and bad CLR values. */
const ROW_FAULTS = [
  220, 232, 241, 242, 244, 245, 248, 511, 515, 547, 550, 1946, 2601, 2627, 2628, 4869, 6522, 8114, 8115, 8134, 8152,
  8169,
];
const CANNOT_OPEN_DATABASE = 4060;
const LOGIN_FAILED = 18_456;
/** The hundreds of the errors for XML that cannot be parsed. */
const XML_ERRORS = 94;
const FIRST_USER_ERROR = 50_000;
/** Babelfish's number for an error that SQL Server has none for. */
const UNNUMBERED = 33_557_097;
/** Rowfuse's own pool decides how many there are. */
const MOST_CONNECTIONS = 1000;

const SQL_SERVER: Dialect = {
  name: "SQL Server",
  quote: bracketed,
  placeholder: (number) => `@p${number}`,
  hasOutputParameters: true,
  hasBulkFlags: true,
  nativeOf,
  columnOf,
  findTable,
  statistics,
  referrers,
  staging: {
    nameOf: (name) => `#${name}`,
    create: (stage, columns) => sql`create table ${stage} (${columns})`,
    orDefault: (value, fallback) => sql`isnull(${value}, ${fallback})`,
    ordinalType: "bigint null",
    numberedKey: "bigint identity(1,1) primary key",
    differ,
    beforeComparing: (table) => [sql`select top (1) 1 from ${table} with (tablockx, holdlock)`],
    update: (table, assignments, stage, match) =>
      sql`update t set ${assignments} from ${table} as t join ${stage} as s on ${match}`,
    delete: (table, _keys, stage, _stagedKeys, match) =>
      sql`delete t from ${table} as t join ${stage} as s on ${match}`,
    insert: JOINED_CHANGES.insert,
    allowIdentity: (table, isOn) => sql`set identity_insert ${table} ${isOn ? sql`on` : sql`off`}`,
  },
  savepoint: {
    set: (connection) => connection.run(sql`save transaction rowfuse_rows`),
    rollBack: (connection) => connection.run(sql`rollback transaction rowfuse_rows`),
  },
  lockTimeout: sql`set lock_timeout 30000`,
  canSkip: ["checkConstraints", "fireTriggers"],
  faultOf(error) {
    const { originalError = error } = error as { originalError?: Error };
    const errors: (Error & { number?: number })[] = (originalError as AggregateError).errors ?? [originalError];
    const { number = 0 } = errors[0];
    return {
      reason: errors.map(({ message }) => message).join(" ") + (number > 0 ? ` (error ${number})` : ""),
      isRowFault:
        ROW_FAULTS.includes(number) ||
        Math.floor(number / 100) === XML_ERRORS ||
        (number >= FIRST_USER_ERROR && number !== UNNUMBERED),
    };
  },
};

export async function sqlServerDriver(settings: ConnectionSettings): Promise<Driver> {
  const { secrets, ...login } = loginOf(settings);
  const tedious = await loadTedious();
  installExactReader(tedious);
  // TLS takes no address as a server's name, and any name will do for a certificate that is not checked.
  const serverName =
    login.options.serverName ?? (isIP(login.server) && login.options.trustServerCertificate ? "localhost" : undefined);
  const pool = new tedious.ConnectionPool({
    ...login,
    options: { ...login.options, serverName, requestTimeout: 0, lowerCaseGuids: true, abortTransactionOnError: false },
    pool: { max: MOST_CONNECTIONS },
    validateConnection: "socket",
    beforeConnect: prepareConnection,
  });
  // Whatever is using the connection gets the error too.
  pool.on("error", () => {});
  let connecting: Promise<Pool> | undefined;
  return {
    dialect: SQL_SERVER,
    identity: JSON.stringify(login),
    place: [
      `${login.server}\\${login.options.instanceName},${login.port}`.toLowerCase(),
      login.database?.toLowerCase() ?? "",
    ],
    role: login.authentication.options.userName ?? login.authentication.options.clientId,
    secrets,
    async connect() {
      connecting ??= pool.connect().then(() => pool);
      const connection = await (await connecting).acquire(pool);
      return new SqlServerSession(tedious, connection, () => pool.release(connection));
    },
    close: async () => (await connecting)?.close(),
  };
}

function prepareConnection(connection: TediousConnection): void {
  const { options } = connection.config;
  const negotiate = connection.performTlsNegotiation.bind(connection);
  options[IS_EXACT] = true;
  // Version 19 would go on to send the password in the clear.
  connection.performTlsNegotiation = async (prelogin, signal) => {
    if (options.encrypt === true && !["ON", "REQ"].includes(prelogin.encryptionString))
      throw new Error("The server does not offer encryption. To log in without it, add Encrypt=false.");
    await negotiate(prelogin, signal);
  };
  // The driver reports only a login's last error, which would blame the user for a database that cannot be opened.
  let cause = "";
  connection.on("errorMessage", (error: { readonly number: number; message: string }) => {
    if (error.number === CANNOT_OPEN_DATABASE) cause = `${error.message} `;
    if (error.number === LOGIN_FAILED) error.message = cause + error.message;
  });
  ignoreRepliesOnceClosed(connection);
}

/** The driver goes on parsing what has arrived, and throws an uncaught error when it finds its request gone. */
function ignoreRepliesOnceClosed(connection: TediousConnection): void {
  const createParser = connection.createTokenStreamParser.bind(connection);
  connection.createTokenStreamParser = (message, handler) => {
    const parser = createParser(message, handler);
    const emit = parser.emit.bind(parser);
    parser.emit = (event, ...values) => !(event === "end" && connection.closed) && emit(event, ...values);
    if (connection.closed) parser.pause();
    return parser;
  };
}
