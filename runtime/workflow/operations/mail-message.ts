// Checks the parts of a mail, and puts them together.
import { readFile, stat } from "node:fs/promises";
import { basename, resolve } from "node:path";
import MailComposer from "nodemailer/lib/mail-composer";
import { detectMimeType } from "nodemailer/lib/mime-funcs";
import { CompileError, RunError } from "../../../dsl/errors.js";
import type { MailSettings } from "../../../dsl/workflow/operations/mail.js";
import { invalidOption } from "../../values/invalid-option.js";
import type { OperationContext, Resolved } from "./operation.js";

const MOST_ATTACHED_BYTES = 64 * 2 ** 20;
/** A header's line can have 998 characters, and one long word cannot be folded. */
const LONGEST_HEADER = 900;
const CONTROLS = /[\p{Cc}\u2028\u2029]/u;
const ADDRESS = /^[^\s"(),:;<>@[\\\]]+@[^\s"(),:;<>@[\\\]]+$/;
const NAME_AND_ADDRESS = /^(?:"([^"]*)" *|([^"<>;@]*))<(.*)>$/;
const PRIORITY_HEADERS = {
  high: { "X-Priority": "1", Importance: "high" },
  normal: {},
  low: { "X-Priority": "5", Importance: "low" },
};

type Message = ReturnType<typeof messageOf>;
export type ComposedMail = ReturnType<MailComposer["compile"]>;

export function messageOf(settings: Resolved<MailSettings>) {
  const { priority = "normal", attachments } = settings;
  if (!Object.hasOwn(PRIORITY_HEADERS, priority))
    throw invalidOption("priority", priority, 'Give "high", "normal" or "low".');
  for (const path of attachments)
    if (typeof path !== "string" || path === "") throw invalidOption("attachments", path, "Give the path of a file.");
  const [to, cc, bcc] = (["to", "cc", "bcc"] as const).map((option) => recipientsOf(option, settings[option]));
  if (to.length + cc.length + bcc.length === 0) {
    const hint = "Give an address as to, cc or bcc.";
    throw new CompileError({ code: "invalid_option", reason: "The mail has no recipient.", hint });
  }
  return {
    from: mailboxOf("from", settings.from),
    to,
    cc,
    bcc,
    subject: oneLine(textOf("subject", settings.subject)),
    // Without any text, a lone attachment would take its place.
    text: textOf("body", settings.body).replace(/\r\n?/g, "\n") || "\n",
    headers: PRIORITY_HEADERS[priority as keyof typeof PRIORITY_HEADERS],
    attachments,
  };
}

/** Reads every attachment first, so that none can fail while the mail is on its way. */
export async function compose(message: Message, { folder, signal }: OperationContext): Promise<ComposedMail> {
  const attachments = [];
  let room = MOST_ATTACHED_BYTES;
  for (const path of message.attachments) {
    const content = await readAttachment(resolve(folder, path), room, signal);
    room -= content.length;
    const filename = oneLine(basename(path));
    // A saved mail would be sent as text, with its line ends changed.
    const contentType = detectMimeType(filename).replace(/^(message|multipart)\/.*/, "application/octet-stream");
    attachments.push({ filename, content, contentType });
  }
  return new MailComposer({ ...message, attachments }).compile();
}

async function readAttachment(file: string, room: number, signal: AbortSignal): Promise<Buffer> {
  const refuse = (code: string, problem: string, hint: string): never => {
    throw new RunError({ code, reason: `${problem} No mail was sent.`, file, hint });
  };
  const unreadable = ({ code, message }: NodeJS.ErrnoException) =>
    code === "ENOENT"
      ? refuse("missing_file", "The attachment does not exist.", "Correct its path, or send after it is written.")
      : refuse("read_failed", `The attachment cannot be read: ${message}.`, "Check its path and permissions.");
  const facts = await stat(file).catch(unreadable);
  if (!facts.isFile()) refuse("read_failed", "The attachment is not a regular file.", "Give the path of a file.");
  if (facts.size > room) {
    const problem = `The attachments come to more than ${MOST_ATTACHED_BYTES / 2 ** 20} MB.`;
    refuse("attachments_too_large", problem, "Compress them, or send their paths.");
  }
  return readFile(file, { signal }).catch(unreadable);
}

function recipientsOf(option: string, given: unknown) {
  if (Array.isArray(given)) return given.map((item) => mailboxOf(option, item));
  const text = textOf(option, given).trim();
  if (CONTROLS.test(text)) throw invalidOption(option, given, 'Give addresses on one line, with ";" between them.');
  const items = text.match(/(?:"[^"]*"|[^;])+/g) ?? [];
  return items.filter((item) => item.trim() !== "").map((item) => mailboxOf(option, item));
}

/** Stricter than the library's parser, which makes what it can of any text. */
function mailboxOf(option: string, given: unknown): { name: string; address: string } {
  const text = textOf(option, given).trim();
  if (text.length <= LONGEST_HEADER && !CONTROLS.test(text)) {
    const [, quoted, bare = "", address = text] = NAME_AND_ADDRESS.exec(text) ?? [];
    if (ADDRESS.test(address)) return { name: quoted ?? bare.trim(), address };
  }
  const hint = 'Write an address as "a@example.com" or "Name <a@example.com>". Give several recipients as a list.';
  throw invalidOption(option, given, hint);
}

function textOf(option: string, given: unknown): string {
  if (typeof given === "string" || given === undefined || given === null) return given ?? "";
  throw invalidOption(option, given, "Give text. The tag text`...` makes text of any Ref.");
}

function oneLine(text: string): string {
  const lines = text.split(CONTROLS).map((line) => line.trim());
  const joined = lines.filter((line) => line !== "").join(" ");
  return joined.length > LONGEST_HEADER ? `${joined.slice(0, LONGEST_HEADER - 3).toWellFormed()}...` : joined;
}
