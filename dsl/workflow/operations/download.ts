import { checkOptions, checkText } from "../arguments.js";
import { operationTask } from "../operation.js";
import { labelOfRef, type Setting, WHOLE_NUMBER } from "../ref.js";
import type { Task } from "../task.js";
import type { OverwriteOptions } from "./file-system.js";

interface DownloadOptions extends OverwriteOptions {
  /** Sent to the URL's own origin, and to no other that it redirects to. */
  readonly headers?: Readonly<Record<string, Setting<string>>>;
  /** The file's SHA-256, in hexadecimal. A file that has another is not kept. */
  readonly sha256?: Setting<string>;
}

export interface DownloadSettings extends DownloadOptions {
  readonly url: Setting<string>;
  readonly to: Setting<string>;
}

/**
 * Saves what an http or https URL gives as a file, and gives its size as `result.bytes`.
 * @example download("https://example.com/rates.csv", "in/rates.csv", { overwrite: true })
 */
export function download(
  url: Setting<string>,
  to: Setting<string>,
  options: DownloadOptions = {},
): Task<{ bytes: number }> {
  checkText(download, url, "a URL");
  checkText(download, to, "a path to save to");
  checkOptions(download, options, ["overwrite", "headers", "sha256"]);
  const settings: DownloadSettings = { ...options, url, to };
  // Named after the file, as any part of a URL can be a secret.
  return operationTask(
    download,
    `download ${labelOfRef(to)}`,
    { family: "download", settings: () => settings, target: to, writes: [to] },
    [{ name: "bytes", type: WHOLE_NUMBER }],
  );
}
