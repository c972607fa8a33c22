import { createConnection } from "node:net";
import type { ServerHostKeyAlgorithm } from "ssh2";
import type SftpClient from "ssh2-sftp-client";
import type { ServerSettings } from "../../../../dsl/workflow/operations/remote-files.js";
import { loadPeer } from "../../../execution/load-peer.js";
import { invalidConnection } from "../../../values/invalid-connection.js";
import type { Resolved } from "../operation.js";
import { fingerprintOf, knownKeys, pinnedKey, type TrustedKeys, unknownKey } from "./host-keys.js";
import { type Connect, connectionFailed, loginFailed, SILENCE_MILLISECONDS } from "./session.js";
import { addressOf, pathOf, secretOf } from "./settings.js";
import { sftpSession } from "./sftp-session.js";

const KEY_ALGORITHMS: readonly ServerHostKeyAlgorithm[] = [
  "ssh-ed25519",
  "ecdsa-sha2-nistp256",
  "ecdsa-sha2-nistp384",
  "ecdsa-sha2-nistp521",
  "rsa-sha2-512",
  "rsa-sha2-256",
  "ssh-rsa",
];

export async function sftpConnector(server: Resolved<ServerSettings & { protocol: "sftp" }>): Promise<Connect> {
  const Client = await loadPeer<typeof SftpClient>("ssh2-sftp-client", "SFTP");
  const { host, port = 22, user, password, label } = addressOf(server, ["sftp"]);
  const privateKey = secretOf("privateKey", server.privateKey);
  const passphrase = secretOf("passphrase", server.passphrase);
  const pinned = server.hostKey === undefined ? undefined : pinnedKey(String(server.hostKey));
  const knownHosts = server.knownHosts === undefined ? undefined : pathOf("knownHosts", server.knownHosts);
  if (!user || (password ?? privateKey) === undefined)
    throw invalidConnection("SFTP needs a login.", "Give a user, and a password or a privateKey.");
  if (privateKey?.includes("\n") === false)
    throw invalidConnection("The option privateKey holds no key.", "Give the text of the key, not its path.");

  return async ({ signal, conceal, folder }) => {
    for (const secret of [password, privateKey, passphrase]) if (secret !== undefined) conceal(secret);
    const trusted = pinned ?? (await knownKeys(knownHosts, folder, host, port));
    signal.throwIfAborted();
    // Without callbacks of its own, it prints.
    const client = new Client("sftp", {});
    client.on("keyboard-interactive", (_name, _instructions, _language, prompts, answer) =>
      answer(prompts.map(({ echo }: { echo: boolean }) => (echo ? "" : password))),
    );
    const sock = createConnection({ host, port, noDelay: true }).on("error", () => {});
    const closed = new AbortController();
    sock.on("close", () => closed.abort());
    signal.addEventListener("abort", () => sock.destroy());
    let refused: Buffer | undefined;
    const connecting = client.connect({
      sock,
      username: user,
      password,
      privateKey,
      passphrase,
      tryKeyboard: password !== undefined,
      readyTimeout: SILENCE_MILLISECONDS,
      keepaliveInterval: SILENCE_MILLISECONDS / 3,
      keepaliveCountMax: 2,
      algorithms: { serverHostKey: algorithmsFor(trusted) },
      hostVerifier(key: Buffer) {
        if (!trusted.keys.some(({ fingerprint }) => fingerprint === fingerprintOf(key))) refused = key;
        return refused === undefined;
      },
    });
    const channel = await connecting.catch((error: Error) => {
      if (refused !== undefined) throw unknownKey(label, refused, trusted);
      const cause = new Error(error.message.replace(/^getConnection: /, ""));
      throw (/authentication|privateKey/.test(cause.message) ? loginFailed : connectionFailed)(label, cause);
    });
    return sftpSession(channel, closed.signal);
  };
}

/** A server has a key of each of several types, and shows the first that is asked for. */
function algorithmsFor({ keys }: TrustedKeys): ServerHostKeyAlgorithm[] {
  const isKnown = (algorithm: string) => keys.some(({ type }) => type === algorithm.replace(/^rsa-.*/, "ssh-rsa"));
  return KEY_ALGORITHMS.toSorted((one, other) => Number(isKnown(other)) - Number(isKnown(one)));
}
