import { sizeOf } from "../../batch/block.js";
import type { Delivery, Format, ReadRequest } from "../../plan/connectors.js";
import type { FixedDialect } from "../../plan/flat-file.js";
import type { GuardedColumn } from "../../plan/guarded-column.js";
import type { Converter } from "../../values/codecs.js";
import { decodeField } from "../encodings.js";
import { rawText, rowTooLarge } from "../raw-text.js";
import { RowBatcher } from "../row-batcher.js";
import { binaryCodecOf } from "./binary-fields.js";
import { isBare } from "./dialects.js";
import { fieldReaderOf } from "./field-values.js";
import { emptyLinesAreRows, type FileLayout } from "./file-layout.js";
import { FixedSyntax } from "./fixed-syntax.js";
import { FlatSource } from "./flat-source.js";
import type { TextChunk } from "./framer.js";
import { shapeProblem } from "./row-problems.js";

/** Reads fixed-width files whose widths count bytes. Each field is cut out first, and decoded by itself. */
export class ByteWidthSource extends FlatSource {
  protected override formatFor(): Format {
    return { kind: "batches" };
  }

  protected override *deliveriesOf(chunk: TextChunk, request: ReadRequest): Iterable<Delivery> {
    const { layout } = chunk;
    const { maxRowSize, columns } = this.settings;
    const text = Buffer.from(request.heap.u8.subarray(chunk.start, chunk.end));
    request.heap.free(chunk.allocation);
    const syntax = new FixedSyntax(layout.dialect as FixedDialect);
    const batcher = new RowBatcher(request, layout.name, (column) => this.#readerOf(column, layout));
    const columnOf = (field: number) => columns[layout.fieldOfColumn.indexOf(field)]?.name;
    let skipped = 0;
    for (let start = 0, line = chunk.firstLine; start < text.length && !batcher.failed; ) {
      const row = syntax.parse(text, start, text.length, layout.fieldCount);
      const raw = text.subarray(start, row.end);
      const fields = row.fields.map((field) => text.subarray(field.start, field.end));
      const problem = chunk.oversized
        ? rowTooLarge(maxRowSize)
        : shapeProblem(text, start, row, { fieldCount: layout.fieldCount, maxRowSize, columnOf });
      const isBlank = isBare(text, start, row, layout.dialect);
      if (
        isBlank &&
        ((raw.length === 0 && !emptyLinesAreRows(layout)) || problem !== undefined || !batcher.accepts(fields))
      )
        skipped++;
      else if (problem !== undefined) batcher.reject(line, problem, rawText(raw));
      else batcher.add(line, fields, () => rawText(raw));
      start = row.next;
      line += row.lineCount;
    }
    yield { ...batcher.take(), skipped, bytes: sizeOf(chunk) };
  }

  #readerOf({ name, type }: GuardedColumn, layout: FileLayout): Converter<readonly Buffer[]> {
    const { columns, fields: rules, encoding, trims } = this.settings;
    const column = columns.findIndex((declared) => declared.name === name);
    const read = fieldReaderOf(name, type, rules[column]);
    const place = layout.fieldOfColumn[column];
    if (place < 0) return () => read(layout.name);
    const { binary, width = 0 } = (layout.dialect as FixedDialect).fields[place];
    const codec = binary && binaryCodecOf(type, binary, width);
    // Spaces are no packed decimal, so they can stand for null. Any bytes are a value in the other forms.
    const isNull = (bytes: Buffer) => binary === "packed" && bytes.every((byte) => byte === 32);
    if (codec) return (fields) => (isNull(fields[place]) ? read(null) : codec.read(fields[place]));
    return (fields) => {
      const text = decodeField(fields[place], encoding);
      return read((trims ? text.replace(/^[ \t]+|(?<![ \t])[ \t]+$/g, "") : text) || null);
    };
  }
}
