import type { LoginOptions } from "../../endpoints/database-options.js";
import { misuse } from "../../errors.js";
import { checkOptions, checkText } from "../arguments.js";
import { operationTask } from "../operation.js";
import type { Ref, Setting } from "../ref.js";
import type { Task } from "../task.js";

interface SmtpOptions extends LoginOptions {
  /** The certificates to trust in place of the usual ones, as PEM text. */
  readonly ca?: Setting<string>;
  /** Logs in even to a server that offers no TLS, so that anyone on the way can read the password. */
  readonly allowPlainLogin?: Setting<boolean>;
}

export interface SmtpSettings extends SmtpOptions {
  readonly url: Setting<string>;
}

/** A mail server, which nothing connects to until a mail is sent. */
export class SmtpServer {
  /** A function, so that printing a server cannot print a password. */
  readonly settings: () => SmtpSettings;

  constructor(settings: SmtpSettings) {
    this.settings = () => settings;
    Object.freeze(this);
  }
}

/** A list with one address in each item, or text with `;` between addresses. */
type Recipients = Setting<string | null> | readonly Setting<string>[];

/**
 * A mail in plain text. An address is `ops@example.com` or `Operations <ops@example.com>`.
 * @example const alert: Mail = { server, from: "etl@example.com", to: "ops@example.com", subject: "The load failed" };
 */
export interface Mail {
  readonly server: SmtpServer;
  readonly from: Setting<string>;
  readonly to?: Recipients;
  readonly cc?: Recipients;
  readonly bcc?: Recipients;
  /** Line breaks in it become spaces. */
  readonly subject?: Setting<string | null>;
  readonly body?: Setting<string | null>;
  /** The paths of local files. */
  readonly attachments?: Setting<string> | readonly Setting<string>[];
  /** The default is `"normal"`. */
  readonly priority?: "high" | "normal" | "low" | Ref<string>;
}

export interface MailSettings extends Omit<Mail, "server" | "attachments"> {
  readonly server: SmtpSettings;
  readonly attachments: readonly Setting<string>[];
}

/**
 * A mail server. `smtps://` starts with TLS, and `smtp://` changes to it if the server offers that.
 * @example smtp("smtp://mail.example.com:587", { user: "etl", password: env("SMTP_PASSWORD") })
 */
export function smtp(url: Setting<string>, options: SmtpOptions = {}): SmtpServer {
  checkText(smtp, url, "a URL");
  checkOptions(smtp, options, ["user", "password", "ca", "allowPlainLogin"]);
  return new SmtpServer({ ...options, url });
}

/**
 * A task that sends one mail. It fails if the server refuses any recipient.
 * @example sendMail({ server, from: "etl@example.com", to: "ops@example.com", subject: "Failed", body: load.error })
 */
export function sendMail(mail: Mail): Task {
  checkOptions(sendMail, mail, ["server", "from", "to", "cc", "bcc", "subject", "body", "attachments", "priority"]);
  const { server, attachments = [], ...message } = mail;
  if (!(server instanceof SmtpServer)) {
    throw misuse(sendMail, "sendMail() needs a server.", 'Write server: smtp("smtp://mail.example.com:587").');
  }
  checkText(sendMail, mail.from, "an address as from");
  if ((mail.to ?? mail.cc ?? mail.bcc) === undefined) throw misuse(sendMail, "sendMail() needs to, cc or bcc.");
  const reads = [attachments].flat();
  for (const path of reads) checkText(sendMail, path, "the path of each attachment");
  const settings = (): MailSettings => ({ ...message, server: server.settings(), attachments: reads });
  return operationTask(sendMail, "send mail", { family: "mail", settings, reads: () => reads });
}
