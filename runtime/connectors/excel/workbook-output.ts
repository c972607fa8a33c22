import { type PassThrough, Readable } from "node:stream";
import yazl from "yazl";
import { RunError } from "../../../dsl/errors.js";
import type { FileCommit } from "../../commit/file-commit.js";
import type { StagedFile } from "../../commit/staged-file.js";
import { oldContents } from "../output-file.js";
import { Archive } from "./archive.js";
import type { WaitingSheet } from "./sheet-xml.js";
import { type DraftPart, WorkbookDraft } from "./workbook-draft.js";

/** One workbook that is being written, by a destination for each sheet. */
export class WorkbookOutput {
  readonly #name: string;
  readonly #path: string;
  readonly #files: FileCommit;
  readonly #sheets: WaitingSheet[] = [];
  #staged: Promise<StagedFile> | undefined;
  #finished: Promise<void> | undefined;
  /** The sheet whose rows made it fail. */
  #culprit: WaitingSheet | undefined;

  constructor(name: string, path: string, files: FileCommit) {
    this.#name = name;
    this.#path = path;
    this.#files = files;
  }

  async add(sheet: WaitingSheet): Promise<void> {
    this.#sheets.push(sheet);
    this.#staged ??= this.#files.stage(this.#path);
    await this.#staged;
  }

  /** Writes the file, once all sheets have their rows. A bad value fails only the call for its own sheet. */
  async finish(sheet: WaitingSheet): Promise<void> {
    this.#finished ??= this.#write();
    await this.#finished.catch((error) => {
      if ((this.#culprit ?? sheet) === sheet) throw error;
    });
  }

  async #write(): Promise<void> {
    const old = this.#sheets.some(({ keepOtherSheets }) => keepOtherSheets) ? await this.#openOld() : undefined;
    try {
      if (old === undefined && /\.xlsm$/i.test(this.#name)) {
        const reason = "A workbook with macros cannot be made from nothing.";
        throw new RunError({ code: "write_failed", reason, file: this.#name, hint: "End the name with .xlsx." });
      }
      const draft = old ? await WorkbookDraft.from(old) : WorkbookDraft.blank();
      const file = await (this.#staged as Promise<StagedFile>);
      await this.#zip(await draft.withSheets(this.#sheets), file);
      await file.prepare();
    } finally {
      old?.close();
    }
  }

  async #openOld(): Promise<Archive | undefined> {
    if ((await oldContents(this.#files, { name: this.#name, path: this.#path })) === undefined) return undefined;
    return Archive.open(this.#name, this.#path).catch((cause) => {
      const reason = "The file that is there cannot be read as .xlsx, so its other sheets cannot be kept.";
      const hint = "Set keepOtherSheets: false to replace it.";
      throw new RunError({ code: "invalid_workbook", reason, hint, file: this.#name }, { cause });
    });
  }

  async #zip(parts: readonly DraftPart[], file: StagedFile): Promise<void> {
    const zip = new yazl.ZipFile();
    const output = zip.outputStream as PassThrough;
    zip.on("error", (error) => output.destroy(error));
    // With one date for every part, the same rows give the same bytes.
    const options = { mtime: new Date(1980, 0, 1), forceDosTimestamp: true, compressionLevel: 4 };
    let input: Readable | undefined;
    for (const { name, sheet, bytes } of parts) {
      zip.addReadStreamLazy(name, options, (give) => {
        input = Readable.from(bytes(), { objectMode: false }).on("error", (error) => {
          this.#culprit = sheet;
          output.destroy(error);
        });
        give(null, input);
      });
    }
    zip.end();
    try {
      for await (const piece of output) await file.write(piece);
    } finally {
      input?.destroy();
    }
  }
}
