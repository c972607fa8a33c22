import type { RecordLayout } from "../../batch/record-layout.js";
import type { GuardedColumn } from "../../plan/guarded-column.js";

/** Outputs: rows, then rejects if it has them. */
export interface ArqueroSettings {
  readonly input: RecordLayout;
  /** The table's columns, in order. The batches may have others. */
  readonly reads: readonly string[];
  readonly columns: readonly GuardedColumn[];
  readonly output: RecordLayout;
  readonly rejects?: RecordLayout;
}
