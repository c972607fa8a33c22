// A package's SQL, with its markers bound.
import { bracketed } from "../../../runtime/databases/table-name.js";
import { unmapped } from "../findings.js";
import type { Scope } from "../scope.js";
import { Code, call, template, type Value } from "../write/code.js";
import { splitAtSecrets } from "./secrets.js";

const QUOTED_OR_MARKER = /'[^']*'|"[^"]*"|\[[^\]]*\]|--[^\n]*|\/\*[\s\S]*?\*\/|\?|@@?[\p{L}\p{N}_]+/gu;
const ODBC_CALL = /^\s*\{\s*(\?\s*=\s*)?call\s+([^\s(}]+)\s*(?:\((.*)\))?\s*\}\s*;?\s*$/is;

export type Bindings = readonly Code[] | ReadonlyMap<string, Code>;

export const markerCount = (text: string): number =>
  text.match(QUOTED_OR_MARKER)?.filter((token) => token === "?").length ?? 0;

/** @param text As saved, or a Ref to it. @param bindings For each `?`, or by the name after `@`. */
export function statementOf(text: string | Code, bindings: Bindings, scope: Scope): Code {
  if (text instanceof Code) {
    const isBound = (bindings instanceof Map ? bindings.size : (bindings as Code[]).length) > 0;
    return isBound ? call("sql.marked", text, bindings as Value) : call("sql.raw", text);
  }
  if (text.trim() === "") unmapped("It has no statement.");
  const isOdbcCall = ODBC_CALL.test(text);
  const statement = text.trim().replace(ODBC_CALL, "exec $1$2 $3");
  const byName = new Map(
    bindings instanceof Map ? Array.from(bindings, ([name, code]) => [`@${name.toLowerCase()}`, code]) : [],
  );
  const inOrder = Array.isArray(bindings) ? [...bindings] : [];
  const parts: (string | Code)[] = [];
  const addText = (piece: string) =>
    parts.push(
      ...splitAtSecrets(piece, "sql").map((each, place) =>
        place % 2 === 0 ? each : call("sql.raw", scope.secret(each)),
      ),
    );
  let done = 0;
  for (const { 0: token, index } of statement.matchAll(QUOTED_OR_MARKER)) {
    const [before, after] = [statement.slice(0, index), statement.slice(index + token.length)];
    const named = byName.get(token.toLowerCase());
    const value =
      token === "?" && Array.isArray(bindings)
        ? (inOrder.shift() ?? unmapped("Its statement has more markers than parameters."))
        : named && !isArgumentName(before, after)
          ? named
          : undefined;
    if (value === undefined) continue;
    addText(statement.slice(done, index));
    parts.push(value);
    // ODBC's form of a call does not say which arguments are outputs.
    if (isOdbcCall && value.text.startsWith("sql.output") && /^\s*(,|$)/.test(after)) parts.push(" output");
    done = index + token.length;
  }
  addText(statement.slice(done));
  // The tag refuses a value just after a quote, as that is most often a mistake.
  const isAfterQuote = (part: string | Code, place: number) =>
    part instanceof Code && /'$/.test(String(parts[place - 1])) && part.text.startsWith("sql.raw");
  return template(
    "sql",
    parts.flatMap((part, place) =>
      isAfterQuote(parts[place + 1], place + 1) ? [(part as string).slice(0, -1), call("sql.raw", "'")] : [part],
    ),
  );
}

/** In `exec load @day = @day`, the first is the procedure's. */
function isArgumentName(before: string, after: string): boolean {
  const keyword = before.match(/(?<![@\w])(exec(ute)?|select|set|where|on|if|while|when|declare)\b/gi)?.at(-1) ?? "";
  return /^\s*=/.test(after) && /^exec/i.test(keyword) && !before.trimEnd().endsWith(keyword);
}

/** ADO.NET and ODBC quote a table's name in their own way. */
export const tableNameOf = (saved: string): string =>
  saved.trim().replace(/"((?:[^"]|"")*)"/g, (_, name) => bracketed(name.replaceAll('""', '"'))) ||
  unmapped("It names no table.");
