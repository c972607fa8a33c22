// SQLite has no type for a decimal or for a timestamp with an offset, so they are text, which it would compare by its
// characters and add up as floats. The driver can add no collation or function. So a user's statement is compiled first,
// and refused if its instructions would do that.
import type Libsql from "libsql";
import { RunError } from "../../../../dsl/errors.js";
import type { Parameter, Statement } from "../../dialect.js";
import { doubleQuoted } from "../../statement.js";
import { bareText } from "../../statement-shape.js";
import { decimalSpelling } from "../key-spelling.js";
import { misspelled } from "./refusals.js";
import { Replica, rowsOf, type StoredColumn } from "./replica.js";
import { type Use, usesIn } from "./uses.js";
import { isTextColumn, isTextParameter, scaleOf, Verdict } from "./verdict.js";

const MOST_REMEMBERED = 100;
const HAS_VALUES = /^\s*(select|with|values|insert|replace|update|delete|create\s+(temp\w*\s+)?table\b[^(]*\bas)\b/i;
const MAY_CHANGE_SCHEMA = /^\s*(create|drop|alter|attach|detach|rollback)\b/i;

const nameOf = ({ schema, table }: StoredColumn) => `${doubleQuoted(schema)}.${doubleQuoted(table)}`;
const keyOf = (column: StoredColumn) => `${nameOf(column)}.${doubleQuoted(column.name)}`;

/** Vets the statements of one connection. */
export class Vetter {
  readonly #database: Libsql.Database;
  readonly #openEmpty: () => Libsql.Database;
  readonly #uses = new Map<string, readonly Use[]>();
  /** By table, and whether its checks count. */
  readonly #rules = new Map<string, readonly Use[]>();
  /** The columns that were found to write each number in one way. */
  readonly #wellSpelled = new Set<string>();
  readonly #versions = new Map<string, { readonly pragma: Libsql.Statement; last?: unknown }>();
  /** The tables that have a column of such text. */
  #tables: readonly string[] | undefined;
  #replica: Replica | undefined;
  #isReplicaCurrent = false;

  constructor(database: Libsql.Database, openEmpty: () => Libsql.Database) {
    this.#database = database;
    this.#openEmpty = openEmpty;
  }

  /** Gives the parameters to run it with. */
  vet({ text, parameters }: Statement): readonly Parameter[] {
    if (!this.#uses.has(text)) {
      const bare = bareText(text);
      const hasValues = HAS_VALUES.test(bare);
      if (MAY_CHANGE_SCHEMA.test(bare)) {
        try {
          return hasValues ? this.#judge(text, parameters) : parameters;
        } finally {
          this.#forget();
        }
      }
      if (!hasValues) return parameters;
    }
    return this.#judge(text, parameters);
  }

  close(): void {
    this.#replica?.close();
  }

  #forget(): void {
    this.#tables = undefined;
    this.#isReplicaCurrent = false;
    this.#uses.clear();
    this.#rules.clear();
    this.#wellSpelled.clear();
  }

  #judge(text: string, parameters: readonly Parameter[]): readonly Parameter[] {
    if (this.#hasChanged("schema_version")) this.#forget();
    this.#tables ??= this.#findTables();
    if (this.#tables.length === 0 && !parameters.some(isTextParameter)) return parameters;
    const uses = this.#uses.get(text) ?? this.#findUses(text);
    if (this.#uses.size >= MOST_REMEMBERED) this.#uses.clear();
    this.#uses.set(text, uses);
    const verdict = new Verdict(uses, parameters);
    for (const { target } of uses) if (target !== undefined && isTextColumn(target)) this.#judgeRules(target);
    if (verdict.equated.size > 0 && this.#hasChanged("data_version")) this.#wellSpelled.clear();
    for (const column of verdict.equated) this.#refuseOtherSpellings(column);
    for (const column of verdict.loosened) this.#wellSpelled.delete(keyOf(column));
    return verdict.parameters;
  }

  /** What a table works out for each row: its checks, generated columns and indexes. */
  #judgeRules(column: StoredColumn): void {
    if (this.#rulesOf(column, true).length === 0) return;
    const [[skipsChecks]] = rowsOf(this.#database, "pragma ignore_check_constraints");
    new Verdict(this.#rulesOf(column, !skipsChecks), []);
  }

  #rulesOf(column: StoredColumn, withChecks: boolean): readonly Use[] {
    const key = `${withChecks} ${nameOf(column)}`;
    const known = this.#rules.get(key);
    if (known !== undefined) return known;
    const given = rowsOf(this.#database, "select name from pragma_table_info(?, ?)", column.table, column.schema);
    const names = given.map(([name]) => doubleQuoted(name));
    const text = `insert into ${nameOf(column)} (${names}) select ${names} from ${nameOf(column)}`;
    const uses = this.#findUses(text, (replica) => replica.compile(text, withChecks).slice(0, 1));
    const rules = uses.filter(({ kind }) => kind !== "store");
    this.#rules.set(key, rules);
    return rules;
  }

  #hasChanged(name: string): boolean {
    const version = this.#versions.get(name) ?? { pragma: this.#database.prepare(`pragma ${name}`).raw() };
    const [[now]] = version.pragma.all() as unknown[][];
    this.#versions.set(name, { pragma: version.pragma, last: now });
    return now !== version.last;
  }

  #findTables(): string[] {
    const holding = "type = 'table' and (sql like '%decimal_text%' or sql like '%timestamp_offset%')";
    return rowsOf(this.#database, "pragma database_list").flatMap(([, schema]) =>
      rowsOf(this.#database, `select name from ${doubleQuoted(schema)}.sqlite_master where ${holding}`).flat(),
    );
  }

  #findUses(text: string, compile = (replica: Replica) => replica.compile(text)): Use[] {
    this.#replica ??= new Replica(this.#database, this.#openEmpty);
    if (!this.#isReplicaCurrent) this.#replica.update();
    this.#isReplicaCurrent = true;
    try {
      return usesIn(this.#replica, compile(this.#replica)).filter(
        ({ origins, target }) =>
          (target !== undefined && isTextColumn(target)) ||
          origins.some((one) => one.kind === "parameter" || (one.kind === "column" && isTextColumn(one.column))),
      );
    } catch (error) {
      if (!(error as NodeJS.ErrnoException).code?.startsWith("SQLITE_")) throw error;
      // Most likely the statement is wrong, and this says how.
      this.#database.prepare(text);
      const table = this.#tables?.find((name) => text.toLowerCase().includes(name.toLowerCase()));
      if (table === undefined) return [];
      throw new RunError({
        code: "inexact_sql",
        reason: `The statement's use of ${table}, which has exact values as text, cannot be checked: ${(error as Error).message}`,
        hint: "Read the table in a flow.",
      });
    }
  }

  #refuseOtherSpellings(column: StoredColumn): void {
    if (this.#wellSpelled.has(keyOf(column))) return;
    const name = doubleQuoted(column.name);
    const isCanonical = decimalSpelling(name, scaleOf(column) ?? 0);
    const other = `select cast(${name} as blob) from ${nameOf(column)} where not (${isCanonical}) limit 1`;
    const [found] = rowsOf(this.#database, other);
    if (found !== undefined) throw misspelled(column, Buffer.from(found[0]).toString());
    this.#wellSpelled.add(keyOf(column));
  }
}
