// Settles which database a `connection()` is, from its text and the run's parameters.

import type { ManagedSettings } from "../../dsl/endpoints/database-options.js";
import type { DialectName } from "../../dsl/endpoints/database-spec.js";
import { CompileError, RowfuseError } from "../../dsl/errors.js";
import { invalidConnection } from "../values/invalid-connection.js";
import { addressOf, braced, type ConnectionSettings, pairsOf } from "./connection-settings.js";
import { givenIn, keywordsOf, loginOf } from "./sql-server/connection-string.js";

/** What a run must mend with parameters, and so is no fault of the program. */
export const UNSETTLED = ["windows_login", "unknown_provider", "no_connection"];

const SQL_SERVER_PROVIDER = /^(sqloledb|sqlncli|msoledbsql)/i;
/** What SSIS's editors save for SQL Server, and makes no difference here. */
const IDLE_KEYWORD =
  /^(extendedproperties|failoverpartner(spn)?|serverspn|localeidentifier|prompt|replication|typesystemversion|userinstance|poolblockingperiod|transactionbinding|usefmtonly)$/;

type Resolve = (setting: unknown) => unknown;
type Parts = Partial<Record<"server" | "database" | "user" | "password", string>>;
type Pairs = readonly (readonly [string, string | undefined])[];

export interface Settled {
  readonly dialect: DialectName;
  readonly settings: ConnectionSettings;
}

export function settle(managed: ManagedSettings, resolve: Resolve): Settled {
  const { name, login } = managed;
  const textOf = (setting: unknown) => {
    const value = resolve(setting) ?? "";
    if (typeof value === "string" && !value.includes("\0")) return value || undefined;
    throw invalidConnection(`A setting of the connection ${JSON.stringify(name)} is not text.`);
  };
  const [saved, repointed] = [managed.connection, managed.repointedTo].map((text) => textOf(text)?.trim() || undefined);
  const [server, database, user, password] = [managed.server, managed.database, managed.user, managed.password].map(
    textOf,
  );
  const own: Parts = repointed === undefined ? { server, database, user, password } : {};
  const parts = { ...own, user: textOf(login.user) ?? own.user, password: textOf(login.password) ?? own.password };
  const text = repointed ?? saved ?? "";
  if (text === "" && server === undefined) throw unsettled("no_connection", name, "has no connection string.");
  const dialect = dialectOf(text);
  switch (dialect) {
    case "sqlite":
      return { dialect, settings: { connection: text.replace(/^(sqlite|file):(\/\/)?/i, "") || noFile(name) } };
    case "postgres":
      return {
        dialect,
        settings: { connection: postgresUrl(text, parts), user: parts.user, password: parts.password },
      };
    case "odbc":
      return { dialect, settings: { connection: odbcString(text, parts), user: parts.user, password: parts.password } };
    case "sqlServer":
      return { dialect, settings: sqlServerSettings(name, text, parts, repointed === undefined) };
    default:
      throw unsettled("unknown_provider", name, "is for a provider that rowfuse does not have.");
  }
}

/** Undefined if it is none that rowfuse has. */
export function dialectOf(text: string): DialectName | undefined {
  if (/^postgres(ql)?:\/\//i.test(text)) return "postgres";
  if (/^(sqlite|file):/i.test(text)) return "sqlite";
  if (/^(mssql|sqlserver):\/\//i.test(text) || text === "") return "sqlServer";
  if (/^[a-z][\w+:]+:\/\//i.test(text)) return undefined;
  if (!/^[\w\s;]+=/.test(text)) return "sqlite";
  const pairs = new Map(pairsOf(text));
  const provider = pairs.get("provider");
  if (provider) return SQL_SERVER_PROVIDER.test(provider) ? "sqlServer" : undefined;
  return ["driver", "dsn", "filedsn"].some((key) => pairs.has(key)) ? "odbc" : "sqlServer";
}

function noFile(name: string): never {
  throw invalidConnection(`The connection ${JSON.stringify(name)} names no file.`, "Write sqlite:PATH.");
}

function postgresUrl(text: string, { server, database }: Parts): string {
  if (server === undefined && database === undefined) return text;
  const address = addressOf(text, ["postgres", "postgresql"]);
  const [, host, port = address.port] = /^([^:,]*)[:,]\s*(\d+)$/.exec(server ?? "") ?? ["", server ?? address.host];
  const login = [address.user, address.password].map(encodeURIComponent).join(":");
  const place = `${host.includes(":") ? `[${host}]` : encodeURIComponent(host)}${port && `:${port}`}`;
  return `postgres://${login}@${place}/${encodeURIComponent(database ?? address.database)}?${address.query}`;
}

function odbcString(text: string, { server, database, user, password }: Parts): string {
  const changes = Object.entries({ server, database }).filter(([, value]) => value !== undefined);
  const dropped = [...changes.map(([key]) => key), ...(user && password ? ["trusted_connection"] : [])];
  if (dropped.length === 0) return text;
  const kept = pairsOf(text).filter(([key]) => !dropped.includes(key));
  return joinedPairs([...kept, ...changes], (value) => (/^[\w.@,\\-]*$/.test(value) ? value : braced(value)));
}

/** @param isSaved A saved string that SQL Server's driver cannot take is most likely another provider's. */
function sqlServerSettings(name: string, text: string, parts: Parts, isSaved: boolean): ConnectionSettings {
  try {
    const isUrl = /^\w+:\/\//.test(text);
    const meant = (isUrl ? [] : pairsOf(text)).filter(
      ([key, value]) => value && !IDLE_KEYWORD.test(key.replaceAll(" ", "")),
    );
    const given = givenIn(isUrl ? text : joinedPairs(meant, braced));
    const { user = given.user, password = given.password, server = given.server, database = given.database } = parts;
    const isWindows =
      /^(true|yes|sspi|1)$/i.test(given.integrated ?? "") || /integrated$/i.test(given.authentication ?? "");
    const lacksLogin = isWindows ? !(user && password) : !user && given.authentication === undefined;
    if (lacksLogin || (user?.includes("\\") && !password)) throw windowsLogin(name);
    const authentication = isWindows ? undefined : given.authentication;
    const settled = { ...given, server, database, user, password, authentication, integrated: undefined };
    const settings = { connection: joinedPairs(keywordsOf(settled), braced) };
    loginOf(settings);
    return settings;
  } catch (error) {
    if (!isSaved || !(error instanceof RowfuseError) || error.code !== "invalid_connection") throw error;
    throw unsettled("unknown_provider", name, `cannot be used as it was saved. ${error.reason}`);
  }
}

const joinedPairs = (pairs: Pairs, quote: (value: string) => string) =>
  pairs.flatMap(([key, value]) => (value === undefined ? [] : `${key}=${quote(value)}`)).join(";");

function windowsLogin(name: string): CompileError {
  return new CompileError({
    code: "windows_login",
    reason: `The connection ${JSON.stringify(name)} logs in as the Windows account that it runs under, which Node cannot do.`,
    hint: `Set the parameters ${name}.user and ${name}.password, or point it elsewhere with --connection ${name}=URL.`,
  });
}

function unsettled(code: string, name: string, complaint: string): CompileError {
  const hint = `Set --connection ${name}=URL, with the URL of a SQL Server, PostgreSQL or SQLite database.`;
  return new CompileError({ code, reason: `The connection ${JSON.stringify(name)} ${complaint}`, hint });
}
