// The language of a `connection()`. PostgreSQL and SQLite get the small common part of T-SQL in their own words.
import type { DatabaseSpec } from "../../../dsl/endpoints/database-spec.js";
import { Sql } from "../../../dsl/endpoints/sql.js";
import { TRANSLATED } from "../connection.js";
import type { Dialect } from "../dialect.js";
import { type Language, NATIVE } from "../language.js";
import { batchesOf } from "../script-batches.js";
import { joined } from "../statement.js";
import { withStandardClauses } from "./clauses.js";
import { Names, tableNameOf } from "./names.js";
import { nodesOf } from "./nodes.js";
import { withCasts, withDatetimes } from "./parameters.js";
import { POSTGRES_TARGET } from "./postgres-target.js";
import { SQLITE_TARGET } from "./sqlite-target.js";
import { statementsOf } from "./statements.js";
import type { Target } from "./target.js";
import { mergedText } from "./tokens.js";
import { Writer } from "./writer.js";

const TARGETS: Readonly<Record<string, Target | undefined>> = { PostgreSQL: POSTGRES_TARGET, SQLite: SQLITE_TARGET };

const AS_SQL_SERVER = { name: "SQL Server" };

const TRANSACT: Language = {
  isTransact: true,

  batchesOf(script, dialect) {
    if (TARGETS[dialect.name] === undefined) return batchesOf(script, dialect);
    return batchesOf(script, AS_SQL_SERVER).flatMap(({ statement, times }) => {
      const own = statementsOf(statement).flatMap((one) => batchesOf(one, AS_SQL_SERVER));
      return own.length === 1 ? { ...own[0], times } : Array.from({ length: times }, () => own).flat();
    });
  },

  async translate(connection, given, input = []) {
    const target = TARGETS[connection.dialect.name];
    if (target === undefined) return given;
    const written: Sql[] = [];
    for (const { parts } of statementsOf(given)) {
      const nodes = withStandardClauses(nodesOf(parts), target);
      written.push(new Writer(target, await Names.of(nodes, connection, target), input).write(nodes));
    }
    return new Sql([TRANSLATED, ...mergedText(joined(written, ";").parts)]);
  },

  typed(statement: Sql, dialect: Dialect) {
    if (dialect.name === "SQL Server") return withDatetimes(statement, dialect);
    return dialect.name === "PostgreSQL" ? withCasts(statement, dialect) : statement;
  },

  async nameOf(connection, table) {
    const { name } = connection.dialect;
    // Only there does SQL Server's catalogue have a temporary table.
    if (name === "SQL Server" && table.length === 1 && table[0].startsWith("#")) return ["tempdb", "dbo", ...table];
    return TARGETS[name]?.locate(connection, tableNameOf(table)) ?? table;
  },

  newNameOf: (table, { name }) => TARGETS[name]?.newNameOf(tableNameOf(table)) ?? table,
};

export const languageOf = ({ dialect }: DatabaseSpec): Language => (dialect === "connection" ? TRANSACT : NATIVE);
