import type { Stats } from "node:fs";
import { stat } from "node:fs/promises";
import { describeType, type Schema } from "../../../dsl/columns/column-type.js";
import type { StoredOrder } from "../../../dsl/endpoints/raw-spec.js";
import { RunError } from "../../../dsl/errors.js";
import type { Records } from "../../batch/records.js";
import { ignoreMissing } from "../../commit/file-system.js";
import type { Address } from "../../kernels/kernels.js";
import type { Heap } from "../../memory/heap.js";
import type { InputFile } from "../input-files.js";
import { unreadable } from "../read-errors.js";
import { holdsAll } from "../stored/stored-columns.js";
import { type CheckedFrame, openRaw, type RawHeader, readHeader } from "./raw-file.js";

/** Undefined if there is no such file. */
export function statOf({ name, path }: Omit<InputFile, "size">): Promise<Stats | undefined> {
  return stat(path)
    .catch(ignoreMissing)
    .catch((cause) => Promise.reject(unreadable(name, cause)));
}

/** The raw file that a destination adds to, or takes its columns from. */
export class EarlierFile {
  readonly header: RawHeader;
  readonly #file: InputFile;
  readonly #heap: Heap;

  /** @param written The columns to be written, which the file must hold. */
  static async open(file: InputFile, written: Schema, heap: Heap): Promise<EarlierFile> {
    const header = await readHeader(file, heap);
    refuseOtherColumns(header.schema, written, file.name);
    return new EarlierFile(file, header, heap);
  }

  private constructor(file: InputFile, header: RawHeader, heap: Heap) {
    this.header = header;
    this.#file = file;
    this.#heap = heap;
  }

  async *frames(): AsyncGenerator<CheckedFrame> {
    const { frames, close } = await openRaw(this.#file, this.#heap);
    try {
      yield* frames();
    } finally {
      await close();
    }
  }

  /** What is left of its order if this record follows its rows. Undefined if it has no rows. */
  async orderBefore(records: Records, record: Address): Promise<StoredOrder | undefined> {
    const { header, orderCheck, frames, close } = await openRaw(this.#file, this.#heap);
    try {
      let hasRows = false;
      for await (const _ of frames()) {
        hasRows = true;
        if (header.order.length === 0) break;
      }
      return hasRows ? header.order.slice(0, orderCheck.keysKeptBy(records, record)) : undefined;
    } finally {
      await close();
    }
  }
}

function refuseOtherColumns(stored: Schema, written: Schema, file: string): void {
  const refuse = (code: string, column: string, reason: string) => {
    const hint = 'Declare the columns as the file has them, or replace it with mode: "create".';
    throw new RunError({ code, reason, hint, file, column });
  };
  const unwritten = new Map(stored.map(({ name, type }) => [name, type]));
  for (const { name, type } of written) {
    const [held, quoted] = [unwritten.get(name), JSON.stringify(name)];
    if (held === undefined) refuse("unmapped_column", name, `The raw file has no column ${quoted}.`);
    else if (!holdsAll(type, held) || (type.nullable && !held.nullable)) {
      const reason = `The raw file holds the column ${quoted} as ${describeType(held)}, not ${describeType(type)}.`;
      refuse("type_mismatch", name, reason);
    }
    unwritten.delete(name);
  }
  for (const name of unwritten.keys()) {
    refuse("missing_column", name, `The raw file has a column ${JSON.stringify(name)}, which the flow lacks.`);
  }
}
