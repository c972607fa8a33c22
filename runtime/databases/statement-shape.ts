// Reads just enough of a user's SQL to tell a plain query from anything else. When in doubt, it is something else.
import { Sql } from "../../dsl/endpoints/sql.js";
import type { Dialect } from "./dialect.js";

const QUOTED_OR_COMMENT = /'[^']*'|"[^"]*"|\[[^\]]*\]|--.*|\/\*[\s\S]*?\*\//g;
/** Quoting and comments that the pattern above would misread. */
const OTHER_QUOTING = /\\'|\$\w*\$|`|\/\*(?:(?!\*\/)[\s\S])*\/\*/;
const HAS_EFFECTS = /;|\b(insert|update|delete|merge|into|exec|execute|call|declare|set)\b/i;
const MOVES_A_SEQUENCE = /\b(nextval|setval|next\s+value)\b/i;
const NOT_IN_A_SUBQUERY =
  /^\s*with\b|\b(order\s+by|option|for\s+(xml|json|browse|read|fetch)|next\s+value|with\s+ur)\b/i;

/** A statement's text without its strings, quoted names, comments and last semicolon. */
export const bareText = (text: string): string => text.replace(QUOTED_OR_COMMENT, " ").replace(/;\s*$/, "");

const textOf = (parts: Sql["parts"]) => parts.map((part) => (typeof part === "string" ? part : " ? ")).join("");

function isQuery(text: string): boolean {
  const bare = bareText(text);
  return !OTHER_QUOTING.test(text) && /^[\s(]*(select|with|values)\b/i.test(bare) && !HAS_EFFECTS.test(bare);
}

/** Whether its words say that it only reads. What a function of the user's does cannot be seen. */
export function onlyReads({ parts }: Sql): boolean {
  return isQuery(textOf(parts)) && !MOVES_A_SEQUENCE.test(bareText(textOf(parts)));
}

/** The statement as a subquery, if it only reads and would mean the same there. A procedure call never is one. */
export function asSubquery({ parts }: Sql, dialect: Dialect): Sql | undefined {
  const trimmed = parts.map((part, index) =>
    index === parts.length - 1 && typeof part === "string" ? part.replace(/;\s*$/, "") : part,
  );
  const text = textOf(trimmed);
  const bare = text.replace(QUOTED_OR_COMMENT, " ");
  if (!isQuery(text) || bare.includes(";")) return undefined;
  if (!dialect.nestsAnyQuery && (NOT_IN_A_SUBQUERY.test(bare) || hasSecondSelect(bare))) return undefined;
  // The line end closes any comment.
  return new Sql(["(", ...trimmed, "\n) q"]);
}

/** T-SQL needs no semicolon between statements. */
function hasSecondSelect(bare: string): boolean {
  const starts = bare.match(/(\(|\b(union|all|except|intersect|minus)\b)?\s*\bselect\b/gi) ?? [];
  return starts.slice(1).some((start) => /^\s*select$/i.test(start));
}
