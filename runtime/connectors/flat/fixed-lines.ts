import type { Schema } from "../../../dsl/columns/column-type.js";
import type { FixedDialect, FixedField } from "../../plan/flat-file.js";
import { problemOf, refuse } from "../../values/problem.js";
import type { Encoder } from "./encoder.js";
import { cutToWidth, measureOf } from "./field-widths.js";

type Cell = string | Buffer | null;

/** Writes rows so that FixedSyntax reads the same fields back, or throws a Problem. */
export class FixedLines {
  readonly #dialect: FixedDialect;
  readonly #columns: Schema;
  readonly #widthOf: (text: string) => number;
  readonly #ending: string;
  readonly #cutsOverflow: boolean;

  constructor(dialect: FixedDialect, columns: Schema, encoder: Encoder, cutsOverflow: boolean) {
    const filler = dialect.fields.reduce((left, { gap, width = 0 }) => left - gap - width, dialect.rowWidth);
    this.#dialect = dialect;
    this.#columns = columns;
    this.#cutsOverflow = cutsOverflow;
    this.#widthOf = measureOf(dialect, encoder);
    this.#ending = " ".repeat(filler) + (dialect.rowDelimiter ?? "\n");
  }

  header(): string {
    const names = this.#dialect.fields.map(({ gap, width, align }, column) => {
      const name = cutToWidth(this.#columns[column].name, width, this.#widthOf);
      const field = { gap, width, align, pad: " ", strips: "both" } as const;
      return " ".repeat(gap) + this.#padded(name, field);
    });
    return names.join("") + this.#ending;
  }

  /** The row's parts in order: text, and the bytes of binary fields. */
  row(cells: readonly Cell[]): (string | Buffer)[] {
    const parts: (string | Buffer)[] = [];
    let text = "";
    for (const [column, field] of this.#dialect.fields.entries()) {
      const cell = cells[column];
      text += " ".repeat(field.gap);
      try {
        if (!Buffer.isBuffer(cell)) text += cell === null ? nullIn(field) : this.#padded(cell, field);
      } catch (thrown) {
        throw problemOf(thrown, this.#columns[column].name);
      }
      if (!Buffer.isBuffer(cell)) continue;
      parts.push(text, cell);
      text = "";
    }
    return [...parts, text + this.#ending];
  }

  #padded(given: string, { width, align, pad, strips }: FixedField): string {
    const text = this.#cutsOverflow ? cutToWidth(given, width, this.#widthOf) : given;
    const { rowDelimiter } = this.#dialect;
    if (/[\r\n]/.test(text) || (rowDelimiter && (text + rowDelimiter).indexOf(rowDelimiter) < text.length)) {
      refuse("invalid_value", text, "has the end of a row in it", "Replace that, or write a delimited file.");
    }
    if (width === undefined) return text;
    const room = width - this.#widthOf(text);
    if (room < 0)
      refuse(
        "too_long",
        text,
        `is wider than its field, which has width ${width}`,
        'Widen the field, or set { overflow: "cut" }.',
      );
    if (pad !== " " && strips !== "neither" && (align === "left" ? text.endsWith(pad) : text.startsWith(pad))) {
      refuse("invalid_value", text, "could not be told from its padding", "Choose another pad.");
    }
    if (align === "left") return text + pad.repeat(room);
    const sign = pad === "0" && text.startsWith("-") ? "-" : "";
    return sign + pad.repeat(room) + text.slice(sign.length);
  }
}

function nullIn({ width = 0, pad, binary }: FixedField): string {
  if (binary !== undefined && binary !== "packed") {
    refuse("unexpected_null", null, "has no form in a binary field", "Replace it with a value.");
  }
  return (pad === "0" || binary ? " " : pad).repeat(width);
}
