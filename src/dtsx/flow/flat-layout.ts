import type { Connection } from "../connection.js";
import { unmapped } from "../findings.js";
import { isTrue, unescaped, type Xml } from "../read/xml.js";
import { encodingOf } from "../values/locales.js";
import { BOOLEAN, type Field, INTEGER, isText, type SsisType, TEXT, typeCode } from "../values/types.js";
import { Code, call, js, type Value } from "../write/code.js";
import type { Part } from "./part.js";

const LINE_END = /^(\r\n|\r|\n)$/;
const NO_QUALIFIER = /^<.*>$/;

/** A flat file connection manager's settings, as rowfuse's options. */
export class Layout {
  readonly columns: readonly Xml[];
  readonly isDelimited: boolean;
  readonly rowDelimiter: string;
  readonly #part: Part;
  readonly #connection: Connection;

  constructor(part: Part) {
    const { connection } = part;
    this.#part = part;
    this.#connection = connection;
    this.columns = connection.element.data.all("FlatFileColumn");
    const last =
      this.columns.at(-1) ??
      unmapped(`The connection ${connection.name} has no columns, or its .conmgr file is not beside the package.`);
    this.isDelimited = (connection.get("Format") ?? "Delimited") === "Delimited";
    this.rowDelimiter =
      unescaped(last.get("ColumnDelimiter")) ||
      (connection.get("Format") === "FixedWidth" ? "" : unescaped(connection.get("RowDelimiter")) || "\r\n");
  }

  reading(fields: readonly Field[]): Record<string, Value> {
    const dialect = this.#dialect(fields.map(({ name }) => name));
    // SSIS would refuse a quoted number, so only text needs the slower parser.
    const unquoted = fields.filter(({ type }, place) => isText(type) && !this.columns[place].flag("TextQualified"));
    if (this.isDelimited && !isTrue(this.#connection.get("AlwaysCheckForRowDelimiters") ?? "true"))
      this.#part.note(
        "A line's end always ends a row. In SSIS, with this connection, a short row takes in the next line.",
      );
    return {
      header: false,
      skipRows: this.#skipRows(),
      ...dialect,
      unquoted: dialect.qualifier && unquoted.length > 0 ? unquoted.map(({ name }) => name) : undefined,
      // Source control changes line ends, so any one will do.
      rowDelimiter: LINE_END.test(this.rowDelimiter) ? undefined : this.rowDelimiter,
      ragged: this.isDelimited || undefined,
      encoding: this.#encoding(),
    };
  }

  writing(names: readonly string[]): Record<string, Value> {
    const dialect = this.#dialect(names);
    const quoted = names.filter((_, place) => dialect.qualifier && this.columns[place].flag("TextQualified"));
    // They concern only reading.
    for (const setting of ["HeaderRowsToSkip", "DataRowsToSkip"]) this.#expression(setting, INTEGER);
    return {
      header: this.#hasNames(),
      ...dialect,
      rowDelimiter: this.rowDelimiter,
      ...(this.isDelimited
        ? { quote: quoted.length === names.length ? "all" : quoted, unchecked: true }
        : { overflow: "cut" }),
      encoding: this.#encoding(),
    };
  }

  endpoint(...args: Value[]): Code {
    return call(this.isDelimited ? "csv" : "fixedWidth", this.#connection.path(), ...args);
  }

  get #isUnicode(): boolean {
    return isTrue(this.#connection.get("Unicode") ?? "");
  }

  /** That of a project's connection is declared beside the connection. */
  #expression(setting: string, type: SsisType): Code | undefined {
    const { scope, element, name } = this.#connection;
    const computed = scope.expressionFor(setting, type, element);
    const { module } = scope.unit;
    if (module === this.#part.scope.unit.module) return computed;
    return computed && this.#part.scope.unit.module.import(module, module.constant(`${name} ${setting}`, computed));
  }

  #hasNames(): boolean | Code {
    const setting = "ColumnNamesInFirstDataRow";
    return this.#expression(setting, BOOLEAN) ?? isTrue(this.#connection.get(setting) ?? "");
  }

  #encoding(): Value {
    const page = this.#expression("CodePage", INTEGER);
    if (this.#isUnicode) return "utf-16";
    if (page === undefined) return encodingOf(Number(this.#connection.get("CodePage")) || 1252);
    return call("computed", typeCode(TEXT), { page }, js`({ page }) => (page === 65001 ? "utf-8" : \`cp\${page}\`)`);
  }

  #skipRows(): Value {
    const [titles, data] = ["HeaderRowsToSkip", "DataRowsToSkip"].map(
      (setting) =>
        this.#expression(setting, INTEGER) ?? Math.max(0, Math.trunc(Number(this.#connection.get(setting))) || 0),
    );
    const titleEnd = unescaped(this.#connection.get("HeaderRowDelimiter")) || this.rowDelimiter;
    if (
      titles !== 0 &&
      titleEnd !== this.rowDelimiter &&
      ![titleEnd, this.rowDelimiter].every((end) => LINE_END.test(end))
    )
      unmapped(`The header rows of ${this.#connection.name} end otherwise than its data rows.`);
    const hasNames = this.#hasNames();
    if (!(titles instanceof Code || data instanceof Code || hasNames instanceof Code))
      return titles + data + Number(hasNames) || undefined;
    return call(
      "computed",
      typeCode(INTEGER),
      { titles, data, hasNames },
      call("expr", "@titles + @data + (@hasNames ? 1 : 0)"),
    );
  }

  #qualifier(): string | Code {
    const qualifier = this.#expression("TextQualifier", TEXT) ?? unescaped(this.#connection.get("TextQualifier"));
    if (!this.columns.some((column) => column.flag("TextQualified"))) return "";
    if (typeof qualifier === "string") return qualifier.replace(NO_QUALIFIER, "");
    return call("computed", typeCode(TEXT), { qualifier }, call("expr", 'REPLACE(@qualifier, "<none>", "")'));
  }

  /** @param names What each column is called in the flow. */
  #dialect(names: readonly string[]): Record<string, Value> {
    if (this.isDelimited) {
      const gaps = this.columns.slice(0, -1).map((column) => unescaped(column.get("ColumnDelimiter")));
      // A file of one column has no delimiter, so it gets one that no text has.
      return { delimiter: new Set(gaps).size > 1 ? gaps : (gaps[0] ?? "\0"), qualifier: this.#qualifier() };
    }
    const widthOf = (column: Xml) =>
      column.get("ColumnType") === "Delimited" ? "rest" : { width: column.number("ColumnWidth"), align: "left" };
    return {
      widths: Object.fromEntries(names.map((name, place) => [name, widthOf(this.columns[place])])),
      widthsIn: this.#isUnicode ? "characters" : "bytes",
    };
  }
}
