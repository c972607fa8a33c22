// Reads URLs and connection strings. A malformed one may have its password anywhere, so no message quotes any of it.
import { invalidConnection } from "../values/invalid-connection.js";

/** A database's settings, with their values for this run. */
export interface ConnectionSettings {
  readonly connection: string;
  readonly user?: string;
  readonly password?: string;
  readonly accessToken?: string;
}

const PAIR =
  /[\s;]*((?:[^=;]|==)+?)\s*=(?!=)\s*(?:"((?:[^"]|"")*)"|'((?:[^']|'')*)'|\{((?:[^}]|\}\})*)\}|((?!["'{\s])[^;]*?))\s*(?:;[\s;]*|$)/gy;

/** The pairs of `key=value;...`, with keys in lower case. A value may be in quotes or braces. */
export function pairsOf(text: string): [string, string][] {
  const pairs = [...text.matchAll(PAIR)];
  if (pairs.map(([whole]) => whole).join("") !== text) {
    const hint = "Write it as key=value pairs. Put a value that has a semicolon in quotes or braces.";
    throw invalidConnection(`Part ${pairs.length + 1} of the connection string cannot be read.`, hint);
  }
  return pairs.map(([, key, inDouble, inSingle, inBraces, bare]) => [
    key.toLowerCase(),
    inDouble?.replaceAll('""', '"') ?? inSingle?.replaceAll("''", "'") ?? inBraces?.replaceAll("}}", "}") ?? bare,
  ]);
}

/** A value as `pairsOf` reads it back, whatever it holds. */
export const braced = (value: string) => `{${value.replaceAll("}", "}}")}}`;

interface Address {
  readonly host: string;
  readonly port: string;
  readonly database: string;
  readonly user: string;
  readonly password: string;
  readonly query: URLSearchParams;
}

export function addressOf(text: string, schemes: readonly string[]): Address {
  const [, scheme = "", login = "", host, port = "", path = "", query] =
    /^([a-z]+):\/\/(?:([^/?#]*)@)?(\[[\da-f:.]+\]|[^/?#:@]*)(?::(\d+))?(?:\/([^?#@]*))?(?:\?([^#@]*))?$/i.exec(
      text.trim(),
    ) ?? [];
  const [user, ...password] = login.split(":");
  try {
    if (schemes.includes(scheme.toLowerCase())) {
      const parts = [host.replace(/^\[|\]$/g, ""), path, user, password.join(":")].map(decodeURIComponent);
      return {
        host: parts[0],
        port,
        database: parts[1],
        user: parts[2],
        password: parts[3],
        query: new URLSearchParams(query),
      };
    }
  } catch {
    // A stray percent sign gets the same message.
  }
  const hint = `Write ${schemes[0]}://user:password@host:port/database, and percent-encode any / ? # @ or % within a part.`;
  throw invalidConnection("The database's URL cannot be read.", hint);
}
