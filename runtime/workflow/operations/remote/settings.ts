// Checks of settings' values. None shows a value that may be a secret.

import type { ServerSettings } from "../../../../dsl/workflow/operations/remote-files.js";
import { checkFlag } from "../../../values/check-flag.js";
import { invalidConnection } from "../../../values/invalid-connection.js";
import { invalidOption } from "../../../values/invalid-option.js";
import type { Resolved } from "../operation.js";

export interface Address {
  readonly scheme: string;
  readonly host: string;
  readonly port: number | undefined;
  readonly user: string | undefined;
  readonly password: string | undefined;
  /** For messages. */
  readonly label: string;
}

export function addressOf(server: Resolved<ServerSettings>, schemes: readonly string[]): Address {
  const invalid = invalidConnection(
    "The server's URL is not valid.",
    `Write ${schemes.map((scheme) => `${scheme}://user@host:port`).join(" or ")}, with no path. Percent-encode any / ? # @ % in the login.`,
  );
  const decoded = (part: string) => {
    try {
      return decodeURIComponent(part) || undefined;
    } catch {
      throw invalid;
    }
  };
  if (!URL.canParse(server.url)) throw invalid;
  const { protocol, host, hostname, port, username, password, pathname, search, hash } = new URL(server.url);
  const scheme = protocol.slice(0, -1);
  if (!schemes.includes(scheme) || host === "" || !["", "/"].includes(pathname + search + hash)) throw invalid;
  const login = { user: server.user ?? decoded(username), password: server.password ?? decoded(password) };
  for (const [name, value] of Object.entries(login)) {
    if (/[\r\n\0]/.test(secretOf(name, value) ?? ""))
      throw invalidConnection(`The ${name} holds a line break or a NUL.`, "If it was read from a file, trim it.");
  }
  return {
    ...login,
    scheme,
    host: hostname.replace(/^\[|\]$/g, "").toLowerCase(),
    port: port === "" ? undefined : Number(port),
    label: `${scheme}://${host}`,
  };
}

export function secretOf(option: string, value: unknown): string | undefined {
  if (value === undefined || typeof value === "string") return value;
  throw invalidConnection(`The option ${option} is not text.`, 'Give text. Read a file with the encoding "utf8".');
}

export function flagOf(option: string, value: unknown, byDefault = false): boolean {
  return value === undefined ? byDefault : checkFlag(option, value);
}

export function pathOf(option: string, value: unknown): string {
  if (typeof value === "string" && /^[^\r\n\0]+$/.test(value)) return value;
  throw invalidOption(option, value, "Give a path with no line break or NUL in it.");
}
