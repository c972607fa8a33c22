import { stat } from "node:fs/promises";
import { resolve } from "node:path";
import type { Block } from "../../batch/block.js";
import type {
  DestinationConnector,
  DestinationWriter,
  EndpointFacts,
  Format,
  WriteContext,
} from "../../plan/connectors.js";
import { Problem } from "../../values/problem.js";
import { BYTE_ORDER_MARK } from "../file-start.js";
import { oldContents, openOutput } from "../output-file.js";
import { fileError } from "../read-errors.js";
import { checkAppendable, hasCrlf, hasText } from "./appending.js";
import { delimiterByte, hasBinaryFields, isStandard } from "./dialects.js";
import { encoderOf } from "./encoder.js";
import type { FlatSettings, WriteSettings } from "./file-layout.js";
import { RowWriter } from "./row-writer.js";

/** Writes a header and rows to a file that replaces the old one when the flow commits. */
export class FlatDestination implements DestinationConnector {
  readonly paths: readonly string[];
  readonly #name: string;
  #settings: FlatSettings & WriteSettings;

  constructor(path: string, folder: string, settings: FlatSettings & WriteSettings) {
    this.paths = [resolve(folder, path)];
    this.#name = path;
    this.#settings = settings;
  }

  get format(): Format {
    return formatOf(this.#settings);
  }

  /** Unless it is told their row delimiter, an append ends new lines as the old ones end. */
  async probe(): Promise<EndpointFacts> {
    const { append, dialects, encoding } = this.#settings;
    const [path] = this.paths;
    const stats =
      append && dialects[0].rowDelimiter === undefined ? await stat(path).catch(() => undefined) : undefined;
    if (stats?.isFile() && (await hasCrlf({ name: this.#name, path, size: stats.size }, await encoderOf(encoding)))) {
      this.#settings = { ...this.#settings, dialects: [{ ...dialects[0], rowDelimiter: "\r\n" }] };
    }
    return { format: this.format };
  }

  async open(context: WriteContext): Promise<DestinationWriter> {
    const { heap, files } = context;
    const { encoding, append, forExcel, header, dialects, preamble, quoting } = this.#settings;
    const encoder = await encoderOf(encoding);
    const writer = new RowWriter(context, this.#settings, encoder);
    const { rowDelimiter = "\n" } = dialects[0];
    const endings = /^\r?\n$/.test(rowDelimiter) ? ["\n", "\r"] : [rowDelimiter];
    const place = { name: this.#name, path: this.paths[0] };
    const old = append ? await oldContents(files, place) : undefined;
    const isBlank = old === undefined || !(await hasText(old, encoder.mark));
    const quotesAll = quoting?.isQuoted.every(Boolean) ?? false;
    const hasRows =
      old === undefined || quoting?.isUnchecked
        ? !isBlank
        : await checkAppendable(heap, old, pastPreamble(this.#settings), encoder.mark, quotesAll);
    const accepted = endings.map(encoder.encode);
    // A file of only a byte order mark has no line to end.
    if (!hasRows) accepted.push(encoder.mark.length > 0 ? encoder.mark : BYTE_ORDER_MARK);
    const file = await openOutput(files, place, old && { file: old, accepted, added: encoder.encode(rowDelimiter) });

    const mark = forExcel ? encoder.encode("\uFEFF") : encoder.mark;
    if (old === undefined) await file.write(mark);
    const opening = this.#openingOf(writer, isBlank ? preamble : "", header && !hasRows);
    if (opening.length > 0) await file.write(opening);
    let atFileStart = opening.length === 0 && old === undefined && mark.length === 0 && encoding === undefined;
    function write(bytes: Uint8Array): Promise<void> {
      // Readers drop one byte order mark, so data that starts with that character needs another before it.
      const needsMark = atFileStart && BYTE_ORDER_MARK.equals(bytes.subarray(0, BYTE_ORDER_MARK.length));
      atFileStart &&= bytes.length === 0;
      return file.write(needsMark ? Buffer.concat([BYTE_ORDER_MARK, bytes]) : bytes);
    }
    const writeRecords = (block: Block) => write(writer.rows(block));
    return {
      write: this.format.kind === "batches" ? writeRecords : ({ start, end }) => write(heap.u8.subarray(start, end)),
      vetting: { check: (values) => writer.row(values), write: writeRecords },
      prepare: file.prepare,
    };
  }

  #openingOf(writer: RowWriter, preamble: string, hasHeader: boolean): Buffer {
    try {
      return writer.opening(preamble, hasHeader);
    } catch (thrown) {
      throw thrown instanceof Problem ? fileError(thrown, this.#name, 1) : thrown;
    }
  }
}

/** Generated code writes the usual kind of file, and copies into it the fields that no step has touched. */
function formatOf(settings: FlatSettings & WriteSettings): Format {
  const { encoding, forExcel, quoting, fields, dialects } = settings;
  const [dialect] = forReading(settings).dialects;
  const isCanonical = fields.every((rules) => Object.values(rules).every((rule) => rule === undefined));
  if (encoding !== undefined || forExcel || quoting || !isCanonical || !isStandard(dialect)) return { kind: "batches" };
  return { kind: "delimited", delimiter: delimiterByte(dialect) as number, crlf: dialects[0].rowDelimiter === "\r\n" };
}

/** An old file's preamble may say something else, such as another date, but is taken to have as many lines. */
function pastPreamble(settings: FlatSettings & WriteSettings): FlatSettings {
  const reading = forReading(settings);
  const lineEnd = reading.dialects[0].rowDelimiter ?? /\r\n?|\n/;
  return { ...reading, skipRows: lineEnd === "" ? 0 : settings.preamble.split(lineEnd).length - 1 };
}

/** Whichever line ends it writes, a file of lines can be read as one. */
function forReading(settings: FlatSettings): FlatSettings {
  const [dialect] = settings.dialects;
  const mayHoldLineEnds = dialect.kind === "delimited" ? dialect.qualifier === "" : hasBinaryFields(dialect);
  const areLines = dialect.rowDelimiter === "\r\n" && !mayHoldLineEnds;
  return areLines ? { ...settings, dialects: [{ ...dialect, rowDelimiter: undefined }] } : settings;
}
