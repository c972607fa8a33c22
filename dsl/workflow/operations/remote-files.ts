import { misuse } from "../../errors.js";
import type { Operation } from "../actions.js";
import { type Builder, checkOptions, checkText } from "../arguments.js";
import { operationTask } from "../operation.js";
import { labelOfRef, Ref, type Setting, WHOLE_NUMBER } from "../ref.js";
import type { Task } from "../task.js";

interface Login {
  /** Takes the place of the one in the URL. */
  readonly user?: Setting<string>;
  /** Takes the place of the one in the URL. */
  readonly password?: Setting<string>;
}

interface FtpOptions extends Login {
  /** The certificates to trust in place of Node's, as PEM text. */
  readonly ca?: Setting<string>;
  /** Starts TLS at once, and not by `AUTH TLS`. By default only on port 990. */
  readonly implicitTls?: Setting<boolean>;
}

interface SftpOptions extends Login {
  /** The text of the key, not its path. */
  readonly privateKey?: Setting<string>;
  readonly passphrase?: Setting<string>;
  /** The server's key: a fingerprint such as `SHA256:…`, or a public key's line. */
  readonly hostKey?: Setting<string>;
  /** Without `hostKey`, the file that lists the server's key. By default `~/.ssh/known_hosts`. */
  readonly knownHosts?: Setting<string>;
}

interface SendOptions {
  /** Replaces a file that is already there. */
  readonly overwrite?: Setting<boolean>;
}

interface ReceiveOptions extends SendOptions {
  /** Deletes each file from the server once its copy is in place. */
  readonly remove?: Setting<boolean>;
}

export type ServerSettings = { readonly url: Setting<string> } & (
  | ({ readonly protocol: "ftp" } & FtpOptions)
  | ({ readonly protocol: "sftp" } & SftpOptions)
);

export interface RemoteSettings extends ReceiveOptions {
  readonly server: ServerSettings;
  readonly action: "receive" | "send" | "delete" | "createFolder" | "deleteFolder";
  readonly remote: Setting<string>;
  readonly local?: Setting<string>;
}

const COUNT = [{ name: "count", type: WHOLE_NUMBER }];

/** An FTP, FTPS or SFTP server. Each method gives a task, which has a connection of its own while it runs. */
export class RemoteServer {
  readonly #server: ServerSettings;

  constructor(server: ServerSettings) {
    this.#server = server;
  }

  /**
   * Downloads the files that match into a local folder.
   * @example remote.receive("outbox/*.csv", "in", { remove: true })
   */
  receive(pattern: Setting<string>, folder: Setting<string>, options: ReceiveOptions = {}): Task<{ count: number }> {
    checkText(this.receive, pattern, "a remote file or pattern");
    checkText(this.receive, folder, "a local folder");
    checkOptions(this.receive, options, ["overwrite", "remove"]);
    return this.#task(
      this.receive,
      { ...options, action: "receive", remote: pattern, local: folder },
      {
        target: folder,
        writes: options.overwrite ? fixedTargetOf(pattern, folder) : [],
        removes: Boolean(options.remove),
      },
    );
  }

  /**
   * Uploads the local files that match into a folder, which is created if it is missing.
   * @example remote.send("out/*.csv", "inbox", { overwrite: true })
   */
  send(pattern: Setting<string>, folder: Setting<string>, options: SendOptions = {}): Task<{ count: number }> {
    checkText(this.send, pattern, "a local file or pattern");
    checkText(this.send, folder, "a remote folder");
    checkOptions(this.send, options, ["overwrite"]);
    return this.#task(
      this.send,
      { ...options, action: "send", remote: folder, local: pattern },
      { reads: () => [pattern], target: folder },
    );
  }

  /**
   * Deletes the files that match.
   * @example remote.delete("outbox/*.done")
   */
  delete(pattern: Setting<string>): Task<{ count: number }> {
    checkText(this.delete, pattern, "a remote file or pattern");
    return this.#task(this.delete, { action: "delete", remote: pattern }, { removes: true });
  }

  /**
   * Creates a folder, and those above it, unless it is there.
   * @example remote.createFolder("archive/2026")
   */
  createFolder(path: Setting<string>): Task {
    checkText(this.createFolder, path, "a remote folder");
    return this.#task(this.createFolder, { action: "createFolder", remote: path }, {});
  }

  /**
   * Deletes an empty folder, if it is there.
   * @example remote.deleteFolder("archive/2019")
   */
  deleteFolder(path: Setting<string>): Task {
    checkText(this.deleteFolder, path, "a remote folder");
    return this.#task(this.deleteFolder, { action: "deleteFolder", remote: path }, { removes: true });
  }

  #task<Result>(
    builder: Builder,
    request: Omit<RemoteSettings, "server">,
    effects: Pick<Operation, "reads" | "target" | "writes" | "removes">,
  ): Task<Result> {
    const { action, remote, local } = request;
    const name = `${action.replace("Folder", " folder")} ${labelOfRef(action === "send" ? local : remote)}`;
    const settings = (): RemoteSettings => ({ ...request, server: this.#server });
    const results = action.endsWith("Folder") ? undefined : COUNT;
    return operationTask(builder, name, { family: "remoteFiles", settings, ...effects }, results);
  }
}

/** The local file that a download makes, where its name is written out. */
function fixedTargetOf(pattern: Setting<string>, folder: Setting<string>): Ref<string>[] {
  const end = pattern instanceof Ref ? "parts" in pattern.source && pattern.source.parts.at(-1) : `/${pattern}`;
  const name = typeof end === "string" ? /\/[^/*?]+$/.exec(end)?.[0] : undefined;
  return name === undefined ? [] : [new Ref({ kind: "path", parts: [folder, name] })];
}

/**
 * An FTP server. `ftp://` is not encrypted. `ftps://` always is, and its certificate is checked.
 * @example ftp("ftps://files.example.com", { user: "etl", password: env("FTP_PASSWORD") })
 */
export function ftp(url: Setting<string>, options: FtpOptions = {}): RemoteServer {
  checkText(ftp, url, "a URL");
  checkOptions(ftp, options, ["user", "password", "ca", "implicitTls"]);
  return new RemoteServer({ ...options, protocol: "ftp", url });
}

/**
 * An SFTP server. Its key must match `hostKey`, or be in `known_hosts`. It needs the package ssh2-sftp-client.
 * @example sftp("sftp://etl@files.example.com", { privateKey: env("SFTP_KEY") })
 */
export function sftp(url: Setting<string>, options: SftpOptions = {}): RemoteServer {
  checkText(sftp, url, "a URL");
  checkOptions(sftp, options, ["user", "password", "privateKey", "passphrase", "hostKey", "knownHosts"]);
  if (options.hostKey !== undefined && options.knownHosts !== undefined)
    throw misuse(sftp, "sftp() takes hostKey or knownHosts, not both.");
  return new RemoteServer({ ...options, protocol: "sftp", url });
}
