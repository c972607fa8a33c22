// What a user's script does about transactions, as far as its words show.
import { RunError } from "../../dsl/errors.js";
import type { Database } from "./database.js";
import type { Batch } from "./script-batches.js";
import { bareText } from "./statement-shape.js";

const BEGINS = /^(begin( transaction| work| immediate| exclusive| deferred| isolation| read|$)|start transaction)/;
const ENDS = /^(commit|abort|end|rollback)\b(?!.* to )/;
/** A batch of T-SQL has many statements, and its transactions nest. */
const BEGINS_WITHIN = /\bbegin tran(saction)?\b/;
const ENDS_WITHIN = /\b(commit|rollback)\b/;
const NEVER_IN_TRANSACTION =
  /^(vacuum|attach|detach|pragma|backup|restore|reconfigure|(create|alter|drop) (database|tablespace|system|fulltext)|(create|drop|reindex)( unique)? (index|table) concurrently)/;

/** Whether it begins its own transaction, or can be in none. */
export const standsAlone = ({ words }: Batch): boolean => BEGINS.test(words) || NEVER_IN_TRANSACTION.test(words);

/** Undefined if it neither begins nor ends one. Going back to a savepoint ends none. */
export function leavesTransactionOpen(text: string): boolean | undefined {
  const bare = bareText(text);
  if (/^\s*(end|abort)(\s+(transaction|work))?[\s;]*$/i.test(bare)) return false;
  const last = bare
    .match(/\bbegin\s+tran(saction)?\b|\b(commit|rollback)\b(?!\s+(to\b|drop\b|transaction\s+rowfuse_))/gi)
    ?.at(-1);
  return last === undefined ? undefined : /^begin/i.test(last);
}

export function refuseLooseTransaction(batches: readonly Batch[], { dialect, shared, isRetained }: Database): void {
  const refuse = (reason: string, hint: string) => {
    throw new RunError({ code: "database_error", reason, hint });
  };
  const all = batches.map(({ words }) => words).filter((words) => !/^(create|alter) /.test(words));
  const [begins, ends] = dialect.takesOneStatement ? [BEGINS, ENDS] : [BEGINS_WITHIN, ENDS_WITHIN];
  const lastBegin = all.findLastIndex((words) => begins.test(words));
  const lastEnd = all.findLastIndex((words) => ends.test(words));
  // Its connection ends with the task, which would roll that back without a word.
  if (lastBegin > lastEnd && !(isRetained && shared === undefined))
    refuse(
      "The script begins a transaction, and never commits it.",
      "Add its commit. To span several tasks, put them in a container that is .inTransaction().",
    );
  if (shared !== undefined && lastEnd >= 0 && (dialect.takesOneStatement || lastBegin < 0)) {
    refuse(
      "The script would end the transaction that its container began.",
      "Leave its commit out, or mark it .outsideTransaction().",
    );
  }
}
