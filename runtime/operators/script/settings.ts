import type { OnError } from "../../../dsl/columns/column-type.js";
import type { RecordLayout } from "../../batch/record-layout.js";
import type { GuardedColumn } from "../../plan/guarded-column.js";
import type { FileColumnSettings } from "../file-columns/settings.js";
import type { FuzzyLookupSettings } from "../fuzzy/settings.js";
import type { OnnxSettings } from "../predict/settings.js";
import type { TermLookupSettings } from "../terms/settings.js";

export type HookName = "row" | "batch" | "start" | "end" | "close";

interface ScriptOutput {
  readonly port: string;
  readonly layout: RecordLayout;
  /** The columns that the script gives. The layout's other fields are the input row's. */
  readonly columns: readonly GuardedColumn[];
}

/** The stage's outputs are those listed here, then rejects if it has them. */
export interface ScriptSettings {
  /**
   * What the row hook gives: one object of new columns, any number of rows, any number of objects that hold rows by
   * their outputs' names, or nothing.
   */
  readonly gives: "columns" | "rows" | "named rows" | "nothing";
  /** Which hook each of the step's callbacks is. */
  readonly hooks: readonly HookName[];
  /** Undefined for a source. */
  readonly input?: RecordLayout;
  readonly reads: readonly string[];
  readonly outputs: readonly ScriptOutput[];
  readonly rejects?: RecordLayout;
  readonly onError: OnError;
  readonly concurrency: number;
  /** Set if it is called with up to so many rows at a time. */
  readonly batchSize?: number;
  /** Whether the end hook may give rows, which then come in a phase of their own. */
  readonly hasTail?: boolean;
  /** Set if rowfuse supplies the function. */
  readonly builtIn?: FileColumnSettings | FuzzyLookupSettings | OnnxSettings | TermLookupSettings | "sqlCommand";
}

export const makesRows = (gives: ScriptSettings["gives"]): boolean => gives === "rows" || gives === "named rows";
