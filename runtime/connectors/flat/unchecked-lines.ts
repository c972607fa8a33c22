import type { Schema } from "../../../dsl/columns/column-type.js";
import type { DelimitedDialect } from "../../plan/flat-file.js";
import { joined } from "./delimiters.js";

/** Which fields are put in the qualifier, whatever they hold. */
export interface Quoting {
  /** One for each column. */
  readonly isQuoted: readonly boolean[];
  /** Whether a qualifier within a quoted field is doubled. */
  readonly escapes: boolean;
  /** Whether other fields are never quoted, and rows and old files are not checked. */
  readonly isUnchecked: boolean;
}

/** Writes rows as SSIS does, with no regard to whether they can be read back. */
export class UncheckedLines {
  readonly #dialect: DelimitedDialect;
  readonly #columns: Schema;
  readonly #quoting: Quoting;

  constructor(dialect: DelimitedDialect, columns: Schema, quoting: Quoting) {
    this.#dialect = dialect;
    this.#columns = columns;
    this.#quoting = quoting;
  }

  header(): string {
    return this.row(this.#columns.map(({ name }) => name));
  }

  row(texts: readonly (string | null)[]): string {
    const fields = texts.map((text, column) =>
      this.#quoting.isQuoted[column] ? this.#quoted(text ?? "") : (text ?? ""),
    );
    return joined(fields, this.#dialect) + (this.#dialect.rowDelimiter ?? "\n");
  }

  #quoted(text: string): string {
    const { qualifier } = this.#dialect;
    return (
      qualifier + (this.#quoting.escapes ? text.replaceAll(qualifier, () => qualifier + qualifier) : text) + qualifier
    );
  }
}
