import type { Columns } from "../columns/columns.js";
import type { Setting } from "../workflow/ref.js";
import type { FileOptions } from "./file-options.js";

/** How one column's values are written in a flat file. */
export interface FieldFormat {
  /** A date pattern (`"dd/MM/yyyy"`), a number pattern (`"#,##0.00"`), a boolean's words (`"Y/N"`) or an SSIS type (`"DT_CY"`). */
  readonly format?: string;
  /** A BCP 47 tag such as `"de-DE"`, for separators and the names in dates. */
  readonly locale?: string;
  /** The latest year that `yy` can mean: 2049 reads 1950 to 2049. */
  readonly twoDigitYearMax?: number;
  /** In place of the file's `nulls`. */
  readonly nulls?: readonly string[];
}

/** What delimited and fixed-width files share. `Name` is the columns' names. */
export interface FlatFileOptions<Name extends string = string> extends FileOptions {
  /** What ends a row. By default any line end is read, and LF is written. */
  readonly rowDelimiter?: Setting<string>;
  /** Such as `"windows-1252"` or `"utf-16"`. The default is UTF-8. */
  readonly encoding?: Setting<string>;
  /** Texts that stand for null in nullable columns. The first is the one that is written. */
  readonly nulls?: readonly string[];
  /** Text alone is a `format`. */
  readonly formats?: { readonly [Column in Name]?: string | FieldFormat };
  /** For every number column, and for the names in date formats. */
  readonly locale?: Setting<string>;
  /** Reading: how many lines to pass over before the header, or before the rows if there is none. */
  readonly skipRows?: Setting<number>;
  /** Reading: how many lines at the end to pass over, not counting blank ones. */
  readonly skipFooter?: Setting<number>;
  /** Reading: `true` removes the spaces around all text, and `false` keeps even a fixed field's padding. */
  readonly trim?: Setting<boolean>;
  /** Reading: `false` reads an empty field as zero, false or empty text, as SSIS does by default. */
  readonly retainNulls?: Setting<boolean>;
  /** Reading: whether a file that lacks even its header has no rows, and is not an error. */
  readonly allowEmpty?: Setting<boolean>;
  /** Writing: keeps the rows that the file has. */
  readonly append?: Setting<boolean>;
  /** Writing: text for the very start of the file, before any header. No line end is added to it. */
  readonly preamble?: Setting<string>;
}

/** How `csv` reads or writes a delimited file. */
export interface CsvOptions<Name extends string = string> extends FlatFileOptions<Name> {
  /** What separates fields. By default a comma is written, and a comma, `;`, tab or `|` is read. A list has one for each gap. */
  readonly delimiter?: Setting<string> | readonly string[];
  /** What a field may be quoted with. The default is `"`, and `""` means that nothing is quoted. */
  readonly qualifier?: Setting<string>;
  /** Whether a row names the columns. The default is true; without it, columns go by position. */
  readonly header?: Setting<boolean>;
  /** Reading: a short row's missing fields are empty, and a long row's surplus stays in its last field. */
  readonly ragged?: Setting<boolean>;
  /** Reading a file with no header: in these columns a qualifier is plain text. */
  readonly unquoted?: readonly Name[];
  /** Writing: these columns are always quoted and the others where they need it. */
  readonly quote?: readonly Name[] | "all";
  /** Writing, with `quote`: no other column is quoted and values go as they are, as in SSIS. They may not read back. */
  readonly unchecked?: Setting<boolean>;
  /** Writing, with `quote`: doubles a qualifier within a quoted field. The default is true unless `unchecked`. */
  readonly escape?: Setting<boolean>;
  /** Writing: adds a byte order mark, and an apostrophe before text that a spreadsheet would take for a formula. */
  readonly forExcel?: Setting<boolean>;
}

/** One field of a fixed-width file. */
export interface FieldWidth {
  /** `"rest"` lets the last field run to the end of its row, which makes the file ragged right. */
  readonly width: number | "rest";
  /** Counted from 1. The default is right after the field before. */
  readonly start?: number;
  /** The default is right for numbers, and left for all else. */
  readonly align?: "left" | "right";
  /** In place of the file's `pad`. */
  readonly pad?: string;
  /** The field holds the value's bytes: packed decimal, an integer or a float in that byte order, or raw bytes. */
  readonly binary?: "packed" | "littleEndian" | "bigEndian" | "raw";
}

/** How `fixedWidth` lays out a file's fields. */
export interface FixedWidthOptions<Name extends string = string> extends FlatFileOptions<Name> {
  /** The fields lie in the order of the columns. */
  readonly widths: { readonly [Column in Name]?: FieldWidth["width"] | FieldWidth };
  /** The default is characters, or bytes if any field is binary. */
  readonly widthsIn?: "characters" | "bytes";
  /** For rows that end with filler. */
  readonly rowWidth?: number;
  /** One ASCII character. The default is a space, and `"0"` pads only numbers. */
  readonly pad?: string;
  /** Writing: what becomes of a value that is wider than its field. The default is `"fail"`. */
  readonly overflow?: "fail" | "cut";
  /** Whether the first row names the columns. The default is false. */
  readonly header?: Setting<boolean>;
}

export interface CsvSpec {
  readonly kind: "csv";
  readonly path: Setting<string>;
  readonly columns?: Columns;
  readonly options: CsvOptions;
}

export interface FixedWidthSpec {
  readonly kind: "fixedWidth";
  readonly path: Setting<string>;
  readonly columns?: Columns;
  readonly options: FixedWidthOptions;
}
