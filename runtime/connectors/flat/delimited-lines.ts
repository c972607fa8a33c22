import type { Schema } from "../../../dsl/columns/column-type.js";
import type { DelimitedDialect } from "../../plan/flat-file.js";
import { Problem, showValue } from "../../values/problem.js";
import { delimiterAfter, delimitersOf, joined } from "./delimiters.js";

/** What a spreadsheet would run, or in some locales split a field at. */
const FORMULA = /^\s*[=+\-@＝＋－＠]|^[\t\r]/;
const SPLIT_BY_EXCEL = ",;\t";

const anyOf = (characters: string) =>
  new RegExp(`[${[...characters].map((each) => `\\u{${each.codePointAt(0)?.toString(16)}}`).join("")}]`, "u");

/** Writes rows so that DelimitedSyntax reads the same fields back, or throws a Problem. */
export class DelimitedLines {
  readonly #dialect: DelimitedDialect;
  readonly #columns: Schema;
  readonly #forExcel: boolean;
  readonly #isQuoted: readonly boolean[];
  readonly #null: string;
  readonly #rowDelimiter: string;
  readonly #needsQuotes: RegExp;

  constructor(dialect: DelimitedDialect, columns: Schema, forExcel: boolean, isQuoted: readonly boolean[] = []) {
    const { qualifier, rowDelimiter = "\n" } = dialect;
    this.#dialect = dialect;
    this.#columns = columns;
    this.#forExcel = forExcel;
    this.#isQuoted = isQuoted;
    // A file that quotes everything has only "" for null, and is read so.
    this.#null = isQuoted.length > 0 && isQuoted.every(Boolean) ? qualifier + qualifier : "";
    this.#rowDelimiter = rowDelimiter;
    this.#needsQuotes = anyOf(
      `${delimitersOf(dialect).join("")}${qualifier}${rowDelimiter}\r\n${forExcel ? SPLIT_BY_EXCEL : ""}`,
    );
  }

  /** A name with spaces at its edge is quoted, so that the file does not seem to pad its separators. */
  header(): string {
    const fields = this.#columns.map(({ name }, column) =>
      this.#field(name, true, this.#isQuoted[column] || /^[ \t\uFEFF]|[ \t]$/.test(name)),
    );
    return this.#line(fields);
  }

  row(texts: readonly (string | null)[]): string {
    const isText = (column: number) => this.#columns[column].type.kind === "string";
    return this.#line(
      texts.map((text, column) =>
        text === null ? this.#null : this.#field(text, isText(column), this.#isQuoted[column] || text === ""),
      ),
    );
  }

  #field(given: string, isText: boolean, mustQuote: boolean): string {
    const { qualifier } = this.#dialect;
    const text = this.#forExcel && isText && FORMULA.test(given) ? `'${given}` : given;
    if (qualifier === "" || !(mustQuote || this.#needsQuotes.test(text))) return text;
    return qualifier + text.replaceAll(qualifier, () => qualifier + qualifier) + qualifier;
  }

  #line(fields: readonly string[]): string {
    const line = joined(fields, this.#dialect) + this.#rowDelimiter;
    if (this.#dialect.qualifier === "") this.#checkBare(fields, line);
    return line;
  }

  /** Without quotes, a delimiter must be met only where one was put, even where fields hold parts of one. */
  #checkBare(fields: readonly string[], line: string): void {
    const { rowDelimiter } = this.#dialect;
    const delimiters = delimitersOf(this.#dialect);
    const rowEnd = rowDelimiter === undefined ? line.search(/[\r\n]/) : line.indexOf(rowDelimiter);
    let start = 0;
    for (const [column, field] of fields.entries()) {
      const delimiter = delimiterAfter(column, delimiters);
      const end = start + field.length;
      const found = line.indexOf(delimiter, start);
      const isLast = column === fields.length - 1;
      if ((found >= 0 && found < end) || rowEnd < end + (isLast ? 0 : 1)) {
        const [value, hint] = [showValue(field), "Give a qualifier, or other delimiters."];
        const details = { column: this.#columns[column].name, value, hint };
        throw new Problem("invalid_value", `${value} would be split by a delimiter.`, details);
      }
      start = end + delimiter.length;
    }
  }
}
