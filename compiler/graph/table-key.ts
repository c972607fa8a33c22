import type { Schema } from "../../dsl/columns/column-type.js";
import type { Collation } from "../../dsl/steps/collation.js";
import type { OperatorSettings } from "../../runtime/plan/plan.js";

/** How a table's rows are found. */
export interface TableKey {
  readonly columns: Schema;
  readonly collation: Collation | undefined;
  readonly matchNulls: boolean;
  readonly duplicates: OperatorSettings["table"]["duplicates"];
  readonly keepsUnmatched?: boolean;
  /** Set if the rows come in the order of their keys: for each column, whether it descends. */
  readonly directions?: readonly boolean[];
}
