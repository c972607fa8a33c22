import { problemColumnOf, storedProblem } from "../batch/reference-columns.js";
import type { DatabaseColumn } from "../plan/database-column.js";
import type { GuardedColumn } from "../plan/guarded-column.js";
import type { Scalar } from "../values/codec.js";
import { type Converter, loosened } from "../values/codecs.js";
import { problemOf } from "../values/problem.js";
import { cellReader } from "./cells.js";
import type { Cell } from "./dialect.js";

/** The functions that read a column of a lookup's reference, and its problem column, by name. Neither throws. */
export function referenceReaders(declared: GuardedColumn, column: DatabaseColumn): [string, Converter<Cell>][] {
  const { name, type, onError } = declared;
  const read = cellReader(column, type);
  const readLoosely = cellReader(column, loosened(type));
  let problem: string | null = null;

  function value(cell: Cell): Scalar | null {
    problem = null;
    try {
      return read(cell);
    } catch (thrown) {
      if (onError === "null") return null;
      problem = storedProblem(problemOf(thrown, name));
    }
    // A key that is too long or too large must still be found, for its problem to be reported.
    try {
      return readLoosely(cell);
    } catch {
      return null;
    }
  }

  // A layout has each problem column just after its value.
  return [
    [name, value],
    [problemColumnOf(name).name, () => problem],
  ];
}
