export type { OnError } from "./columns/column-type.js";
export type { Columns, RowOf } from "./columns/columns.js";
export type { DeclaredType } from "./columns/declared-type.js";
export { t } from "./columns/t.js";
export { type ArqueroDestination, fromArquero, toArquero } from "./endpoints/arquero.js";
export { cache } from "./endpoints/cache.js";
export { connection } from "./endpoints/connection.js";
export { type Database, odbc, postgres, sqlite, sqlServer } from "./endpoints/database.js";
export type { ConnectionOptions, TableOptions } from "./endpoints/database-options.js";
export { slowlyChangingDimension } from "./endpoints/dimension.js";
export type { DimensionLoadOptions, DimensionOptions } from "./endpoints/dimension-options.js";
export type { Destination, Endpoint, Source } from "./endpoints/endpoint.js";
export { excel } from "./endpoints/excel.js";
export type { ExcelOptions } from "./endpoints/excel-spec.js";
export { csv, fixedWidth } from "./endpoints/flat-file.js";
export type { CsvOptions, FixedWidthOptions } from "./endpoints/flat-file-spec.js";
export { jsonLines } from "./endpoints/json-lines.js";
export type { JsonLinesOptions } from "./endpoints/json-lines-spec.js";
export { parquet } from "./endpoints/parquet.js";
export type { ParquetOptions } from "./endpoints/parquet-spec.js";
export { raw } from "./endpoints/raw.js";
export type { RawOptions } from "./endpoints/raw-spec.js";
export { type Recordset, recordset } from "./endpoints/recordset.js";
export { rows } from "./endpoints/rows.js";
export { type Sql, type SqlValue, sql } from "./endpoints/sql.js";
export { xml } from "./endpoints/xml.js";
export type { XmlOptions } from "./endpoints/xml-spec.js";
export { CancelledError, CompileError, RowfuseError, RunError } from "./errors.js";
export { type DataFlow, dataFlow } from "./flow/data-flow.js";
export type { Flow, RowOfFlow, Sink } from "./flow/flow.js";
export type { WithColumns } from "./flow/row-types.js";
export { script } from "./flow/script-source.js";
export type { ErrorRow } from "./flow/side-outputs.js";
export { source } from "./flow/source.js";
export { xmlTables } from "./flow/xml-tables.js";
export { type ChangeCapture, changeCapture } from "./incremental/change-capture.js";
export { watermark } from "./incremental/watermark.js";
export type { AuditValue } from "./steps/audit.js";
export type { Cache } from "./steps/cache-types.js";
export type { Collation } from "./steps/collation.js";
export { type Expression, type ExpressionOptions, expr } from "./steps/expression.js";
export type { JoinType } from "./steps/join-types.js";
export type { SortKey } from "./steps/sort-types.js";
export type { UnionRow } from "./steps/union-types.js";
export { Decimal, type DecimalLike } from "./values/decimal.js";
export { OffsetDateTime } from "./values/offset-date-time.js";
export { PlainDate } from "./values/plain-date.js";
export { PlainDateTime } from "./values/plain-date-time.js";
export { PlainTime } from "./values/plain-time.js";
export type { BulkInsertOptions } from "./workflow/bulk-insert-task.js";
export { computed } from "./workflow/computed.js";
export { childWorkflow, parallel, sequence, workflow } from "./workflow/containers.js";
export { fileText } from "./workflow/file-text.js";
export { type FileItem, files, range, windowsFiles } from "./workflow/loop-items.js";
export { forEach, forLoop } from "./workflow/loops.js";
export { download } from "./workflow/operations/download.js";
export {
  copyFile,
  copyFolder,
  createFolder,
  deleteFile,
  deleteFolder,
  emptyFolder,
  moveFile,
  moveFolder,
  renameFile,
  setAttributes,
} from "./workflow/operations/file-system.js";
export { type Mail, sendMail, smtp } from "./workflow/operations/mail.js";
export { runProcess } from "./workflow/operations/process.js";
export { ftp, type RemoteServer, sftp } from "./workflow/operations/remote-files.js";
export { env, param } from "./workflow/parameters.js";
export type { Ref, Refs, Setting } from "./workflow/ref.js";
export { type ScriptContext, scriptTask } from "./workflow/script-task.js";
export { system } from "./workflow/system.js";
export type { Task } from "./workflow/task.js";
export { path, text } from "./workflow/templates.js";
export { type Variable, variable } from "./workflow/variables.js";
export { windowsPath } from "./workflow/windows-path.js";
