// Configurations in a database's table. A conversion cannot wait, so it asks for a table, and is done again once that is read.
import { passwordOf, withoutPassword } from "../values/saved-password.js";
import { withoutEquals } from "../write/names.js";
import { Xml } from "./xml.js";

export type Entries = readonly (readonly [path: string, value: string])[];

export interface TableRequest {
  /** The connection's name as a parameter. */
  readonly name: string;
  readonly saved: string;
  readonly parts: Partial<Record<"server" | "database" | "user" | "password", string>>;
  /** Whether only the package's run could tell where the connection leads, so that the command has to say. */
  readonly isComputed: boolean;
  readonly table: string;
  readonly filter: string;
}

/** Gives a table's entries, if they have been read. */
export type Tables = (request: TableRequest) => Entries | undefined;

/** From `"CONNECTION";"TABLE";"FILTER";`. */
export function placeOfTable(text: string): { connection: string; table: string; filter: string } | undefined {
  const [, connection, table, filter = ""] = /^\s*"(.+?)";"(.+?)"(?:;"(.*)")?;?\s*$/s.exec(text) ?? [];
  return connection === undefined ? undefined : { connection, table, filter };
}

/** @param changes What the configurations before it have set in the connection. */
export function loginOf(connection: Xml, changes: Entries): Pick<TableRequest, "name" | "saved" | "parts"> {
  const changed = new Xml(connection.tag, connection.attributes);
  changed.children.push(...connection.children);
  for (const [property, value] of [...connection.assigned, ...changes]) changed.assigned.set(property, value);
  const [server, database, user] = ["ServerName", "InitialCatalog", "UserName"].map((each) =>
    changed.assigned.get(each),
  );
  const text = changed.assigned.get("ConnectionString") ?? changed.data.get("ConnectionString") ?? "";
  return {
    name: withoutEquals(connection.name),
    saved: withoutPassword(text),
    parts: { server, database, user, password: passwordOf(changed, "Password").password },
  };
}
