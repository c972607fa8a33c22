import type { ValueOf } from "../columns/columns.js";
import type { DeclaredType } from "../columns/declared-type.js";
import type { ExportColumnOptions, ImportColumnOptions, NullOfColumn } from "../steps/file-column-types.js";
import type { Flow } from "./flow.js";
import type { ColumnHolding, WithColumns } from "./row-types.js";
import type { DeclaredValue, ErrorOutput, ErrorRow, FailOrRedirect, ModeWithColumns } from "./side-outputs.js";

/** The steps that move a column's values in from files, or out to them, one file a row. */
export interface FileColumnSteps<Row, Using> {
  /**
   * Reads the file that each row names into a column of bytes or text. A null path gives null.
   * @example products.importColumn("photo", t.bytes(), { path: "photo_file", folder: "in/photos" })
   */
  importColumn<
    Name extends string,
    Type extends DeclaredType<string | Uint8Array | null>,
    Path extends ColumnHolding<Row, string | null>,
    Mode extends FailOrRedirect<ErrorRow<Row>, Using> | "null" = "fail",
  >(
    name: Name,
    type: Type,
    options: ImportColumnOptions<Row, Using, Path, ValueOf<Type>, Mode>,
  ): Flow<
    WithColumns<
      Row,
      { [Key in Name as string extends Key ? never : Key]: DeclaredValue<Type, Mode> | NullOfColumn<Row, Path> }
    >,
    Using
  > &
    ErrorOutput<ModeWithColumns<Mode, Type>, ErrorRow<Row>, Using>;

  /**
   * Writes each row's bytes or text to the file that the row names, and passes the row on. The files appear when the
   * flow commits. A null value writes nothing.
   * @example photos.exportColumn("photo", { path: "photo_file", folder: "out/photos", ifExists: "truncate" })
   */
  exportColumn<
    Column extends ColumnHolding<Row, string | Uint8Array | null>,
    Mode extends FailOrRedirect<ErrorRow<Row>, Using> = "fail",
  >(
    column: Column,
    options: ExportColumnOptions<Row, Using, ColumnHolding<Row, string | null>, Column, Mode>,
  ): Flow<Row, Using> & ErrorOutput<Mode, ErrorRow<Row>, Using>;
}
