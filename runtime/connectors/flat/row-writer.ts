// The writer for every flat file that generated code does not write itself.

import type { Schema } from "../../../dsl/columns/column-type.js";
import type { Span } from "../../batch/block.js";
import { Records } from "../../batch/records.js";
import { nextRecord, positionOf } from "../../memory/record-header.js";
import type { WriteContext } from "../../plan/connectors.js";
import { UnwritableRow } from "../../plan/failure.js";
import type { Scalar } from "../../values/codec.js";
import { Problem, problemOf } from "../../values/problem.js";
import { binaryCodecOf } from "./binary-fields.js";
import { DelimitedLines } from "./delimited-lines.js";
import type { Encoder } from "./encoder.js";
import { fieldWriterOf } from "./field-values.js";
import type { FlatSettings, WriteSettings } from "./file-layout.js";
import { FixedLines } from "./fixed-lines.js";
import { UncheckedLines } from "./unchecked-lines.js";

type Cell = string | Buffer | null;

export class RowWriter {
  readonly #context: WriteContext;
  readonly #encoder: Encoder;
  readonly #records: Records;
  readonly #columns: Schema;
  readonly #cellWriters: readonly ((value: Scalar | null) => Cell)[];
  readonly #lines: DelimitedLines | UncheckedLines | FixedLines;

  constructor(context: WriteContext, settings: FlatSettings & WriteSettings, encoder: Encoder) {
    const { columns, dialects, fields, forExcel, quoting, cutsOverflow } = settings;
    const [dialect] = dialects;
    this.#context = context;
    this.#encoder = encoder;
    this.#records = new Records(context.heap, context.layout);
    this.#columns = columns;
    this.#lines =
      dialect.kind === "fixed"
        ? new FixedLines(dialect, columns, encoder, cutsOverflow)
        : quoting?.isUnchecked
          ? new UncheckedLines(dialect, columns, quoting)
          : new DelimitedLines(dialect, columns, forExcel, quoting?.isQuoted);
    this.#cellWriters = columns.map(({ type }, column) => {
      const field = dialect.kind === "fixed" ? dialect.fields[column] : undefined;
      const codec = field?.binary && binaryCodecOf(type, field.binary, field.width as number);
      return codec
        ? (value) => (value === null ? null : codec.write(value))
        : fieldWriterOf(type, fields[column], !quoting?.isUnchecked);
    });
  }

  /** What comes before the rows. */
  opening(preamble: string, hasHeader: boolean): Buffer {
    const text = preamble + (hasHeader ? this.#lines.header() : "");
    this.#encoder.check(text);
    return this.#encoder.encode(text);
  }

  rows({ start, end }: Span): Buffer {
    const { heap } = this.#context;
    const pieces: Buffer[] = [];
    let text = "";
    for (let record = start; record < end; record = nextRecord(heap, record)) {
      try {
        const row = this.row(this.#columns.map((_, column) => this.#records.scalar(record, column)));
        for (const part of typeof row === "string" ? [row] : row) {
          if (typeof part !== "string") pieces.push(this.#encoder.encode(text), part);
          text = typeof part === "string" ? text + part : "";
        }
      } catch (thrown) {
        throw thrown instanceof Problem ? new UnwritableRow(positionOf(heap, record), thrown) : thrown;
      }
    }
    return Buffer.concat([...pieces, this.#encoder.encode(text)]);
  }

  /** Text, or for fixed widths its parts between binary fields. It throws a Problem for a value that has no place. */
  row(values: readonly (Scalar | null)[]): string | (string | Buffer)[] {
    const cells = this.#cellWriters.map((write, column) => {
      try {
        const cell = write(values[column]);
        if (typeof cell === "string") this.#encoder.check(cell);
        return cell;
      } catch (thrown) {
        throw thrown instanceof Problem ? problemOf(thrown, this.#columns[column].name) : thrown;
      }
    });
    return this.#lines.row(cells as (string | null)[]);
  }
}
