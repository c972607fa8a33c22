// An empty copy of a database's schema, in memory. Statements are compiled there, where their text can be changed freely.
import type Libsql from "libsql";
import type { DatabaseColumn } from "../../../plan/database-column.js";
import { doubleQuoted } from "../../statement.js";
import { columnOf, survivesAsNumber } from "../types.js";
import { type Program, programsOf } from "./program.js";

export interface StoredColumn extends DatabaseColumn {
  readonly schema: string;
  readonly table: string;
}

/** The columns of a table or an index, in their stored order. An expression or a rowid is undefined. */
export type Tree = readonly (StoredColumn | undefined)[];

/** A sort's keys that come after a call of this are those of an `order by`. */
export const ORDER_MARK = "random(0)";

const TOKEN =
  /\bx'[0-9a-f]*'|'[^']*'|"[^"]*"|`[^`]*`|\[[^\]]*\]|--.*|\/\*[\s\S]*?\*\/|\border(?:\s|--.*|\/\*[\s\S]*?\*\/)+by\b|\brange(?=\s+(?:between|unbounded|current|[\d?]))|\d*\.\d+(?:e[+-]?\d+)?|[\w$\u0080-\uffff]+|[(),;]/gi;

export const rowsOf = (database: Libsql.Database, text: string, ...values: string[]) =>
  database.prepare(text).raw().all(values) as string[][];

export class Replica {
  /** The most terms in the `order by` of a compound select, which cannot take the mark. */
  compoundTerms = 0;
  readonly #database: Libsql.Database;
  readonly #openEmpty: () => Libsql.Database;
  readonly #trees = new Map<string, Tree>();
  /** What has been copied, as JSON. */
  readonly #copied = new Set<string>();
  #copy: Libsql.Database;

  constructor(database: Libsql.Database, openEmpty: () => Libsql.Database) {
    this.#database = database;
    this.#openEmpty = openEmpty;
    this.#copy = openEmpty();
  }

  /** Copies what is new. If anything has gone or changed, it starts afresh. */
  update(): void {
    const order = "order by type <> 'table', type = 'trigger'";
    const objects = rowsOf(this.#database, "pragma database_list").flatMap(([, schema]) => {
      const own = `select ?, type, name, sql from ${doubleQuoted(schema)}.sqlite_master where sql is not null ${order}`;
      return [[schema], ...rowsOf(this.#database, own, schema)];
    });
    const byKey = new Map(objects.map((object) => [JSON.stringify(object), object]));
    if ([...this.#copied].some((key) => !byKey.has(key))) {
      this.#copy.close();
      this.#copy = this.#openEmpty();
      this.#copied.clear();
      this.#trees.clear();
    }
    this.#copy.exec("pragma foreign_keys = off");
    for (const [key, object] of byKey) if (!this.#copied.has(key)) this.#create(object);
    for (const key of byKey.keys()) this.#copied.add(key);
  }

  #create([schema, type, name, text]: readonly string[]): void {
    const quoted = doubleQuoted(schema);
    if (type === undefined) {
      if (schema !== "main" && schema !== "temp") this.#copy.exec(`attach ':memory:' as ${quoted}`);
      return;
    }
    const create = this.#marked(text).replace(/^create (unique |virtual )?\w+ /i, (start) => `${start}${quoted}.`);
    if (this.#tries(() => this.#copy.exec(create)) || type !== "table") return;
    // It needs a collation or a function of another program's, which reading it may not.
    this.#tries(() => {
      const columns = rowsOf(this.#database, "select name, type from pragma_table_xinfo(?, ?)", name, schema);
      const list = columns.map(([column, native]) => `${doubleQuoted(column)} ${native}`);
      this.#copy.exec(`create table ${quoted}.${doubleQuoted(name)} (${list})`);
    });
  }

  compile(text: string, withChecks = false): Program[] {
    this.#copy.exec(`pragma ignore_check_constraints = ${withChecks ? "off" : "on"}`);
    return programsOf(rowsOf(this.#copy, `explain ${this.#marked(text)}`));
  }

  /** @param isRow Whether to give its table's columns instead, as a trigger has them. */
  treeAt(schemaNumber: number, page: number, isRow = false): Tree {
    const key = `${schemaNumber} ${page} ${isRow}`;
    const tree = this.#trees.get(key) ?? this.#findTree(schemaNumber, page, isRow);
    this.#trees.set(key, tree);
    return tree;
  }

  #findTree(schemaNumber: number, page: number, isRow: boolean): Tree {
    const rows = (text: string, ...values: string[]) => rowsOf(this.#copy, text, ...values);
    const [[schema]] = rows(`select name from pragma_database_list where seq = ${schemaNumber}`);
    const [found] = rows(`select name, tbl_name from ${doubleQuoted(schema)}.sqlite_master where rootpage = ${page}`);
    if (found === undefined) return [];
    const [name, table] = found;
    const columns = rows("select name, type from pragma_table_xinfo(?, ?) order by hidden = 2, cid", table, schema).map(
      ([column, native]) => ({ ...columnOf(column, native, true), schema, table }),
    );
    // A table without a rowid is stored as an index is.
    const keys = rows("select name from pragma_index_xinfo(?, ?) order by seqno", name, schema);
    return isRow || keys.length === 0 ? columns : keys.map(([key]) => columns.find((column) => column.name === key));
  }

  close(): void {
    this.#copy.close();
  }

  #tries(work: () => unknown): boolean {
    try {
      work();
      return true;
    } catch {
      return false;
    }
  }

  /**
   * An `order by` that an index or a `group by` already satisfies compiles to nothing, so each gets a first term that
   * forces a sort. Blobs are emptied, as `explain` lists them as text, which ends the process unless it is UTF-8.
   * A number with more digits than SQLite keeps becomes infinite, so that it can be told.
   */
  #marked(text: string): string {
    let level = { isCompound: false, terms: 0 };
    const outer: (typeof level)[] = [];
    return text.replace(TOKEN, (token) => {
      const word = token.toLowerCase();
      if (word === "(") outer.push(level);
      if (word === "(" || word === ";") level = { isCompound: false, terms: 0 };
      else if (word === ")") level = outer.pop() ?? level;
      else if (word === "union" || word === "except" || word === "intersect") level.isCompound = true;
      else if (word === "limit") level.terms = 0;
      else if (word === "," && level.terms > 0) level.terms++;
      else if (word.startsWith("x'")) return "x''";
      else if (/^[\d.]+$/.test(word) && !survivesAsNumber(word)) return "9e999";
      // A range with an offset takes only one term.
      else if (word === "range" && level.terms > 0) return "rows";
      else if (/^order[\s/-]/.test(word)) {
        level.terms = 1;
        if (!level.isCompound) return `${token} random(),`;
      }
      if (level.isCompound) this.compoundTerms = Math.max(this.compoundTerms, level.terms);
      return token;
    });
  }
}
