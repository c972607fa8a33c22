// A password that a package has saved is for one server.
import type { Xml } from "../read/xml.js";
import { type Code, call, js, type Value } from "../write/code.js";
import { isEncrypted, settingsOf } from "./secrets.js";
import { TEXT, typeCode } from "./types.js";

const PASSWORD_KEYS = ["password", "pwd"];
/** What in a connection string says where it leads. */
const PLACE = /(?:^|;)\s*(?:data source|server|addr(?:ess)?|network address|host|port|dsn)\s*=([^;]*)/gi;

/** Only one that is in plain text. */
export function savedPassword(data: Xml, property: string): string | undefined {
  const [saved] = [data, ...data.children].flatMap(
    (holder) => holder.child(property) ?? holder.property(property) ?? [],
  );
  return saved && !isEncrypted(saved) ? saved.text || undefined : undefined;
}

const passwordIn = (text = ""): string | undefined =>
  settingsOf(text).find(({ key }) => PASSWORD_KEYS.includes(key))?.value;

/** A URL is left as it is. */
export const withoutPassword = (text: string): string =>
  /^\w+:/.test(text)
    ? text
    : settingsOf(text)
        .flatMap((setting) => (PASSWORD_KEYS.includes(setting.key) ? [] : setting.text))
        .join(";");

const serverIn = (text: string) =>
  (Array.from(text.matchAll(PLACE), ([, value]) => value.trim()).join() || text).toLowerCase();

/** Where a connection manager leads, as it was saved or with what has been set since. */
export function serverOf(connection: Xml, asSaved = false): string {
  const { data, assigned } = connection;
  const given = asSaved ? new Map<string, string>() : assigned;
  const text = given.get("ConnectionString") ?? data.get("ConnectionString") ?? "";
  if (connection.get("CreationName") !== "FTP") return given.get("ServerName")?.trim().toLowerCase() ?? serverIn(text);
  const { host, port } = ftpAddressOf(data, text);
  return `${given.get("ServerName") ?? host}:${given.get("ServerPort") ?? port}`.toLowerCase();
}

/** @param text Its connection string, which comes before its own settings. */
export function ftpAddressOf(data: Xml, text: string): { host: string; port: string } {
  const server = data.child("FtpConnection") ?? data;
  const [, host, port] = /^(.*?)(?::(\d+))?$/s.exec(text) as RegExpExecArray;
  return { host: host || (server.get("ServerName") ?? ""), port: port ?? server.get("ServerPort") ?? "21" };
}

/** What a configuration or the command gave, or else the saved one, unless they moved it to another server. */
export function passwordOf(connection: Xml, property: string): { password?: string; isLeftBehind?: true } {
  const { assigned, data } = connection;
  const given = assigned.get(property) ?? passwordIn(assigned.get("ConnectionString"));
  const inText = assigned.has("ConnectionString") ? undefined : passwordIn(data.get("ConnectionString"));
  const saved = savedPassword(data, property) ?? inText;
  const hasMoved = serverOf(connection) !== serverOf(connection, true);
  return given === undefined && saved !== undefined && hasMoved ? { isLeftBehind: true } : { password: given ?? saved };
}

/** Gives a password only if the run finds that a connection, whose place is computed, leads to the server. */
export function onlyFor(server: string, values: { place: Value; saved: Code; given: Code }): Code {
  const leadsThere = js`(Array.from(place.matchAll(new RegExp(${PLACE.source}, "gi")), ([, value]) => value.trim()).join() || place.trim()).toLowerCase() === ${server}`;
  return call(
    "computed",
    typeCode(TEXT),
    values,
    js`({ place, saved, given }) => given || (${leadsThere} ? saved : "")`,
  );
}
