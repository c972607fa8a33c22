import type { Stats } from "node:fs";
import { resolve } from "node:path";
import type { RawMode, StoredOrder } from "../../../dsl/endpoints/raw-spec.js";
import { RunError } from "../../../dsl/errors.js";
import type { DestinationConnector, DestinationWriter, WriteContext } from "../../plan/connectors.js";
import { type OutputPlace, stageOutput, writeFailure } from "../output-file.js";
import { EarlierFile, statOf } from "./earlier-file.js";
import { RawWriter } from "./raw-writer.js";

/** Writes the format of docs/raw-files.md. In every mode a whole new file replaces the old when the flow commits. */
export class RawDestination implements DestinationConnector {
  readonly paths: readonly string[];
  readonly format = { kind: "batches" } as const;
  readonly #file: OutputPlace;
  readonly #mode: RawMode;
  readonly #order: StoredOrder;

  /** @param order What the compiler knows of the order of the rows. */
  constructor(name: string, folder: string, mode: RawMode, order: StoredOrder) {
    this.#file = { name, path: resolve(folder, name) };
    this.paths = [this.#file.path];
    this.#mode = mode;
    this.#order = order;
  }

  async open(context: WriteContext): Promise<DestinationWriter> {
    if (this.#mode !== "create")
      await context.files.requireUnchanged(this.#file.path).catch(writeFailure(this.#file.name));
    const found = await this.#look();
    const size = found?.isFile() ? found.size : undefined;
    const earlier = found && (await EarlierFile.open({ ...this.#file, size }, context.layout.fields, context.heap));
    const staged = await stageOutput(context.files, this.#file);
    const header = { schema: earlier?.header.schema ?? context.layout.fields, order: this.#order };
    const kept = this.#mode === "append" ? earlier : undefined;
    const writer = new RawWriter(context, header, kept, (bytes) => staged.write(bytes));
    let written = Promise.resolve();
    return {
      write(block) {
        written = written.then(() => writer.write(block));
        return written;
      },
      prepare: async () => {
        await written;
        await writer.end();
        await staged.prepare();
      },
      abort: () => written.finally(() => writer.free()),
    };
  }

  /** The file that is there now, if the mode has a use for it. */
  async #look(): Promise<Stats | undefined> {
    const found = this.#mode === "create" ? undefined : await statOf(this.#file);
    if (found === undefined || this.#mode !== "createOnce") return found;
    const reason = 'The file exists already, and the mode is "createOnce".';
    const hint = 'Remove the file, or replace it with mode: "create".';
    throw new RunError({ code: "file_exists", reason, hint, file: this.#file.name });
  }
}
