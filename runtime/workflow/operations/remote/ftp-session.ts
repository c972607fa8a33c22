import { once } from "node:events";
import { isIP, Socket } from "node:net";
import { posix } from "node:path";
import { Readable, Writable } from "node:stream";
import { TLSSocket } from "node:tls";
import { Client, FTPError } from "basic-ftp";
import { RunError } from "../../../../dsl/errors.js";
import type { ServerSettings } from "../../../../dsl/workflow/operations/remote-files.js";
import { invalidConnection } from "../../../values/invalid-connection.js";
import type { Resolved } from "../operation.js";
import {
  type Connect,
  connectionFailed,
  loginFailed,
  type RemoteFile,
  type Session,
  SILENCE_MILLISECONDS,
} from "./session.js";
import { addressOf, flagOf, secretOf } from "./settings.js";

const IMPLICIT_TLS_PORT = 990;
const UNKNOWN_COMMAND = [500, 502];
const UNAVAILABLE = 550;

export function ftpConnector(server: Resolved<ServerSettings & { protocol: "ftp" }>): Connect {
  const { scheme, host, port: givenPort, user, password, label } = addressOf(server, ["ftps", "ftp"]);
  const isSecure = scheme === "ftps";
  const isImplicit = flagOf("implicitTls", server.implicitTls, isSecure && givenPort === IMPLICIT_TLS_PORT);
  const port = givenPort ?? (isImplicit ? IMPLICIT_TLS_PORT : 21);
  const ca = secretOf("ca", server.ca);
  if (!isSecure && (isImplicit || ca !== undefined))
    throw invalidConnection("ftp:// is not encrypted, so it takes no TLS options.", "Write ftps://.");
  if (ca?.includes("-----BEGIN") === false)
    throw invalidConnection("The option ca holds no certificate.", "Give the text of a PEM file, not its path.");
  // Said outright, so that NODE_TLS_REJECT_UNAUTHORIZED has no say.
  const tls = { host, servername: isIP(host) ? undefined : host, ca, rejectUnauthorized: true };

  return async ({ signal, conceal }) => {
    if (password !== undefined) conceal(password);
    const client = clientUntil(signal);
    const unreachable = (error: Error) => Promise.reject(connectionError(label, error));
    const noTls = (error: Error) => (error instanceof FTPError ? tlsRefused(label, error) : unreachable(error));
    await (isImplicit ? client.connectImplicitTLS(host, port, tls) : client.connect(host, port)).catch(unreachable);
    if (isSecure && !isImplicit) await client.useTLS(tls).catch(noTls);
    await client.sendIgnoringError("OPTS UTF8 ON").catch(unreachable);
    await client.login(user, password).catch((error) => {
      throw (error instanceof FTPError ? loginFailed : connectionFailed)(label, error);
    });
    await client.useDefaultSettings().catch(unreachable);
    // The library asks for this too, but ignores a refusal.
    if (isSecure) await client.send("PROT P").catch(noTls);
    return sessionOf(client, await client.pwd().catch(unreachable));
  };
}

function clientUntil(signal: AbortSignal): Client {
  const client = new Client(SILENCE_MILLISECONDS, { allowSeparateTransferHost: false });
  // close() does not reach a socket that is still connecting or starting TLS, which would linger until it timed out.
  let newest: Socket | undefined;
  client.ftp._newSocket = () => {
    newest = new Socket();
    return newest;
  };
  signal.addEventListener("abort", () => {
    if (newest?.connecting || newest === client.ftp.socket) {
      newest.once("close", () => client.close()).destroy(new Error("The connection was closed."));
    } else client.close();
  });
  return client;
}

function sessionOf(client: Client, home: string): Session {
  /** Servers read wildcards and options in the argument of LIST, so it is given none. */
  async function within<Result>(folder: string, work: () => Promise<Result>): Promise<Result | undefined> {
    if ((await client.cd(folder).catch(ignoreUnavailable)) === undefined) return undefined;
    const result = await work();
    await client.cd(home);
    return result;
  }
  const entriesOf = (folder: string) => within(folder, () => client.list());

  const sizeOf = (path: string) =>
    client.size(path).catch(async (error) => {
      if (!UNKNOWN_COMMAND.includes(error.code)) return ignoreUnavailable(error);
      const entries = await entriesOf(posix.dirname(path));
      return entries?.find(({ name, isFile }) => isFile && name === posix.basename(path))?.size;
    });

  return {
    async list(folder) {
      const entries = await entriesOf(folder);
      const files: RemoteFile[] = [];
      for (const { name, size: listed, isFile, isDirectory } of entries ?? []) {
        if (isDirectory) continue;
        const size = isFile ? listed : await sizeOf(posix.join(folder, name));
        if (size !== undefined) files.push({ name, size });
      }
      return entries && files;
    },
    sizeOf,
    isFolder: async (path) => (await within(path, async () => true)) ?? false,
    async download(path, write) {
      await client.downloadTo(new Writable({ write: (bytes, _, done) => write(bytes).then(() => done(), done) }), path);
    },
    upload: (path, source) => client.uploadFrom(Readable.from(onceSecure(client, source)), path),
    rename: (from, to) => client.rename(from, to),
    remove: (path) => client.remove(path),
    makeFolder: async (path) => client.send(`MKD ${await client.protectWhitespace(path)}`),
    removeFolder: (path) => client.removeEmptyDir(path),
  };
}

/** The library starts before a resumed handshake is done, which the end of an empty file would cut off. */
async function* onceSecure(client: Client, source: Readable): AsyncIterable<Buffer> {
  const socket = client.ftp.dataSocket;
  if (socket instanceof TLSSocket && !socket.authorized) await once(socket, "secureConnect");
  yield* source;
}

function ignoreUnavailable(error: FTPError): undefined {
  if (error.code !== UNAVAILABLE) throw error;
}

function connectionError(server: string, error: NodeJS.ErrnoException): RunError {
  if (!/CERT|SIGNATURE/.test(String(error.code))) return connectionFailed(server, error);
  return new RunError({
    code: "untrusted_certificate",
    reason: `The certificate of ${server} is not trusted: ${error.message}`,
    hint: "Connect by a name that the certificate has. If a private authority signed it, give that one's certificate as ca.",
  });
}

function tlsRefused(server: string, { message }: Error): never {
  const hint = "Turn TLS on at the server, or write ftp:// to send the password and the files unencrypted.";
  throw new RunError({ code: "tls_refused", reason: `${server} refuses TLS: ${message}`, hint });
}
