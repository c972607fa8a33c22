// Writes the declaration of a table or a query, from what its database says of its columns. No row is read.
import { odbc, postgres, sqlite, sqlServer } from "../../dsl/endpoints/database.js";
import type { DatabaseSpec, DialectName } from "../../dsl/endpoints/database-spec.js";
import { sql } from "../../dsl/endpoints/sql.js";
import { RunError } from "../../dsl/errors.js";
import { env } from "../../dsl/workflow/parameters.js";
import { describeRelation } from "../../runtime/databases/relation.js";
import type { DatabaseColumn } from "../../runtime/plan/database-column.js";
import { Databases } from "../run/databases.js";
import { resolverOf } from "../run/inputs.js";
import { moduleText } from "./module-text.js";

export interface InferRequest {
  readonly dialect: DialectName;
  /** `env:NAME` takes it from the environment. */
  readonly connection: string;
  readonly subject: { readonly table: string } | { readonly query: string };
}

const BUILDERS = { sqlServer, postgres, sqlite, odbc };

/** A TypeScript module. It never holds a server's connection string, which may have a password. */
export async function inferDatabase({ dialect, connection, subject }: InferRequest): Promise<string> {
  const variable = /^env:(.*)$/s.exec(connection)?.[1];
  const columns = await columnsOf(BUILDERS[dialect](variable === undefined ? connection : env(variable)).spec, subject);
  const isPath = dialect === "sqlite" && variable === undefined;
  const where = isPath ? JSON.stringify(connection) : `env(${JSON.stringify(variable ?? "DATABASE_URL")})`;
  const imports = [dialect, ...(isPath ? [] : ["env"]), ...("query" in subject ? ["sql"] : [])];
  const call =
    "table" in subject
      ? `table(${JSON.stringify(subject.table)}`
      : `query(sql\`${subject.query.replace(/[\\`]|\$\{/g, "\\$&")}\``;
  const noted = columns.map(({ name, type, native, takes }) => {
    return { name, type, note: takes && `A guess: ${native || "an untyped column"} holds ${takes}.` };
  });
  return moduleText(imports, [`const db = ${dialect}(${where});`], [`db.${call}, `, { columns: noted }, ")"]);
}

async function columnsOf(spec: DatabaseSpec, subject: InferRequest["subject"]): Promise<readonly DatabaseColumn[]> {
  const databases = new Databases({ parameters: resolverOf("infer"), folder: process.cwd() });
  try {
    const origin = databases.originOf(
      "table" in subject
        ? { database: spec, name: subject.table }
        : { database: spec, statement: sql.raw(subject.query) },
    );
    const { columns } = await (await databases.of(spec)).use((connection) => describeRelation(connection, origin));
    if (columns === undefined) {
      const reason = "The database cannot say what columns this statement gives without running it.";
      throw new RunError({ code: "read_failed", reason, hint: "Declare them by hand." });
    }
    const names = columns.map(({ name }) => name);
    if (new Set(names).size === names.length && !names.includes("")) return columns;
    const reason = "A column of the result has no name, or shares one.";
    throw new RunError({ code: "duplicate_column", reason, hint: "Name each with `as`." });
  } finally {
    await databases.close();
  }
}
