// A statement's words, without its values.
import type { Step } from "../../../compiler/graph/graph.js";
import type { Sql, SqlPart } from "../../../dsl/endpoints/sql.js";
import { doubleQuoted } from "../../../runtime/databases/statement.js";
import { LOGIN, MASK } from "../../../runtime/values/secrets.js";
import type { Resolver } from "../../../runtime/workflow/values/resolver.js";

export function textOfStatement({ parts }: Sql, values: Resolver): string {
  const shown = (setting: unknown) => values.inputs.secrets.mask(String(values.resolve(setting))).replace(LOGIN, MASK);
  function textOf(part: SqlPart): string {
    if (typeof part === "string") return shown(part);
    if (part.kind === "identifier") return doubleQuoted(shown(part.name));
    return part.kind === "raw" || part.kind === "marked" ? shown(part.text) : "?";
  }
  return parts.map(textOf).join("").trim();
}

/** The SQL that the user wrote in these steps, as one script. */
export function scriptOf(steps: readonly Step[], values: Resolver): string {
  const texts = steps.flatMap(statementsOf).map((statement) => textOfStatement(statement, values).replace(/;$/, ""));
  return [...new Set(texts)].join(";\n");
}

function statementsOf({ behavior: { endpoint, database } }: Step): Sql[] {
  const origin = endpoint?.kind === "watermark" ? endpoint.origin : endpoint;
  return [
    origin?.kind === "query" ? origin.statement : undefined,
    database?.does === "read" ? database.reference?.query : undefined,
    database?.does === "command" ? database.statement : undefined,
  ].filter((statement) => statement !== undefined);
}
