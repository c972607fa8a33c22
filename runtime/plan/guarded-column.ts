import type { Column, OnError } from "../../dsl/columns/column-type.js";

/** A declared column and what its bad values do. */
export interface GuardedColumn extends Column {
  readonly onError: OnError;
}
