import type { Database } from "../../databases/database.js";
import { hasWritten, markCommit } from "../../databases/ledger.js";

/** A mark that is in a database's transaction, or for want of a `table` is not. */
export interface Mark {
  readonly title: string;
  readonly table: readonly string[] | undefined;
}

/** Undefined if the transaction has written nothing. */
export async function markOf(database: Database, id: string, index: number): Promise<Mark | undefined> {
  if (!(await hasWritten(database))) return undefined;
  return { title: database.title, table: await markCommit(database, `${id} ${index}`) };
}
