/** What became of one step's rows: `rowsIn + added = rowsOut + filtered + rejected + merged`. */
export interface RowCounts {
  readonly rowsIn: number;
  /** Rows passed on by any output but `errors`, or written. */
  readonly rowsOut: number;
  /** Rows left out on purpose: by a filter, a sample, an inner join or `discard`, or as blank lines. */
  readonly filtered: number;
  /** Rows sent to `errors`. */
  readonly rejected: number;
  /** Rows that were folded into a group, a set or a distinct row that an earlier row began. */
  readonly merged: number;
  /** Rows that it made beyond one for each that came in, as a join or an unpivot does. */
  readonly added: number;
}
