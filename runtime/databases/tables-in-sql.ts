// Reads just enough of a user's SQL to tell which tables it names, and what it does to them. Views, triggers and
// functions hide what they do.
import { Sql, type SqlPart } from "../../dsl/endpoints/sql.js";
import { batchesOf } from "./script-batches.js";
import { tokensOf } from "./transact/tokens.js";

interface TableUse {
  /** Running it again would add more, where `changes` would come to the same. What `acts` cannot be seen through. */
  readonly does: "reads" | "adds" | "changes" | "empties" | "acts";
  readonly table: readonly string[];
  /** What it `logs` is rows that the statement itself lists. */
  readonly writes?: "adds" | "logs" | "updates" | "deletes" | "clears";
  /** Whether it goes by a value, and so may be about other rows than another statement's. */
  readonly isKeyed?: boolean;
}

interface Word {
  /** A keyword or a symbol in lower case, `?` for any value, or else empty. */
  readonly key: string;
  readonly name?: string;
}

const setOf = (words: string) => new Set(words.split(" "));
const STARTS = setOf(
  "; select insert update delete merge truncate drop create alter exec execute call declare if else while begin commit rollback print",
);
const HARMLESS = setOf(
  "( with values replace set end start savepoint release pragma analyze vacuum reindex refresh comment use lock explain show raiserror throw return checkpoint",
);
const ENDS_FROM = setOf(
  "where group having order limit offset fetch union intersect except window returning set output option for into when do",
);
const NO_ALIAS = setOf("on using join inner left right full cross natural outer with values default");
const HAS_OWN_FROM = setOf("extract substring trim overlay");
/** Their bodies do not run now. */
const DEFINES =
  /^(grant|revoke|(create|alter) (or \w+ )?(temp\w* |constraint )?(trigger|function|proc|procedure|view|rule|policy))\b/;
const TEMPORARY = /^create temp\w* table (?:if not exists )?(\w+)/;
const OTHER_QUOTING = /\$\w*\$|\be'(?:[^'\\]|'')*\\'/i;

/** @param parts With a value in place of each Ref that is a name or a text. */
export function tablesIn(parts: readonly SqlPart[], dialect: string): TableUse[] {
  const name = dialect === "postgres" ? "PostgreSQL" : dialect === "sqlite" ? "SQLite" : "SQL Server";
  const batches = batchesOf(new Sql(parts), { name, takesOneStatement: name !== "SQL Server" });
  const temporary = batches.map(({ words }) => TEMPORARY.exec(words)?.[1]);
  const uses = batches.flatMap(({ statement, words }): TableUse[] => {
    if (DEFINES.test(words)) return [];
    const isMisread =
      name === "PostgreSQL" && statement.parts.some((part) => typeof part === "string" && OTHER_QUOTING.test(part));
    return isMisread ? [{ does: "acts", table: [] }] : new Batch(wordsOf(statement)).uses();
  });
  // No other task sees a temporary table.
  return uses.filter(({ table: [name = ""] }) => !name.startsWith("#") && !temporary.includes(name));
}

function wordsOf({ parts }: Sql): Word[] {
  const tokens = tokensOf(parts.map((part) => (typeof part === "string" ? part.replace(/`(\w+)`/g, '"$1"') : part)));
  const words = tokens.flatMap(({ kind, part, key }): Word[] => {
    if (typeof part !== "string")
      return [part.kind === "identifier" ? { key: "", name: String(part.name) } : { key: "?" }];
    if (kind === "quoted") return [{ key: "", name: part.slice(1, -1).replace(/""|\]\]/g, (twice) => twice[0]) }];
    if (kind === "word") return [{ key: ["null", "true", "false"].includes(key) ? "?" : key, name: key }];
    return kind === "space" ? [] : [{ key: kind === "symbol" ? key : "?" }];
  });
  // After a point it is a name, even if it is spelled as a keyword.
  return words.map((word, at) => (word.name !== undefined && words[at - 1]?.key === "." ? { ...word, key: "" } : word));
}

class Batch {
  readonly #words: readonly Word[];
  readonly #read: (readonly string[])[] = [];
  readonly #written: TableUse[] = [];
  readonly #aliases = new Map<string, readonly string[]>();
  readonly #subqueries = new Set<string>();

  constructor(words: readonly Word[]) {
    this.#words = words;
  }

  uses(): TableUse[] {
    const levels = [{ opener: "", isInFrom: false }];
    for (let at = 0; at < this.#words.length; at++) {
      const [key, before, level] = [this.#key(at), this.#key(at - 1), levels[levels.length - 1]];
      if (key === "(") levels.push({ opener: before, isInFrom: false });
      else if (key === ")" && levels.length > 1) levels.pop();
      else if (STARTS.has(key) || ENDS_FROM.has(key)) level.isInFrom = false;
      const isFrom = key === "from" && !["distinct", "delete"].includes(before) && !HAS_OWN_FROM.has(level.opener);
      level.isInFrom ||= isFrom;
      if (isFrom || key === "join" || key === "using" || (key === "," && level.isInFrom)) this.#noteRead(at + 1);
      if (key === "as") this.#noteSubquery(at);
      if (before === ";" && !STARTS.has(key) && !HARMLESS.has(key)) this.#written.push({ does: "acts", table: [] });
      this.#noteWrite(at);
    }
    return this.#settled();
  }

  #settled(): TableUse[] {
    const keys = this.#words.map(({ key }) => key || "name").join(" ");
    const isKeyed = /\bwhere\b.*((?<![<>!]) = \?|\? = |\bin \( \?)/.test(keys);
    const isCertain = !/(?<!table )\b(if|while|rollback|catch|return|goto)\b/.test(keys);
    const isSubquery = (table: readonly string[]) => table.length === 1 && this.#subqueries.has(table[0]);
    const written = this.#written.map(({ does, table: given, writes }): TableUse => {
      const table = (does !== "empties" && given.length === 1 && this.#aliases.get(given[0])) || given;
      if (isSubquery(table)) return { does: "acts", table: [] };
      if (does === "empties") return { does: isCertain ? does : "changes", table, writes };
      return { does, table, writes, isKeyed: isKeyed || /\bvalues\b/.test(keys) };
    });
    // What it reads of a table that it changes is part of that change.
    const read = this.#read.filter(
      (table) => !isSubquery(table) && !written.some((use) => `${use.table}` === `${table}`),
    );
    return [...read.map((table): TableUse => ({ does: "reads", table, isKeyed })), ...written];
  }

  #noteRead(at: number): void {
    const { table, end } = this.#nameAt(this.#past(at, "only", "lateral"));
    // A function's arguments follow its name.
    if (table.length === 0 || (this.#key(end) === "(" && this.#key(end + 1) !== "nolock")) return;
    this.#read.push(table);
    const { key = "", name } = this.#words[this.#past(end, "as")] ?? {};
    if (name !== undefined && ![STARTS, ENDS_FROM, NO_ALIAS].some((keys) => keys.has(key)))
      this.#aliases.set(name, table);
  }

  /** As in `with name (columns) as (`. */
  #noteSubquery(as: number): void {
    if (this.#key(this.#past(as + 1, "not", "materialized")) !== "(") return;
    const at =
      this.#key(as - 1) === ")" ? this.#words.findLastIndex(({ key }, at) => key === "(" && at < as) - 1 : as - 1;
    const name = this.#words[at]?.name;
    if (name !== undefined && ["with", "recursive", ","].includes(this.#key(at - 1))) this.#subqueries.add(name);
  }

  #noteWrite(at: number): void {
    const [key, before, next] = [this.#key(at), this.#key(at - 1), this.#key(at + 1)];
    const note = (does: TableUse["does"], table: readonly string[], writes?: TableUse["writes"]) =>
      this.#written.push({ does, table, writes });
    if (["exec", "execute", "call", "rename"].includes(key)) note("acts", []);
    if (key === "truncate" || (key === "drop" && next === "table")) {
      for (let end = at; end === at || this.#key(end) === ","; ) {
        const found = this.#nameAt(this.#past(end + 1, "table", "if", "exists", "only"));
        if (found.table.length > 0) note("empties", found.table, "clears");
        end = found.end;
      }
    }
    if (key === "table" && before === "create") {
      const { table, end } = this.#nameAt(this.#past(at + 1, "if", "not", "exists"));
      if (this.#key(end) === "as") note("changes", table, "adds");
    }
    const isPart = ["for", "do", "then", "key"].includes(before) || ["cascade", "set", "no", "restrict"].includes(next);
    if (isPart || !["insert", "into", "merge", "update", "delete"].includes(key)) return;
    const { start, isLimited } = this.#pastModifiers(at + 1);
    const { table, end } = this.#nameAt(this.#past(start, "from", "only"));
    if (table.length === 0) return;
    if (key === "delete") {
      const clause = this.#words.slice(end).find(({ key }) => key === "limit" || key === ";");
      const does = isLimited || clause?.key === "limit" ? "adds" : STARTS.has(this.#key(end)) ? "empties" : "changes";
      note(does, table, does === "empties" ? "clears" : "deletes");
    } else if (key === "update") note(!isLimited && this.#setsValues(end) ? "changes" : "adds", table, "updates");
    else note("adds", table, this.#listsRows(end) ? "logs" : "adds");
  }

  /** Whether an insert has `values`, and no query. */
  #listsRows(afterName: number): boolean {
    const source = this.#words
      .slice(afterName)
      .find(({ key }) => ["values", "from", "using"].includes(key) || STARTS.has(key));
    return source?.key === "values";
  }

  /** As in `insert or ignore` and `delete top (10)`. */
  #pastModifiers(at: number): { start: number; isLimited: boolean } {
    if (this.#key(at) !== "top") return { start: this.#key(at) === "or" ? at + 2 : at, isLimited: false };
    return { start: this.#words.findIndex(({ key }, index) => key === ")" && index > at) + 1, isLimited: true };
  }

  /** Whether an update gives each column a plain value, which does not depend on the old one. */
  #setsValues(set: number): boolean {
    for (let at = set; this.#key(at) === (at === set ? "set" : ","); ) {
      const { end } = this.#nameAt(at + 1);
      if (this.#key(end) !== "=" || this.#key(end + 1) !== "?") return false;
      at = end + 2;
      if (this.#key(at) === "where" || STARTS.has(this.#key(at))) return true;
    }
    return false;
  }

  #nameAt(start: number): { table: string[]; end: number } {
    const table: string[] = [];
    const key = this.#key(start);
    if (STARTS.has(key) || ENDS_FROM.has(key)) return { table, end: start };
    for (let at = start; ; at = this.#past(at + 1, ".")) {
      const name = this.#words[at]?.name;
      if (name === undefined) return { table: [], end: at };
      table.push(name);
      if (this.#key(at + 1) !== ".") return { table, end: at + 1 };
    }
  }

  #past(at: number, ...keys: string[]): number {
    return keys.includes(this.#key(at)) ? this.#past(at + 1, ...keys) : at;
  }

  /** There is a semicolon at each end. */
  #key(at: number): string {
    return this.#words[at]?.key ?? ";";
  }
}
