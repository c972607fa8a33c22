import { resolve } from "node:path";
import type { ValueType } from "../../../dsl/columns/column-type.js";
import { Records } from "../../batch/records.js";
import { nextRecord } from "../../memory/record-header.js";
import type { DestinationConnector, DestinationWriter, WriteContext } from "../../plan/connectors.js";
import type { Scalar } from "../../values/codec.js";
import { codecOf } from "../../values/codecs.js";
import { startOfText } from "../file-start.js";
import type { InputFile } from "../input-files.js";
import { firstPiece } from "../open-bytes.js";
import { type Kept, oldContents, openOutput } from "../output-file.js";

/** Writes one JSON object a row, to a file that replaces the old one when the flow commits. */
export class JsonLinesDestination implements DestinationConnector {
  readonly paths: readonly string[];
  readonly format = { kind: "batches" } as const;
  readonly #name: string;
  readonly #append: boolean;

  constructor(name: string, folder: string, append: boolean) {
    this.paths = [resolve(folder, name)];
    this.#name = name;
    this.#append = append;
  }

  async open({ heap, layout, files }: WriteContext): Promise<DestinationWriter> {
    const place = { name: this.#name, path: this.paths[0] };
    const old = this.#append ? await oldContents(files, place) : undefined;
    const file = await openOutput(files, place, old && (await keptLines(old)));
    const records = new Records(heap, layout);
    const keys = layout.fields.map(({ name }, index) => `${index === 0 ? "{" : ","}${JSON.stringify(name)}:`);
    const writers = layout.fields.map(({ type }) => writerOf(type));
    return {
      write({ start, end }) {
        let lines = "";
        for (let record = start; record < end; record = nextRecord(heap, record)) {
          for (let index = 0; index < keys.length; index++) {
            const scalar = records.scalar(record, index);
            lines += keys[index] + (scalar === null ? "null" : writers[index](scalar));
          }
          lines += "}\n";
        }
        return file.write(Buffer.from(lines));
      },
      prepare: () => file.prepare(),
    };
  }
}

/** Only UTF-8 text can be continued. */
async function keptLines(file: InputFile): Promise<Kept> {
  startOfText(await firstPiece(file), file.name);
  return { file, accepted: [Buffer.from("\n"), Buffer.from("\r")], added: Buffer.from("\n") };
}

function writerOf(type: ValueType): (scalar: Scalar) => string {
  const { format } = codecOf(type);
  switch (type.kind) {
    case "string":
      return (text) => JSON.stringify(text);
    case "int":
    case "bigint":
    case "decimal":
    case "boolean":
      return format;
    case "float":
      // Other readers take -0 for an integer, which has no sign.
      return (value) => (Object.is(value, -0) ? "-0.0" : Number.isFinite(value) ? format(value) : `"${format(value)}"`);
    default:
      return (value) => `"${format(value).replace(" ", "T")}"`;
  }
}
