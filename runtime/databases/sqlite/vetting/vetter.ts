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
    this.#wellSpelled.clear();
  }

  #judge(text: string, parameters: readonly Parameter[]): readonly Parameter[] {
    if (this.#hasChanged("schema_version")) this.#forget();
    this.#tables ??= this.#findTables();
    if (this.#tables.length === 0 && !parameters.some(isTextParameter)) return parameters;
    const uses = this.#uses.get(text) ?? this.#findUses(text, this.#tables);
    if (this.#uses.size >= MOST_REMEMBERED) this.#uses.clear();
    this.#uses.set(text, uses);
    const verdict = new Verdict(uses, parameters);
    if (verdict.equated.size > 0 && this.#hasChanged("data_version")) this.#wellSpelled.clear();
    for (const column of verdict.equated) this.#refuseOtherSpellings(column);
    for (const column of verdict.loosened) this.#wellSpelled.delete(keyOf(column));
    return verdict.parameters;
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

  #findUses(text: string, tables: readonly string[]): Use[] {
    this.#replica ??= new Replica(this.#database, this.#openEmpty);
    if (!this.#isReplicaCurrent) this.#replica.update();
    this.#isReplicaCurrent = true;
    try {
      return usesIn(this.#replica, text).filter(
        ({ origins, target }) =>
          (target !== undefined && isTextColumn(target)) ||
          origins.some((one) => one.kind === "parameter" || (one.kind === "column" && isTextColumn(one.column))),
      );
    } catch (error) {
      if (!(error as NodeJS.ErrnoException).code?.startsWith("SQLITE_")) throw error;
      // Most likely the statement is wrong, and this says how.
      this.#database.prepare(text);
      const table = tables.find((name) => text.toLowerCase().includes(name.toLowerCase()));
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
