import { resolve } from "node:path";
import { type Block, copyOfBlock } from "../../batch/block.js";
import { Records } from "../../batch/records.js";
import type { DestinationConnector, DestinationWriter, WriteContext } from "../../plan/connectors.js";
import { writeFailure } from "../output-file.js";
import { cellChecker } from "./cell-xml.js";
import { MOST_COLUMNS, MOST_ROWS } from "./limits.js";
import type { WaitingSheet } from "./sheet-xml.js";
import { sheetFull } from "./workbook-errors.js";
import { WorkbookOutput } from "./workbook-output.js";

interface ExcelDestinationSettings extends Pick<WaitingSheet, "header" | "inexact" | "keepOtherSheets" | "append"> {
  readonly sheet: string | undefined;
}

/** Writes one sheet. A zip file takes its parts one after another, so the rows wait until the flow has ended. */
export class ExcelDestination implements DestinationConnector {
  readonly paths: readonly string[];
  readonly format = { kind: "batches" } as const;
  /** What it writes of the file, if not all. */
  readonly part: string | undefined;
  readonly #file: string;
  readonly #settings: ExcelDestinationSettings;

  constructor(path: string, folder: string, settings: ExcelDestinationSettings) {
    this.paths = [resolve(folder, path)];
    this.part = settings.sheet?.toLowerCase();
    this.#file = path;
    this.#settings = settings;
  }

  async open({ heap, layout, files, newStore }: WriteContext): Promise<DestinationWriter> {
    const [file, [path]] = [this.#file, this.paths];
    const { sheet: name = "Sheet1", ...settings } = this.#settings;
    if (layout.fields.length > MOST_COLUMNS) throw sheetFull(file, name, MOST_COLUMNS, "columns");
    const records = new Records(heap, layout);
    const sheet = { ...settings, file, name, heap, records, store: newStore(), rowCount: settings.header ? 1 : 0 };
    const fail = writeFailure(file);
    const workbook = await files.jointly(path, () => new WorkbookOutput(file, path, files)).catch(fail);
    await workbook.add(sheet).catch(fail);
    async function write(block: Block): Promise<void> {
      sheet.rowCount += block.count;
      if (sheet.rowCount > MOST_ROWS) throw sheetFull(file, name, MOST_ROWS, "rows");
      await sheet.store.keep(copyOfBlock(heap, block));
    }
    return {
      write,
      vetting: { check: cellChecker(layout.fields, settings.inexact), write },
      prepare: () => workbook.finish(sheet).catch(fail),
    };
  }
}
