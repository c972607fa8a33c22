import type { ErrorOptions, ErrorRow } from "../flow/side-outputs.js";
import type { Setting } from "../workflow/ref.js";

export type TextEncoding = "utf-8" | "utf-16le" | "utf-16be" | `windows-125${0 | 1 | 2 | 3 | 4 | 5 | 6 | 7 | 8}`;

export type IfExists = "fail" | "append" | "truncate";

interface FileColumnOptions<Row, Using, Path, Mode> extends ErrorOptions<Mode, ErrorRow<Row>, Using> {
  /** The column that holds each row's path. */
  readonly path: Path;
  /** Where those paths start. A path that leads out of it is the row's error. */
  readonly folder: Setting<string>;
  /**
   * Whether each row's path is first mapped as by `windowsPath`. It must still lead into `folder`.
   * @example products.importColumn("photo", t.bytes(), { path: "photo_file", folder: "photos", windowsPaths: true })
   */
  readonly windowsPaths?: Setting<boolean>;
}

/** `Value` for a column of text. For bytes there is nothing to give. */
type ForText<Content, Value> = Content extends string ? Setting<Value> : never;

export interface ImportColumnOptions<Row, Using, Path, Content, Mode>
  extends FileColumnOptions<Row, Using, Path, Mode> {
  /** The default is UTF-8. What SSIS reads as DT_NTEXT is `"utf-16le"`. */
  readonly encoding?: ForText<Content, TextEncoding>;
  /** Whether a file without a byte order mark is an error. A mark is dropped either way. */
  readonly expectBom?: ForText<Content, boolean>;
  /** The largest file to accept, as bytes or text such as `"64MB"`. The default is 16 MB, the most 256 MB. */
  readonly maxSize?: Setting<number | string>;
}

/** The same for a column of `Row`, in the form that a generic helper can resolve (see row-types.ts). */
type ForTextColumn<Row, Column, Value> = (Row extends unknown ? [ForText<Row[Column & keyof Row], Value>] : never)[0];

export interface ExportColumnOptions<Row, Using, Path, Column, Mode> extends FileColumnOptions<Row, Using, Path, Mode> {
  /** What to do with a file that exists, or that an earlier row wrote. The default, `"fail"`, is the row's error. */
  readonly ifExists?: Setting<IfExists>;
  /** The default is UTF-8. What SSIS writes for DT_NTEXT is `"utf-16le"`. */
  readonly encoding?: ForTextColumn<Row, Column, TextEncoding>;
  /** Whether each file starts with a byte order mark. The default is false. */
  readonly bom?: ForTextColumn<Row, Column, boolean>;
}

/** Null if the column `Path` can be. */
export type NullOfColumn<Row, Path> = (Row extends unknown ? [Extract<Row[Path & keyof Row], null>] : never)[0];
