// Which keys an SSH server may show.

import { createHash, createHmac } from "node:crypto";
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { RunError } from "../../../../dsl/errors.js";
import { ignoreMissing } from "../../../commit/file-system.js";
import { unreadable } from "../../../connectors/read-errors.js";
import { invalidConnection } from "../../../values/invalid-connection.js";
import { matcherOf } from "../wildcards.js";

export interface TrustedKeys {
  /** Where they come from, for messages. */
  readonly origin: string;
  /** The type is not known from a fingerprint alone. */
  readonly keys: readonly { readonly fingerprint: string; readonly type?: string }[];
}

export function fingerprintOf(key: Buffer): string {
  return `SHA256:${createHash("sha256").update(key).digest("base64").replace("=", "")}`;
}

const keyOf = (type: string, base64: string) => ({ type, fingerprint: fingerprintOf(Buffer.from(base64, "base64")) });

export function pinnedKey(hostKey: string): TrustedKeys {
  const [, fingerprint] = /^\s*(SHA256:[a-zA-Z\d+/]{43})=?\s*$/.exec(hostKey) ?? [];
  if (fingerprint !== undefined) return { origin: "hostKey", keys: [{ fingerprint }] };
  const [, type, base64] = /(?:^|\s)((?:ssh|ecdsa)-\S+)\s+(AAAA\S+)/.exec(hostKey) ?? [];
  if (base64 !== undefined) return { origin: "hostKey", keys: [keyOf(type, base64)] };
  throw invalidConnection(
    "The option hostKey is neither a SHA256 fingerprint nor a public key.",
    'Give text such as "SHA256:…" or "ssh-ed25519 AAAA…".',
  );
}

/** The keys that an OpenSSH known_hosts file has for a server, but for those that it revokes. */
export async function knownKeys(
  file: string | undefined,
  folder: string,
  host: string,
  port: number,
): Promise<TrustedKeys> {
  const origin = file === undefined ? join(homedir(), ".ssh", "known_hosts") : resolve(folder, file);
  const reading = readFile(origin, "utf8");
  const text = await (file === undefined ? reading.catch(ignoreMissing) : reading).catch((error) => {
    throw unreadable(origin, error);
  });
  const lines = (text ?? "").split("\n").map((line) => line.trim().split(/\s+/));
  const revoked = lines
    .filter((fields) => fields[0] === "@revoked" && fields.length > 3)
    .map(([, , type, base64]) => keyOf(type, base64).fingerprint);
  const name = port === 22 ? host : `[${host}]:${port}`;
  const keys = lines
    .filter((fields) => !/^[#@]/.test(fields[0]) && fields.length > 2 && isFor(name, fields[0]))
    .map(([, type, base64]) => keyOf(type, base64));
  return { origin, keys: keys.filter(({ fingerprint }) => !revoked.includes(fingerprint)) };
}

function isFor(name: string, hosts: string): boolean {
  if (hosts.startsWith("|1|")) {
    const [salt, hash] = hosts.slice(3).split("|");
    return createHmac("sha1", Buffer.from(salt, "base64")).update(name).digest("base64") === hash;
  }
  const patterns = hosts.toLowerCase().split(",");
  const matching = patterns.filter((pattern) => matcherOf(pattern.replace(/^!/, "")).test(name));
  return matching.length > 0 && !matching.some((pattern) => pattern.startsWith("!"));
}

export function unknownKey(server: string, key: Buffer, { origin, keys }: TrustedKeys): RunError {
  const type = key.toString("latin1", 4, 4 + key.readUInt32BE(0));
  const problem = keys.length > 0 ? `which does not match ${origin}` : `which ${origin} does not list as trusted`;
  return new RunError({
    code: "unknown_host_key",
    reason: `${server} has the ${type} key ${fingerprintOf(key)}, ${problem}.`,
    hint: "Ask the server's owner whether that fingerprint is right. If it is, give it as hostKey.",
  });
}
