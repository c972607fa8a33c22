import { createHash } from "node:crypto";
import { validateHeaderName, validateHeaderValue } from "node:http";
import { resolve } from "node:path";
import { unescape as percentDecoded } from "node:querystring";
import { amended, RunError } from "../../../dsl/errors.js";
import type { DownloadSettings } from "../../../dsl/workflow/operations/download.js";
import { openAside } from "../../commit/aside-output.js";
import type { Output } from "../../commit/staged-file.js";
import { type DownloadRequest, download } from "../../connectors/download.js";
import { isUrl } from "../../connectors/input-files.js";
import { checkFlag } from "../../values/check-flag.js";
import { invalidOption } from "../../values/invalid-option.js";
import { checkPath, endsWithSlash, fileFailure } from "./file-system/paths.js";
import { Target } from "./file-system/target.js";
import type { OperationContext, Perform, Resolved } from "./operation.js";

const PACKED = /\.(gz|tgz|svgz)$/i;
const SECRET_HEADER = /auth|cookie|key|token|secret|password/i;
/** What a message shows in place of a value that may be a secret. */
const WITHHELD = "…";

export async function prepare(settings: Resolved<DownloadSettings>): Promise<Perform> {
  const url = checkUrl(settings.url);
  const to = checkPath("to", settings.to);
  if (endsWithSlash(to)) throw invalidOption("to", to, "Give the path of the file, with its name.");
  const { overwrite = false, headers: given = {}, sha256 } = settings;
  checkFlag("overwrite", overwrite);
  if (sha256 !== undefined && !(typeof sha256 === "string" && /^[\da-f]{64}$/i.test(sha256)))
    throw invalidOption("sha256", sha256, "Give 64 hexadecimal digits.");
  const headers = checkHeaders(given);
  const request: DownloadRequest = {
    headers,
    coding: "identity",
    staysPacked: (last) => [url.pathname, last.pathname, to].some((name) => PACKED.test(name)),
  };

  async function save(context: OperationContext): Promise<{ bytes: number }> {
    const target = await Target.at(context, resolve(context.folder, to), overwrite);
    await target.check(false, overwrite);
    let bytes = 0;
    await target.make(overwrite || target.isOwn, async (staged) => {
      const output = await openAside(staged, target.existing, context.fsync);
      bytes = await write(bodyOf(url, request, context.signal), output, sha256, url).finally(() => output.close());
    });
    return { bytes };
  }

  return (context) => {
    context.conceal(percentDecoded(url.password));
    for (const [name, value] of Object.entries(headers)) if (SECRET_HEADER.test(name)) context.conceal(value);
    return save(context).catch((cause) => Promise.reject(fileFailure(cause, to, "saved")));
  };
}

const nameOf = ({ origin, pathname }: URL) => origin + pathname;

async function* bodyOf(url: URL, request: DownloadRequest, signal: AbortSignal): AsyncGenerator<Buffer> {
  const file = nameOf(url);
  try {
    yield* await download({ name: file, path: url.href, size: undefined }, signal, request);
  } catch (error) {
    if (error instanceof RunError) throw amended(error, { hint: "Check the URL, and the login or the headers." });
    const { code, message } = error as NodeJS.ErrnoException;
    const problem = message === "aborted" ? "the connection closed before the end of the file" : message || code;
    const hint = /CERT|SIGNATURE/.test(code ?? "")
      ? "Check the host's name. To trust a private authority, name its certificate in NODE_EXTRA_CA_CERTS."
      : "Check the URL. If the network is at fault, add .retry().";
    // No cause, as it can hold the whole of a URL.
    throw new RunError({ code: "read_failed", reason: `The download failed: ${problem}.`, file, hint });
  }
}

async function write(body: AsyncIterable<Buffer>, output: Output, sha256: string | undefined, url: URL) {
  const hash = sha256 === undefined ? undefined : createHash("sha256");
  let bytes = 0;
  for await (const chunk of body) {
    hash?.update(chunk);
    await output.write(chunk, bytes);
    bytes += chunk.length;
  }
  const found = hash?.digest("hex");
  if (found !== sha256?.toLowerCase()) {
    const reason = `The file's SHA-256 is ${found}, not ${sha256}.`;
    const hint = "If the file is meant to have changed, give its new sha256.";
    throw new RunError({ code: "checksum_mismatch", reason, file: nameOf(url), hint });
  }
  await output.sync?.();
  return bytes;
}

function checkUrl(url: unknown): URL {
  if (typeof url === "string" && isUrl(url) && URL.canParse(url)) return new URL(url);
  throw invalidOption("url", WITHHELD, "Give a valid http or https URL, with any login percent-encoded.");
}

function checkHeaders(headers: unknown): Record<string, string> {
  const hint = "Give an object of header names, each with one line of text.";
  if (typeof headers !== "object" || headers === null || Symbol.iterator in headers)
    throw invalidOption("headers", WITHHELD, hint);
  for (const [name, value] of Object.entries(headers)) {
    try {
      validateHeaderName(name);
      validateHeaderValue(name, typeof value === "string" ? value : "\n");
    } catch {
      throw invalidOption("headers", WITHHELD, hint);
    }
  }
  return headers as Record<string, string>;
}
