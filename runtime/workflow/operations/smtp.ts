// One conversation with a mail server.
import { once } from "node:events";
import { connect } from "node:net";
import SMTPConnection from "nodemailer/lib/smtp-connection";
import { CompileError, RunError } from "../../../dsl/errors.js";
import { printable } from "../../../dsl/wording.js";
import type { SmtpSettings } from "../../../dsl/workflow/operations/mail.js";
import { checkFlag } from "../../values/check-flag.js";
import type { ComposedMail } from "./mail-message.js";
import type { Resolved } from "./operation.js";

const DEFAULT_PORTS: Readonly<Record<string, number>> = { "smtp:": 25, "smtps:": 465 };

type Server = ReturnType<typeof serverOf>;

interface Delivery {
  readonly accepted: readonly string[];
  readonly refusals: readonly SMTPConnection.SMTPError[];
}

/** Its errors quote neither the URL nor the login, which are not concealed yet. */
export function serverOf({ url, ca, allowPlainLogin = false, ...given }: Resolved<SmtpSettings>) {
  const refuse = (reason: string, hint: string) => new CompileError({ code: "invalid_connection", reason, hint });
  const parts = partsOf(url);
  if (parts === undefined) {
    const hint = 'Write "smtp://host:587" or "smtps://host", with no path or query. Percent-encode a login in it.';
    throw refuse("The mail server's URL is not valid.", hint);
  }
  const [user, pass] = [given.user ?? parts.user, given.password ?? parts.password];
  if (typeof user !== "string" || typeof pass !== "string" || (user === "") !== (pass === ""))
    throw refuse("A login to a mail server needs a user and a password.", "Give both as text, or neither.");
  if (ca !== undefined && !(typeof ca === "string" && ca.includes("-----BEGIN CERTIFICATE-----")))
    throw refuse("The option ca holds no certificate.", 'Give PEM text, as from readFileSync("ca.pem", "utf8").');
  checkFlag("allowPlainLogin", allowPlainLogin);
  return { ...parts.place, ca, allowPlainLogin, login: user === "" ? undefined : { user, pass } };
}

function partsOf(url: string) {
  try {
    const { protocol, hostname, port, username, password, pathname, search, hash } = new URL(url);
    if (!(protocol in DEFAULT_PORTS) || hostname === "" || pathname.slice(1) + search + hash !== "") return undefined;
    const host = hostname.replace(/^\[|\]$/g, "");
    const place = { host, port: Number(port || DEFAULT_PORTS[protocol]), secure: protocol === "smtps:" };
    return { place, user: decodeURIComponent(username), password: decodeURIComponent(password) };
  } catch {
    return undefined;
  }
}

/** The mail goes to each recipient that the server accepts. */
export async function deliver(
  server: Server,
  envelope: { from: string | false; to: string[] },
  mail: ComposedMail,
  signal: AbortSignal,
): Promise<Delivery> {
  const { host, port, secure, ca, login } = server;
  // The library cannot be stopped while it connects, so it is handed a socket.
  const socket = connect({ host, port });
  const tls = { ca, rejectUnauthorized: true };
  const session = new SMTPConnection({ connection: socket, host, port, secure, tls, socketCloseTimeout: 0 });
  const step = <Result>(start: (done: (error?: Error | null, result?: Result) => void) => void) =>
    new Promise<Result>((resolve, reject) => {
      signal.throwIfAborted();
      session.once("error", reject).once("end", () => setImmediate(reject, new Error("The connection was closed")));
      start((error, result) => (error ? reject(error) : resolve(result as Result)));
    });
  const close = () => session.close();
  signal.addEventListener("abort", close);
  try {
    await once(socket, "connect", { signal });
    await step((done) => session.connect(done));
    if (login !== undefined) {
      if (!session.secure && !server.allowPlainLogin) throw plainLoginError(server);
      await step((done) => session.login({ ...login }, done));
    }
    const sent = await step<SMTPConnection.SentMessageInfo>((done) =>
      session.send(envelope, mail.createReadStream(), done),
    );
    session.quit();
    return { accepted: sent.accepted, refusals: sent.rejectedErrors ?? [] };
  } catch (thrown) {
    const error = thrown as SMTPConnection.SMTPError;
    if (error.rejectedErrors !== undefined) return { accepted: [], refusals: error.rejectedErrors };
    throw thrown instanceof RunError ? thrown : failureOf(error, server, session.upgrading === true);
  } finally {
    signal.removeEventListener("abort", close);
    close();
    socket.destroy();
  }
}

function plainLoginError({ host, port }: Server): RunError {
  return new RunError({
    code: "tls_required",
    reason: `The mail server ${host}:${port} offers no TLS, so the login was not sent.`,
    hint: "Use a port that has TLS, often 587. On a network that you trust, set allowPlainLogin: true.",
  });
}

function failureOf(error: SMTPConnection.SMTPError, { host, port }: Server, isInHandshake: boolean): RunError {
  const failure = (code: string, what: string, hint: string) => {
    const detail = printable(error.message.trim() || String(error.code));
    // Only the system's own errors are sure to hold nothing of the login.
    const cause = error.syscall === undefined ? undefined : error;
    return new RunError({ code, reason: `The mail server ${host}:${port} ${what}: ${detail}`, hint }, { cause });
  };
  if (error.code === "EAUTH") return failure("login_failed", "refused the login", "Check the user and the password.");
  if (error.code === "EENVELOPE" || error.code === "EMESSAGE")
    return failure("mail_refused", "refused the mail", "Check the sender, the login and the size of the mail.");
  if (isInHandshake || error.code === "ETLS") {
    const hint = "Give a private certificate as the option ca. Port 465 needs smtps://, and 25 and 587 need smtp://.";
    return failure("tls_failed", "made no trusted connection", hint);
  }
  return failure("connection_failed", "cannot be reached", "Check the host and the port. Port 465 needs smtps://.");
}
