// A password that a package has saved is for one server.
import type { Xml } from "../read/xml.js";
import { type Code, call, js, type Value } from "../write/code.js";
import { isEncrypted, settingsOf } from "./secrets.js";
import { TEXT, typeCode } from "./types.js";

export const PASSWORD_KEYS = ["password", "pwd"];
/** What in a connection string says where it leads. */
const PLACE = /(?:^|;)\s*(?:data source|server|addr(?:ess)?|network address|host|port|dsn)\s*=([^;]*)/gi;

/** Only one that is in plain text. */
export function savedPassword(data: Xml, property: string): string | undefined {
  const [saved] = [data, ...data.children].flatMap(
    (holder) => holder.child(property) ?? holder.property(property) ?? [],
  );
  return saved && !isEncrypted(saved) ? saved.text || undefined : undefined;
}

export const passwordIn = (text = ""): string | undefined =>
  settingsOf(text).find(({ key }) => PASSWORD_KEYS.includes(key))?.value;

const serverIn = (text: string) =>
  (Array.from(text.matchAll(PLACE), ([, value]) => value.trim()).join() || text).toLowerCase();

/** Where a connection manager leads, as it was saved or with what has been set since. */
export function serverOf({ data, assigned }: Xml, asSaved = false): string {
  const given = asSaved ? new Map<string, string>() : assigned;
  const own = data.child("FtpConnection") ?? data;
  const text = given.get("ConnectionString") ?? data.get("ConnectionString");
  return given.get("ServerName")?.trim().toLowerCase() ?? serverIn(text || (own.get("ServerName") ?? ""));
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
