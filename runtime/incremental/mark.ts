import { type Sql, sql } from "../../dsl/endpoints/sql.js";
import { RunError } from "../../dsl/errors.js";
import { textOfCell } from "../databases/cells.js";
import type { Connection } from "../databases/connection.js";
import type { Dialect } from "../databases/dialect.js";
import { bound } from "../databases/statement.js";
import type { DatabaseColumn } from "../plan/database-column.js";
import type { GuardedColumn } from "../plan/guarded-column.js";
import { parseSetting } from "../values/parse-setting.js";
import { problemOf, showValue } from "../values/problem.js";

/** A watermark's column. Only the database compares its values, which are kept as its own text. */
export class Mark {
  /** What to order rows by. */
  readonly order: Sql;
  readonly column: DatabaseColumn;
  readonly #declared: GuardedColumn;
  readonly #from: Sql;
  readonly #dialect: Dialect;

  constructor(declared: GuardedColumn, column: DatabaseColumn, from: Sql, dialect: Dialect) {
    const name = sql.identifier(column.name);
    const converted = dialect.inOrder?.(name, declared.type);
    const isText = column.type.kind === "string";
    const doesNotRise =
      column.takes === "anything" ||
      ["uuid", "boolean"].includes(column.type.kind) ||
      (isText && declared.type.kind !== "string");
    if (!converted && doesNotRise) {
      const reason = `The column ${showValue(column.name)} is ${column.native || "untyped"}, which does not rise as a mark must.`;
      throw new RunError({
        code: "type_mismatch",
        reason,
        hint: "Use a time, a number or a rowversion.",
        column: column.name,
      });
    }
    this.order = converted ?? name;
    this.#declared = declared;
    this.column = column;
    this.#from = from;
    this.#dialect = dialect;
  }

  /** True of the rows from a floor up, and of those that have no mark. */
  notBelow(floor: string | undefined): Sql {
    return floor === undefined ? sql`1 = 1` : sql`(${this.#atLeast(floor)} or ${this.order} is null)`;
  }

  /** The mark that so many rows reach, unless that is below a floor. */
  async ofNewest(connection: Connection, count: number, floor: string | undefined): Promise<string | undefined> {
    const name = sql.identifier(this.column.name);
    const exact = this.#dialect.selectExactly?.(name, this.column) ?? name;
    const [row] = await connection.rows(sql`
      select m from (
        select ${exact} as m, row_number() over (order by ${this.order} desc) as r from ${this.#from}
        where ${floor === undefined ? sql`${this.order} is not null` : this.#atLeast(floor)}
      ) ranked where r = ${count}`);
    return row && textOfCell(row[0] ?? "");
  }

  /** Whether there are marks, and all are below a floor. */
  async hasFallenBelow(connection: Connection, floor: string): Promise<boolean> {
    const hasAny = async (condition: Sql) =>
      Number((await connection.rows(sql`select count(*) from ${this.#from} where ${condition}`))[0][0]) > 0;
    return !(await hasAny(this.#atLeast(floor))) && hasAny(sql`${this.order} is not null`);
  }

  #atLeast(floor: string): Sql {
    const column = this.column;
    try {
      const converted = this.#dialect.inOrder?.(sql`${floor}`, this.#declared.type);
      const value = parseSetting(converted ? this.#declared.type : column.type, floor);
      return sql`${this.order} >= ${converted ?? bound({ type: column.type, value, column })}`;
    } catch (thrown) {
      const { code, reason } = problemOf(thrown);
      throw new RunError({
        code,
        reason: `The option from, or the state's mark, does not fit the column. ${reason}`,
        column: column.name,
      });
    }
  }
}
